import { readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { CLI, execute, slotwise } from '../../test/support/cli.js'
import { scratch, writeFiles } from '../../test/support/scratch.js'
import { checkRegistry, loadRegistry } from '../contracts/index.js'
import { impactSince, loadProject } from '../project/index.js'

const record = (properties, more) => ({ type: 'object', properties, required: Object.keys(properties), ...more })

test('two API descriptions are compared by their kind, and safe changes are listed when asked for', async () => {
  const dir = scratch({ 'old.graphql': 'type Query {\n  a: Int\n}', 'new.graphql': 'type Query { b: Int }' })
  const [text, all] = await Promise.all(
    [[], ['--all', '--json', '--mode', 'full']].map((flags) =>
      slotwise(dir, ['compat', 'old.graphql', 'new.graphql', ...flags]),
    ),
  )
  expect([text.code, text.stdout]).toEqual([
    1,
    expect.stringMatching(/Query.a: is gone.*old.graphql:2:3.*1 safe change/s),
  ])
  expect(all.json).toMatchObject({
    kind: 'graphql',
    bump: 'major',
    mode: 'full',
    diagnostics: [{ severity: 'error' }, { severity: 'error' }, { severity: 'info' }],
  })
})

test('against a git revision, it names the agents and pipelines that a changed type breaks', async () => {
  const type = (id, fields) =>
    JSON.stringify({ id, name: id, description: '', format: { mimeType: 'application/json', schemaUri: fields } })
  const agent = (id, slots) =>
    `import { defineAgent } from 'slotwise'\nexport default defineAgent({ id: '${id}', ${slots}, run() {} })`
  const dir = scratch({
    'app/types/quote.type.json': type('shop/quote', 'quote.json'),
    'app/types/price.type.json': type('shop/price', 'price.json'),
    'app/quote.json': JSON.stringify(record({ cents: { type: 'integer' } })),
    'app/price.json': JSON.stringify(record({ cents: { type: 'integer' } })),
    'app/agents/quoter.mjs': agent('quoter', "outputs: { quote: 'shop/quote' }"),
    'app/agents/till.mjs': agent('till', "inputs: { price: 'shop/price' }"),
    'app/agents/idle.mjs': agent('idle', 'inputs: {}'),
    'app/pipelines/sell.yaml': 'steps:\n  q: { agent: quoter }\n  t: { agent: till, in: { price: q.quote } }',
    'app/pipelines/rest.yaml': 'steps: { i: { agent: idle } }',
  })
  const git = (...args) =>
    execute('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid', ...args], { cwd: dir })
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'First']]) await git(...args)
  const against = async () => impactSince(await loadProject(join(dir, 'app')), 'HEAD')
  expect(await against()).toMatchObject({ ok: true, types: [] })

  // Old data still fits a wider type, but the agent downstream no longer does.
  writeFiles(dir, { 'app/quote.json': JSON.stringify(record({ cents: { type: 'number' } })) })
  expect(await against()).toMatchObject({
    ok: false,
    types: [{ id: 'shop/quote', change: 'compatible' }],
    agents: ['till'],
    pipelines: ['sell'],
  })
  const { contracts } = await checkRegistry(loadRegistry(join(dir, 'app')), { against: 'HEAD' })
  expect(contracts.find(({ id }) => id === 'type:shop/quote').change).toMatchObject({
    state: 'breaking',
    affected: ['sell'],
  })
  writeFiles(dir, { 'app/quote.json': JSON.stringify(record({ cents: { type: 'integer', minimum: 0 } })) })
  const { code, json } = await slotwise(dir, ['-C', 'app', 'compat', '--against', 'HEAD', '--json'])
  expect([code, json.agents, json.pipelines, json.diagnostics[0].counterexample.cents < 0]).toEqual([
    1,
    ['quoter'],
    ['sell'],
    true,
  ])
  expect((await git('status', '--porcelain')).stdout).toBe(' M app/quote.json\n')
  expect(await slotwise(dir, ['compat', 'app/quote.json', '--against', 'HEAD'])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('1 break.'),
  })
  await expect(impactSince(await loadProject(join(dir, 'app')), 'nowhere')).rejects.toMatchObject({
    code: 'usage/unknown-ref',
  })
})

test('comparing two files loads nothing of the registry', () => {
  const dist = dirname(CLI)
  const chunks = readdirSync(dist).filter((name) => name.startsWith('changes-'))
  expect(chunks).not.toEqual([])
  expect(chunks.filter((name) => readFileSync(join(dist, name), 'utf8').includes('"./contracts.js"'))).toEqual([])
})
