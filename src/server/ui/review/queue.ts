import { setTimeout as delay, setImmediate as nextTurn } from 'node:timers/promises'
import { diagnosticsOf, mapBounded, SlotwiseError } from '../../../base/index.js'
import { inStepOrder, type PendingDecision, type RecordedRun, runIdPages } from '../../../engine/index.js'
import { journalKeyOf } from '../../../stores/index.js'
import type { Service } from '../../service.js'
import type { ItemKey, QueueFilter } from './api.js'

const RUNS_AT_ONCE = 100
/** A sweep of the store takes at most a tenth of the time, however many tabs ask. */
const REST_FACTOR = 10
/** After the first, nobody waits longer than this for a sweep. */
const PATIENCE_MS = 50

export interface Waiting extends ItemKey {
  question: PendingDecision
}

interface KnownRun {
  /** Of its journal. Unset where that does not tell whether the run has changed. */
  size?: number
  pipeline: string
  waiting: Waiting[]
}

/** A run that failed or was cancelled must be resumed before its questions count again. */
export function openQuestionsOf({ stop, questions }: RecordedRun): PendingDecision[] {
  if (!stop) return inStepOrder([...questions.values()])
  return stop.status === 'waiting' ? stop.report.waiting : []
}

/** All that waits for a person, across the runs of a store. A journal is read again only once it has grown. */
export class Queue {
  readonly #runs = new Map<string, KnownRun>()
  #inOrder: KnownRun[] | undefined
  #sweep: Promise<void> | undefined
  #restsUntil: number | undefined

  constructor(private readonly service: Service) {}

  /** The oldest run's first, as of the latest sweep. */
  list({ pipeline, run }: QueueFilter = {}): Waiting[] {
    return this.#served()
      .filter((known) => known.pipeline === (pipeline ?? known.pipeline))
      .flatMap(({ waiting }) => (run === undefined || waiting[0]?.runId === run ? waiting : []))
  }

  pipelines(): { id: string; waiting: number }[] {
    const counts = new Map<string, number>()
    for (const { pipeline, waiting } of this.#served())
      counts.set(pipeline, (counts.get(pipeline) ?? 0) + waiting.length)
    return [...counts].map(([id, waiting]) => ({ id, waiting }))
  }

  /** Looks for what other processes have done. */
  async sweep(): Promise<void> {
    const isFirst = this.#restsUntil === undefined
    if (performance.now() >= (this.#restsUntil ?? 0))
      this.#sweep ??= this.#sweepAll().finally(() => {
        this.#sweep = undefined
      })
    if (this.#sweep) await (isFirst ? this.#sweep : Promise.race([this.#sweep, delay(PATIENCE_MS)]))
  }

  async refresh(runId: string): Promise<void> {
    const { source, views } = this.service
    const size = (await source.archive.store.stat(journalKeyOf(runId)))?.size
    const before = this.#runs.get(runId)
    if (size === undefined || size === before?.size) return
    const { pipeline, status, on } = await source.archive.summaryOf(runId)
    const mayAsk = pipeline !== '' && ['waiting', 'running', 'interrupted'].includes(status)
    const questions = mayAsk ? openQuestionsOf((await views.journals.read(runId)).run) : []
    const waiting = questions.map((question) => ({ runId, step: question.step, question }))
    // On Temporal, work that is under way lies beside the journal.
    this.#runs.set(runId, { size: on === 'temporal' && status === 'running' ? undefined : size, pipeline, waiting })
    if (waiting.length > 0 || this.#inOrder?.some((known) => known.waiting[0]?.runId === runId))
      this.#inOrder = undefined
  }

  #served(): KnownRun[] {
    this.#inOrder ??= [...this.#runs]
      .filter(([, { waiting }]) => waiting.length > 0)
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([, known]) => known)
    return this.#inOrder.filter(({ pipeline }) => this.service.exposure.allows(pipeline))
  }

  async #sweepAll(): Promise<void> {
    const began = performance.now()
    const gone = new Set(this.#runs.keys())
    const { store } = this.service.source.archive
    for await (const runIds of runIdPages(store, { limit: RUNS_AT_ONCE, skipCompleted: true })) {
      for (const runId of runIds) gone.delete(runId)
      await mapBounded(runIds, (runId) => this.refresh(runId).catch((thrown: unknown) => this.#passOver(runId, thrown)))
      await nextTurn()
    }
    for (const runId of gone) this.#runs.delete(runId)
    if (gone.size > 0) this.#inOrder = undefined
    const now = performance.now()
    this.#restsUntil = now + REST_FACTOR * (now - began)
  }

  /** One run that cannot be read must not close the desk. */
  async #passOver(runId: string, thrown: unknown): Promise<void> {
    if (!(thrown instanceof SlotwiseError) || thrown.code === 'storage/unreachable') throw thrown
    const size = (await this.service.source.archive.store.stat(journalKeyOf(runId)))?.size
    if (size !== undefined) diagnosticsOf(thrown, thrown.code).forEach(this.service.report)
    this.#runs.set(runId, { size, pipeline: '', waiting: [] })
    this.#inOrder = undefined
  }
}
