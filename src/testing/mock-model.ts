import type { LanguageModel } from 'ai'
import type { SdkModel } from '../agents/index.js'
import { SlotwiseError } from '../base/index.js'

type ModelV3 = Extract<LanguageModel, { specificationVersion: 'v3' }>
type CallOptions = Parameters<ModelV3['doStream']>[0]
type StreamPart = Awaited<ReturnType<ModelV3['doStream']>>['stream'] extends ReadableStream<infer Part> ? Part : never

/** What a model was asked. `text` is all the text of its messages, the system prompt first. */
export interface MockRequest {
  text: string
  tools: string[]
}

/** One turn of a model: text, a value to write as JSON, calls of tools, or an error to throw. */
export type MockReply = string | { json: unknown } | { calls: readonly { tool: string; input: unknown }[] } | Error

export interface MockModel extends SdkModel {
  /** Every request so far. */
  readonly requests: readonly MockRequest[]
}

/**
 * A model that gives scripted replies in order, and fails when it is asked once more. A function in the last place
 * answers all further requests. It needs no key and no network.
 *
 * @example
 * const model = mockModel({ calls: [{ tool: 'rates', input: { currency: 'JPY' } }] }, { json: { total: 31 } })
 */
export function mockModel(...script: (MockReply | ((request: MockRequest) => MockReply))[]): MockModel {
  const requests: MockRequest[] = []
  async function doStream({ prompt, tools = [] }: CallOptions): Promise<{ stream: ReadableStream<StreamPart> }> {
    const request = { text: prompt.flatMap(textsOf).join('\n\n'), tools: tools.map(({ name }) => name) }
    const turn = requests.push(request)
    const last = script.at(-1)
    const next = script[turn - 1] ?? (typeof last === 'function' ? last : undefined)
    if (next === undefined) throw new SlotwiseError('llm/rejected', `The mock model has no reply for request ${turn}.`)
    const reply = typeof next === 'function' ? next(request) : next
    if (reply instanceof Error) throw reply
    const parts = partsOf(reply, turn)
    const stream = new ReadableStream<StreamPart>({
      start(controller) {
        for (const part of parts) controller.enqueue(part)
        controller.close()
      },
    })
    return { stream }
  }
  const model = {
    specificationVersion: 'v3',
    provider: 'mock',
    modelId: 'scripted',
    supportedUrls: {},
    requests,
    doStream,
  }
  return model
}

function textsOf({ content }: CallOptions['prompt'][number]): string[] {
  if (typeof content === 'string') return [content]
  return content.flatMap((part) =>
    part.type === 'text' ? part.text : part.type === 'tool-result' ? JSON.stringify(part.output) : [],
  )
}

function partsOf(reply: Exclude<MockReply, Error>, turn: number): StreamPart[] {
  const finish = (unified: 'stop' | 'tool-calls'): StreamPart => ({
    type: 'finish',
    finishReason: { unified, raw: unified },
    usage: {
      inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
      outputTokens: { total: 0, text: 0, reasoning: 0 },
    },
  })
  if (typeof reply !== 'string' && 'calls' in reply) {
    const calls = reply.calls.map(
      ({ tool, input }, index): StreamPart => ({
        type: 'tool-call',
        toolCallId: `call_${turn}_${index}`,
        toolName: tool,
        input: JSON.stringify(input),
      }),
    )
    return [...calls, finish('tool-calls')]
  }
  if (typeof reply !== 'string' && !('json' in reply))
    throw new SlotwiseError('usage/call', `Reply ${turn} of the mock model is a bare value. Write it as { json: … }.`)
  const delta = typeof reply === 'string' ? reply : JSON.stringify(reply.json)
  return [
    { type: 'text-start', id: 'text' },
    { type: 'text-delta', id: 'text', delta },
    { type: 'text-end', id: 'text' },
    finish('stop'),
  ]
}
