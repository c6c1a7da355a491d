import { existsSync, readFileSync } from 'node:fs'
import { expect, test, vi } from 'vitest'
import { scratch, writeFiles } from '../../../test/support/scratch.js'
import { Bytes, defineType, JsonData, listOf, loadProject, run, Text, z } from '../../index.js'
import { defineProcessAgent } from '../public.js'

const PRELUDE = `const request = JSON.parse(require('fs').readFileSync(0, 'utf8')); const send = (message) => console.log(JSON.stringify(message));`
const program = (code, options = {}) =>
  defineProcessAgent({
    id: 'program',
    command: [process.execPath, '-e', PRELUDE + code],
    outputs: { out: JsonData },
    ...options,
  })

function isAlive(pid) {
  try {
    process.kill(pid, 0)
    // Where nothing reaps orphans, an ended process stays listed as a zombie.
    return !existsSync('/proc') || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'))
  } catch {
    return false
  }
}

test('values, bytes, params, quality and events cross the boundary', async () => {
  const When = defineType({ id: 'a/when', schema: z.codec(z.string(), z.number(), { decode: Number, encode: String }) })
  const agent = program(
    `send({ progress: 'half', fraction: 0.5 }); send({ event: 'seen', data: 1 }); send({ warning: 'assumed metric' }); console.log('debug')
     send({ outputs: { out: request, copies: request.inputs.files, none: null }, quality: { out: { confidence: 0.7 } }, usage: { costUsd: 0.5 } })`,
    {
      inputs: { text: Text, files: listOf(Bytes), when: When },
      outputs: { out: JsonData, copies: listOf(Bytes), none: { type: Text, required: false } },
      params: z.object({ size: z.number().default(3) }),
    },
  )
  const events = []
  const text = `苔 🌱\u2028${'x'.repeat(200_000)}`
  const result = await run(
    agent,
    { text, files: [Buffer.from([0, 255])], when: '07' },
    { onEvent: (event) => events.push(event) },
  )
  expect(result.error).toBeUndefined()
  expect(result.outputs.out.content).toMatchObject({
    protocol: 1,
    runId: result.runId,
    params: { size: 3 },
    inputs: { text, files: ['AP8='], when: '7' },
  })
  expect([...result.outputs.copies.content[0]]).toEqual([0, 255])
  expect([result.outputs.out.quality.confidence, result.usage.costUsd, result.outputs.none]).toEqual([
    0.7,
    0.5,
    undefined,
  ])
  expect(events.filter(({ type }) => type.startsWith('agent.'))).toMatchObject([
    { message: 'half', fraction: 0.5 },
    { name: 'seen' },
  ])
  expect(result.diagnostics.map(({ message }) => message).join()).toMatch(/assumed metric.*debug/)
})

test('a result with no line end is read', async () => {
  expect((await run(program(`process.stdout.write('{"outputs":{"out":1}}')`), {})).outputs.out?.content).toBe(1)
})

test.each([
  [
    `console.error('Traceback: boom'); process.exit(3)`,
    { code: 'process/failed', message: expect.stringMatching(/exited with 3:\nTraceback: boom/) },
  ],
  [`send({ outputs: { out: 1 } }); process.exitCode = 1`, { code: 'process/failed' }],
  [`send({ error: { message: 'No such plot', retryable: false } })`, { message: 'No such plot', retryable: false }],
  [`console.log('{"outputs": {"out": NaN}}')`, { code: 'process/no-result', hint: 'JSON has no NaN or Infinity.' }],
  [`send({ outputs: { ouT: 1 } })`, { code: 'slot/unknown', hint: 'Did you mean "out"?' }],
  [`send({ outputs: { out: 1 }, qualty: {} })`, { code: 'process/protocol' }],
  [`send({ outputs: {} })`, { code: 'output/missing' }],
])('%s fails with its cause', async (code, error) => {
  expect((await run(program(code), {})).error).toMatchObject(error)
})

test('text that is not base64 is no file, and a missing program is named', async () => {
  expect(
    (await run(program(`send({ outputs: { out: 'not base64!' } })`, { outputs: { out: Bytes } }), {})).error.message,
  ).toMatch(/base64/)
  const { error } = await run(program('', { command: ['python3 main.py'] }), {})
  expect(error).toMatchObject({ code: 'process/not-started', hint: expect.stringContaining('No shell') })
})

test('arguments reach the program as they are', async () => {
  const words = ['$(echo no)', 'a b', '*', '; echo no']
  const command = [process.execPath, '-e', `${PRELUDE} send({ outputs: { out: process.argv.slice(1) } })`, ...words]
  expect((await run(program('', { command }), {})).outputs.out.content).toEqual(words)
})

const SPAWN = `const child = require('child_process').spawn(process.execPath, ['-e', 'setInterval(() => {}, 1000)'], { stdio: 'inherit' });`

test('cancelling ends the program and its children, even one that ignores the request', async () => {
  const agent = program(
    `process.on('SIGTERM', () => {}); setInterval(() => {}, 1000); ${SPAWN} send({ event: 'pids', data: [process.pid, child.pid] })`,
  )
  const controller = new AbortController()
  let pids = []
  const onEvent = ({ name, data }) => {
    if (name !== 'pids') return
    pids = data
    controller.abort()
  }
  expect((await run(agent, {}, { signal: controller.signal, onEvent })).status).toBe('cancelled')
  await vi.waitFor(() => expect(pids.map(isAlive)).toEqual([false, false]), 20_000)
})

test('a child that is left running neither holds the step up nor outlives it', async () => {
  const { outputs } = await run(program(`${SPAWN} child.unref(); send({ outputs: { out: child.pid } })`), {})
  await vi.waitFor(() => expect(isAlive(outputs.out.content)).toBe(false), 20_000)
})

const folder = (settings, code) => ({
  'agents/lookup/agent.yaml': JSON.stringify({
    id: 'lookup',
    kind: 'process',
    process: { command: [process.execPath, 'agent.cjs'], ...settings },
    outputs: [{ name: 'out', type: 'data/json' }],
  }),
  'agents/lookup/agent.cjs': PRELUDE + code,
  'pipelines/p.yaml': 'steps: { a: { agent: lookup, cache: true } }\noutputs: { out: a.out }',
})

test('the cache watches the script and the declared files', async () => {
  const code = 'send({ outputs: { out: Math.random() } });'
  const root = scratch({ ...folder({ watch: ['data/*.txt'] }, code), 'agents/lookup/data/a.txt': 'a' })
  const seen = new Set()
  const runs = async (files) => {
    writeFiles(root, files)
    return seen.add((await (await loadProject(root)).run('p')).outputs.out.content).size
  }
  expect([await runs({}), await runs({ 'agents/lookup/notes.txt': '' })]).toEqual([1, 1])
  expect([
    await runs({ 'agents/lookup/data/b.txt': 'b' }),
    await runs({ 'agents/lookup/agent.cjs': `${PRELUDE + code};` }),
  ]).toEqual([2, 3])
})

test('a secret comes from .env, and stays out of the record and out of our own environment', async () => {
  const root = scratch({
    ...folder({ secrets: ['PLOT_CODE'] }, 'send({ error: "Refused " + process.env.PLOT_CODE })'),
    '.env': '\ufeff# keys\r\nexport PLOT_CODE="open-sesame"\r\n',
  })
  expect((await (await loadProject(root)).run('lookup')).error.message).toBe('Refused [redacted]')
  expect(process.env.PLOT_CODE).toBeUndefined()
})
