import { SlotwiseError } from '../base/index.js'
import { RunArchive, type RunSummary, resolveRunId } from '../orchestration/index.js'
import { SharedArchive } from '../orchestration/temporal/index.js'

export interface FoundRun {
  runId: string
  on: 'filesystem' | 'temporal'
  archive: RunArchive | SharedArchive
}

/** All of a project's stored runs: those in its own folder, and those in the store that `SLOTWISE_STORE` names. */
export class RunRecords {
  readonly own: RunArchive
  readonly #shared: SharedArchive | undefined

  constructor(private readonly stateDir: string) {
    const location = process.env.SLOTWISE_STORE
    this.own = new RunArchive(stateDir)
    this.#shared = location ? new SharedArchive(location) : undefined
  }

  /** Newest first. */
  async list(): Promise<RunSummary[]> {
    const all = [...((await this.#shared?.list()) ?? []), ...this.own.list()]
    return [...new Map(all.map((run) => [run.runId, run])).values()].sort((a, b) => (a.runId < b.runId ? 1 : -1))
  }

  /** `name` is an id, `last`, or a start or an end that only one id has. */
  async find(name: string): Promise<FoundRun> {
    const ownIds = this.own.store.runIds()
    const sharedIds = ownIds.includes(name) ? [] : ((await this.#shared?.runIds()) ?? [])
    const runId = resolveRunId(name, [...new Set([...ownIds, ...sharedIds])].sort().reverse())
    if (runId === 'last') throw new SlotwiseError('usage/unknown-run', `There are no runs yet in ${this.stateDir}.`)
    if (this.#shared && sharedIds.includes(runId) && !ownIds.includes(runId))
      return { runId, on: 'temporal', archive: this.#shared }
    // Only the shared archive reads the work that a run under way has finished.
    if (ownIds.includes(runId) && this.own.store.summaryOf(runId).on === 'temporal')
      return { runId, on: 'temporal', archive: new SharedArchive(this.stateDir) }
    return { runId, on: 'filesystem', archive: this.own }
  }
}
