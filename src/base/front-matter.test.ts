import fc from 'fast-check'
import { expect, test } from 'vitest'
import { formatYaml, readFrontMatter, splitFrontMatter } from './index.js'

test.each([
  ['---\na: 1\n---\nText', { header: 'a: 1\n', body: 'Text' }],
  ['--- \n# why\n"a b": 1\n...', { header: '# why\n"a b": 1\n', body: '' }],
  ['---\n---\nText', { header: '', body: 'Text' }],
  ['---\nSome prose.\n---\nText', undefined],
  ['---\n# A heading\n---\nText', undefined],
  ['---\na: 1\nText', undefined],
  ['Text\n---\na: 1\n---\n', undefined],
])('%j splits into %j', (text, parts) => expect(splitFrontMatter(text)).toEqual(parts))

test('fields that were written as YAML are read back, whatever the body', () => {
  const value = fc.oneof(fc.string(), fc.integer(), fc.boolean(), fc.array(fc.string(), { maxLength: 3 }))
  const fields = fc.dictionary(fc.constantFrom('tools', 'model', 'max-turns', 'x_y'), value, { minKeys: 1 })
  const property = fc.property(fields, fc.string({ unit: fc.constantFrom('---', '\n', 'a: ', 'b') }), (given, body) => {
    const text = `---\n${formatYaml(given)}---\n${body}`
    expect(readFrontMatter(text, 'a.md', 'x/y')).toEqual({ fields: given, body, diagnostics: [] })
    expect(splitFrontMatter(text).body).toBe(body)
  })
  fc.assert(property, { seed: 1, numRuns: 150 })
})

test('any header is read without an exception, and keeps the body', () => {
  const unit = fc.constantFrom('name:', 'description: ', '\n', ' ', '"', '*a', '&a ', '[', '<example>', '#', 'x', ': ')
  const property = fc.property(fc.string({ unit, maxLength: 14 }), (header) => {
    expect(readFrontMatter(`---\n${header}\n---\nBody`, 'a.md', 'x/y').body).toBe('Body')
  })
  fc.assert(property, { seed: 1, numRuns: 300 })
})
