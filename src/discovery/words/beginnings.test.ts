import { expect, test } from 'vitest'
import { CapabilityIndex } from '../index.js'

const agents = Object.entries({
  payer: 'Transfers money to a supplier',
  clerk: 'Decides whether to pay an invoice',
  translator: 'Turns a text into Ελληνικά',
  counter: 'Counts the payload of a single request',
}).map(([agent_name, description]) => ({ agent_name, description }))

test.each([
  ['in', []],
  ['inv', ['clerk']],
  ['su', ['payer']],
  ['transl', ['translator']],
  ['ελλ', ['translator']],
  ['transf mon', ['payer']],
  ['pay', ['clerk', 'payer']],
  ['voice', []],
  ['sing a song at the harvest festival', []],
])('"%s" finds %j', async (query, expected) => {
  const index = await CapabilityIndex.build({ agents, embeddings: 'none' })
  const { results } = await index.discover({ query })
  expect(results.map(({ id }) => id).sort()).toEqual(expected)
  for (const { match_explanation } of results) expect(match_explanation).toContain('has "')
})
