import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { z } from 'zod'
import { scratch } from '../../../test/support/scratch.js'
import { defineAgent, defineType } from '../../define/index.js'
import { Acceptor } from '../../pipeline/index.js'
import { loadProject } from '../../project/index.js'
import { projectFiles } from '../discovery.fixture.js'
import { CapabilityIndex, planPipeline } from '../index.js'

const text = { type: 'string' }
const TYPES = {
  'shop/invoice': { total: text, vendor: text },
  'shop/amount': { total: text },
  ...Object.fromEntries(
    ['rates', 'entry', 'book', 'diff', 'audit', 'seal'].map((name) => [`shop/${name}`, { [name]: text }]),
  ),
}
const AGENTS = [
  ['reader', 'Reads an invoice', { page: 'document/text' }, { invoice: 'shop/invoice' }],
  ['poster', 'Posts an amount', { amount: 'shop/amount', rates: 'shop/rates' }, { entry: 'shop/entry' }],
  ['binder', 'Binds entries', { entries: 'shop/entry[]', 'seal?': 'shop/seal' }, { book: 'shop/book' }],
  ['differ', 'Compares two', { old: 'shop/invoice', new: 'shop/invoice' }, { diff: 'shop/diff' }],
  ['auditor', 'Audits', { entry: 'shop/entry', seal: 'shop/seal' }, { 'audit?': 'shop/audit' }],
  ['scanner', 'Reads handwriting carefully', { page: 'document/text' }, { invoice: 'shop/invoice' }],
  ['translator', 'Translates into English', { page: 'document/text' }, { page: 'document/text' }],
]

const shop = (more = {}) => loadProject(scratch({ ...projectFiles(TYPES, AGENTS), ...more }))

async function best(project, request) {
  const [plan] = (await planPipeline(project, request)).plans
  project.catalog.addPipeline(plan.pipeline)
  expect(await project.check({ pipeline: plan.pipeline.id, strict: true })).toMatchObject({ ok: true })
  return plan
}

