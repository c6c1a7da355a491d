import { createServer } from 'node:http'
import express from 'express'
import { Hono } from 'hono'
import { expect, onTestFinished, test, vi } from 'vitest'
import { defineAgent, definePipeline, Text } from '../index.js'
import { MemoryStore } from '../stores/index.js'
import { createHandler } from './index.js'
import { shout } from './server.fixture.js'

const signed = definePipeline({
  id: 'signed',
  inputs: { text: Text },
  steps: { shout: { agent: shout, in: { text: 'inputs.text' }, approve: true } },
  outputs: { loud: 'shout.loud' },
})

function handlerOf(options, agents = []) {
  const handler = createHandler({ pipelines: [signed], agents, store: new MemoryStore() }, options)
  onTestFinished(() => handler.close({ drainMs: 0 }))
  return handler
}
const post = (body, headers = {}) => ({
  method: 'POST',
  body: JSON.stringify(body),
  headers: { 'content-type': 'application/json', ...headers },
})

test('in Hono, behind its sign-in, an approval is put down to the user', async () => {
  const handler = handlerOf({ basePath: '/api/flows', authenticate: (request) => request.headers.get('x-user') })
  const app = new Hono().mount('/api/flows', handler)
  const call = (path, init) => app.request(`https://shop.example.com${path}`, init)
  const start = '/api/flows/v1/agents/signed/runs'
  expect([(await call(start, post({}))).status, (await call('/api/flows/readyz')).status]).toEqual([401, 200])

  const started = await call(start, post({ inputs: { text: 'a' } }, { 'x-user': 'ann', accept: 'text/event-stream' }))
  expect(await started.text()).toContain('slotwise.step.waiting')
  const approvals = `${started.headers.get('location')}/approvals`
  const answer = { step: 'shout', approved: true, by: 'the boss' }
  expect((await call(approvals, post(answer, { 'x-user': 'bob', origin: 'https://other.example.com' }))).status).toBe(
    403,
  )
  const { outputs, diagnostics } = await (await call(approvals, post(answer, { 'x-user': 'bob' }))).json()
  expect([outputs.loud.content, diagnostics[0].message]).toEqual(['A', 'shout was approved by bob.'])
})

test('with no sign-in it answers only to a loopback name', async () => {
  const handler = handlerOf()
  expect((await handler(new Request('http://localhost/v1/runs'))).status).toBe(200)
  expect((await handler(new Request('https://shop.example.com/v1/runs'))).status).toBe(403)
})

test('as a listener it takes large bodies and forms, and a caller that leaves cancels its call', async () => {
  let signal: AbortSignal | undefined
  const hang = defineAgent({ id: 'hang', run: (_, context) => new Promise(() => (signal = context.signal)) })
  const server = createServer(handlerOf({ maxBodyBytes: 3_000_000 }, [hang]).listener)
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve))
  onTestFinished(() => void server.close())
  const url = `http://127.0.0.1:${server.address().port}/v1/agents`

  const text = 'a'.repeat(2_000_000)
  expect((await (await fetch(`${url}/shout/invoke`, post({ inputs: { text } }))).json()).outputs.loud).toHaveLength(
    text.length,
  )
  expect((await fetch(`${url}/shout/invoke`, post({ inputs: { text: text + text } }))).status).toBe(413)
  const body = new FormData()
  body.set('text', new File(['b'], 'b.txt'))
  expect((await (await fetch(`${url}/shout/runs`, { method: 'POST', body })).json()).outputs.loud.content).toBe('B')

  const leave = new AbortController()
  fetch(`${url}/hang/invoke`, { ...post({ inputs: {} }), signal: leave.signal }).catch(() => {})
  await vi.waitFor(() => expect(signal).toBeDefined(), 10_000)
  leave.abort()
  await vi.waitFor(() => expect(signal.aborted).toBe(true), 10_000)
})

/** An Express application that `mount` has set up, and a function that starts a run in it. */
async function expressWith(mount) {
  const app = express()
  mount(app)
  const server = await new Promise((resolve) => {
    const listening = app.listen(0, '127.0.0.1', () => resolve(listening))
  })
  onTestFinished(() => void server.close())
  return (path, body = { inputs: { text: 'a' } }) =>
    fetch(`http://127.0.0.1:${server.address().port}${path}`, post(body))
}

test('in Express it knows where it is mounted, and its sign-in sees what middleware has set', async () => {
  const handler = handlerOf({ authenticate: (_, incoming) => incoming.user })
  const signIn = (request, _, next) => next(void Object.assign(request, { user: 'ann' }))
  const call = await expressWith((app) => app.use('/v1', signIn, handler.listener).use('/out', handler.listener))
  expect((await call('/out/v1/agents/signed/runs')).status).toBe(401)
  const location = (await call('/v1/v1/agents/signed/runs')).headers.get('location')
  expect(location).toMatch(/^\/v1\/v1\/runs\//)
  const { diagnostics } = await (await call(`${location}/approvals`, { step: 'shout', approved: true })).json()
  expect(diagnostics[0].message).toBe('shout was approved by ann.')
})

test('in Express, each slip in mounting it is named at once', async () => {
  const log = vi.spyOn(console, 'error').mockImplementation(() => {})
  const call = await expressWith((app) =>
    app
      .use('/bare', handlerOf())
      .use('/record', handlerOf({ authenticate: () => ({ id: 7 }) }).listener)
      .use('/parsed', express.json(), handlerOf().listener),
  )
  const textAt = async (path) => {
    const response = await call(`${path}/v1/agents/signed/runs`)
    expect(response.status).toBe(500)
    return response.text()
  }
  expect(await textAt('/bare')).toContain('mount handler.listener')
  expect(await textAt('/parsed')).toContain('before express.json()')
  expect(await textAt('/record')).toContain('Its log has the cause')
  expect(log).toHaveBeenCalledWith(expect.stringContaining("must give the caller's name as a string"))
})

test('a project that was not awaited is refused, and a store is shown its place', () => {
  expect(() => createHandler(Promise.resolve({}))).toThrow('was given a promise')
  expect(() => createHandler('.')).toThrow('was given "."')
  const hint = expect.stringContaining("loadProject('.', { store })")
  expect(() => createHandler({}, { store: 'runs' })).toThrow(expect.objectContaining({ hint }))
})
