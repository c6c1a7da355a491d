import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { sha256Hex, writeFileAtomic } from '../../base/index.js'
import { type DiscoveryQuery, MatchSchema } from '../search/query.js'
import { parseStored } from './lines.js'

const IN_MEMORY = 1000
const OWN_FILE = /^[\da-f]{16}-[\da-f]{32}\.json$/

const CachedSchema = z.object({
  version: z.literal(1),
  stored_at: z.number(),
  results: z.array(MatchSchema),
  total_matches: z.number(),
  embedding_model: z.string().optional(),
})

export type Answer = Omit<z.infer<typeof CachedSchema>, 'version' | 'stored_at'>

/** Answers by query, good until their time is up or the index's fingerprint changes. */
export class ResultCache {
  /** As text, so that a caller who changes a result cannot change the next one. */
  readonly #texts = new Map<string, string>()

  constructor(
    private readonly ttlMs: number,
    private readonly folder: string | undefined,
  ) {}

  get(fingerprint: string, query: DiscoveryQuery): Answer | undefined {
    if (this.ttlMs === 0) return undefined
    const name = nameOf(fingerprint, query)
    const cached = parseStored(this.#texts.get(name) ?? this.#read(name) ?? 'null', CachedSchema)
    if (!cached || Math.abs(Date.now() - cached.stored_at) >= this.ttlMs) return undefined
    const { version: _version, stored_at: _storedAt, ...answer } = cached
    return answer
  }

  set(fingerprint: string, query: DiscoveryQuery, answer: Answer): void {
    if (this.ttlMs === 0) return
    const name = nameOf(fingerprint, query)
    const text = JSON.stringify({ version: 1, stored_at: Date.now(), ...answer })
    if (this.#texts.size >= IN_MEMORY) this.#texts.clear()
    this.#texts.set(name, text)
    if (this.folder) writeFileAtomic(join(this.folder, name), text)
  }

  /** Removes what can never be used again; without a fingerprint, everything. */
  sweep(fingerprint?: string): void {
    const isCurrent = (name: string): boolean => fingerprint !== undefined && name.startsWith(fingerprint.slice(0, 16))
    for (const name of this.#texts.keys()) if (!isCurrent(name)) this.#texts.delete(name)
    if (!this.folder || !existsSync(this.folder)) return
    for (const name of readdirSync(this.folder).filter((each) => OWN_FILE.test(each))) {
      const path = join(this.folder, name)
      const age = Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0)
      if (!isCurrent(name) || age > this.ttlMs) rmSync(path, { force: true })
    }
  }

  #read(name: string): string | undefined {
    try {
      return this.folder && readFileSync(join(this.folder, name), 'utf8')
    } catch {
      return undefined
    }
  }
}

function nameOf(fingerprint: string, query: DiscoveryQuery): string {
  return `${fingerprint.slice(0, 16)}-${sha256Hex(JSON.stringify(query)).slice(0, 32)}.json`
}
