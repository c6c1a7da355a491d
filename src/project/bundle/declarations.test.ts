import { expect, it } from 'vitest'
import { Catalog } from '../../pipeline/index.js'
import { declarationsOf } from './declarations.js'

it.each([
  ['a b', 'a%20b'],
  ['100%', '100%'],
])('follows a reference to "%s", written %s, as validation does', (name, written) => {
  const params = { $ref: `#/$defs/${written}`, $defs: { [name]: { const: 'found' } } }
  expect(declarationsOf({ id: 'a', name: 'a' }, new Map(), new Catalog(), params)).toContain('"found"')
})
