import { describe, expect, test } from 'vitest'
import { checkPact, fetchPacts, verifyContract, verifyProvider } from '../index.js'
import { MOSS, messages, outcomes, PETS, pets, provider, specOf } from '../traffic/traffic.fixture.js'
import { dateFrom } from './date-expressions.js'
import { datePattern } from './dates.js'
import { pactOf, pactText, rule } from './pact.fixture.js'
import { parsePact } from './read.js'

async function replayed(pact, answer, options = {}) {
  const { url, seen } = await provider(answer)
  return { ...(await verifyProvider({ url, pacts: [pact], ...options })), seen }
}
const atRoot = (rules) => ({ body: { $: rules } })
const typed = (type, raw) => ({ headers: { 'content-type': type }, raw })
const XML = { headers: { 'Content-Type': 'text/xml' }, body: '<pets n="1"><pet>Moss</pet></pets>' }
const FORM = 'application/x-www-form-urlencoded'
const PNG = Buffer.from('89504e470d0a1a0a', 'hex')

test.each([
  [
    'a class of statuses',
    { matchingRules: { status: rule('statusCode', { status: 'success' }) } },
    { status: 204 },
    { status: 302 },
  ],
  [
    'a list of statuses',
    { matchingRules: { status: { $: rule('statusCode', { status: [200, 404] }) } } },
    { status: 404 },
    { status: 201 },
  ],
  [
    'a header list',
    { headers: { Allow: ['GET', 'PUT'] } },
    { headers: { allow: 'GET,PUT' } },
    { headers: { allow: 'PUT, GET' } },
  ],
  [
    'a media type',
    { headers: { 'Content-Type': 'text/plain' } },
    typed('Text/Plain; charset=utf-8'),
    typed('text/html'),
  ],
  [
    'a header rule of version 2',
    { headers: { ETag: '1' }, matchingRules: { '$.headers.ETag': { regex: '\\A\\d+\\z' } } },
    { headers: { etag: '22' } },
    { headers: { etag: 'x' } },
  ],
  [
    'a minimum of version 2',
    { body: [1, 1], matchingRules: { '$.body': { min: 2 } } },
    { body: [3, 4, 5] },
    { body: [3] },
  ],
  [
    'either rule',
    {
      body: { a: 'x' },
      matchingRules: { body: { '$.a': { combine: 'OR', matchers: [{ match: 'null' }, { match: 'type' }] } } },
    },
    { body: { a: null } },
    { body: { a: 1 } },
  ],
  [
    'a name before a star',
    { body: { a: 1, b: 1 }, matchingRules: { body: { '$.*': rule('type'), '$.b': rule('equality') } } },
    { body: { a: 2, b: 1 } },
    { body: { a: 1, b: 2 } },
  ],
  ['not empty', { body: [1], matchingRules: atRoot(rule('notEmpty')) }, { body: [2, 3] }, { body: [] }],
  [
    'a version',
    { body: { v: '1.0.0' }, matchingRules: { body: { '$.v': rule('semver') } } },
    { body: { v: '2.1.0-rc.1' } },
    { body: { v: '2.1' } },
  ],
  [
    'a form',
    { headers: { 'Content-Type': FORM }, body: 'a=1&b=2&b=3' },
    typed(FORM, 'b=2&b=3&c=4&a=1'),
    typed(FORM, 'a=1&b=2'),
  ],
  ['no body', { body: null }, {}, { body: {} }],
  [
    'text',
    { body: 'a1', matchingRules: atRoot(rule('regex', { regex: '^a\\d$' })) },
    typed('text/plain', 'a2'),
    typed('text/plain', 'b'),
  ],
  [
    'bytes',
    { headers: { 'Content-Type': 'image/png' }, body: PNG.toString('base64') },
    typed('image/png', PNG),
    typed('image/png', 'x'),
  ],
  [
    'a kind of file',
    { body: 'x', matchingRules: atRoot(rule('contentType', { value: 'image/png' })) },
    typed('image/png', PNG),
    typed('image/png', 'x'),
  ],
  [
    'XML',
    XML,
    typed('text/xml', '<pets n="1" x="2">\n <pet>Moss</pet><more/></pets>'),
    typed('text/xml', '<pets n="2"><pet>Moss</pet></pets>'),
  ],
  [
    'XML by type',
    { ...XML, matchingRules: { body: { '$.pets.pet': rule('type', { min: 2 }) } } },
    typed('text/xml', '<pets n="1"><pet>A</pet><pet>B</pet></pets>'),
    typed('text/xml', XML.body),
  ],
  [
    'XML that has no media type',
    { body: XML.body },
    typed('text/xml', '<pets n="1">\n<pet>Moss</pet></pets>'),
    typed('text/xml', '<pets n="1"><pet>Fern</pet></pets>'),
  ],
  ['XML that is whole', XML, typed('text/xml', XML.body), typed('text/xml', '<pets n="1"><pet>Moss</pet>')],
  [
    'the text between elements',
    XML,
    typed('text/xml', XML.body),
    typed('text/xml', XML.body.replace('<pet>', 'x<pet>')),
  ],
  [
    'namespaces, whatever their prefixes',
    {
      ...XML,
      body: '<p:pets xmlns:p="urn:pets" p:n="1" m="1"><p:pet/></p:pets>',
      matchingRules: { body: { "$['p:pets']['@p:n']": rule('integer'), "$['urn:pets:pets']['@m']": rule('integer') } },
    },
    typed('text/xml', '<pets xmlns="urn:pets" xmlns:q="urn:pets" q:n="2" m="3"><pet/></pets>'),
    typed('text/xml', '<p:pets xmlns:p="urn:pests" p:n="1" m="1"><p:pet/></p:pets>'),
  ],
  [
    'names alone, where it expects no namespace',
    XML,
    typed('text/xml', '<pets xmlns="urn:pets" n="1"><pet>Moss</pet></pets>'),
    typed('text/xml', '<pests xmlns="urn:pets" n="1"><pet>Moss</pet></pests>'),
  ],
  [
    'the number of children of an element',
    { ...XML, matchingRules: { body: { '$.pets': rule('type', { min: 2, max: 2 }) } } },
    typed('text/xml', '<pets n="7"><pet>A</pet><pet>B</pet></pets>'),
    typed('text/xml', '<pets n="7"><pet>A</pet><pet>B</pet><pet>C</pet></pets>'),
  ],
  [
    'children that are all alike',
    { ...XML, matchingRules: { body: { '$.pets': rule('type') } } },
    typed('text/xml', '<pets n="7"><pet>A</pet><pet>B</pet></pets>'),
    typed('text/xml', '<pets n="7"><pet>A</pet><pest>B</pest></pets>'),
  ],
  ['JSON text that has no media type', { body: '{"a":1}' }, { raw: '{ "b": 2, "a": 1 }' }, { raw: '{"a":2}' }],
  [
    'a string of digits',
    { headers: { 'Content-Type': 'application/json' }, body: '12' },
    { raw: '"12"' },
    { raw: '12' },
  ],
  [
    'each line of a header',
    {
      headers: { 'Set-Cookie': 'a=1' },
      matchingRules: { header: { 'Set-Cookie': rule('regex', { regex: 'a=\\d(;[^=]*=[^=]*)?' }) } },
    },
    { headers: { 'set-cookie': ['a=2; Expires=Wed, 21 Oct 2026 07:28:00 GMT', 'a=3'] } },
    { headers: { 'set-cookie': ['a=2', 'b=3'] } },
  ],
  [
    'the whole of a header that is no list',
    { headers: { 'X-Total': '1' }, matchingRules: { header: { 'X-Total': rule('integer') } } },
    { headers: { 'x-total': '1000' } },
    { headers: { 'x-total': '1,000' } },
  ],
  [
    'each value of a header',
    {
      headers: { Allow: 'GET' },
      matchingRules: { header: { Allow: rule('each-value', { rules: [{ regex: '[A-Z]+' }] }) } },
    },
    { headers: { allow: 'GET, PUT' } },
    { headers: { allow: 'GET, put' } },
  ],
  [
    'the parameters of an accepted type',
    { headers: { Accept: 'text/csv;charset=utf-8' }, matchingRules: { header: { Accept: rule('equality') } } },
    { headers: { accept: 'text/csv; header=present; charset=UTF-8' } },
    { headers: { accept: 'text/csv' } },
  ],
  ['a tiny decimal', { body: 0.5, matchingRules: atRoot(rule('decimal')) }, { raw: '0.0000001' }, { raw: '1' }],
  ['an integer', { body: 1, matchingRules: atRoot(rule('integer')) }, { raw: `1${'0'.repeat(22)}` }, { raw: '1e-7' }],
  [
    'the digits of a number',
    { body: 0.25, matchingRules: atRoot(rule('regex', { regex: '\\d+\\.\\d\\d' })) },
    { raw: '2.50' },
    { raw: '2.5' },
  ],
  [
    'text that is not empty',
    { body: ['a'], matchingRules: atRoot(rule('notEmpty')) },
    { body: ['[]'] },
    { body: [''] },
  ],
  [
    'a POSIX class',
    { body: ['a'], matchingRules: atRoot(rule('regex', { regex: '[[:alpha:]_]+' })) },
    { body: ['Zoë_x'] },
    { body: ['a:'] },
  ],
  [
    'values under any key',
    { body: { k: 1 }, matchingRules: atRoot(rule('values')) },
    { body: { x: 1 } },
    { body: { x: 2 } },
  ],
  [
    'keys alone',
    { body: { k: 1 }, matchingRules: atRoot(rule('eachKey', { rules: [{ regex: '[a-z]' }] })) },
    { body: { k: 'a', x: [] } },
    { body: { K: 1 } },
  ],
])('a reply is matched by %s', async (_, response, right, wrong) => {
  expect((await replayed(pactOf({ response }), () => right)).diagnostics).toEqual([])
  expect((await replayed(pactOf({ response }), () => wrong)).diagnostics).toMatchObject([
    { severity: 'error', file: 'pact.json' },
  ])
})

