import { expect, test } from 'vitest'
import { percentDecoded } from '../../base/index.js'
import { readParameter, writeParameter } from './parameters.js'
import { Router } from './router.js'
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
