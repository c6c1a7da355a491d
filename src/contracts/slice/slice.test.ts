import { once } from 'node:events'
import { symlinkSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { expect, it, onTestFinished } from 'vitest'
import { execute, slotwise } from '../../../test/support/cli.js'
import { needs } from '../../../test/support/needs.js'
import { scratch, writeFiles } from '../../../test/support/scratch.js'
import { compareSpecs, sliceOf, withinSlice } from '../changes/index.js'
import { sliceSpec } from '../index.js'
import { check, errors, petsApi, registryOf, summary, withoutName } from '../registry/registry.fixture.js'
import { loadSpec } from '../specs/index.js'
import { lintSpec } from '../specs/lint.js'

const VENDOR = {
  'api.yaml': `openapi: 3.0.3
info: { title: Vendor, version: '1' }
tags: [{ name: pets }, { name: admin }]
paths:
  /pets/{id}:
    parameters: [{ $ref: 'common.yaml#/Id' }]
    get:
      operationId: getPet
      tags: [pets]
      security: [{ key: [] }]
      responses:
        '200':
          description: A pet
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Pet' }
              example: { $ref: not a reference }
    delete:
      tags: [admin]
      security: [{ admin: [] }]
      responses: { '204': { $ref: '#/components/responses/Gone' } }
components:
  securitySchemes:
    key: { type: apiKey, in: header, name: X-Key }
    admin: { type: http, scheme: bearer }
  responses:
    Gone: { description: Gone }
  schemas:
    Pet:
      type: object
      discriminator: { propertyName: kind, mapping: { cat: Cat } }
      properties:
        kind: { type: string }
        mother: { $ref: '#/components/schemas/Pet' }
        example: { $ref: 'common.yaml#/Pet' }
    Cat: { allOf: [{ $ref: '#/components/schemas/Pet' }] }
    Unused: { type: string }
`,
  'common.yaml': `Id: { name: id, in: path, required: true, schema: { type: integer } }
Pet: { type: string, nullable: true }
`,
}

it('cuts a document that stands alone, means the same, and holds nothing more', async () => {
  const root = scratch(VENDOR)
  const out = join(scratch(), 'slice.json')
  const { document } = await sliceSpec(join(root, 'api.yaml'), ['get /pets/{petId}'], { out })
  expect(Object.keys(document.paths['/pets/{id}'])).toEqual(['parameters', 'get'])
  expect(document.tags).toEqual([{ name: 'pets' }])
  expect(Object.entries(document.components).map(([part, members]) => `${part}: ${Object.keys(members)}`)).toEqual([
    'parameters: Id',
    'schemas: Pet,Cat,Pet-2',
    'securitySchemes: key',
  ])
  const [cut, whole] = [await loadSpec(out), await loadSpec(join(root, 'api.yaml'))]
  expect(lintSpec(cut)).toEqual([])
  expect(withinSlice(compareSpecs(whole, cut).diagnostics, sliceOf(cut))).toEqual([])
})

it('selects by path, id or tag, and refuses a slip, or to overwrite its source', async () => {
  const source = join(scratch(VENDOR), 'api.yaml')
  const selected = async (name) => (await sliceSpec(source, [name])).operations
  expect(await selected('/pets/{id}')).toEqual(['GET /pets/{id}', 'DELETE /pets/{id}'])
  expect([await selected('getPet'), await selected('tag:admin')]).toEqual([['GET /pets/{id}'], ['DELETE /pets/{id}']])
  await expect(selected('getPets')).rejects.toMatchObject({ diagnostics: [{ hint: 'Did you mean "getPet"?' }] })
  await expect(sliceSpec(source, ['getPet'], { out: source })).rejects.toThrow(/cut from/)
})

it("fetches a vendor's spec only when allowed", async () => {
  const files = { ...VENDOR, 'pets.yaml': petsApi(withoutName) }
  const asked = []
  const server = createServer(({ url }, response) => response.end(asked.push(url) && files[url.slice('/v1/'.length)]))
  onTestFinished(() => server.close().closeAllConnections())
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const site = `http://127.0.0.1:${server.address().port}/v1`
  const root = scratch({
    'contracts.yaml': `upstream: [{ id: a, spec: a.yaml, source: "${site}/pets.yaml" }]`,
    'a.yaml': petsApi(),
  })

  await expect(sliceSpec(`${site}/api.yaml`, ['getPet'])).rejects.toThrow(/not fetched/)
  expect(summary(await check(root))).toContain('info contracts/not-run')
  const referring = scratch({
    'contracts.yaml': registryOf({ spec: 'a.json' }),
    'a.json': `{ "$ref": "${site}/common.yaml" }`,
  })
  expect(errors(await check(referring))).toHaveLength(1)
  expect(asked).toEqual([])
  const { document } = await sliceSpec(`${site}/api.yaml`, ['getPet'], { allowRemote: true })
  expect(document.components.parameters.Id.name).toBe('id')
  expect(errors(await check(root, { allowRemote: true }))).toMatchObject([{ code: 'contracts/upstream-drift' }])
})

const peer = needs('contracts-types', 'node_modules')

it.skipIf(peer.missing)("writes types that compile, for a consumer's slice and for a JSON Schema", async () => {
  const root = scratch({
    'contracts.yaml': registryOf({ consumers: [{ name: 'web', uses: ['listPets'] }] }),
    'api.yaml': petsApi(),
    'tree.json':
      '{ "title": "Tree", "$id": "https://example.com/tree", "required": ["kids"], "properties": { "kids": { "$ref": "#/$defs/kids" } }, "type": "object", "$defs": { "kids": { "type": "array", "items": { "type": "integer" } } } }',
  })
  const missing = await slotwise(root, ['contracts', 'types', 'pets'], { env: { NODE_PATH: '' } })
  expect(missing.stderr).toContain('npm install --save-dev openapi-typescript@7')

  symlinkSync(peer.path, join(root, 'node_modules'))
  await slotwise(root, ['contracts', 'types', 'pets', '--consumer', 'web', '--out', 'pets.ts'])
  await slotwise(root, ['contracts', 'types', 'tree.json', '--out', 'tree.ts'])
  writeFiles(root, {
    'use.ts': `import type { components, paths } from './pets'
import type { components as trees } from './tree'
export const pets: paths['/pets']['get']['responses'][200]['content']['application/json'] = [{ id: 1, name: 'Rex' }]
export const tree: trees['schemas']['Tree'] = { kids: [1] }
// @ts-expect-error
export const nameless: components['schemas']['Pet'] = { id: 1 }
// @ts-expect-error
export type Outside = paths['/orders']
// @ts-expect-error
export const wrong: trees['schemas']['Tree'] = { kids: ['a'] }`,
  })
  const flags = ['--noEmit', '--strict', '--lib', 'es5', '--skipLibCheck', 'use.ts']
  const compiled = await execute(process.execPath, ['node_modules/typescript/bin/tsc', ...flags], { cwd: root })
  expect(compiled).toMatchObject({ stdout: '', code: 0 })
})
