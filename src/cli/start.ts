import { CommanderError } from 'commander'
import { type Diagnostic, diagnosticsOf, errorDiagnostic, SlotwiseError } from '../base/index.js'
import { createProgram } from './program.js'
import { EXIT, Terminal } from './terminal.js'

/** Runs the command that this process was started with, and ends the process. */
export async function start(): Promise<never> {
  const terminal = new Terminal()
  // An agent can throw from a timer, outside any step.
  process.on('uncaughtException', (thrown) => {
    fail(terminal, thrown)
    terminal.exit()
  })
  // Node exits when nothing is left to wait for, which here means that a promise can never settle.
  process.once('beforeExit', () =>
    fail(terminal, new SlotwiseError('run/stuck', 'An agent is waiting for a promise that can never settle.')),
  )
  await runCommand(terminal, process.argv.slice(2))
  return terminal.exit()
}

/** Sets the exit code, and never throws. */
export async function runCommand(terminal: Terminal, words: readonly string[]): Promise<void> {
  // Known before parsing, so that a usage error is JSON too.
  terminal.json = words.includes('--json')
  await createProgram(terminal)
    .parseAsync(words, { from: 'user' })
    .catch((thrown: unknown) => fail(terminal, thrown))
}

function fail(terminal: Terminal, thrown: unknown): void {
  const isUsage = thrown instanceof CommanderError
  if (isUsage && thrown.exitCode === 0) return
  const diagnostics: Diagnostic[] = isUsage
    ? [
        errorDiagnostic(
          'usage/arguments',
          thrown.code === 'commander.help' ? 'A command is missing.' : thrown.message.replace(/^error: /, ''),
        ),
      ]
    : diagnosticsOf(thrown, 'internal/unexpected')
  if (terminal.json) terminal.result({ ok: false, diagnostics }, () => '')
  if (!isUsage) terminal.report(diagnostics)
  if (process.env.SLOTWISE_DEBUG) console.error(thrown)
  process.exitCode =
    isUsage || (thrown instanceof SlotwiseError && /^(usage|input)\//.test(thrown.code)) ? EXIT.usage : EXIT.failed
}
