import { describe, expect, test } from 'vitest'
import { record, specOf } from '../specs/in-memory.fixture.js'
import { afterEdit, breaksOf } from './edits.fixture.js'
import { compareSpecs } from './index.js'

const message = (name) => ({ $ref: `#/components/messages/${name}` })
const shared = {
  info: { title: 'Orders', version: '1.0.0' },
  defaultContentType: 'application/json',
  components: {
    securitySchemes: { login: { type: 'userPassword' } },
    messages: {
      Place: {
        payload: record({ item: { type: 'string' }, count: { type: 'integer', maximum: 9 } }, ['item']),
        traits: [{ headers: record({ trace: { type: 'string' } }, []) }],
        headers: record({ tenant: { type: 'string' } }, []),
      },
      Cancel: { payload: record({ order: { type: 'integer' } }) },
      Shipped: {
        payload: record({ order: { type: 'integer' }, by: { enum: ['post', 'van'] } }),
        correlationId: { location: '$message.payload#/order' },
      },
    },
  },
}
const VERSIONS = {
  2: {
    document: {
      asyncapi: '2.6.0',
      ...shared,
      servers: { main: { url: 'example.invalid', protocol: 'mqtt' } },
      channels: {
        'orders/{shop}': {
          parameters: { shop: { schema: { type: 'string', enum: ['a', 'b'] } } },
          publish: { message: { oneOf: [message('Place'), message('Cancel')] } },
        },
        shipped: { subscribe: { message: { oneOf: [message('Shipped')] } } },
      },
    },
    parts: ({ channels, servers }) => ({
      shop: channels['orders/{shop}'].parameters.shop.schema,
      move: (from, to) => Object.assign(channels, { [to]: channels[from] }) && delete channels[from],
      turnRound: () => Object.assign(channels, { shipped: { publish: channels.shipped.subscribe } }),
      dropCancel: () => channels['orders/{shop}'].publish.message.oneOf.pop(),
      send: (name) => channels.shipped.subscribe.message.oneOf.push(message(name)),
      take: (name) => channels['orders/{shop}'].publish.message.oneOf.push(message(name)),
      addChannel: () => Object.assign(channels, { lost: channels.shipped }),
      lock: () => Object.assign(servers.main, { security: [{ login: [] }] }),
    }),
  },
  3: {
    document: {
      asyncapi: '3.0.0',
      ...shared,
      servers: { main: { host: 'example.invalid', protocol: 'mqtt' } },
      channels: {
        orders: {
          address: 'orders/{shop}',
          parameters: { shop: { enum: ['a', 'b'] } },
          messages: { Place: message('Place'), Cancel: message('Cancel') },
        },
        shipped: { address: 'shipped', messages: { Shipped: message('Shipped') } },
      },
      operations: {
        take: { action: 'receive', channel: { $ref: '#/channels/orders' } },
        tell: { action: 'send', channel: { $ref: '#/channels/shipped' } },
      },
    },
    parts: ({ channels, operations, servers }) => ({
      shop: channels.orders.parameters.shop,
      move: (from, address) =>
        Object.assign(
          Object.values(channels).find((one) => one.address === from),
          { address },
        ),
      turnRound: () => Object.assign(operations.tell, { action: 'receive' }),
      dropCancel: () => delete channels.orders.messages.Cancel,
      send: (name) => Object.assign(channels.shipped.messages, { [name]: message(name) }),
      take: (name) => Object.assign(channels.orders.messages, { [name]: message(name) }),
      addChannel: () => Object.assign(operations, { lose: { action: 'send', channel: { address: 'lost' } } }),
      lock: () => Object.assign(servers.main, { security: [{ $ref: '#/components/securitySchemes/login' }] }),
    }),
  },
}

test('int32 is a range, as it is in OpenAPI', async () => {
  const taking = (format) =>
    specOf({
      'a.json': {
        asyncapi: '2.6.0',
        channels: { c: { publish: { message: { payload: { type: 'integer', format } } } } },
      },
    })
  const [wide, narrow] = [await taking('int64'), await taking('int32')]
  expect([compareSpecs(wide, narrow).ok, compareSpecs(narrow, wide).ok]).toEqual([false, true])
})

