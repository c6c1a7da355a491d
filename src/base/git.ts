import { execFile } from 'node:child_process'
import { existsSync } from 'node:fs'
import { resolve as absolute, join } from 'node:path'
import { messageOf, SlotwiseError, systemCodeOf } from './error.js'
import { ancestorsOf } from './files.js'
import { LIMITS } from './limits.js'

export interface GitOptions {
  cwd: string
  /** Added to the environment. */
  env?: Record<string, string>
  input?: string | Uint8Array
  signal?: AbortSignal
}

export interface GitResult {
  exitCode: number
  stdout: Buffer
  stderr: string
}

/** Runs the real `git`, without a shell and without prompts, and returns whatever it said. */
export function tryGit(args: readonly string[], { cwd, env, input, signal }: GitOptions): Promise<GitResult> {
  return new Promise((resolve, reject) => {
    const child = execFile(
      'git',
      args,
      {
        cwd,
        signal,
        encoding: 'buffer',
        maxBuffer: LIMITS.fileBytes,
        env: { ...process.env, ...withoutHookVariables(cwd), GIT_TERMINAL_PROMPT: '0', LC_ALL: 'C', ...env },
      },
      (failure, stdout, stderr) => {
        const exitCode = failure === null ? 0 : failure.code
        if (typeof exitCode === 'number') resolve({ exitCode, stdout, stderr: stderr.toString() })
        else if (systemCodeOf(failure) === 'ENOENT')
          reject(new SlotwiseError('git/missing', `Cannot start git in ${cwd}. Is it installed?`))
        else {
          const cause = failure?.signal ? `it was ended by ${failure.signal}` : messageOf(failure)
          reject(new SlotwiseError('git/failed', `git ${args[0]} failed: ${cause}.`, { cause: failure }))
        }
      },
    )
    // Git may exit before it reads its input; its exit code then tells the story.
    child.stdin?.on('error', () => {}).end(input)
  })
}

/**
 * Git tells its hooks where their repository is. Passed on, that would make any `cwd` the top of that repository.
 * Variables that say what a search from `cwd` cannot find, or that name a working tree too, are the user's own.
 */
function withoutHookVariables(cwd: string): NodeJS.ProcessEnv {
  const { GIT_DIR, GIT_INDEX_FILE, GIT_WORK_TREE } = process.env
  const isFromHook = (GIT_DIR || GIT_INDEX_FILE) && (GIT_WORK_TREE ?? '.') === '.'
  if (!isFromHook || !ancestorsOf(absolute(cwd)).some((folder) => existsSync(join(folder, '.git')))) return {}
  return { GIT_DIR: undefined, GIT_INDEX_FILE: undefined, GIT_WORK_TREE: undefined }
}

/** As `tryGit`, but gives the output as text without its last newline, and throws where git fails. */
export async function git(args: readonly string[], options: GitOptions): Promise<string> {
  const { exitCode, stdout, stderr } = await tryGit(args, options)
  if (exitCode === 0) return stdout.toString().replace(/\n$/, '')
  throw new SlotwiseError('git/failed', `git ${args[0]} failed: ${stderr.trim() || stdout.toString().trim()}`)
}
