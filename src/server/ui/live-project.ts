import { EventEmitter, on } from 'node:events'
import { statSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { globSync } from 'tinyglobby'
import { type Diagnostic, diagnosticsOf, isDirectory, isInside, warningDiagnostic } from '../../base/index.js'
import { CapabilityIndex, DEFAULT_SOURCES, Watcher } from '../../discovery/index.js'
import { loadProject, type Project } from '../../project/index.js'
import { type Checked, checkedOf } from './project-views.js'

const MAX_FOLDERS = 2000
const MAX_DEPTH = 6
const NEVER_SOURCE = ['**/node_modules/**', '**/__pycache__/**']
/** Outside the project's own folders, only code and settings count: the rest may be what a run has written. */
const SOURCE_FILE = /\.[cm]?[jt]s$|(^|[\\/])(slotwise\.ya?ml|package\.json|tsconfig\.json)$/

const SPEC_FILE = /\.(ya?ml|jsonc?|graphqls?|gql)$/i

/** A project that is read again whenever its files change. */
export class LiveProject {
  revision = 0
  /** When a file that it is loaded from last changed, in milliseconds since 1970. */
  editedAt = 0

  /** Why what is shown may be older than the files. */
  faults: Diagnostic[] = []
  readonly #changes = new EventEmitter().setMaxListeners(0)
  readonly #watcher = new Watcher(() => {
    this.#turn = this.#turn.then(() => this.#refresh())
  })
  #turn: Promise<void> = Promise.resolve()
  /** `project` changes with the files that it is loaded from, and `others` with those that only views read. */
  #fingerprint = { project: '', others: '' }
  #specs: readonly string[] = []
  #onLoad: ((project: Project) => void) | undefined
  #watchFaults: Diagnostic[] = []
  #index: Promise<CapabilityIndex> | undefined
  #isClosed = false

  constructor(
    public project: Project,
    public checked: Checked,
  ) {}

  /** Starts watching. If `onLoad` throws, the project stays as it was. */
  follow(onLoad: (project: Project) => void): void {
    this.#onLoad = onLoad
    this.#fingerprint = this.#survey()
    this.faults = this.#watchFaults
  }

  /** Also follows these files, and every file beside them or in the project that a spec could refer to. */
  followSpecs(paths: readonly string[]): void {
    if (this.#isClosed || paths.join() === this.#specs.join()) return
    this.#specs = paths
    this.#fingerprint.others = this.#survey().others
  }

  /** Built when it is first asked for. Half-typed searches would be noise in the query log. */
  index(): Promise<CapabilityIndex> {
    const { project } = this
    this.#index ??= CapabilityIndex.build({
      project,
      background: true,
      refresh_strategy: 'on_startup',
      query_log: false,
    })
    return this.#index
  }

  /** The revision now, and each later one. */
  async *revisions(signal: AbortSignal): AsyncGenerator<number> {
    const changes = on(this.#changes, 'change', { signal, close: ['close'] })
    yield this.revision
    try {
      if (!this.#isClosed) for await (const _ of changes) yield this.revision
    } catch (thrown) {
      if (!signal.aborted) throw thrown
    }
  }

  close(): void {
    this.#isClosed = true
    this.#watcher.close()
    this.#dropIndex()
    this.#changes.emit('close')
  }

  async #refresh(): Promise<void> {
    if (this.#isClosed) return
    try {
      const fingerprint = this.#survey()
      const isEdited = fingerprint.project !== this.#fingerprint.project
      if (!isEdited && fingerprint.others === this.#fingerprint.others) return
      this.#fingerprint = fingerprint
      if (isEdited) await this.#load()
      this.#dropIndex()
    } catch (thrown) {
      this.faults = [...diagnosticsOf(thrown, 'project/load-failed'), ...this.#watchFaults]
    }
    this.revision++
    this.#changes.emit('change')
  }

  async #load(): Promise<void> {
    const project = await loadProject(this.project.root)
    const checked = await checkedOf(project)
    this.#onLoad?.(project)
    this.project = project
    this.checked = checked
    this.faults = this.#watchFaults
  }

  #dropIndex(): void {
    this.#index?.then((index) => index.close()).catch(() => {})
    this.#index = undefined
  }

  /** Watches the folders as they are now, and gives texts that change with any file that counts. */
  #survey(): { project: string; others: string } {
    const { root, workspace } = this.project
    const own = (['types', 'agents', 'pipelines', 'resources', 'schemas'] as const).map((name) =>
      workspace.folder(name),
    )
    const ignore = [...NEVER_SOURCE, `${workspace.relative(workspace.folder('state'))}/**`]
    const find = (cwd: string, deep?: number): string[] =>
      isDirectory(cwd) ? globSync('**', { cwd, deep, ignore, absolute: true, onlyFiles: false }) : []
    const paths = [...new Set([...own.flatMap((folder) => find(folder)), ...find(root, MAX_DEPTH)])]
    const sources = (workspace.config.discovery.sources ?? DEFAULT_SOURCES).map((source) => resolve(root, source))
    const besideSpecs = [...new Set(this.#specs.map((path) => dirname(path)))]
    const isSpec = (path: string): boolean => SPEC_FILE.test(path) && (this.#specs.length > 0 || dirname(path) === root)
    const others = [
      ...sources.flatMap((source) => [source, ...find(source)]),
      ...this.#specs,
      ...[...paths, ...besideSpecs.flatMap((folder) => find(folder, 0))].filter(isSpec),
    ]
    const folders = [
      ...new Set([
        root,
        ...own,
        ...sources.map((source) => (isDirectory(source) ? source : dirname(source))),
        ...besideSpecs,
        ...[...paths, ...others].filter((path) => path.endsWith('/')),
      ]),
    ]
    const fault =
      this.#watcher.follow(folders.slice(0, MAX_FOLDERS)) ??
      (folders.length > MAX_FOLDERS ? `only ${MAX_FOLDERS} folders are watched.` : undefined)
    this.#watchFaults = fault ? [warningDiagnostic('ui/watch', `Edits may go unseen: ${fault}`)] : []

    const counts = (path: string): boolean =>
      !path.endsWith('/') && (SOURCE_FILE.test(path) || own.some((folder) => isInside(folder, path)))
    const stampOf = (path: string, isOwn: boolean): string => {
      const stats = statSync(path, { throwIfNoEntry: false })
      if (isOwn) this.editedAt = Math.max(this.editedAt, stats?.ctimeMs ?? 0)
      return `${path} ${stats?.ctimeMs} ${stats?.size}`
    }
    return {
      project: [...paths.filter(counts).sort(), join(root, '.env')].map((path) => stampOf(path, true)).join('\n'),
      others: others
        .sort()
        .map((path) => stampOf(path, false))
        .join('\n'),
    }
  }
}
