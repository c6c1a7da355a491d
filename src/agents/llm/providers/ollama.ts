// Ollama's own chat API. Its OpenAI-compatible one cannot set the context, and cuts a longer prompt without a word.
import { randomUUID } from 'node:crypto'
import { createInterface } from 'node:readline'
import { Readable } from 'node:stream'
import { APICallError } from 'ai'
import { z } from 'zod'
import { httpFetch, isRecord, refuseInexactNumbers } from '../../../base/index.js'
import { failure } from '../../common/adapter.js'
import type { CallOptions, ModelV3, StreamPart } from './sdk-types.js'
import { streamingModel } from './versions.js'

const DEFAULT_CONTEXT = 4096
const ROOM_FOR_AN_ANSWER = 2048
const TOKENS_FOR_A_PICTURE = 2048
const BYTES_FOR_A_TOKEN = 3

const ChunkSchema = z.object({
  error: z.string().optional(),
  model: z.string().optional(),
  message: z
    .object({
      content: z.string().optional(),
      thinking: z.string().optional(),
      tool_calls: z
        .array(
          z.object({ id: z.string().optional(), function: z.object({ name: z.string(), arguments: z.unknown() }) }),
        )
        .nullish(),
    })
    .optional(),
  done: z.boolean().optional(),
  done_reason: z.string().optional(),
  prompt_eval_count: z.number().optional(),
  eval_count: z.number().optional(),
  logprobs: z.unknown().optional(),
})

interface Message {
  role: string
  content: string
  images?: string[]
  thinking?: string
  tool_calls?: object[]
  tool_name?: string
  tool_call_id?: string
}

interface Server {
  baseURL: string
  apiKey: string | undefined
  headers: Record<string, string>
}

/** The context that each model was last given. Every change loads the model again, so it never shrinks. */
const contexts = new Map<string, number>()

export function ollamaModel(modelId: string, server: Server): ModelV3 {
  const url = `${server.baseURL.replace(/(\/v1|\/api)?\/*$/, '')}/api/chat`
  const key = `${url} ${modelId}`
  const authorization = server.apiKey ? { authorization: `Bearer ${server.apiKey}` } : undefined
  const headers = { 'content-type': 'application/json', ...authorization, ...server.headers }
  return streamingModel('ollama', modelId, async (call) => {
    const request = requestOf(modelId, call)
    const { least, most } = contextNeededFor(request, call.maxOutputTokens)
    const own = request.options.num_ctx
    let context = typeof own === 'number' ? own : Math.max(contexts.get(key) ?? 0, 2 ** Math.ceil(Math.log2(least)))
    for (; ; context = Math.max(context, DEFAULT_CONTEXT) * 2) {
      const num_ctx = own ?? (context > DEFAULT_CONTEXT ? context : undefined)
      const body = JSON.stringify({ ...request, options: { ...request.options, num_ctx } })
      const response = await httpFetch(url, { method: 'POST', headers, body, signal: call.abortSignal })
      const responseHeaders = Object.fromEntries(response.headers)
      if (response.ok && response.body) {
        if (own === undefined && context > DEFAULT_CONTEXT) contexts.set(key, context)
        const lines = createInterface({ input: Readable.from(response.body), crlfDelay: Number.POSITIVE_INFINITY })
        return { stream: streamOf(partsOf(lines[Symbol.asyncIterator]())), response: { headers: responseHeaders } }
      }
      const responseBody = await response.text()
      if (!/exceeds the (available )?context/.test(responseBody)) {
        const facts = { url, requestBodyValues: {}, statusCode: response.status, responseHeaders, responseBody }
        throw new APICallError({ ...facts, message: responseBody || response.statusText })
      }
      if (own !== undefined || context >= most)
        throw failure('llm/prompt-too-long', `The prompt does not fit the context of ollama/${modelId}.`, {
          retryable: false,
          hint:
            own === undefined ? 'Send less, or use a model with a longer context.' : 'Raise num_ctx, or leave it out.',
        })
    }
  })
}

