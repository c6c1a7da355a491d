// The manual's Python agent works.
import { spawnSync } from 'node:child_process'
import { expect, test } from 'vitest'
import { defineProcessAgent } from '../../src/agents/public.js'
import { JsonData, run, Text } from '../../src/index.js'
import { BLOCKS } from './pages.js'

const lacksPython = spawnSync('python3', ['--version']).status !== 0 && !process.env.CI
// One with a title is a file of its page's session.
const examples = BLOCKS.filter(({ language, title }) => language === 'python' && !title)

test.for(examples)('$where adds up a rain log', async ({ content }, { skip }) => {
  skip(lacksPython, 'Install python3 to run it.')
  const slots = { inputs: { log: Text }, outputs: { stats: JsonData } }
  const agent = defineProcessAgent({ id: 'rain-stats', ...slots, command: ['python3', '-c', content] })
  expect((await run(agent, { log: '1.5 2' })).outputs.stats?.content).toEqual({ days: 2, totalMm: 3.5 })
})
