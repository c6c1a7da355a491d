import { SlotwiseError } from '../../base/index.js'
import type { Content } from '../../formats/index.js'
import type { ContentKind } from '../../schema/index.js'
import type { CacheEntry, ContentStore, JournalEntry, ResultCache, RunLog, RunStore, RunSummary } from './store.js'

const KEPT_STOPPED_RUNS = 100

export class MemoryContent implements ContentStore {
  readonly #contents: Content[] = []
  #keys: Map<string, string> | undefined

  put(content: Content, kind: ContentKind, checksum: string): string {
    // Equal records are not shared: they may differ in key order, which a checksum ignores and a reader can see.
    if (kind === 'structured') return String(this.#contents.push(content) - 1)
    this.#keys ??= new Map()
    const key = this.#keys.get(kind + checksum) ?? String(this.#contents.push(copyIfBytes(content)) - 1)
    this.#keys.set(kind + checksum, key)
    return key
  }

  get(key: string): Content {
    const content = this.#contents[Number(key)]
    if (content === undefined) throw new SlotwiseError('storage/damaged', `No content is stored under ${key}.`)
    return copyIfBytes(content)
  }
}

const copyIfBytes = (content: Content): Content => (content instanceof Uint8Array ? Buffer.from(content) : content)

class MemoryRun implements RunLog {
  readonly entries: JournalEntry[] = []
  readonly content = new MemoryContent()
  readonly faults = []
  isOpen = true

  constructor(
    private readonly closed: () => void,
    readonly discard: () => void,
  ) {}

  append(entry: JournalEntry): void {
    this.entries.push(entry)
  }

  close(): void {
    this.isOpen = false
    this.closed()
  }

  get summary(): RunSummary | undefined {
    const [header] = this.entries
    const last = this.entries.at(-1)
    if (header?.kind !== 'run') return undefined
    const { runId, pipeline, startedAt } = header
    if (last?.kind === 'stopped') return { runId, pipeline, startedAt, status: last.status, stoppedAt: last.at }
    return { runId, pipeline, startedAt, status: this.isOpen ? 'running' : 'interrupted' }
  }
}

/** Keeps runs that wait, and the last hundred that failed or were cancelled. A completed run lives on in its result. */
export class MemoryStore implements RunStore {
  readonly cache: ResultCache
  readonly #runs = new Map<string, MemoryRun>()
  readonly #stopped = new Set<string>()

  constructor() {
    const entries = new Map<string, CacheEntry>()
    this.cache = {
      content: new MemoryContent(),
      read: (key) => entries.get(key),
      write: (key, entry) => void entries.set(key, entry),
    }
  }

  create(runId: string): RunLog {
    const forget = (): void => void this.#runs.delete(runId)
    const run: MemoryRun = new MemoryRun(() => {
      const status = run.summary?.status
      if (status === 'completed') forget()
      else if (status !== 'waiting') this.#keepForNow(runId)
    }, forget)
    this.#runs.set(runId, run)
    return run
  }

  open(runId: string): RunLog {
    const run = this.read(runId)
    if (run.isOpen) throw new SlotwiseError('run/locked', `The run ${runId} is already being driven.`)
    run.isOpen = true
    this.#stopped.delete(runId)
    return run
  }

  read(runId: string): MemoryRun {
    const run = this.#runs.get(runId)
    if (run) return run
    throw new SlotwiseError('usage/unknown-run', `There is no unfinished run "${runId}" in this orchestrator's memory.`)
  }

  list(): RunSummary[] {
    return [...this.#runs.values()].flatMap((run) => run.summary ?? []).reverse()
  }

  #keepForNow(runId: string): void {
    this.#stopped.add(runId)
    const [oldest] = this.#stopped
    if (oldest === undefined || this.#stopped.size <= KEPT_STOPPED_RUNS) return
    this.#stopped.delete(oldest)
    this.#runs.delete(oldest)
  }
}
