import { expect, test } from 'vitest'
import { CompiledSchema, compileSchema } from '../compiled-schema.js'
import { branchesLeft } from './branches.js'
import { allOf, not, TRUE } from './claim.js'
import { implies } from './decide.js'

const tagged = (kind, required = ['kind']) => ({ properties: { kind, n: { type: 'number' } }, required })
const branches = [
  tagged({ const: 'a' }),
  tagged({ enum: ['a', 'b'] }, ['n']),
  tagged({ const: 'c' }),
  { required: ['x'] },
]
const records = [undefined, 'a', 'b', 'c', 1].flatMap((kind) =>
  [{}, { n: 1 }, { x: 1 }, { n: 'no', x: 1 }].map((rest) => ({ ...(kind && { kind }), ...rest })),
)

test.each([
  { anyOf: branches },
  { oneOf: branches },
  { allOf: [{ oneOf: branches }, tagged({ enum: ['a', 'c'] })] },
  { anyOf: branches, unevaluatedProperties: false },
  { not: { anyOf: branches.slice(0, 2) } },
])('where a tag is known, the branches that are left take the same values: %#', (union) => {
  for (const path of [['kind'], ['inner', 'kind']]) {
    const schema = compileSchema(path.length > 1 ? { properties: { inner: union } } : union)
    const variable = { schema }
    for (const tags of [['a'], ['b'], ['b', 'c'], [1]]) {
      const left = new CompiledSchema(branchesLeft(variable, { variable, path, test: compileSchema({ enum: tags }) }))
      for (const record of records.filter(({ kind }) => tags.includes(kind))) {
        const value = path.length > 1 ? { inner: record } : record
        expect(left.validate(value).length > 0, JSON.stringify([tags, value])).toBe(schema.validate(value).length > 0)
      }
    }
  }
})

test('only the branch of the tag is left, and all of them where the tag is denied', () => {
  const variable = {
    schema: compileSchema({ type: 'object', anyOf: ['a', 'b', 'c'].map((tag) => tagged({ const: tag })) }),
  }
  const is = (tag) => ({ variable, path: ['kind'], test: compileSchema({ const: tag }) })
  expect(branchesLeft(variable, is('b')).logic.anyOf).toHaveLength(1)
  expect(branchesLeft(variable, not(is('b')))).toBe(variable.schema.node)
  // The value that refutes one claim is tried first for the next, and must not decide it.
  expect(['a', 'b', 'c'].map((tag) => implies(TRUE, is(tag)))).toEqual([false, false, false])
  expect(implies(allOf([not(is('a')), not(is('b'))]), is('c'))).toBe(true)
})
