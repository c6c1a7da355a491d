import { infoDiagnostic, SlotwiseError, suggestFrom, warningDiagnostic } from '../../base/index.js'
import type { Pact } from '../pact/index.js'
import { KIND_NAMES, type Operation } from '../specs/index.js'
import { VARIABLE } from '../specs/servers.js'
import { verifyInteraction } from './interactions.js'
import { KnownIds } from './known-ids.js'
import { inOrderOfTrying, verifyOperation } from './operations.js'
import type { VerifyOptions } from './options.js'
import { Provider } from './provider.js'
import { Report, skipped, type Verification } from './report.js'
import { givenValue } from './requests.js'
import { stateHandlerOf } from './states.js'

const namesOf = ({ id, path, operationId, tags }: Operation): string[] => [
  id,
  path,
  ...(operationId ? [operationId] : []),
  ...tags,
]

/**
 * Tries a running provider against OpenAPI documents and pacts, one request at a time.
 *
 * @example
 * const { ok, diagnostics } = await verifyProvider({ url: 'http://localhost:3000', specs: [await loadSpec('openapi.yaml')] })
 */
export async function verifyProvider(options: VerifyOptions): Promise<Verification> {
  const { specs = [], pacts = [], params = {}, only = [], onCheck } = options
  const provider = new Provider(options)
  const states = stateHandlerOf(options, provider)
  const all = specs.flatMap((spec) => (spec.kind === 'openapi' ? spec.operations : []))
  const isChosen = (names: readonly string[]): boolean => only.length === 0 || names.some((name) => only.includes(name))
  const operations = all.filter((operation) => isChosen(namesOf(operation)))
  assertKnown(only, all, pacts)
  assertUsable(params, operations)

  const report = new Report()
  for (const spec of specs) {
    const { file, kind } = spec
    if (spec.kind !== 'openapi') {
      const message = `${file} was not tried: only OpenAPI can be, and it is of the kind "${KIND_NAMES[kind]}".`
      report.diagnostics.push(warningDiagnostic('verify/skipped', message, { file }))
    } else if (spec.webhooks.length > 0 || spec.operations.some(({ callbacks }) => callbacks.length > 0))
      report.diagnostics.push(
        infoDiagnostic('verify/skipped', `The webhooks and callbacks of ${file} were not tried.`, { file }),
      )
  }
  const add: Report['add'] = (...given) => {
    const check = report.add(...given)
    onCheck?.(check)
    return check
  }
  const sources = { params, ids: new KnownIds() }
  for (const operation of inOrderOfTrying(operations))
    add(operation.id, 'openapi', await verifyOperation(operation, provider, sources))
  for (const { consumer, interactions, others, warnings } of pacts) {
    report.diagnostics.push(...warnings)
    for (const interaction of interactions.filter(({ description }) => isChosen([consumer, description]))) {
      const result = await verifyInteraction(interaction, consumer, provider, states)
      add(`${consumer}, "${interaction.description}"`, 'pact', result, interaction.pending)
    }
    for (const { description, at } of others.filter((other) => isChosen([consumer, other.description])))
      add(`${consumer}, "${description}"`, 'pact', skipped('Not tried, since it is not HTTP.', at))
  }
  return report.finish(provider.client.name, options.strict === true)
}

function assertKnown(only: readonly string[], operations: readonly Operation[], pacts: readonly Pact[]): void {
  const known = new Set([
    ...operations.flatMap(namesOf),
    ...pacts.flatMap(({ consumer, interactions, others }) => [
      consumer,
      ...[...interactions, ...others].map(({ description }) => description),
    ]),
  ])
  const unknown = only.find((name) => !known.has(name))
  if (unknown !== undefined)
    throw new SlotwiseError('usage/unknown-operation', `Nothing is called "${unknown}".`, {
      hint: suggestFrom(unknown, known, 'names'),
    })
}

/** Before anything is sent. */
function assertUsable(params: Readonly<Record<string, string>>, operations: readonly Operation[]): void {
  const known = new Set<string>()
  for (const operation of operations) {
    for (const [, name = ''] of operation.path.matchAll(VARIABLE)) known.add(name)
    for (const parameter of operation.parameters) {
      known.add(parameter.name)
      if (operation.operationId) known.add(`${operation.operationId}.${parameter.name}`)
      givenValue(operation, parameter, params)
    }
  }
  const unknown = Object.keys(params).find((name) => !known.has(name))
  if (unknown !== undefined)
    throw new SlotwiseError('usage/param', `No operation has the parameter "${unknown}".`, {
      hint: suggestFrom(unknown, known, 'parameters'),
    })
}
