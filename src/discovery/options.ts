import { resolve } from 'node:path'
import { SlotwiseError } from '../base/index.js'
import type { Catalog } from '../pipeline/index.js'
import type { Project } from '../project/index.js'
import { embedderFor, readChoice } from './meaning/choice.js'
import type { Embedder, OnProgress } from './meaning/embedder.js'
import { type DiscoverySettings, type GivenSettings, mergeSettings } from './settings.js'
import { type Locations, locationsOf } from './storage/locations.js'

/** Any setting of the `discovery` key, which it overrides. */
export interface BuildOptions extends Omit<GivenSettings, 'embeddings' | 'sources'> {
  /** Files and folders, relative to the project or else the working directory. */
  sources?: readonly string[]
  /** Agents that are in no file, each as a capability manifest would describe it. */
  agents?: readonly object[]
  embeddings?: GivenSettings['embeddings'] | Embedder
  /** Adds its agents, types, settings and run records, and keeps the index in its state folder. */
  project?: Project
  /** Adds its agents and types, where there is no project. */
  catalog?: Catalog
  /** Returns before all is embedded. Until then, queries use what there is. */
  background?: boolean
  /** Reuses nothing that is stored. */
  force?: boolean
  onProgress?: OnProgress
}

/** What an index works with, once its options, its project's settings and the remembered choice are merged. */
export interface Setup extends Pick<BuildOptions, 'agents' | 'catalog' | 'project' | 'background' | 'onProgress'> {
  root: string
  settings: DiscoverySettings
  locations: Locations | undefined
  embedder: Embedder | undefined
}

export function setupOf(options: BuildOptions): Setup {
  const { project, catalog, agents, background, force: _force, onProgress, embeddings, ...rest } = options
  const root = project?.root ?? resolve()
  const given = { ...rest, embeddings: typeof embeddings === 'object' ? undefined : embeddings }
  const stated = mergeSettings(project?.workspace.config.discovery, given)
  if (!stated.enabled) {
    throw new SlotwiseError('usage/discovery-disabled', 'Discovery is turned off.', {
      hint: 'Remove "enabled: false" from the discovery settings.',
    })
  }
  const locations = locationsOf(root, project?.workspace.folder('state'), stated.index_path)
  const remembered = locations && !stated.embeddings ? readChoice(locations.choice) : undefined
  const settings = mergeSettings(remembered, stated)
  const embedder = typeof embeddings === 'object' ? embeddings : embedderFor(settings, root, onProgress)
  return { root, settings, locations, embedder, project, catalog, agents, background, onProgress }
}
