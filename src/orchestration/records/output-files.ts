import { existsSync, readdirSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { z } from 'zod'
import {
  formatJson,
  getOwn,
  isRecord,
  readBytes,
  readDocument,
  resolveInside,
  SlotwiseError,
  toJson,
  writeFileAtomic,
} from '../../base/index.js'
import { type Content, decodeContent, encodeContent } from '../../formats/index.js'
import type { Catalog } from '../../pipeline/index.js'
import type { AgentData, ProvenanceMetadata } from '../../runtime/index.js'
import { contentKindOf, extensionOf, MIME, normalizeMimeType } from '../../schema/index.js'
import { graphOf, type RunResult, valuesBehind } from '../run/result.js'
import { ValueRecordSchema } from '../storage/journal-format.js'
import type { RunStore } from '../storage/store.js'
import { measure, revealContent } from '../values/content.js'
import { contentOf, holdRecord } from '../values/held.js'
import { type ProvenanceGraph, transformationsOf, type ValueRecord } from '../values/record.js'
import type { ValueTable } from '../values/value-table.js'
import { ancestryOf, linksOf, ProvenanceViews } from '../values/views.js'
import { behindOf } from './lineage.js'
import { recordedTables } from './recorded-tables.js'

export const META = '.meta.json'
const FORMAT_VERSION = 1

/** The `.meta.json` beside an output. `provenance` is its first level; `graph` holds all that lies behind it. */
export const OutputMetaSchema = ValueRecordSchema.pick({
  type: true,
  checksum: true,
  quality: true,
  metadata: true,
}).extend({
  formatVersion: z.literal(FORMAT_VERSION),
  runId: z.string(),
  provenance: ValueRecordSchema.pick({ producer: true, sources: true, transformations: true, details: true }),
  provenanceRef: z.string(),
  graph: z.record(z.string(), ValueRecordSchema),
})

interface OutputMeta {
  runId: string
  provenanceRef: string
  graph: ProvenanceGraph
}

const isOutputMeta = (value: unknown): value is OutputMeta => OutputMetaSchema.safeParse(value).success

/** A list of JSON values is one file. Any other list is a folder, with a numbered file for each item. */
function isFolder(record: ValueRecord, find: (id: string) => ValueRecord | undefined): boolean {
  return (record.items ?? [])
    .flatMap((id) => find(id) ?? [])
    .some((item) => isFolder(item, find) || normalizeMimeType(item.type.mimeType) !== MIME.json)
}

function nameOf(stem: string, record: ValueRecord, find: (id: string) => ValueRecord | undefined): string {
  return isFolder(record, find) ? stem : `${stem}.${extensionOf(record.type.mimeType)}`
}

const stemOf = (index: number, length: number): string => String(index).padStart(String(length - 1).length, '0')

/**
 * Writes a run's outputs into a folder, as `<name>.<ext>` with a `.meta.json` beside each, and gives their paths.
 * All are encoded before any is written. What an earlier run wrote under one of the `names` is replaced or removed.
 */
export async function writeOutputs(
  directory: string,
  result: RunResult,
  names = Object.keys(result.outputs),
): Promise<Map<string, string>> {
  const values = valuesBehind(result)
  if (!values) throw new SlotwiseError('usage/result', 'Only the result of a run in this process can be written out.')
  const find = (id: string): ValueRecord | undefined => values.records.get(id)
  const files = new Map<string, string | Uint8Array>()
  const paths = new Map<string, string>()
  for (const [name, output] of Object.entries(result.outputs)) {
    const record = values.get(output?.provenanceRef ?? '')
    const path = resolveInside(directory, nameOf(name, record, find))
    await encodeInto(files, path, record, values)
    const { id, type, checksum, quality, metadata, producer, transformations, details } = record
    const provenance = {
      producer,
      sources: record.items ? record.sources : linksOf(record, find),
      transformations,
      details,
    }
    const graph = graphOf(ancestryOf([record], (each) => behindOf(each, find)))
    files.set(
      path + META,
      formatJson({
        formatVersion: FORMAT_VERSION,
        runId: result.runId,
        type,
        checksum,
        quality,
        metadata,
        provenance,
        provenanceRef: id,
        graph,
      }),
    )
    paths.set(name, path)
  }
  const earlier = names.flatMap((name) => filesWrittenFor(directory, name))
  for (const [path, data] of files) writeFileAtomic(path, data)
  for (const path of earlier) if (!files.has(path)) rmSync(path, { force: true })
  return paths
}

async function encodeInto(
  files: Map<string, string | Uint8Array>,
  path: string,
  record: ValueRecord,
  values: ValueTable,
): Promise<void> {
  const find = (id: string): ValueRecord | undefined => values.records.get(id)
  if (!isFolder(record, find)) {
    files.set(path, await encodeContent(await contentOf(values, holdRecord(values, record)), record.type.mimeType))
    return
  }
  for (const item of membersOf(path, record, find))
    await encodeInto(files, resolveInside(dirname(path), item.path), item.record, values)
}

function membersOf(
  folder: string,
  { items = [] }: ValueRecord,
  find: (id: string) => ValueRecord | undefined,
): { path: string; record: ValueRecord }[] {
  return items.flatMap((id, index) => {
    const record = find(id)
    return record ? [{ path: join(folder, nameOf(stemOf(index, items.length), record, find)), record }] : []
  })
}

function findOutput(directory: string, name: string): ({ path: string; record: ValueRecord } & OutputMeta) | undefined {
  const isOurs = (file: string): boolean =>
    file.endsWith(META) && /^(\.\w+)?$/.test(file.slice(name.length, -META.length)) && file.startsWith(name)
  const file = existsSync(directory) ? readdirSync(directory).find(isOurs) : undefined
  const meta: unknown = file && readDocument(join(directory, file)).value
  if (isRecord(meta) && 'provenanceRef' in meta && Number(meta.formatVersion) > FORMAT_VERSION) {
    throw new SlotwiseError('storage/newer-format', `${join(directory, file || '')} was written by a newer Slotwise.`, {
      hint: 'Upgrade Slotwise.',
    })
  }
  const record = isOutputMeta(meta) ? getOwn(meta.graph, meta.provenanceRef) : undefined
  return file && record && isOutputMeta(meta)
    ? { ...meta, record, path: join(directory, file.slice(0, -META.length)) }
    : undefined
}

/** Only files that a `.meta.json` of ours accounts for are ever removed. */
function filesWrittenFor(directory: string, name: string): string[] {
  const output = unlessDamaged(() => findOutput(directory, name))
  if (!output) return []
  const find = (id: string): ValueRecord | undefined => getOwn(output.graph, id)
  const filesOf = ({ path, record }: { path: string; record: ValueRecord }): string[] =>
    isFolder(record, find) ? membersOf(path, record, find).flatMap(filesOf) : [path]
  return [...filesOf(output), output.path + META]
}

/** A record that was cut short must not stand in the way of the run that will replace it. */
function unlessDamaged<Found>(find: () => Found): Found | undefined {
  try {
    return find()
  } catch (thrown) {
    if (thrown instanceof SlotwiseError && thrown.code !== 'storage/newer-format') return undefined
    throw thrown
  }
}

/** Reads back what `writeOutputs` wrote under one name. A file that was edited since loses its checksum and quality. */
export async function readOutput(
  directory: string,
  name: string,
  catalog: Catalog,
  store: RunStore,
): Promise<AgentData | undefined> {
  const output = findOutput(directory, name)
  if (!output) return undefined
  const find = (id: string): ValueRecord | undefined => getOwn(output.graph, id)
  const views = new ProvenanceViews(find)
  const tableOf = recordedTables(store, output.runId)

  const wrap = (record: ValueRecord, content: Content | undefined, items?: AgentData[]): AgentData => {
    const { type, quality, metadata, checksum, id } = record
    const members =
      items ??
      (Array.isArray(content) && content.length === record.items?.length
        ? record.items?.flatMap((item, index) =>
            [find(item) ?? []].flat().map((each) => wrap(each, content[index] ?? null)),
          )
        : undefined)
    const isIntact = members
      ? members.every((item) => item.checksum)
      : content !== undefined && measure(content, contentKindOf(type.mimeType)).checksum === checksum
    const revealed = members?.map((item) => item.content) ?? revealContent(catalog.contract(type.id), content ?? null)
    const facts = isIntact ? { ...(quality && { quality }), checksum } : {}
    return {
      content: revealed,
      type,
      ...facts,
      ...(metadata && { metadata }),
      provenance: isIntact ? views.of(record) : asEdited(views.of(record)),
      provenanceRef: id,
      ...(members && { items: members }),
    }
  }
  const read = async ({ path, record }: { path: string; record: ValueRecord }): Promise<AgentData> => {
    if (!isFolder(record, find))
      return wrap(record, (await tableOf(path, record)) ?? (await readStored(path, record, catalog)))
    const items: AgentData[] = []
    for (const member of membersOf(path, record, find)) items.push(await read(member))
    return wrap(record, undefined, items)
  }
  return read(output)
}

/** Without its `qualityChain`, from which a later run would take back the scores that the edit has voided. */
function asEdited({ qualityChain: _, transformations = [], ...history }: ProvenanceMetadata): ProvenanceMetadata {
  const edit = transformationsOf('slotwise', ['found changed since it was written']) ?? []
  return { ...history, transformations: [...transformations, ...edit] }
}

async function readStored(path: string, { type, items }: ValueRecord, catalog: Catalog): Promise<Content> {
  const bytes = readBytes(path)
  const format = normalizeMimeType(type.mimeType)
  // Text is ours, byte for byte: decoding it as a user's file would change its line endings.
  if (contentKindOf(format) === 'text') return bytes.toString()
  const schema = items ? undefined : catalog.contract(type.id).schema?.emits
  const { content } = await decodeContent(bytes, format, { file: path, schema })
  return format === MIME.csv && schema
    ? toJson(await catalog.converter.convert(content, format, format, { schema, parsed: true }))
    : content
}
