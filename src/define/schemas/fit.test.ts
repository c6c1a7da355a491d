import { describe, expect, it } from 'vitest'
import { z } from 'zod'
import { rounds } from '../../../test/support/fuzz.js'
import { fitSchemas, listSchema, schemaFromJson, schemaFromStandard, type TypeSchema } from './index.js'
import { RandomZod } from './random-zod.fixture.js'

const read = (schema): TypeSchema =>
  'admit' in schema ? schema : '~standard' in schema ? schemaFromStandard(schema, 'test') : schemaFromJson(schema)
const judge = (producer, consumer) => fitSchemas(read(producer), read(consumer))

describe("a consumer's rule that JSON Schema cannot carry", () => {
  const Page = z.object({ id: z.string(), link: z.url().optional(), alias: z.custom((v) => v !== 1).optional() })

  it('leaves the fit undecided, and is named with its path', () => {
    expect(judge(z.object({ id: z.string(), alias: z.number() }), Page)).toMatchObject({
      verdict: 'undecided',
      reason: '/alias has a rule that JSON Schema cannot express: a refinement',
    })
    expect(judge(z.string().min(1), z.string().trim().min(1)).verdict).toBe('undecided')
  })

  it('does not count where the producer never gives that path', () => {
    expect(judge(z.object({ id: z.string() }), Page).verdict).toBe('proved')
    expect(judge(z.tuple([z.string()]), z.tuple([z.string(), z.url().optional()])).verdict).toBe('proved')
    expect(judge(listSchema([read(z.object({ id: z.string() }))]), listSchema([read(Page)])).verdict).toBe('proved')
  })

  it('does not meet an undeclared property, which is removed', () => {
    const { verdict, prune } = judge({ type: 'object', properties: { id: { type: 'string' } }, required: ['id'] }, Page)
    expect(verdict).toBe('proved')
    expect(prune({ id: 'a', link: 'no', alias: 1, more: 2 })).toEqual({
      value: { id: 'a', more: 2 },
      removed: ['/link', '/alias'],
    })
  })

  it('counts where it runs on an absent property, or deeper in a recursive type', () => {
    const given = z.object({ id: z.string() })
    expect(
      judge(
        given,
        given.extend({
          n: z
            .number()
            .default(0)
            .refine((n) => n > 0),
        }),
      ).verdict,
    ).toBe('undecided')
    const Node = z.object({
      link: z.url().optional(),
      get next() {
        return Node.optional()
      },
    })
    expect(judge(z.object({ next: z.object({ link: z.string() }) }), Node).verdict).toBe('undecided')
  })
})

describe('a counterexample', () => {
  const Small = z.object({ size: z.int().max(5) })

  it('comes with one sentence that names the field', () => {
    expect(judge(z.object({ size: z.int().max(6) }), Small)).toEqual({
      verdict: 'broken',
      reason: '/size must be at most 5, but the producer may give 6',
      path: '/size',
      counterexample: { size: 6 },
    })
    expect(judge(Small.partial(), Small).reason).toBe('/size is required, but the producer may leave it out')
  })

  it("is not given where the producer's own code rules it out", () => {
    const Refined = z.object({ size: z.int().refine((size) => size <= 5) })
    expect(judge(Refined, Small)).toMatchObject({ verdict: 'undecided', reason: expect.stringContaining('/size') })
    expect(judge(read(Refined).member('size').schema, z.int().max(5)).verdict).toBe('undecided')
    expect(
      judge(
        z.string().transform((text) => text.length),
        z.number(),
      ).verdict,
    ).toBe('undecided')
  })

  it('passes the rules of the producer that have nothing to do with the fault', () => {
    const Linked = z.object({ link: z.url(), name: z.string().trim().min(1), size: z.int().max(6) })
    const { counterexample } = judge(Linked, Small)
    expect(Linked.parse(counterexample).size).toBe(6)
    expect(judge(read(Linked).member('size').schema, z.int().max(5)).counterexample).toBe(6)
  })

  it('is what a transform or an unchecked default really gives', () => {
    expect(
      typeof judge(
        z.string().transform((text) => text.length),
        z.string(),
      ).counterexample,
    ).toBe('number')
    const Named = z.object({ name: z.string().min(3).default('') })
    expect(judge(Named, Named).counterexample).toEqual({ name: '' })
  })

  it('is not needed for a default of the consumer that its own type would refuse', () => {
    const Dated = z.object({
      id: z.string(),
      at: z.object({ day: z.string(), n: z.int() }).default({ day: '2024-02-29' }),
    })
    expect(judge(z.object({ id: z.string() }), Dated).verdict).toBe('proved')
    expect(read(Dated).admit({ id: 'a' }).ok).toBe(true)
  })

  it('is not given where the consumer takes the value after all', () => {
    expect(judge(z.boolean(), z.stringbool()).verdict).toBe('undecided')
  })
})

