import { describe, expect, test } from 'vitest'
import { check, defineAgent, definePipeline, defineType, JsonData, listOf, run, Text, z } from '../index.js'

let count = 0
const typeOf = (schema, mimeType?) => defineType({ id: `test/type-${++count}`, schema, mimeType })
const giving = (type, value, settings = {}) => ({
  agent: defineAgent({ id: `give-${++count}`, outputs: { out: type }, run: () => ({ out: value }) }),
  ...settings,
})
const taking = (type, wire, settings = {}) => ({
  agent: defineAgent({
    id: `take-${++count}`,
    inputs: { in: type },
    outputs: { out: JsonData },
    run: (inputs) => ({ out: inputs.in }),
  }),
  in: { in: wire },
  ...settings,
})
const exists = (ref, value = true) => ({ when: { ref, op: 'exists', value } })

/** What the check says of the wire into `last.in`, and what a run brings there. */
async function outcome(steps, outputs = { out: { ref: 'last.out', required: false } }) {
  const pipeline = definePipeline({ id: `pipeline-${++count}`, steps, outputs })
  const { ok, diagnostics, pipelines } = await check(pipeline)
  const findings = diagnostics.filter(({ severity }) => severity !== 'info')
  const result = ok ? await run(pipeline, {}) : undefined
  return {
    status: pipelines[0].handOffs.find(({ to }) => to === 'last.in')?.status,
    codes: findings.map(({ code }) => code),
    messages: findings.map(({ message }) => message),
    value: result?.error?.code ?? result?.outputs.out?.content,
  }
}

const Named = typeOf(z.object({ name: z.string() }))

describe('a field that may be missing', () => {
  const Order = typeOf(
    z.object({
      buyer: z.object({ name: z.string(), phone: z.string().optional() }).optional(),
      isGift: z.boolean().optional(),
      notes: z.array(z.string()),
    }),
  )
  const order = { buyer: { name: 'Moss' }, notes: ['soon'] }

  test.each([
    ['a.out.buyer.name', 'a.out.buyer', 'proved', 'Moss'],
    ['a.out.buyer.name', 'a.out.buyer.phone', 'proved', undefined],
    ['a.out.notes.0', 'a.out.notes.0', 'proved', 'soon'],
    ['a.out.notes.1', 'a.out.notes', 'checked', 'value/missing'],
    ['a.out.buyer.phone', 'a.out.buyer', 'broken', undefined],
    ['a.out.buyer.name', 'a.out.isGift', 'broken', undefined],
  ])('%s, when %s exists, is %s', async (wire, guard, status, value) => {
    const steps = { a: giving(Order, order), last: taking(Text, wire, exists(guard)) }
    expect(await outcome(steps)).toMatchObject({ status, value })
  })

  test.each([
    ['a.out.buyer.name', order, 'proved', 'Moss'],
    ['a.out.buyer', { notes: [] }, 'proved', 'nobody'],
    ['a.out.buyer.phone', order, 'proved', 'Moss'],
    ['a.out.isGift', order, 'broken', undefined],
  ])('joined with a step that runs without %s (%#)', async (guard, given, status, value) => {
    const b = giving(Text, 'nobody', exists(guard, false))
    const steps = { a: giving(Order, given), b, last: taking(Text, { firstOf: ['a.out.buyer.name', 'b.out'] }) }
    expect(await outcome(steps, { out: 'last.out' })).toMatchObject({ status, value })
  })

  test('is not covered by a branch for each value that it can have', async () => {
    const steps = { a: giving(Order, order), b: giving(Text, '', exists('a.out.isGift')) }
    const c = giving(Text, '', { when: { ref: 'a.out.isGift', op: 'eq', value: false } })
    const { codes } = await outcome({ ...steps, c }, { out: { firstOf: ['b.out', 'c.out'] } })
    expect(codes).toEqual(['output/unproved'])
  })

  test('"*" picks no item', async () => {
    const { codes } = await outcome({ a: giving(Order, order), last: taking(Text, 'a.out.notes.*') })
    expect(codes).toEqual(['reference/unknown-field'])
  })
})

test('two conditions that differ only late in a long value are not taken for one', async () => {
  const when = (op, end) => ({ when: { ref: 'a.out.name', op, value: 'x'.repeat(200) + end } })
  const steps = {
    a: giving(Named, { name: `${'x'.repeat(200)}1` }),
    c: giving(JsonData, '', when('eq', 2)),
    d: giving(JsonData, '', when('ne', 1)),
  }
  expect((await outcome(steps, { out: { firstOf: ['c.out', 'd.out'] } })).codes).toEqual(['output/unproved'])
})

