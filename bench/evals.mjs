// An eval of 500 cases against a mock model, beside promptfoo: the same cases, server, Node and eight calls at once.
// The mock answers at once, or after LATENCY_MS, so what is timed is each tool's own work. The median of three is given.
// Usage: node bench/evals.mjs, on Node 22.22 or later, which promptfoo needs.
import { execFile, execSync } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { loadavg, tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { json } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import '../scripts/setup.mjs'

const { CASES = 500, LATENCY_MS = 0 } = process.env
const AT_ONCE = 8
const peers = fileURLToPath(new URL('evals', import.meta.url))
if (!existsSync(join(peers, 'node_modules'))) execSync('npm install --ignore-scripts --no-package-lock', { cwd: peers })

let calls = 0
/** It names the total of a bill, and gets every tenth one wrong. */
const server = createServer(async (request, response) => {
  const { messages, stream } = await json(request)
  calls++
  const total = Number(/Total: (\d+)/.exec(JSON.stringify(messages))[1])
  const message = { role: 'assistant', content: JSON.stringify({ total: total % 10 === 0 ? -1 : total }) }
  const reply = {
    choices: [{ index: 0, [stream ? 'delta' : 'message']: message, finish_reason: 'stop' }],
    usage: { prompt_tokens: 60, completion_tokens: 6, total_tokens: 66 },
  }
  await sleep(Number(LATENCY_MS))
  response.writeHead(200, { 'content-type': stream ? 'text/event-stream' : 'application/json' })
  response.end(stream ? `data: ${JSON.stringify(reply)}\n\n` : JSON.stringify(reply))
}).listen(0, '127.0.0.1')
await once(server, 'listening')
const baseUrl = `http://127.0.0.1:${server.address().port}/v1`

const bills = Array.from({ length: Number(CASES) }, (_, total) => ({ text: `Corner Shop. Total: ${total}`, total }))
const TOOLS = {
  Slotwise: {
    files: {
      'types/bill.schema.json': { type: 'object', properties: { total: { type: 'number' } }, required: ['total'] },
      'types/bill.type.yaml': {
        id: 'shop/bill',
        format: { mimeType: 'application/json', schemaUri: 'types/bill.schema.json' },
      },
      'agents/till/agent.yaml': {
        id: 'till',
        kind: 'llm',
        llm: { model: 'openai-compatible/mock', baseUrl, prompt: 'Give the total of: {{text}}' },
        inputs: [{ name: 'text', types: ['document/text'] }],
        outputs: [{ name: 'bill', type: 'shop/bill' }],
      },
      'evals/bills.yaml': { target: 'till', cases: 'bills.json' },
      'evals/bills.json': bills.map(({ text, total }) => ({ inputs: { text }, outputs: { bill: { total } } })),
    },
    command: [fileURLToPath(new URL('../dist/cli.js', import.meta.url)), 'eval', 'bills', '--concurrency', AT_ONCE],
    shareIn: (output) => /: ([\d.]+%)/.exec(output)?.[1],
  },
  promptfoo: {
    files: {
      'promptfooconfig.json': {
        prompts: ['Give the total of: {{text}}'],
        providers: [{ id: 'openai:chat:mock', config: { apiBaseUrl: baseUrl, apiKey: 'none' } }],
        tests: bills.map(({ text, total }) => ({ vars: { text }, assert: [{ type: 'equals', value: { total } }] })),
      },
    },
    command: [join(peers, 'node_modules/.bin/promptfoo'), 'eval', '-j', AT_ONCE, '--no-table', '--no-progress-bar'],
    shareIn: (output) => /passed \(([\d.]+%)\)/.exec(output)?.[1],
  },
}

/** A first eval in a new folder, and a second with nothing changed. */
async function twice({ files, command, shareIn }) {
  const cwd = mkdtempSync(join(tmpdir(), 'slotwise-evals-'))
  for (const [path, value] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true })
    writeFileSync(join(cwd, path), JSON.stringify(value))
  }
  const env = {
    ...process.env,
    NO_COLOR: '1',
    PROMPTFOO_CONFIG_DIR: join(cwd, 'state'),
    PROMPTFOO_DISABLE_TELEMETRY: '1',
    PROMPTFOO_DISABLE_UPDATE: '1',
    PROMPTFOO_DISABLE_REMOTE_GENERATION: '1',
    PROMPTFOO_DISABLE_SHARING: '1',
    PROMPTFOO_FAILED_TEST_EXIT_CODE: '0',
  }
  const time = async () => {
    const [start, before] = [performance.now(), calls]
    const { stdout } = await promisify(execFile)(process.execPath, command.map(String), { cwd, env })
    return { seconds: (performance.now() - start) / 1000, calls: calls - before, share: shareIn(stdout) }
  }
  const results = [await time(), await time()]
  rmSync(cwd, { recursive: true })
  return results
}

const rounds = { Slotwise: [], promptfoo: [] }
for (let round = 0; round < Number(process.env.ROUNDS ?? 3); round++)
  for (const [name, tool] of Object.entries(TOOLS)) rounds[name].push(await twice(tool))
for (const [name, all] of Object.entries(rounds)) {
  const [first, again] = [0, 1].map((index) => {
    const sorted = all.map((each) => each[index]).sort((a, b) => a.seconds - b.seconds)
    const { seconds, calls: made, share } = sorted[sorted.length >> 1]
    return `${seconds.toFixed(2)} s, ${made} calls, ${share} right`
  })
  console.log(`${name}: ${first}; again: ${again} (load ${loadavg()[0].toFixed(1)})`)
}
server.close()
