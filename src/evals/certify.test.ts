import { readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { slotwise } from '../../test/support/cli.js'
import { writeFiles } from '../../test/support/scratch.js'
import { loadProject } from '../project/index.js'
import { bill, billType, caseAt, casesUpTo, lines, pipeline, reader, shop } from './project.fixture.js'

const itemsOf = (cases) => ({ items: cases.map(({ inputs }) => inputs.item) })
const certify = async (root) => (await loadProject(root)).certify('bills')
const run = async (root, cases = casesUpTo(10, 1000), options = {}) =>
  (await loadProject(root)).run('pay', itemsOf(cases), options)
const warnings = async (root) =>
  (await (await loadProject(root)).check()).diagnostics.filter(({ code }) => code.startsWith('gate/'))
/** A reviewer who knows that the total of item n is n. */
const reviewer =
  (cases) =>
  ({ step }) => ({ approved: true, values: bill(cases[/\d+/.exec(step)[0]].inputs.item.n) })

it('passes nothing until it is certified, and then what is sure enough', async () => {
  const root = shop()
  expect(await warnings(root)).toMatchObject([{ code: 'gate/uncertified', file: 'pipelines/pay.yaml' }])
  expect((await run(root)).waiting).toHaveLength(10)
  const { json } = await slotwise(root, ['certify', 'bills', '--json'])
  expect(json).toMatchObject({
    ok: true,
    gates: [{ pipeline: 'pay', step: 'read', risk: 0.1, level: 0.9, thresholds: [0.9], passShare: 0.8, costUsd: 0.01 }],
  })
  expect(await warnings(root)).toEqual([])
  expect((await run(root)).waiting.map(({ step }) => step)).toEqual(['read[0]', 'read[5]'])
})

it('goes stale with each thing that decides the answer, and says which', async () => {
  const root = shop()
  await certify(root)
  for (const [file, content, part] of [
    ['agents/cheap.ts', reader('cheap', 0.01, ' + 0'), 'the code of cheap'],
    ['types/bill.schema.json', billType({ note: { type: 'string' } }), 'the types of cheap'],
    ['pipelines/pay.yaml', pipeline('{ risk: 0.05, onFail: review }'), 'the gate'],
    ['pipelines/pay.yaml', pipeline(undefined, ', escalate: [dear]'), "the step's agents"],
    ['evals/bills.yaml', 'target: cheap\ncases: bills.jsonl\nfields: { total: { tolerance: 1 } }', 'the comparisons'],
  ]) {
    const before = readFileSync(join(root, file))
    writeFiles(root, { [file]: content })
    expect(await warnings(root)).toMatchObject([{ code: 'gate/stale', message: expect.stringContaining(part) }])
    expect((await run(root, [caseAt(1)])).waiting).toHaveLength(1)
    writeFiles(root, { [file]: before })
  }
  expect(await warnings(root)).toEqual([])
})

it('counts no case that is repeated, learned from, partly labelled or picked for its doubt', async () => {
  const root = shop({
    'agents/cheap.ts': reader('cheap').replace(
      '  inputs:',
      "  resources: [{ uri: 'shots.jsonl', resourceType: 'vat:knowledge/reference' }],\n  inputs:",
    ),
    'agents/shots.jsonl': lines([caseAt(2)]),
    'evals/copy.json': JSON.stringify(caseAt(1).inputs.item, null, 2),
    'evals/bills.jsonl': lines([
      ...Array(50).fill(caseAt(1)),
      { ...caseAt(1), inputs: { item: { $file: 'copy.json' } } },
      caseAt(2),
      { ...caseAt(3), outputs: { bill: { total: 3 } } },
      { ...caseAt(4), sampled: 'doubtful' },
    ]),
  })
  const { ok, gates, diagnostics } = await certify(root)
  expect(gates[0].leftOut).toEqual({
    repeated: 50,
    'learned from': 1,
    'not fully labelled': 1,
    'not a random sample': 1,
  })
  expect([ok, diagnostics[0].message]).toEqual([false, expect.stringContaining('about 21 more cases')])
  writeFiles(root, { 'pipelines/pay.yaml': pipeline('{ risk: 0.1, fields: [total], onFail: review }') })
  expect((await certify(root)).gates[0].cases.counted).toBe(2)
})

it('certifies a chain as a whole, and sends the dear agent only the doubtful', async () => {
  const root = shop({
    'pipelines/pay.yaml': pipeline(undefined, ', escalate: [dear]'),
    'evals/bills.jsonl': lines(casesUpTo(200)),
  })
  expect((await certify(root)).gates).toMatchObject([{ thresholds: [0.9, 0.8], passShare: 1 }])
  expect(await run(root)).toMatchObject({ status: 'completed', usage: { costUsd: 0.5 } })
})

it('holds back an item whose confidence is mixed with that of an earlier step', async () => {
  const root = shop({
    'agents/pick.ts': `import { defineAgent } from 'slotwise'
      export default defineAgent({ id: 'pick', inputs: { item: 'data/json' }, outputs: { item: 'data/json' },
        run({ item }, context) { context.quality({ confidence: 0.99 }); return { item } } })`,
    'pipelines/pay.yaml': pipeline()
      .replace('steps:', 'steps:\n  pick: { agent: pick, each: inputs.items, in: { item: item } }')
      .replace('cheap, each: inputs.items', 'cheap, each: pick.item'),
  })
  await certify(root)
  expect((await run(root, [caseAt(1)])).waiting[0].reason).toContain('rests on pick[0].item')
})

it('turns reviews into cases once, and keeps how they were sampled', async () => {
  const root = shop()
  rmSync(join(root, 'evals/bills.jsonl'))
  const first = casesUpTo(60)
  await run(root, first, {
    decide: (question) => (question.step === 'read[5]' ? { approved: false } : reviewer(first)(question)),
  })
  await run(root, casesUpTo(2, 500))
  const harvest = async () => (await loadProject(root)).harvest('bills')
  expect(await harvest()).toMatchObject({
    added: 60,
    sampled: { all: 60 },
    diagnostics: [{ code: 'eval/not-harvested' }],
  })
  expect((await certify(root)).gates).toMatchObject([{ thresholds: [0.9], cases: { counted: 60 } }])
  const later = casesUpTo(10, 100)
  await run(root, later, { decide: reviewer(later) })
  expect((await slotwise(root, ['eval', 'harvest', 'bills', '--json'])).json).toMatchObject({
    added: 2,
    sampled: { doubtful: 2 },
  })
})

it('closes when audits contradict the certificate, and not when they bear it out', async () => {
  const root = shop({ 'pipelines/pay.yaml': pipeline('{ risk: 0.1, audit: 1, onFail: review }') })
  await certify(root)
  const sound = casesUpTo(4, 1001)
  expect((await run(root, sound)).waiting.map(({ reason }) => reason)).toEqual(
    Array(4).fill(expect.stringContaining('audit')),
  )
  await run(root, sound, { decide: reviewer(sound) })
  expect(await warnings(root)).toEqual([])
  const drifted = Array.from({ length: 8 }, (_, n) => ({ inputs: { item: { n, cheap: [-1, 0.95] } } }))
  await run(root, drifted, { decide: reviewer(drifted) })
  expect(await warnings(root)).toMatchObject([{ code: 'gate/contradicted' }])
  expect((await run(root, [caseAt(1)])).waiting[0].reason).toContain('audits contradict')
  expect((await certify(root)).ok).toBe(false)
})

it('never certifies an extractor on its examples', async () => {
  const receipt = (total) => ({ inputs: { document: `Corner Shop\nTotal ${total}.00` }, outputs: bill(total) })
  const root = shop({
    'agents/finder/agent.yaml':
      'kind: extract\nextract: { examples: train.jsonl }\noutputs: [{ name: bill, type: shop/bill }]',
    'agents/finder/train.jsonl': lines([1, 2, 3].map(receipt)),
    'pipelines/pay.yaml': pipeline()
      .replace('cheap', 'finder')
      .replace('data/json', 'document/text')
      .replace('{ item:', '{ document:'),
    'evals/bills.yaml': 'target: finder\ncases: bills.jsonl',
    'evals/bills.jsonl': lines([2, 3, 4].map(receipt)),
  })
  expect((await certify(root)).gates).toMatchObject([{ leftOut: { 'learned from': 2 }, cases: { counted: 1 } }])
})

it("goes by an extractor's confidence in the fields that the gate names, and finds a right value in any spelling", async () => {
  const slip = (n, label = 'Total') => `${label}: ${n},50 €\n`
  const labelled = (n) => ({ inputs: { document: `${slip(n)}Paid: 1.250,00 €\nThank you` }, outputs: bill(n + 0.5) })
  const root = shop({
    'agents/finder/agent.yaml': 'id: finder\nkind: extract\noutputs: [{ name: bill, type: shop/bill }]',
    'pipelines/pay.yaml': `
inputs: { document: document/text }
steps:
  read: { agent: finder, in: { document: inputs.document }, gate: { risk: 0.1, fields: [bill/total], onFail: review } }
outputs: { bill: read.bill }`,
    'evals/bills.yaml': 'target: finder\ncases: bills.jsonl',
    'evals/bills.jsonl': lines(Array.from({ length: 40 }, (_, n) => labelled(n + 1))),
  })
  const project = await loadProject(root)
  const { outputs } = await project.run('finder', labelled(7).inputs)
  expect(outputs.bill.quality.confidence).toBeLessThan(0.5)
  await project.certify('bills')
  expect((await project.run('pay', labelled(70).inputs)).status).toBe('completed')

  writeFiles(root, { 'evals/bills.jsonl': lines([{ ...labelled(1), outputs: { bill: { total: 1250 } } }]) })
  const [wrong] = (await project.evaluate('bills')).worst[0].wrong
  expect(wrong.cause).toContain('the right value is in inputs.document')
})
