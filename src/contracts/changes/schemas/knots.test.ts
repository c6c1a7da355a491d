// APIs in which every schema reaches every other. Proved whole, each of these would run out of any budget.
import { expect, test } from 'vitest'
import { api, json, record, ref, specOf } from '../../specs/in-memory.fixture.js'
import { compareSpecs } from '../index.js'

const SIZE = 40
const LINKS = {
  'a set': (one) => ({ type: 'array', uniqueItems: true, items: one }),
  'an overlapping oneOf': (one, other) => ({ oneOf: [one, other] }),
  'an anyOf of records': (one, other) => ({ anyOf: [one, other] }),
}

function knot(link, more, size) {
  const node = (index) => {
    const [next, other] = [index + 1, index * 7].map((to) => ref(`N${to % SIZE}`))
    return {
      ...record({ size: index === 2 ? size : { type: 'integer' }, next: link(next, other), other }, ['size']),
      ...more,
    }
  }
  const schemas = Object.fromEntries(Array.from({ length: SIZE }, (_, index) => [`N${index}`, node(index)]))
  return specOf({ 'a.json': api({ '/a': { get: { responses: { 200: json(ref('N1')) } } } }, schemas) })
}

async function findings(link, more = {}, size = { type: 'number' }) {
  const { diagnostics } = compareSpecs(await knot(link, more, { type: 'integer' }), await knot(link, more, size))
  return diagnostics.map(({ code, path }) => `${code} ${path}`)
}

test.each(Object.keys(LINKS))('a break behind %s is one finding, by the shortest path', async (name) => {
  expect(await findings(LINKS[name])).toEqual([expect.stringMatching(/^compat.breaking .next(.\*)?.size$/)])
  expect(await findings(LINKS[name], {}, { type: 'integer', minimum: 0 })).toEqual([
    expect.stringMatching(/^compat.safe/),
  ])
})

test.each([{ patternProperties: { '^x-': true } }, { unevaluatedProperties: false }, { not: { required: ['old'] } }])(
  'and so in records with %j',
  async (more) => expect(await findings((one) => one, more)).toEqual(['compat/breaking /next/size']),
)
