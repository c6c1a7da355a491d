import { z } from 'zod'
import type { Json, JsonObject } from '../../base/index.js'
import type { RunContext, Usage } from '../../define/index.js'
import type { Host } from '../common/adapter.js'
import { Variables } from '../common/variables.js'
import type { AnswerFormat } from './answer.js'
import { offersLogprobs } from './logprobs.js'
import { chooseModel, type ModelChoice } from './providers/choose.js'
import { connect } from './providers/connect.js'
import { Recordings } from './recordings.js'
import type { LlmSettings } from './settings.js'
import { inChatSpan } from './span.js'
import { type Question, type Reply, ReplySchema, type TokenCounts } from './turn.js'

/** Anthropic's prices for writing to its cache, as multiples of the price of input. */
const CACHE_WRITE = { short: 1.25, long: 2 }

/** One request that was paid for. */
export const ChargeSchema = z.object({ usage: ReplySchema.shape.usage, isReplayed: z.boolean().optional() })

/** The requests of one try of one step: live or replayed, within the run's budget, and accounted for. */
export class ModelSession {
  readonly model: ModelChoice
  readonly charges: z.infer<typeof ChargeSchema>[] = []
  readonly #variables: Variables
  readonly #recordings: Recordings
  #answeredBy: string | undefined

  constructor(
    private readonly settings: LlmSettings,
    private readonly context: RunContext,
    host: Host,
  ) {
    this.#variables = new Variables(host.root, context)
    this.model = chooseModel(settings, this.#variables)
    this.#recordings = new Recordings(context.agentId, settings.recordings, host, this.#variables)
  }

  async ask(parts: Pick<Question, 'system' | 'messages' | 'schema' | 'tools'>, format: AnswerFormat): Promise<Reply> {
    const { context, settings, model } = this
    const { temperature, topP, seed, maxTokens, providerOptions } = settings
    const strict = model.schemaForm === 'openai'
    const question: Question = {
      model: model.name,
      ...parts,
      strict,
      temperature,
      topP,
      seed,
      maxTokens,
      providerOptions,
    }
    // Some servers give none beside tools.
    if (settings.evidence && parts.tools.length === 0 && offersLogprobs(model.name)) question.logprobs = true
    context.signal.throwIfAborted()
    context.spend()
    let reply = this.#recordings.find(question)
    if (reply) {
      if (reply.text) context.emit('llm.text', reply.text)
      this.#charge(reply.usage, true)
    } else {
      reply = await inChatSpan(model, question, () => this.#askLive(question, format))
      this.#recordings.keep(question, reply)
    }
    this.#answeredBy = reply.model
    return reply
  }

  /** For provenance. */
  details(): JsonObject {
    const answeredBy = this.#answeredBy
    const replayed = this.charges.filter(({ isReplayed }) => isReplayed).length
    return {
      model: this.model.name,
      ...(answeredBy && answeredBy !== this.model.modelId && { answeredBy }),
      requests: this.charges.length,
      ...(replayed > 0 && { replayed }),
      ...this.#usageOf(this.charges.map(({ usage }) => usage)),
    }
  }

  async #askLive(question: Question, format: AnswerFormat): Promise<Reply> {
    const { context, settings, model } = this
    const connection = await connect(model, settings, this.#variables)
    let shown = ''
    const onPartial = (unfinished: Json): void => {
      const fields = format.partial(unfinished)
      const text = JSON.stringify(fields)
      if (fields && text !== shown) context.emit('llm.partial', fields)
      shown = text
    }
    const onUsage = (usage: TokenCounts, isEstimate: boolean): void => {
      if (isEstimate) context.warn(`An answer of ${model.name} broke off, so its tokens are counted by an estimate.`)
      this.#charge(usage)
    }
    const { ask } = await import('./ask.js')
    return ask(connection, question, context, settings, { onUsage, onPartial: format.form && onPartial })
  }

  #charge(usage: TokenCounts, isReplayed?: boolean): void {
    if (usage.inputTokens === undefined && this.charges.length === 0)
      this.context.warn(`${this.model.name} reports no token counts, so a budget cannot count its work.`)
    this.charges.push({ usage, isReplayed })
    this.context.spend(this.#usageOf([usage]))
  }

  #usageOf(counts: readonly TokenCounts[]): Usage {
    const sum = (key: keyof TokenCounts): number => counts.reduce((total, usage) => total + (usage[key] ?? 0), 0)
    const tokens = { inputTokens: sum('inputTokens'), outputTokens: sum('outputTokens') }
    if (!this.settings.prices) return tokens
    const { input, output, cachedInput = input, cacheWrite } = this.settings.prices
    const read = Math.min(sum('cachedInputTokens'), tokens.inputTokens)
    const written = Math.min(sum('cacheWriteTokens'), tokens.inputTokens - read)
    const long = Math.min(sum('longCacheWriteTokens'), written)
    const millionths =
      (tokens.inputTokens - read - written) * input +
      read * cachedInput +
      (written - long) * (cacheWrite ?? input * CACHE_WRITE.short) +
      long * (cacheWrite ?? input * CACHE_WRITE.long) +
      tokens.outputTokens * output
    return { ...tokens, costUsd: Number((millionths / 1e6).toPrecision(12)) }
  }
}