describe('replaying', () => {
  test.each([
    ['3.0.0', (content) => content],
    ['4.0', (content) => ({ content, encoded: false })],
    ['4.0', (content) => ({ content: JSON.stringify(content), encoded: 'JSON' })],
  ])('keeps every digit of a number, in version %s', async (version, wrap) => {
    const body = wrap({ id: 111_111, sizes: [222_222] })
    const withDigits = (text) => text.replaceAll('111111', '9007199254740993').replaceAll('222222', '1.0')
    const pact = parsePact(withDigits(pactText({ request: { body }, response: { body } }, version)), 'pact.json')
    const exact = '{"id":9007199254740993,"sizes":[1.0]}'
    const { seen, diagnostics } = await replayed(pact, () => ({ raw: exact }))
    expect([seen[0].body, diagnostics]).toEqual([exact, []])
    expect(messages(await replayed(pact, () => ({ raw: exact.replace('993', '992') })))).toEqual([
      expect.stringContaining('/id must be 9007199254740993, but is 9007199254740992'),
    ])
  })

  test('takes a wrapper without content as saying nothing of the body', async () => {
    const pact = pactOf({ response: { body: { contentType: 'application/json', encoded: false } } }, '4.0')
    expect((await replayed(pact, pets)).diagnostics).toEqual([])
  })

  test('sets states up and tears them down, and generates values', async () => {
    const request = {
      path: '/pets/1',
      query: { day: ['2000-01-01'], q: ['a b', 'c&d'] },
      headers: { 'X-Id': 'x', Host: 'elsewhere.example' },
      method: 'PUT',
      body: { items: [{ n: 0 }, { n: 0 }], code: 'x', owner: 0 },
      generators: {
        path: { type: 'ProviderState', expression: `/pets/\${id}` },
        query: { day: { type: 'Date', format: 'yyyy', expression: 'today + 1 year' } },
        header: { 'X-Id': { type: 'Uuid', format: 'simple' } },
        body: {
          '$.items[*].n': { type: 'RandomInt', min: 5, max: 5 },
          '$.code': { type: 'Regex', regex: '[A-C]{3}' },
          '$.owner': { type: 'ProviderState', expression: `\${owner}` },
        },
      },
    }
    const pact = pactOf({ providerStates: [{ name: 'a', params: { owner: 7 } }, { name: 'b' }], request })
    const { seen, diagnostics } = await replayed(pact, () => ({ body: { id: 41 } }), {
      states: '/state',
      methods: ['PUT'],
    })
    expect(diagnostics).toEqual([])
    const [sent] = seen.splice(2, 1)
    expect(seen.map(({ body }) => JSON.parse(body)).map(({ action, state }) => `${action} ${state}`)).toEqual([
      'setup a',
      'setup b',
      'teardown b',
      'teardown a',
    ])
    expect(sent.line).toBe(`PUT /pets/41?day=${new Date().getUTCFullYear() + 1}&q=a%20b&q=c%26d`)
    expect(sent.headers).toMatchObject({
      'x-id': expect.stringMatching(/^[\da-f]{32}$/),
      host: expect.stringMatching(/^127/),
    })
    expect(JSON.parse(sent.body)).toEqual({
      items: [{ n: 5 }, { n: 5 }],
      code: expect.stringMatching(/^[A-C]{3}$/),
      owner: 7,
    })
  })

  test('says all that it did not do', async () => {
    const pact = pactOf(
      [
        { description: 'stateful', providerState: 'a cat', request: { generators: { path: { type: 'Odd' } } } },
        { description: 'unsafe', request: { method: 'delete' } },
        { description: 'disguised', request: { headers: { 'X-HTTP-Method-Override': 'DELETE' } } },
        { description: 'message', type: 'Asynchronous/Messages' },
        {
          description: 'plugin',
          response: { body: { content: [{ id: 1 }] }, matchingRules: { body: { '$[*].id': rule('odd') } } },
        },
        { description: 'pending', pending: true, response: { status: 201 } },
      ],
      '4.0',
    )
    const result = await replayed(pact, pets)
    expect(Object.values(outcomes(result))).toEqual([
      'passed',
      'skipped',
      'skipped',
      'inconclusive',
      'inconclusive',
      'skipped',
    ])
    expect(result.diagnostics.map(({ severity, code }) => `${severity} ${code.slice(7)}`)).toEqual(
      ['generator', 'state-not-set', 'skipped', 'skipped', 'not-checked', 'status', 'skipped'].map(
        (code) => `warning ${code}`,
      ),
    )
    expect(result.seen.map(({ method }) => method)).toEqual(['GET', 'GET', 'GET'])
  })

  test('fails an interaction whose state cannot be set up', async () => {
    const { seen, diagnostics } = await replayed(pactOf({ providerState: 'a cat' }), pets, {
      states: (_) => Promise.reject(new Error('No table.')),
    })
    expect([seen, diagnostics[0].message]).toEqual([[], 'web, "it": The setup of the state "a cat" failed: No table.'])
  })

  test("keeps the user's credentials from a request that is to be refused, and from another origin", async () => {
    const states = await provider(() => ({}))
    const pact = pactOf([
      { providerState: 's', request: { headers: { Authorization: 'Bearer old' } } },
      { response: { status: 401 } },
    ])
    const { seen } = await replayed(pact, pets, { headers: { Authorization: 'Bearer new' }, states: states.url })
    expect([...seen, ...states.seen].map(({ headers }) => headers.authorization)).toEqual([
      'Bearer new',
      undefined,
      undefined,
      undefined,
    ])
  })
})

