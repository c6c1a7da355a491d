import {
  endFamily,
  formatDuration,
  isDirectory,
  MAX_TIMER_MS,
  messageOf,
  SlotwiseError,
  startFamily,
} from '../../base/index.js'
import type { ShellCommand } from '../registry/index.js'

const KEPT_OUTPUT = 2000
const IS_WINDOWS = process.platform === 'win32'
const OUT_VARIABLE = 'SLOTWISE_OUT'
const STOP_SIGNALS = ['SIGINT', 'SIGTERM'] as const

export const writesToOut = (command: string): boolean => command.includes('{out}') || command.includes(OUT_VARIABLE)

/**
 * Runs a command from the registry, and gives the cause where it fails. `out` reaches the shell as a variable, so that
 * no character in it can be taken for syntax. If Slotwise is told to stop meanwhile, it ends the command and throws,
 * which lets the caller clean up.
 */
export function runShell({ command, cwd, timeoutMs }: ShellCommand, out?: string): Promise<string | undefined> {
  if (!isDirectory(cwd.path)) return Promise.resolve(`cannot start, since ${cwd.file} is not a folder.`)
  const line = out === undefined ? command : withOutVariable(command)
  const child = startFamily([line], { cwd: cwd.path, shell: true, env: { ...process.env, [OUT_VARIABLE]: out } })
  child.stdin.on('error', () => {}).end()
  let output = ''
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text: string) => {
      output = (output + text).slice(-KEPT_OUTPUT)
    })
  }

  return new Promise((resolve, reject) => {
    let stopped: 'timeout' | 'signal' | undefined
    const stopFor = (cause: typeof stopped) => (): void => {
      stopped = cause
      endFamily(child)
    }
    const onSignal = stopFor('signal')
    const timer = setTimeout(stopFor('timeout'), Math.min(timeoutMs, MAX_TIMER_MS))
    for (const signal of STOP_SIGNALS) process.on(signal, onSignal)
    const finish = (failure: string | undefined): void => {
      clearTimeout(timer)
      for (const signal of STOP_SIGNALS) process.off(signal, onSignal)
      if (stopped === 'signal') reject(new SlotwiseError('contracts/interrupted', `Stopped while "${command}" ran.`))
      else resolve(failure && (output.trim() ? `${failure}:\n${output.trimEnd()}` : `${failure}.`))
    }
    child.on('error', (thrown) => finish(`cannot start (${messageOf(thrown)})`))
    child.on('close', (code, signal) => {
      if (stopped === 'timeout') finish(`took over ${formatDuration(timeoutMs)}`)
      else finish(code === 0 ? undefined : `ended with ${signal ?? `code ${code}`}`)
    })
  })
}

/** Quotes the variable as its place in the command needs: bare, or inside the author's own quotes. */
function withOutVariable(command: string): string {
  const variable = IS_WINDOWS ? `%${OUT_VARIABLE}%` : `\${${OUT_VARIABLE}}`
  return command.replace(IS_WINDOWS ? /"[^"]*"|\{out\}/g : /\\.|"(?:\\.|[^"\\])*"|'[^']*'|\{out\}/g, (part) => {
    if (part === '{out}') return `"${variable}"`
    return part.replaceAll('{out}', () => (part.startsWith("'") ? `'"${variable}"'` : variable))
  })
}
