import { realpathSync } from 'node:fs'
import { dirname, join, relative, resolve } from 'node:path'
import picomatch from 'picomatch'
import { appendTo, git, isDirectory, isInside, portablePath, SlotwiseError, tryGit } from '../../base/index.js'
import type { Registry } from '../registry/index.js'

/** Where a registry is, or a single file. */
type Home = Pick<Registry, 'root' | 'directory' | 'layers'>

/** One repository at one commit. */
interface Snapshot {
  top: string
  commit: string
  files?: Promise<string[]>
}

/** The files of a registry and its layers as they were at a git revision, each from the repository that holds it. */
export class Revision {
  /** The folders of which nothing is known at that revision, each with the cause. */
  readonly unknown = new Map<string, string>()
  readonly #contents = new Map<string, Buffer | undefined>()
  readonly #tops = new Map<string, Promise<string | undefined>>()
  readonly #snapshots = new Map<string, Promise<Snapshot | undefined>>()

  private constructor(
    private readonly registry: Home,
    readonly ref: string,
  ) {}

  static async open(registry: Home, ref: string): Promise<Revision> {
    const revision = new Revision(registry, ref)
    if (await revision.#snapshotOf(registry.root)) return revision
    const [cause] = revision.unknown.values()
    throw new SlotwiseError('usage/unknown-ref', `Nothing can be compared with "${ref}": ${cause}.`, {
      hint: 'A shallow clone lacks other branches: fetch the revision first.',
    })
  }

  /** Whether the repository of a file has the revision. */
  async covers(path: string): Promise<boolean> {
    return (await this.#snapshotOf(dirname(path))) !== undefined
  }

  async read(path: string): Promise<Buffer | undefined> {
    if (!this.#contents.has(path)) await this.readAhead([path])
    return this.#contents.get(path)
  }

  /** Starts git once for each repository, and not for each file. */
  async readAhead(paths: readonly string[]): Promise<void> {
    const wanted = new Map<Snapshot, string[]>()
    for (const path of new Set(paths)) {
      const snapshot = await this.#snapshotOf(dirname(path))
      // Git reads one name on each line.
      if (!snapshot || /[\r\n]/.test(path)) continue
      appendTo(wanted, snapshot, path)
    }
    for (const [{ top, commit }, group] of wanted) {
      const input = group.map((path) => `${commit}:${portablePath(top, realPlaceOf(path))}\n`).join('')
      const { exitCode, stdout, stderr } = await tryGit(['cat-file', '--batch', '--follow-symlinks'], {
        cwd: top,
        input,
      })
      if (exitCode !== 0) throw new SlotwiseError('git/failed', `git cannot read ${commit}: ${stderr.trim()}`)
      const blobs = blobsIn(stdout)
      for (const [index, path] of group.entries()) this.#contents.set(path, blobs[index])
    }
  }

  /** The files that a path, a folder or a pattern stood for. */
  async expand(base: string, pattern: string): Promise<string[]> {
    const whole = resolve(base, pattern)
    if (await this.read(whole)) return [whole]
    const { base: fixed, glob } = picomatch.scan(pattern)
    const folder = resolve(base, fixed)
    const snapshot = await this.#snapshotOf(folder)
    if (!snapshot) return []
    snapshot.files ??= git(['ls-tree', '-r', '-z', '--name-only', snapshot.commit], { cwd: snapshot.top }).then(
      (names) => names.split('\0'),
    )
    const inner = portablePath(snapshot.top, realPlaceOf(join(folder, '_'))).slice(0, -1)
    const isMatch = picomatch(glob || '**/*')
    const below = (await snapshot.files)
      .filter((name) => name.startsWith(inner))
      .map((name) => name.slice(inner.length))
    return below.filter((name) => isMatch(name)).map((name) => join(folder, name))
  }

  async #snapshotOf(folder: string): Promise<Snapshot | undefined> {
    const cwd = nearestFolder(folder)
    if (!this.#tops.has(cwd)) this.#tops.set(cwd, topOf(cwd))
    const top = await this.#tops.get(cwd)
    if (top === undefined) {
      this.unknown.set(cwd, `${this.#named(cwd)} is in no git repository`)
      return undefined
    }
    const layer = this.registry.layers.find(({ path, against }) => against && isInside(path, folder))
    const ref = (layer && !isInside(layer.path, this.registry.root) ? layer.against : undefined) ?? this.ref
    const key = `${top}\0${ref}`
    if (!this.#snapshots.has(key)) this.#snapshots.set(key, this.#resolve(top, ref))
    return this.#snapshots.get(key)
  }

  async #resolve(top: string, ref: string): Promise<Snapshot | undefined> {
    const found = await tryGit(['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`], {
      cwd: top,
    })
    if (found.exitCode === 0) return { top, commit: found.stdout.toString().trim() }
    this.unknown.set(top, `the repository in ${this.#named(top)} has no revision "${ref}"`)
    return undefined
  }

  #named(folder: string): string {
    return portablePath(this.registry.directory, folder) || 'this folder'
  }
}

/** One entry for each answer of `cat-file --batch`: undefined for what is missing, or is no file. */
function blobsIn(output: Buffer): (Buffer | undefined)[] {
  const blobs: (Buffer | undefined)[] = []
  for (let offset = 0; offset < output.length; ) {
    const start = output.indexOf('\n', offset) + 1 || output.length
    const [, type, size] = /(\w+) (\d+)\n$/.exec(output.toString('utf8', offset, start)) ?? []
    offset = size === undefined ? start : start + Number(size) + 1
    blobs.push(type === 'blob' ? output.subarray(start, offset - 1) : undefined)
  }
  return blobs
}

async function topOf(cwd: string): Promise<string | undefined> {
  const { exitCode, stdout } = await tryGit(['rev-parse', '--show-toplevel'], { cwd })
  return exitCode === 0 ? resolve(stdout.toString().trimEnd()) : undefined
}

function nearestFolder(path: string): string {
  return isDirectory(path) || dirname(path) === path ? path : nearestFolder(dirname(path))
}

/** Git names its top by its real path. The file itself may be a link, which git follows as it was then. */
function realPlaceOf(path: string): string {
  const folder = nearestFolder(dirname(path))
  return join(realpathSync(folder), relative(folder, path))
}
