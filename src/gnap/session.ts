import { mkdirSync } from 'node:fs'
import { resolve } from 'node:path'
import {
  type Diagnostic,
  git,
  isDirectory,
  parseShape,
  SlotwiseError,
  toJson,
  tryGit,
  warningDiagnostic,
} from '../base/index.js'
import { Board } from './board/board.js'
import { filesOnDisk, findBoardRoot, noBoard } from './board/files.js'
import { type Change, ChangeSchema, type NewAgent, type NewMessage, type NewTask } from './changes/change.js'
import { Draft } from './changes/draft.js'
import { checkOut } from './changes/tasks.js'
import { Clone } from './git/clone.js'
import { listTree, readBlobs } from './git/objects.js'
import { Publisher, type Receipt } from './git/publisher.js'
import { repositoryPath, requireRepositoryPath } from './paths.js'
import { type GnapAgent, SYSTEM, type TaskState } from './schema.js'
import type { Suggestion, SuggestOptions } from './suggest.js'
import type { WorkOptions, WorkReport } from './work/options.js'
import { lazyProject, type ProjectLoader, type ProjectSource } from './work/project-source.js'
import { Worker } from './work/worker.js'

export interface BoardOptions {
  /** The agent who acts. `system` unless set. */
  as?: string
  /** What tasks may run, and the types of deliverables. The board's own folder unless set. */
  project?: ProjectSource
  /** Told of all that is beside a result: a queued change, a checkout that was left behind, a task passed over. */
  onNotice?: (notice: Diagnostic) => void
}

type Request = { [Kind in Change['kind']]: Omit<Extract<Change, { kind: Kind }>, 'by' | 'at'> }[Change['kind']]

/**
 * A board in a git repository, as one agent uses it. Each change is one commit, pushed at once.
 *
 * @example
 * const board = await openBoard('.', { as: 'ori' })
 * const { id } = await board.createTask({ title: 'Count the words', assigned_to: ['carl'] })
 */
export async function openBoard(directory = '.', options: BoardOptions = {}): Promise<BoardSession> {
  const { clone, refusal } = isDirectory(directory) ? await Clone.open(directory) : {}
  const root = clone?.root ?? findBoardRoot(directory)
  const notify = options.onNotice ?? (() => {})
  if (refusal)
    notify(warningDiagnostic('gnap/unreachable', `Only the files on disk can be read. Git says: ${refusal}.`))
  if (!root) throw noBoard(directory)
  return new BoardSession(root, clone && new Publisher(clone, notify), options, refusal)
}

/** Starts a board at the root of the repository, and the repository too where there is none. An existing board is kept. */
export async function initBoard(directory = '.', options: BoardOptions = {}): Promise<Receipt> {
  mkdirSync(directory, { recursive: true })
  const { stderr } = await tryGit(['rev-parse', '--git-dir'], { cwd: directory })
  if (stderr.includes('not a git repository') && !findBoardRoot(directory))
    await git(['init', '-q'], { cwd: directory })
  const root = findBoardRoot(directory)
  if (root && new Board(filesOnDisk(root)).files.size > 0) return { status: 'unchanged' }
  return (await openBoard(directory, { ...options, as: SYSTEM })).init()
}

export class BoardSession {
  readonly actor: string
  readonly #project: ProjectLoader
  readonly #connection: Publisher | undefined

  constructor(
    readonly root: string,
    publisher: Publisher | undefined,
    options: BoardOptions,
    /** Why git would not open the repository. */
    private readonly refusal?: string,
  ) {
    const { as = SYSTEM, project = root } = options
    this.actor = as
    this.#project = lazyProject(typeof project === 'string' ? resolve(project) : project)
    this.#connection = publisher
  }

  /** The board as it is now. It asks the remote unless `fetch` is false, and changes nothing in the checkout. */
  async read({ fetch = true }: { fetch?: boolean } = {}): Promise<Board> {
    return this.#connection?.view({ fetch }) ?? new Board(filesOnDisk(this.root))
  }

  /** A file that a run delivered, as this clone last fetched it. Undefined where no such file is committed. */
  async readArtifact(written: string): Promise<Uint8Array | undefined> {
    const { clone } = this.#connection ?? {}
    const path = repositoryPath(written)
    if (!clone || path === undefined) return undefined
    for (const commit of [(await clone.knownTip()).commit, await clone.head()]) {
      const entry = (commit ? await listTree(clone.top, commit, [path]) : []).find((each) => each.path === path)
      if (entry?.isFile) return (await readBlobs(clone.top, [entry.blob])).get(entry.blob)
    }
    return undefined
  }

  init(): Promise<Receipt> {
    return this.#submit({ kind: 'init' })
  }