function requestOf(model: string, call: CallOptions) {
  const { options, reasoningEffort, ...others } = call.providerOptions?.ollama ?? {}
  const { temperature, topP: top_p, seed, maxOutputTokens: num_predict, responseFormat } = call
  const tools = call.tools?.flatMap((tool) =>
    tool.type === 'function'
      ? { type: 'function', function: { name: tool.name, description: tool.description, parameters: tool.inputSchema } }
      : [],
  )
  const allOptions: Record<string, unknown> = {
    temperature,
    top_p,
    seed,
    num_predict,
    ...(isRecord(options) && options),
  }
  return {
    model,
    messages: call.prompt.flatMap(messagesOf),
    tools,
    format: responseFormat?.type === 'json' ? responseFormat.schema : undefined,
    think: reasoningEffort === 'none' ? false : reasoningEffort,
    // Without these it drops the start of the prompt, to fit it in or to make room for the answer.
    truncate: false,
    shift: false,
    ...others,
    options: allOptions,
  }
}

/** A likely number of tokens, and one that no tokenizer exceeds. */
function contextNeededFor(
  { messages, tools }: { messages: Message[]; tools: unknown },
  answer = ROOM_FOR_AN_ANSWER,
): { least: number; most: number } {
  const bytes = Buffer.byteLength(JSON.stringify([messages.map(({ images: _, ...rest }) => rest), tools]))
  const rest = answer + messages.flatMap(({ images = [] }) => images).length * TOKENS_FOR_A_PICTURE
  return { least: bytes / BYTES_FOR_A_TOKEN + rest, most: bytes + 4 * rest }
}

function messagesOf({ role, content }: CallOptions['prompt'][number]): Message[] {
  if (typeof content === 'string') return [{ role, content }]
  const message: Message = { role, content: '' }
  const results: Message[] = []
  for (const part of content) {
    if (part.type === 'text') message.content += (message.content && '\n') + part.text
    else if (part.type === 'reasoning') message.thinking = (message.thinking ?? '') + part.text
    else if (part.type === 'tool-call') {
      const called = {
        id: part.toolCallId,
        function: { name: part.toolName, arguments: isRecord(part.input) ? part.input : {} },
      }
      message.tool_calls = [...(message.tool_calls ?? []), called]
    } else if (part.type === 'tool-result') {
      const value = 'value' in part.output ? part.output.value : part.output
      const text = typeof value === 'string' ? value : JSON.stringify(value)
      results.push({ role: 'tool', content: text, tool_name: part.toolName, tool_call_id: part.toolCallId })
    } else if (part.type === 'file') {
      if (!part.mediaType.startsWith('image/'))
        throw failure('llm/rejected', `Ollama takes no file of ${part.mediaType}.`, { retryable: false })
      const data = part.data instanceof Uint8Array ? Buffer.from(part.data).toString('base64') : String(part.data)
      message.images = [...(message.images ?? []), data]
    }
  }
  return role === 'tool' ? results : [message]
}

async function* partsOf(lines: AsyncIterable<string>): AsyncGenerator<StreamPart> {
  yield { type: 'reasoning-start', id: 'thinking' }
  yield { type: 'text-start', id: 'text' }
  for await (const line of lines) {
    if (!line.trim()) continue
    const { error, message, model, done, done_reason: raw, logprobs, ...counts } = ChunkSchema.parse(parseLine(line))
    yield { type: 'raw', rawValue: { logprobs } }
    if (error) yield { type: 'error', error: { message: error } }
    if (message?.thinking) yield { type: 'reasoning-delta', id: 'thinking', delta: message.thinking }
    if (message?.content) yield { type: 'text-delta', id: 'text', delta: message.content }
    for (const { id = randomUUID(), function: called } of message?.tool_calls ?? []) {
      refuseInexactNumbers(line, `A tool call of ollama/${model}`)
      yield { type: 'tool-call', toolCallId: id, toolName: called.name, input: JSON.stringify(called.arguments ?? {}) }
    }
    if (!done) continue
    yield { type: 'reasoning-end', id: 'thinking' }
    yield { type: 'text-end', id: 'text' }
    yield { type: 'response-metadata', modelId: model }
    const [input, output] = [counts.prompt_eval_count, counts.eval_count]
    yield {
      type: 'finish',
      finishReason: { unified: raw === 'stop' || raw === 'length' ? raw : 'other', raw },
      usage: {
        inputTokens: { total: input, noCache: input, cacheRead: undefined, cacheWrite: undefined },
        outputTokens: { total: output, text: output, reasoning: undefined },
      },
    }
  }
}

function parseLine(line: string): unknown {
  try {
    return JSON.parse(line)
  } catch {
    return { error: 'a line of its answer is not JSON' }
  }
}

function streamOf(parts: AsyncGenerator<StreamPart>): ReadableStream<StreamPart> {
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await parts.next()
      if (done) controller.close()
      else controller.enqueue(value)
    },
    cancel: () => void parts.return(undefined),
  })
}
