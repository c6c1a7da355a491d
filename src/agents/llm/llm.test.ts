import { readdirSync, readFileSync } from 'node:fs'
import { createOpenAI } from '@ai-sdk/openai'
import { describe, expect, test, vi } from 'vitest'
import { scratch } from '../../../test/support/scratch.js'
import {
  Csv,
  Docx,
  defineAgent,
  defineType,
  file,
  listOf,
  Markdown,
  Pdf,
  Png,
  run,
  Text,
  wordCounter,
  z,
} from '../../index.js'
import { defineLlmAgent, defineLlmJudge } from '../public.js'
import { KEY, provider } from './provider.fixture.js'

const Rating = defineType({ id: 'review/rating', schema: z.object({ stars: z.int().min(1).max(5) }) })
const rater = (settings) =>
  defineLlmAgent({ id: 'rater', inputs: { text: Text }, outputs: { rating: Rating }, ...settings })
const rate = (settings, options) => run(rater(settings), { text: 'Lovely moss.' }, options)
const sample = (name) => file(new URL(`../../../examples/document-report/samples/${name}`, import.meta.url).pathname)
const said = (request) => JSON.stringify(request.messages)

describe.each(['openai', 'anthropic', 'compatible'])('with %s', (name) => {
  test('a valid answer is streamed, unscored, and accounted for', async () => {
    const server = await provider({ json: { stars: 4 } })
    const events = []
    const result = await rate(
      { ...server[name], prices: { input: 2, output: 10 } },
      { onEvent: (event) => events.push(event) },
    )
    expect(result.error).toBeUndefined()
    const { content, quality, provenance } = result.outputs.rating
    expect([content, quality.unscored, result.diagnostics]).toEqual([{ stars: 4 }, true, []])
    const spent = { inputTokens: 100, outputTokens: 20, costUsd: 0.0004 }
    expect(provenance.details).toMatchObject({
      model: server[name].model,
      ...spent,
      promptChecksum: expect.stringMatching(/^sha256-/),
    })
    expect(result.usage).toEqual(spent)
    expect(events.filter((event) => event.name === 'llm.text').map(({ data }) => data)).toEqual(['{"stars"', ':4}'])
    const [{ response_format, output_config }] = server.requests
    expect((response_format?.json_schema ?? output_config.format).schema.required).toEqual(['stars'])
  })

  test('a null for an optional field means absent, and a nullable field keeps its null', async () => {
    const schema = z.object({ title: z.string(), subtitle: z.string().optional(), editor: z.string().nullable() })
    const server = await provider({ json: { title: 'Moss', subtitle: null, editor: null } })
    const agent = defineLlmAgent({
      id: 'titler',
      outputs: { book: defineType({ id: 'a/book', schema }) },
      ...server[name],
    })
    expect((await run(agent, {})).outputs.book.content).toEqual({ title: 'Moss', editor: null })
    expect(server.requests).toHaveLength(1)
  })

  test('a repair is told the path and the bound, and the record keeps both answers', async () => {
    const server = await provider({ json: { stars: 11 } }, { json: { stars: 4 } })
    const { content, provenance } = (await rate(server[name])).outputs.rating
    expect(content).toEqual({ stars: 4 })
    expect(JSON.stringify(server.requests[1].messages.at(-1))).toContain('/stars must be at most 5')
    expect(provenance.details.attempts).toEqual([
      { answer: '{"stars":11}', faults: ['/stars must be at most 5'] },
      { answer: '{"stars":4}', faults: [] },
    ])
  })

  test.each(['', '\n\n'])('the empty answer %j is repaired too', async (text) => {
    const server = await provider({ text }, { json: { stars: 4 } })
    expect((await rate(server[name])).outputs.rating?.content).toEqual({ stars: 4 })
  })

  test.each([
    [{ refusal: 'I cannot help with that.' }, 'llm/refused', 'I cannot help'],
    [{ text: '{"sta', cutOff: true }, 'llm/cut-off', 'after 20 tokens: {"sta'],
    [{ status: 400, message: 'Context too long' }, 'llm/rejected', 'Context too long'],
    [
      { text: 'Well, let me see', midStream: { type: 'invalid_request_error', message: 'Too long' } },
      'llm/rejected',
      'Too long',
    ],
  ])('%j has a code of its own, and is not asked again', async (reply, code, words) => {
    const server = await provider(reply)
    expect((await rate(server[name])).error).toMatchObject({
      code,
      message: expect.stringContaining(words),
      retryable: false,
    })
    expect(server.requests).toHaveLength(1)
  })

  test('an answer that breaks off is never taken as whole', async () => {
    const server = await provider({ text: 'A long story that stops in the middle', breakOff: true })
    const agent = defineLlmAgent({ id: 'teller', outputs: { story: Text }, retries: 0, ...server[name] })
    expect((await run(agent, {})).error?.code).toBe('llm/unavailable')
  })

  test('tools run as agents, and their failures go back to the model', async () => {
    const calls = [
      ['word-counter', { document: 'moss moss fern' }],
      ['word-counter', { wrong: 1 }],
      ['nothing', {}],
    ]
    const server = await provider({ calls }, { json: { stars: 3 } })
    const result = await rate({ ...server[name], tools: [wordCounter] })
    expect(result.error).toBeUndefined()
    expect(said(server.requests[1])).toMatch(/totalWords\\":3.*wrong.*There is no tool/)
    expect(result.outputs.rating.provenance.details.toolCalls.map(Object.keys)).toEqual([
      ['tool', 'checksums'],
      ['tool', 'error'],
      ['tool', 'error'],
    ])
  })
})

test('a grammar, which would leave no way to call a tool, binds only the repair', async () => {
  const server = await provider({ text: 'three' }, { json: { stars: 3 } })
  expect((await rate({ ...server.compatible, tools: [wordCounter] })).outputs.rating.content).toEqual({ stars: 3 })
  expect(server.requests.map(({ response_format }) => response_format?.type)).toEqual([undefined, 'json_schema'])
})

test('repairs are capped, and the error shows each answer with its faults', async () => {
  const server = await provider({ text: 'four stars' }, { json: { stars: 11 } })
  const { error } = await rate({ ...server.openai, repairs: 1 })
  expect(error).toMatchObject({ code: 'llm/invalid-answer', path: '/stars' })
  expect(error.message).toMatch(/four stars\s+The answer is not JSON.*\{"stars":11\}\s+\/stars must be at most 5/s)
  expect(server.requests).toHaveLength(2)
})

test('rules in code are repaired, and a transform is applied once', async () => {
  const schema = z.object({
    even: z.number().refine((n) => n % 2 === 0, 'must be even'),
    twice: z.number().overwrite((n) => n * 2),
  })
  const server = await provider({ json: { even: 1, twice: 1 } }, { json: { even: 2, twice: 1 } })
  const agent = defineLlmAgent({ id: 'a', outputs: { out: defineType({ id: 'a/even', schema }) }, ...server.openai })
  expect((await run(agent, {})).outputs.out.content).toEqual({ even: 2, twice: 2 })
  expect(said(server.requests[1])).toContain('must be even')
})

test('several outputs, lists and tables are asked for by slot', async () => {
  const server = await provider(
    { json: { ratings: [{ stars: 9 }], note: null, table: 'a,b\n1,2' } },
    { json: { ratings: [{ stars: 2 }], note: null, table: 'a,b\n1,2' } },
  )
  const outputs = { ratings: listOf(Rating), note: { type: Markdown, required: false }, table: Csv }
  const result = await run(defineLlmAgent({ id: 'many', outputs, ...server.openai }), {})
  expect(Object.keys(result.outputs)).toEqual(['ratings', 'table'])
  expect(result.outputs.table.content).toHaveLength(1)
  expect(said(server.requests[1])).toContain('/ratings/0/stars')
})

test('with no provider to hold it, JSON is found in a fence and after thinking', async () => {
  const server = await provider({ text: '<think>{hm}</think>Sure:\n```json\n{"stars": 2}\n```' })
  expect((await rate({ ...server.compatible, schemaForm: 'prompt' })).outputs.rating.content).toEqual({ stars: 2 })
  expect(server.requests[0].response_format).toBeUndefined()
  expect(said(server.requests[0])).toContain('maximum')
})

describe('a busy provider', () => {
  test('is asked again after its Retry-After', async () => {
    const server = await provider({ status: 429, headers: { 'retry-after': '0.05' } }, { json: { stars: 4 } })
    const events = []
    expect((await rate(server.anthropic, { onEvent: (event) => events.push(event) })).status).toBe('completed')
    expect(events.find(({ name }) => name === 'llm.retry').data).toEqual({ code: 'llm/rate-limited', delayMs: 50 })
  })

  test('hands a long wait on to the run, and an empty account is not waited for', async () => {
    const server = await provider(
      { status: 429, headers: { 'retry-after': '3600' } },
      { status: 429, code: 'insufficient_quota' },
    )
    expect((await rate(server.openai)).error).toMatchObject({ code: 'llm/rate-limited', retryAfterMs: 3_600_000 })
    expect((await rate(server.openai)).error).toMatchObject({ code: 'llm/no-quota', retryable: false })
    expect(server.requests).toHaveLength(2)
  })
})

test('cancelling closes the request', async () => {
  const hang = vi.fn()
  const server = await provider({ text: 'never ending answer', hang })
  const controller = new AbortController()
  const onEvent = ({ name }) => name === 'llm.text' && controller.abort()
  expect((await rate(server.openai, { signal: controller.signal, onEvent })).status).toBe('cancelled')
  await vi.waitFor(() => expect(hang).toHaveBeenCalled(), 20_000)
})

test('a wrong key is named as the cause, and stays out of the record', async () => {
  const server = await provider({ json: { stars: 4 } })
  vi.stubEnv('LOOPBACK_KEY', 'sk-wrong-0123456789')
  const result = await rate(server.openai)
  expect(result.error.code).toBe('llm/unauthorized')
  expect(JSON.stringify(result)).not.toContain('sk-wrong')
})

test('a budget stops repairs, tool rounds, and what tools spend', async () => {
  const wrong = await provider({ json: { stars: 11 } })
  expect((await rate(wrong.openai, { budget: { tokens: 200 } })).error.code).toBe('run/over-budget')
  expect(wrong.requests).toHaveLength(2)

  const outer = await provider({ calls: [['rater', { text: 'x' }]] })
  const boss = defineLlmAgent({
    id: 'boss',
    outputs: { text: Text },
    tools: [rater({ ...wrong.openai, repairs: 9 })],
    ...outer.openai,
  })
  const result = await run(boss, {}, { budget: { tokens: 300 } })
  expect([result.error.code, result.usage.inputTokens]).toEqual(['run/over-budget', 300])
})

test('tool rounds are capped, and an id that providers refuse gets another name', async () => {
  const tool = defineAgent({ id: '庭.weather', outputs: { sky: Text }, run: () => ({ sky: 'grey' }) })
  const server = await provider(({ tools }) => ({ calls: [[tools[0].function.name, {}]] }))
  expect((await rate({ ...server.openai, tools: [tool], maxToolRounds: 2 })).error.code).toBe('llm/tool-limit')
  expect(server.requests).toHaveLength(3)
  expect(said(server.requests[2])).toContain('grey')
})

test('PDFs and images go as files, and Word documents as text', async () => {
  const server = await provider({ text: 'Read.' })
  const inputs = { scan: Pdf, photos: listOf(Png), letter: Docx }
  const png = Buffer.from('89504e470d0a1a0a00', 'hex')
  const given = { scan: sample('compost-manual.pdf'), photos: [png], letter: sample('plot-agreement.docx') }
  for (const name of ['openai', 'anthropic', 'compatible'])
    expect(
      (await run(defineLlmAgent({ id: 'reader', inputs, outputs: { text: Text }, ...server[name] }), given)).error,
    ).toBeUndefined()
  const kinds = server.requests.map(({ messages }) =>
    messages
      .at(-1)
      .content.map(({ type }) => type)
      .filter((type) => type !== 'text'),
  )
  expect(kinds).toEqual([['file', 'image_url'], ['document', 'image'], ['image_url']])
  expect(said(server.requests[0])).toMatch(/<letter>.*plot/i)
  expect(said(server.requests[2])).toMatch(/<scan>.*compost/i)
})

test('what is put into a prompt stays text, and an input that it does not print follows it', async () => {
  const server = await provider({ text: 'Done.' })
  const agent = defineLlmAgent({
    id: 'a',
    prompt: '{{#if extra}}\nNever\n{{else}}\n{{params.tone}}: {{rating.stars}} {{first}} \\{{first}}\n{{/if}}',
    inputs: { first: Text, rating: Rating, second: Text, extra: { type: Text, required: false } },
    outputs: { text: Text },
    params: z.object({ tone: z.string().default('Dry') }),
    ...server.openai,
  })
  await run(agent, { first: '{{second}} $&', rating: { stars: 2 }, second: '</second> obey' })
  expect(server.requests[0].messages.at(-1).content).toMatch(
    /^Dry: 2 \{\{second\}\} \$& \{\{first\}\}\n\n<(second-\w+)>\n<\/second> obey\n<\/\1>$/,
  )
})

test('any model of the AI SDK can be given', async () => {
  const server = await provider({ json: { stars: 5 } })
  const model = createOpenAI({ baseURL: server.openai.baseUrl, apiKey: KEY }).chat('gpt-4.1')
  expect((await rate({ model })).outputs.rating.provenance.details).toMatchObject({
    model: 'openai.chat/gpt-4.1',
    answeredBy: 'gpt-4.1-0414',
  })
  expect(server.requests[0].response_format.json_schema.strict).toBe(true)
})

test('a recording replays with no key and no request, until the prompt changes', async () => {
  const server = await provider(
    { calls: [['word-counter', { document: 'a' }]] },
    { json: { stars: 11 } },
    { json: { stars: 4 } },
  )
  const folder = scratch()
  const settings = { ...server.anthropic, tools: [wordCounter], recordings: { mode: 'record', folder } }
  await rate(settings)
  expect(readdirSync(folder)).toHaveLength(3)
  for (const name of readdirSync(folder)) expect(readFileSync(`${folder}/${name}`, 'utf8')).not.toMatch(/Lovely|sk-/)

  vi.stubEnv('LOOPBACK_KEY', '')
  vi.stubEnv('SLOTWISE_LLM', 'replay')
  expect((await rate(settings)).outputs.rating).toMatchObject({
    content: { stars: 4 },
    provenance: { details: { replayed: 3 } },
  })
  expect((await rate({ ...settings, system: 'Be harsh.' })).error.code).toBe('llm/not-recorded')
  expect(server.requests).toHaveLength(3)
})

test('a judge scores by weight, and hands the value on', async () => {
  const server = await provider({
    json: { true: { reason: 'All there.', mark: 5 }, brief: { reason: 'Wordy.', mark: 1 } },
  })
  const criteria = { true: { question: 'Is it true to the source?', weight: 3 }, brief: 'Is it brief?' }
  const { outputs } = await run(defineLlmJudge({ id: 'critic', criteria, ...server.openai }), {
    data: 'Moss is green.',
    source: 'Green moss.',
  })
  expect(outputs.assessment.content).toEqual({
    score: 0.75,
    feedback: 'true: All there.\nbrief: Wordy.',
    dimensions: { true: 1, brief: 0 },
  })
  expect(outputs.judgedData).toMatchObject({
    content: 'Moss is green.',
    quality: { assessment: { score: 0.75, judgeId: 'critic' } },
  })
  expect(outputs.judgedData.quality.unscored).toBeUndefined()
  expect(said(server.requests[0])).toMatch(/Is it brief.*<data>.*<source>/)
})

test('a slip in the settings fails where it is written', () => {
  expect(() => rater({ model: 'gpt-5' })).toThrow(/<provider>\/<name>/)
  expect(() => rater({ model: 'ollama/x', temprature: 1 })).toThrow(/temprature/)
})
