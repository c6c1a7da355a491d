import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { scratch } from '../../../test/support/scratch.js'
import { loadProject } from '../../project/index.js'
import { importAgents } from '../../project/kinds/import/index.js'
import { CapabilityIndex } from '../index.js'

const FILE = '.claude/agents/pruner.md'
const pruner = (description = 'Prunes fruit trees', prompt = 'Cut above a bud.') =>
  `---\nname: Tree Pruner\ndescription: ${description}\ndomains: [orchard]\n---\n${prompt}\n`
const indexOf = async (root) => CapabilityIndex.build({ project: await loadProject(root), embeddings: 'none' })
const pruners = (index) => index.agents.filter(({ id }) => /pruner/i.test(id))

it.each([
  ['as it was', {}, pruner(), ['agent']],
  ['with a prefix', { prefix: 'farm' }, pruner(), ['agent']],
  ['with another prompt since', {}, pruner(undefined, 'Cut in winter.'), ['agent']],
  ['with another description since', {}, pruner('Thins out trees'), ['agent']],
  ['with only its name left in common', {}, pruner('Thins out trees', 'Cut in winter.'), ['agent', 'subagent']],
])('lists an imported subagent %s', async (_, options, now, kinds) => {
  const root = scratch({ [FILE]: pruner() })
  await importAgents(root, FILE, options)
  writeFileSync(join(root, FILE), now)
  expect(pruners(await indexOf(root)).map(({ kind }) => kind)).toEqual(kinds)
})

it('keeps the name, domains and record that a subagent had before its import', async () => {
  const root = scratch({ [FILE]: pruner() })
  await (await indexOf(root)).recordOutcome({ agent: 'Tree Pruner', success: true })
  await importAgents(root, FILE, { prefix: 'farm' })
  const index = await indexOf(root)
  await index.recordOutcome({ agent: 'Tree Pruner', success: true })
  expect(await index.capabilities('Tree Pruner')).toMatchObject([
    { id: 'farm-Tree-Pruner', domains: ['orchard'], track_record: { runs: 2 } },
  ])
})
