import { appendFileSync, existsSync } from 'node:fs'
import { join } from 'node:path'
import { readBytes, sha256Hex, writeFailure, writeFileAtomic } from '../../base/index.js'
import { type Vector, vectorOf } from './vectors.js'

const KEY_BYTES = 16
const HEADER_BYTES = KEY_BYTES + 2
const CHECK_BYTES = 4

export const keyOf = (text: string): string => sha256Hex(text).slice(0, 2 * KEY_BYTES)

/**
 * One model's vectors, by the hash of their text, in a file that is added to as they are made.
 * A record is a key, a 16-bit length, that many bytes, and a checksum.
 */
export class VectorStore {
  readonly #path: string | undefined
  #vectors = new Map<string, Vector>()
  #mustRewrite = false

  constructor(modelId: string, folder: string | undefined) {
    this.#path = folder && join(folder, `${keyOf(modelId)}.v1.bin`)
    if (!this.#path || !existsSync(this.#path)) return
    const bytes = readBytes(this.#path)
    let at = 0
    while (at + HEADER_BYTES <= bytes.length) {
      const length = bytes.readUInt16LE(at + KEY_BYTES)
      const end = at + HEADER_BYTES + length
      if (end + CHECK_BYTES > bytes.length || bytes.readInt32LE(end) !== checkOf(bytes, at, end)) break
      const values = new Int8Array(bytes.buffer, bytes.byteOffset + at + HEADER_BYTES, length)
      this.#vectors.set(bytes.toString('hex', at, at + KEY_BYTES), vectorOf(values))
      at = end + CHECK_BYTES
    }
    // What follows a damaged record is embedded again.
    this.#mustRewrite = at < bytes.length
  }

  get(key: string): Vector | undefined {
    return this.#vectors.get(key)
  }

  /** They are kept in memory even where this throws. */
  add(vectors: readonly (readonly [string, Vector])[]): void {
    for (const [key, vector] of vectors) this.#vectors.set(key, vector)
    if (!this.#path) return
    if (this.#mustRewrite || !existsSync(this.#path)) {
      this.#rewrite(this.#path)
      return
    }
    try {
      appendFileSync(this.#path, Buffer.concat(vectors.map(recordOf)))
    } catch (thrown) {
      throw writeFailure(this.#path, thrown)
    }
  }

  /** Drops the others, once they are the greater part. */
  retain(keys: ReadonlySet<string>): void {
    if (this.#vectors.size <= 2 * keys.size && !this.#mustRewrite) return
    this.#vectors = new Map([...this.#vectors].filter(([key]) => keys.has(key)))
    if (this.#path) this.#rewrite(this.#path)
  }

  #rewrite(path: string): void {
    writeFileAtomic(path, Buffer.concat([...this.#vectors].map(recordOf)))
    this.#mustRewrite = false
  }
}

function recordOf([key, { values }]: readonly [string, Vector]): Buffer {
  const end = HEADER_BYTES + values.length
  const record = Buffer.alloc(end + CHECK_BYTES)
  record.write(key, 'hex')
  record.writeUInt16LE(values.length, KEY_BYTES)
  record.set(values, HEADER_BYTES)
  record.writeInt32LE(checkOf(record, 0, end), end)
  return record
}

function checkOf(bytes: Buffer, start: number, end: number): number {
  let check = 1
  for (let at = start; at < end; at++) check = Math.imul(check ^ (bytes[at] ?? 0), 0x01000193)
  return check
}
