import { expect, test } from 'vitest'
import { percentDecoded } from '../../base/index.js'
import { checkRequest } from './check.js'
import { NO_BODY } from './message.js'
import { readParameter, writeParameter } from './parameters.js'
import { basesOf, Router } from './router.js'
import { api, record, specOf } from './traffic.fixture.js'

const LIST = [{ type: 'array', items: { type: 'integer' } }, [3, 4]]
const RECORD = [record({ r: { type: 'integer' }, g: { type: 'boolean' } }), { r: 1, g: true }]

test.each([
  ['path', 'simple', false, [{ type: 'string' }, 'a/b c'], 'a%2Fb%20c'],
  ['path', 'simple', false, [{ type: 'string' }, '007'], '007'],
  ['path', 'simple', false, LIST, '3,4'],
  ['path', 'simple', false, RECORD, 'r,1,g,true'],
  ['path', 'simple', true, RECORD, 'r=1,g=true'],
  ['path', 'label', false, LIST, '.3,4'],
  ['path', 'label', true, LIST, '.3.4'],
  ['path', 'label', true, RECORD, '.r=1.g=true'],
  ['path', 'matrix', false, [{ type: 'number' }, 1.5], ';p=1.5'],
  ['path', 'matrix', false, LIST, ';p=3,4'],
  ['path', 'matrix', true, LIST, ';p=3;p=4'],
  ['path', 'matrix', true, RECORD, ';r=1;g=true'],
  ['query', 'form', true, LIST, 'p=3&p=4'],
  ['query', 'form', true, [LIST[0], [3]], 'p=3'],
  ['query', 'form', false, LIST, 'p=3,4'],
  ['query', 'form', true, RECORD, 'r=1&g=true'],
  ['query', 'form', false, RECORD, 'p=r,1,g,true'],
  ['query', 'form', true, [{ type: ['integer', 'null'] }, 5], 'p=5'],
  ['query', 'spaceDelimited', false, LIST, 'p=3%204'],
  ['query', 'pipeDelimited', false, LIST, 'p=3%7C4'],
  ['query', 'deepObject', true, RECORD, 'p%5Br%5D=1&p%5Bg%5D=true'],
  ['query', 'deepObject', true, [record({ a: RECORD[0] }), { a: RECORD[1] }], 'p%5Ba%5D%5Br%5D=1&p%5Ba%5D%5Bg%5D=true'],
  ['header', 'simple', false, LIST, '3,4'],
  ['cookie', 'form', true, [{ type: 'string' }, 'a;b'], 'p=a%3Bb'],
])('%s, %s, explode %s: %j', async (place, style, explode, [schema, value], text) => {
  const spec = await specOf(
    api({ '/{p}': { get: { parameters: [{ name: 'p', in: place, style, explode, schema }] } } }),
  )
  const [parameter] = spec.operations[0].parameters
  const pairs = writeParameter(parameter, value)
  const hasNames = place === 'query' || place === 'cookie'
  expect(pairs.map((pair) => (hasNames ? pair.join('=') : pair[1])).join('&')).toBe(text)
  const decoded = pairs.map((pair) => pair.map(percentDecoded))
  expect(readParameter(parameter, decoded, new Set(['p']))).toEqual(value)
})

const POINTS = { type: 'array', maxItems: 2, items: { type: 'string', pattern: '^\\d,\\d$' } }
const COUNTS = { type: 'object', additionalProperties: { type: 'integer' } }

test.each([
  [{ in: 'query', explode: false, schema: POINTS }, '/a?p=1%2C2,3%2C4', '/a?p=1,2'],
  [{ in: 'query', explode: false, schema: LIST[0] }, '/a?p=1%2C2', '/a?p=1%2Cx'],
  [{ in: 'query', explode: false, schema: record({ at: POINTS.items }) }, '/a?p=at,1%2C2', '/a?p=at,1'],
  [{ in: 'path', schema: POINTS }, '/1%2C2,3%2C4', '/1%2C2,3'],
  [{ in: 'path', style: 'label', schema: { type: 'integer' } }, '/.5', '/5'],
  [{ in: 'path', style: 'matrix', schema: { type: 'string', maxLength: 0 } }, '/;p', '/;p=a'],
  [{ in: 'query', allowEmptyValue: true, schema: LIST[0] }, '/a?p=', '/a?p=x'],
  [{ in: 'query', schema: COUNTS }, '/a?cats=1&key=secret&sort[by]=name', '/a?cats=many'],
])('%j takes %s, and not %s', async (parameter, right, wrong) => {
  const parameters = [
    { name: 'p', ...parameter },
    { name: 'sort', in: 'query', style: 'deepObject', schema: { type: 'object' } },
  ]
  const { operations } = await specOf({
    ...api({ '/{p}': { get: { parameters, security: [{ key: [] }, {}] } } }),
    components: { securitySchemes: { key: { type: 'apiKey', in: 'query', name: 'key' } } },
  })
  const faultsOf = (target) => {
    const [path, query = ''] = target.split('?')
    const [{ variables }] = new Router(operations).matches(path)
    return checkRequest(operations[0], { method: 'GET', path, query, headers: new Map(), body: NO_BODY }, variables)
  }
  expect(await faultsOf(right)).toEqual([])
  expect((await faultsOf(wrong))[0]).toMatchObject({ kind: 'parameter' })
})

test("an operation is served below each value of a server's variable", async () => {
  const variables = { host: { default: 'a' }, version: { default: 'v2', enum: ['v1', 'v2'] } }
  const spec = await specOf({
    ...api({ '/a': { get: {} } }),
    servers: [{ url: 'https://{host}/{version}', variables }],
  })
  expect([spec.operations[0].servers, basesOf(spec.operations[0])]).toEqual([['https://a/v2'], ['/v2', '/v1']])
})

test('the most literal template wins, and a variable holds one segment', () => {
  const paths = ['/{kind}/me', '/pets/{id}', '/pets/{id}.{format}', '/pets/{id}.json', '/pets/mine']
  const router = new Router(paths.map((path) => ({ method: 'GET', path, bases: ['/v1'] })))
  const best = (path) => router.matches(path).map(({ route, variables }) => [route.path, ...variables.values()])[0]
  expect(best('/pets/mine')).toEqual(['/pets/mine'])
  expect(best('/pets/me')).toEqual(['/pets/{id}', 'me'])
  expect(best('/v1/pets/a%2Fb')).toEqual(['/pets/{id}', 'a/b'])
  expect(best('/pets/7.json')).toEqual(['/pets/{id}.json', '7'])
  expect(best('/pets/7.xml')).toEqual(['/pets/{id}.{format}', '7', 'xml'])
  expect(best('/pets/')).toBeUndefined()
  expect(best('/pets/a/b')).toBeUndefined()
})
