const NOT_BASE64 = /[^\w+/=\s-]|=\s*[^=\s]/

/** Ask before decoding, since Node skips what is not base64 without a word. */
export const isBase64 = (text: string): boolean => !NOT_BASE64.test(text)

export function toBase64(bytes: Uint8Array): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString('base64')
}
