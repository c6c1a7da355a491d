import fc from 'fast-check'
import { expect, test } from 'vitest'
import { rounds, SEED } from '../../../test/support/fuzz.js'
import { scratch, writeFiles } from '../../../test/support/scratch.js'
import { Variables } from './variables.js'

test('a .env is read as people write it', () => {
  const lines = [
    '\ufeffENV_A=one',
    '   ',
    '  export ENV_B = two # a note',
    '  # ENV_A=commented out',
    'a stray line',
    'ENV_C="first',
    'ENV_D=inside"',
    'ENV_E=',
    "ENV_F='a # b'",
  ]
  const variables = new Variables(scratch({ '.env': lines.join('\r\n') }))
  expect([...'ABCDEF'].map((letter) => variables.get(`ENV_${letter}`))).toEqual([
    'one',
    'two',
    'first\nENV_D=inside',
    undefined,
    undefined,
    'a # b',
  ])
})

test('a value in a .env is read back, whatever stands round it', () => {
  const root = scratch()
  const value = fc.string({ unit: fc.constantFrom(...'a é=#$:/'), minLength: 1 })
  const other = fc.array(
    fc.constantFrom('', '# a "note', "it's a stray line", 'ENV_B=', 'export ENV_C="a b"', '=', 'ENV_D=a"b'),
  )
  const property = fc.property(value, fc.constantFrom('"', "'"), other, other, (given, quote, before, after) => {
    writeFiles(root, { '.env': [...before, `ENV_A=${quote}${given}${quote}`, ...after].join('\n') })
    expect(new Variables(root).get('ENV_A')).toBe(given)
  })
  fc.assert(property, { seed: SEED, numRuns: rounds(100) })
})
