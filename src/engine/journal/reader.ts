import { asBuffer } from '../../convert/index.js'
import { journalKeyOf, placeOf, type RunStore } from '../../stores/index.js'
import type { RunContent } from './content.js'
import type { JournalEntry } from './entries.js'
import { type JournalContents, parseJournal } from './lines.js'
import { foldJournal, foldMore, type RecordedRun } from './recorded.js'
import { readLatest, readRun } from './stored-run.js'

/** Its writer may add to a journal between our asking for its size and for its end. */
const TRIES = 3

/** A run as far as it has been read. A later read may change it in place. */
export interface ReadRun {
  run: RecordedRun
  entries: JournalEntry[]
  content: RunContent
  /** The length of its journal. */
  size: number
}

/** Keeps up with one run's journal by reading only what has been added to it. Its calls must not overlap. */
export class JournalReader {
  #known: { read: ReadRun; end?: JournalContents['end'] } | undefined

  constructor(
    private readonly store: RunStore,
    private readonly runId: string,
  ) {}

  async latest(): Promise<ReadRun> {
    if (this.#known && (await this.#catchUp())) return this.#known.read
    const { store, runId } = this
    const journal = await readRun(store, runId)
    const [header] = journal.entries
    // On Temporal a journal is replaced whole, and finished work lies beside it.
    const isOnTemporal = header?.kind === 'run' && header.temporal !== undefined
    const stored = isOnTemporal ? await readLatest(store, runId) : journal
    const { entries, content, faults } = stored
    const read = { run: foldJournal(runId, stored), entries: [...entries], content, size: journal.end.offset }
    this.#known = { read, end: isOnTemporal || faults.length > 0 ? undefined : journal.end }
    return read
  }

  /** False where the journal does not simply go on from what is known. The lines' checksums tell. */
  async #catchUp(): Promise<boolean> {
    const key = journalKeyOf(this.runId)
    const { read, end } = this.#known ?? {}
    if (!read || !end) return false
    for (let tries = 0; tries < TRIES; tries++) {
      const added = ((await this.store.stat(key))?.size ?? 0) - end.offset
      if (added <= 0) return added === 0
      const bytes = await this.store.get(key, -added)
      const more = bytes && parseJournal(asBuffer(bytes), placeOf(this.store, key), end.sum)
      if (!more || more.faults.length > 0) continue
      const entries = read.content.absorb(more.lines)
      for (const entry of entries) read.entries.push(entry)
      foldMore(read.run, read.entries, entries.length)
      read.size = end.offset += more.end.offset
      end.sum = more.end.sum
      return true
    }
    return false
  }
}
