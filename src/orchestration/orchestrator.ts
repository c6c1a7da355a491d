import {
  type AgentDefinition,
  type DraftOf,
  isAgentDefinition,
  type OptionalSlots,
  type TypeDefinition,
} from '../authoring/define/index.js'
import { type Diagnostic, getOwn, parseShape, SlotwiseError } from '../base/index.js'
import type { FormatConverter } from '../formats/index.js'
import { Catalog, type PipelineData, type PipelineDefinition, type Plan } from '../pipeline/index.js'
import type { AgentData, IAgent, OutputMetadata } from '../runtime/index.js'
import {
  type AgentConfig,
  type AgentRegistry,
  IdSchema,
  type InputSlot,
  type OutputSlot,
  ResourceRegistry,
  type TypeRegistry,
} from '../schema/index.js'
import type { Decision } from './effects/decide.js'
import { Engine } from './engine.js'
import { ResourceLoader } from './resources.js'
import type { OutputsOf, RunResult } from './run/result.js'
import type { DriveOptions, RunOptions } from './run/session.js'
import { MemoryStore } from './storage/memory-store.js'
import type { RunStore, RunSummary } from './storage/store.js'
import type { InputFile } from './values/input-file.js'

/** Runs agents one at a time, wherever their inputs and outputs live. */
export interface AgentOrchestrator {
  registerAgent(config: AgentConfig, implementation: IAgent): void
  executeAgent(agentId: string, instanceId?: string): Promise<void>
  getOutput(agentId: string, slotName: string, instanceId?: string): Promise<AgentData>
}

export interface OrchestratorOptions {
  types?: TypeRegistry
  agents?: AgentRegistry
  resources?: ResourceRegistry
  converter?: FormatConverter
  /** What a `schemaUri` is relative to, where it is not a registered resource. The working directory unless set. */
  root?: string
  /** A catalog that is filled already, such as a project's, in place of the registries. */
  catalog?: Catalog
}

/** An agent or a pipeline: its definition, its plain data, or the id that it is registered under. */
export type Runnable<Inputs = unknown, Outputs = unknown> =
  | AgentDefinition<Inputs, Outputs>
  | PipelineDefinition<Inputs, Outputs>
  | (PipelineData & { '~slots'?: undefined })
  | string

type Given<Spec> = DraftOf<Spec> | InputFile | readonly InputFile[] | AgentData

export type InputsOf<Specs> = unknown extends Specs
  ? Readonly<Record<string, unknown>>
  : { [Name in Exclude<keyof Specs, OptionalSlots<Specs>>]: Given<Specs[Name]> } & {
      [Name in OptionalSlots<Specs>]?: Given<Specs[Name]>
    }

const OPTION_NAMES = new Set(['types', 'agents', 'resources', 'converter', 'root', 'catalog', 'stateDir'])

/** What every backend shares. A backend adds where runs are stored, and where a single agent's inputs and outputs live. */
export abstract class Orchestrator implements AgentOrchestrator {
  readonly catalog: Catalog
  protected readonly engine: Engine

  protected constructor(store: RunStore, options: OrchestratorOptions) {
    const stray = Object.keys(options).find((name) => !OPTION_NAMES.has(name))
    if (stray)
      throw new SlotwiseError('usage/option', `An orchestrator has no option "${stray}".`, {
        hint: `The options are: ${[...OPTION_NAMES].join(', ')}.`,
      })
    const { types, agents, converter, resources = new ResourceRegistry(), root = process.cwd() } = options
    const loader = new ResourceLoader(resources, root)
    this.catalog = options.catalog ?? new Catalog({ types, agents, converter, loadSchema: loader.schemaAt })
    this.engine = new Engine(this.catalog, store, loader.resourceOf)
  }

  registerType(type: TypeDefinition): void {
    this.catalog.addType(type)
  }

  registerAgent(definition: AgentDefinition): void
  registerAgent(config: AgentConfig, implementation: IAgent): void
  registerAgent(config: AgentConfig | AgentDefinition, implementation?: IAgent): void {
    if (isAgentDefinition(config)) this.catalog.addAgent(config)
    else if (isAgentDefinition(implementation)) this.catalog.addAgent({ ...implementation, config })
    else if (typeof implementation?.execute === 'function') {
      this.catalog.addAgent({
        config,
        load: () => implementation,
        identity: `${implementation.constructor}${implementation.execute}`,
      })
    } else throw new SlotwiseError('agent/invalid', `The implementation of "${config.id}" has no execute method.`)
  }

  registerPipeline(pipeline: PipelineDefinition | PipelineData): void {
    this.catalog.addPipeline(pipeline)
  }