describe('planPipeline', () => {
  it('joins several inputs through a conversion and a structural fit', async () => {
    const { pipeline, handOffs } = await best(await shop(), { from: ['document/pdf', 'shop/rates'], to: 'shop/entry' })
    expect(pipeline.steps).toEqual({
      reader: { agent: 'reader', in: { page: 'inputs.pdf' } },
      poster: { agent: 'poster', in: { amount: 'reader.invoice', rates: 'inputs.rates' } },
    })
    expect(handOffs).toMatchObject([{ conversions: [expect.anything()] }, { structural: true }, {}, {}])
  })

  it('maps over a list, and fills an optional slot', async () => {
    const from = ['document/text[]', 'shop/rates', 'shop/seal']
    expect((await best(await shop(), { from, to: 'shop/book' })).pipeline.steps).toMatchObject({
      reader: { each: 'inputs.texts', in: { page: 'item' } },
      poster: { each: 'reader.invoice', in: { amount: 'item', rates: 'inputs.rates' } },
      binder: { in: { entries: 'poster.entry', seal: 'inputs.seal' } },
    })
  })

  it('ranks a proved chain above a cast, however many steps it takes', async () => {
    const names = ['rates', 'entry', 'book', 'diff', 'audit', 'seal']
    const chain = names
      .slice(1)
      .map((name, at) => [`to-${name}`, 'Goes on', { it: `shop/${names[at]}` }, { it: `shop/${name}` }])
    const dump = ['dumper', 'Writes anything', { it: 'shop/rates' }, { it: 'data/json' }]
    const project = await loadProject(scratch(projectFiles(TYPES, [...chain, dump])))
    const { plans } = await planPipeline(project, { from: 'shop/rates', to: 'shop/seal' })
    expect(plans.map(({ agents }) => agents)).toEqual([chain.map(([id]) => id), ['dumper']])
    expect(plans[0].handOffs.every(({ status }) => status === 'proved')).toBe(true)
  })

  it('uses both of two values of one type', async () => {
    const plan = await best(await shop(), { from: ['document/text', 'document/text'], to: 'shop/diff' })
    expect(plan).toMatchObject({ agents: ['reader', 'reader', 'differ'], diagnostics: [] })
  })

  it('marks a result that may be missing, and reports an input that it cannot use', async () => {
    const plan = await best(await shop(), { from: ['shop/entry', 'shop/seal', 'image/png'], to: 'shop/audit' })
    expect(plan.pipeline.outputs.audit.required).toBe(false)
    expect(plan.diagnostics).toMatchObject([{ code: 'plan/unused-input' }])
  })

  it('lets a goal choose between agents, and add one', async () => {
    const request = { from: 'document/text', to: 'shop/invoice' }
    const { plans } = await planPipeline(await shop(), request)
    expect(plans.map(({ agents }) => agents)).toEqual([['reader'], ['scanner']])
    const goal = 'translate it, then read the handwriting'
    expect((await best(await shop(), { ...request, goal })).agents).toEqual(['translator', 'scanner'])
  })

  it('prefers the agent with the better record', async () => {
    const project = await shop()
    const index = await CapabilityIndex.build({ project })
    await index.recordOutcome({ agent: 'reader', success: false })
    expect((await best(project, { from: 'document/text', to: 'shop/invoice', index })).agents).toEqual(['scanner'])
  })

  it('needs no agent for a conversion, and the plan runs', async () => {
    const project = await shop()
    const { pipeline, agents } = await best(project, { from: 'document/markdown', to: 'document/html' })
    expect(agents).toEqual([])
    const { outputs } = await project.run(pipeline.id, { markdown: '# Hi' }, { on: 'memory' })
    expect(outputs.html.content).toContain('<h1>Hi</h1>')
  })

  it.each([
    [['document/text'], 'shop/entry', { to: ['shop/rates'], needed_by: 'poster.rates', onward: ['poster'] }],
    [['data/bytes', 'shop/rates'], 'shop/entry', { to: ['document/text'], onward: ['reader', 'poster'] }],
    [['document/text'], 'shop/seal', { to: ['shop/seal'], from: expect.arrayContaining(['shop/invoice']), onward: [] }],
  ])('names the missing link from %j to %s', async (from, to, link) => {
    const result = await planPipeline(await shop(), { from, to })
    expect(result).toMatchObject({
      ok: false,
      plans: [],
      diagnostics: expect.arrayContaining([expect.objectContaining({ code: 'plan/missing-link' })]),
    })
    expect(result.missing[0]).toMatchObject(link)
  })

  it('suggests a type for a slip', async () => {
    await expect(planPipeline(await shop(), { from: 'shop/invoce', to: 'shop/entry' })).rejects.toMatchObject({
      code: 'usage/unknown-type',
      hint: 'Did you mean "shop/invoice"?',
    })
  })

  it('finds a plan exactly where trying every hand-off does', async () => {
    const fields = [z.string(), z.number(), z.literal('x'), z.literal('y'), z.string().optional()]
    const shape = fc.dictionary(fc.constantFrom('a', 'b', 'c'), fc.constantFrom(...fields), {
      minKeys: 1,
      noNullPrototype: true,
    })
    const place = fc.nat(5)
    const wiring = fc.array(fc.tuple(fc.array(place, { minLength: 1, maxLength: 2 }), place), { maxLength: 6 })
    const root = scratch()
    const verdicts = new Set()
    const property = fc.asyncProperty(
      fc.array(shape, { minLength: 6, maxLength: 6 }),
      wiring,
      async (shapes, agents) => {
        const project = await loadProject(root)
        const { catalog } = project
        const types = shapes.map((each, n) =>
          defineType({ id: `t/${n}`, name: 't', description: 't', schema: z.object(each) }),
        )
        for (const type of types) catalog.addType(type)
        for (const [n, [takes, gives]] of agents.entries()) {
          const inputs = Object.fromEntries(takes.map((at, slot) => [`in${slot}`, types[at]]))
          catalog.addAgent(
            defineAgent({ id: `a${n}`, description: 'a', inputs, outputs: { out: types[gives] }, run: () => ({}) }),
          )
        }
        const reached = new Set([0])
        const isFed = (at) =>
          [...reached].some(
            (from) =>
              new Acceptor([catalog.resolveType(`t/${at}`)], catalog.converter).fit(catalog.resolveType(`t/${from}`))
                .status !== 'broken',
          )
        for (const _ of agents) for (const [takes, gives] of agents) if (takes.every(isFed)) reached.add(gives)
        const { ok } = await planPipeline(project, { from: 't/0', to: 't/5' })
        verdicts.add(ok)
        expect(ok).toBe(isFed(5))
      },
    )
    await fc.assert(property, { seed: 7, numRuns: 60 })
    expect(verdicts.size).toBe(2)
  })
})

it('renames fields where nothing else leads there, and says that it is a guess', async () => {
  const types = { ...TYPES, 'shop/payment': { total: text, supplier: text } }
  const agents = [AGENTS[0], ['payer', 'Pays', { payment: 'shop/payment' }, { entry: 'shop/entry' }]]
  const { plans } = await planPipeline(await loadProject(scratch(projectFiles(types, agents))), {
    from: 'document/text',
    to: 'shop/entry',
  })
  expect(plans[0].pipeline.steps.payer.in.payment).toEqual({
    from: 'reader.invoice',
    fields: { supplier: 'reader.invoice.vendor' },
    drop: ['vendor'],
  })
  expect(plans[0].diagnostics.map(({ code }) => code)).toEqual(['plan/guessed-fields'])
})
