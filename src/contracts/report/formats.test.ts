import { expect, test } from 'vitest'
import { toSarif } from './formats.js'

test.each([
  [{ message: 'GET /a/{id} takes [1].' }, 'GET /a/{{id}} takes [1].'],
  [{ message: 'It breaks.', counterexample: { a: { b: 1 } } }, 'It breaks.\nExample: {{"a":{{"b":1}}}}'],
  [{ message: 'It must match \\d[a-z](x|y).' }, 'It must match \\\\d\\[a-z\\](x|y).'],
])('%j stays text in SARIF', (finding, text) => {
  expect(toSarif([{ severity: 'error', code: 'a/b', ...finding }]).runs[0].results[0].message).toEqual({ text })
})
