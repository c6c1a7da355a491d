import { type Diagnostic, messageOf, type Secrets, SlotwiseError } from '../../base/index.js'
import type { AgentData, ConfidenceRuleName } from '../../define/index.js'
import type { Plan } from '../../pipeline/index.js'
import type { Decision } from '../effects/decide.js'
import { verdictOf } from '../effects/decide.js'
import type { Environment } from '../effects/environment.js'
import type { RecordedRun } from '../journal/recorded.js'
import type { RunLog } from '../journal/run-log.js'
import type { AgentEvent, RunEvent, RunEventBody } from '../progress/events.js'
import { redactEvent } from '../progress/events.js'
import { type Budget, Ledger } from '../progress/ledger.js'
import type { PendingDecision } from '../progress/report.js'
import type { ValueIds } from '../scheduler/index.js'
import { timestamp } from '../values/record.js'
import type { ValueTable } from '../values/value-table.js'
import { Driver } from './driver.js'
import type { Answer, Recipient } from './inbox.js'
import { outputOf, type RunResult, resultOf } from './result.js'
import { isTracing, traceRun } from './telemetry.js'

export interface DriveOptions {
  /** Cancels the run. It can be resumed. */
  signal?: AbortSignal
  onEvent?: (event: RunEvent) => void
  /** Answers approvals and reviews as they come up. Without it, the run stops as `waiting`. */
  decide?: (question: PendingDecision, values: Record<string, AgentData>) => Decision | Promise<Decision>
  /** Values to keep out of every record, beside those that agents read with `context.secret`. */
  secrets?: readonly string[]
  /** On a resume, the earlier budget stands unless another is given. */
  budget?: Budget
}

export interface ResumeOptions extends DriveOptions {
  /** Tries collected failures again, in a completed run too, and then redoes what was made from their step. */
  retryFailed?: boolean
}

export interface RunOptions extends DriveOptions {
  /** The constants of an agent that is run on its own. */
  params?: unknown
  /** Findings from gathering the inputs, such as skipped files, to be kept with the run. */
  notices?: readonly Diagnostic[]
  instanceId?: string
  confidenceRule?: ConfidenceRuleName
}

export interface SessionState {
  run: RecordedRun
  plan: Plan
  log: RunLog
  values: ValueTable
  secrets: Secrets
  resumed: boolean
}

/** A run in this process: from its start or a resume to its next stop, and with `again` to a later one. */
export class Session implements Recipient {
  /** That of the catalog which its plan was made from. */
  readonly revision: number
  /** Whether it makes events at all. */
  readonly hasEvents: boolean
  isCancelled = false
  /** False once it has gone on from a stop. */
  isReplayed = true
  readonly #driver: Driver
  readonly #environment: Environment
  #onEvent: DriveOptions['onEvent']
  #isOver = false
  #isWaiting = false

  constructor(
    readonly state: SessionState,
    shared: Pick<Environment, 'cache' | 'resourceOf'>,
    { onEvent, decide }: DriveOptions,
  ) {
    const { run, plan, log, values, secrets } = state
    const { runId, instanceId, confidenceRule } = run.header
    this.revision = values.catalog.revision
    this.hasEvents = onEvent !== undefined
    this.#onEvent = onEvent
    const emit = (event: AgentEvent): void => this.#onEvent && this.#emit(redactEvent(event, secrets))
    const ledger = new Ledger(run.spendings, run.budget, ({ task, agentId, ...usage }) => {
      // An agent that ignored its signal can report after the journal has closed.
      if (this.#isOver) return
      // A failure to write is met again by the task's own reply.
      log.append({ kind: 'spent', task, agentId, ...usage }).catch(() => {})
      this.#emit({ type: 'step.spent', step: task, ...usage })
    })
    this.#environment = {
      ledger,
      runId,
      plan,
      values,
      secrets,
      instanceId,
      confidenceRule,
      redone: run.redone,
      cache: shared.cache,
      resourceOf: shared.resourceOf,
      emit,
    }
    this.#driver = new Driver({
      environment: this.#environment,
      log,
      run,
      emit: onEvent && ((event) => this.#emit(event)),
      decide: decide && (async (question) => verdictOf(await decide(question, await this.#show(question.values)))),
    })
  }

  get isOver(): boolean {
    return this.#driver.isOver
  }

  /** Whether `again` would lead just where a replay of the journal does, and there are enough questions to gain by it. */
  get canGoOn(): boolean {
    return this.#isWaiting && this.#driver.canGoOn
  }

  again(onEvent: DriveOptions['onEvent']): this {
    this.state.resumed = true
    this.#isOver = this.#isWaiting = this.isReplayed = false
    this.#onEvent = onEvent
    this.#driver.reopen()
    return this
  }

  /** Comes to the stop at which its journal already stands, if it can without work. */
  rest(): void {
    this.#isOver = true
    this.#isWaiting = this.#driver.rest()
  }

  answer(answer: Answer): Promise<void> {
    return this.#driver.answer(answer)
  }

  cancel(): void {
    this.isCancelled = true
    this.#driver.cancel()
  }

  /** Drives the run to its next stop, and records that. */
  async finish(signal: AbortSignal | undefined): Promise<RunResult> {
    const { run, log, values, secrets, resumed } = this.state
    const {
      header: { runId, pipeline },
      notices,
      budget,
    } = run
    const trace = isTracing() ? await traceRun(pipeline, runId, secrets) : undefined
    this.#environment.trace = trace?.call
    try {
      if (resumed) await log.append({ kind: 'resumed', at: timestamp(), budget })
      this.#emit({ type: 'run.started', pipeline, resumed })
      // A warning still matters after a resume. Other notices have been told already.
      const isNews = ({ severity, code }: Diagnostic): boolean =>
        !resumed || severity !== 'info' || code === 'run/upgraded'
      if (this.#onEvent) for (const diagnostic of notices.filter(isNews)) this.#emit({ type: 'notice', diagnostic })
      if (this.#onEvent && !this.isReplayed) for (const event of this.#driver.recap()) this.#emit(event)
      const { status, report, entries, cause } = await this.#driver.drive(signal)
      this.#isOver = true
      await log.append(...entries)
      this.#isWaiting = status === 'waiting'
      trace?.end(status, report.error?.message)
      this.#emit({ type: 'run.ended', status, error: report.error })
      return await resultOf(
        values,
        { runId, pipeline, status, diagnostics: notices.slice(), usage: this.#environment.ledger.total, cause },
        report,
      )
    } catch (thrown) {
      this.#isOver = true
      trace?.end('interrupted', secrets.redactText(messageOf(thrown)))
      if (
        !(thrown instanceof SlotwiseError) ||
        !['storage/full', 'storage/write', 'storage/unreachable'].includes(thrown.code)
      )
        throw thrown
      throw new SlotwiseError(thrown.code, thrown.message, {
        cause: thrown,
        hint: `Finished steps are kept. Mend that, then resume ${runId}.`,
      })
    }
  }

  #emit(event: RunEventBody): void {
    this.#onEvent?.({ ...event, runId: this.state.run.header.runId, at: timestamp() })
  }

  async #show(ids: ValueIds): Promise<Record<string, AgentData>> {
    const shown: Record<string, AgentData> = {}
    for (const [name, id] of Object.entries(ids)) shown[name] = await outputOf(this.state.values, id)
    return shown
  }
}