  /** Judges every hand-off, and runs nothing. */
  check(target: Runnable): Plan {
    return this.engine.planner.plan(this.#register(target))
  }

  /** A failed step gives a result with the status `failed`. It throws only where nothing could be run. */
  run<Inputs, Outputs>(
    target: Runnable<Inputs, Outputs>,
    inputs: NoInfer<InputsOf<Inputs>>,
    options?: RunOptions,
  ): Promise<RunResult<OutputsOf<Outputs>>>
  async run(
    target: Runnable,
    inputs: Readonly<Record<string, unknown>> = {},
    options: RunOptions = {},
  ): Promise<RunResult> {
    return await this.engine.start(this.#register(target), inputs, options)
  }

  /** Goes on with a run that failed, was cancelled or was killed. Finished steps and items are not repeated. */
  resume(runId: string, options: DriveOptions = {}): Promise<RunResult> {
    return this.engine.resume(runId, options)
  }

  /** Answers one approval or review, and goes on with the run. */
  approve(runId: string, step: string, decision: Decision = {}, options: DriveOptions = {}): Promise<RunResult> {
    return this.engine.resume(runId, options, { step, decision })
  }

  /** Newest first. */
  runs(): RunSummary[] {
    return this.engine.store.list()
  }

  async executeAgent(agentId: string, instanceId?: string): Promise<void> {
    assertIds(agentId, instanceId)
    const notices: Diagnostic[] = []
    const inputs = await this.inputsFor(this.engine.planner.plan(agentId), instanceId, notices)
    const result = await this.run(agentId, inputs, { instanceId, notices })
    return this.publish(agentId, instanceId, completed(result))
  }

  /** What `executeAgent` would hand to such a slot of the agent: found, validated and converted. */
  async readInput(agentId: string, slotName: string, slot: InputSlot): Promise<AgentData> {
    assertIds(agentId)
    const read: AgentData[] = []
    const engine = this.#standIn(
      agentId,
      { inputs: [{ ...slot, name: slotName, required: true }] },
      new MemoryStore(),
      {
        execute: async (context) => void read.push(await context.readInput(slotName)),
      },
    )
    const inputs = await this.inputsFor(engine.runnablePlan(agentId, undefined), undefined)
    completed(await engine.start(agentId, { [slotName]: getOwn(inputs, slotName) }, {}))
    const [data] = read
    if (data) return data
    throw new SlotwiseError('slot/absent', `${agentId} was given no "${slotName}".`)
  }

  /** Validates content and publishes it as if the agent had written it to such a slot. Its other outputs stay. */
  async writeOutput(
    agentId: string,
    slotName: string,
    slot: OutputSlot,
    content: unknown,
    metadata?: OutputMetadata,
  ): Promise<void> {
    assertIds(agentId)
    const engine = this.#standIn(agentId, { outputs: [{ ...slot, name: slotName }] }, this.engine.store, {
      execute: (context) => context.writeOutput(slotName, content, metadata),
    })
    return this.publish(agentId, undefined, completed(await engine.start(agentId, {}, {})), [slotName])
  }

  abstract getOutput(agentId: string, slotName: string, instanceId?: string): Promise<AgentData>

  /** What is skipped on the way is added to `notices`, and kept with the run. */
  protected abstract inputsFor(
    plan: Plan,
    instanceId: string | undefined,
    notices?: Diagnostic[],
  ): Promise<Record<string, unknown>>

  /** Replaces the agent's earlier outputs: all of them, or those of `slots`. */
  protected abstract publish(
    agentId: string,
    instanceId: string | undefined,
    result: RunResult,
    slots?: string[],
  ): Promise<void>

  /** An engine in which the agent has only these slots, so that one slot gets all that a run would do for it. */
  #standIn(
    id: string,
    slots: Pick<AgentConfig, 'inputs' | 'outputs'>,
    store: RunStore,
    implementation: IAgent,
  ): Engine {
    const catalog = this.catalog.withTypesOnly()
    const config = { id, name: id, version: this.catalog.agent(id)?.config.version, ...slots }
    catalog.addAgent({ config, load: () => implementation })
    return new Engine(catalog, store, this.engine.resourceOf)
  }

  #register(target: Runnable): string {
    if (typeof target === 'string') return target
    if (isAgentDefinition(target)) this.catalog.addTarget(target)
    else this.catalog.addPipeline(target)
    return target.id
  }
}

function completed(result: RunResult): RunResult {
  if (result.status === 'completed') return result
  const { code = `run/${result.status}`, message = `The run is ${result.status}.`, hint, path } = result.error ?? {}
  throw new SlotwiseError(code, `${result.pipeline} failed: ${message}`, { cause: result.cause, hint, path })
}

/** Ids may become parts of a path. */
export function assertIds(...ids: (string | undefined)[]): void {
  for (const value of ids) if (value !== undefined) parseShape(IdSchema, { value }, 'usage/id', `The id "${value}"`)
}

export function noOutput(agentId: string, slotName: string): SlotwiseError {
  return new SlotwiseError('output/not-found', `${agentId} has given no output "${slotName}".`, {
    hint: 'Execute the agent first.',
  })
}

/** Lets a converter stand in for the options, as the second argument of an orchestrator. */
export function optionsOf<Options extends OrchestratorOptions>(
  given: Options | FormatConverter,
): Options | OrchestratorOptions {
  return 'canConvert' in given ? { converter: given } : given
}
