// How an agent's input becomes a source of evidence.

import { toJson } from '../../base/index.js'
import type { DocumentCache, FormatConverter } from '../../convert/index.js'
import { decodeContent, sniffMimeType } from '../../convert/index.js'
import {
  type AgentData,
  type DocumentLayout,
  MIME,
  mimeTypeOfFile,
  normalizeMimeType,
  type RunContext,
} from '../../define/index.js'
import type { InputFile } from '../../engine/index.js'

export interface ReadDocument {
  file: string
  layout: DocumentLayout
  /** The file's own content. */
  content: unknown
}

type Convert = (content: unknown, from: string, to: string, file: string) => Promise<unknown>

const MAY_STRIKE_OR_HIDE = /(?<!~)~~(?!~)|<!--|<(?:s|del|strike)\b/i

export async function layoutFrom(
  content: unknown,
  mimeType: string,
  file: string,
  convert: Convert,
): Promise<DocumentLayout> {
  const format = normalizeMimeType(mimeType)
  const { asLayout } = await import('../../convert/index.js')
  if (format === MIME.layout) return asLayout(content, file)
  if (format === MIME.json || format === MIME.yaml)
    return layoutFrom(JSON.stringify(toJson(content), null, 2), MIME.text, file, convert)
  if (format !== MIME.markdown) return asLayout(await convert(content, format, MIME.layout, file), file)
  // Read as it is written, Markdown has ranges that count its own characters. But struck text would then pass as live.
  return MAY_STRIKE_OR_HIDE.test(String(content))
    ? layoutFrom(await convert(content, format, MIME.html, file), MIME.html, file, convert)
    : layoutFrom(content, MIME.text, file, convert)
}

export async function readDocument(context: RunContext, slot: string): Promise<ReadDocument> {
  return documentOf(await context.readInput(slot, { stored: true, original: true }), slot, context)
}

export async function documentOf(
  { content, type, metadata }: AgentData,
  name: string,
  context: RunContext,
): Promise<ReadDocument> {
  const file = typeof metadata?.file === 'string' ? metadata.file : name
  return { file, content, layout: await layoutFrom(content, type.mimeType, file, context.convert) }
}

/** Reads a file that is no input of a run, such as an example. */
export async function layoutOfFile(
  document: InputFile,
  converter: FormatConverter,
  cache: DocumentCache | undefined,
): Promise<DocumentLayout> {
  const bytes = document.read()
  const format = document.mimeType ?? sniffMimeType(bytes) ?? mimeTypeOfFile(document.name) ?? MIME.text
  const { content } = await decodeContent(bytes, format, { file: document.name })
  return layoutFrom(content, format, document.name, (given, from, to, name) =>
    converter.convert(given, from, to, { file: name, parsed: true, cache }),
  )
}
