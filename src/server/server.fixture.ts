import { request } from 'node:http'
import { onTestFinished } from 'vitest'
import { z } from 'zod'
import { scratch } from '../../test/support/scratch.js'
import { defineAgent, definePipeline, defineType, Text } from '../index.js'
import { serve } from './index.js'

/** A server on a free loopback port, with its runs in a temporary folder. It is closed when the test ends. */
export async function started(source, options = {}) {
  const dir = source.root ?? source.dir ?? scratch()
  const diagnostics = []
  const onDiagnostic = (found) => diagnostics.push(found)
  const server = await serve('workspace' in source ? source : { ...source, dir }, { port: 0, onDiagnostic, ...options })
  onTestFinished(() => server.close({ drainMs: 0 }))

  // Not fetch, which will not send a Host of the caller's choosing.
  const send = (method, path, body, headers = {}) =>
    new Promise((resolve, reject) => {
      const sent = body === undefined || typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body)
      const own = sent === undefined ? {} : { 'content-type': 'application/json' }
      const target = { host: '127.0.0.1', port: server.port, path, method, agent: false }
      request({ ...target, headers: { ...own, ...headers } }, async (response) => {
        const text = Buffer.concat(await response.toArray()).toString()
        const isJson = text !== '' && /json/.test(response.headers['content-type'] ?? '')
        resolve({
          status: response.statusCode,
          headers: response.headers,
          text,
          body: isJson ? JSON.parse(text) : text,
        })
      })
        .on('error', reject)
        .end(sent)
    })
  const get = (path, headers = {}) => send('GET', path, undefined, headers)
  const post = (path, body = {}, headers = {}) => send('POST', path, body, headers)
  return { server, dir, diagnostics, send, get, post }
}

function latch() {
  let open = (_value?) => {}
  const opened = new Promise((resolve) => {
    open = resolve
  })
  return { open, opened }
}

export const shout = defineAgent({
  id: 'shout',
  description: 'Says it loudly',
  inputs: { text: Text },
  outputs: { loud: Text },
  run({ text }, context) {
    if (text === 'burst') throw new Error('The pipe burst.')
    context.quality({ confidence: 0.9 })
    return { loud: text.toUpperCase() }
  },
})

const Loan = defineType({
  id: 'library/loan',
  schema: z.discriminatedUnion('op', [
    z.object({ op: z.literal('lend'), days: z.int() }),
    z.object({ op: z.literal('return'), damaged: z.boolean() }),
  ]),
})

export const desk = defineAgent({
  id: 'desk',
  inputs: { request: Loan },
  outputs: { receipt: defineType({ id: 'library/receipt', schema: z.object({ op: z.string() }) }) },
  run: ({ request }) => ({ receipt: { op: request.op } }),
})

/** Shouts, waits for a person, and shouts again. */
export const signed = definePipeline({
  id: 'signed',
  inputs: { draft: Text },
  steps: {
    first: { agent: shout, in: { text: 'inputs.draft' } },
    sign: { agent: shout, in: { text: 'first.loud' }, approve: true },
  },
  outputs: { final: 'sign.loud' },
})

/** An agent that works until the test releases it. */
export function held(id = 'held') {
  const [begun, released, aborted] = [latch(), latch(), latch()]
  const calls = []
  const agent = defineAgent({
    id,
    inputs: { job: Text },
    outputs: { done: Text },
    async run({ job }, { signal, progress }) {
      calls.push(job)
      signal.addEventListener('abort', aborted.open)
      progress('holding')
      begun.open()
      await released.opened
      return { done: job }
    },
  })
  return { agent, calls, begun: begun.opened, aborted: aborted.opened, release: released.open }
}

export const eventsIn = (text) => [...text.matchAll(/^data: (.*)$/gm)].map(([, data]) => JSON.parse(data))
