import { dirname } from 'node:path'
import { InMemoryOrchestrator } from '../backends/index.js'
import type { AgentDefinition, IAgent } from '../define/index.js'
import {
  defineAgent,
  type InputSpecs,
  isAgentDefinition,
  type OutputSpecs,
  type RunContext,
  type TypeDefinition,
} from '../define/index.js'
import type { AgentEntry, AgentNature, PipelineDefinition } from '../pipeline/index.js'
import { MEMBERS } from '../pipeline/index.js'
import type { Adapter, Host } from './common/adapter.js'
import type { AgentKind, Declared } from './kinds/define-kind.js'
import type { PromptOutline } from './llm/adapter.js'

/** An agent of some kind that is defined in TypeScript. */
export interface HostedDefinition extends AgentDefinition {
  readonly nature: AgentNature
  adapter(): Adapter
  /** Gives it a project's types, `.env` and pin, in place of what it has on its own. */
  attach(project: Omit<Host, 'directory'>): void
}

export type Tool = AgentDefinition | PipelineDefinition

/** Outside a project, the agent knows only its own types and tools. */
export function agentOfKind<Settings, Inputs extends InputSpecs, Outputs extends OutputSpecs, ParamsInput>(
  kind: Pick<AgentKind<Settings>, 'name' | 'nature' | 'create'>,
  declared: Declared<Inputs, Outputs, ParamsInput>,
  settings: Settings,
  { file, tools = [] }: { file: string | undefined; tools?: readonly Tool[] },
): AgentDefinition<Inputs, Outputs, ParamsInput> & HostedDefinition {
  const agent = defineAgent({ ...declared, kind: kind.name, run: throughAdapter })
  const directory = file ? dirname(file) : process.cwd()
  let project: Omit<Host, 'directory'> | undefined
  let made: Adapter | undefined
  const adapter = (): Adapter => {
    if (made) return made
    const { catalog } = new InMemoryOrchestrator()
    for (const member of [agent, ...tools]) {
      if (isAgentDefinition(member)) catalog.addAgent(member)
      else catalog.addPipeline(member)
    }
    made = kind.create({
      config: agent.config,
      settings,
      host: { catalog, root: process.cwd(), ...project, directory, toolCatalog: catalog },
    })
    return made
  }
  return Object.freeze({
    ...agent,
    // The run stores what its tools take and give.
    types: [...new Set([...agent.types, ...tools.flatMap(typesOf)])],
    file,
    nature: kind.nature,
    // In a project, the project's own check reports these, with their lines.
    check: () => (project ? [] : (adapter().checkAlone?.() ?? [])),
    adapter,
    get code() {
      return adapter().identity()
    },
    execute: (context: RunContext) => adapter().execute(context),
    tools: () => adapter().tools,
    attach(to: Omit<Host, 'directory'>) {
      project = to
      made = undefined
    },
  })
}

function typesOf(tool: Tool): readonly TypeDefinition[] {
  if (isAgentDefinition(tool)) return tool.types
  const { types, agents, pipelines } = tool[MEMBERS]
  return [...types, ...[...agents, ...pipelines].flatMap(typesOf)]
}

/** `defineAgent` reads the slots; its `execute` is replaced. */
function throughAdapter(): never {
  throw new Error('This agent runs through its adapter.')
}

export function isHosted(agent: IAgent): agent is HostedDefinition {
  return 'attach' in agent && 'adapter' in agent
}

/** What runs an agent: its adapter if it has one, whether it was written in YAML or in TypeScript. */
export async function implementationOf(entry: AgentEntry): Promise<IAgent> {
  const agent = await entry.load()
  return isHosted(agent) ? agent.adapter() : agent
}

/** The prompt of an LLM agent, with no key needed and no request made. Undefined for any other agent. */
export async function promptOutlineOf(entry: AgentEntry): Promise<PromptOutline | undefined> {
  const agent = entry.config.kind === 'llm' ? await implementationOf(entry) : undefined
  return agent && 'outline' in agent && typeof agent.outline === 'function' ? agent.outline() : undefined
}
