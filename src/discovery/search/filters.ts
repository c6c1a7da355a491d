import { type Diagnostic, suggestFrom, warningDiagnostic } from '../../base/index.js'
import type { Capability, Operation } from '../capability.js'
import { operationsNamedBy } from '../indexing/vocabulary.js'
import type { TypeFit, TypeMatch } from '../type-fit.js'
import { termsOf } from '../words/terms.js'
import type { DiscoveryQuery, Method } from './query.js'

/** A part of a query that an agent meets or does not. */
export interface Filter {
  method: Method
  test(agent: Capability): TypeMatch | undefined
}

/** What an agent declares counts for more than what we inferred. */
const INFERRED = 0.8

const stemsOf = (text: string): string =>
  termsOf(text)
    .map(({ stem }) => stem)
    .join(' ') || text.toLowerCase()

export function filtersOf(
  { domain, operation, input_type, output_type }: DiscoveryQuery,
  agents: readonly Capability[],
  types: TypeFit,
): { filters: Filter[]; diagnostics: Diagnostic[] } {
  const filters: Filter[] = []
  const diagnostics: Diagnostic[] = []
  const unknown = (what: string, name: string, known: readonly string[]): void => {
    const hint = suggestFrom(name, new Set(known), `${what}s`)
    diagnostics.push(warningDiagnostic(`discovery/unknown-${what}`, `No agent has the ${what} "${name}".`, { hint }))
  }
  const add = (what: 'domain' | 'operation', name: string, test: Filter['test'], known: () => string[]): void => {
    filters.push({ method: what, test })
    if (!agents.some(test)) unknown(what, name, known())
  }
  if (domain) add('domain', domain, domainTest(domain), () => agents.flatMap(({ domains }) => domains))
  if (operation) {
    const known = (): string[] => agents.flatMap(({ operations }) => operations.map(({ name }) => name))
    add('operation', operation, operationTest(operation), known)
  }

  const [given, wanted] = [input_type, output_type].map((name) => {
    const type = name === undefined ? undefined : types.resolve(name, agents)
    if (name === undefined || type) return type
    const declared = agents.flatMap(({ inputs, outputs }) => [...inputs, ...outputs].map((each) => each.type))
    if (!declared.some((each) => each.toLowerCase() === name.toLowerCase())) {
      unknown('type', name, declared)
      filters.push({ method: 'types', test: () => undefined })
    }
    return undefined
  })
  if (input_type) filters.push({ method: 'types', test: (agent) => types.takes(agent, input_type, given) })
  if (output_type) filters.push({ method: 'types', test: (agent) => types.gives(agent, output_type, wanted, given) })
  return { filters, diagnostics }
}

/** Many agents share each label, so each is judged once. */
function remembering<Value>(judge: (text: string) => Value): (text: string) => Value {
  const known = new Map<string, { value: Value }>()
  return (text) => {
    const found = known.get(text) ?? { value: judge(text) }
    known.set(text, found)
    return found.value
  }
}

function domainTest(domain: string): Filter['test'] {
  const wanted = stemsOf(domain)
  const isWanted = remembering((name) => stemsOf(name) === wanted)
  return ({ domains, tags, inferred }) => {
    const place = domains.findIndex(isWanted)
    const name = domains[place] ?? tags.find(isWanted)
    if (name === undefined) return undefined
    const isInferred = place >= 0 && inferred.includes('domains') && !tags.some(isWanted)
    const score = isInferred ? INFERRED * (place === 0 ? 1 : 0.75) : 1
    return { score, label: `domain:${name}`, reason: `is in the domain ${name}${isInferred ? ' (inferred)' : ''}` }
  }
}

/** By name or synonym, else by another word for the same deed, else by the operation's description. */
function operationTest(operation: string): Filter['test'] {
  const terms = termsOf(operation)
  const wanted = stemsOf(operation)
  const deeds = new Set(operationsNamedBy(terms))
  const scoreName = remembering((name) => {
    if (stemsOf(name) === wanted) return 1
    if (` ${stemsOf(name)} `.includes(` ${wanted} `)) return 0.9
    return operationsNamedBy(termsOf(name)).some((deed) => deeds.has(deed)) ? 0.7 : 0
  })
  const scoreText = remembering((text) => {
    const held = new Set(termsOf(text).map(({ hash }) => hash))
    return terms.filter(({ hash }) => held.has(hash)).length > terms.length / 2 ? 0.7 : 0
  })
  const scoreOf = ({ name, synonyms = [], description }: Operation): number =>
    Math.max(scoreName(name), ...synonyms.map((synonym) => 0.95 * scoreName(synonym)), scoreText(description))
  return ({ operations, inferred }) => {
    let best: TypeMatch | undefined
    const isInferred = inferred.includes('operations')
    for (const each of operations) {
      const score = scoreOf(each) * (isInferred ? INFERRED : 1)
      if (score <= (best?.score ?? 0)) continue
      best = { score, label: `operation:${each.name}`, reason: `can ${each.name}${isInferred ? ' (inferred)' : ''}` }
    }
    return best
  }
}
