import { resolve } from 'node:path'
import { expect, test } from 'vitest'
import { execute } from '../../test/support/cli.js'
import { linkPackage } from '../../test/support/linked.js'
import { scratch } from '../../test/support/scratch.js'

const AGENTS = `import { defineAgent, defineType, Text, z } from 'slotwise'
const schema = z.object({ level: z.enum(['low', 'high']), rows: z.array(z.tuple([z.literal(1), z.literal(true)])) })
const slots = { id: 'a', inputs: { text: Text }, outputs: { risk: defineType({ id: 'a/risk', schema }) } }
defineAgent({ ...slots, run: () => ({ risk: { level: 'low', rows: [[1, true]] } }) })
defineAgent({ ...slots, run: async ({ text }) => ({ risk: { level: text ? 'low' : 'high', rows: [] } }) })
// @ts-expect-error
defineAgent({ ...slots, run: () => ({ risk: { level: 'middling', rows: [] } }) })
// @ts-expect-error
defineAgent({ ...slots, run: () => ({ risk: 0 }) })`

test('an agent returns tags, enums and tuples without "as const", and still no wrong one', async () => {
  const cwd = linkPackage(scratch({ 'agents.mts': AGENTS }))
  const flags = ['--noEmit', '--strict', '--skipLibCheck', '--module', 'nodenext', '--types', 'node', '--typeRoots']
  const args = [...flags, resolve('node_modules/@types'), 'agents.mts']
  const { stdout, code } = await execute(resolve('node_modules/.bin/tsc'), args, { cwd })
  expect([stdout, code]).toEqual(['', 0])
})
