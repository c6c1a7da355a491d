import { appendFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterEach, describe, expect, it, vi } from 'vitest'
import { scratch, writeFiles } from '../../test/support/scratch.js'
import { loadProject } from '../project/index.js'
import { found, indexOf, projectFiles, serve, subagent, TEAM } from './discovery.fixture.js'
import { CapabilityIndex, IndexFileSchema } from './index.js'

afterEach(() => vi.useRealTimers())

const of = (descriptions) =>
  CapabilityIndex.build({
    agents: Object.entries(descriptions).map(([agent_name, description]) => ({ agent_name, description })),
  })

describe('search by words', () => {
  it('names what matched, and how', async () => {
    const { index } = await indexOf(TEAM)
    const result = await index.discover({ query: 'find agents that can review for injection and security', top_k: 1 })
    expect(result).toMatchObject({ query_type: 'semantic', total_matches: 1, cached: false })
    expect(result.results).toMatchObject([
      {
        agent_name: 'guard',
        methods: ['bm25'],
        match_explanation: 'It has "review", "security" in its description; has "injection" in its body.',
        capabilities_matched: expect.arrayContaining(['domain:security', 'operation:review', 'term:injection']),
      },
    ])
  })

  it.each(['bake some bread', 'the of and', '???'])('gives no match for %s', async (query) => {
    const { index } = await indexOf(TEAM)
    expect(await index.discover({ query })).toMatchObject({ results: [], total_matches: 0, message: 'no match' })
  })

  it.each([
    ['查询明天的天气', 'chinese'],
    ['この文書を翻訳して', 'japanese'],
    ['이메일 요약', 'korean'],
    ['проверить договор', 'russian'],
    ['แปลภาษา', 'thai'],
    ['resume', 'french'],
    ['ＰＤＦ', 'readPDFFile'],
    ['c++', 'cpp'],
    ['C#', 'sharp'],
    ['kubernets', 'cluster'],
    ['it', 'it'],
  ])('finds %s', async (query, expected) => {
    const index = await of({
      chinese: '获取指定城市的天气预报',
      japanese: '文書を英語に翻訳します',
      korean: '이메일을 요약합니다',
      russian: 'Проверка договоров',
      thai: 'เครื่องมือแปลภาษาไทย',
      french: 'Écrit un résumé',
      readPDFFile: 'Opens one',
      cpp: 'Writes C++',
      sharp: 'Writes C#',
      cluster: 'Runs Kubernetes',
      it: 'Helps',
    })
    expect(await found(index, query)).toEqual([expected])
  })

  it('takes one stray word for no sign in a large collection, and one word of a name for a sign', async () => {
    const body = 'Keeps the history of each single release for the night shift. '.repeat(1500)
    const agents = ['deployer', 'deploy-helper', 'archivist'].map((name) => [
      `agents/${name}.md`,
      subagent(name, 'Keeps the history of a single release', body),
    ])
    const { index } = await indexOf(Object.fromEntries(agents))
    for (const query of ['history of the Roman empire', 'sing a lullaby']) expect(await found(index, query)).toEqual([])
    expect(await found(index, 'deploy acmeshop')).toEqual(expect.arrayContaining(['deploy-helper']))
  })

  it('knows an agent by its file, and by its name in another spelling', async () => {
    const { index } = await indexOf({ 'agents/critic.md': subagent('Code Reviewer', 'Reviews') })
    for (const name of ['critic', 'code-reviewer'])
      expect(await index.capabilities(name)).toMatchObject([{ id: 'Code Reviewer' }])
  })

  it('lets a one-line tool beat long manifests that mention its word in passing', async () => {
    const filler = (n) => Array.from({ length: 300 }, (_, at) => `word${(at * n) % 500}`).join(' ')
    const files = Object.fromEntries(
      Array.from({ length: 30 }, (_, n) => [
        `agents/${n}.md`,
        subagent(`long${n}`, 'Writes software', `${filler(n + 1)} ${n % 3 ? 'today city' : 'weather check today'}`),
      ]),
    )
    const { index } = await indexOf(files, { agents: [{ agent_name: 'sky', description: 'Gives the weather' }] })
    expect((await found(index, 'check the weather in my city today'))[0]).toBe('sky')
  })

  it('filters by domain and operation, and says when nobody has one', async () => {
    const { index } = await indexOf(TEAM)
    expect(await found(index, { domain: 'Security' })).toEqual(['guard'])
    expect(await found(index, { operation: 'inspect' })).toEqual(['guard'])
    expect(await found(index, { query: 'database', domain: 'security' })).toEqual([])
    expect((await index.discover({ domain: 'secuirty' })).diagnostics).toMatchObject([
      { hint: 'Did you mean "security"?' },
    ])
  })

  it.each([{}, { query: ' ' }, { query: 'x', top_k: 0 }, { query: 'x', min_quality: 80 }, { qurey: 'x' }])(
    'refuses the query %j',
    async (query) => {
      await expect((await of({})).discover(query)).rejects.toMatchObject({ code: 'usage/query' })
    },
  )
})

