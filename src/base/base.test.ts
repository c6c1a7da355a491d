import { readdirSync, readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { z } from 'zod'
import { outsideData } from '../../test/support/outside-data.js'
import { scratch } from '../../test/support/scratch.js'
import {
  canonicalJson,
  checkShape,
  decodeText,
  formatYaml,
  parseJson,
  parseYaml,
  resolveInside,
  shorten,
  toJson,
  VERSION,
  writeFileAtomic,
} from './index.js'

const failure = (work) => {
  try {
    work()
  } catch (error) {
    return error.diagnostics[0]
  }
}

test('VERSION is the version of the package', () => {
  expect(VERSION).toBe(JSON.parse(readFileSync('package.json', 'utf8')).version)
})

const vectors = outsideData('compat/jcs')
test.skipIf(vectors.missing)('canonical JSON matches the RFC 8785 vectors', () => {
  const names = readdirSync(join(vectors.path, 'input'))
  expect(names).toHaveLength(6)
  for (const name of names) {
    const input = JSON.parse(readFileSync(join(vectors.path, 'input', name), 'utf8'))
    expect(canonicalJson(input)).toBe(readFileSync(join(vectors.path, 'output', name), 'utf8'))
  }
})

test('canonical JSON writes a key the same whether it is new, long or one of very many', () => {
  const keys = [...Array.from({ length: 2500 }, (_, n) => `key "${n}"`), 'k'.repeat(100), '']
  for (const key of [...keys, ...keys.toReversed()]) {
    const value = { [key]: { '!': 0, [`${key}~`]: {} } }
    expect(canonicalJson(value)).toBe(JSON.stringify(value))
  }
})

describe('decodeText', () => {
  const text = 'Größe: 5 € – “ok”'
  test.each([
    ['UTF-8 with a mark', Buffer.from(`\uFEFF${text}`)],
    ['UTF-16LE with a mark', Buffer.from(`\uFEFF${text}`, 'utf16le')],
    ['UTF-16LE without one', Buffer.from(text, 'utf16le')],
    ['UTF-16BE', Buffer.from(`\uFEFF${text}`, 'utf16le').swap16()],
    ['Windows-1252', Buffer.from('Gr\xf6\xdfe: 5 \x80 \x96 \x93ok\x94', 'latin1')],
  ])('reads %s', (_, bytes) => expect(decodeText(bytes).text).toBe(text))

  test('refuses damaged UTF-8 and binary data', () => {
    expect(failure(() => decodeText(Buffer.from(text).subarray(0, -1))).code).toBe('input/encoding')
    expect(failure(() => decodeText(Buffer.from([1, 0, 0, 2, 3, 4]))).code).toBe('input/not-text')
  })
})

describe.each([
  ['JSON', parseJson, JSON.stringify],
  ['YAML', parseYaml, formatYaml],
])('reading %s', (_, parse, format) => {
  test('gives back any value that was written', () => {
    const roundTrip = fc.property(fc.jsonValue({ stringUnit: 'grapheme' }), (value) => {
      expect(canonicalJson(parse(format(toJson(value))).value)).toBe(canonicalJson(value))
    })
    fc.assert(roundTrip, { seed: 1, numRuns: 300 })
  })

  test('keeps __proto__ as a key', () => {
    expect(Object.keys(parse('{"__proto__": {"a": 1}, "constructor": 2}').value)).toEqual(['__proto__', 'constructor'])
  })

  test('locates keys and values', () => {
    const { locate } = parse('{"a": [\r\n  1,\r\n  {"b": 2}]}', { file: 'f' })
    expect(locate(['a', 1, 'b'])).toEqual({ file: 'f', line: 3, column: 9 })
    expect(locate(['a', 1, 'b'], 'key')).toEqual({ file: 'f', line: 3, column: 4 })
    expect(locate(['a', 1, 'absent']).line).toBe(3)
  })

  test('names a repeated key, a syntax error, lost digits and deep nesting', () => {
    expect(failure(() => parse('{"a": 1,\n "a": 2}'))).toMatchObject({ code: 'input/duplicate-key', line: 2 })
    expect(failure(() => parse('{"a": [1,\n 2}'))).toMatchObject({ code: 'input/syntax', line: 2 })
    expect(parse('[9007199254740993]').warnings[0].code).toBe('input/precision')
    expect(failure(() => parse('['.repeat(20_000) + ']'.repeat(20_000))).code).toBe('input/too-deep')
  })
})

test('YAML aliases and merges expand, but not without end', () => {
  expect(parseYaml('a: &a { x: 1, y: 2 }\nb: { y: 3, <<: *a }').value.b).toEqual({ x: 1, y: 3 })
  const levels = Array.from({ length: 12 }, (_, n) => `l${n + 1}: &l${n + 1} [${`*l${n},`.repeat(9)}]`)
  expect(failure(() => parseYaml(['l0: &l0 x', ...levels].join('\n'))).code).toBe('input/too-large')
})

test('in our own files, a list type needs no quotes', () => {
  const text = 'inputs: { a: [x/a[], x/b[][]], b: [], c: "see a[]" }'
  expect(parseYaml(text, { typeNames: true }).value.inputs).toEqual({ a: ['x/a[]', 'x/b[][]'], b: [], c: 'see a[]' })
  expect(failure(() => parseYaml('types: [*]')).hint).toContain('quotes')
})

test('toJson names what JSON cannot hold', () => {
  expect(failure(() => toJson({ a: [new Date()] }))).toMatchObject({ code: 'value/not-json', path: '/a/0' })
  expect(failure(() => toJson({ a: Number.NaN })).message).toContain('NaN')
})

test('checkShape reports every fault at its line, and suggests keys', () => {
  const schema = z.strictObject({ retry: z.number(), name: z.string() })
  const { diagnostics } = checkShape(schema, parseYaml('name: 5\nretyr: 2'), 'x/y')
  expect(diagnostics.map(({ message, line, hint }) => [message, line, hint])).toEqual([
    ['retry is missing.', 1, undefined],
    ['name is 5: expected string, received number.', 1, undefined],
    ['Unknown key "retyr".', 2, 'Did you mean "retry"?'],
  ])
})

test('YAML that nests without end is refused where it passes the limit, and brackets in text are not nesting', () => {
  for (const level of ['[', '{a: ', '- ', '? ']) {
    const { code, line, column } = failure(() => parseYaml(`# deep\n${level.repeat(2_000_000)}`))
    expect([code, line, column]).toEqual(['input/too-deep', 2, 257 * level.length + 1])
  }
  const text = `${'['.repeat(999)}${'- '.repeat(999)}x`
  expect(parseYaml(`a: "${text}"\nb: |-\n  ${text}\nc:\n${'- 1\n'.repeat(999)}`).value).toMatchObject({
    a: text,
    b: text,
  })
})

test('YAML reads the same with any line ending', () => {
  for (const end of ['\n', '\r\n', '\r']) {
    const { value, locate } = parseYaml(['a: 1', 'b: |', '  x', '  y', 'c: 2', ''].join(end))
    expect([value, locate(['c']).line]).toEqual([{ a: 1, b: 'x\ny\n', c: 2 }, 5])
  }
})

test('what cannot be seen in a pasted or empty file is named', () => {
  expect(failure(() => parseYaml('a:\u00a01\nb: 2')).hint).toMatch(/no-break/)
  expect(failure(() => parseYaml('```yaml\na: 1\n```')).hint).toMatch(/```/)
  expect(failure(() => parseJson('{\n“a”: 1 }')).hint).toMatch(/curly/)
  expect(failure(() => parseJson(' \n')).hint).toBe('The file is empty.')
  const messageFor = (text) => checkShape(z.object({ a: z.string() }), parseYaml(text), 'x/y').diagnostics[0].message
  expect(['', 'a:'].map(messageFor)).toEqual(['The document is empty.', 'a has no value: expected string.'])
})

test('resolveInside refuses dots and links that lead out', () => {
  const root = scratch()
  symlinkSync(scratch(), join(root, 'link'))
  expect(resolveInside(root, 'a', 'b')).toBe(join(root, 'a/b'))
  expect(failure(() => resolveInside(root, '../x')).code).toBe('input/outside-root')
  expect(failure(() => resolveInside(root, 'link/x')).code).toBe('input/outside-root')
})

test('a failed atomic write leaves nothing behind', () => {
  const root = scratch({ 'taken/file': '' })
  expect(failure(() => writeFileAtomic(join(root, 'taken'), 'x')).code).toBe('storage/write')
  expect(readdirSync(root)).toEqual(['taken'])
})

test('text is never shortened inside a character', () => {
  expect([shorten('ab😀cd', 4), shorten('ab😀cd', 5), shorten('abcd', 4)]).toEqual(['ab…', 'ab😀…', 'abcd'])
})

test('text is decoded as it was written, in UTF-8 or UTF-16 with a mark', () => {
  const text = fc.string({ unit: 'grapheme' }).filter((each) => !/^\uFEFF/.test(each))
  const property = fc.property(text, (written) => {
    const wide = Buffer.from(`\uFEFF${written}`, 'utf16le')
    for (const bytes of [Buffer.from(written), Buffer.from(`\uFEFF${written}`), wide, Buffer.from(wide).swap16()])
      expect(decodeText(bytes).text).toBe(written)
  })
  fc.assert(property, { seed: 1, numRuns: 100 })
})
