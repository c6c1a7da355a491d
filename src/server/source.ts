import { basename, join, resolve } from 'node:path'
import { READY_MADE_AGENTS } from '../agents/index.js'
import type { AgentDefinition, TypeDefinition } from '../authoring/define/index.js'
import { once } from '../base/index.js'
import type { SingleCall } from '../orchestration/http/index.js'
import {
  FilesystemOrchestrator,
  InMemoryOrchestrator,
  type Orchestrator,
  type RunArchive,
  type RunOptions,
  STATE_DIR,
} from '../orchestration/index.js'
import { TemporalOrchestrator } from '../orchestration/temporal/index.js'
import { type CheckResult, type PipelineData, type PipelineDefinition, verdictOn } from '../pipeline/index.js'
import type { Project } from '../project/index.js'

/** What to serve, where there is no project folder. */
export interface Definitions {
  types?: readonly TypeDefinition[]
  agents?: readonly AgentDefinition[]
  pipelines?: readonly (PipelineDefinition | PipelineData)[]
  /** The folder whose `.slotwise` holds the runs. The working directory unless set. */
  dir?: string
}

/** For calls that only their caller ever hears of, so that not even a failed one is kept. */
class TransientOrchestrator extends InMemoryOrchestrator {
  call(agentId: string, options: Pick<RunOptions, 'params' | 'notices'>): SingleCall {
    return this.engine.singleCall(agentId, options)
  }
}

/** A project or some definitions, as a server uses them. */
export interface Source {
  name: string
  root: string
  project?: Project
  stateDir: string
  archive: RunArchive
  stored: Orchestrator
  transient: TransientOrchestrator
  /** For the runs in `stateDir` that were started on Temporal. */
  temporal(): TemporalOrchestrator
  check(): CheckResult | Promise<CheckResult>
}

export function sourceOf(given: Project | Definitions): Source {
  if (!('workspace' in given)) return fromDefinitions(given)
  const { root, catalog, resources, archive, workspace } = given
  return {
    name: basename(root),
    root,
    project: given,
    stateDir: workspace.folder('state'),
    archive,
    stored: given.orchestrator('filesystem'),
    transient: new TransientOrchestrator({ catalog, resources, root }),
    temporal: once(() => new TemporalOrchestrator({ catalog, resources, root, store: workspace.folder('state') })),
    check: () => given.check(),
  }
}

function fromDefinitions({ types = [], agents = [], pipelines = [], dir = '.' }: Definitions): Source {
  const root = resolve(dir)
  const stored = new FilesystemOrchestrator(root, { root })
  const { catalog, archive } = stored
  for (const agent of READY_MADE_AGENTS) catalog.addDefault(agent)
  for (const type of types) stored.registerType(type)
  for (const agent of agents) stored.registerAgent(agent)
  for (const pipeline of pipelines) stored.registerPipeline(pipeline)
  return {
    name: basename(root),
    root,
    stateDir: join(root, STATE_DIR),
    archive,
    stored,
    transient: new TransientOrchestrator({ catalog, root }),
    temporal: once(() => new TemporalOrchestrator({ catalog, root, store: join(root, STATE_DIR) })),
    check: () => verdictOn(catalog.pipelineIds().map(stored.check, stored), []),
  }
}
