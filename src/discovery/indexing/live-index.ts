import { messageOf, warningDiagnostic } from '../../base/index.js'
import { loadProject, type Project } from '../../project/index.js'
import type { Capability } from '../capability.js'
import { MeaningIndex } from '../meaning/meaning-index.js'
import type { Setup } from '../options.js'
import type { Outcome } from '../track-record/history.js'
import { Indexer } from './indexer.js'
import type { Changes } from './roster.js'
import type { Snapshot } from './snapshot.js'
import { Watcher } from './watcher.js'

/** Under `continuous`, how old the run records behind an answer may be. */
const RECORDS_MS = 2000

/** Keeps a snapshot and its embeddings as fresh as the refresh strategy asks, with one update at a time. */
export class LiveIndex {
  readonly indexer: Indexer
  readonly meaning: MeaningIndex | undefined
  /** The project as it was last read. */
  project: Project | undefined
  /** False under `on_demand` until the first query. */
  hasRead = false
  readonly #isBackground: boolean
  #watcher: Watcher | undefined
  #snapshot: Snapshot | undefined
  #mustEmbedAgain = false
  #recordsReadAt = 0
  #updating: Promise<unknown> = Promise.resolve()

  constructor(
    setup: Setup,
    private readonly onRefresh: (changes: Changes, snapshot: Snapshot, wasForced: boolean) => void,
  ) {
    const { embedder, locations, onProgress, settings } = setup
    this.indexer = new Indexer(setup)
    this.meaning = embedder && new MeaningIndex(embedder, locations?.embeddings, onProgress)
    this.project = setup.project
    this.#isBackground = setup.background ?? false
    if (settings.refresh_strategy === 'continuous') this.#watcher = new Watcher(() => this.#refreshQuietly())
  }

  refresh(force = false): Promise<Changes> {
    return this.#inTurn(async () => {
      if (this.project && this.hasRead) this.project = await loadProject(this.project.root)
      const changes = await this.indexer.read(this.project, force)
      this.hasRead = true
      this.#mustEmbedAgain = force
      this.#recordsReadAt = Date.now()
      this.#snapshot = undefined
      this.onRefresh(changes, this.current(), force)
      const fault = this.#watcher?.follow(this.indexer.folders)
      if (fault) this.#warn(`Changes may go unseen: ${fault}`)
      return changes
    })
  }

  /** The snapshot, after any reading that is due. */
  async fresh(): Promise<Snapshot> {
    if (!this.hasRead) await this.#updating
    if (!this.hasRead) {
      await this.refresh()
      if (!this.#isBackground) await this.meaning?.settled()
    }
    if (this.#watcher && this.project && Date.now() - this.#recordsReadAt > RECORDS_MS) {
      this.#recordsReadAt = Date.now()
      if (await this.#inTurn(() => this.indexer.readRecords(this.project))) this.#snapshot = undefined
    }
    return this.current()
  }

  /** The snapshot of what has been read. Until the caller next waits, `meaning` is in step with it. */
  current(): Snapshot {
    if (this.#snapshot) return this.#snapshot
    this.#snapshot = this.indexer.snapshot()
    this.meaning?.update(this.#snapshot.profiles, this.#mustEmbedAgain)
    this.#mustEmbedAgain = false
    return this.#snapshot
  }

  record(agent: Capability, outcome: Omit<Outcome, 'agent'>): Promise<void> {
    return this.#inTurn(async () => {
      this.indexer.record(agent, outcome)
      if (outcome.run_id) await this.indexer.readRecords(this.project)
      // Made again by the next query, so that many outcomes in a row cost one rebuild.
      this.#snapshot = undefined
    })
  }

  close(): void {
    this.#watcher?.close()
    this.#watcher = undefined
    this.meaning?.stop()
  }

  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#updating.then(work)
    this.#updating = result.catch(() => {})
    return result
  }

  #refreshQuietly(): void {
    this.refresh().catch((thrown: unknown) => this.#warn(`The index is out of date. ${messageOf(thrown)}`))
  }

  #warn(message: string): void {
    this.indexer.diagnostics.push(warningDiagnostic('discovery/watch', message))
  }
}
