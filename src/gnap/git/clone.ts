import { realpathSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { type GitResult, git, portablePath, SlotwiseError, systemCodeOf, tryGit, withLock } from '../../base/index.js'
import { BOARD_DIR, findBoardRoot } from '../board/files.js'
import { writeCommit } from './objects.js'

const NETWORK_TIMEOUT_MS = 120_000

/** The commit that the next change builds on. */
export interface Tip {
  /** Absent in a repository without commits. */
  commit: string | undefined
  /** Whether it is the remote's. If not, changes go onto the local branch. */
  isShared: boolean
  /** Why the remote could not be asked. `commit` is then the last one seen. */
  unreachable?: string
}

interface Upstream {
  remote: string
  /** The branch there, and the ref that mirrors it here. */
  ref: string
  mirror: string
}

/** A checkout, and the one branch that carries its board. */
export class Clone {
  /** The folder that holds `.gnap`. */
  readonly root: string
  /** From the top of the repository to `root`: empty, or ending in a slash. */
  readonly prefix: string
  /** Where Slotwise keeps what belongs to this clone alone. */
  readonly stateDir: string
  readonly upstream: Upstream | undefined
  #home: Promise<string | undefined> | undefined

  private constructor(
    readonly top: string,
    gitDir: string,
    readonly branch: string,
    private readonly config: ReadonlyMap<string, string>,
    directory: string,
  ) {
    this.root = realpathSync(findBoardRoot(directory) ?? top)
    this.prefix = portablePath(top, this.root).replace(/.$/, '$&/')
    this.stateDir = join(gitDir, 'slotwise')
    const remote = config.get(`branch.${branch}.remote`) ?? (config.has('remote.origin.url') ? 'origin' : '.')
    const ref = config.get(`branch.${branch}.merge`) ?? `refs/heads/${branch}`
    const home = config.has(`remote.${remote}.url`) ? `refs/remotes/${remote}/` : 'refs/slotwise/remote/'
    this.upstream = remote === '.' ? undefined : { remote, ref, mirror: ref.replace(/^(refs\/heads\/)?/, () => home) }
  }

  /** Where there is none, says why: git's own refusal, or nothing for no repository or no branch. */
  static async open(directory: string): Promise<{ clone?: Clone; refusal?: string }> {
    const [places, branch, settings] = await Promise.all([
      tryGit(['rev-parse', '--show-toplevel', '--absolute-git-dir'], { cwd: directory }),
      answerOf(['symbolic-ref', '-q', 'HEAD'], directory),
      answerOf(['config', '-z', '--get-regexp', '^(branch\\.|remote\\..*\\.url$|user\\.|commit\\.gpgsign)'], directory),
    ])
    if (places.exitCode !== 0)
      return places.stderr.includes('not a git repository') ? {} : { refusal: causeIn(places.stderr) }
    const [top, gitDir] = places.stdout.toString().split('\n')
    if (!top || !gitDir || !branch) return {}
    const config = new Map<string, string>()
    for (const [key = '', value = 'true'] of settings?.split('\0').map((pair) => pair.split('\n')) ?? [])
      config.set(key, value)
    return { clone: new Clone(realpathSync(top), gitDir, branch.replace('refs/heads/', ''), config, directory) }
  }

  head(): Promise<string | undefined> {
    return this.#resolve(`refs/heads/${this.branch}`)
  }

  /** The default branch, where that is another one and has a board too, of which this branch then holds a copy. */
  homeBranch(): Promise<string | undefined> {
    this.#home ??= this.#findHomeBranch()
    return this.#home
  }

  /** The tip as it was last seen, without asking the remote. */
  async knownTip(): Promise<Tip> {
    const commit = this.upstream && (await this.#resolve(this.upstream.mirror))
    return commit ? { commit, isShared: true } : { commit: await this.head(), isShared: false }
  }

  async fetchTip(): Promise<Tip> {
    if (!this.upstream) return this.knownTip()
    const { remote, ref, mirror } = this.upstream
    const flags = ['-q', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules', '--no-auto-gc']
    for (let tries = 1; ; tries++) {
      const { exitCode, stderr } = await this.#overNetwork(['fetch', ...flags, '--', remote, `+${ref}:${mirror}`])
      if (exitCode === 0) return this.knownTip()
      if (stderr.includes("couldn't find remote ref")) {
        // To create the branch there would publish the user's own commits, if there are any.
        const commit = await this.head()
        return { commit, isShared: commit === undefined }
      }
      // Two processes in one clone can meet at the mirror's lock.
      if (tries > 10 || !/cannot lock ref|unable to update local ref|incorrect old value/.test(stderr))
        return { ...(await this.knownTip()), unreachable: causeIn(stderr) }
      await sleep(Math.random() * 50 * tries)
    }
  }

  /** `files` are by path from `root`. Git's own identity is used where there is one. */
  commit(tip: Tip, actor: string, message: string, files: ReadonlyMap<string, Uint8Array>): Promise<string> {
    const { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email } = process.env
    return writeCommit(this.top, {
      parent: tip.commit,
      message,
      files: new Map([...files].map(([path, bytes]) => [this.prefix + path, bytes])),
      author: {
        name: name || this.config.get('user.name') || actor,
        email: email || this.config.get('user.email') || `${actor}@gnap.invalid`,
      },
      isSigned: /^(true|yes|on|1)$/i.test(this.config.get('commit.gpgsign') ?? ''),
    })
  }

  /** Compare and swap: moves the branch to `commit` only if it is still at `tip`. Gives the cause where it did not. */
  async swap(tip: Tip, commit: string): Promise<string | undefined> {
    if (!tip.isShared || !this.upstream) return this.fastForward(commit)
    const { remote, ref } = this.upstream
    // `commit` is a child of the tip, so nothing is ever forced: the lease only makes the comparison exact.
    const flags = ['-q', '--no-follow-tags', '--recurse-submodules=no', `--force-with-lease=${ref}:${tip.commit ?? ''}`]
    const { exitCode, stderr } = await this.#overNetwork(['push', ...flags, '--', remote, `${commit}:${ref}`])
    return exitCode === 0 ? undefined : causeIn(stderr)
  }

  /** The only way in which the checkout is ever changed. Git refuses where it would touch an edit, and this says why. */
  fastForward(commit: string): Promise<string | undefined> {
    const merge = async (): Promise<string | undefined> => {
      if ((await answerOf(['symbolic-ref', '-q', 'HEAD'], this.top)) !== `refs/heads/${this.branch}`)
        return `${this.branch} is no longer checked out`
      const flags = ['-q', '--ff-only', '--no-autostash', '--no-overwrite-ignore', '--no-squash']
      const { exitCode, stderr } = await tryGit(['merge', ...flags, commit], { cwd: this.top })
      if (exitCode === 0) return undefined
      return stderr.includes('Not possible to fast-forward') ? 'it has commits of its own' : causeIn(stderr)
    }
    return withLock(
      join(this.stateDir, 'checkout'),
      merge,
      ({ pid, host }) => new SlotwiseError('gnap/busy', `Process ${pid} on ${host} is updating this checkout.`),
    )
  }

  async contains(commit: string): Promise<boolean> {
    return (await answerOf(['merge-base', '--is-ancestor', commit, 'HEAD'], this.top)) !== undefined
  }

  /** The commit after `since` whose message holds `text`, as its id and subject. */
  async findCommit(text: string, since: string | undefined, tip: string): Promise<string | undefined> {
    const range = [tip, ...(since ? [`^${since}`] : [])]
    const flags = ['-1', '--ignore-missing', '--no-show-signature', '--format=%H %s', '-F', `--grep=${text}`]
    return (await git(['log', ...flags, ...range, '--'], { cwd: this.top })) || undefined
  }

  /** The files below `folder` that were changed here, by hand, and are not in `tip`. */
  async unpublished(tip: string, folder: string): Promise<string[]> {
    const lists = await Promise.all([
      answerOf(['ls-files', '-z', '--others', '--exclude-standard', '--', folder], this.root),
      answerOf(
        ['--no-optional-locks', 'diff', '-z', '--name-only', '--relative', '--merge-base', tip, '--', folder],
        this.root,
      ),
    ])
    return lists.flatMap((list) => list?.split('\0').filter(Boolean) ?? [])
  }

  /** Those of `paths`, from the top of the repository, that the tip does not hold. */
  async lacking(paths: readonly string[]): Promise<string[]> {
    if (paths.length === 0) return []
    const { commit } = await this.knownTip()
    const input = paths.map((path) => `${commit}:${path === '.' ? '' : path}\n`).join('')
    const answers = (await git(['cat-file', '--batch-check'], { cwd: this.top, input })).split('\n')
    return paths.filter((_, index) => answers[index]?.endsWith(' missing'))
  }

  async #findHomeBranch(): Promise<string | undefined> {
    const { remote, ref = `refs/heads/${this.branch}` } = this.upstream ?? {}
    const folder = remote ? `refs/remotes/${remote}/` : 'refs/heads/'
    const usual = ['HEAD', 'main', 'master'].map((name) => folder + name)
    const listed = await answerOf(
      ['for-each-ref', '--format=%(if)%(symref)%(then)%(symref)%(else)%(refname)%(end)', ...usual],
      this.top,
    )
    const home = listed?.split('\n')[0]
    const name = home?.slice(folder.length)
    if (!name || ref === `refs/heads/${name}`) return undefined
    const board = await answerOf(['rev-parse', '-q', '--verify', `${home}:${this.prefix}${BOARD_DIR}`], this.top)
    return board && name
  }

  #resolve(ref: string): Promise<string | undefined> {
    return answerOf(['rev-parse', '-q', '--verify', `${ref}^{commit}`], this.top)
  }

  async #overNetwork(args: string[]): Promise<Omit<GitResult, 'stdout'>> {
    const signal = AbortSignal.timeout(NETWORK_TIMEOUT_MS)
    try {
      return await tryGit(args, { cwd: this.top, signal })
    } catch (thrown) {
      if (systemCodeOf(thrown) === 'git/missing') throw thrown
      return { exitCode: 1, stderr: signal.aborted ? 'it gave no answer in time' : 'git was interrupted' }
    }
  }
}

async function answerOf(args: string[], cwd: string): Promise<string | undefined> {
  const { exitCode, stdout } = await tryGit(args, { cwd })
  return exitCode === 0 ? stdout.toString().replace(/\n$/, '') : undefined
}

function causeIn(stderr: string): string {
  const lines = stderr.split('\n').filter((line) => line.trim() && !/^(hint:|To |Please |and the |Aborting)/.test(line))
  return (
    lines
      .slice(0, 4)
      .map((line) =>
        line
          .replace(/^(fatal|error): /, '')
          .trim()
          .replace(/\.$/, ''),
      )
      .join('; ') || 'git failed'
  )
}