test.each([
  ['tomorrow @ noon', '2024-02-01 12:00'],
  ['+ 1 month - 2 hours', '2024-02-29 06:30'],
  ['next wednesday', '2024-02-07 08:30'],
  ['last mon', '2024-01-29 08:30'],
  ["next june @ 2 o'clock pm", '2024-06-01 14:00'],
  ['soon', undefined],
])('the date "%s" is %s', (expression, text) => {
  const date = dateFrom(expression, new Date('2024-01-31T08:30:00Z'))
  expect(date && datePattern('yyyy-MM-dd HH:mm').format(date)).toBe(text)
})

test('a date pattern knows the calendar, quotes and optional parts', () => {
  const pattern = datePattern("d MMMM yyyy[ 'at' h a]")
  expect(
    ['29 February 2024', '1 May 2023 at 3 PM', '29 February 2023', '1 May 2023 at 13 PM'].map(pattern.test),
  ).toEqual([true, true, false, false])
})

describe('against the spec', () => {
  const like = { body: { $: rule('type') } }
  const one = (response) => ({ request: { path: '/pets/41' }, response })
  test.each([
    [{ response: { body: [{ name: 'Moss' }] } }, undefined],
    [{ request: { query: 'limit=99' }, response: { status: 400 } }, undefined],
    [{ request: { path: '/gone' }, response: { status: 404 } }, undefined],
    [{ request: { path: '/pet' } }, /^error.*no GET \/pet\. Did you mean/],
    [{ request: { method: 'PUT' } }, /^error.*no PUT \/pets/],
    [{ request: { query: { limit: ['99'] } } }, /^error.*"limit" must be at most 50/],
    [{ request: { query: 'sort=name' } }, /^warning.*no query parameter "sort"/],
    [
      {
        request: { method: 'POST', headers: { Authorization: 'Bearer x' }, body: { name: 'A' } },
        response: { status: 201 },
      },
      /^error.*\/kind is required/,
    ],
    [{ request: { method: 'POST', body: MOSS }, response: { status: 201 } }, /^warning.*Authorization/],
    [{ response: { status: 206 } }, /^error.*status is 206/],
    [one({ body: { id: '41' }, matchingRules: like }), /^error.*\/id must be an integer/],
    [one({ body: { kind: 'eel' } }), /^error.*\/kind/],
    [one({ body: { kind: 'eel' }, matchingRules: like }), /^warning.*\/kind/],
    [{ response: { body: [{ nmae: 'Moss' }] } }, /^error.*not promise \/0\/nmae.*Did you mean "name"/],
    [one({ body: { secret: 'x' } }), /^error.*not promise \/secret/],
    [one({ headers: { ETag: '1' } }), /^warning.*header "etag"/],
    [one({ headers: { 'Content-Type': 'text/csv' }, body: 'a' }), /^error.*text\/csv/],
    [{ request: { method: 'DELETE', path: '/pets/1' }, response: { status: 204, body: {} } }, /^error.*no body/],
  ])('%j', async (interaction, expected) => {
    const diagnostics = await checkPact(await specOf(PETS), pactOf(interaction))
    expect(messages({ diagnostics })).toEqual(expected ? [expect.stringMatching(expected)] : [])
  })

  test.each([
    ['3.0.0', { id: 'x' }],
    ['4.0', { content: { id: 'x' } }],
  ])('a misfit in version %s is at its line', async (version, body) => {
    const [{ line }] = await checkPact(await specOf(PETS), pactOf(one({ body }), version))
    expect(pactText(one({ body }), version).split('\n')[line - 1]).toContain('"id"')
  })

  test('a broken or newer file is refused', () => {
    expect(() => pactOf({ response: { status: 'OK' } })).toThrow(/pact.json:\d+:\d+: response.status is "OK"/)
    expect(() => pactOf([], '5.0')).toThrow('version 5')
  })
})

