// Each format has a quick way and a careful one. No text may tell them apart.
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import fc from 'fast-check'
import { findNodeAtLocation, parseTree } from 'jsonc-parser'
import { expect, test } from 'vitest'
import { rounds, SEED } from '../../test/support/fuzz.js'
import { outsideData } from '../../test/support/outside-data.js'
import { SourceText } from './document.js'
import { parseJson } from './parse-json.js'
import { yamlTexts } from './yaml.fixture.js'
import { fullTree } from './yaml-full.js'
import { quickTree } from './yaml-quick.js'

/** Undefined for a comment at the margin between brackets, which is valid, and which the full parser may refuse. */
function fullyRead(text) {
  try {
    return fullTree(text, new SourceText(text, text, Infinity))
  } catch (thrown) {
    if (!thrown.message.includes('Comments must be separated') || !text.includes('\n#')) throw thrown
  }
}

/** How many of the texts the quick parser takes. Each must have the same nodes, at the same offsets, in the full one. */
function quicklyRead(texts) {
  let count = 0
  for (const written of texts) {
    const text = written.replace(/\r(?!\n)/g, '\n')
    const quick = quickTree(text)
    if (quick === undefined) continue
    count++
    const full = fullyRead(text)
    if (full && !isDeepStrictEqual(quick, full)) expect(quick, text).toEqual(full)
  }
  return count
}

test('both YAML parsers agree on generated texts and on slips in them', () => {
  expect(quicklyRead(yamlTexts(SEED, rounds(2000)))).toBeGreaterThan(600)
})

test('both YAML parsers agree on texts that their libraries read differently', () => {
  const texts = [
    ...['\ta: 1', 'a:\t', '...\n[]', '\ufeff- 1', ': a', '&a 5:', '? a: {}', '&a{}', '&a: [1]', 'a: |\n b\n\t'],
    ...[
      '["\\\n\n"]',
      '- |2+\n  ',
      '&a\u00a0 {}',
      'a:\n- "b" c:',
      '- a\n\t\n b',
      `${'k'.repeat(1030)}: 1`,
      '>1\n ',
      'a: |2\n   \n',
      '%a\n---\nb:',
      '{a, b}',
    ],
  ]
  expect(() => quicklyRead(texts)).not.toThrow()
})

test('what people commonly write takes the quick way', () => {
  const texts = [
    '---\n# note\na: &x { b: [1, "two"], c: }\r\nd:\n  <<: *x\ne:\n- f: |\n    g\n    \th\n...\n',
    'a: "one\ttwo\n  three"\nb: >-\n  c\n  d\n',
  ]
  expect(quicklyRead(texts)).toBe(texts.length)
})

const data = outsideData('.')

test.skipIf(data.missing)('both YAML parsers agree on every YAML file of the public data sets', () => {
  const files = readdirSync(data.path, { recursive: true }).filter((file) => /\.ya?ml$/.test(file))
  const texts = files.map((file) => readFileSync(join(data.path, file), 'utf8'))
  expect(quicklyRead(texts)).toBeGreaterThan(texts.length * 0.9)
})

test('JSON has the places that a full syntax tree gives, with and without comments', () => {
  const pathsIn = (value) => [
    [],
    ...Object.entries(typeof value === 'object' ? (value ?? {}) : {}).flatMap(([key, member]) =>
      pathsIn(member).map((path) => [Array.isArray(value) ? Number(key) : key, ...path]),
    ),
  ]
  const property = fc.property(fc.jsonValue(), fc.constantFrom('', ' ', '\t/* "{ */', '// ]"\n'), (value, indent) => {
    const text = indent + JSON.stringify(value, null, indent)
    const { locate, value: read } = parseJson(text)
    const [tree, source] = [parseTree(text), new SourceText(text, undefined, Infinity)]
    expect(JSON.stringify(read)).toBe(JSON.stringify(value))
    for (const path of pathsIn(value)) {
      const node = findNodeAtLocation(tree, path)
      expect(locate([...path, 'not there'])).toEqual(source.at(node.offset))
      expect(locate(path, 'key')).toEqual(source.at((node.parent?.type === 'property' ? node.parent : node).offset))
    }
  })
  fc.assert(property, { seed: SEED, numRuns: rounds(150) })
})

test('JSON that the built-in parser would take in silence is reported', () => {
  expect(() => parseJson('{"a:\\"":1,"b":{"c":1,"\\u0063":2}}')).toThrow('The key "c" appears twice')
  expect(() => parseJson('[1e999]')).toThrow('too large')
  expect(() => parseJson('['.repeat(257) + ']'.repeat(257))).toThrow('256 levels')
  expect(parseJson('[9007199254740993]').warnings).toMatchObject([{ code: 'input/precision', column: 2 }])
})
