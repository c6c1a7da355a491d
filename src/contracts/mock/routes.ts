import { basename } from 'node:path'
import { SlotwiseError, warningDiagnostic } from '../../base/index.js'
import type { Spec } from '../specs/index.js'
import { VARIABLE } from '../specs/servers.js'
import { mockAsyncApi } from './asyncapi.js'
import { mockJsonSchema } from './documents.js'
import { mockGraphQl } from './graphql.js'
import { mockMcp } from './mcp.js'
import { mockOpenApi } from './openapi.js'
import type { Mocked, MockRoute } from './route.js'

/** The routes of a contract's specs together. Throws where there is nothing to serve. */
export async function routesOf(specs: readonly Spec[]): Promise<Mocked> {
  const routes = new Map<string, MockRoute>()
  const notices: Mocked['notices'] = []
  for (const spec of specs) {
    const mocked = await mockSpec(spec, specs.length === 1)
    notices.push(...mocked.notices)
    for (const route of mocked.routes) {
      const key = `${route.method} ${route.path.replace(VARIABLE, '{}')}`
      const message = `${route.method} ${route.path} is described twice, and the first is served.`
      if (routes.has(key)) notices.push(warningDiagnostic('mock/not-mocked', message, { file: spec.file }))
      else routes.set(key, route)
    }
  }
  if (routes.size > 0) return { routes: [...routes.values()], notices }
  const reasons = notices.filter(({ severity }) => severity === 'warning').map(({ message }) => ` ${message}`)
  const files = specs.map(({ file }) => file).join(', ') || 'the contract'
  throw new SlotwiseError('usage/cannot-mock', `There is nothing to mock in ${files}.${reasons.join('')}`, {
    hint: 'OpenAPI, AsyncAPI, GraphQL, JSON Schema and MCP tool lists can be mocked.',
  })
}

function mockSpec(spec: Spec, isAlone: boolean): Mocked | Promise<Mocked> {
  switch (spec.kind) {
    case 'openapi':
      return mockOpenApi(spec)
    case 'asyncapi':
      return mockAsyncApi(spec)
    case 'graphql':
      return mockGraphQl(spec)
    case 'mcp':
      return mockMcp(spec)
    case 'json-schema':
      return mockJsonSchema(spec, isAlone ? '/' : `/${basename(spec.file).replace(/(\.schema)?\.\w+$/, '')}`)
    case 'file': {
      const message = 'A plain file has a checksum, but no requests or replies.'
      return { routes: [], notices: [warningDiagnostic('mock/not-mocked', message, { file: spec.file })] }
    }
  }
}
