import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import {
  type Diagnostic,
  hasErrors,
  lockHolderOf,
  SlotwiseError,
  writeFailure,
  writeFileAtomic,
} from '../../base/index.js'
import type { Content } from '../../formats/index.js'
import type { ContentKind } from '../../schema/index.js'
import { BlobStore, deserialize, serialize } from './blobs.js'
import { type JournalContents, JournalWriter, peekJournal, readJournal } from './journal.js'
import { isCacheEntry, isJournalLine, type JournalLine } from './journal-format.js'
import { lockRun } from './lock.js'
import {
  type CacheEntry,
  type ContentStore,
  type JournalEntry,
  type ResultCache,
  type RunLog,
  type RunStore,
  type RunSummary,
  STORE_FORMAT_VERSION,
  type StoredRun,
} from './store.js'

export const JOURNAL = 'journal.jsonl'

/** Text up to this length goes into the journal: a file of its own would cost more than the step that made it. */
export const INLINE_CHARACTERS = 2048
const VALUES_PER_LINE = 1000

/** A run's content: the small inside its journal, the rest in the shared blob store. */
class RunContent implements ContentStore {
  readonly inline = new Map<string, string>()
  /** Lines that the next journal write must carry. */
  unwritten: JournalLine[] = []

  constructor(private readonly blobs: BlobStore) {}

  put(content: Content, kind: ContentKind, checksum: string): string {
    const { data, key } = serialize(content, kind, checksum)
    if (typeof data !== 'string' || data.length > INLINE_CHARACTERS) this.blobs.write(key, data)
    else if (!this.inline.has(key)) {
      this.inline.set(key, data)
      this.unwritten.push({ kind: 'content', key, text: data })
    }
    return key
  }

  get(key: string, kind: ContentKind): Content {
    return deserialize(this.inline.get(key) ?? this.blobs.read(key), kind)
  }

  pathOf(key: string): string | undefined {
    const path = this.blobs.pathOf(key)
    return existsSync(path) ? path : undefined
  }
}

class FileLog implements RunLog {
  readonly entries: readonly JournalEntry[]
  readonly content: RunContent
  readonly faults: readonly Diagnostic[]
  #isCompleted = false

  constructor(
    stored: StoredRun & { content: RunContent },
    private readonly directory: string,
    private readonly writer: JournalWriter,
    private readonly unlock: () => void,
  ) {
    this.entries = stored.entries
    this.content = stored.content
    this.faults = stored.faults
  }

  append(entry: JournalEntry): void {
    // The header comes first, whatever content was stored before it.
    const waiting = entry.kind === 'run' ? [] : this.content.unwritten
    const values = 'values' in entry ? (entry.values ?? []) : []
    if (waiting.length <= VALUES_PER_LINE && values.length <= VALUES_PER_LINE) this.writer.write([...waiting, entry])
    else {
      // In pieces, so that a long list never needs one vast string. Values that no entry names are harmless.
      for (const piece of piecesOf(waiting)) this.writer.write(piece)
      for (const piece of piecesOf(values)) this.writer.write([{ kind: 'values', values: piece }])
      this.writer.write(['values' in entry ? { ...entry, values: undefined } : entry])
    }
    this.#isCompleted = entry.kind === 'stopped' && entry.status === 'completed'
    if (waiting.length > 0) this.content.unwritten = []
  }

  close(): void {
    this.writer.close(!this.#isCompleted)
    this.unlock()
  }

  discard(): void {
    this.writer.close(false)
    this.unlock()
    rmSync(this.directory, { recursive: true, force: true })
  }
}

export function* piecesOf<Item>(items: readonly Item[]): Generator<Item[]> {
  for (let start = 0; start < items.length; start += VALUES_PER_LINE) yield items.slice(start, start + VALUES_PER_LINE)
}

class FileCache implements ResultCache {
  constructor(
    readonly directory: string,
    readonly content: BlobStore,
  ) {}

  /** An entry that cannot be read is a miss: the work is simply done again. */
  read(key: string): CacheEntry | undefined {
    try {
      const entry: unknown = JSON.parse(readFileSync(join(this.directory, `${key}.json`), 'utf8'))
      return isCacheEntry(entry) && entry.formatVersion === STORE_FORMAT_VERSION ? entry : undefined
    } catch {
      return undefined
    }
  }

