import type { JournalWriter, RunStore } from '../../stores/index.js'
import { journalKeyOf } from '../../stores/index.js'
import type { JournalEntry } from './entries.js'
import { encodeLines, type JournalContents, withoutRepeats } from './lines.js'
import { assembleRun, assertSound, hasRun, readRun, type StoredRun, unknownRun } from './stored-run.js'

export interface RunLogOptions {
  /** For a store that dies with its process: nothing is written until the run stops, and nothing of a completed one. */
  writesAtStop?: boolean
}

/** The journal of a run that this process has the sole right to add to. */
export class RunLog {
  readonly #contentInJournal: Set<string>
  #end: JournalContents['end']
  #unwritten: JournalEntry[] = []
  /** The write that is under way, or the last one. Once one has failed, so do all after it. */
  #writing: Promise<void> = Promise.resolve()
  /** The write that will take `#unwritten`. */
  #next: Promise<void> | undefined
  #isCompleted = false
  #preface: JournalEntry[] = []
  /** Called once, before the first write. */
  beforeWrite: (() => Promise<void>) | undefined

  private constructor(
    private writer: JournalWriter,
    /** What was there when it was opened. */
    readonly stored: StoredRun & Pick<JournalContents, 'end'>,
    private readonly options: RunLogOptions,
  ) {
    this.#end = stored.end
    this.#contentInJournal = new Set(stored.lines.flatMap((line) => (line.kind === 'content' ? line.key : [])))
  }

  static async create(store: RunStore, runId: string, options: RunLogOptions = {}): Promise<RunLog> {
    return new RunLog(
      await store.openJournal(runId),
      { ...assembleRun(store, []), end: { offset: 0, sum: '' } },
      options,
    )
  }

  /** Refuses a run that another process is driving, and a damaged one. */
  static async open(store: RunStore, runId: string, options: RunLogOptions = {}): Promise<RunLog> {
    if (!(await hasRun(store, runId))) throw unknownRun(store, runId)
    const writer = await store.openJournal(runId)
    try {
      const stored = await readRun(store, runId)
      assertSound(runId, stored)
      return new RunLog(writer, stored, options)
    } catch (thrown) {
      await writer.close({ mayLag: true })
      throw thrown
    }
  }

  get lost(): AbortSignal | undefined {
    return this.writer.lost
  }

  /** False where another has added to the journal. */
  async isCurrent(store: RunStore, runId: string): Promise<boolean> {
    return (await store.stat(journalKeyOf(runId)))?.size === this.#end.offset
  }

  /** Takes a journal that it has closed again. False where another has added to it since. */
  async reopen(store: RunStore, runId: string): Promise<boolean> {
    if (!(await this.isCurrent(store, runId))) return false
    this.writer = await store.openJournal(runId)
    if (await this.isCurrent(store, runId).catch(() => false)) return true
    await this.writer.close({ mayLag: true })
    return false
  }

  /** Entries that go before the next ones, and are left out if there are none. */
  prepend(entries: JournalEntry[]): void {
    this.#preface = entries
  }

  /**
   * Resolves once the entries are safe, in the order of the calls. Entries that arrive during a write share the next
   * one, so a store across a network is not asked once for each item of a map.
   */
  append(...entries: JournalEntry[]): Promise<void> {
    if (entries.length > 0 && this.#preface.length > 0) this.#unwritten.push(...this.#preface.splice(0))
    for (const entry of entries) this.#unwritten.push(entry)
    const last = entries.at(-1)
    if (last) this.#isCompleted = last.kind === 'stopped' && last.status === 'completed'
    return this.options.writesAtStop ? this.#writing : this.#writeSoon()
  }

  async close(): Promise<void> {
    if (this.options.writesAtStop && !this.#isCompleted) this.#writeSoon()
    // Whoever appended has been told of a failure.
    await this.#writing.catch(() => {})
    await this.writer.close({ mayLag: this.#isCompleted, isCompleted: this.#isCompleted })
  }

  #writeSoon(): Promise<void> {
    if (this.#next) return this.#next
    this.#next = this.#writing.then(() => {
      this.#next = undefined
      return this.#write(this.#unwritten.splice(0))
    })
    this.#writing = this.#next
    return this.#next
  }

  async #write(entries: readonly JournalEntry[]): Promise<void> {
    if (entries.length === 0) return
    const { beforeWrite } = this
    this.beforeWrite = undefined
    if (beforeWrite) await beforeWrite()
    const lines = withoutRepeats(this.stored.content.linesFor(entries), this.#contentInJournal)
    const { bytes, sum } = encodeLines(lines, this.#end.sum)
    await this.writer.write(this.#end.offset, bytes)
    this.#end = { offset: this.#end.offset + bytes.length, sum }
  }
}
