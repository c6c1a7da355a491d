import { setTimeout as delay } from 'node:timers/promises'
import type { Orchestrator } from '../../backends/index.js'
import { LocalOrchestrator } from '../../backends/index.js'
import type { TemporalOrchestrator } from '../../backends/temporal/index.js'
import { diagnosticsOf, SlotwiseError, systemCodeOf } from '../../base/index.js'
import type { Decision, DriveOptions, RunOptions, RunSummary } from '../../engine/index.js'
import {
  type Answer,
  hereOrByDriver,
  type RecordedRun,
  type ResumeOptions,
  type RunHooks,
  type RunResult,
} from '../../engine/index.js'
import { runLocked } from '../../stores/index.js'
import type { Service } from '../service.js'
import type { Source } from '../source.js'
import { withinTrace } from '../trace.js'
import { type Claim, Claims } from './claims.js'
import type { Feed } from './feed.js'
import { type Drive, isDecision, LiveRun } from './live-run.js'
import { Recent } from './recent.js'
import { signedIn } from './signed-in.js'
import { Takeover } from './takeover.js'
import { Turns } from './turns.js'

const KEPT_FEED_CHARACTERS = 4 * 1024 * 1024
const FEED_OVERHEAD = 1024
const POLL_MS = 100
/** How long a caller waits for some server to take over a run that has no driver. */
const TAKEOVER_MS = 10_000

export interface ControlOptions extends Pick<DriveOptions, 'budget' | 'secrets'> {
  traceparent?: string
  /** The caller waits for the outputs and tries again if it loses them, so a restart must not go on with it too. */
  isAttached?: boolean
  /** The caller does not follow the events, so those of finished work need not be told again. */
  needsNoReplay?: boolean
}

/** A run after something was done to it. Without a `liveRun`, it has stopped, or another process drives it. */
export interface ControlledRun {
  runId: string
  liveRun?: LiveRun
  /** The event after which its effects begin. */
  after?: string
}

interface Beginning extends ControlOptions {
  pipeline: string
  hooks?: RunHooks
  claimOf?: (run: RecordedRun) => Promise<Claim>
}

/** Starts stored runs, and steers them for callers that may come and go. */
export class Runs {
  readonly #live = new Map<string, LiveRun>()
  readonly #feeds = new Recent<Feed>(KEPT_FEED_CHARACTERS)
  readonly #turns = new Turns()
  /** One for each load of the project that has steered such a run. */
  readonly #temporals = new Set<TemporalOrchestrator>()
  readonly #claims: Claims | undefined
  readonly #takeover: Takeover | undefined

