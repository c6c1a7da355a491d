import { join } from 'node:path'
import { expect, test } from 'vitest'
import { compareFileSince } from '../index.js'
import { changed } from '../registry/registry.fixture.js'

const api = (...paths) =>
  [
    'openapi: 3.1.0',
    'paths:',
    ...paths.map((path) => `  ${path}: { get: { responses: { 200: { $ref: ok.yaml } } } }`),
  ].join('\n')
const ok = (type) => `content: { application/json: { schema: { type: ${type} } } }`
const placesOf = ({ diagnostics }) => diagnostics.map(({ message, line }) => `${line} ${message}`)

test('a file is compared with its committed self, and what is gone is placed at what held it', async () => {
  const root = changed(
    { 'api.yaml': api('/a', '/b'), 'ok.yaml': ok('integer'), 'a.graphql': '\ntype Query {\n  a: Int\n  b: Int\n}' },
    { 'api.yaml': api('/b'), 'ok.yaml': ok('number'), 'a.graphql': '\ntype Query {\n  b: Int\n}', 'new.yaml': api() },
  )
  const since = (file) => compareFileSince(join(root, file), 'HEAD')
  expect(placesOf(await since('api.yaml'))).toEqual(['2 GET /a: is gone.', expect.stringMatching(/^1 GET .b.*integer/)])
  expect(placesOf(await since('a.graphql'))).toEqual(['2 Query.a: is gone.'])
  await expect(since('new.yaml')).rejects.toMatchObject({ code: 'input/not-found' })
})
