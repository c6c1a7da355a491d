import { AsyncResource } from 'node:async_hooks'
import { type Diagnostic, MAX_TIMER_MS, SlotwiseError } from '../../base/index.js'
import { type Decision, performDecision } from '../effects/decide.js'
import { type Environment, type Performed, runStopped } from '../effects/environment.js'
import type { Work } from '../effects/perform.js'
import type { JournalEntry } from '../journal/entries.js'
import { findQuestion } from '../journal/questions.js'
import type { RecordedRun } from '../journal/recorded.js'
import type { RunLog } from '../journal/run-log.js'
import type { RunEventBody } from '../progress/events.js'
import { type PendingDecision, questionOf, type RunReport, type RunStatus, StepTracker } from '../progress/report.js'
import { type Command, isLasting, type Outcome, type Request, type RequestOf, Scheduler } from '../scheduler/index.js'
import { timestamp } from '../values/record.js'
import type { Answer } from './inbox.js'
import { OpenQuestions } from './open-questions.js'
import { Pacer } from './pacer.js'
import { Job, type Pending, PendingRequests } from './pending.js'
import { performJob } from './perform-job.js'
import { flowOf } from './signature.js'

export interface DriverOptions {
  environment: Environment
  log: RunLog
  /** Its replies and notices are added to. */
  run: RecordedRun
  emit?: (event: RunEventBody) => void
  /** Asks a person at once, in place of stopping the run. */
  decide?: (question: PendingDecision) => Promise<Decision>
}

export interface Stop {
  status: RunStatus
  report: RunReport
  /** What records the stop. */
  entries: JournalEntry[]
  cause?: unknown
}

type Recorded = Performed & { answerId?: string }

/** Connects the scheduler to this process: performs its requests, journals the replies, and feeds them back. */
export class Driver {
  readonly #options: DriverOptions
  readonly #scheduler: Scheduler
  readonly #tracker: StepTracker
  readonly #pending = new PendingRequests()
  readonly #causes = new Map<string, unknown>()
  readonly #pacer = new Pacer<Job>((job) => void this.#start(job))
  readonly #open: OpenQuestions
  #backlog: Command[]
  #signal: AbortSignal | undefined
  #isCancelRequested = false
  #lastWrite: Promise<void> = Promise.resolve()
  /** Set once a replay would differ from its state, since a resume tries failures again and starts deadlines anew. */
  #needsReplay = false
  #ending: { resolve(stop: Stop): void; reject(error: unknown): void } | undefined
  #isOver = false

  constructor(options: DriverOptions) {
    this.#options = options
    const { environment, run } = options
    const { plan, secrets } = environment
    this.#tracker = new StepTracker(plan.flow)
    this.#open = new OpenQuestions(run.questions)
    this.#scheduler = new Scheduler(flowOf(plan, secrets, run.frozen), run.inputs ?? {}, run.settled)
    this.#backlog = this.#scheduler.start()
  }

  get isOver(): boolean {
    return this.#isOver
  }

  get canGoOn(): boolean {
    return !this.#needsReplay && this.#open.size > 1
  }

  /** Lets a driver that `canGoOn` take an answer, and be driven again. */
  reopen(): void {
    this.#isOver = false
    this.#ending = undefined
  }

  /** Takes up a run that can only wait, as if it had just stopped, and records nothing. False for any other run. */
  rest(): boolean {
    const commands = this.#backlog.splice(0)
    for (const command of commands) {
      if (command.kind === 'ask') this.#ask(command)
      else if (command.kind === 'finished' || 'key' in command) return false
      else this.#tracker.follow(command)
    }
    this.#isOver = true
    return !this.#tracker.error
  }