describe('search by type', () => {
  const [text, number] = [{ type: 'string' }, { type: 'number' }]
  const files = projectFiles(
    { 'shop/order': { item: text, price: number }, 'shop/priced': { price: number }, 'shop/label': { price: text } },
    [
      ['taxer', 'Adds tax', { value: 'shop/priced' }, { order: 'shop/order' }],
      ['printer', 'Prints', { value: 'shop/label' }, { page: 'document/markdown' }],
    ],
  )

  it('follows the rule that check uses', async () => {
    const tools = [
      { name: 'pay', description: 'Pays', inputSchema: { properties: { price: number }, required: ['price'] } },
    ]
    const index = await CapabilityIndex.build({ project: await loadProject(scratch(files)), agents: [{ tools }] })
    const takers = await found(index, { input_type: 'shop/order', top_k: 20 })
    expect(takers.slice(0, 2)).toEqual(['taxer', 'pay'])
    expect(takers).not.toContain('printer')
    expect(await found(index, { output_type: 'shop/priced' })).toEqual(['taxer'])
    expect(await found(index, { input_type: 'shop/label', output_type: 'document/html' })).toEqual(['printer'])
    const { results } = await index.discover({ input_type: 'pdf', output_type: 'data/word-count' })
    expect(results).toMatchObject([
      { id: 'word-counter', match_explanation: expect.stringContaining('converting PDF') },
    ])
    expect((await index.discover({ input_type: 'shop/ordr' })).diagnostics[0].hint).toContain('shop/order')
  })
})

