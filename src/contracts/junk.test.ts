// Every reader meets a value of the wrong kind in every place. It may refuse it, but only with an error of ours.
import { expect, test } from 'vitest'
import { SlotwiseError } from '../base/index.js'
import { checkPact, compareSpecs, lintSpec, sliceOf } from './index.js'
import { routesOf } from './mock/routes.js'
import { withGenerated } from './pact/generators.js'
import { matchReply } from './pact/match-reply.js'
import { replyFrom, requestFrom } from './pact/messages.js'
import { pactText, rule } from './pact/pact.fixture.js'
import { parsePact } from './pact/read.js'
import { specOf } from './specs/in-memory.fixture.js'
import { api, json, PETS, record } from './traffic/traffic.fixture.js'

/** The first two cannot be turned into text or a number. */
const JUNK = [{ toString: 1, valueOf: 1 }, [{ toString: 1 }], null]

function* withJunk(value, junk) {
  for (const [key, member] of Object.entries(typeof value === 'object' ? (value ?? {}) : {})) {
    const holding = (other) => (Array.isArray(value) ? value.with(key, other) : { ...value, [key]: other })
    yield [key, holding(junk)]
    for (const [path, inner] of withJunk(member, junk)) yield [`${key}/${path}`, holding(inner)]
  }
}

async function crashesOf(document, use) {
  await use(document)
  const crashes = []
  for (const [path, odd] of JUNK.flatMap((junk) => [...withJunk(document, junk)])) {
    await use(odd).catch((thrown) => {
      if (!(thrown instanceof SlotwiseError)) crashes.push(`${path}: ${thrown.stack.split('\n').slice(0, 4).join()}`)
    })
  }
  return crashes
}

const schema = {
  ...record({ id: { type: 'integer', format: 'int32', default: 1 }, tag: { enum: ['a'], 'x-extensible-enum': ['a'] } }),
  $id: 'pet',
  discriminator: { propertyName: 'tag', mapping: { a: 'pet' } },
  'x-discriminator': 'tag',
  oneOf: [{ pattern: 'a', nullable: true }],
}
const message = {
  name: 'm',
  payload: schema,
  traits: [{ contentType: 'application/json' }],
  examples: [{ payload: 1 }],
}
const SPECS = {
  openapi: api(
    {
      '/{id}': {
        parameters: [{ name: 'id', in: 'path', style: 'simple', schema: { type: 'string', format: 'uuid' } }],
        post: {
          tags: ['a'],
          security: [{ key: [] }],
          requestBody: json(schema),
          responses: { 200: json(true, { example: 1 }) },
        },
      },
    },
    { servers: [{ url: '/v1' }], components: { securitySchemes: { key: { type: 'apiKey', in: 'query', name: 'k' } } } },
  ),
  asyncapi: {
    asyncapi: '3.0.0',
    servers: { main: { host: 'a', protocol: 'nats' } },
    channels: { c: { address: 'c/{id}', parameters: { id: { enum: ['1'] } }, messages: { m: message } } },
    operations: { o: { action: 'send', channel: { $ref: '#/channels/c' }, bindings: { nats: {} } } },
  },
  mcp: { tools: [{ name: 't', inputSchema: record({ a: { type: 'string' } }), annotations: { readOnlyHint: true } }] },
  'json-schema': { $schema: 'https://json-schema.org/draft/2020-12/schema', ...schema, $defs: { a: { $anchor: 'a' } } },
}

test.each(Object.keys(SPECS))('a contract of the kind %s', async (kind) => {
  const sound = await specOf({ 'a.json': SPECS[kind] })
  const use = async (document) => {
    const spec = await specOf({ 'b.json': document })
    lintSpec(spec)
    sliceOf(spec)
    compareSpecs(sound, spec, { mode: 'full' })
    await routesOf([spec])
  }
  expect(await crashesOf(SPECS[kind], use)).toEqual([])
})

test('a pact', async () => {
  const matchers = {
    '$.a': rule('regex', { regex: 'x' }),
    '$.b': rule('type', { min: 1, max: 2 }),
    '$.c': rule('arrayContains', { variants: [{ index: 0, rules: {} }] }),
    '$.d': rule('date', { format: 'yyyy' }),
  }
  const generators = {
    '$.a': { type: 'Regex', regex: 'x' },
    '$.b': { type: 'RandomInt', min: 1, max: 2 },
    '$.c': { type: 'ProviderState', expression: 'id', dataType: 'RAW' },
    '$.d': { type: 'Date', format: 'yyyy', expression: 'today' },
    '$.e': { type: 'RandomDecimal', digits: 3 },
    '$.f': { type: 'RandomString', size: 3 },
  }
  const content = { a: 'x', b: [1], c: [1], d: '2024', e: 1, f: '' }
  const xml = { content: '<a b="1"/>', contentType: 'application/xml', encoded: false }
  const interactions = [
    { request: { body: { content, encoded: false }, generators: { body: generators } } },
    {
      response: { body: { content }, matchingRules: { body: matchers, status: rule('statusCode', { status: [200] }) } },
    },
    { response: { body: xml, matchingRules: { body: { '$.a': rule('type', { min: 1, max: 1 }) } } } },
    {
      response: {
        headers: { 'content-type': 'image/png' },
        body: 'YQ==',
        matchingRules: { body: { $: rule('contentType', { value: 'a/b' }) } },
      },
    },
  ]
  const spec = await specOf({ 'a.json': PETS })
  const use = async (document) => {
    const pact = parsePact(JSON.stringify(document), 'pact.json')
    await checkPact(spec, pact)
    for (const { request, response } of pact.interactions) {
      requestFrom(withGenerated(request, { state: {}, now: new Date(), onUnused() {} }))
      await matchReply(response, replyFrom(response))
    }
  }
  for (const one of interactions) expect(await crashesOf(JSON.parse(pactText(one, '4.0')), use)).toEqual([])
})
