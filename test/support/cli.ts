import { execFile } from 'node:child_process'
import { fileURLToPath } from 'node:url'

export const CLI = fileURLToPath(new URL('../../dist/cli.js', import.meta.url))

/** Node's arguments for the built command. It ends too soon for the optimiser, or a small young heap, to pay. */
export const COMMAND = ['--no-opt', '--min-semi-space-size=16', CLI]

/** Runs a program to its end. `json` is its stdout, parsed. */
export function execute(program: string, args: string[], { cwd = '.', env = {}, stdin = '' } = {}) {
  return new Promise((resolve) => {
    const options = { cwd, env: { ...process.env, ...env }, maxBuffer: 2 ** 28 }
    const child = execFile(program, args, options, (error, stdout, stderr) =>
      resolve({
        code: error ? (error.code ?? error.signal) : 0,
        stdout,
        stderr,
        get json() {
          return JSON.parse(stdout)
        },
      }),
    )
    child.stdin.on('error', () => {}).end(stdin)
  })
}

/** Runs the built command in a folder. */
export const slotwise = (cwd: string, args: string[], options = {}) =>
  execute(process.execPath, [...COMMAND, ...args], { cwd, ...options })
