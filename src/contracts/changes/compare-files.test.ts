import { basename, join } from 'node:path'
import { expect, test } from 'vitest'
import { scratch } from '../../../test/support/scratch.js'
import { record } from '../specs/in-memory.fixture.js'
import { compareFiles } from './index.js'

function compare(older, newer, mode) {
  const root = scratch({
    'old.json': JSON.stringify(older),
    'new.json': JSON.stringify(newer, null, 1),
    'size.json': '{ "enum": ["S", "M", null] }',
  })
  return compareFiles(join(root, 'old.json'), join(root, 'new.json'), { mode })
}

test('every cause is one finding, with a value and a line', async () => {
  const { ok, diagnostics } = await compare(
    record({ a: { type: 'number' }, b: { type: 'string' } }),
    record({ a: { type: 'integer' }, b: { type: 'string', maxLength: 2 } }),
  )
  expect([ok, ...diagnostics.map(({ path, file, line }) => `${path} ${basename(file)}:${line}`)]).toEqual([
    false,
    '/a new.json:4',
    '/b new.json:7',
  ])
  expect([Number.isInteger(diagnostics[0].counterexample.a), diagnostics[1].counterexample.b.length]).toEqual([
    false,
    3,
  ])
})

test('a new optional property is a warning with an example', async () => {
  const id = { type: 'string' }
  const { ok, diagnostics } = await compare(record({ id }), record({ id, shelf: id }, ['id']))
  expect([ok, diagnostics.map(({ severity }) => severity)]).toEqual([true, ['warning']])
  expect(typeof diagnostics[0].counterexample.shelf).not.toMatch(/string|undefined/)
})

test('a new alternative breaks the readers of an output, and not the writers of an input', async () => {
  const paid = record({ paid: { type: 'number' } })
  const wider = { anyOf: [paid, record({ refused: { type: 'string' } })] }
  const { ok, diagnostics } = await compare(paid, wider, 'forward')
  expect([ok, diagnostics.map(({ counterexample }) => Object.keys(counterexample))]).toEqual([false, [['refused']]])
  expect((await compare(paid, wider)).ok).toBe(true)
})

test('a rewrite that takes no value away passes', async () => {
  expect(await compare({ enum: ['S', 'M'] }, { $ref: 'size.json' })).toMatchObject({ ok: true, diagnostics: [] })
  expect((await compare({ type: ['integer', 'string'] }, { type: 'integer' }, 'forward')).ok).toBe(true)
})

test('what is not a schema is refused, and never passed', async () => {
  const unreadable = { code: expect.stringMatching(/^input\//) }
  await expect(compare({ openapi: '3.1.0' }, {})).rejects.toMatchObject(unreadable)
  await expect(compare({}, { $ref: 'https://example.invalid/a.json' })).rejects.toMatchObject(unreadable)
})