describe('the stored index', () => {
  it('holds the four tables, and rebuilds only what changed', async () => {
    const manifest = 'agent_name: constructor\ndescription: "a: b # c"\ndomains: [x]\ninputs: [PRD]\noutputs: [Plan]'
    const { root, open, index } = await indexOf({ ...TEAM, 'agents/c.yaml': manifest }, { stored: true })
    const stored = IndexFileSchema.parse(JSON.parse(readFileSync(join(root, 'state/index.json'), 'utf8')))
    expect(stored).toEqual(JSON.parse(JSON.stringify(index)))
    expect(stored).toMatchObject({
      domain_index: { security: ['guard'], x: ['constructor'] },
      operation_index: { review: ['guard'] },
      input_index: { PRD: ['constructor'] },
      output_index: { Plan: ['constructor'] },
    })
    writeFiles(root, {
      'agents/guard.md': subagent('guard', 'Locks doors'),
      'agents/new.md': subagent('new', 'Is new'),
    })
    rmSync(join(root, 'agents/scribe.md'))
    expect((await open()).changes).toEqual({ added: 1, changed: 1, unchanged: 2, removed: 1 })
    expect((await open({ force: true })).changes).toMatchObject({ added: 4, unchanged: 0 })
  })

  it.each(['', '{"version": "1.0.0", "agents": [', '{"agents": 3}', '\0\0\0'])('rebuilds from %j', async (damage) => {
    const { root, open } = await indexOf(TEAM, { stored: true })
    writeFileSync(join(root, 'state/index.json'), damage)
    const index = await open()
    expect(index.diagnostics).toMatchObject([{ code: 'discovery/rebuilt' }])
    expect(await found(index, 'database')).toEqual(['modeller'])
    expect((await open()).diagnostics).toEqual([])
  })

  it('searches where it cannot write, and says so', async () => {
    const { index } = await indexOf({ ...TEAM, state: 'a file' }, { stored: true })
    expect(await found(index, 'database')).toEqual(['modeller'])
    expect(index.diagnostics[0].code).toBe('discovery/not-saved')
  })

  it('caches a result until its time is up or an agent changes, and logs each query', async () => {
    vi.useFakeTimers({ toFake: ['Date'] })
    const { root, open, index } = await indexOf(TEAM, { stored: true, cache_ttl_seconds: 60 })
    const query = { query: 'database' }
    ;(await index.discover(query)).results.pop()
    expect(await (await open()).discover(query)).toMatchObject({ cached: true, results: [{ id: 'modeller' }] })
    vi.setSystemTime(Date.now() + 61_000)
    expect((await index.discover(query)).cached).toBe(false)
    expect((await index.discover(query)).cached).toBe(true)
    writeFiles(root, { 'agents/modeller.md': subagent('modeller', 'Shapes clay') })
    await index.refresh()
    expect(await index.discover(query)).toMatchObject({ cached: false, results: [] })
    expect(readdirSync(join(root, 'state/cache'))).toHaveLength(1)
    const log = readFileSync(join(root, 'state/logs/discovery-queries.jsonl'), 'utf8').trim().split('\n')
    expect(log.map((line) => JSON.parse(line).cached)).toEqual([false, true, false, true, false])
  })

  it('reads at the start, at the first query, or at every change', async () => {
    const { root, open, index: early } = await indexOf(TEAM)
    const [lazy, watching] = [
      await open({ refresh_strategy: 'on_demand' }),
      await open({ refresh_strategy: 'continuous' }),
    ]
    writeFiles(root, { 'agents/more/baker.md': subagent('baker', 'Bakes bread') })
    expect(await found(early, 'bread')).toEqual([])
    expect(await found(lazy, 'bread')).toEqual(['baker'])
    await expect.poll(() => found(watching, 'bread'), { timeout: 30_000 }).toEqual(['baker'])
    writeFiles(root, { 'agents/more/baker.md': subagent('baker', 'Bakes cakes') })
    await expect.poll(() => found(watching, 'bread'), { timeout: 30_000 }).toEqual([])
  })

  it("follows the project's settings", async () => {
    const root = scratch({
      'crew/a.md': subagent('a', 'Bakes'),
      'slotwise.yaml': 'discovery: { sources: [crew], index_path: crew/i.json }',
    })
    await CapabilityIndex.build({ project: await loadProject(root) })
    const index = await CapabilityIndex.build({ project: await loadProject(root) })
    expect(index).toMatchObject({ changes: { added: 0 }, diagnostics: [] })
    expect(await found(index, 'bake')).toEqual(['a'])
    await expect(CapabilityIndex.build({ enabled: false })).rejects.toMatchObject({ code: 'usage/discovery-disabled' })
  })
})

