import { Secrets, SlotwiseError, systemCodeOf } from '../../base/index.js'
import { type Catalog, type Plan, Planner } from '../../pipeline/index.js'
import { runLocked } from '../../stores/index.js'
import type { Environment } from '../effects/environment.js'
import type { JournalEntry, RunSummary } from '../journal/entries.js'
import { foldJournal, newRecordedRun, type RecordedRun } from '../journal/recorded.js'
import { RunLog } from '../journal/run-log.js'
import { hasStarted, readRun, servingKeyOf, summaryOf } from '../journal/stored-run.js'
import type { RunStatus } from '../progress/report.js'
import { timestamp } from '../values/record.js'
import { ValueTable } from '../values/value-table.js'
import { followJournal } from './follow.js'
import { type Answer, hereOrByDriver, Inbox } from './inbox.js'
import { openRun } from './open-run.js'
import { assertOptions } from './options.js'
import { prepareRerun, prepareResume } from './prepare.js'
import { type RunResult, recordedResult } from './result.js'
import { newRunId } from './run-id.js'
import type { RunStorage } from './run-storage.js'
import { type DriveOptions, type ResumeOptions, type RunOptions, Session } from './session.js'
import { cancellationOf } from './stop-stored.js'

const KEPT_SESSIONS = 16

/** Lets a server keep its own notes of a run in step with the journal. Both are called while the run's lock is held. */
export interface RunHooks {
  /** For a new run. One that exists under this id is refused with `run/locked`. */
  runId?: string
  /** Once all has been found valid, and before anything is recorded. What it throws calls the run off. */
  beforeWrite?(runId: string, earlier: RecordedRun | undefined): Promise<void>
  afterStop?(runId: string, stop: { status: RunStatus; requested?: boolean }): Promise<void>
  /** Set where `onEvent` need only be told where the run stands, and not each thing that has happened before. */
  needsNoReplay?: boolean
}

/** Starts and resumes runs, on whatever store it is given. */
export class Engine {
  readonly planner: Planner
  readonly #shared: Pick<Environment, 'cache' | 'resourceOf'>
  readonly #live = new Map<string, { recipient: Session; result: Promise<RunResult> }>()
  readonly #inbox = new Inbox(this.#live)
  /** Runs that stopped with several questions open. Reading the journal anew for each answer would be quadratic. */
  readonly #paused = new Map<string, Session>()
  /** Kept until their run completes, since they are not on record for a resume to find. */
  readonly #givenSecrets = new Map<string, readonly string[]>()

  constructor(
    readonly catalog: Catalog,
    readonly storage: RunStorage,
    readonly resourceOf: Environment['resourceOf'],
  ) {
    this.planner = new Planner(catalog)
    this.#shared = { cache: storage.cache, resourceOf }
  }

