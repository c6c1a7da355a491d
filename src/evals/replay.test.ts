// Real models' recorded answers, through real pipelines. The many draws are in bench/certify.mjs, on the method alone.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { outsideData } from '../../test/support/outside-data.js'
import { loadProject } from '../project/index.js'
import { identityOf } from './cases/read.js'
import { lines, reader, shop } from './project.fixture.js'
import { certifyChain } from './statistics/chain.js'
import { outcomeOf } from './statistics/policies.js'
import { seeded, trialsOf } from './statistics/replay.fixture.js'

const answers = outsideData('answers')

it.skipIf(answers.missing).for([
  ['mmlu', ['gpt-4o'], 1, false],
  ['mmlu', ['gpt-4o'], 2, true],
  ['triviaqa', ['gpt-4o-mini', 'gpt-4o'], 3, true],
])('a pipeline passes on %s just what the method says, with %s in draw %i', async ([set, models, seed, passesAny]) => {
  const rows = readFileSync(join(answers.path, `${set}.jsonl`), 'utf8')
    .trim()
    .split('\n')
  const population = trialsOf(rows.map(JSON.parse), models)
  // Each draw is a question of its own, also where an answer is drawn twice. A right answer is 1.
  const itemOf = (trials, n) => {
    const [cheap, dear] = trials.map(({ wrong, score }) => [wrong ? 0 : 1, score])
    return { n, cheap, ...(dear && { dear }) }
  }
  const random = seeded(seed)
  const drawn = Array.from({ length: 500 }, (_, n) => {
    const trials = population[Math.floor(random() * population.length)]
    const given = { inputs: { item: itemOf(trials, n) }, outputs: { bill: { total: 1 } } }
    return { given, trials, id: identityOf({ ...given, directory: '.' }) }
  })
  const gate = '{ risk: 0.05, fields: [bill/total], onFail: skip }'
  const project = await loadProject(
    shop({
      'agents/cheap.ts': reader('cheap', 0.01),
      'agents/dear.ts': reader('dear', 0.2),
      'evals/bills.jsonl': lines(drawn.map(({ given }) => given)),
      'pipelines/pay.yaml': `
inputs: { items: 'data/json[]' }
steps:
  read: { agent: cheap, ${models.length > 1 ? 'escalate: [dear],' : ''} each: inputs.items, in: { item: item }, gate: ${gate} }
outputs: { bills: read.bill }`,
    }),
  )

  const cases = drawn.sort((a, b) => (a.id < b.id ? -1 : 1)).map(({ trials }) => trials)
  const { thresholds } = certifyChain(cases, models.length, { risk: 0.05, level: 0.9 })
  expect((await project.certify('bills')).gates[0].thresholds).toEqual(thresholds)

  const { passed, wrong } = outcomeOf(population, thresholds)
  const bills = (await project.run('pay', { items: population.map(itemOf) })).outputs.bills.content
  expect([bills.length, bills.filter(({ total }) => total === 0).length]).toEqual([passed, wrong])
  expect(passed > 0).toBe(passesAny)
})
