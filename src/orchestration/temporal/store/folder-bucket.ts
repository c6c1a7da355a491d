import * as fs from 'node:fs'
import { open, readdir, readFile, rm } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { promisify } from 'node:util'
import { messageOf, randomHex, SlotwiseError, systemCodeOf, writeFailure } from '../../../base/index.js'
import type { Bucket } from './bucket.js'

/** Up to here, handing a file to the thread pool costs several times more than reading or writing it. */
const SMALL_BYTES = 256 * 1024
const LAG_MS = 5000
const REMOVALS_A_TURN = 50

const flush = promisify(fs.fdatasync)
const writeLarge = promisify(fs.writeFile)

/** A folder, which may be a network mount. Nothing here blocks for long, since a stalled worker is taken for dead. */
export class FolderBucket implements Bucket {
  readonly #unflushed: string[] = []

  constructor(readonly directory: string) {}

  read(key: string, bytes?: number): Promise<Buffer | undefined> {
    const path = this.placeOf(key)
    return ifThere(path, () => {
      if (bytes !== undefined) return readEnd(path, bytes)
      return fs.statSync(path).size > SMALL_BYTES ? readFile(path) : fs.readFileSync(path)
    })
  }

  async write(key: string, data: string | Uint8Array, { mayLag = false } = {}): Promise<void> {
    const path = this.placeOf(key)
    const temporary = join(dirname(path), `.${randomHex(32)}.tmp`)
    try {
      if (!fs.existsSync(dirname(path))) fs.mkdirSync(dirname(path), { recursive: true })
      const descriptor = fs.openSync(temporary, 'wx')
      try {
        if (data.length > SMALL_BYTES) await writeLarge(descriptor, data)
        else fs.writeFileSync(descriptor, data)
        if (!mayLag) await flush(descriptor)
      } finally {
        fs.closeSync(descriptor)
      }
      fs.renameSync(temporary, path)
    } catch (thrown) {
      await rm(temporary, { force: true }).catch(() => {})
      throw writeFailure(path, thrown)
    }
    if (mayLag && this.#unflushed.push(path) === 1) setTimeout(() => this.#flushLate(), LAG_MS).unref()
  }

  async list(folder: string, start = ''): Promise<string[]> {
    const path = this.placeOf(folder)
    const names = (await ifThere(path, () => readdir(path))) ?? []
    return names.filter((name) => name.startsWith(start) && !name.startsWith('.'))
  }

  remove(key: string): Promise<void> {
    return rm(this.placeOf(key), { force: true })
  }

  async removeFolder(folder: string): Promise<void> {
    const path = this.placeOf(folder)
    for (const [index, name] of (await readdir(path)).entries()) {
      if (index % REMOVALS_A_TURN === REMOVALS_A_TURN - 1) await nextTurn()
      fs.unlinkSync(join(path, name))
    }
    fs.rmdirSync(path)
  }

  placeOf(key: string): string {
    return join(this.directory, key)
  }

  /** Those of short runs are gone by now. */
  async #flushLate(): Promise<void> {
    for (const path of this.#unflushed.splice(0).filter(fs.existsSync)) {
      await open(path, 'r+')
        .then((file) => file.datasync().finally(() => file.close()))
        .catch(() => {})
    }
  }
}

async function ifThere<Result>(path: string, read: () => Result | Promise<Result>): Promise<Result | undefined> {
  try {
    return await read()
  } catch (thrown) {
    if (['ENOENT', 'ENOTDIR'].includes(systemCodeOf(thrown) ?? '')) return undefined
    throw new SlotwiseError('storage/read', `Cannot read ${path}: ${messageOf(thrown)}.`, { cause: thrown })
  }
}

function readEnd(path: string, bytes: number): Buffer {
  const descriptor = fs.openSync(path, 'r')
  try {
    const position = bytes < 0 ? Math.max(0, fs.fstatSync(descriptor).size + bytes) : 0
    const buffer = Buffer.allocUnsafe(Math.abs(bytes))
    return buffer.subarray(0, fs.readSync(descriptor, buffer, 0, buffer.length, position))
  } finally {
    fs.closeSync(descriptor)
  }
}