test('an operation may ask for the credentials that all of its servers did', async () => {
  const security = [{ $ref: '#/components/securitySchemes/login' }]
  const locked = { host: 'example.invalid', protocol: 'mqtt', security }
  const breaksWith = async (servers) => {
    const document = { ...VERSIONS[3].document, servers }
    return breaksOf(await afterEdit(document, ({ operations }) => Object.assign(operations.take, { security }))).length
  }
  expect(await breaksWith({ locked })).toBe(0)
  expect(await breaksWith({ locked, open: { host: 'open.invalid', protocol: 'mqtt' } })).toBe(1)
  expect(await breaksWith({})).toBe(1)
})

describe.each([2, 3])('in AsyncAPI %i', (version) => {
  const { document, parts } = VERSIONS[version]
  const edited = (edit) => afterEdit(document, (copy) => edit({ ...copy, ...copy.components.messages, ...parts(copy) }))

  test.each([
    ['a channel moves', ({ move }) => move('shipped', 'sent'), { channel: 'shipped' }],
    ['what was sent is received', ({ turnRound }) => turnRound(), { channel: 'shipped' }],
    ['a received field becomes required', ({ Place }) => Place.payload.required.push('count'), { item: 'x' }],
    [
      'a received limit is lowered',
      ({ Place }) => Object.assign(Place.payload.properties.count, { maximum: 8 }),
      { count: 9 },
    ],
    [
      'a header from a trait narrows',
      ({ Place }) => Object.assign(Place.traits[0].headers.properties.trace, { enum: ['a'] }),
      { trace: 'x' },
    ],
    ['a message is no longer taken', ({ dropCancel }) => dropCancel(), { order: expect.any(Number) }],
    ['another message is sent', ({ send }) => send('Place'), { item: 'x' }],
    ['a sent field becomes optional', ({ Shipped }) => Shipped.payload.required.shift(), { by: 'post' }],
    ['a sent enum gains a value', ({ Shipped }) => Shipped.payload.properties.by.enum.push('air'), { by: 'air' }],
    [
      'the content type changes',
      ({ Shipped }) => Object.assign(Shipped, { contentType: 'text/xml' }),
      { contentType: 'text/xml' },
    ],
    [
      'the correlation id moves',
      ({ Shipped }) => Object.assign(Shipped.correlationId, { location: '$message.header#/id' }),
      { correlationId: '$message.header#/id' },
    ],
    ['a parameter loses a value', ({ shop }) => shop.enum.pop(), 'b'],
    ['the protocol changes', ({ servers }) => Object.assign(servers.main, { protocol: 'kafka' }), { protocol: 'mqtt' }],
    ['the server wants a login', ({ lock }) => lock(), { credentials: {} }],
  ])('it breaks when %s', async (_, edit, counterexample) => {
    expect(breaksOf(await edited(edit))).toMatchObject([{ counterexample, line: expect.any(Number) }])
  })

  test.each([
    ['a channel is added', ({ addChannel }) => addChannel(), 'minor'],
    ['another message is taken', ({ take }) => take('Shipped'), 'minor'],
    ['a received field becomes optional', ({ Place }) => Place.payload.required.pop(), 'minor'],
    [
      'a received limit is raised',
      ({ Place }) => Object.assign(Place.payload.properties.count, { maximum: 99 }),
      'minor',
    ],
    [
      'an optional field is received',
      ({ Place }) => Object.assign(Place.payload.properties, { note: { type: 'string' } }),
      'minor',
    ],
    [
      'a further field is sent',
      ({ Shipped }) => Object.assign(Shipped.payload.properties, { at: { type: 'string' } }),
      'minor',
    ],
    ['a sent enum loses a value', ({ Shipped }) => Shipped.payload.properties.by.enum.pop(), 'minor'],
    ['a parameter gains a value', ({ shop }) => shop.enum.push('c'), 'minor'],
    ['a message is renamed', ({ Place }) => Object.assign(Place, { name: 'Order' }), 'minor'],
    ['a server is added', ({ servers }) => Object.assign(servers, { spare: servers.main }), 'minor'],
    ['a description is added', ({ Place }) => Object.assign(Place, { description: 'An order' }), 'patch'],
    ['an enum is reordered', ({ Shipped }) => Shipped.payload.properties.by.enum.reverse(), 'none'],
  ])('it is safe when %s', async (_, edit, bump) => expect(await edited(edit)).toMatchObject({ ok: true, bump }))

  test('a change to an Avro payload or to bindings is undecided, and never passed in silence', async () => {
    const avro = (type) => ({
      schemaFormat: 'application/vnd.apache.avro;version=1.9.0',
      ...(version === 2 ? { payload: { type } } : { schema: { type } }),
    })
    const withAvro = (type) => (copy) =>
      Object.assign(copy.components.messages, { Cancel: version === 2 ? avro(type) : { payload: avro(type) } })
    const older = structuredClone(document)
    withAvro('long')(older)
    const results = [
      await afterEdit(older, withAvro('int')),
      await edited(({ Place }) => Object.assign(Place, { bindings: { mqtt: { qos: 1 } } })),
    ]
    expect(results.map(({ diagnostics }) => diagnostics.map(({ code }) => code))).toEqual([
      ['compat/undecided'],
      ['compat/undecided'],
    ])
  })
})

