import { once } from 'node:events'
import { statSync } from 'node:fs'
import { delimiter, dirname, extname, resolve } from 'node:path'
import { globSync } from 'tinyglobby'
import {
  changeLines,
  checksumOf,
  endFamily,
  formatBytes,
  isDirectory,
  isInside,
  isSecretVariable,
  LIMITS,
  messageOf,
  portablePath,
  readBytes,
  refuseServerToken,
  startFamily,
  systemCodeOf,
  tailOf,
  warningDiagnostic,
} from '../../base/index.js'
import type { AgentConfig, RunContext } from '../../define/index.js'
import { type Adapter, type ConfigDiagnostic, failure, type Host } from '../common/adapter.js'
import { deliver, outgoingOf } from '../common/exchange.js'
import { Variables } from '../common/variables.js'
import { WIRE_VERSION } from '../wire/index.js'
import { Replies } from './replies.js'
import type { ProcessSettings } from './settings.js'

const STDERR_KEPT = 2000
const SCRIPT = /\.(py|[cm]?[jt]s|rb|sh|bash|pl|pm|php|lua|r|jl|go|java)$/i

/** An agent that is a program: one request on its stdin, lines of JSON on its stdout. */
export class ProcessAdapter implements Adapter {
  readonly #cwd: string

  constructor(
    private readonly config: AgentConfig,
    private readonly settings: ProcessSettings,
    private readonly host: Host,
  ) {
    this.#cwd = resolve(host.directory, settings.cwd ?? '.')
  }

  /** The files in its command count without being declared, and so do those of their language beside them. */
  identity(): string {
    const { command, watch = [] } = this.settings
    const named = command
      .filter((word, index) => index > 0 || /[\\/]/.test(word))
      .map((word) => resolve(this.#cwd, word))
    const scripts = named.filter(isFile)
    const files = [
      ...scripts,
      ...scripts.flatMap((path) => this.#modulesBeside(path)),
      ...watch.flatMap((glob) => this.#matches(glob)),
    ]
    const contents = files.map((path) => [portablePath(this.host.directory, path), checksumOf(readBytes(path))])
    return new Variables(this.host.root).checksumOf([this.settings, contents])
  }

  check(): ConfigDiagnostic[] {
    const findings: ConfigDiagnostic[] = []
    const [program = ''] = this.settings.command
    if (!program.includes('${') && !this.#canFind(program)) {
      const message = `${this.config.id} runs ${program}, which is not on this machine.`
      findings.push({ ...warningDiagnostic('process/not-found', message), at: ['process', 'command', 0] })
    }
    for (const [index, glob] of (this.settings.watch ?? []).entries()) {
      if (this.#matches(glob).length > 0) continue
      const message = `No file matches ${glob}, so the cache watches nothing for it.`
      findings.push({ ...warningDiagnostic('process/nothing-watched', message), at: ['process', 'watch', index] })
    }
    return findings
  }

  async execute(context: RunContext): Promise<void> {
    const { config } = this
    const { catalog } = this.host
    const { agentId, runId, attempt, idempotencyKey } = context
    const sent = await outgoingOf(config, context)
    const request = { protocol: WIRE_VERSION, agentId, runId, attempt, idempotencyKey, ...sent }
    const replies = await this.#run(`${JSON.stringify(request)}\n`, context)
    const details = { command: this.settings.command }
    await deliver(replies.result(), context, { config, catalog, sent, details, onUndeclared: 'fail' })
  }

  async #run(request: string, context: RunContext): Promise<Replies> {
    const { signal, agentId } = context
    const variables = new Variables(this.host.root, context)
    const secrets = (this.settings.secrets ?? []).map((name) => [name, variables.requireSecret(name)])
    // Python would otherwise read its stdin in the code page of the system.
    const env = {
      PYTHONUTF8: '1',
      ...Object.fromEntries(Object.entries(process.env).filter(([name, value = '']) => !isSecretVariable(name, value))),
      ...Object.fromEntries(secrets),
      ...variables.expandAll(this.settings.env),
    }
    const command = this.settings.command.map((word) => variables.expand(word))
    refuseServerToken([...command, ...Object.values(env).map(String)])
    signal.throwIfAborted()
    const child = startFamily(command, { cwd: this.#cwd, env })
    const stop = (): void => endFamily(child)
    const replies = new Replies(context)
    let [stderr, size] = ['', 0]
    child.stdout.setEncoding('utf8').on('data', (text: string) => {
      size += Buffer.byteLength(text)
      if (size <= LIMITS.jsonBytes) return replies.write(text)
      child.stdout.destroy()
      stop()
    })
    // Line by line, since a secret that two chunks share would be found in neither.
    child.stderr
      .pipe(changeLines((line) => line))
      .on('error', stop)
      .setEncoding('utf8')
      .on('data', (text: string) => {
        stderr = tailOf(stderr + text, STDERR_KEPT)
        context.emit('process.stderr', text)
      })
    // A program may end without reading its request.
    child.stdin.on('error', () => {}).end(request)
    signal.addEventListener('abort', stop)
    try {
      await once(child, 'close')
    } catch (thrown) {
      throw this.#cannotStart(command[0] ?? '', thrown)
    } finally {
      signal.removeEventListener('abort', stop)
    }
    signal.throwIfAborted()
    if (size > LIMITS.jsonBytes) {
      const message = `${agentId} wrote over ${formatBytes(LIMITS.jsonBytes)} to stdout.`
      throw failure('process/too-large', message, { retryable: false })
    }
    replies.write('\n')
    const stated = replies.error()
    if (stated) throw stated
    if (child.exitCode === 0) return replies
    const ending = child.signalCode ? `was ended by ${child.signalCode}` : `exited with ${child.exitCode}`
    throw failure('process/failed', `${agentId} ${ending}${stderr.trim() ? `:\n${stderr.trim()}` : '.'}`, {
      retryable: true,
    })
  }

  #cannotStart(program: string, thrown: unknown): Error {
    const causes = new Map([
      ['ENOENT', isDirectory(this.#cwd) ? 'there is no such program' : `${this.#cwd} is not a folder`],
      ['EACCES', 'it is not executable'],
    ])
    const cause = causes.get(systemCodeOf(thrown) ?? '') ?? messageOf(thrown)
    return failure('process/not-started', `${this.config.id} cannot start ${program}: ${cause}.`, {
      retryable: false,
      cause: thrown,
      hint: program.includes(' ') ? 'No shell splits a command: give each word its own item in the list.' : undefined,
    })
  }

  #modulesBeside(script: string): string[] {
    if (!SCRIPT.test(script) || !isInside(this.host.root, script)) return []
    const ignore = ['**/node_modules/**', '**/site-packages/**']
    return globSync(`**/*${extname(script)}`, { cwd: dirname(script), absolute: true, deep: 3, ignore }).sort()
  }

  #matches(glob: string): string[] {
    const path = resolve(this.host.directory, glob)
    if (isFile(path)) return [path]
    return globSync(glob, { cwd: this.host.directory, absolute: true, ignore: ['**/__pycache__/**'] }).sort()
  }

  #canFind(program: string): boolean {
    const folders = /[\\/]/.test(program) ? ['.'] : (this.settings.env?.PATH ?? process.env.PATH ?? '').split(delimiter)
    return folders.some((folder) => ['', '.exe'].some((ending) => isFile(resolve(this.#cwd, folder, program + ending))))
  }
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile()
  } catch {
    // Most arguments are not paths at all.
    return false
  }
}
