// The real Pact writes the files, and its verifier judges the same replies.
import { readFileSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { execute } from '../../../test/support/cli.js'
import { needs } from '../../../test/support/needs.js'
import { scratch } from '../../../test/support/scratch.js'
import { checkPact, fetchPacts, loadPact, verifyProvider } from '../index.js'
import { MOSS, messages, PETS, pets, provider, specOf } from '../traffic/traffic.fixture.js'
import { pactText } from './pact.fixture.js'

process.env.PACT_DO_NOT_TRACK = 'true'
const library = needs('contracts', 'node_modules/@pact-foundation/pact')
const {
  PactV2,
  PactV3,
  PactV4,
  MatchersV2,
  MatchersV3: M,
} = library.missing ? {} : createRequire(import.meta.url)(library.path)
const JSON_TYPE = { 'Content-Type': 'application/json' }
const settings = () => ({ consumer: 'web', provider: 'shop', dir: scratch(), host: '127.0.0.1', logLevel: 'error' })
const fileOf = ({ dir }) => join(dir, 'web-shop.json')

const WRITERS = {
  async 2(options) {
    const pact = new PactV2({ ...options, spec: 2 })
    const { port } = await pact.setup()
    const { eachLike, like, term } = MatchersV2
    await pact.addInteraction({
      state: 'a cat',
      uponReceiving: 'a list',
      withRequest: { method: 'GET', path: '/pets', query: { kind: 'cat' } },
      willRespondWith: {
        status: 200,
        headers: JSON_TYPE,
        body: eachLike({ id: like(1), kind: term({ generate: 'cat', matcher: '^(cat|dog)$' }) }),
      },
    })
    await fetch(`http://127.0.0.1:${port}/pets?kind=cat`)
    await pact.verify()
    await pact.finalize()
  },
  3: (options) =>
    new PactV3(options)
      .given('a cat', { name: 'Moss' })
      .uponReceiving('a pet')
      .withRequest({ method: 'GET', path: M.fromProviderState(`/pets/\${id}`, '/pets/1') })
      .willRespondWith({ status: 200, headers: JSON_TYPE, body: { id: M.integer(1), name: M.string('Fern') } })
      .executeTest(({ url }) => fetch(`${url}/pets/1`)),
  4: (options) =>
    new PactV4(options)
      .addInteraction()
      .given('a cat')
      .uponReceiving('a new pet')
      .withRequest('POST', '/pets', (request) =>
        request.headers({ Authorization: 'Bearer x' }).jsonBody({ name: 'Moss', kind: 'cat' }),
      )
      .willRespondWith(201, (response) => response.jsonBody({ id: M.integer(1), name: 'Moss' }))
      .executeTest(({ url }) =>
        fetch(`${url}/pets`, {
          method: 'POST',
          headers: { ...JSON_TYPE, Authorization: 'Bearer x' },
          body: '{"name":"Moss","kind":"cat"}',
        }),
      ),
}

/** What a consumer expects at `v`, the JSON that meets it, and the JSON that does not. */
const cases = () => [
  ['a', ['"a"'], ['"b"', 'null', '["a"]']],
  [null, ['null'], ['0', '{}']],
  [{ a: 1 }, ['{"a":1,"b":2}'], ['{}', '{"A":1}', '[]', '{"a":"1"}']],
  [[1, 2], ['[1,2]'], ['[2,1]', '[1]', '[1,2,3]']],
  [[], ['[]'], ['[1]']],
  [
    M.like({ a: { b: 1 }, c: ['x'] }),
    ['{"a":{"b":2.5},"c":["y","z"]}', '{"a":{"b":2},"c":[]}'],
    ['{"a":{},"c":[]}', '{"a":{"b":1},"c":[1]}'],
  ],
  [M.like({ a: M.equal('x'), b: 'y' }), ['{"a":"x","b":"z"}'], ['{"a":"y","b":"z"}']],
  [
    M.eachLike({ n: M.integer(1), t: ['x'] }),
    ['[{"n":2,"t":[]},{"n":3,"t":["y"]}]'],
    ['[]', '[{"n":1,"t":[]},{"n":1.5,"t":[]}]', '{}'],
  ],
  [M.atLeastLike('x', 2), ['["a","b","c"]'], ['["a"]', '["a",1]']],
  [M.atMostLike('x', 2), ['[]', '["a","b"]'], ['["a","b","c"]']],
  [M.constrainedArrayLike(1, 1, 2), ['[5]'], ['[]', '[1,2,3]']],
  [M.eachLike(M.eachLike(M.regex('^a+$', 'a'))), ['[["aa"],["a","aaa"]]'], ['[["a"],["a","b"]]', '[[]]']],
  [M.integer(1), ['-7'], ['1.5', '1.0', '1e-7', '"1"', 'null']],
  [M.decimal(1.5), ['2.25', '1.0', '0.0000001'], ['1', '"1.5"']],
  [M.number(1), ['1', '1.5'], ['"1"', 'true']],
  [M.boolean(true), ['false'], ['0', 'null']],
  [M.nullValue(), ['null'], ['""']],
  [M.includes('ell'), ['"hello"'], ['"help"']],
  [M.regex('\\d{2}', '12'), ['"34"', '56'], ['"1"', '"a78"', '"78b"']],
  [M.uuid(), ['"0d2d8b1a-1f2e-4b8a-9c3a-1f1e2d3c4b5a"'], ['"0d2d8b1a"']],
  [M.date('yyyy-MM-dd', '2024-01-31'), ['"2020-02-29"'], ['"2024-13-01"', '"31.01.2024"', '"2024-01-31T00:00"']],
  [M.time('HH:mm', '12:00'), ['"23:59"'], ['"25:00"', '"noon"']],
  [
    M.datetime("yyyy-MM-dd'T'HH:mm:ss.SSSXXX", '2024-01-31T12:00:00.000Z'),
    ['"2025-06-01T01:02:03.456+02:00"'],
    ['"2025-06-01T01:02:03Z"'],
  ],
  [M.datetime('EEE, d MMM yyyy', 'Wed, 31 Jan 2024'), ['"Thu, 1 Feb 2024"'], ['"Thu, 1 Fab 2024"']],
  [M.eachKeyLike('k', { n: 1 }), ['{"x":{"n":1},"y":{"n":1}}', '{}'], ['{"x":{}}', '{"x":{"n":2}}']],
  [M.eachKeyMatches({ ab: 1 }, M.regex('^[a-z]+$', 'ab')), ['{"cd":1}', '{"cd":"x"}'], ['{"C1":1}']],
  [M.eachValueMatches({ k: 'a' }, M.regex('^[a-z]$', 'a')), ['{"x":"b","y":"c"}'], ['{"x":"b","y":"7"}']],
  [
    M.arrayContaining({ k: 'a', n: M.integer(1) }, { k: 'b' }),
    ['[{"k":"b"},7,{"k":"a","n":5}]'],
    ['[{"k":"a","n":5}]', '[{"k":"b"},{"k":"a","n":"5"}]'],
  ],
  [{ 'a.b': M.like(1), 'c d': M.like('x') }, ['{"a.b":2,"c d":"y"}'], ['{"a.b":"2","c d":"y"}']],
]

function realVerifier(options) {
  const script = `new (require(process.argv[1]).Verifier)(${JSON.stringify(options)}).verify().catch(() => {})`
  return execute(process.execPath, ['-e', script, `${library.path}-core`])
}

describe.skipIf(library.missing)('a file that Pact wrote', () => {
  test.each([2, 3, 4])('in version %i fits the spec and a right provider, and no wrong one', async (version) => {
    const options = settings()
    await WRITERS[version](options)
    expect(readFileSync(fileOf(options), 'utf8')).toMatch(new RegExp(`"version": "${version}\\.0`))
    const pact = loadPact(fileOf(options))
    expect(await checkPact(await specOf(PETS), pact)).toEqual([])
    const verify = async (answer) => {
      const { url } = await provider((request) => (request.url === '/state' ? { body: { id: 41 } } : answer(request)))
      return verifyProvider({ url, pacts: [pact], states: '/state', methods: 'all', strict: true })
    }
    expect(await verify(pets)).toMatchObject({ ok: true, counts: { passed: 1 } })
    const wrong = { ...MOSS, id: 'p-41' }
    const result = await verify((request) => ({ ...pets(request), body: version === 2 ? [MOSS, wrong] : wrong }))
    expect(messages(result)).toEqual([expect.stringMatching(/^error: .*\/id must be an? \w+, but is "p-41"/)])
  })

  test.each([3, 4])("in version %i gets the verdicts of Pact's own verifier", async (spec) => {
    const [options, all] = [settings(), cases()]
    const writer = new PactV3({ ...options, spec: spec + 1 })
    all.forEach(([v], index) => {
      writer
        .uponReceiving(`${index}`)
        .withRequest({ method: 'GET', path: `/${index}` })
        .willRespondWith({ status: 200, body: { v } })
    })
    await writer.executeTest(async ({ url }) => {
      for (const index of all.keys()) await (await fetch(`${url}/${index}`)).text()
    })

    const written = JSON.parse(readFileSync(fileOf(options), 'utf8'))
    expect(written.metadata.pactSpecification.version[0]).toBe(`${spec}`)
    const wrong = []
    written.interactions = written.interactions.flatMap(({ key: _, ...interaction }) => {
      const [, good, bad] = all[interaction.description]
      return [...good, ...bad].map((reply) => {
        const description = `<<${interaction.description} ${reply}>>`
        if (bad.includes(reply)) wrong.push(description)
        return {
          ...interaction,
          description,
          request: { method: 'GET', path: `/${Buffer.from(reply).toString('hex')}` },
        }
      })
    })
    writeFileSync(fileOf(options), JSON.stringify(written))
    const { url } = await provider((request) => ({ raw: `{"v":${Buffer.from(request.url.slice(1), 'hex')}}` }))
    const namesIn = (text) => [...new Set(text.match(/<<.*?>>/g))].sort()

    const ours = await verifyProvider({ url, pacts: [loadPact(fileOf(options))] })
    expect(
      namesIn(ours.checks.flatMap(({ outcome, subject }) => (outcome === 'passed' ? [] : subject)).join()),
    ).toEqual(wrong.sort())
    const theirs = await realVerifier({
      providerBaseUrl: url,
      pactUrls: [fileOf(options)],
      provider: 'shop',
      logLevel: 'error',
    })
    expect(namesIn(theirs.stdout.split('Failures:')[1] ?? theirs.stderr)).toEqual(wrong)
  })
})

test.skipIf(library.missing)("a broker is asked what Pact's own verifier asks it", async () => {
  const [shop, misnamed] = [await provider(pets), await provider(pets)]
  const link = (path) => ({ href: misnamed.url + path })
  const { url, seen } = await provider((request) => {
    const listing = { ...link('/pacts/provider/{provider}/for-verification'), templated: true }
    if (request.url === '/') return { body: { _links: { 'pb:provider-pacts-for-verification': listing } } }
    // Pact's verifier first asks the listing for its own address.
    if (request.line.match(/^GET .*for-verification$/)) return { body: { _links: { self: link(request.url) } } }
    if (request.method === 'GET') return { body: { ...JSON.parse(pactText({})), _links: {} } }
    const pact = { shortDescription: 'latest', _links: { self: { ...link('/pacts/1/metadata/YQ=='), name: 'web' } } }
    return { body: { _embedded: { pacts: [pact] }, _links: {} } }
  })
  const asked = () =>
    seen
      .splice(0)
      .map(({ line, headers, body }) => [
        line,
        headers.authorization,
        headers['content-type'],
        body && JSON.parse(body),
      ])
  const selectors = [{ mainBranch: true }, { matchingBranch: true }]
  await fetchPacts({ url, token: 't', selectors, providerBranch: 'next' }, 'the shop')
  const ours = asked()
  await realVerifier({
    provider: 'the shop',
    providerBaseUrl: shop.url,
    pactBrokerUrl: url,
    pactBrokerToken: 't',
    consumerVersionSelectors: selectors,
    providerVersionBranch: 'next',
    logLevel: 'error',
  })
  expect([ours.length, misnamed.seen]).toEqual([3, []])
  expect(asked().filter(([line]) => !line.match(/^GET .*for-verification$/))).toMatchObject(ours)
})
