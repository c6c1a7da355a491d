import { basename } from 'node:path'
import { isInside, messageOf, portablePath, SlotwiseError, warningDiagnostic } from '../../base/index.js'
import { type FileRef, pathsOf, type RegisteredContract, type Registry, registryFrom } from '../registry/index.js'
import { Paths } from '../registry/paths.js'
import { parseData } from '../specs/documents.js'
import type { Findings } from './findings.js'
import type { Revision } from './revision.js'

export interface EarlierContract {
  contract: RegisteredContract
  /** Its specs at that revision, as absolute paths. */
  paths: string[]
}

/** The contracts of the registry as it was, by id. Empty where there was none, or it cannot be read. */
export async function earlierContracts(
  registry: Registry,
  revision: Revision,
  findings: Findings,
): Promise<Map<string, EarlierContract>> {
  const earlier = new Map<string, EarlierContract>()
  const old = await earlierRegistry(registry, revision, findings)
  if (!old) return earlier
  // Where a sibling is checked out is a fact of today. A layer inside the repository may really have moved.
  const today = new Map(registry.layers.map((layer) => [layer.name, layer]))
  const layers = old.layers.map((layer) => (isInside(old.root, layer.path) ? layer : (today.get(layer.name) ?? layer)))
  const paths = new Paths(old.directory, old.root, layers)
  for (const contract of old.contracts) {
    const found: string[] = []
    for (const pattern of contract.specPatterns) {
      if (!pathsOf(registry).ref(pattern).absentLayer) found.push(...(await revision.expand(...paths.split(pattern))))
    }
    earlier.set(contract.id, { contract, paths: found })
  }
  return earlier
}

async function earlierRegistry(
  { path, directory }: Registry,
  revision: Revision,
  findings: Findings,
): Promise<Registry | undefined> {
  const bytes = await revision.read(path)
  const file = portablePath(directory, path)
  try {
    return bytes && registryFrom(parseData(bytes, file), directory, path)
  } catch (thrown) {
    if (!(thrown instanceof SlotwiseError)) throw thrown
    const message = `At ${revision.ref}, ${file} did not load, so a contract that moved or left since is missed: ${messageOf(thrown)}`
    findings.add(warningDiagnostic('contracts/not-compared', message, { file }))
    return undefined
  }
}

/** The earlier place of each spec: the same path, else the same name, else the only one left on each side. */
export function pairSpecs(
  current: readonly FileRef[],
  earlier: readonly string[],
): { moved: Map<FileRef, string>; gone: string[] } {
  const [now, before] = [new Set(current.map(({ path }) => path)), new Set(earlier)]
  const left = new Set(earlier.filter((path) => !now.has(path)))
  const byName = new Map([...left].map((path) => [basename(path), path]))
  const added = current.filter(({ path }) => !before.has(path))
  const moved = new Map<FileRef, string>()
  for (const ref of added) {
    const path = byName.get(basename(ref.path)) ?? (added.length === 1 && left.size === 1 ? [...left][0] : undefined)
    if (path !== undefined && left.delete(path)) moved.set(ref, path)
  }
  return { moved, gone: [...left] }
}
