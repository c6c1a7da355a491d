import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { MIME } from '../../define/index.js'
import { pageOf } from '../../evidence/source.fixture.js'
import { defineType, file, run, Text, z } from '../../index.js'
import { mockAgents, mockModel } from '../../testing/index.js'
import { provider } from '../llm/provider.fixture.js'
import { defineExtractor, defineLlmAgent } from '../public.js'

const Deal = defineType({
  id: 'test/deal',
  schema: z.object({ fee: z.number(), kind: z.string().optional(), parties: z.array(z.string()).optional() }),
})
const readerOf = (model, settings) => defineExtractor({ id: 'reader', outputs: { deal: Deal }, model, ...settings })
const answer = (data, quotes = {}) => ({
  json: { data, quotes: Object.entries(quotes).map(([field, quote]) => ({ field, quote })) },
})
const longDocument = (count, lines) => {
  const pages = Array.from({ length: count }, (_, index) =>
    pageOf(index + 1, [
      [0.1, 0.1, `Nothing of note is agreed in this clause, marked p${index + 1}p.`],
      ...(lines[index + 1] ? [[0.1, 0.2, lines[index + 1]]] : []),
    ]),
  )
  return file(Buffer.from(JSON.stringify({ formatVersion: 1, pages })), { name: 'deal', mimeType: MIME.layout })
}
const readsFee = ({ text }) => {
  const [quote, fee] = /Fee: (\d+)/.exec(text) ?? []
  const parties = [...text.matchAll(/Party: (\w+)/g)].map(([, name]) => name)
  return answer({ ...(fee && { fee: Number(fee) }), parties }, fee ? { '/fee': quote } : {})
}

test('a quote that is there supports a conclusion, and an invented one does not', async () => {
  const document = 'The tenant shall pay rent. Fee: 900'
  const evidenceFor = async (quote) =>
    (await run(readerOf(mockModel(answer({ fee: 900, kind: 'lease' }, { kind: quote }))), { document })).outputs.deal
  const honest = await evidenceFor('tenant shall pay rent')
  expect(honest.evidence).toMatchObject({ '/fee': { status: 'found' }, '/kind': { status: 'inferred' } })
  expect(honest.quality).toEqual({ confidence: honest.evidence['/kind'].confidence })
  const invented = await evidenceFor('this lease agreement')
  expect(invented.evidence['/kind'].status).toBe('missing')
  expect(invented.quality.confidence).toBeLessThan(0.1)
})

test('a model with a small context is shown every page of 200, and the field has its page', async () => {
  const seen = new Set()
  const model = mockModel((request) => {
    if (request.text.length > 3000)
      return Object.assign(new Error('maximum context length exceeded'), { code: 'llm/prompt-too-long' })
    for (const [, page] of request.text.matchAll(/p(\d+)p/g)) seen.add(page)
    return readsFee(request)
  })
  const document = longDocument(200, {
    3: 'Party: Mossbank',
    137: 'Fee: 4200',
    190: 'Party: Almenara',
    199: 'Party: Mossbank',
  })
  const { outputs, error } = await run(readerOf(model), { document })
  expect(error?.message).toBeUndefined()
  expect(outputs.deal.content).toEqual({ fee: 4200, parties: ['Mossbank', 'Almenara'] })
  expect(outputs.deal.evidence['/fee'].sources[0]).toMatchObject({ file: 'deal', page: 137, quote: '4200' })
  expect(seen.size).toBe(200)
})

test('two values for one field lower its confidence, and both sources are kept', async () => {
  const document = longDocument(30, { 2: 'Fee: 4200', 28: 'Fee: 5100' })
  const { outputs } = await run(readerOf(mockModel(readsFee), { partTokens: 150 }), { document })
  expect(outputs.deal.evidence['/fee'].sources.map(({ page }) => page)).toEqual([2, 28])
  expect(outputs.deal.quality.confidence).toBeLessThan(0.55)
})