test('the same application in versions 2 and 3 has no change', async () => {
  const specs = await Promise.all([2, 3].map((version) => specOf({ 'a.json': VERSIONS[version].document })))
  expect(compareSpecs(...specs, { mode: 'full' }).diagnostics).toEqual([])
})

test('a reply goes the other way from its request', async () => {
  const document = structuredClone(VERSIONS[3].document)
  document.operations = { take: { ...document.operations.take, reply: { channel: { $ref: '#/channels/shipped' } } } }
  const result = await afterEdit(document, ({ components }) =>
    components.messages.Shipped.payload.properties.by.enum.push('air'),
  )
  expect(breaksOf(result)).toMatchObject([{ affects: [{ subject: 'send shipped', direction: 'output', path: '/by' }] }])
})

describe('beside the payloads', () => {
  const avro = (name) => ({ schemaFormat: 'application/vnd.apache.avro', schema: { type: 'record', name, fields: [] } })
  const ask = (qos) => ({ action: 'receive', channel: { $ref: '#/channels/ask' }, bindings: { mqtt: { qos } } })
  const document = {
    asyncapi: '3.0.0',
    info: shared.info,
    servers: {
      main: {
        host: 'example.invalid:{port}',
        variables: { port: { default: '1', enum: ['1', '2'] } },
        protocol: 'mqtt',
        protocolVersion: '3.1.1',
        bindings: { mqtt: { keepAlive: 60 } },
      },
    },
    channels: {
      ask: {
        address: 'ask',
        messages: {
          it: {
            contentType: 'text/plain; charset=utf-8',
            headers: avro('Trace'),
            bindings: { mqtt: { responseTopic: 'a' } },
            traits: [{ bindings: { mqtt: { contentType: 'a' } } }],
          },
        },
      },
      answer: { address: null, messages: { it: { payload: { type: 'string' } } } },
    },
    operations: {
      first: {
        ...ask(0),
        traits: [{ bindings: { mqtt: { retain: true } } }],
        reply: { channel: { $ref: '#/channels/answer' }, address: { location: '$message.header#/replyTo' } },
      },
      second: ask(1),
    },
  }
  const BINDINGS = /^compat\/undecided .*bindings/

  test.each([
    ['operations.first.reply.address.location', '$message.header#/back', /^compat\/breaking .*#\/replyTo/],
    ['servers.main.variables.port.enum', ['1'], /^compat\/server .*no longer at example.invalid:2/],
    ['servers.main.variables.port.default', '2', undefined],
    ['servers.main.protocolVersion', '5', /^compat\/server .*version 3.1.1/],
    ['servers.main.bindings.mqtt.keepAlive', 5, BINDINGS],
    ['operations.first.traits.0.bindings.mqtt.retain', false, BINDINGS],
    ['operations.second.bindings.mqtt.qos', 2, BINDINGS],
    ['channels.ask.messages.it.traits.0.bindings.mqtt.contentType', 'b', BINDINGS],
    ['channels.ask.messages.it.headers', avro('Span'), /^compat\/undecided .*headers have changed/],
    ['channels.ask.messages.it.contentType', 'text/plain;charset=UTF-8', undefined],
  ])('%s becomes %j', async (path, value, expected) => {
    const keys = path.split('.')
    const { diagnostics } = await afterEdit(document, (copy) => {
      keys.slice(0, -1).reduce((node, key) => node[key], copy)[keys.at(-1)] = value
    })
    expect(diagnostics.map(({ code, message }) => `${code} ${message}`)).toEqual(
      expected ? [expect.stringMatching(expected)] : [],
    )
  })
})
