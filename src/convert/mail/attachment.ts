import { MIME } from '../../define/index.js'
import type { JobSource } from '../documents/pool.js'

/** The attachment that a layout's `part` names, through any mails within mails. */
export async function attachmentOf(mail: Uint8Array, format: string, part: string): Promise<Uint8Array | undefined> {
  const [{ runJob }, { namedAttachmentsOf }] = await Promise.all([import('../documents/pool.js'), import('./parts.js')])
  let found: { bytes: Uint8Array; format: string } | undefined = { bytes: mail, format }
  for (const wanted of part.split('/')) {
    if (!found || (found.format !== MIME.email && found.format !== MIME.msg)) return undefined
    const source: JobSource = { ...found, file: undefined, settings: {}, signal: undefined }
    found = namedAttachmentsOf(await runJob('mail', null, source)).find(({ name }) => name === wanted)
  }
  return found?.bytes
}
