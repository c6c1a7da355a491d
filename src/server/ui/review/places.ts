// Joins a field's evidence to the stored document that it names.
import { contentKindOf } from '../../../define/index.js'
import { behindOf, evidenceUnder, itemAt, type RecordedRun, type ValueRecord } from '../../../engine/index.js'
import type { DocumentLink, FieldSupport } from './api.js'

const CALLER = 'input'

/** What a caller gave that some values were made from, the nearest first. */
export function documentsBehind({ header, records }: RecordedRun, values: readonly ValueRecord[]): DocumentLink[] {
  const find = (id: string): ValueRecord | undefined => records.get(id)
  const behind = new Set(values)
  for (const record of behind) for (const earlier of behindOf(record, find)) behind.add(earlier)
  const isDocument = ({ producer, content, derivedFrom, metadata, type }: ValueRecord): boolean =>
    producer.agentId === CALLER &&
    content !== undefined &&
    !derivedFrom?.endsWith(':document') &&
    (typeof metadata?.file === 'string' || contentKindOf(type.mimeType) !== 'structured')
  return [...behind].filter(isDocument).map(({ id, metadata }) => ({
    name: typeof metadata?.file === 'string' ? metadata.file : id.replace(/^inputs\.|:document$/g, ''),
    isFile: typeof metadata?.file === 'string',
    query: String(new URLSearchParams({ run: header.runId, value: id })),
  }))
}

/** A value's evidence under a pointer, as that part's own. Two files may share a name, so each row looks for its own. */
export function supportOf(run: RecordedRun, record: ValueRecord, prefix = ''): Record<string, FieldSupport> {
  const known = new Map<ValueRecord, DocumentLink[]>()
  const entries = Object.entries(evidenceUnder(record.evidence, prefix) ?? {}).map(([pointer, field]) => {
    const item = itemAt(record, prefix + pointer, (id) => run.records.get(id))
    const documents = known.get(item) ?? documentsBehind(run, [item])
    known.set(item, documents)
    const [only, another] = documents
    const sources = field.sources.map((source) => ({
      ...source,
      // Text that came with no name is cited by the name of the agent's slot.
      document:
        documents.find(({ name }) => `${source.file}/`.startsWith(`${name}/`)) ??
        (another || only?.isFile ? undefined : only),
    }))
    return [pointer, { ...field, sources }]
  })
  return Object.fromEntries(entries)
}