describe('a broker', () => {
  const broker = (index, link = (url) => url) =>
    provider(({ url, headers }) => {
      const root = `http://${headers.host}/b`
      const self = { href: link(`${root}/pacts/1/metadata/abc`) }
      if (!headers.authorization) return { status: 401 }
      if (url === '/b/') return { body: { _links: { [index]: { href: `${root}/for/{provider}` } } } }
      if (url === '/b/for/the%20shop')
        return { body: { _embedded: { pacts: [{ _links: { self } }] }, _links: { 'pb:pacts': [self] } } }
      return url.startsWith('/b/pacts') ? { raw: pactText({}) } : { status: 404 }
    })
  const SELECTING = 'pb:provider-pacts-for-verification'

  test('is asked with selectors and a token', async () => {
    const { url, seen } = await broker(SELECTING)
    const settings = { url: `${url}/b`, token: 't', selectors: [{ mainBranch: true }] }
    expect(await fetchPacts(settings, 'the shop')).toMatchObject([{ consumer: 'web', file: `${url}/b/pacts/1` }])
    expect(seen[1]).toMatchObject({
      method: 'POST',
      headers: { authorization: 'Bearer t' },
      body: expect.stringContaining('"mainBranch":true'),
    })
    expect(await fetchPacts(settings, 'nobody')).toEqual([])
  })

  test('that is older gives its latest, for a password', async () => {
    const { url, seen } = await broker('pb:latest-provider-pacts')
    expect(await fetchPacts({ url: `${url}/b/`, username: 'u', password: 'p' }, 'the shop')).toHaveLength(1)
    expect(seen[2].headers.authorization).toBe(`Basic ${btoa('u:p')}`)
    await expect(fetchPacts({ url: `${url}/b` }, 'the shop')).rejects.toMatchObject({
      hint: expect.stringContaining('PACT_BROKER_TOKEN'),
    })
  })

  test('that misnames its host is still the only one to be asked', async () => {
    const other = await provider(pets)
    const { url } = await broker(SELECTING, (link) => other.url + new URL(link).pathname)
    expect(await fetchPacts({ url: `${url}/b`, token: 't' }, 'the shop')).toMatchObject([{ file: `${url}/b/pacts/1` }])
    expect(other.seen).toEqual([])
  })

  test('is asked again when it is busy, and its reason for a refusal is told', async () => {
    const replies = [
      { status: 503 },
      { body: { _links: { [SELECTING]: { href: '/for/{provider}' } } } },
      { status: 400, body: { errors: { consumerVersionSelectors: ['cannot be used with a branch'] } } },
    ]
    const { url, seen } = await provider(() => replies.shift())
    const broker = { url, selectors: [{ matchingBranch: true }], providerBranch: 'next' }
    await expect(verifyContract(undefined, { provider: 'shop', broker })).rejects.toMatchObject({
      code: 'pact/broker',
      hint: expect.stringContaining('cannot be used with a branch'),
    })
    expect(JSON.parse(seen[2].body)).toMatchObject({
      consumerVersionSelectors: broker.selectors,
      providerVersionBranch: 'next',
    })
  })
})