  write(key: string, entry: CacheEntry): void {
    writeFileAtomic(join(this.directory, `${key}.json`), JSON.stringify(entry))
  }
}

/** A run, by the first and the last line of its journal. */
export function summaryFrom(runId: string, first: unknown, last: unknown, isHeld: () => boolean): RunSummary {
  const header = isJournalLine(first) && first.kind === 'run' ? first : undefined
  const { pipeline = '', startedAt = '', temporal } = header ?? {}
  const summary: RunSummary =
    isJournalLine(last) && last.kind === 'stopped'
      ? { runId, pipeline, status: last.status, startedAt, stoppedAt: last.at }
      : { runId, pipeline, status: temporal || isHeld() ? 'running' : header ? 'interrupted' : 'unreadable', startedAt }
  return temporal ? { ...summary, on: 'temporal' } : summary
}

/** Runs in a folder: `runs/<id>/journal.jsonl`, `store/<hash>` and `cache/<key>.json`. */
export class FileStore implements RunStore {
  readonly blobs: BlobStore
  readonly cache: FileCache
  readonly runsDirectory: string

  constructor(directory: string) {
    this.blobs = new BlobStore(join(directory, 'store'))
    this.cache = new FileCache(join(directory, 'cache'), this.blobs)
    this.runsDirectory = join(directory, 'runs')
  }

  create(runId: string): RunLog {
    const directory = join(this.runsDirectory, runId)
    try {
      mkdirSync(directory, { recursive: true })
    } catch (thrown) {
      throw writeFailure(directory, thrown)
    }
    const unlock = lockRun(directory, runId, true)
    const stored = { entries: [], content: new RunContent(this.blobs), faults: [] }
    return new FileLog(stored, directory, new JournalWriter(join(directory, JOURNAL)), unlock)
  }

  open(runId: string): RunLog {
    const directory = this.directoryOf(runId)
    const unlock = lockRun(directory, runId)
    try {
      const journal = readJournal(join(directory, JOURNAL))
      if (hasErrors(journal.faults)) {
        throw SlotwiseError.fromDiagnostics(
          'storage/damaged',
          `The record of the run ${runId} is damaged.`,
          journal.faults,
        )
      }
      return new FileLog(
        this.#assemble(journal),
        directory,
        new JournalWriter(join(directory, JOURNAL), journal.end),
        unlock,
      )
    } catch (thrown) {
      unlock()
      throw thrown
    }
  }

  read(runId: string): StoredRun & { content: RunContent } {
    return this.#assemble(readJournal(join(this.directoryOf(runId), JOURNAL)))
  }

  /** Ids begin with the time, so their order is that of the runs. */
  runIds(): string[] {
    if (!existsSync(this.runsDirectory)) return []
    const folders = readdirSync(this.runsDirectory, { withFileTypes: true }).filter((entry) => entry.isDirectory())
    return folders
      .map(({ name }) => name)
      .sort()
      .reverse()
  }

  list(): RunSummary[] {
    return this.runIds().map((runId) => this.summaryOf(runId))
  }

  summaryOf(runId: string): RunSummary {
    const directory = join(this.runsDirectory, runId)
    try {
      const { first, last } = peekJournal(join(directory, JOURNAL))
      return summaryFrom(runId, first, last, () => lockHolderOf(directory) !== undefined)
    } catch {
      return { runId, pipeline: '', status: 'unreadable', startedAt: '' }
    }
  }

  directoryOf(runId: string): string {
    const directory = join(this.runsDirectory, runId)
    if (/^[\w-]+$/.test(runId) && existsSync(join(directory, JOURNAL))) return directory
    throw new SlotwiseError('usage/unknown-run', `There is no run "${runId}".`, { hint: '"slotwise runs" lists them.' })
  }

  #assemble({ lines, faults }: JournalContents): StoredRun & { content: RunContent } {
    const content = new RunContent(this.blobs)
    const entries: JournalEntry[] = []
    for (const line of lines) {
      if (line.kind === 'content') content.inline.set(line.key, line.text)
      else entries.push(line)
    }
    return { entries, content, faults }
  }
}
