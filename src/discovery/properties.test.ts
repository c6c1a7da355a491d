import { readdirSync, statSync, truncateSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, it } from 'vitest'
import { scratch } from '../../test/support/scratch.js'
import { found } from './discovery.fixture.js'
import { CapabilityIndex, IndexFileSchema } from './index.js'
import { keyOf, VectorStore } from './meaning/vector-store.js'
import { vectorOf } from './meaning/vectors.js'
import { readMarkdown } from './sources/markdown.js'
import { termsOf } from './words/terms.js'

const holds = (property, numRuns) => fc.assert(property, { seed: 1, numRuns })

it('makes of any document an index that can be stored, or says why it holds no agent', async () => {
  const keys = `agent_name name id description tools skills agents result function inputSchema capabilities operations
    inputs outputs type types domains examples quality_metrics metadata extensions synonyms constructor`
  const key = fc.constantFrom(...keys.split(/\s+/))
  const { record } = fc.letrec((tie) => ({
    record: fc.dictionary(key, tie('value'), { maxKeys: 6 }),
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(null, true, 0.5, '', 'dig', 'a, b', '__proto__'),
      tie('record'),
      fc.array(tie('value'), { minLength: 1, maxLength: 2 }),
    ),
  }))
  const property = fc.asyncProperty(record, async (document) => {
    const index = await CapabilityIndex.build({ agents: [document] })
    expect(index.agents.length + index.diagnostics.length).toBeGreaterThan(0)
    expect(IndexFileSchema.safeParse(JSON.parse(JSON.stringify(index))).error).toBeUndefined()
  })
  await holds(property, 200)
})

it('reads any Markdown as one named agent, or says why not', () => {
  const parts = [
    '---\n',
    'name: ',
    'description: ',
    '<example>',
    '</example>',
    'user: ',
    '\\n',
    '\n',
    '\r',
    '"',
    '# ',
    'x',
  ]
  const property = fc.property(fc.string({ unit: fc.constantFrom(...parts), maxLength: 16 }), (text) => {
    const reading = { path: '/a.md', file: 'a.md', diagnostics: [] }
    const [agent] = readMarkdown(text, reading)
    expect(agent?.agent_name ?? reading.diagnostics[0].message).toMatch(/\S/)
  })
  holds(property, 300)
})

it('cuts a text into the same words, whatever its form of Unicode and the marks between them', () => {
  const word = fc.constantFrom('café', 'Größe', 'readFile', 'C++', '天气预报', 'ελέγχω', '한국어', 'the', '42')
  const property = fc.property(fc.array(word), fc.constantFrom(', ', '\r\n', '—', '_', '/'), (words, mark) => {
    expect(termsOf(words.join(mark).normalize('NFD'))).toEqual(words.flatMap(termsOf))
  })
  holds(property, 100)
})

it('lists the best few in the order that they have among all', async () => {
  const text = fc.array(fc.constantFrom('rose', 'leek', 'apple', 'water'), { minLength: 1, maxLength: 3 })
  const property = fc.asyncProperty(
    fc.array(text, { minLength: 12 }),
    fc.integer({ min: 1, max: 6 }),
    async (texts, top_k) => {
      const agents = texts.map((words, n) => ({ agent_name: `a${n}`, description: words.join(' ') }))
      const index = await CapabilityIndex.build({ agents })
      const all = await found(index, { query: 'water rose', top_k: 1000 })
      expect(await found(index, { query: 'water rose', top_k })).toEqual(all.slice(0, top_k))
    },
  )
  await holds(property, 20)
})

it('keeps every whole vector of a file that was cut anywhere, and no other', () => {
  const property = fc.property(
    fc.array(fc.int8Array({ minLength: 3, maxLength: 3 }), { minLength: 1 }),
    fc.nat(),
    (rows, cut) => {
      const folder = scratch()
      const records = rows.map((values, n) => [keyOf(String(n)), vectorOf(values)])
      new VectorStore('model', folder).add(records)
      const file = join(folder, readdirSync(folder)[0])
      const { size } = statSync(file)
      truncateSync(file, cut % size)
      const whole = Math.floor((cut % size) / (size / rows.length))
      const store = new VectorStore('model', folder)
      expect(records.map(([key]) => store.get(key))).toEqual(
        records.map(([, vector], n) => (n < whole ? vector : undefined)),
      )
    },
  )
  holds(property, 25)
})
