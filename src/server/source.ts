import { basename, resolve } from 'node:path'
import { READY_MADE_AGENTS } from '../agents/index.js'
import {
  FilesystemOrchestrator,
  LocalOrchestrator,
  MemorySlots,
  type Orchestrator,
  type OrchestratorOptions,
} from '../backends/index.js'
import { TemporalOrchestrator } from '../backends/temporal/index.js'
import { once } from '../base/index.js'
import type { AgentDefinition, TypeDefinition } from '../define/index.js'
import { MemoryStorage, type RunArchive } from '../engine/index.js'
import { type CheckResult, type PipelineData, type PipelineDefinition, verdictOn } from '../pipeline/index.js'
import type { Project } from '../project/index.js'
import { assertLoaded } from '../project/index.js'
import type { StoreOption } from '../stores/index.js'

/** What to serve, where there is no project folder. */
export interface Definitions {
  types?: readonly TypeDefinition[]
  agents?: readonly AgentDefinition[]
  pipelines?: readonly (PipelineDefinition | PipelineData)[]
  /** The folder whose `.slotwise` holds the runs. The working directory unless set. */
  dir?: string
  /** A store in place of that folder. `SLOTWISE_STORE` unless set. */
  store?: StoreOption
}

/** For calls that only their caller ever hears of, so that not even a failed one is kept. */
class TransientOrchestrator extends LocalOrchestrator<MemorySlots> {
  constructor(options: OrchestratorOptions) {
    super(options, new MemoryStorage(0), () => new MemorySlots())
  }
}

/** A project or some definitions, as a server uses them. */
export interface Source {
  name: string
  root: string
  project?: Project

  archive: RunArchive
  stored: FilesystemOrchestrator
  transient: Orchestrator
  /** For the runs in its store that were started on Temporal. */
  temporal(): TemporalOrchestrator
  check(): CheckResult | Promise<CheckResult>
}

export function sourceOf(given: Project | Definitions): Source {
  assertLoaded(given, 'A server')
  if (!('workspace' in given)) return fromDefinitions(given)
  const { root, catalog, resources, archive } = given
  return {
    name: basename(root),
    root,
    project: given,

    archive,
    stored: new FilesystemOrchestrator(root, { catalog, resources, root, store: archive.store }),
    transient: new TransientOrchestrator({ catalog, resources, root }),
    temporal: once(() => new TemporalOrchestrator({ catalog, resources, root, store: archive.store })),
    check: () => given.check(),
  }
}

function fromDefinitions({ types = [], agents = [], pipelines = [], dir = '.', store }: Definitions): Source {
  const root = resolve(dir)
  const stored = new FilesystemOrchestrator(root, { root, store })
  const { catalog, archive } = stored
  for (const agent of READY_MADE_AGENTS) catalog.addDefault(agent)
  for (const type of types) stored.registerType(type)
  for (const agent of agents) stored.registerAgent(agent)
  for (const pipeline of pipelines) stored.registerPipeline(pipeline)
  return {
    name: basename(root),
    root,

    archive,
    stored,
    transient: new TransientOrchestrator({ catalog, root }),
    temporal: once(() => new TemporalOrchestrator({ catalog, root, store: archive.store })),
    check: () => verdictOn(catalog.pipelineIds().map(stored.check, stored), []),
  }
}
