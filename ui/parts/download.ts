import { MIME } from '../../src/define/config/mime'
import { request } from '../api/client'

/** Not a plain link, which could not send a token. */
export async function download(path: string, name: string): Promise<void> {
  const content = await (await request(path)).blob()
  // As bare bytes, so that the browser could never show it as a page of this server.
  const href = URL.createObjectURL(new Blob([content], { type: MIME.bytes }))
  Object.assign(document.createElement('a'), { href, download: name }).click()
  setTimeout(() => URL.revokeObjectURL(href), 60_000)
}
