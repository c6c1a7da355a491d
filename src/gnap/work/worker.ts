import { randomUUID } from 'node:crypto'
import { diagnosticsOf, messageOf, parseShape, systemCodeOf } from '../../base/index.js'
import type { Project } from '../../project/index.js'
import type { Board } from '../board/board.js'
import { inboxOf } from '../board/mail.js'
import { type Claim, claim } from '../changes/claims.js'
import { Draft } from '../changes/draft.js'
import { isAssigned } from '../changes/tasks.js'
import { type Decider, isUnsent, type Publisher } from '../git/publisher.js'
import { offers, type Prospect, prospectsOf } from './choose.js'
import type { Job } from './execute.js'
import { Lease, pause } from './lease.js'
import { type Attempt, type Limits, LimitsSchema, type WorkOptions, type WorkReport, YEAR_MS } from './options.js'
import type { ProjectLoader } from './project-source.js'

interface Taken extends Claim, Pick<Job, 'work' | 'commit' | 'heldRun'> {
  task: string
  at: number
  leaseMs: number
}

const DEFAULT_HEARTBEAT_SEC = 300
const SHORTEST_DEFAULT_LEASE_MS = 30_000
const DRAIN_POLL_MS = 1000

/** The heartbeat loop of one agent. */
export class Worker {
  readonly #limits: Limits
  readonly #report: WorkReport
  readonly #shown = new Set<string>()
  /** Tasks that have just failed here wait for the next heartbeat. */
  readonly #resting = new Set<string>()
  /** Tasks that name what the project lacks, and for which it has been read again. */
  readonly #lookedFor = new Set<string>()
  #project: Project | undefined
  #prospects: Prospect[] = []
  #unread: string[] = []
  #heartbeatMs = DEFAULT_HEARTBEAT_SEC * 1000

  constructor(
    private readonly publisher: Publisher,
    private readonly agent: string,
    private readonly loadProject: ProjectLoader,
    private readonly options: WorkOptions,
  ) {
    this.#limits = parseShape(LimitsSchema, { value: options }, 'usage/option', 'The worker')
    this.#report = { agent, attempts: [] }
  }