describe('what a transform gives', () => {
  const Post = typeOf(
    z.object({
      title: z.string().transform((title) => title.toUpperCase()),
      tags: z.string().transform((tags) => tags.split(',')),
      author: z.string().transform((name) => ({ name })),
      note: z
        .string()
        .optional()
        .transform((note) => note),
      extra: z.unknown().optional(),
    }),
  )
  const a = giving(Post, { title: 'moss', tags: 'a,b', author: 'Fern' })

  test.each([
    ['a.out.title', Text, 'checked', 'MOSS'],
    ['a.out.tags', listOf(Text), 'checked', ['a', 'b']],
    ['a.out.author.name', Text, 'checked', 'Fern'],
    ['a.out.author.age', JsonData, 'checked', 'value/missing'],
    ['a.out.tags', Text, 'broken', undefined],
    ['a.out.note', JsonData, 'broken', undefined],
    ['a.out.extra', JsonData, 'broken', undefined],
  ])('%s (%#)', async (wire, type, status, value) => {
    expect(await outcome({ a, last: taking(type, wire) })).toMatchObject({ status, value })
  })

  test('can be mapped over', async () => {
    const last = taking(Text, 'item', { each: 'a.out.tags' })
    expect(await outcome({ a, last })).toMatchObject({ status: 'checked', codes: [], value: ['a', 'b'] })
  })
})

describe('an empty list', () => {
  const Pages = typeOf(z.array(z.array(Named.schema)))

  test.each([[[[{ name: 'Moss' }], []]], [[[]]]])('inside %j goes where its list was proved to', async (value) => {
    const steps = { a: giving(listOf(listOf(Named)), value), last: taking(Pages, 'a.out') }
    expect(await outcome(steps)).toMatchObject({ status: 'proved', value })
  })

  test('inside a list of general values is checked with them', async () => {
    const value = [[{ name: 'Moss' }], []]
    const steps = { a: giving(listOf(listOf(JsonData)), value), last: taking(Pages, 'a.out') }
    expect(await outcome(steps)).toMatchObject({ status: 'checked', value })
  })

  test.each(['text/csv', 'application/yaml'])('enters a type in %s', async (mimeType) => {
    const last = taking(typeOf(z.array(Named.schema), mimeType), 'a.out')
    expect((await outcome({ a: giving(listOf(Named), []), last })).value).toEqual([])
  })
})

test('a field is proved to be text only where it is a string, whatever the schema of the text allows', async () => {
  const Brief = typeOf({ maxLength: 5 }, 'text/plain')
  const a = giving(typeOf(z.object({ size: z.number(), code: z.string().max(5) })), { size: 1, code: 'S' })
  expect(await outcome({ a, last: taking(Brief, 'a.out.code') })).toMatchObject({ status: 'proved', value: 'S' })
  expect(await outcome({ a, last: taking(Brief, 'a.out.size') })).toMatchObject({ status: 'checked' })
})

describe('a loop', () => {
  const agent = defineAgent({
    id: 'stress',
    inputs: { draft: Text },
    outputs: { draft: Text },
    run: ({ draft }) => ({ draft: `${draft}!` }),
  })
  const loop = (carried) => ({
    agent,
    in: { draft: { value: 'a' } },
    until: { ref: 'draft', op: 'eq', value: 'a!!' },
    carry: { draft: carried },
    max: 2,
  })

  test.each(['draft', 'draft.draft'])('may have the name of its output, and carry %s', async (carried) => {
    const steps = { draft: loop(carried), last: taking(Text, 'draft.draft') }
    expect(await outcome(steps)).toMatchObject({ codes: [], value: 'a!!' })
  })

  test('does not wait for a later step that has the name of its output', async () => {
    const steps = { a: loop('draft'), draft: taking(Text, 'a.draft') }
    expect(await outcome(steps, { out: 'draft.out' })).toMatchObject({ codes: [], value: 'a!!' })
  })

  test('cannot carry the output of another step', async () => {
    const steps = { a: giving(Text, 'a!'), last: loop('a.out') }
    expect(await outcome(steps, {})).toMatchObject({ codes: ['step/loop'], value: undefined })
  })
})

