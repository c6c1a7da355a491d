// One request through the AI SDK.

import {
  jsonSchema,
  type LanguageModel,
  type LanguageModelMiddleware,
  type LanguageModelUsage,
  type ModelMessage,
  modelMessageSchema,
  parsePartialJson,
  streamText,
  wrapLanguageModel,
} from 'ai'
import { z } from 'zod'
import { type Json, refuseInexactNumbers, toJson, valueAt } from '../../base/index.js'
import type { RunContext } from '../../define/index.js'
import type { ResponseHeaders } from './limits/quotas.js'
import type { Doubt } from './logprobs.js'
import { doubtsIn, tokensIn, withLogprobs } from './logprobs.js'
import { estimateTokens, textOf } from './tokens.js'
import { type Question, type Reply, ReplySchema, type TokenCounts } from './turn.js'

/** Normal ends that the SDK has no name for. Any other that it does not know, such as vLLM's `abort`, is no answer. */
const NORMAL_ENDS = new Set(['eos', 'eos_token', 'end_turn', 'stop_sequence'])
/** Unfinished JSON is read again once it has grown by this share, so that all readings together stay linear. */
const GROWTH_BETWEEN_READINGS = 1 / 16

export interface Listener {
  onAccepted(headers: ResponseHeaders): void
  /** Called once for a request that the provider began to answer, however it ended. */
  onUsage(usage: TokenCounts, isEstimate: boolean): void
  /** Gets the answer's JSON so far. */
  onPartial?(value: Json): void
}

