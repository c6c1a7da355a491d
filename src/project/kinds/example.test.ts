import { spawnSync } from 'node:child_process'
import { cpSync, existsSync, readFileSync, symlinkSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { expect, test, vi } from 'vitest'
import { COMMAND, execute } from '../../../test/support/cli.js'
import { scratch, writeFiles } from '../../../test/support/scratch.js'
import { KEY, provider } from '../../agents/llm/provider.fixture.js'
import { loadProject } from '../index.js'

const at = (path) => fileURLToPath(new URL(`../../../${path}`, import.meta.url))
const lacksPython = spawnSync('python3', ['--version']).status !== 0 && !process.env.CI
if (lacksPython) console.warn('Skipping the runs of examples/mixed-agents: install python3.')

function example() {
  const root = scratch({ 'package.json': '{}' })
  cpSync(at('examples/mixed-agents'), root, { recursive: true, filter: (path) => !path.endsWith('.slotwise') })
  // So that npx finds the server that is installed.
  symlinkSync(at('node_modules'), `${root}/node_modules`, 'junction')
  return root
}

async function slotwise(root, args, { env = {}, flags = [] } = {}) {
  const { code, json } = await execute(process.execPath, [...flags, ...COMMAND, '--json', '-C', root, ...args], {
    env: { SLOTWISE_LLM: '', MODEL: '', MODEL_URL: '', npm_config_offline: 'true', ...env },
    stdin: 'june.csv',
  })
  return { exit: code, ...json }
}

const edit = (root, file, from, to) =>
  writeFiles(root, { [file]: readFileSync(`${root}/${file}`, 'utf8').replace(from, to) })
const RUN = ['run', 'watering', '--input', 'path=-']

test.skipIf(lacksPython)(
  'the example chains the real filesystem server, Python and a model, recorded or live',
  async () => {
    const root = example()
    const { exit, outputs } = await slotwise(root, RUN)
    expect([exit, outputs.stats.content, outputs.advice.content.action]).toEqual([
      0,
      { days: 7, totalMm: 17, daysSinceRain: 4 },
      'water',
    ])

    const server = await provider({ json: { reason: 'Rain is near.', action: 'wait' } })
    const env = { SLOTWISE_LLM: 'live', MODEL: 'openai/gpt-4.1', MODEL_URL: server.openai.baseUrl, OPENAI_API_KEY: KEY }
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value)
    const project = await loadProject(root)
    const { agentId } = project.plan('watering').steps.get('advise')
    const advised = await project.run(agentId, { stats: outputs.stats.content }, { on: 'memory' })
    expect(advised.outputs.advice.content.action).toBe('wait')
    expect(server.requests[0].messages.at(-1).content).toContain('4 days ago')
  },
)

const REFUSE_SDKS = `export function resolve(name, context, next) {
  if (/^(ai$|@ai-sdk|@modelcontextprotocol|@a2a-js)/.test(name)) throw new Error(name + ' was loaded')
  return next(name, context)
}`

test('check loads no SDK, and catches a wrong wire before anything runs', async () => {
  const root = example()
  writeFiles(root, {
    'hooks.mjs': REFUSE_SDKS,
    'register.mjs': `(await import('node:module')).register('./hooks.mjs', import.meta.url)`,
  })
  const flags = ['--import', `${root}/register.mjs`]
  expect(await slotwise(root, ['check', '--strict'], { flags })).toMatchObject({ exit: 0, ok: true })
  expect((await slotwise(root, RUN, { flags })).error.message).toContain('@modelcontextprotocol/client was loaded')

  edit(root, 'pipelines/watering.yaml', '{ stats: sum.stats }', '{ stats: read.content }')
  const { ok, diagnostics } = await (await loadProject(root)).check()
  expect([ok, diagnostics.find(({ severity }) => severity === 'error')]).toMatchObject([
    false,
    { file: 'pipelines/watering.yaml', line: 15 },
  ])
})

test('every tool of the real filesystem server imports from the command line, and matches its pin', async () => {
  const root = scratch()
  const server = at('node_modules/@modelcontextprotocol/server-filesystem/dist/index.js')
  expect(await slotwise(root, ['agent', 'import', process.execPath, server, '.'])).toMatchObject({ exit: 2 })
  expect(existsSync(`${root}/agents`)).toBe(false)
  const { exit, agents } = await slotwise(root, [
    'agent',
    'import',
    '--prefix',
    'fs',
    '--',
    process.execPath,
    server,
    '.',
  ])
  expect([exit, agents.length]).toEqual([0, 14])
  const compared = await slotwise(root, ['agent', 'import', '--check'])
  expect([compared.exit, compared.agents.map(({ status }) => status)]).toEqual([0, Array(14).fill('unchanged')])
})
