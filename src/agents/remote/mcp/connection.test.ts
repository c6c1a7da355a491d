// What servers and gateways do that the official server never does.
import { json } from 'node:stream/consumers'
import { describe, expect, onTestFinished, test } from 'vitest'
import { run, Text } from '../../../index.js'
import { listen, sendJson } from '../../common/server.fixture.js'
import { Variables } from '../../common/variables.js'
import { defineMcpAgent } from '../../public.js'
import { listTools } from './index.js'

const TOOL = { name: 'ping', inputSchema: { type: 'object' } }
const PONG = { content: [{ type: 'text', text: 'pong' }] }
const [OLD, NEW] = ['2025-11-25', '2026-07-28']

/** `call` gives a result, or answers by itself. */
async function server(version, call, page = { tools: [TOOL] }) {
  const capabilities = { tools: {} }
  const serverInfo = { name: 'raw', version: '1' }
  let sessions = 0
  const { url } = await listen(async (request, response) => {
    if (request.method !== 'POST') return response.writeHead(405).end()
    const { id, method } = await json(request)
    const marks = version === NEW && { resultType: 'complete', ttlMs: 0, cacheScope: 'private' }
    const answer = (result, headers?) =>
      sendJson(response, 200, { jsonrpc: '2.0', id, result: { ...marks, ...result } }, headers)
    if (id === undefined) return response.writeHead(202).end()
    if (method === 'server/discover' && version === NEW)
      return answer({ supportedVersions: [NEW], capabilities, serverInfo })
    if (method === 'initialize')
      return answer({ protocolVersion: OLD, capabilities, serverInfo }, { 'mcp-session-id': ++sessions })
    if (method === 'tools/list') return answer(page)
    if (method !== 'tools/call') return sendJson(response, 400, {})
    const result = await call(response, request)
    if (!response.headersSent) answer(result)
  })
  return url
}

const ping = (url) => run(defineMcpAgent({ id: 'ping', tool: 'ping', url, outputs: { text: Text } }), {})
const stream = (response) => response.writeHead(200, { 'content-type': 'text/event-stream' })

describe.each([OLD, NEW])('in version %s', (version) => {
  test.each([
    ['a stream that ends with no answer', (response) => stream(response).end(), { code: 'remote/unreachable' }],
    [
      'a stream that is cut',
      (response) => stream(response).write(': a\n\n', () => response.destroy()),
      { code: 'remote/unreachable' },
    ],
    ['a 429', (response) => sendJson(response, 429, {}, { 'retry-after': '7' }), { retryAfterMs: 7000 }],
    [
      'a token that lacks a scope',
      (response) => sendJson(response, 403, {}, { 'www-authenticate': 'Bearer error="insufficient_scope", scope="a"' }),
      { code: 'remote/unauthorized', retryable: false },
    ],
    ['a result that is not one', () => ({ content: 'pong' }), { code: 'remote/protocol', retryable: false }],
  ])('%s fails with its cause', async (_, call, error) => {
    expect((await ping(await server(version, call))).error).toMatchObject(error)
  })

  test('an empty cursor that leads back to the start gives no tool twice', async () => {
    const url = await server(version, () => PONG, { tools: [TOOL], nextCursor: '' })
    const access = { root: '.', variables: new Variables('.'), signal: new AbortController().signal }
    expect((await listTools({ url }, access)).tools).toEqual([TOOL])
  })
})

test('a call whose session has ended is made in a new one', async () => {
  const url = await server(OLD, (response, { headers }) =>
    headers['mcp-session-id'] === '1' ? sendJson(response, 404, {}) : PONG,
  )
  expect((await ping(url)).outputs.text?.content).toBe('pong')
})

test('a tool that asks back is not tried again', async () => {
  const params = { mode: 'form', message: 'Sure?', requestedSchema: { type: 'object', properties: {} } }
  const url = await server(NEW, () => ({
    resultType: 'input_required',
    inputRequests: { a: { method: 'elicitation/create', params } },
  }))
  expect((await ping(url)).error).toMatchObject({ code: 'remote/needs-input', retryable: false })
})

test('a call may be silent for longer than fetch would wait', async () => {
  const key = Symbol.for('undici.globalDispatcher.1')
  const silent = await listen(() => {})
  new Headers()
  const usual = globalThis[key]
  globalThis[key] = new usual.constructor({ headersTimeout: 1 })
  onTestFinished(() => void Reflect.set(globalThis, key, usual))
  const giveUp = () => fetch(silent.url).catch(({ cause }) => cause.code)
  const url = await server(OLD, async () => ({ content: [{ type: 'text', text: await giveUp() }] }))
  expect((await ping(url)).outputs.text?.content).toBe('UND_ERR_HEADERS_TIMEOUT')
})
