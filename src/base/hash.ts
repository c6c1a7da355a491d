import { canonicalJson, type Json } from './json.js'

let loaded: typeof import('node:crypto') | undefined

/** Loaded on first use, since a program that only defines agents hashes nothing. */
export function crypto(): NonNullable<typeof loaded> {
  loaded ??= process.getBuiltinModule('node:crypto')
  return loaded
}

/** A Subresource Integrity checksum: `sha256-<base64>`. Text is hashed as UTF-8. */
export function checksumOf(data: string | Uint8Array): string {
  return `sha256-${crypto().hash('sha256', data, 'base64')}`
}

/** The checksum of a value's RFC 8785 form, which ignores key order. */
export function checksumOfJson(value: Json): string {
  return checksumOf(canonicalJson(value))
}

/** SHA-256 in hexadecimal, for names: base64 is unsafe where file names ignore case. */
export function sha256Hex(data: string | Uint8Array): string {
  return crypto().hash('sha256', data, 'hex')
}

let digits = ''
let used = 0

/** Random hexadecimal digits for an id. Drawn in bulk, since one call to the system costs more than a trivial run. */
export function randomHex(length: number): string {
  if (used + length > digits.length) [digits, used] = [crypto().randomBytes(4096).toString('hex'), 0]
  used += length
  return digits.slice(used - length, used)
}
