import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { globSync } from 'tinyglobby'
import { expect, test } from 'vitest'
import { outsideData } from '../../../test/support/outside-data.js'
import { loadSpec } from './index.js'
import { lintSpec } from './lint.js'

const contracts = outsideData('contracts')
const asyncapi = outsideData('compat/asyncapi')
const mcp = outsideData('discovery/mcp/mcp-tool-lists.json')
const loadAll = (root, pattern) =>
  Promise.all(
    globSync(pattern, { cwd: root })
      .sort()
      .map((path) => loadSpec(path, { root })),
  )

test.skipIf(contracts.missing)('every real contract loads as its kind', async () => {
  const specs = await loadAll(contracts.path, '**')
  const named = (file) =>
    /openapi\.yaml$/.test(file)
      ? 'openapi'
      : /asyncapi\.yaml$/.test(file)
        ? 'asyncapi'
        : /schema\.json$/.test(file)
          ? 'json-schema'
          : 'file'
  expect(specs.map(({ file, kind }) => [file, kind])).toEqual(specs.map(({ file }) => [file, named(file)]))
  expect(new Set(specs.flatMap(lintSpec).map(({ code, file }) => `${code} ${file}`))).toEqual(
    new Set(['spec/nullable agentarmy/contracts/llm-gateway.openapi.yaml']),
  )
  const backend = await loadSpec(join(contracts.path, 'asyncapi/social-media/backend/asyncapi.yaml'))
  expect([backend.files.length, backend.flows.map(({ id }) => id)]).toEqual([
    5,
    ['send comment/liked', 'receive like/comment', 'receive comment/{commentId}/changed', 'send update/comment/likes'],
  ])
})

test.skipIf(asyncapi.missing)("each of AsyncAPI's examples has messages with payloads", async () => {
  const specs = await loadAll(asyncapi.path, '**/*.yml')
  const hasPayloads = ({ flows }) => flows.length > 0 && flows.every(({ messages }) => messages[0].payload)
  expect(specs.map(hasPayloads)).toEqual(Array(9).fill(true))
})

test.skipIf(mcp.missing)('the tool lists of real MCP servers load', async () => {
  for (const server of JSON.parse(readFileSync(mcp.path, 'utf8'))) {
    const spec = await loadSpec('tools.json', { read: () => JSON.stringify(server) })
    expect(spec.tools.map(({ name }) => name)).toEqual(server.tools.map(({ name }) => name))
  }
})