describe('a * output', () => {
  const agent = defineAgent({
    id: 'pass',
    inputs: { it: { types: ['*'], required: false } },
    outputs: { it: '*', note: Text },
    run: ({ it = 7 }) => ({ it, note: 'done' }),
  })
  const until = { until: { ref: 'note', op: 'exists' }, max: 2 }
  const a = giving(typeOf(z.object({ name: z.string(), note: z.string().optional() })), { name: 'Moss' })

  test.each([
    ['is always given', { in: { it: 'a.out.name' } }, 'proved'],
    ['is carried its own type', { in: { it: 'a.out.name' }, ...until, carry: { it: 'it' } }, 'proved'],
    ['is carried another type', { in: { it: 'a.out.name' }, ...until, carry: { it: 'note' } }, 'checked'],
    ['may be absent', { in: { it: 'a.out.note' } }, 'checked'],
  ])('whose input %s, however far it is passed on', async (_, settings, status) => {
    const steps = { a, b: { agent, ...settings }, c: { agent, in: { it: 'b.it' } } }
    expect((await outcome({ ...steps, last: taking(Text, 'c.it') })).status).toBe(status)
    const nested = definePipeline({ id: 'nested', steps, outputs: { it: 'c.it' } })
    expect((await outcome({ inner: { agent: nested }, last: taking(Text, 'inner.it') })).status).toBe(status)
  })
})

describe('a written key that is left out', () => {
  const Card = z.object({ owner: z.object({ name: z.string().optional() }) })
  const slip = { owner: { nmae: 'Moss' } }

  test('is refused in a constant', async () => {
    const { messages } = await outcome({ last: taking(listOf(typeOf(Card)), { value: [{ owner: {} }, slip] }) })
    expect(messages).toEqual(['last.in has no field "1.owner.nmae".'])
  })

  test('is refused inside a param', async () => {
    const agent = defineAgent({ id: 'greet', params: Card, run() {} })
    const { messages } = await outcome({ last: { agent, params: slip } }, {})
    expect(messages).toEqual(['greet has no param "owner.nmae".'])
  })

  const rename = ({ name }) => ({ title: name })
  test.each([
    ['a transform', Named.schema.transform(rename)],
    ['a preprocess step', z.preprocess(rename, z.object({ title: z.string() }))],
  ])('is not, where %s has read it', async (_, schema) => {
    const last = taking(typeOf(schema), { value: { name: 'Moss' } })
    expect(await outcome({ last })).toMatchObject({ codes: [], value: { title: 'Moss' } })
  })
})

describe('a table into one whose columns are all optional', () => {
  const table = (row) => typeOf(z.array(row), 'text/csv')
  const [a, b] = [z.string(), z.string().optional()]

  test.each([
    ['may be left with none', z.object({ a, b }), z.object({ b }), { a: 'x' }, 'checked', 'value/invalid'],
    ['has one of them', z.object({ a, b: a }), z.object({ b }), { a: 'x', b: 'y' }, 'proved', [{ b: 'y' }]],
    ['has no others', z.object({ b }), z.object({ a: b, b }), { b: 'y' }, 'proved', [{ b: 'y' }]],
    ['keeps the others', z.object({ a, b }), z.looseObject({ b }), { a: 'x' }, 'proved', [{ a: 'x' }]],
    ['gets a default', z.object({ a, b }), z.object({ b: a.default('y') }), { a: 'x' }, 'proved', [{ b: 'y' }]],
  ])('where it %s', async (_, given, taken, row, status, value) => {
    const steps = { first: giving(table(given), [row]), last: taking(table(taken), 'first.out') }
    expect(await outcome(steps)).toMatchObject({ status, value })
  })
})

test('a * output keeps the types of lists that follow an empty one', async () => {
  const Word = typeOf(z.string())
  const agent = defineAgent({ id: 'hand-on', inputs: { it: '*' }, outputs: { it: '*' }, run: ({ it }) => ({ it }) })
  const steps = {
    a: giving(listOf(listOf(Word)), [[], ['no']]),
    b: { agent, in: { it: 'a.out' } },
    last: taking(listOf(listOf(typeOf(z.string()))), 'b.it'),
  }
  expect(await outcome(steps)).toMatchObject({ status: 'proved', value: [[], ['no']] })
})

test.each([
  ['lt', z.object({ note: z.string().transform((size) => ({ size })) }), ['condition/checked']],
  ['contains', z.object({ note: z.string().transform((size) => ({ size })) }), ['condition/checked']],
  ['lt', z.object({ note: z.object({ size: z.number() }) }), []],
])('"%s" is left to the run only where no schema gives the kind of its value', async (op, schema, codes) => {
  const steps = {
    a: giving(typeOf(schema), {}),
    b: giving(Text, '', { when: { ref: 'a.out.note.size', op, value: 2 } }),
  }
  const { diagnostics } = await check(definePipeline({ id: `pipeline-${++count}`, steps }))
  expect(diagnostics.map(({ code }) => code)).toEqual(codes)
})
