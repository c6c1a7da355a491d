import { type ChildProcess, fork } from 'node:child_process'
import { createRequire } from 'node:module'
import { Socket } from 'node:net'
import { availableParallelism } from 'node:os'
import { dirname, join } from 'node:path'
import { type Diagnostic, SlotwiseError, tailOf } from '../../base/index.js'
import type { LayoutPage } from '../../define/index.js'
import type { DocumentSettings } from '../converter.js'
import { refusal } from '../findings.js'
import type { JobReply, JobRequest, Jobs } from './jobs.js'

const DEFAULT_TIMEOUT_MS = 25_000
const DEFAULT_MEMORY_MB = 1024
/** What a finished page adds to the deadline: many times what an honest one takes. */
const PAGE_ALLOWANCE_MS = 250
/** In deadlines. A reader that hangs without working looks starved too, and must still be ended. */
const MOST_STARVATION = 10
const IDLE_MS = 10_000
/** A reader sees files from anybody, so it is given no secrets. */
const INHERITED = /^(?:PATH|HOME|TMPDIR|TEMP|TMP|SYSTEMROOT|WINDIR|LANG|(?:DY)?LD_LIBRARY_PATH|NODE_COMPILE_CACHE)$/i

export const READER_COUNT = availableParallelism()

/** A file that jobs are done on. */
export interface JobSource {
  bytes: Uint8Array
  format: string
  file: string | undefined
  settings: DocumentSettings
  signal: AbortSignal | undefined
  report?(notice: Diagnostic): void
}

type OnPages = (pages: LayoutPage[], pageCount: number) => void

const idle = new Set<Reader>()
const waiting = new Set<() => void>()
let busyCount = 0

/** Does a job in a reader process, as soon as one is free. The deadline starts then. */
export async function runJob<Name extends keyof Jobs>(
  name: Name,
  given: Jobs[Name]['given'],
  source: JobSource,
  onPages?: OnPages,
): Promise<Jobs[Name]['result']> {
  await takeTurn(source.signal)
  try {
    source.signal?.throwIfAborted()
    const memoryMb = source.settings.memoryMb ?? DEFAULT_MEMORY_MB
    const reader = [...idle].findLast((each) => each.memoryMb === memoryMb) ?? new Reader(memoryMb)
    return await reader.perform(name, given, source, onPages)
  } finally {
    const [next] = waiting
    if (next) next()
    else busyCount--
  }
}

async function takeTurn(signal: AbortSignal | undefined): Promise<void> {
  signal?.throwIfAborted()
  if (busyCount < READER_COUNT) return void busyCount++
  await new Promise<void>((resolve, reject) => {
    const leave = (): void => {
      waiting.delete(leave)
      signal?.removeEventListener('abort', leave)
      if (signal?.aborted) reject(signal.reason)
      else resolve()
    }
    waiting.add(leave)
    signal?.addEventListener('abort', leave)
  })
}

function readerProgram(): string {
  try {
    return join(dirname(createRequire(import.meta.url).resolve('slotwise/package.json')), 'dist', 'reader.js')
  } catch (cause) {
    const hint = 'Leave "slotwise" out of the bundle, as an external package, and install it beside it.'
    throw new SlotwiseError('usage/no-reader', 'Documents are read by a program that is not in this bundle.', {
      hint,
      cause,
    })
  }
}

class Reader {
  readonly #child: ChildProcess
  #stderr = ''
  #lastSource: WeakRef<JobSource> | undefined
  #idleTimer: NodeJS.Timeout | undefined

