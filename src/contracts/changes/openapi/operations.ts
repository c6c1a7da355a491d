import type { Components, OpenApiSpec, Operation } from '../../specs/index.js'
import { pairUp, withoutVariableNames } from '../pairs.js'
import type { Report, Scope } from '../report.js'
import type { SchemaComparer } from '../schemas/compare.js'
import { compareSecurity } from '../security.js'
import { compareBodies, compareResponse, compareResponses } from './bodies.js'
import { compareFields } from './fields.js'

export function compareOpenApi(older: OpenApiSpec, newer: OpenApiSpec, report: Report, schemas: SchemaComparer): void {
  const about = ({ id, path, operationId }: Operation) => report.about(id, [path, operationId])
  compareOperations(older.operations, newer.operations, about, false, schemas)
  compareOperations(older.webhooks, newer.webhooks, about, true, schemas)
  if (newer.operations.length + newer.webhooks.length === 0) {
    compareComponents(older.components, newer.components, report, schemas)
  }
}

/** `isOutgoing` is true where the provider sends the request, which turns both directions round. */
function compareOperations(
  older: readonly Operation[],
  newer: readonly Operation[],
  about: (operation: Operation) => Scope,
  isOutgoing: boolean,
  schemas: SchemaComparer,
): void {
  const pairs = pairUp(
    older,
    newer,
    ({ id }) => id,
    ({ method, path }) => `${method} ${withoutVariableNames(path)}`,
  )
  for (const [was, now] of pairs) {
    if (was === undefined) {
      about(now).notes(now.node, 'is new')
      continue
    }
    const stability = was.node.get('x-stability-level').text
    const isUnstable = stability === 'draft' || stability === 'alpha'
    const scope = isUnstable ? about(was).excused(`The operation was marked as ${stability}.`) : about(was)
    if (now) compareOperation(scope, was, now, isOutgoing, schemas)
    else reportRemoval(scope, was)
  }
}

function reportRemoval(scope: Scope, { method, path, deprecated, node }: Operation): void {
  const details = { counterexample: { method, path } }
  const sunset = node.get('x-sunset').text
  if (!deprecated) scope.breaks(node, 'is gone', details)
  else if (sunset === undefined || Date.parse(sunset) <= Date.now()) {
    scope.warns('compat/retired', node, 'was deprecated, and is gone', details)
  } else scope.breaks(node, `is gone before its sunset, ${sunset}`, details)
}

function compareOperation(
  scope: Scope,
  was: Operation,
  now: Operation,
  isOutgoing: boolean,
  schemas: SchemaComparer,
): void {
  const [asking, answering] = isOutgoing ? (['output', 'input'] as const) : (['input', 'output'] as const)
  const request = { method: was.method, path: was.path }
  compareFields(scope.in('', asking), was, now, schemas, request)
  compareBodies(scope.in('request body', asking), was.body, now.body, schemas, request)
  compareResponses(scope.in('', answering), was.responses, now.responses, schemas)
  compareOperations(was.callbacks, now.callbacks, ({ id }) => scope.in(id), !isOutgoing, schemas)
  if (now.deprecated && !was.deprecated) scope.notes(now.node.get('deprecated'), 'is deprecated')
  if (was.operationId !== undefined && was.operationId !== now.operationId) {
    const text = `its operationId is no longer ${was.operationId}, which renames it in generated clients`
    scope.warns('compat/renamed', now.node.get('operationId'), text)
  }
  if (isOutgoing) return
  compareSecurity(scope.in('security'), was.security, now.security, now.node)
  const kept = new Set(now.addresses.map(withoutLastSlash))
  for (const url of was.addresses.filter((one) => !kept.has(withoutLastSlash(one)))) {
    scope.warns('compat/server', was.serverList, `is no longer served at ${url}`)
  }
}

const withoutLastSlash = (url: string): string => url.replace(/\/$/, '')

/** Other documents may use a shared schema in either direction. */
function compareComponents(older: Components, newer: Components, report: Report, schemas: SchemaComparer): void {
  const each = <T extends { node: Operation['node'] }>(
    section: keyof Components,
    [before, after]: [readonly T[], readonly T[]],
    keyOf: (item: T) => string,
    compare: (scope: Scope, was: T, now: T) => void,
  ): void => {
    for (const [was, now] of pairUp(before, after, keyOf)) {
      const item = was ?? now
      if (item === undefined) continue
      const reference = `#/components/${section}/${keyOf(item)}`
      const scope = report.about(`${section}/${keyOf(item)}`, [keyOf(item), reference])
      if (was && now) compare(scope, was, now)
      else if (was) scope.breaks(item.node, 'is gone', { counterexample: { $ref: reference } })
      else scope.notes(item.node, 'is new')
    }
  }
  const byKey = ({ key }: { key: string }): string => key
  each('responses', [older.responses, newer.responses], byKey, (scope, was, now) =>
    compareResponse(scope.in('', 'output'), was, now, schemas),
  )
  each('requestBodies', [older.requestBodies, newer.requestBodies], byKey, (scope, was, now) =>
    compareBodies(scope.in('', 'input'), was, now, schemas, {}),
  )
  each('parameters', [older.parameters, newer.parameters], byKey, (scope, was, now) =>
    compareFields(scope.in('', 'input'), { parameters: [was] }, { parameters: [now] }, schemas, {}),
  )
  each('schemas', [older.schemas, newer.schemas], byKey, (scope, was, now) => {
    schemas.compare(scope.in('in a request', 'input'), { older: was.request, newer: now.request, at: now.node })
    schemas.compare(scope.in('in a response', 'output'), { older: was.response, newer: now.response, at: now.node })
  })
}
