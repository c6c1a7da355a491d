import { existsSync, readdirSync, statSync, truncateSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { describe, expect, it, vi } from 'vitest'
import { scratch, writeFiles } from '../../../test/support/scratch.js'
import { loadProject } from '../../index.js'
import { found, indexOf, serve, subagent, TEAM, topicVector } from '../discovery.fixture.js'
import { CapabilityIndex } from '../index.js'
import { connect } from './endpoint.js'
import { downloadModel, modelFolder } from './hub.js'
import { LOCAL_MODEL } from './local-model.js'
import { passagesOf } from './passages.js'

const embeddings = ({ body }) => [
  200,
  { data: body.input.map((text, index) => ({ index, embedding: topicVector(text) })) },
]

describe('an endpoint', () => {
  it('finds by meaning, says so, and embeds each text once', async () => {
    vi.stubEnv('OPENAI_API_KEY', 'not for this server')
    const { url, requests } = await serve(embeddings)
    const { root, open, index } = await indexOf(TEAM, { stored: true, embeddings: 'openai', base_url: url })
    expect(requests[0]).toMatchObject({ url: '/embeddings', body: { model: 'text-embedding-3-small' } })
    expect(requests[0].headers.authorization).toBeUndefined()
    expect(await index.discover({ query: 'stop hackers' })).toMatchObject({
      embedding_model: expect.stringContaining('text-embedding-3-small'),
      results: [
        { id: 'guard', methods: ['bm25', 'embeddings'], match_explanation: expect.stringContaining('meaning') },
      ],
    })
    expect(await found(index, 'bread')).toEqual([])

    requests.length = 0
    writeFiles(root, { 'agents/scribe.md': subagent('scribe', 'Keeps the handbook') })
    await open()
    expect(requests.flatMap(({ body }) => body.input)).toEqual(['scribe: Keeps the handbook', 'Keeps the handbook'])

    const [file] = readdirSync(join(root, 'state/embeddings')).map((name) => join(root, 'state/embeddings', name))
    truncateSync(file, statSync(file).size - 3)
    await open()
    await open()
    expect(requests.slice(1).map(({ body }) => body.input)).toEqual([['Keeps the handbook']])
  })

  it("takes its address and key from the project's .env", async () => {
    const { url, requests } = await serve(embeddings)
    for (const name of ['OPENAI_BASE_URL', 'OPENAI_API_KEY']) vi.stubEnv(name, '')
    const project = await loadProject(scratch({ '.env': `OPENAI_BASE_URL=${url}\r\nOPENAI_API_KEY=ours\r\n` }))
    await CapabilityIndex.build({ project, embeddings: 'openai' })
    expect(requests[0].headers.authorization).toBe('Bearer ours')
  })

  it("knows OpenAI's own address with a slash at its end, and names an address that is none", async () => {
    vi.stubEnv('OPENAI_API_KEY', '')
    const root = scratch()
    await expect(connect({ base_url: 'https://api.openai.com/v1/', root })).rejects.toThrow('OPENAI_API_KEY is not set')
    vi.stubEnv('OPENAI_BASE_URL', 'my-server/v1')
    await expect(indexOf(TEAM, { embeddings: 'openai' })).rejects.toThrow('OPENAI_BASE_URL is not a URL')
  })

  it('is not turned on by its model alone, and says so', async () => {
    const { index } = await indexOf(TEAM, { embedding_model: 'text-embedding-3-small' })
    expect(index.diagnostics).toMatchObject([{ code: 'discovery/words-only', hint: expect.stringContaining('openai') }])
  })

  it('falls back to words when it fails, says so, and does not cache that', async () => {
    vi.stubEnv('TEAM_KEY', 'secret')
    let isDown = false
    const { url, requests } = await serve((request) =>
      isDown ? [401, { error: { message: 'bad key' } }] : embeddings(request),
    )
    const { index, open } = await indexOf(TEAM, { embeddings: 'openai', base_url: url, api_key_env: 'TEAM_KEY' })
    expect(requests[0].headers.authorization).toBe('Bearer secret')
    isDown = true
    for (const each of [index, await open()]) {
      expect(await each.discover({ query: 'database' })).toMatchObject({
        results: [{ id: 'modeller', methods: ['bm25'] }],
        diagnostics: [{ message: expect.stringContaining('bad key') }, { code: 'discovery/words-only' }],
      })
    }
    isDown = false
    expect((await index.discover({ query: 'database' })).results[0].methods).toContain('embeddings')
  })
})

it('answers by words while embedding goes on', async () => {
  let release = () => {}
  const gate = new Promise((resolve) => {
    release = resolve
  })
  const slow = { id: 'slow', embed: (texts) => gate.then(() => texts.map(topicVector)) }
  const { index } = await indexOf(TEAM, { embeddings: slow, background: true })
  expect(await index.discover({ query: 'database' })).toMatchObject({
    results: [{ id: 'modeller', methods: ['bm25'] }],
    diagnostics: [{ code: 'discovery/words-only' }],
  })
  release()
  await index.ready()
  expect(await found(index, 'postgres')).toEqual(['modeller'])
})

it('cuts a long body into short pieces from its start to near its end', () => {
  const body = Array.from({ length: 400 }, (_, line) => `Line ${line} of the instructions.`).join('\n')
  const pieces = passagesOf({ name: 'a', description: 'b', labels: '', examples: [], body }).slice(1)
  expect(Math.max(...pieces.map(({ text }) => text.length))).toBeLessThanOrEqual(301)
  expect(pieces.at(-1).text).toMatch(/Line 3\d\d/)
  expect(pieces.find(({ part }) => part === 'body').gist).toMatch(/^Line 0 instructions\nLine 1 /)
})

it('downloads a model with progress, and keeps no file that is damaged', async () => {
  const { url, requests } = await serve(({ url: path }) => {
    if (path.endsWith('bad')) return [302, {}, { location: '/storage', 'x-linked-etag': `"${'0'.repeat(64)}"` }]
    return [path.endsWith('absent') ? 404 : 200, Buffer.from('model'), { 'content-length': 5 }]
  })
  vi.stubEnv('HF_ENDPOINT', url)
  vi.stubEnv('SLOTWISE_CACHE_DIR', scratch())
  const progress = []
  await downloadModel('a/b', ['good'], (step) => progress.push(step))
  expect(progress.at(-1)).toEqual({ task: 'download', subject: 'good', done: 5, total: 5 })
  await expect(downloadModel('a/b', ['good', 'bad'])).rejects.toThrow('damaged')
  await expect(downloadModel('a/b', ['absent'])).rejects.toThrow('404')
  expect(readdirSync(modelFolder('a/b'))).toEqual(['good'])
  expect(requests.filter((request) => request.url.endsWith('good'))).toHaveLength(2)
})

it('names what a model folder lacks', async () => {
  const { index } = await indexOf(TEAM, { embeddings: 'local', embedding_model: scratch() })
  expect(index.diagnostics).toMatchObject([{ code: 'discovery/model', message: expect.stringContaining('model.onnx') }])
})

const setUp = fileURLToPath(new URL(`../../../.tools/cache/models/${LOCAL_MODEL}`, import.meta.url))
const model = [modelFolder(LOCAL_MODEL), setUp].find((folder) => existsSync(join(folder, 'onnx/model_quantized.onnx')))
if (!model) console.warn('Skipping the test of the real model: run "bash .ci/setup/discovery.sh" to fetch it.')

it.skipIf(!model && !process.env.CI)('finds by meaning alone with the real model', async () => {
  expect(model).toBeDefined()
  const files = {
    ...TEAM,
    'agents/chef.md': subagent(
      'chef',
      'Helps at home',
      `${'Be polite and brief.\n'.repeat(90)}Suggests recipes for cooking dinner.`,
    ),
    'agents/weather.md': subagent('tianqi', '获取指定城市的天气预报'),
  }
  const { index } = await indexOf(files, { embeddings: 'local', embedding_model: model })
  expect(index.diagnostics).toEqual([])
  expect((await found(index, 'can hackers exploit my app'))[0]).toBe('guard')
  expect((await found(index, 'lay out my SQL tables'))[0]).toBe('modeller')
  expect((await found(index, 'what meal should I make tonight'))[0]).toBe('chef')
  expect(await found(index, 'knit a woollen scarf')).toEqual([])
  expect((await index.discover({ query: '明天的天气' })).results).toMatchObject([{ id: 'tianqi', methods: ['bm25'] }])
})
