import { spawn } from 'node:child_process'
import { onTestFinished } from 'vitest'
import { COMMAND } from '../support/cli.js'

const PROGRAM = [process.execPath, ...COMMAND].map((word) => `"${word}"`).join(' ')
const ENDED = /<ended with (\d+)>\n/

/** One shell for a whole page, as its reader has: variables last, and a server goes on behind "&" until the test ends. */
export function openShell(cwd: string, env = {}) {
  const shell = spawn('bash', { cwd, env: { ...process.env, ...env }, detached: true })
  onTestFinished(() => void process.kill(-shell.pid, 'SIGKILL'))
  let printed = ''
  let onPrint = () => {}
  shell.stdout.setEncoding('utf8').on('data', (text) => {
    printed += text
    onPrint()
  })
  const until = (isDone) =>
    new Promise((resolve) => {
      onPrint = () => isDone() && resolve()
      onPrint()
    })
  shell.stdin.write(`exec 2>&1\nslotwise() { ${PROGRAM} "$@"; }\nnpx() { "$@"; }\n`)

  /** Runs a command to its end. One behind "&" runs until it has printed a line. */
  return async (command: string) => {
    printed = ''
    shell.stdin.write(`{ ${command}\n} </dev/null; echo "<ended with $?>"\n`)
    const output = () => printed.replace(ENDED, '')
    await until(() => ENDED.test(printed) && (!command.endsWith('&') || output().includes('\n')))
    return { code: Number(ENDED.exec(printed)[1]), output: output() }
  }
}
