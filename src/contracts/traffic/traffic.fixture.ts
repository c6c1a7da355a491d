import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'
import { onTestFinished } from 'vitest'
import { formatYaml } from '../../base/index.js'
import { loadSpec, mockContract } from '../index.js'

export const json = (schema, rest = {}) => ({ content: { 'application/json': { schema, ...rest } } })
export const ok = (schema, rest = {}) => ({ 200: { description: 'Fine', ...json(schema, rest) } })
const ref = (name) => ({ $ref: `#/components/schemas/${name}` })
export const record = (properties, required = Object.keys(properties)) => ({ type: 'object', required, properties })
export const api = (paths, rest = {}) => ({
  openapi: '3.1.0',
  info: { title: 'API', version: '1.0.0' },
  paths,
  ...rest,
})

const petId = { name: 'petId', in: 'path', required: true, schema: { type: 'integer', minimum: 1 } }
const missing = { 404: { description: 'No such pet', ...json(record({ message: { type: 'string' } })) } }

export const PETS = api(
  {
    '/pets': {
      get: {
        operationId: 'listPets',
        parameters: [
          { name: 'limit', in: 'query', schema: { type: 'integer', maximum: 50, default: 20 } },
          { name: 'kind', in: 'query', schema: { enum: ['cat', 'dog'] } },
        ],
        responses: {
          200: {
            description: 'Pets',
            headers: { 'X-Total': { required: true, schema: { type: 'integer' } } },
            ...json({ type: 'array', items: ref('Pet') }),
          },
          400: { description: 'Bad' },
        },
      },
      post: {
        security: [{ bearer: [] }],
        requestBody: { required: true, ...json(ref('Pet')) },
        responses: { 201: { description: 'Made', ...json(ref('Pet')) }, 400: { description: 'Bad' } },
      },
    },
    '/pets/{petId}': {
      parameters: [petId],
      get: { operationId: 'getPet', responses: { ...ok(ref('Pet')), ...missing } },
      delete: { responses: { 204: { description: 'Gone' }, ...missing } },
    },
  },
  {
    components: {
      securitySchemes: { bearer: { type: 'http', scheme: 'bearer' } },
      schemas: {
        Pet: record(
          {
            id: { type: 'integer', readOnly: true },
            name: { type: 'string', minLength: 1, examples: ['Moss'] },
            kind: { type: 'string', enum: ['cat', 'dog'] },
            born: { type: 'string', format: 'date' },
            secret: { type: 'string', writeOnly: true },
          },
          ['id', 'name', 'kind'],
        ),
      },
    },
  },
)

export const specOf = (document, name = 'api.yaml') =>
  loadSpec(name, { read: () => (typeof document === 'string' ? document : formatYaml(document)) })

export async function mocked(specs, options = {}) {
  const mock = await mockContract(specs, options)
  onTestFinished(() => mock.close())
  const call = async (path, { body, headers, ...rest } = {}) => {
    const isData = body?.constructor === Object || Array.isArray(body)
    const response = await fetch(mock.url + path, {
      method: body === undefined ? 'GET' : 'POST',
      headers: { ...(isData && { 'content-type': 'application/json' }), ...headers },
      body: isData ? JSON.stringify(body) : body,
      ...rest,
    })
    const raw = await response.text()
    const isJson = raw && /json/.test(response.headers.get('content-type'))
    return { status: response.status, headers: response.headers, body: isJson ? JSON.parse(raw) : raw }
  }
  return { ...mock, call }
}

/** A provider on loopback. `answer` gives `{ status, headers, body }` or, with `raw`, the bytes themselves. */
export async function provider(answer) {
  const seen = []
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request
    const received = { line: `${method} ${url}`, method, url, headers, body: await text(request) }
    seen.push(received)
    const reply = await answer(received, response)
    if (!reply) return
    const { status = 200, body, raw = JSON.stringify(body) } = reply
    response.writeHead(status, { ...(raw && { 'content-type': 'application/json' }), ...reply.headers }).end(raw)
  }).listen(0, '127.0.0.1')
  await once(server, 'listening')
  const close = () => new Promise((done) => server.close(done).closeAllConnections())
  onTestFinished(close)
  return { url: `http://127.0.0.1:${server.address().port}`, seen, close }
}

export const MOSS = { id: 41, name: 'Moss', kind: 'cat' }

/** A provider that keeps to PETS. */
export function pets({ method, url }) {
  const [path] = url.split('?')
  if (method === 'POST') return { status: 201, body: { ...MOSS, id: 42 } }
  if (path === '/pets') return { body: [MOSS], headers: { 'x-total': '1' } }
  if (!/^\/pets\/4[12]$/.test(path)) return { status: 404, body: { message: 'No such pet' } }
  return method === 'DELETE' ? { status: 204 } : { body: MOSS }
}

/** Starts a server as a child process, and gives the first loopback address that it prints. */
export function started(args, options = {}) {
  const child = spawn(process.execPath, args, options)
  onTestFinished(() => void child.kill())
  let output = ''
  return new Promise((resolve, reject) => {
    child.stderr.resume()
    child.on('exit', (code) => reject(new Error(`It ended with ${code}: ${output}`)))
    child.stdout.on('data', (chunk) => {
      output += chunk
      const url = /(?:listening on|Mocking on|"url":) "?(http:\/\/127\.0\.0\.1:\d+)/.exec(output)?.[1]
      if (url) resolve({ url, child })
    })
  })
}

export const messages = ({ diagnostics }) => diagnostics.map(({ severity, message }) => `${severity}: ${message}`)
export const outcomes = ({ checks }) => Object.fromEntries(checks.map(({ subject, outcome }) => [subject, outcome]))