  /** With `isDurable`, what it leaves unfinished goes on after a restart. */
  constructor(
    private readonly service: Service,
    isDurable: boolean,
  ) {
    this.#claims = isDurable ? new Claims(service.source.archive.store) : undefined
    this.#takeover =
      this.#claims &&
      new Takeover(service, this.#claims, (runId, pipeline, claimOf) =>
        this.#turns.take(runId, () =>
          this.#begin({ pipeline, claimOf }, ({ engine }, own, hooks) => engine.resume(runId, own, undefined, hooks)),
        ),
      )
  }

  /** Goes on with what any server of this store has left unfinished, from now until it is closed. */
  async takeOver(): Promise<void> {
    await this.#takeover?.start()
  }

  live(runId: string): LiveRun | undefined {
    return this.#live.get(runId)
  }

  /** The events of a run's latest segment, while they are kept. */
  feedOf(runId: string): Feed | undefined {
    return this.#live.get(runId)?.feed ?? this.#feeds.get(runId)
  }

  /** Throws where there is no such run, or where its pipeline is not served. */
  async summaryOf(runId: string): Promise<RunSummary> {
    const summary = (await this.service.source.archive.has(runId)) && (await this.visible(runId))
    if (summary) return summary
    throw new SlotwiseError('usage/unknown-run', `There is no run "${runId}".`)
  }

  /** For an id that the store gave. */
  async visible(runId: string): Promise<RunSummary | undefined> {
    const { source, exposure } = this.service
    const summary = await source.archive.summaryOf(runId)
    if (!exposure.allows(summary.pipeline)) return undefined
    const isSuspended = summary.status === 'cancelled' && (await this.#claims?.read(runId))
    return isSuspended ? { ...summary, status: 'interrupted', stoppedAt: undefined } : summary
  }

  /** Rejects, and leaves no run, where an input is not valid. */
  start(
    id: string,
    inputs: Record<string, unknown>,
    options: RunOptions & ControlOptions,
    hooks?: RunHooks,
  ): Promise<LiveRun> {
    return this.#begin({ ...options, pipeline: id, hooks }, ({ engine }, own, all) =>
      engine.start(id, inputs, { ...runOptionsOf(options), ...own }, all),
    )
  }

  async rerun(earlierId: string, from: string, control: ControlOptions): Promise<ControlledRun> {
    const { pipeline, on } = await this.summaryOf(earlierId)
    const options = runOptionsOf(control)
    const liveRun = await (on === 'temporal'
      ? this.#onTemporal(control, (temporal, own) => temporal.rerun(earlierId, from, { ...options, ...own }))
      : this.#begin({ ...control, pipeline }, ({ engine }, own, hooks) =>
          engine.rerun(earlierId, from, { ...options, ...own }, hooks),
        ))
    return { runId: liveRun.runId, liveRun }
  }

  resume(runId: string, control: ControlOptions & Pick<ResumeOptions, 'retryFailed'>): Promise<ControlledRun> {
    return this.#inTurn(runId, async (live, summary) => {
      const isElsewhere = summary.status === 'running' && summary.on !== 'temporal'
      if (control.retryFailed && (live || isElsewhere)) throw runLocked(runId, 'a server')
      if (live) return { runId, liveRun: live }
      if (isElsewhere || (summary.status === 'completed' && !control.retryFailed)) return { runId }
      try {
        const liveRun = await this.#goOn(summary, control)
        return liveRun.runId ? { runId, liveRun } : { runId }
      } catch (thrown) {
        if (systemCodeOf(thrown) === 'run/locked' && !control.retryFailed) return { runId }
        throw thrown
      }
    })
  }

  /** Settles once the answer is on record, whichever process drives the run. */
  async approve(runId: string, step: string, given: Decision, control: ControlOptions): Promise<ControlledRun> {
    const decision = { ...given, by: signedIn.getStore() ?? given.by }
    const here = (id: string): Promise<ControlledRun> =>
      this.#inTurn(runId, async (live, summary) => {
        const after = live?.feed.head
        if (live && (await this.#answerLive(live, { step, decision, id }))) return { runId, liveRun: live, after }
        if (!live && summary.status === 'running' && summary.on !== 'temporal') throw runLocked(runId)
        return { runId, liveRun: await this.#goOn(summary, control, { step, decision, id }) }
      })
    return (await hereOrByDriver(this.service.source.archive.store, runId, { step, decision }, here)) ?? { runId }
  }

  /** Gets ready for an answer to a run with many questions. What goes wrong here is met again by that answer. */
  async prepare(runId: string): Promise<void> {
    await this.#inTurn(runId, async (_, { status, on }) => {
      if (status === 'waiting' && on !== 'temporal') await this.service.source.stored.engine.prepare(runId)
    }).catch(() => {})
  }

  /** Settles once the run has stopped. Cancelling twice is no fault; cancelling a run that has ended is. */
  cancel(runId: string): Promise<ControlledRun> {
    return this.#inTurn(runId, async (live, { on }) => {
      await (live?.orchestrator ?? (on === 'temporal' ? this.#temporal() : this.service.source.stored)).cancel(runId)
      await live?.over
      return { runId, liveRun: live }
    })
  }

  /** Waits for the next stop of a run that any process may drive. One whose driver is gone may yet be taken over. */
  async untilStopped(runId: string, signal: AbortSignal): Promise<void> {
    for (let drivenAt = Date.now(); !signal.aborted && !this.service.capacity.isDraining; await delay(POLL_MS)) {
      const { status } = await this.summaryOf(runId)
      if (status === 'running') drivenAt = Date.now()
      else if (status !== 'interrupted' || Date.now() - drivenAt > TAKEOVER_MS) return
      else if ((await this.#claims?.read(runId).then((claim) => claim && !claim.manual)) !== true) return
    }
  }

  /** Lets go of Temporal. Its runs go on. */
  async close(): Promise<void> {
    await this.#takeover?.stop()
    await Promise.all([...this.#temporals].map((temporal) => temporal.close()))
  }

  /** A run goes on where it began. */
  #goOn({ runId, pipeline, on }: RunSummary, control: ControlOptions, answer?: Answer): Promise<LiveRun> {
    const options = runOptionsOf(control)
    if (on !== 'temporal')
      return this.#begin({ ...control, pipeline }, ({ engine }, own, hooks) =>
        engine.resume(runId, { ...options, ...own }, answer, hooks),
      )
    return this.#onTemporal(control, (temporal, own) =>
      answer
        ? temporal.approve(runId, answer.step, answer.decision, { ...options, ...own })
        : temporal.resume(runId, { ...options, ...own }),
    )
  }

  #temporal(): TemporalOrchestrator {
    const temporal = this.service.source.temporal()
    this.#temporals.add(temporal)
    return temporal
  }

  /** Workers do the work of such a run, so it takes no room here, and is not stopped with the server. */
  #onTemporal(
    control: ControlOptions,
    drive: (temporal: Orchestrator, own: OwnOptions) => Promise<RunResult>,
  ): Promise<LiveRun> {
    const temporal = this.#temporal()
    return this.#started(this.#follow(temporal, control, (own) => drive(temporal, own)))
  }

  async #begin(
    { pipeline, hooks, claimOf, ...control }: Beginning,
    drive: (orchestrator: Source['stored'], own: OwnOptions, hooks: RunHooks) => Promise<RunResult>,
  ): Promise<LiveRun> {
    const { capacity, source } = this.service
    capacity.assertRoom(pipeline)
    const claims = control.isAttached ? undefined : this.#claims
    const liveRun: LiveRun = this.#follow(source.stored, control, (own) =>
      drive(source.stored, own, {
        runId: hooks?.runId,
        needsNoReplay: control.needsNoReplay,
        async beforeWrite(runId, earlier) {
          await hooks?.beforeWrite?.(runId, earlier)
          const claim = (earlier && (await claimOf?.(earlier))) ?? { crashes: 0, finished: earlier?.settled.size ?? 0 }
          // Secrets are never stored, so a later process could not keep them out of the record.
          await claims?.add(runId, { ...claim, ...(control.secrets?.length && { manual: true }) })
        },
        afterStop: async (runId, { status, requested }) => {
          if (!liveRun.isSuspended || status !== 'cancelled' || requested) await this.#claims?.remove(runId)
        },
      }),
    )
    liveRun.isAttached = control.isAttached === true
    const suspend = (): void => {
      liveRun.isSuspended = claims !== undefined && !liveRun.hasEnded
      liveRun.cancel()
    }
    capacity.enter(pipeline, suspend)
    liveRun.over.then(() => capacity.leave(suspend))
    return this.#started(liveRun)
  }

  #follow(orchestrator: Orchestrator, { traceparent }: ControlOptions, drive: Drive): LiveRun {
    const traced: Drive = (own) => withinTrace(traceparent, () => drive(own))
    const liveRun = new LiveRun(orchestrator, traced, traceparent, (event, own) => {
      if (event.type === 'run.started') this.#live.set(event.runId, own)
    })
    liveRun.over.then(() => {
      const { runId, feed } = liveRun
      if (this.#live.get(runId) === liveRun && this.#live.delete(runId))
        this.#feeds.set(runId, feed, FEED_OVERHEAD + feed.characters)
      feed.close()
    })
    return liveRun
  }

  async #started(liveRun: LiveRun): Promise<LiveRun> {
    await liveRun.started
    liveRun.result.catch((thrown: unknown) => diagnosticsOf(thrown, 'internal/unexpected').forEach(this.service.report))
    return liveRun
  }

  /** False where the run stopped before it could take the answer. */
  async #answerLive(live: LiveRun, answer: Answer): Promise<boolean> {
    const { orchestrator, runId } = live
    try {
      if (!(orchestrator instanceof LocalOrchestrator))
        await Promise.race([live.next(isDecision), orchestrator.approve(runId, answer.step, answer.decision)])
      else if (!(await orchestrator.engine.answerIfLive(runId, answer))) return await live.over.then(() => false)
      return true
    } catch (thrown) {
      if (!live.hasEnded) throw thrown
      await live.over
      return false
    }
  }

  /** Requests about one run take turns, so that two answers at once both count. */
  #inTurn<T>(runId: string, work: (live: LiveRun | undefined, summary: RunSummary) => Promise<T>): Promise<T> {
    return this.#turns.take(runId, async () => {
      const live = this.#live.get(runId)
      const summary = await this.summaryOf(runId)
      if (live && !live.hasEnded) return work(live, summary)
      // It may have stopped while its summary was being read.
      await live?.over
      return work(undefined, live ? await this.summaryOf(runId) : summary)
    })
  }
}

type OwnOptions = Parameters<Drive>[0]

function runOptionsOf(given: RunOptions & ControlOptions): RunOptions {
  const { traceparent: _trace, isAttached: _attached, needsNoReplay: _replay, ...options } = given
  return options
}
