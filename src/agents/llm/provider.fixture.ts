import { json } from 'node:stream/consumers'
import { onTestFinished, vi } from 'vitest'
import { listen, sendJson } from '../common/server.fixture.js'
import { anthropicFaults, openaiFaults } from './provider-rules.fixture.js'

export const KEY = 'sk-loopback-0123456789'

/**
 * A provider on loopback that speaks OpenAI's and Anthropic's streaming APIs and enforces their rules.
 * Each reply is `{ json | text | refusal | calls | status | midStream | breakOff | hang }`, or a function of the request that gives one.
 */
export async function provider(...replies) {
  const requests = []
  const { url } = await listen(async (request, response) => {
    const body = await json(request)
    requests.push(body)
    const isAnthropic = request.url === '/v1/messages'
    const fail = (status, message, code, headers) =>
      sendJson(response, status, { type: 'error', error: { type: 'api_error', message, code } }, headers)
    const key = isAnthropic ? request.headers['x-api-key'] : request.headers.authorization?.replace('Bearer ', '')
    if (key !== KEY) return fail(401, `Incorrect API key provided: ${key}`)
    const [fault] = faultsOf(body, isAnthropic)
    if (fault) return fail(400, fault)
    const next = replies.length > 1 ? replies.shift() : replies[0]
    const reply = typeof next === 'function' ? next(body) : next
    if (reply.status) return fail(reply.status, reply.message ?? 'Try later', reply.code, reply.headers)
    response.writeHead(200, { 'content-type': 'text/event-stream', ...reply.headers })
    const text = reply.text ?? reply.refusal ?? (reply.json === undefined ? '' : JSON.stringify(reply.json))
    const events = (isAnthropic ? anthropicEvents : openaiEvents)(reply, text.match(/.{1,8}/gs) ?? [], body.model)
    if (reply.midStream) events.splice(3, Infinity, { type: 'error', error: reply.midStream })
    for (const event of reply.breakOff || reply.hang ? events.slice(0, 3) : events)
      response.write(`data: ${JSON.stringify(event)}\n\n`)
    if (reply.hang) response.on('close', reply.hang)
    else response.end()
  })
  vi.stubEnv('LOOPBACK_KEY', KEY)
  onTestFinished(() => vi.unstubAllEnvs())
  const at = { baseUrl: `${url}/v1`, apiKeyEnv: 'LOOPBACK_KEY' }
  return {
    requests,
    openai: { ...at, model: 'openai/gpt-4.1' },
    anthropic: { ...at, model: 'anthropic/claude-sonnet-4-6' },
    compatible: { ...at, model: 'openai-compatible/local' },
  }
}

function faultsOf({ response_format, output_config, tools = [], messages, max_tokens }, isAnthropic) {
  const asked = response_format?.json_schema
  const calls = messages.flatMap((each) => [
    ...(each.tool_calls ?? []),
    ...[each.content].flat().filter((part) => part?.type === 'tool_use'),
  ])
  const answered = messages.flatMap((each) => [
    each.tool_call_id,
    ...[each.content].flat().map((part) => part?.tool_use_id),
  ])
  return [
    ...(asked?.strict ? openaiFaults(asked.schema) : []),
    ...(output_config?.format ? anthropicFaults(output_config.format.schema) : []),
    isAnthropic && !max_tokens && 'max_tokens is required',
    isAnthropic &&
      messages.some(({ content }) => content.length === 0 || content.some((part) => part.text?.trim() === '')) &&
      'content must not be empty',
    calls.some(({ id }) => !answered.includes(id)) && 'a tool call has no result',
    ...tools.flatMap((tool) => [
      !/^[\w-]{1,64}$/.test(tool.name ?? tool.function.name) && 'bad tool name',
      (tool.input_schema ?? tool.function.parameters).type !== 'object' && "a tool's schema must be an object",
    ]),
  ].filter(Boolean)
}

function openaiEvents({ refusal, calls, cutOff, finish, logprobOf, promptTokens = 100 }, pieces, model) {
  const logprobsOf = (token) => ({ content: [{ token, logprob: logprobOf(token), top_logprobs: [] }] })
  const chunk = (delta, finish_reason = null) => ({
    id: 'c',
    model: `${model}-0414`,
    choices: [{ index: 0, delta, finish_reason, logprobs: delta.content && logprobOf && logprobsOf(delta.content) }],
  })
  const call = ([name, input], index) => ({
    index,
    id: `call_${index}`,
    type: 'function',
    function: { name, arguments: JSON.stringify(input) },
  })
  return [
    chunk({ role: 'assistant' }),
    ...pieces.map((piece) => chunk(refusal ? { refusal: piece } : { content: piece })),
    ...(calls ? [chunk({ tool_calls: calls.map(call) })] : []),
    chunk({}, finish ?? (cutOff ? 'length' : calls ? 'tool_calls' : 'stop')),
    { id: 'c', choices: [], usage: { prompt_tokens: promptTokens, completion_tokens: 20, total_tokens: 120 } },
  ]
}

function anthropicEvents({ refusal, calls = [], cutOff, finish, usage }, pieces, model) {
  const block = (index, content_block, deltas) => [
    { type: 'content_block_start', index, content_block },
    ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
    { type: 'content_block_stop', index },
  ]
  const stop_reason =
    finish ?? (refusal ? 'refusal' : cutOff ? 'max_tokens' : calls.length > 0 ? 'tool_use' : 'end_turn')
  return [
    { type: 'message_start', message: { id: 'm', model, role: 'assistant', usage: { input_tokens: 100, ...usage } } },
    ...block(
      0,
      { type: 'text', text: '' },
      pieces.map((text) => ({ type: 'text_delta', text })),
    ),
    ...calls.flatMap(([name, input], index) =>
      block(index + 1, { type: 'tool_use', id: `call_${index}`, name, input: {} }, [
        { type: 'input_json_delta', partial_json: JSON.stringify(input) },
      ]),
    ),
    { type: 'message_delta', delta: { stop_reason }, usage: { output_tokens: 20 } },
    { type: 'message_stop' },
  ]
}
