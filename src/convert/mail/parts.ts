import { infoDiagnostic, normalizeNewlines, SlotwiseError, warningDiagnostic } from '../../base/index.js'
import {
  extensionOf,
  type LayoutBlock,
  type LayoutPage,
  MIME,
  mimeTypeOfFile,
  normalizeMimeType,
} from '../../define/index.js'
import type { ConvertOptions } from '../converter.js'
import { runJob } from '../documents/pool.js'
import { type ReadRequest, sourceOf } from '../documents/read.js'
import { listed, refusal } from '../findings.js'
import { htmlToLayout, textToLayout } from '../layout/from-prose.js'
import { asLayout } from '../layout/schema.js'
import { FORMAT_LIMITS } from '../limits.js'
import { sniffMimeType } from '../sniff.js'
import type { Attachment, Mail } from './read.js'

/** A picture within the message that is smaller than this is taken for a logo. */
const LOGO_BYTES = 20_000
const AS_TEXT: readonly string[] = [MIME.json, MIME.yaml, 'application/xml']

/** The message as one page, and then the pages of each attachment. One that cannot be read is a page that says so. */
export async function readMailPages(request: ReadRequest, tally = { parts: 0 }, depth = 0): Promise<LayoutPage[]> {
  const { options } = request
  const { file } = options
  if (depth > FORMAT_LIMITS.mailNesting)
    throw refusal('input/too-deep', `lies over ${FORMAT_LIMITS.mailNesting} mails deep`, { file })
  const mail = await runJob('mail', null, {
    ...sourceOf(request),
    report: (notice) => options.report?.({ ...notice, file }),
  })
  tally.parts += mail.attachments.length
  if (tally.parts > FORMAT_LIMITS.mailParts)
    throw refusal('input/too-large', `has over ${FORMAT_LIMITS.mailParts} attachments`, { file })

  const pages: LayoutPage[][] = [[{ number: 1, blocks: messageOf(mail, options) }]]
  const logos: string[] = []
  for (const { name, format, ...attachment } of namedAttachmentsOf(mail)) {
    if (attachment.isInline && format.startsWith('image/') && attachment.bytes.length < LOGO_BYTES) {
      logos.push(name)
      continue
    }
    const path = file === undefined ? name : `${file}/${name}`
    const inner = {
      ...request,
      bytes: attachment.bytes,
      format,
      options: { ...options, file: path, score: undefined, schema: undefined, dialect: undefined },
    }
    const reading =
      format === MIME.email || format === MIME.msg ? readMailPages(inner, tally, depth + 1) : readAttachment(inner)
    const found = await reading.catch((thrown: unknown): LayoutPage[] => {
      if (!(thrown instanceof SlotwiseError) || !thrown.code.startsWith('input/')) throw thrown
      options.report?.(
        warningDiagnostic(thrown.code, `An attachment is left out. ${thrown.message}`, {
          file: path,
          hint: thrown.hint,
        }),
      )
      return [{ number: 1, unread: thrown.code, blocks: [] }]
    })
    found[0]?.blocks.unshift({ kind: 'name', text: `Attachment: ${name}` })
    pages.push(found.map((page) => ({ ...page, part: page.part === undefined ? name : `${name}/${page.part}` })))
  }
  if (logos.length > 0)
    options.report?.(
      infoDiagnostic('input/left-out', `Left out: small pictures in the message (${listed(logos)}).`, { file }),
    )
  return pages.flat()
}

/** Each with its format, and a name that no other has. */
export function namedAttachmentsOf({ attachments }: Mail): (Attachment & { name: string; format: string })[] {
  const names = new Set<string>()
  return attachments.map((attachment) => {
    const format = formatOf(attachment)
    const name = freeName(attachment.name?.replace(/[/\\\p{Cc}]/gu, '_') || `attachment.${extensionOf(format)}`, names)
    return { ...attachment, name, format }
  })
}

function messageOf({ headers, html, text = '' }: Mail, options: ConvertOptions): LayoutBlock[] {
  const header = headers.flatMap(([name, value]) => (value ? `${name}: ${value}` : [])).join('\n')
  // HTML is what people see, and only it shows tables and what is struck out.
  const body = html ? htmlToLayout(normalizeNewlines(html), options) : textToLayout(normalizeNewlines(text))
  const blocks = body.pages.flatMap((page) => page.blocks)
  // Offsets would count in the decoded message, which is no file.
  for (const block of blocks) if ('offset' in block) delete block.offset
  return header ? [{ kind: 'paragraph', text: header }, ...blocks] : blocks
}

/** Mail programs call much `application/octet-stream`, so the declared type comes last. */
function formatOf({ bytes, name = '', mimeType = MIME.bytes }: Attachment): string {
  const format = sniffMimeType(bytes) ?? mimeTypeOfFile(name) ?? normalizeMimeType(mimeType)
  const isOtherText =
    format.startsWith('text/') && ![MIME.csv, MIME.html, MIME.markdown].some((known) => known === format)
  return AS_TEXT.includes(format) || isOtherText ? MIME.text : format
}

function freeName(name: string, taken: Set<string>): string {
  let free = name
  for (let count = 2; taken.has(free); count++) free = name.replace(/(?=\.[^.]*$|$)/, ` (${count})`)
  taken.add(free)
  return free
}

async function readAttachment({ bytes, format, converter, options }: ReadRequest): Promise<LayoutPage[]> {
  const { file } = options
  if (!converter.canConvert(format, MIME.layout))
    throw refusal('input/wrong-format', `is ${format}, which nothing reads`, { file })
  // A user's own conversion to text replaces ours here too, though it tells no places.
  const isOwn = (to: string): boolean => converter.route?.(format, to)?.version.includes('custom-') ?? false
  if (isOwn(MIME.text) && !isOwn(MIME.layout))
    return textToLayout(String(await converter.convert(bytes, format, MIME.text, options))).pages
  return asLayout(await converter.convert(bytes, format, MIME.layout, options), file).pages
}