  /** Throws, and leaves no run behind, where the pipeline does not pass its check or an input or option is not valid. */
  async start(
    id: string,
    given: Readonly<Record<string, unknown>>,
    options: RunOptions,
    hooks: RunHooks = {},
  ): Promise<RunResult> {
    assertOptions(options)
    const plan = this.runnablePlan(id, options.params)
    const session = await this.#create(hooks, async (runId, log) => {
      const opening = await openRun({ runId, plan, catalog: this.catalog, content: log.stored.content }, given, options)
      const { header, inputs, notices, values, secrets } = opening
      await log.append(...opening.entries)
      const run = { ...newRecordedRun(header), inputs, notices }
      return new Session({ run, plan, log, values, secrets, resumed: false }, this.#shared, options)
    })
    return await this.#drive(session, options, hooks)
  }

  /** A new run, which has all of an earlier one's work that does not depend on a step. */
  async rerun(earlierId: string, from: string, options: DriveOptions, hooks: RunHooks = {}): Promise<RunResult> {
    assertOptions(options)
    const earlier = await readRun(this.storage.storeOf(earlierId), earlierId)
    const secrets = [...(this.#givenSecrets.get(earlierId) ?? []), ...(options.secrets ?? [])]
    const session = await this.#create(hooks, async (runId, log) => {
      const { plan, entries, run } = await prepareRerun(this, earlier, { earlierId, runId, from }, log.stored.content)
      await log.append(...entries)
      return this.#sessionOf(run, plan, log, { ...options, secrets }, false)
    })
    return this.#drive(session, { ...options, secrets }, hooks)
  }

  /**
   * Goes on from where a run stopped or was killed, first answering one of its questions where `answer` is given.
   * Refuses with `run/locked` where another process drives it.
   */
  async resume(runId: string, options: ResumeOptions, answer?: Answer, hooks: RunHooks = {}): Promise<RunResult> {
    assertOptions(options)
    const live = answer && this.#live.get(runId)
    if (live && (await this.answerIfLive(runId, answer))) return live.result
    const paused = answer && (await this.#unpause(runId, options, hooks))
    if (paused) return this.#drive(paused, options, hooks, answer)

    const log = await this.#open(runId)
    let session: Session
    try {
      const run = foldJournal(runId, log.stored)
      const asItWas = { ...run, settled: new Map(hooks.beforeWrite && run.settled) }
      log.beforeWrite = async () => hooks.beforeWrite?.(runId, asItWas)
      const secrets = new Secrets(options.secrets, run.secretNames)
      const { plan, entries } = await prepareResume(this, run, log.stored.content, { ...options, answer, secrets })
      if (!plan) return await this.#stopWith(log, entries, options, hooks)
      log.prepend(entries)
      session = this.#sessionOf(run, plan, log, options, true)
    } catch (thrown) {
      await log.close()
      throw thrown
    }
    return this.#drive(session, options, hooks, answer)
  }

  /** Replays a run that waits ahead of its next answer, which then need not. It records nothing. */
  async prepare(runId: string): Promise<void> {
    if (
      this.#live.has(runId) ||
      (await this.#paused.get(runId)?.state.log.isCurrent(this.storage.storeOf(runId), runId))
    )
      return
    const log = await this.#open(runId)
    try {
      const run = foldJournal(runId, log.stored)
      if (run.stop?.status !== 'waiting') return
      const secrets = new Secrets(undefined, run.secretNames)
      const { plan, entries } = await prepareResume(this, run, log.stored.content, { secrets })
      if (!plan || entries.length > 0) return
      const session = this.#sessionOf(run, plan, log, { onEvent() {} }, true)
      session.rest()
      this.#keep(runId, session)
    } finally {
      await log.close()
    }
  }

  /** Answers a run whoever drives it, and waits for its next stop. */
  async approve(runId: string, answer: Answer, options: DriveOptions): Promise<RunResult> {
    const store = this.storage.storeOf(runId)
    const own = await hereOrByDriver(store, runId, answer, (id) => this.resume(runId, options, { ...answer, id }))
    if (own) return own
    for (;;) {
      for await (const { event } of followJournal(store, runId, options.signal)) options.onEvent?.(event)
      if (options.signal?.aborted) await this.cancel(runId).catch(unless('run/ended'))
      const stored = await readRun(store, runId)
      const result =
        (await recordedResult(this.catalog, stored.content, foldJournal(runId, stored))) ??
        (await this.resume(runId, options).catch(unless('run/locked')))
      if (result) return result
    }
  }

  /** False where this engine does not drive the run, or where the run stopped before it could take the answer. */
  async answerIfLive(runId: string, answer: Answer): Promise<boolean> {
    const live = this.#live.get(runId)
    try {
      await live?.recipient.answer(answer)
      return live !== undefined
    } catch (thrown) {
      if (!live?.recipient.isOver) throw thrown
      await live.result.catch(() => {})
      return false
    }
  }

  /** Stops a run whoever drives it, and whatever has become of its pipeline. Cancelling twice is no fault. */
  async cancel(runId: string): Promise<RunSummary> {
    const store = this.storage.storeOf(runId)
    await hereOrByDriver(store, runId, undefined, async () => {
      const live = this.#live.get(runId)
      live?.recipient.cancel()
      await live?.result.catch(() => {})
      const log = await this.#open(runId)
      try {
        await log.append(...cancellationOf(foldJournal(runId, log.stored)))
        await store.delete(servingKeyOf(runId))
      } finally {
        await log.close()
      }
    })
    const summary = await summaryOf(store, runId)
    this.storage.closed?.(runId, 'cancelled')
    return summary
  }

  runnablePlan(id: string, params: unknown): Plan {
    const plan = this.planner.plan(id, params)
    if (plan.ok) return plan
    const errors = plan.diagnostics.filter(({ severity }) => severity === 'error')
    throw SlotwiseError.fromDiagnostics('pipeline/broken', `${id} does not pass its check, so nothing was run.`, errors)
  }

  async #create(hooks: RunHooks, begin: (runId: string, log: RunLog) => Promise<Session>): Promise<Session> {
    const runId = hooks.runId ?? newRunId()
    const store = this.storage.storeForNew(runId)
    const log = await RunLog.create(store, runId, this.storage)
    let isOurs = hooks.runId === undefined
    try {
      isOurs ||= !(await hasStarted(store, runId))
      if (!isOurs) throw runLocked(runId)
      log.beforeWrite = async () => hooks.beforeWrite?.(runId, undefined)
      return await begin(runId, log)
    } catch (thrown) {
      // Where the lease was lost or the store is away, the run may be another process's by now.
      if (isOurs && !['run/locked', 'storage/unreachable'].includes(systemCodeOf(thrown) ?? ''))
        await store.delete(`runs/${runId}`).catch(() => {})
      await log.close()
      // Nothing is left to resume.
      this.storage.closed?.(runId, 'completed')
      throw thrown
    }
  }

  async #open(runId: string): Promise<RunLog> {
    this.#paused.delete(runId)
    const log = await RunLog.open(this.storage.storeOf(runId), runId, this.storage)
    const [header] = log.stored.entries
    if (header?.kind !== 'run' || !header.temporal) return log
    await log.close()
    throw new SlotwiseError('usage/backend', `The run ${runId} is on Temporal, and can only go on there.`, {
      hint: 'Use "slotwise resume" or "slotwise approve", or a TemporalOrchestrator.',
    })
  }

  /** A caller that listens, or gives anything new, needs the run replayed. */
  async #unpause(
    runId: string,
    { onEvent, decide, secrets, budget }: DriveOptions,
    hooks: RunHooks,
  ): Promise<Session | undefined> {
    const session = this.#paused.get(runId)
    this.#paused.delete(runId)
    if (!session || decide || secrets || budget) return undefined
    if (onEvent && !(hooks.needsNoReplay && session.hasEvents)) return undefined
    const { log, run } = session.state
    if (this.catalog.revision !== session.revision) return undefined
    if (!(await log.reopen(this.storage.storeOf(runId), runId))) return undefined
    log.beforeWrite = async () => hooks.beforeWrite?.(runId, run)
    return session.again(onEvent)
  }

  #keep(runId: string, session: Session): void {
    if (!session.canGoOn) return
    const [oldest = ''] = this.#paused.set(runId, session).keys()
    if (this.#paused.size > KEPT_SESSIONS) this.#paused.delete(oldest)
  }

  #sessionOf(run: RecordedRun, plan: Plan, log: RunLog, options: DriveOptions, resumed: boolean): Session {
    const values = new ValueTable(this.catalog, log.stored.content)
    values.add([...run.records.values()])
    const given = [...(this.#givenSecrets.get(run.header.runId) ?? []), ...(options.secrets ?? [])]
    const secrets = new Secrets(given, run.secretNames)
    run.budget = options.budget ?? run.budget
    return new Session({ run, plan, log, values, secrets, resumed }, this.#shared, options)
  }

  /** For a run that is not driven: it has completed, or the entries stop it. */
  async #stopWith(
    log: RunLog,
    entries: JournalEntry[],
    { onEvent }: DriveOptions,
    hooks: RunHooks,
  ): Promise<RunResult> {
    const stored = { ...log.stored, entries: [...log.stored.entries, ...entries] }
    const run = foldJournal('', stored)
    const { runId } = run.header
    const result = await recordedResult(this.catalog, stored.content, run)
    if (!result) throw new Error(`The run ${runId} has not stopped.`)
    log.beforeWrite = undefined
    await log.append(...entries)
    await hooks.afterStop?.(runId, result)
    await log.close()
    this.storage.closed?.(runId, result.status)
    if (entries.length > 0)
      onEvent?.({ type: 'run.ended', status: result.status, error: result.error, runId, at: timestamp() })
    return result
  }

  async #drive(session: Session, options: DriveOptions, hooks: RunHooks, answer?: Answer): Promise<RunResult> {
    const { run, log } = session.state
    const { runId } = run.header
    let status: RunStatus | undefined = answer && 'waiting'
    const finish = async (): Promise<RunResult> => {
      const result = await session.finish(options.signal)
      status = result.status
      await hooks.afterStop?.(runId, { status, requested: session.isCancelled })
      return result
    }
    const letGo = async (): Promise<void> => {
      await log.close()
      if (this.#live.get(runId)?.recipient === session) this.#live.delete(runId)
      this.storage.closed?.(runId, status)
      if (status === 'completed') this.#givenSecrets.delete(runId)
      this.#keep(runId, session)
    }

    if (answer)
      await session.answer(answer).catch(async (thrown: unknown) => {
        // An answer that is refused changes nothing, so the next one need not replay the run.
        if (!session.isReplayed && /^(usage|value|input)\//.test(systemCodeOf(thrown) ?? '')) session.rest()
        await letGo()
        throw thrown
      })
    if (options.secrets?.length)
      this.#givenSecrets.set(runId, [...(this.#givenSecrets.get(runId) ?? []), ...options.secrets])
    const result = finish().finally(letGo)
    this.#live.set(runId, { recipient: session, result })
    if (!this.storage.writesAtStop) this.#inbox.watch(this.storage.storeOf(runId))
    return await result
  }
}

const unless =
  (code: string) =>
  (thrown: unknown): undefined => {
    if (systemCodeOf(thrown) === code) return undefined
    throw thrown
  }