export async function send(
  model: LanguageModel,
  question: Question,
  context: RunContext,
  { onAccepted, onUsage, onPartial }: Listener,
): Promise<Reply> {
  let isAccepted = false
  const stream = open(model, question, context.signal, (headers) => {
    isAccepted = true
    onAccepted(headers)
  })
  const writtenCalls = new Map<string, string>()
  let [text, reasoning, readUpTo] = ['', '', 0]
  let usage: TokenCounts = {}
  const doubts: Doubt[] = []
  let lastEvent: unknown
  let reply: Reply | undefined
  try {
    for await (const part of stream.fullStream) {
      if (part.type === 'error') throw part.error
      if (part.type === 'raw') [lastEvent, usage] = [part.rawValue, openingCountsIn(part.rawValue) ?? usage]
      if (part.type === 'finish-step' && part.usage.inputTokens !== undefined) usage = countsOf(part.usage, usage)
      if (part.type === 'reasoning-delta') reasoning += part.text
      if (part.type === 'tool-input-delta') writtenCalls.set(part.id, (writtenCalls.get(part.id) ?? '') + part.delta)
      if (part.type !== 'text-delta' || !part.text) continue
      context.emit('llm.text', part.text)
      if (question.logprobs) doubts.push(...doubtsIn(part.text, text.length, tokensIn(lastEvent)))
      text += part.text
      if (!onPartial || text.length < readUpTo * (1 + GROWTH_BETWEEN_READINGS)) continue
      readUpTo = text.length
      const { value } = await parsePartialJson(text.replace(/^\s*(<think>.*?<\/think>\s*)?(```\w*\n)?/s, ''))
      if (value !== undefined) onPartial(toJson(value))
    }
    const [step] = await stream.steps
    if (!step) throw new TypeError('the answer broke off before its end')
    const finish = finishOf(step.finishReason, step.rawFinishReason)
    for (const written of writtenCalls.values()) refuseInexactNumbers(written, `A tool call of ${question.model}`)
    for (const warning of step.warnings ?? []) {
      const what =
        warning.type === 'other' ? warning.message : [warning.feature, warning.details].filter(Boolean).join(': ')
      context.warn(`${question.model} did not take a setting as given: ${what}`)
    }
    const whole = {
      text: step.text,
      finish,
      toolCalls: step.toolCalls.map(({ toolCallId, toolName, input }) => ({ id: toolCallId, name: toolName, input })),
      messages: step.response.messages.flatMap(echoOf),
      doubts: doubts.length > 0 ? doubts : undefined,
      model: step.response.modelId,
      usage,
    }
    reply = ReplySchema.parse(JSON.parse(JSON.stringify(whole)))
    return reply
  } finally {
    // A provider bills what it has written, also where the count never arrives.
    if (reply || usage.outputTokens) onUsage(usage, false)
    else if (isAccepted) {
      const outputTokens = estimateTokens(reasoning + text + [...writtenCalls.values()].join(''))
      onUsage({ ...usage, inputTokens: usage.inputTokens || estimateTokens(textOf(question)), outputTokens }, true)
    }
  }
}

function open(model: LanguageModel, question: Question, abortSignal: AbortSignal, onAccepted: Listener['onAccepted']) {
  const { system, schema, strict, temperature, topP, seed, maxTokens, logprobs, providerOptions = {} } = question
  const own = logprobs ? withLogprobs(providerOptions) : providerOptions
  const tools = question.tools.map(({ name, description, schema }) => [
    name,
    // The Responses API holds a tool to strict mode unless told not to, and so makes its optional arguments required.
    { description, inputSchema: jsonSchema(schema), ...(isResponses(model) && { strict: false }) },
  ])
  // OpenAI keeps every response unless told not to.
  const openai = { strictJsonSchema: strict, store: false, ...own.openai }
  const openaiCompatible = { strictJsonSchema: strict, ...own.openaiCompatible }
  const middleware: LanguageModelMiddleware = {
    specificationVersion: 'v3',
    // The SDK's own `output` option parses the whole answer again for every token.
    transformParams: async ({ params }) =>
      schema ? { ...params, responseFormat: { type: 'json', name: 'answer', schema } } : params,
    async wrapStream({ doStream }) {
      const result = await doStream()
      onAccepted(result.response?.headers ?? {})
      return result
    },
  }
  return streamText({
    model,
    system: system || undefined,
    messages: z.array(modelMessageSchema).parse(question.messages),
    tools: tools.length > 0 ? Object.fromEntries(tools) : undefined,
    temperature,
    topP,
    seed,
    maxOutputTokens: maxTokens,
    providerOptions: { ...own, openai, openaiCompatible, azure: { ...openai, ...own.azure } },
    maxRetries: 0,
    abortSignal,
    includeRawChunks: logprobs || /anthropic/.test(question.model),
    // By now the SDK has raised a model of an earlier version to its own.
    prepareStep: ({ model: resolved }) =>
      typeof resolved === 'string' || resolved.specificationVersion !== 'v3'
        ? undefined
        : { model: wrapLanguageModel({ model: resolved, middleware }) },
    // Errors come through the stream as well, and would otherwise be printed.
    onError: () => {},
  })
}

const isResponses = (model: LanguageModel): boolean =>
  typeof model !== 'string' && model.provider.endsWith('.responses')

/** Throws what a lost connection would, for any end but a known one. */
function finishOf(unified: string, raw: string | undefined): string {
  if (unified === 'other' && NORMAL_ENDS.has(raw?.toLowerCase() ?? '')) return 'stop'
  if (unified !== 'other' && unified !== 'error' && raw !== 'pause_turn') return unified
  throw new TypeError(raw ? `the answer ended with "${raw}"` : 'the answer broke off before its end')
}

function countsOf(
  { inputTokens, outputTokens, inputTokenDetails }: LanguageModelUsage,
  opening: TokenCounts,
): TokenCounts {
  const { cacheReadTokens, cacheWriteTokens } = inputTokenDetails
  return { ...opening, inputTokens, outputTokens, cachedInputTokens: cacheReadTokens, cacheWriteTokens }
}

/** Anthropic counts the prompt in its first event, which the SDK passes on only with the last. */
function openingCountsIn(event: unknown): TokenCounts | undefined {
  if (valueAt(event, ['type']) !== 'message_start') return undefined
  const count = (...path: string[]): number => Number(valueAt(event, ['message', 'usage', ...path]) ?? 0)
  const [cachedInputTokens, cacheWriteTokens] = [count('cache_read_input_tokens'), count('cache_creation_input_tokens')]
  return {
    inputTokens: count('input_tokens') + cachedInputTokens + cacheWriteTokens,
    cachedInputTokens,
    cacheWriteTokens,
    longCacheWriteTokens: count('cache_creation', 'ephemeral_1h_input_tokens') || undefined,
  }
}

/** A reply as it can be sent back. Anthropic refuses a text block that is only white space, even one that it wrote. */
function echoOf(message: ModelMessage): ModelMessage[] {
  if (message.role !== 'assistant') return []
  if (typeof message.content === 'string') return [message]
  const content = message.content.filter((part) => part.type !== 'text' || part.text.trim() !== '')
  return content.length > 0 ? [{ ...message, content }] : []
}
