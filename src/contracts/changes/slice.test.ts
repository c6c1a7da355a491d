import { expect, test } from 'vitest'
import { api, json, record, ref, specOf } from '../specs/in-memory.fixture.js'
import { afterEdit } from './edits.fixture.js'
import { sliceOf, unknownInSlice, withinSlice } from './index.js'

const text = { type: 'string' }
const document = api(
  {
    '/orders': {
      get: { operationId: 'listOrders', responses: { 200: json({ type: 'array', items: ref('Order') }) } },
      post: { requestBody: json(record({ item: text, note: text, gift: record({ to: text }, []) }, ['item'])) },
    },
    '/orders/{id}': { get: { responses: { 200: json(ref('Order')) } }, delete: { deprecated: true } },
  },
  {
    Order: record({ id: text, memo: text, billing: ref('Address'), shipping: ref('Address'), earlier: ref('Order') }, [
      'id',
    ]),
    Address: record({ city: text, zip: text }),
  },
)
const changesAfter = async (edit) => {
  const bodyOf = ({ paths }) => paths['/orders'].post.requestBody.content['application/json'].schema
  return (await afterEdit(document, (copy) => edit({ ...copy, ...copy.components.schemas, body: bodyOf(copy) })))
    .diagnostics
}
const isBroken = (changes, ...slice) => withinSlice(changes, slice).some(({ severity }) => severity === 'error')

test('one cause is one change, and each consumer is told of it at its own operation', async () => {
  const changes = await changesAfter(({ Address }) => Address.required.pop())
  expect(changes).toMatchObject([
    { message: expect.stringContaining('GET /orders, response 200 (and 1 more)'), counterexample: [{}] },
  ])
  expect(withinSlice(changes, ['get /orders/{order}'])).toMatchObject([
    {
      message:
        'GET /orders/{id}, response 200: may now break its promise: /billing/zip was required, and may now be missing.',
      counterexample: { billing: { city: 'x' } },
    },
  ])
  expect(['listOrders', '/orders', 'POST /orders'].map((name) => isBroken(changes, name))).toEqual([true, true, false])
})

test('a definition breaks the readers of each field that uses it, and no others', async () => {
  const changes = await changesAfter(({ Address }) => Address.required.pop())
  const fields = ['billing.zip', 'shipping.zip', 'shipping', 'earlier.earlier.shipping.zip', 'shipping.city', 'id']
  expect(fields.map((field) => isBroken(changes, { name: 'listOrders', reads: [field] }))).toEqual([
    true,
    true,
    true,
    true,
    false,
    false,
  ])
})

test('a field that is not sent may narrow, but one that is required cannot be avoided', async () => {
  const edits = [
    ({ body }) => Object.assign(body.properties.note, { maxLength: 5 }),
    ({ body }) => body.properties.gift.required.push('to'),
    ({ body }) => body.required.push('note'),
    ({ body }) => Object.assign(body.properties.item, { maxLength: 5 }),
  ]
  const changes = await Promise.all(edits.map(changesAfter))
  expect(changes.map((found) => isBroken(found, { name: 'POST /orders', sends: [] }))).toEqual([
    false,
    false,
    true,
    true,
  ])
  expect(changes.map((found) => isBroken(found, { name: 'POST /orders', sends: ['gift.to', 'note'] }))).toEqual([
    true,
    true,
    true,
    true,
  ])
})

test('what may go with a warning breaks a consumer that names it', async () => {
  const changes = await changesAfter(
    ({ Order, paths }) => delete Order.properties.memo && delete paths['/orders/{id}'].delete,
  )
  expect(changes.map(({ severity }) => severity)).toEqual(['warning', 'warning'])
  const slices = ['listOrders', { name: 'listOrders', reads: ['memo'] }, 'DELETE /orders/{id}']
  expect(slices.map((entry) => isBroken(changes, entry))).toEqual([false, true, true])
})

test("a JSON Schema's slice lists fields", async () => {
  const { diagnostics } = await afterEdit(record({ a: text, b: text }), ({ properties }) =>
    Object.assign(properties, { a: { type: 'null' } }),
  )
  expect(['a', 'b'].map((field) => isBroken(diagnostics, field))).toEqual([true, false])
})

test('a contract gives its own slice, and tells which names it lacks', async () => {
  const spec = await specOf({ 'a.json': document })
  expect(sliceOf(spec)).toEqual(['GET /orders', 'POST /orders', 'GET /orders/{id}', 'DELETE /orders/{id}'])
  expect(unknownInSlice(spec, ['listOrders', { name: 'GET /order' }, 'get /orders/{x}'])).toEqual(['GET /order'])
})
