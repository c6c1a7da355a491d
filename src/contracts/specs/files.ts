// Where the bytes of a contract come from.
import { existsSync } from 'node:fs'
import { download, LIMITS, readBytes, rootCauseOf, SlotwiseError } from '../../base/index.js'

type Content = Uint8Array | string | undefined

/** Gives a file's content by its absolute path, or undefined where there is no such file. */
export type FileReader = (path: string) => Content | Promise<Content>

const REMOTE_BYTES = LIMITS.yamlBytes
const REMOTE_TIMEOUT_MS = 30_000

export const readFromDisk: FileReader = (path) => (existsSync(path) ? readBytes(path) : undefined)

export const bytesOf = (content: Uint8Array | string): Uint8Array =>
  typeof content === 'string' ? Buffer.from(content) : content

export const isRemote = (uri: string): boolean => /^https?:/i.test(uri)

export async function fetchRemote(url: string): Promise<Uint8Array> {
  try {
    const limits = {
      maxBytes: REMOTE_BYTES,
      stallMs: REMOTE_TIMEOUT_MS,
      signal: AbortSignal.timeout(REMOTE_TIMEOUT_MS),
    }
    return (await download(url, limits)).bytes
  } catch (cause) {
    throw new SlotwiseError('spec/remote-failed', `Cannot fetch ${url}: ${rootCauseOf(cause)}.`, { cause })
  }
}
