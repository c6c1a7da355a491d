import { isUtf8 } from 'node:buffer'
import { SlotwiseError } from './error.js'
import { formatBytes, LIMITS } from './limits.js'

type TextEncodingName = 'utf-8' | 'utf-16le' | 'utf-16be' | 'windows-1252'

export interface DecodedText {
  /** Without a byte-order mark; line endings are as they were. */
  text: string
  encoding: TextEncodingName
}

// Some Node releases decode windows-1252 as Latin-1, which differs in exactly these 32 places.
const WINDOWS_1252_HIGH = '€\u0081‚ƒ„…†‡ˆ‰Š‹Œ\u008dŽ\u008f\u0090‘’“”•–—˜™š›œ\u009džŸ'
const SNIFFED_BYTES = 4096

/** Decodes text as editors and spreadsheets save it: UTF-8, UTF-16 with or without a mark, or Windows-1252. */
export function decodeText(bytes: Uint8Array, file?: string): DecodedText {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength)
  const refuse = (code: string, problem: string, hint?: string): never => {
    throw new SlotwiseError(code, `${file ?? 'The input'} ${problem}.`, { file, hint })
  }
  if (buffer.length > LIMITS.textBytes) refuse('input/too-large', `is over ${formatBytes(LIMITS.textBytes)} of text`)

  const wide = sniffUtf16(buffer)
  if (wide !== undefined && buffer.length % 2 === 1) refuse('input/encoding', 'is UTF-16 that is cut short')
  const encoding = wide ?? (isUtf8(buffer) ? 'utf-8' : 'windows-1252')
  if (encoding === 'windows-1252' && isMostlyUtf8(buffer)) {
    refuse('input/encoding', 'mixes UTF-8 with another encoding, or is cut short', 'Save it again as UTF-8.')
  }
  const text = decodeAs(buffer, encoding).replace(/^\uFEFF+/, '')
  if (text.includes('\0')) refuse('input/not-text', 'holds binary data or UTF-32, not text that can be read')
  return { text, encoding }
}

/** Turns CRLF and a lone CR into LF. */
export function normalizeNewlines(text: string): string {
  return text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text
}

function decodeAs(buffer: Buffer, encoding: TextEncodingName): string {
  if (encoding === 'utf-16be') return Buffer.from(buffer).swap16().toString('utf16le')
  if (encoding !== 'windows-1252') return buffer.toString(encoding)
  return buffer.toString('latin1').replace(/[\u0080-\u009f]/g, (c) => WINDOWS_1252_HIGH.charAt(c.charCodeAt(0) - 0x80))
}

function sniffUtf16(buffer: Buffer): 'utf-16le' | 'utf-16be' | undefined {
  if (buffer[0] === 0xff && buffer[1] === 0xfe) return 'utf-16le'
  if (buffer[0] === 0xfe && buffer[1] === 0xff) return 'utf-16be'
  // Without a mark, UTF-16 shows as zero bytes on one side of each pair.
  const pairs = Math.floor(Math.min(buffer.length, SNIFFED_BYTES) / 2)
  let first = 0
  let second = 0
  for (let pair = 0; pair < pairs; pair++) {
    if (buffer[2 * pair] === 0) first++
    if (buffer[2 * pair + 1] === 0) second++
  }
  if (second > pairs / 8 && first <= second / 8) return 'utf-16le'
  return first > pairs / 8 && second <= first / 8 ? 'utf-16be' : undefined
}

/** Windows-1252 hardly ever forms valid UTF-8 sequences by chance; where most do, the file is damaged UTF-8. */
function isMostlyUtf8(buffer: Buffer): boolean {
  const text = buffer.toString('utf8')
  let balance = 0
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index)
    if (code > 0x7f) balance += code === 0xfffd ? -1 : 1
  }
  return balance >= 0
}
