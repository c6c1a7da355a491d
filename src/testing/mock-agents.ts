import { dirname } from 'node:path'
import { ExtractAdapter, implementationOf, LlmAdapter, type SdkModel } from '../agents/index.js'
import { InMemoryOrchestrator } from '../backends/index.js'
import { isRecord, SlotwiseError, suggestFrom } from '../base/index.js'
import { type AgentDefinition, executorOf, type IAgent, type RunContext } from '../define/index.js'
import { type AgentEntry, type Catalog, natureOf, type PipelineDefinition } from '../pipeline/index.js'
import { assertLoaded, orchestratorFor, type Project } from '../project/index.js'

/** A function in place of an agent's code, or for an LLM agent, a model in place of its own. */
export type AgentMock = ((inputs: Record<string, unknown>, context: RunContext) => unknown) | SdkModel

/**
 * An in-memory orchestrator for a project or a pipeline, in which some agents are replaced by their ids, at any depth.
 * Each keeps its slots, so the wiring is still checked and what a mock gives is still validated.
 *
 * @example
 * const orchestrator = await mockAgents(pay, { 'invoice-reader': () => ({ invoice: { total: 31 } }) })
 * const { outputs } = await orchestrator.run(pay, { document: 'total: 31' })
 */
export async function mockAgents(
  source: Project | PipelineDefinition | AgentDefinition,
  mocks: Readonly<Record<string, AgentMock>>,
): Promise<InMemoryOrchestrator> {
  assertLoaded(source, 'mockAgents')
  const isProject = 'workspace' in source
  const catalog = (isProject ? source : orchestratorFor(source, {})).catalog.copy()
  for (const [id, mock] of Object.entries(mocks)) {
    const entry = catalog.agent(id)
    if (!entry) {
      const known = catalog.agentEntries().map(({ config }) => config.id)
      throw new SlotwiseError('agent/unknown', `There is no agent "${id}" to replace.`, {
        hint: suggestFrom(id, known, 'agents'),
      })
    }
    const { config, params, directory, file, locate } = entry
    if (typeof mock !== 'function' && !(isRecord(mock) && 'modelId' in mock))
      throw new SlotwiseError('usage/option', `The mock of ${id} is neither a function nor a model.`, {
        hint: 'To give fixed outputs, write () => ({ … }), with a key for each output.',
      })
    const implementation =
      typeof mock === 'function' ? { execute: executorOf(config, mock) } : await withModel(entry, mock, catalog)
    catalog.replaceAgent({
      config,
      params,
      locate,
      directory: directory ?? (file && dirname(file)),
      nature: natureOf(entry),
      load: () => implementation,
      tools: () => (implementation instanceof LlmAdapter ? implementation.tools : undefined),
    })
  }
  return new InMemoryOrchestrator({ catalog, ...(isProject && { root: source.root, resources: source.resources }) })
}

async function withModel(entry: AgentEntry, model: SdkModel, catalog: Catalog): Promise<IAgent> {
  const adapter = await implementationOf(entry)
  if (adapter instanceof LlmAdapter) return adapter.withModel(model, catalog)
  if (adapter instanceof ExtractAdapter) return adapter.withModel(model)
  throw new SlotwiseError('usage/option', `${entry.config.id} is no LLM agent, so it has no model to replace.`, {
    hint: 'Give a function in its place.',
  })
}
