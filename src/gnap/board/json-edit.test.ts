import fc from 'fast-check'
import { expect, it } from 'vitest'
import { editJson } from './json-edit.js'

it('leaves every other byte as it was', () => {
  const before = '{\r\n\t"big": 12345678901234567890,\r\n\t"name": "\\u00e9",\r\n\t"tags": ["a"]\r\n}'
  const after = editJson(before, [
    { op: 'append', path: ['tags'], value: 'b' },
    { op: 'append', path: ['comments'], value: { by: 'x' } },
    { op: 'rename', path: ['name'], to: 'title' },
  ])
  expect(after).toBe(
    '{\r\n\t"big": 12345678901234567890,\r\n\t"title": "\\u00e9",\r\n\t"tags": ["a", "b"],\r\n' +
      '\t"comments": [\r\n\t\t{\r\n\t\t\t"by": "x"\r\n\t\t}\r\n\t]\r\n}',
  )
})

it('gives what the same edits give on the value, in any layout', () => {
  const key = fc.constantFrom('a', 'b', 'c"', 'd')
  const value = fc.jsonValue({ maxDepth: 2 }).map((each) => JSON.parse(JSON.stringify(each)))
  const edit = fc.tuple(fc.constantFrom('set', 'append', 'remove'), key, value)
  const property = fc.property(
    fc.dictionary(key, value),
    fc.constantFrom('', ' ', '\t'),
    fc.array(edit, { maxLength: 5 }),
    (start, indent, edits) => {
      const expected = { ...start }
      for (const [op, name, given] of edits) {
        if (op === 'remove') delete expected[name]
        else expected[name] = op === 'set' ? given : [...(Array.isArray(expected[name]) ? expected[name] : []), given]
      }
      const asEdits = edits.map(([op, name, given]) =>
        op === 'remove' ? { op: 'set', path: [name], value: undefined } : { op, path: [name], value: given },
      )
      expect(JSON.parse(editJson(JSON.stringify(start, null, indent), asEdits))).toEqual(expected)
    },
  )
  fc.assert(property, { seed: 1, numRuns: 300 })
})