  constructor(readonly memoryMb: number) {
    this.#child = fork(readerProgram(), [String(memoryMb * 2 ** 20)], {
      // A page's words die young. The other cores have readers of their own, so none is free to help with garbage.
      execArgv: [
        `--max-old-space-size=${Math.round(memoryMb * 0.85)}`,
        '--min-semi-space-size=16',
        '--single-threaded-gc',
      ],
      env: Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name))),
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    })
    const { stderr, channel } = this.#child
    stderr?.on('data', (chunk) => {
      this.#stderr = tailOf(this.#stderr + chunk, 8000)
    })
    this.#child.on('exit', () => idle.delete(this)).on('error', () => idle.delete(this))
    // Only the timer of a job's deadline keeps the program alive.
    this.#child.unref()
    channel?.unref()
    if (stderr instanceof Socket) stderr.unref()
  }

  perform<Name extends keyof Jobs>(
    name: Name,
    given: Jobs[Name]['given'],
    source: JobSource,
    onPages: OnPages | undefined,
  ): Promise<Jobs[Name]['result']> {
    const { format, file, signal, settings } = source
    const { timeoutMs = DEFAULT_TIMEOUT_MS } = settings
    const child = this.#child
    idle.delete(this)
    clearTimeout(this.#idleTimer)
    this.#stderr = ''

    return new Promise((resolve, reject) => {
      let timer: NodeJS.Timeout | undefined
      let deadline = performance.now()
      let starvedMs = 0
      const extend = (ms: number): void => {
        clearTimeout(timer)
        deadline = Math.min(deadline + ms, performance.now() + timeoutMs)
        timer = setTimeout(() => fail(tooSlow(timeoutMs, file)), Math.max(1, deadline - performance.now()))
      }
      const finish = (isReusable: boolean): void => {
        clearTimeout(timer)
        child.off('message', onReply).off('close', onClose).off('error', fail)
        signal?.removeEventListener('abort', onAbort)
        if (isReusable) this.#rest()
        else this.#end()
      }
      const fail = (reason: unknown): void => {
        finish(false)
        reject(reason)
      }
      const onAbort = (): void => fail(signal?.reason)
      const onClose = (code: number | null, endedBy: string | null): void => {
        if (/out of memory|allocation (?:of .* )?failed/i.test(this.#stderr)) fail(tooLarge(this.memoryMb, file))
        else fail(refusal('input/damaged', `made its reader stop (${endedBy ?? `exit code ${code}`})`, { file }))
      }
      const onReply = (reply: JobReply<Jobs[Name]['result']>): void => {
        if (reply.kind === 'notice') source.report?.(reply.notice)
        else if (reply.kind === 'renew') extend(timeoutMs)
        else if (reply.kind === 'over-memory') fail(tooLarge(this.memoryMb, file))
        else if (reply.kind === 'starved') {
          starvedMs += reply.ms
          if (starvedMs < MOST_STARVATION * timeoutMs) extend(reply.ms)
        } else if (reply.kind === 'pages') {
          extend(reply.pages.length * PAGE_ALLOWANCE_MS)
          try {
            onPages?.(reply.pages, reply.pageCount)
          } catch (thrown) {
            fail(thrown)
          }
        } else if (reply.kind === 'done') {
          finish(!reply.isBloated)
          resolve(reply.result)
        } else {
          const { code, message, diagnostics } = reply
          finish(code !== 'input/too-large')
          reject(new SlotwiseError(code, message, { diagnostics, hint: diagnostics[0]?.hint }))
        }
      }
      child.on('message', onReply).on('close', onClose).on('error', fail)
      signal?.addEventListener('abort', onAbort)
      extend(timeoutMs)

      const bytes = this.#lastSource?.deref() === source ? undefined : source.bytes
      this.#lastSource = new WeakRef(source)
      // A reader that has gone is told of by `close`.
      child.send({ name, given, bytes, format, file } satisfies JobRequest<Name>, () => {})
    })
  }

  #rest(): void {
    idle.add(this)
    this.#idleTimer = setTimeout(() => this.#end(), IDLE_MS).unref()
  }

  #end(): void {
    idle.delete(this)
    this.#child.kill('SIGKILL')
  }
}

function tooSlow(timeoutMs: number, file: string | undefined): SlotwiseError {
  const hint = 'If the file is sound, raise documents.timeoutMs in slotwise.yaml.'
  return refusal('input/too-slow', `was not read within the deadline of ${timeoutMs / 1000} s`, { file, hint })
}

function tooLarge(memoryMb: number, file: string | undefined): SlotwiseError {
  const hint = 'If the file is sound, raise documents.memoryMb in slotwise.yaml.'
  return refusal('input/too-large', `takes over ${memoryMb} MB of memory to read`, { file, hint })
}