describe('records', () => {
  const write = "await context.writeOutput('out', 'ok')"
  const twin = (id, code) => [id, 'Polishes prose', { text: 'document/text' }, { out: 'document/text' }, code]
  const spend = (tokens) => `context.spend({ inputTokens: ${tokens} }); ${write}`
  const twins = projectFiles(
    {},
    [twin('a', "throw new Error('no')"), twin('b', spend(900)), twin('c', write), twin('d', spend(100))].map(
      ([id, ...rest]) => [`agent-${id}x`, ...rest],
    ),
  )

  it('weighs relevance, success and efficiency from real runs, and does not punish an agent with none', async () => {
    const project = await loadProject(scratch(twins))
    for (const id of ['agent-ax', 'agent-ax', 'agent-bx', 'agent-dx']) await project.run(id, { text: 'x' })
    const index = await CapabilityIndex.build({ project })
    const { results } = await index.discover({ query: 'polish prose' })
    expect(results.map(({ id }) => id)).toEqual(['agent-dx', 'agent-cx', 'agent-bx', 'agent-ax'])
    const [, , wasteful, failing] = results
    expect(wasteful.score).toBeCloseTo(0.6 * wasteful.relevance_score + 0.25 * (2.8 / 3) + 0.15 / 9, 3)
    expect(failing.score).toBeCloseTo(0.6 * failing.relevance_score + 0.25 * 0.45 + 0.15 / 2, 3)
    expect(failing.match_explanation).toContain('succeeded in 0 of 2 runs')
    expect(await found(index, { query: 'polish prose', min_quality: 0.8 })).toEqual(['agent-dx', 'agent-cx'])
  })

  it('finds an LLM agent by its prompt, and does not blame it for a key that is not set', async () => {
    const { url, requests } = await serve(() => [500, {}])
    const project = await loadProject(
      scratch({
        'agents/helper/agent.yaml': JSON.stringify({
          id: 'helper',
          description: 'Helps out',
          kind: 'llm',
          llm: { model: 'openai/any', baseUrl: url, apiKeyEnv: 'SLOTWISE_UNSET_KEY', system: 'You prune apple trees.' },
          inputs: [{ name: 'text', types: ['document/text'] }],
          outputs: [{ name: 'answer', type: 'document/text' }],
        }),
      }),
    )
    expect([(await project.run('helper', { text: 'x' })).error.code, requests]).toEqual(['secret/missing', []])
    const index = await CapabilityIndex.build({ project })
    expect(await found(index, 'prune apple trees')).toEqual(['helper'])
    expect((await index.standings()).get('helper')).toMatchObject({ runs: 0, success_rate: 0.9 })
  })

  it('learns from a search that a completed run follows', async () => {
    const project = await loadProject(scratch(twins))
    const index = await CapabilityIndex.build({ project })
    await index.discover({ query: 'polish my sonnet' })
    for (const id of ['agent-ax', 'agent-cx']) await project.run(id, { text: 'x' })
    await index.refresh()
    expect(await found(index, 'sonnet')).toEqual(['agent-cx'])
    const [rebuilt] = await (await CapabilityIndex.build({ project, force: true })).capabilities('agent-cx')
    expect(rebuilt).toMatchObject({ track_record: { runs: 1 }, served_requests: ['polish my sonnet'] })
  })

  it('keeps reported outcomes past a torn line, and takes an example back after a failure', async () => {
    const { root, open, index } = await indexOf(TEAM, { stored: true })
    appendFileSync(join(root, 'state/outcomes.jsonl'), '{"version":1,"times')
    const outcome = { agent: 'guard', request: 'we were hacked' }
    await index.recordOutcome({ ...outcome, success: true })
    const later = await open({ force: true })
    expect(await found(later, 'hacked')).toEqual(['guard'])
    expect(later.diagnostics).toMatchObject([{ code: 'discovery/outcome', line: 1 }])
    await later.recordOutcome({ ...outcome, success: false })
    expect(await found(later, 'hacked')).toEqual([])
  })

  it('has a model write examples, once for each version of an agent', async () => {
    const { url, requests } = await serve(({ body }) => {
      const content = body.messages[1].content.includes('guard') ? 'Here you are:\n1. "We were hacked"' : '- Other'
      return [200, { choices: [{ message: { role: 'assistant', content }, finish_reason: 'stop' }] }]
    })
    const { root, open } = await indexOf(TEAM, { stored: true, example_writer: { model: 'small', base_url: url } })
    writeFiles(root, { 'agents/scribe.md': subagent('scribe', 'Writes') })
    const index = await open()
    expect(requests).toHaveLength(4)
    expect(await found(index, 'hacked')).toEqual(['guard'])
    expect(index.toJSON().agents[0].written_examples).toEqual(['We were hacked'])
  })
})
