import { type Diagnostic, infoDiagnostic, sha256Hex } from '../../base/index.js'
import { type Capability, isRunnable, type Manifest, type Profile } from '../capability.js'
import { inferDomains, inferOperations } from './vocabulary.js'

/** An agent in the index. */
export interface Entry {
  capability: Capability
  body: string
  /** Requests that a model wrote for it. */
  written?: string[]
}

export interface Changes {
  added: number
  changed: number
  unchanged: number
  removed: number
}

export type Previous = Pick<Entry, 'capability' | 'written'>

/** What stays the same while an agent is edited. */
export function placeOf({ manifest_path, server, agent_name }: Omit<Manifest, 'kind'>): string {
  return JSON.stringify([manifest_path, server, agent_name])
}

/** Gives each manifest a distinct id, and reuses what was worked out for those whose hash is unchanged. */
export function enrol(
  manifests: readonly Manifest[],
  previous: readonly Previous[],
  /** Whatever else an agent's meaning depends on, such as the schemas of its types. */
  contextOf: (manifest: Manifest) => string,
): { entries: Entry[]; changes: Changes; diagnostics: Diagnostic[] } {
  const byHash = new Map(previous.map((known) => [known.capability.capability_hash, known]))
  const places = new Set(previous.map(({ capability }) => placeOf(capability)))
  const changes = { added: 0, changed: 0, unchanged: 0, removed: 0 }
  const { ids, diagnostics } = distinctIds(manifests)

  const entries = manifests.map((manifest, index): Entry => {
    const hash = sha256Hex(JSON.stringify(manifest) + contextOf(manifest))
    const known = byHash.get(hash)
    changes[known ? 'unchanged' : places.has(placeOf(manifest)) ? 'changed' : 'added']++
    const id = ids[index] ?? manifest.agent_name
    const capability = known ? { ...known.capability, id } : capabilityOf(manifest, id, hash)
    return { capability, body: manifest.body ?? '', written: known?.written }
  })
  for (const manifest of manifests) places.delete(placeOf(manifest))
  return { entries, changes: { ...changes, removed: places.size }, diagnostics }
}

function capabilityOf(manifest: Manifest, id: string, capability_hash: string): Capability {
  const { body: _body, ...fields } = manifest
  const inferred: Capability['inferred'] = []
  if (!manifest.domains?.length) inferred.push('domains')
  if (!manifest.operations?.length) inferred.push('operations')
  const domains = manifest.domains?.length ? manifest.domains : inferDomains(manifest)
  return {
    id,
    ...fields,
    description: manifest.description ?? '',
    domains,
    operations: manifest.operations?.length ? manifest.operations : inferOperations(manifest, domains),
    inferred,
    inputs: manifest.inputs ?? [],
    outputs: manifest.outputs ?? [],
    tags: manifest.tags ?? [],
    examples: manifest.examples ?? [],
    quality_metrics: manifest.quality_metrics ?? {},
    capability_hash,
  }
}

function distinctIds(manifests: readonly Manifest[]): { ids: string[]; diagnostics: Diagnostic[] } {
  const holders = new Map<string, number>()
  for (const { agent_name } of manifests) holders.set(agent_name, (holders.get(agent_name) ?? 0) + 1)
  const taken = new Map<string, number>()
  const diagnostics: Diagnostic[] = []
  const ids = manifests.map((manifest) => {
    const { agent_name, server, manifest_path: file } = manifest
    // An agent of the project keeps the id that runs it.
    if (holders.get(agent_name) === 1 || isRunnable(manifest)) return agent_name
    const qualified = `${agent_name}@${server ?? file}`
    const count = (taken.get(qualified) ?? 0) + 1
    taken.set(qualified, count)
    const id = count === 1 ? qualified : `${qualified}#${count}`
    const message = `${holders.get(agent_name)} agents are named ${agent_name}. This one is ${id}.`
    diagnostics.push(infoDiagnostic('discovery/repeated-name', message, { file }))
    return id
  })
  return { ids, diagnostics }
}

/** `served` are requests that it has served well. */
export function profileOf({ capability, body, written = [] }: Entry, served: readonly string[]): Profile {
  const { agent_name, display_name, description, tags, inferred } = capability
  // What was inferred came from this same text, and would only count it twice.
  const operations = inferred.includes('operations') ? [] : capability.operations
  const domains = inferred.includes('domains') ? [] : capability.domains
  const labels = operations.flatMap(({ name, description: what, synonyms = [] }) => [name, what, ...synonyms])
  const examples = [...capability.examples, ...operations.flatMap((operation) => operation.examples ?? [])]
  return {
    name: agent_name,
    description,
    labels: [...new Set([display_name, ...labels, ...domains, ...tags])]
      .filter((label) => label && label !== description && label !== agent_name)
      .join(', '),
    examples: [...new Set([...examples, ...served, ...written])],
    body,
  }
}