  async run(): Promise<WorkReport> {
    const { signal } = this.options
    const { mode, intervalMs } = this.#limits
    while (!signal?.aborted) {
      const beat = await this.#beat()
      const { status } = this.#report
      if (mode === 'once' || status === 'terminated') break
      if (beat === 'worked') continue
      if (mode === 'drain' && beat === 'idle' && this.#prospects.length === 0) break
      const sleepMs = intervalMs ?? (mode === 'drain' ? DRAIN_POLL_MS : this.#heartbeatMs)
      // Jitter keeps workers that started together from meeting at every heartbeat.
      await pause(sleepMs * (0.9 + Math.random() / 5), signal)
      this.#resting.clear()
    }
    return this.#report
  }

  async #beat(): Promise<'worked' | 'idle' | 'offline'> {
    const { publisher, options } = this
    try {
      await publisher.flush()
      const taken = await this.#take()
      if (taken && this.#project) await this.#work(taken, this.#project)
      if (options.markRead && this.#unread.length > 0)
        await publisher.submit({ kind: 'read', by: this.agent, at: new Date().toISOString(), messages: this.#unread })
      await publisher.updateCheckout()
      return taken ? 'worked' : 'idle'
    } catch (thrown) {
      // Someone will mend a team file that they broke, and a worker that runs unattended should be there after.
      const isPassing = isUnsent(thrown) || (systemCodeOf(thrown) === 'gnap/invalid' && this.#limits.mode === 'loop')
      if (!isPassing || this.#limits.mode === 'once') throw thrown
      for (const found of diagnosticsOf(thrown, 'gnap/unreachable')) publisher.notify({ ...found, severity: 'warning' })
      return 'offline'
    }
  }

  async #take(): Promise<Taken | undefined> {
    for (;;) {
      let next: Prospect | undefined
      let taken: Taken | undefined
      const plan: Decider = (board, { commit = '' }) => {
        const at = Date.now()
        this.#look(this.publisher.requireBoard(board))
        next = this.#prospects.find(({ task, from }) => from < at && !this.#resting.has(task.value.id))
        taken = undefined
        if (!next || !this.#project || this.options.signal?.aborted) return undefined
        const { id: task, slotwise: work } = next.task.value
        const { maxAttempts, leaseMs = Math.max(3 * this.#heartbeatMs, SHORTEST_DEFAULT_LEASE_MS) } = this.#limits
        const terms = { token: randomUUID(), leaseMs: Math.min(leaseMs, YEAR_MS), maxAttempts, inputsAt: commit }
        const planned = claim(new Draft(board, this.agent, new Date(at).toISOString()), next.task, terms)
        const last = board.runs.get(work?.submitted ?? '')
        const heldRun = last?.state === 'failed' ? last.slotwise?.run_id : undefined
        if (planned.id && work?.run)
          taken = { ...terms, task, run: planned.id, work: { ...work, run: work.run }, commit, at, heldRun }
        return planned
      }
      await this.publisher.transact(plan, { givesWay: true })
      if (taken || !next || this.options.signal?.aborted) return taken
      // The project is loaded late, so that it is as new as the board. With it loaded, a task was only blocked.
      await this.publisher.updateCheckout()
      this.#project ??= await this.loadProject({ again: this.#lookedFor.size > 0 })
    }
  }

  #look(board: Board): void {
    const { status, heartbeat_sec } = board.agents.require(this.agent).value
    this.#report.status = status
    this.#heartbeatMs = (heartbeat_sec ?? DEFAULT_HEARTBEAT_SEC) * 1000
    const isActive = status === 'active'
    for (const found of board.faults) this.publisher.notify({ ...found, severity: 'warning' })
    const unread = isActive ? inboxOf(board, this.agent) : []
    for (const message of unread.filter(({ id }) => !this.#shown.has(id))) {
      this.#shown.add(message.id)
      this.options.onEvent?.({ type: 'message', message })
    }
    this.#unread = unread.map(({ id }) => id)
    if (isActive) this.#dropStaleProject(board)
    this.#prospects = isActive ? prospectsOf(board, this.agent, this.#project, this.publisher.notify) : []
  }

  /** A pipeline may have arrived along with the task that names it. */
  #dropStaleProject(board: Board): void {
    const project = this.#project
    for (const task of board.tasks.list()) {
      const run = task.slotwise?.run
      if (!project || !run || task.state !== 'ready' || !isAssigned(task, this.agent) || offers(project, run)) continue
      const key = `${task.id} ${task.updated_at}`
      if (!this.#lookedFor.has(key)) this.#project = undefined
      this.#lookedFor.add(key)
    }
  }

  async #work(taken: Taken, project: Project): Promise<void> {
    const { publisher, agent, options } = this
    const { task, run, token } = taken
    const { maxAttempts, budget, mode } = this.#limits
    const lease = new Lease(publisher, { ...taken, agent })
    // Not AbortSignal.any, which would leave a trace of every task on a signal that lives as long as the worker.
    const stop = new AbortController()
    const abort = (): void => stop.abort()
    for (const signal of [lease.signal, options.signal]) signal?.addEventListener('abort', abort)
    if (options.signal?.aborted) abort()
    let attempt: Attempt
    try {
      options.onEvent?.({ type: 'claimed', task, run })
      const { execute } = await import('./execute.js')
      const outcome = await execute(project, { ...taken, top: publisher.clone.top, signal: stop.signal, budget })
      await lease.stopRenewing()
      lease.assertHeld()
      const at = new Date().toISOString()
      const receipt = await publisher.submit(
        { kind: 'finish', by: agent, at, run, token, maxAttempts, outcome },
        lease.assertHeld,
      )
      attempt = { task, run, verdict: outcome.verdict, note: outcome.error ?? outcome.result ?? undefined, receipt }
    } catch (thrown) {
      if (!['gnap/claim-lost', 'gnap/inactive'].includes(systemCodeOf(thrown) ?? '')) throw thrown
      attempt = { task, run, verdict: 'lost', note: messageOf(thrown) }
    } finally {
      options.signal?.removeEventListener('abort', abort)
      await lease.stopRenewing()
    }
    if (attempt.verdict === 'failed' || attempt.verdict === 'lost') this.#resting.add(task)
    // A worker that never ends keeps only the latest.
    if (this.#report.attempts.push(attempt) > 1000 && mode === 'loop') this.#report.attempts.shift()
    options.onEvent?.({ type: 'ended', ...attempt })
  }
}