  /** Where the run stands, for a listener that has not seen it replayed. */
  *recap(): Generator<RunEventBody> {
    for (const [step, report] of Object.entries(this.#tracker.close([]))) {
      // Closing calls the steps that are under way cancelled.
      if (report.status === 'cancelled') yield { type: 'step.started', step, agent: report.agent }
      else if (report.status !== 'pending') yield { type: 'step.ended', step, ...report }
    }
    for (const question of this.#open.list()) yield { type: 'step.waiting', ...question }
  }

  /** Runs until the pipeline ends, or until nothing can go on without a person. */
  drive(signal: AbortSignal | undefined): Promise<Stop> {
    const { lost } = this.#options.log
    return new Promise<Stop>((resolve, reject) => {
      this.#ending = { resolve, reject }
      this.#signal = signal
      if (signal?.aborted || this.#isCancelRequested) return this.#abort()
      signal?.addEventListener('abort', this.#abort)
      lost?.addEventListener('abort', this.#lose)
      try {
        this.#dispatch(this.#backlog.splice(0))
      } catch (thrown) {
        this.#crash(thrown)
      }
    })
  }

  /** Unlike the signal, which also ends the runs of a server that shuts down, this goes on record as somebody's wish. */
  cancel(): void {
    this.#isCancelRequested = true
    if (this.#ending) this.#abort()
  }

  /** Answers a question, before `drive` or during it. An answer that is not valid changes nothing. */
  async answer({ step, decision, id }: Answer): Promise<void> {
    const request = this.#questionFor(step)
    const notices: Diagnostic[] = []
    const decided = await performDecision(this.#options.environment, request, decision, (notice) =>
      notices.push(notice),
    )
    const performed = { ...decided, notices, answerId: id }
    // Somebody else may have answered meanwhile.
    this.#questionFor(request.task)
    if (this.#ending) {
      await this.#settle(request, performed)
      // Throws where it could not be written.
      return this.#lastWrite
    }
    const pending = this.#pending.get(request.key)
    this.#backlog = this.#backlog.filter((command) => command !== request)
    if (pending) this.#pending.take(request.key)
    await this.#journal(request, performed)
    this.#absorb(performed)
    this.#backlog = this.#backlog.concat(this.#scheduler.receive(request.key, performed.reply))
  }

  #questionFor(step: string): RequestOf<'ask'> {
    const isOpen = (pending: Pending | undefined): pending is Pending => pending !== undefined && !pending.isSettling
    const exact = ['approval', 'review'].map((about) => this.#pending.get(`${step}:${about}`)).find(isOpen)
    const requests = (exact ? [exact] : this.#pending.list().filter(isOpen)).map(({ request }) => request)
    const commands = this.#isOver ? [] : [...this.#backlog, ...requests]
    return findQuestion(
      commands.filter((command) => command.kind === 'ask'),
      step,
    )
  }

  #dispatch(commands: readonly Command[]): void {
    for (const command of commands) {
      if (this.#isOver) return
      if (command.kind === 'finished')
        this.#stop(command.outcome.status === 'completed' ? 'completed' : 'failed', command.outcome)
      else if (command.kind === 'abort') {
        this.#open.remove(command.key, { isAnswered: false })
        this.#pending.take(command.key)?.abort(new SlotwiseError('step/timeout', command.reason))
      } else if (command.kind === 'sleep') this.#sleep(command)
      else if (command.kind === 'ask') this.#ask(command)
      else if ('key' in command) this.#perform(command)
      else {
        const event = this.#tracker.follow(command)
        this.#options.emit?.(event.type === 'item.ended' ? { ...event, ...this.#fileOf(event) } : event)
      }
    }
    if (this.#isOver) return
    if (this.#pending.isIdle) this.#stop(this.#tracker.error ? 'failed' : 'waiting')
    // So that other processes can show and answer them while the rest goes on.
    for (const entry of this.#open.takeEntries({ isStop: false }))
      this.#options.log.append(entry).catch((thrown: unknown) => this.#crash(thrown))
  }

  #fileOf({ step, index }: { step: string; index: number }): { file: string } | undefined {
    const { run, environment } = this.#options
    const list = run.settled.get(`${step}:each`)
    const id = list?.kind === 'list' ? environment.values.get(list.value).items?.[index] : undefined
    const file = id && environment.values.get(id).metadata?.file
    return typeof file === 'string' ? { file } : undefined
  }

  #perform(work: Work): void {
    const job = new Job(work)
    this.#pending.add(job)
    this.#pacer.add(job)
  }

  async #start(job: Job): Promise<void> {
    try {
      if (!job.isWanted) return
      job.startClock?.()
      // Jobs start one after another in one callback, so what one sets with `enterWith` would reach the next.
      const scope = new AsyncResource('slotwise')
      const performed = await scope.runInAsyncScope(
        performJob,
        undefined,
        this.#options.environment,
        this.#options.run,
        job.request,
        job,
      )
      if (job.isWanted) await this.#settle(job.request, performed)
    } catch (thrown) {
      if (job.isWanted) this.#crash(thrown)
    } finally {
      this.#pacer.ended()
    }
  }

  #sleep(request: RequestOf<'sleep'>): void {
    // Jitter keeps the items of a map from all retrying at the same instant.
    const delay = request.milliseconds * (request.isDeadline ? 1 : 1 + Math.random() / 5)
    const wake = (): void => void this.#settle(request, { reply: { kind: 'answer', holds: true } })
    let timer: NodeJS.Timeout | undefined
    const startClock = (): void => {
      timer = setTimeout(wake, Math.min(delay, MAX_TIMER_MS))
    }
    // A deadline comes right behind its call, which is still in the pacer's queue. That wait is no part of the try.
    const call = request.isDeadline && this.#pending.get(request.key.slice(0, request.key.lastIndexOf(':')))
    if (call instanceof Job) call.startClock = startClock
    else startClock()
    this.#pending.add({ request, isPassive: request.isDeadline, isWanted: true, abort: () => clearTimeout(timer) })
  }

  #ask(request: RequestOf<'ask'>): void {
    const { decide, emit } = this.#options
    const question = questionOf(request)
    const pending = this.#pending.add({ request, isPassive: !decide, isWanted: true, abort: () => {} })
    this.#open.add(request.key, question)
    if (decide) this.#needsReplay = true
    this.#tracker.reportOn(request.task, request.step)
    emit?.({ type: 'step.waiting', ...question })
    decide?.(question)
      .then((decision) => this.answer({ step: request.task, decision }))
      .catch((thrown: unknown) => pending.isWanted && this.#crash(thrown))
  }

  /** The journal comes first: nothing that depends on a reply starts before the reply is safe. */
  async #settle(request: Request, performed: Recorded): Promise<void> {
    const pending = this.#pending.get(request.key)
    if (!pending) return
    this.#pending.markSettling(pending)
    try {
      await this.#journal(request, performed)
      if (!pending.isWanted) return
      this.#pending.take(request.key)
      this.#absorb(performed)
      this.#dispatch(this.#scheduler.receive(request.key, performed.reply))
    } catch (thrown) {
      this.#crash(thrown)
    }
  }

  /** A reply that is not kept still waits for those before it, so that the scheduler sees all in the journal's order. */
  #journal(request: Request, { reply, values, notices, secretNames, answerId }: Recorded): Promise<void> {
    const { log } = this.#options
    if (reply.kind === 'failed') this.#needsReplay = true
    if (request.kind === 'ask') this.#open.remove(request.key, { isAnswered: true })
    this.#lastWrite = isLasting(request, reply)
      ? log.append({ kind: 'settled', key: request.key, reply, values, notices, secretNames, answerId })
      : values || secretNames
        ? log.append({ kind: 'values', values, secretNames })
        : log.append()
    return this.#lastWrite
  }

  #absorb({ reply, values, notices, cause }: Performed): void {
    const { environment, emit } = this.#options
    if (values) environment.values.add(values)
    if (reply.kind === 'failed' && this.#causes.size < 1000) this.#causes.set(reply.failure.step, cause)
    if (!notices) return
    for (const diagnostic of notices) {
      this.#options.run.notices.push(diagnostic)
      emit?.({ type: 'notice', diagnostic })
    }
  }

  readonly #lose = (): void => this.#crash(this.#options.log.lost?.reason)

  readonly #abort = (): void => this.#stop('cancelled')

  #stop(status: RunStatus, outcome?: Outcome): void {
    if (this.#isOver) return
    const waiting = status === 'cancelled' ? [] : this.#open.list()
    const error = outcome?.status === 'failed' ? outcome.failure : status === 'failed' ? this.#tracker.error : undefined
    const outputs = outcome?.status === 'completed' || outcome?.status === 'failed' ? (outcome.values ?? {}) : {}
    const steps = this.#tracker.close(status === 'cancelled' ? [] : this.#open.steps())
    const stop = { steps: status === 'waiting' ? structuredClone(steps) : steps, outputs, error }
    const requested = (status === 'cancelled' && this.#isCancelRequested) || undefined
    const entries: JournalEntry[] = [
      ...(status === 'cancelled' ? [] : this.#open.takeEntries({ isStop: true })),
      { kind: 'report', report: { ...stop, waiting: waiting.length === 0 ? [] : undefined } },
      { kind: 'stopped', status, at: timestamp(), requested },
    ]
    this.#needsReplay ||= status !== 'waiting' || this.#pending.size > this.#open.size
    this.#shutDown()
    this.#ending?.resolve({
      status,
      report: { ...stop, waiting },
      entries,
      cause: error && this.#causes.get(error.step),
    })
  }

  #crash(thrown: unknown): void {
    this.#needsReplay = true
    this.#shutDown()
    this.#ending?.reject(thrown)
  }

  /** Agents are told to stop, but not waited for: one that ignores its signal only has its result discarded. */
  #shutDown(): void {
    this.#isOver = true
    this.#pacer.clear()
    this.#signal?.removeEventListener('abort', this.#abort)
    this.#options.log.lost?.removeEventListener('abort', this.#lose)
    if (this.#pending.size > 0 && !this.canGoOn) this.#pending.abortAll(runStopped())
  }
}