it('remembers each answer', () => {
  const [producer, consumer] = [read(z.int()), read(z.number())]
  expect(fitSchemas(producer, consumer)).toBe(fitSchemas(producer, consumer))
})

it('proves no fit that a value breaks, over every kind of Zod schema', { timeout: 600_000 }, () => {
  const types = Array.from({ length: rounds(100) }, (_, seed) => {
    const { schema, value } = new RandomZod(z, seed).type(1 + (seed % 2))
    const type = read(schema)
    const stored = Array.from({ length: 30 }, () => type.admit(value())).filter(({ ok }) => ok)
    return { seed, schema, type, values: stored.map((admission) => admission.value) }
  })
  const tally = { proved: 0, undecided: 0, broken: 0 }
  const faults = types.flatMap((producer, index) =>
    types.slice(index, index + 8).flatMap((consumer) => {
      const { verdict, prune, counterexample } = fitSchemas(producer.type, consumer.type)
      tally[verdict]++
      const isTaken = (value) => consumer.type.admit(value).ok && consumer.schema.safeParse(value).success
      const wrong =
        verdict === 'proved'
          ? producer.values.filter((value) => !isTaken(prune ? prune(value).value : value))
          : [counterexample].filter((value) => value !== undefined && isTaken(value))
      return wrong
        .slice(0, 1)
        .map((value) => `${producer.seed} into ${consumer.seed}, ${verdict}: ${JSON.stringify(value)}`)
    }),
  )
  expect(faults).toEqual([])
  for (const count of Object.values(tally)) expect(count).toBeGreaterThan(types.length / 3)
})

describe('a schema as Pydantic writes it', () => {
  const text = (format) => ({ type: 'string', format })

  it.for([
    ['int', { type: 'integer' }, z.int()],
    ['PositiveInt', { type: 'integer', exclusiveMinimum: 0 }, z.int().positive()],
    ['Optional[int]', { anyOf: [{ type: 'integer' }, { type: 'null' }] }, z.int().nullable()],
    ['dict[str, int]', { type: 'object', additionalProperties: { type: 'integer' } }, z.record(z.string(), z.int())],
    ['date', text('date'), z.iso.date()],
    ['datetime', text('date-time'), z.iso.datetime({ offset: true })],
    ['UUID', text('uuid'), z.guid()],
    ['UUID4', text('uuid4'), z.uuidv4()],
    ['UUID7', text('uuid7'), z.uuid()],
  ])('fits its Zod twin, and the other way round: %s', ([name, python, zod]) => {
    expect(judge(python, zod)).toMatchObject({ verdict: 'proved' })
    if (name !== 'UUID7') expect(judge(zod, python)).toMatchObject({ verdict: 'proved' })
  })

  it('does not fit a Zod type that refuses values which Python gives', () => {
    expect(judge(text('date-time'), z.iso.datetime()).verdict).toBe('broken')
    expect(judge(text('uuid'), z.uuid()).verdict).toBe('broken')
  })

  it('refuses the values that the proof leaves out', () => {
    for (const value of ['2016-12-31T23:59:60Z', '2024-01-31t12:00:00z'])
      expect(read(text('date-time')).admit(value).ok).toBe(false)
    expect(read(text('uuid4')).admit('00000000-0000-1000-8000-000000000000').ok).toBe(false)
  })
})
