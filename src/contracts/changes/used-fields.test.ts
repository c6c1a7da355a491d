import { join } from 'node:path'
import { expect, test } from 'vitest'
import { scratch } from '../../../test/support/scratch.js'
import { loadSpec } from '../specs/index.js'
import { unknownFieldsIn } from './used-fields.js'

const record = (properties) => ({ type: 'object', properties })
const text = { type: 'string' }
const pet = {
  allOf: [record({ id: text, owner: record({ name: text }), extra: { type: 'object' } })],
  oneOf: [record({ bark: text }), record({ purr: text })],
}
const json = (schema) => ({ 'application/json': { schema } })
const openapi = {
  openapi: '3.1.0',
  info: { title: 'Pets', version: '1' },
  components: { schemas: { pet } },
  paths: {
    '/pets': {
      post: {
        operationId: 'addPets',
        parameters: [{ name: 'dry', in: 'query', schema: text }],
        requestBody: { content: json(record({ name: text })) },
        responses: {
          200: {
            description: '',
            headers: { ETag: { schema: text } },
            content: json({ type: 'array', items: { $ref: '#/components/schemas/pet' } }),
          },
          500: { description: '', content: json({ type: 'object' }) },
        },
      },
    },
  },
}
const reads = ['id', 'owner.name', '/owner/name', 'purr', 'extra.anything', 'owner.age', 'colour']

test.each([
  [
    openapi,
    [{ name: 'addPets', reads: [...reads, 'etag', 'name'], sends: ['dry', 'name', 'id'] }],
    ['owner.age of addPets', 'colour of addPets', 'name of addPets', 'id of addPets'],
  ],
  [{ $schema: 'https://json-schema.org/draft/2020-12/schema', ...pet }, reads, ['owner.age', 'colour']],
  [
    { tools: [{ name: 'find', inputSchema: record({ id: text }) }] },
    [{ name: 'find', sends: ['id', 'kind'], reads: ['anything'] }],
    ['kind of find'],
  ],
])('the fields that a consumer names and a contract lacks are found (%#)', async (document, slice, expected) => {
  const spec = await loadSpec(join(scratch({ 'spec.json': JSON.stringify(document) }), 'spec.json'))
  expect(unknownFieldsIn(spec, slice)).toEqual(expected)
})