  addAgent(agent: NewAgent): Promise<Receipt> {
    return this.#submit({ kind: 'invite', agent })
  }

  setAgentStatus(agent: string, status: GnapAgent['status']): Promise<Receipt> {
    return this.#submit({ kind: 'status', agent, status })
  }

  async createTask(task: NewTask): Promise<Receipt> {
    const receipt = await this.#submit({ kind: 'create', task })
    const { clone, notify } = this.#publisher
    for (const path of await clone.lacking(
      Object.values(task.slotwise?.inputs ?? {})
        .flat()
        .map(requireRepositoryPath),
    )) {
      const hint = 'Commit and push it before a worker takes the task.'
      notify(warningDiagnostic('gnap/input-missing', `${path} is not on the board's branch.`, { hint }))
    }
    return receipt
  }

  /** Who could take a task, best first. Nothing is assigned. */
  async suggest(task: string, options: SuggestOptions & { fetch?: boolean } = {}): Promise<Suggestion[]> {
    const board = await this.read(options)
    const { value } = board.tasks.require(task)
    const { suggestAgents } = await import('./suggest.js')
    const { suggestions, diagnostics } = await suggestAgents(board, value, await this.#project(), options)
    for (const found of diagnostics) this.#connection?.notify(found)
    return suggestions
  }

  /** Replaces the assignees, or with `add` joins them. */
  assignTask(task: string, to: string[], { add }: { add?: boolean } = {}): Promise<Receipt> {
    return this.#submit({ kind: 'assign', task, to, add })
  }

  moveTask(task: string, to: TaskState, note?: string): Promise<Receipt> {
    return this.#submit({ kind: 'move', task, to, note })
  }

  blockTask(task: string, reason: string): Promise<Receipt> {
    return this.moveTask(task, 'blocked', reason)
  }

  comment(task: string, text: string): Promise<Receipt> {
    return this.#submit({ kind: 'comment', task, text })
  }

  /** Takes a ready task. Of several who try, one wins and the others get `gnap/already-claimed`. It is never queued. */
  async claimTask(task: string): Promise<Receipt> {
    const publisher = this.#publisher
    await publisher.flush()
    return this.#thenUpdate(
      publisher.transact((board) => {
        const draft = new Draft(publisher.requireBoard(board), this.actor, new Date().toISOString())
        draft.requireActor()
        return checkOut(draft, task)
      }),
    )
  }

  /** Hands in a file or a folder as a task's result, once it has passed as the type that the task promises. */
  async deliver(task: string, path: string, note?: string): Promise<Receipt> {
    const type = (await this.read()).tasks.require(task).value.slotwise?.deliverable
    const { name, artifacts } = (await import('./work/artifacts.js')).packPath(path)
    if (type) await (await import('./work/deliverable.js')).checkDeliveredFile(await this.#project(), type, path)
    const deliverable = type ? { type, name } : undefined
    return this.#submit({
      kind: 'deliver',
      task,
      outcome: { verdict: 'completed', result: note, artifacts, deliverable },
    })
  }

  send(message: NewMessage): Promise<Receipt> {
    return this.#submit({ kind: 'send', message })
  }

  markRead(messages: string[]): Promise<Receipt> {
    return this.#submit({ kind: 'read', messages })
  }

  /** Sends the changes that were queued while the remote was away, and brings the checkout up to date. */
  async sync(): Promise<Receipt[]> {
    const publisher = this.#publisher
    const receipts = await publisher.flush()
    await this.#thenUpdate(publisher.transact((board) => void publisher.requireBoard(board)))
    return receipts
  }

  /** The heartbeat loop: claims this agent's typed tasks, runs them, and commits their results. */
  async work(options: WorkOptions = {}): Promise<WorkReport> {
    return new Worker(this.#publisher, this.actor, this.#project, options).run()
  }

  get #publisher(): Publisher {
    if (this.#connection) return this.#connection
    if (this.refusal) throw new SlotwiseError('usage/no-repository', `Git will not open ${this.root}: ${this.refusal}.`)
    throw new SlotwiseError('usage/no-repository', `${this.root} is in no git repository, or on no branch.`, {
      hint: 'A board is changed by commits: run "git init" and commit it, or switch to its branch.',
    })
  }

  async #submit(request: Request): Promise<Receipt> {
    const value = toJson({ ...request, by: this.actor, at: new Date().toISOString() })
    return this.#thenUpdate(this.#publisher.submit(parseShape(ChangeSchema, { value }, 'usage/change', 'The change')))
  }

  async #thenUpdate(change: Promise<Receipt>): Promise<Receipt> {
    const receipt = await change
    await this.#publisher.updateCheckout()
    return receipt
  }
}
