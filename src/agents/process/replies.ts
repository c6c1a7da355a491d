import { z } from 'zod'
import { isRecord, parseShape, refuseInexactNumbers, shorten } from '../../base/index.js'
import type { RunContext } from '../../define/index.js'
import { failure } from '../common/adapter.js'
import { type InvocationResult, InvocationResultSchema } from '../wire/index.js'

const ProgressSchema = z.strictObject({ progress: z.string(), fraction: z.number().min(0).max(1).optional() })
const EventSchema = z.strictObject({ event: z.string(), data: z.unknown().optional() })
const WarningSchema = z.strictObject({ warning: z.string() })
const NoticeSchema = z.union([ProgressSchema, EventSchema, WarningSchema])
const ErrorSchema = z.object({
  error: z.union([
    z.string(),
    z.object({
      message: z.string(),
      hint: z.string().optional(),
      retryable: z.boolean().optional(),
      retryAfterMs: z.number().optional(),
    }),
  ]),
})

/** One line that a program writes to stdout. */
export const ProcessMessageSchema = z.union([
  InvocationResultSchema,
  ErrorSchema,
  ProgressSchema,
  EventSchema,
  WarningSchema,
])

/** Reads a program's stdout, line by line. */
export class Replies {
  readonly #stray: string[] = []
  #last: Record<string, unknown> | undefined
  #lastText = ''
  #open = ''

  constructor(private readonly context: RunContext) {}

  /** Not `readline`, which in newer Nodes also ends a line at U+2028, where JSON may hold one. */
  write(text: string): void {
    const [rest = '', ...lines] = text.split(/\r\n?|\n/)
    this.#open += rest
    for (const next of lines) {
      this.#read(this.#open)
      this.#open = next
    }
  }

  #read(line: string): void {
    // A library's progress bar may have left the line open.
    const start = line.search(/\{\s*"(outputs|error)"/)
    const isShared = start > 0 && !line.trim().startsWith('{') && isFinal(parse(line.slice(start)))
    if (isShared && line.slice(0, start).trim()) this.#stray.push(line.slice(0, start))
    const message = parse(isShared ? line.slice(start) : line)
    if (isFinal(message)) {
      if (this.#last) this.#stray.push(JSON.stringify(this.#last))
      this.#last = message
      this.#lastText = isShared ? line.slice(start) : line
    } else if (!this.#passOn(message) && line.trim()) this.#stray.push(line)
  }

  /** The program's own account of why it failed. */
  error(): Error | undefined {
    const stated = ErrorSchema.safeParse(this.#final()).data?.error
    if (stated === undefined) return undefined
    const { message, retryable = true, ...rest } = typeof stated === 'string' ? { message: stated } : stated
    return failure('process/failed', message, { retryable, ...rest })
  }

  result(): InvocationResult {
    const { agentId, warn } = this.context
    const value = this.#final()
    const printed = shorten(this.#stray.join('\n'), 300)
    if (!value) {
      const hint = /\b(NaN|Infinity)\b/.test(printed)
        ? 'JSON has no NaN or Infinity.'
        : 'Its last line on stdout must be JSON, such as {"outputs": {…}}.'
      const message = `${agentId} ended without a result${printed ? `. It printed: ${printed}` : '.'}`
      throw failure('process/no-result', message, { retryable: false, hint })
    }
    refuseInexactNumbers(this.#lastText, `The result of ${agentId}`)
    if (printed) warn(`${agentId} wrote lines to stdout that are no part of its result; logs go to stderr: ${printed}`)
    return parseShape(InvocationResultSchema.strict(), { value }, 'process/protocol', `The result of ${agentId}`)
  }

  #final(): Record<string, unknown> | undefined {
    if (this.#last) return this.#last
    // Tools such as jq spread one document over many lines.
    this.#lastText = this.#stray.slice(Math.max(0, this.#stray.lastIndexOf('{'))).join('\n')
    const whole = parse(this.#lastText)
    if (!isFinal(whole)) return undefined
    this.#stray.splice(Math.max(0, this.#stray.lastIndexOf('{')))
    this.#last = whole
    return whole
  }

  #passOn(value: unknown): boolean {
    const message = NoticeSchema.safeParse(value).data
    if (!message) return false
    if ('progress' in message) this.context.progress(message.progress, message.fraction)
    else if ('event' in message) this.context.emit(message.event, message.data)
    else this.context.warn(message.warning)
    return true
  }
}

function isFinal(message: unknown): message is Record<string, unknown> {
  return isRecord(message) && ('outputs' in message || 'error' in message)
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text.trim())
  } catch {
    return undefined
  }
}
