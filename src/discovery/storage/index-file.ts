import { existsSync } from 'node:fs'
import { z } from 'zod'
import { appendTo, inCodeOrder, readBytes, writeFileAtomic } from '../../base/index.js'
import { type Capability, CapabilitySchema } from '../capability.js'
import type { Entry, Previous } from '../indexing/roster.js'
import { type RunDigest, RunDigestSchema } from '../track-record/runs.js'
import type { Standing } from '../track-record/standing.js'
import { parseStored } from './lines.js'

const INDEX_VERSION = '1.0.0'

const TableSchema = z.record(z.string(), z.array(z.string()))

const IndexedAgentSchema = CapabilitySchema.omit({ id: true }).extend({
  /** Its id, which is what the four tables list. */
  name: z.string(),
  written_examples: z.array(z.string()).optional(),
  track_record: z.object({
    runs: z.number(),
    successes: z.number(),
    success_rate: z.number(),
    efficiency: z.number(),
    quality: z.number(),
  }),
})

export const IndexFileSchema = z.object({
  version: z.literal(INDEX_VERSION),
  last_updated: z.string(),
  /** Changes with anything that could change an answer. */
  fingerprint: z.string(),
  agents: z.array(IndexedAgentSchema),
  domain_index: TableSchema,
  operation_index: TableSchema,
  input_index: TableSchema,
  output_index: TableSchema,
  runs: z.array(RunDigestSchema),
})

export type IndexFile = z.infer<typeof IndexFileSchema>

export interface StoredIndex {
  fingerprint: string
  entries: Previous[]
  runs: RunDigest[]
}

export function indexFileOf(
  entries: readonly Entry[],
  standings: readonly Standing[],
  rest: Pick<IndexFile, 'fingerprint' | 'runs' | 'last_updated'>,
): IndexFile {
  const table = (keysOf: (agent: Capability) => string[]): Record<string, string[]> => {
    const rows = new Map<string, string[]>()
    for (const { capability } of entries) {
      for (const key of new Set(keysOf(capability))) appendTo(rows, key, capability.id)
    }
    return Object.fromEntries([...rows].sort(([a], [b]) => inCodeOrder(a, b)))
  }
  return {
    version: INDEX_VERSION,
    ...rest,
    agents: entries.flatMap(({ capability: { id, ...fields }, written }, index) => {
      const track_record = standings[index]
      return track_record ? [{ name: id, ...fields, written_examples: written, track_record }] : []
    }),
    domain_index: table(({ domains }) => domains),
    operation_index: table(({ operations }) => operations.map(({ name }) => name)),
    input_index: table(({ inputs }) => inputs.map(({ type }) => type)),
    output_index: table(({ outputs }) => outputs.map(({ type }) => type)),
  }
}

export function writeIndexFile(path: string, index: IndexFile): void {
  writeFileAtomic(path, `${JSON.stringify(index, null, 1)}\n`)
}

export function readIndexFile(path: string): StoredIndex | 'missing' | 'damaged' {
  if (!existsSync(path)) return 'missing'
  const index = parseStored(readBytes(path).toString(), IndexFileSchema)
  if (!index) return 'damaged'
  const entries = index.agents.map(({ name, written_examples, track_record: _record, ...fields }) => ({
    capability: { id: name, ...fields },
    written: written_examples,
  }))
  return { fingerprint: index.fingerprint, entries, runs: index.runs }
}