test('a part that fails is tried again alone, and reported if it fails again', async () => {
  const attempt = async (failures) => {
    const model = mockModel((request) =>
      request.text.includes('p20p') && failures-- > 0 ? 'no JSON' : readsFee(request),
    )
    const result = await run(readerOf(model, { partTokens: 150, repairs: 0 }), {
      document: longDocument(30, { 2: 'Fee: 4200' }),
    })
    expect(model.requests.filter(({ text }) => text.includes('p2p'))).toHaveLength(1)
    return result
  }
  expect((await attempt(1)).outputs.deal.quality.confidence).toBeGreaterThan(0.9)
  const { outputs, diagnostics } = await attempt(2)
  expect(outputs.deal.quality.confidence).toBeLessThan(0.5)
  expect(outputs.deal.quality.completeness).toBeLessThan(1)
  expect(diagnostics.map(({ message }) => message).join()).toMatch(/was not read \(pages/)
})

test('samples that differ lower the confidence, and examples are shown with quotes', async () => {
  const model = mockModel(answer({ fee: 900 }), answer({ fee: 12 }), answer({ fee: 900 }))
  const examples = [{ inputs: { document: 'Fee: 1,500.00' }, outputs: { deal: { fee: 1500 } } }]
  const { outputs } = await run(readerOf(model, { samples: 3, examples }), { document: 'Fee: 900 for 12 months' })
  expect(outputs.deal.content.fee).toBe(900)
  expect(outputs.deal.quality.confidence).toBeCloseTo(0.66, 1)
  expect(model.requests[0].text).toContain('{"field":"/fee","quote":"1,500.00"}')
})

test('a page that OCR read poorly goes as a picture too', async () => {
  const { extractWithModel } = await import('./with-model.js')
  const content = readFileSync(new URL('../../../templates/invoices/inbox/bakery-photo.jpg', import.meta.url))
  const reader = readerOf(mockModel(answer({ fee: 900 })), {})
  const sent = async (ocr) => {
    const model = mockModel(answer({ fee: 900 }))
    const document = {
      file: 'a.jpg',
      content,
      layout: { formatVersion: 1, pages: [pageOf(1, [[0.1, 0.1, 'Fee: 900']], ocr)] },
    }
    const { host, settings } = reader.adapter()
    const schema = host.catalog.resolveType(Deal.id).schema
    const execute = (context) =>
      extractWithModel({
        document,
        schema,
        context,
        host,
        examples: [],
        settings: { ...settings, model, pictures: true },
      })
    await run({ ...reader, execute, attach: undefined }, { document: 'unused' })
    return model.requests[0].text
  }
  expect(await sent(0.5)).toContain('Page 1, which OCR read poorly')
  expect(await sent(0.95)).not.toContain('Page 1')
})

test('offline, a required field with no candidate is an error that names it', async () => {
  const { error } = await run(readerOf(undefined), { document: 'Thank you for your order.' })
  expect(error).toMatchObject({ code: 'extract/not-found', message: expect.stringContaining('/fee') })
})

test('a plain LLM agent that asks for evidence is scored', async () => {
  const model = mockModel({ json: { fee: 900 } })
  const agent = defineLlmAgent({ id: 'plain', model, evidence: true, inputs: { text: Text }, outputs: { deal: Deal } })
  const { quality, evidence } = (await run(agent, { text: 'Fee: 900' })).outputs.deal
  expect(quality).toEqual({ confidence: 0.99 })
  expect(evidence['/fee'].sources).toEqual([{ file: 'text', quote: '900', range: [5, 8] }])
})

test.for(['openai', 'compatible'])('a value that the model hesitated over is less sure (%s)', async (kind) => {
  const server = await provider(({ logprobs }) => ({
    text: '{"data":{"fee":  900,   "kind":"rent","parties":[]},"quotes":[]}',
    logprobOf: logprobs && ((token) => (token.includes('900') ? Math.log(0.25) : 0)),
  }))
  const { outputs } = await run(readerOf(undefined, server[kind]), { document: 'Fee: 900\nKind: rent' })
  expect(outputs.deal.evidence).toMatchObject({ '/fee': { confidence: 0.495 }, '/kind': { confidence: 0.99 } })
})

test('a server that refuses to give log-probabilities is asked without them from then on', async () => {
  const server = await provider(({ logprobs }) =>
    logprobs ? { status: 400, message: '`logprobs` is not supported with this model' } : answer({ fee: 900 }),
  )
  const reader = readerOf(undefined, server.compatible)
  for (const document of ['Fee: 900', 'Fee: 900.00'])
    expect((await run(reader, { document })).outputs.deal.quality.confidence).toBe(0.99)
  expect(server.requests.map(({ logprobs }) => logprobs)).toEqual([true, undefined, undefined])
})

test("a mock takes the place of an extractor's model, and its answer is still grounded", async () => {
  const reader = readerOf('anthropic/claude-sonnet-5')
  const orchestrator = await mockAgents(reader, { reader: mockModel(answer({ fee: 12 })) })
  const { outputs } = await orchestrator.run('reader', { document: 'Fee: 900' })
  expect([outputs.deal.content, outputs.deal.evidence['/fee'].status]).toEqual([{ fee: 12 }, 'missing'])
})

test.each(['~~900~~', '<del>900</del>', '<!-- 900 -->'])('in Markdown, %s is no value', async (struck) => {
  const document = file(Buffer.from(`# Lease\n\nFee: ${struck} 750\n`), { name: 'lease.md' })
  expect((await run(readerOf(), { document })).outputs.deal.content.fee).toBe(750)
  const { evidence } = (await run(readerOf(mockModel(answer({ fee: 900 }))), { document })).outputs.deal
  expect(evidence['/fee'].status).toBe('missing')
})

test('in other Markdown, a range counts the characters of the file', async () => {
  const document = file(Buffer.from('# Lease\n\nFee: **750**\n'), { name: 'lease.md' })
  expect((await run(readerOf(), { document })).outputs.deal.evidence['/fee'].sources[0].range).toEqual([16, 19])
})
