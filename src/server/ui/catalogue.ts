import { formatYaml, inNaturalOrder, SlotwiseError } from '../../base/index.js'
import type { TypeDefinition } from '../../define/index.js'
import { type ArtifactType, type Capability, type DiscoveryQuery, planPipeline } from '../../discovery/index.js'
import { agentsOf } from '../../pipeline/index.js'
import type { AgentListing, AgentSearch, AgentView, BrokenAgent, PlanView, TypeListing, TypeView } from './api.js'
import type { LiveProject } from './live-project.js'
import { countMarks, markOf } from './shapes.js'
import type { Sight } from './sight.js'

const LISTED = 200

const typeIdsOf = (slots: readonly ArtifactType[]): string[] => [...new Set(slots.map(({ type }) => type))]

function listingOf({ id, kind, description, manifest_path, inputs, outputs }: Capability): AgentListing {
  return { id, kind, description, manifest_path, inputs: typeIdsOf(inputs), outputs: typeIdsOf(outputs) }
}

/** Agents and types, as discovery knows them. */
export class Catalogue {
  constructor(
    private readonly live: LiveProject,
    private readonly sight: Sight,
  ) {}

  async search(query: DiscoveryQuery): Promise<AgentSearch> {
    const index = await this.live.index()
    const shown = new Map((await this.#agents()).map((agent) => [agent.id, listingOf(agent)]))
    const broken = this.#broken(query)
    if (Object.values(query).every((part) => part === undefined)) {
      const told = new Set(broken.flatMap(({ diagnostics }) => diagnostics.map(({ file }) => file)))
      const faults = index.diagnostics.filter(({ severity, file }) => severity !== 'info' && !(file && told.has(file)))
      const agents = [...shown.values()].slice(0, LISTED)
      return { agents, broken, total: shown.size, diagnostics: this.sight.findings(faults) }
    }
    const { results, total_matches, embedding_model, diagnostics } = await index.discover({ ...query, top_k: LISTED })
    const agents = results.flatMap(({ id, relevance_score, match_explanation }) => {
      const listing = shown.get(id)
      return listing ? [{ ...listing, match: { relevance: relevance_score, explanation: match_explanation } }] : []
    })
    const total = this.sight.isNarrowed ? agents.length : total_matches
    return { agents, broken, total, model: embedding_model, diagnostics: this.sight.findings(diagnostics) }
  }

  async agent(id: string): Promise<AgentView> {
    const { catalog } = this.live.project
    const { exposure, isNarrowed } = this.sight
    const causes = this.#shows(id) && !catalog.agent(id) && catalog.whyBroken(id)
    if (causes) throw new SlotwiseError('project/load-failed', `${id} does not load.`, { diagnostics: causes })
    const index = await this.live.index()
    // Its refusal suggests only what is exposed.
    if (isNarrowed && !(await this.#agents()).some((each) => each.id === id)) exposure.get(id)
    const found = (await index.capabilities(id)).filter((each) => this.#shows(each.id))
    const agent = found.find((each) => each.id === id) ?? found[0]
    if (!agent) throw new SlotwiseError('usage/unknown-target', `No agent is named "${id}".`)
    const uses = (pipeline: string): boolean =>
      Object.values(catalog.pipeline(pipeline)?.data.steps ?? {}).some((step) =>
        agentsOf(step).includes(agent.agent_name),
      )
    const isOwn = agent.kind === 'agent' || agent.kind === 'pipeline'
    const usedBy = isOwn ? catalog.pipelineIds().filter((each) => this.#shows(each) && uses(each)) : []
    return { ...agent, canRun: isOwn && exposure.allows(agent.agent_name), usedBy }
  }

  types(): TypeListing[] {
    const types = this.live.project.catalog
      .allTypes()
      .map((type) => this.#typeListingOf(type))
      .filter(({ id, isBuiltIn }) => isBuiltIn || this.sight.showsType(id))
    return types.sort((a, b) => Number(a.isBuiltIn) - Number(b.isBuiltIn) || inNaturalOrder(a.id, b.id))
  }

  async type(id: string): Promise<TypeView> {
    const { catalog, workspace } = this.live.project
    this.sight.requireType(id)
    const type = catalog.allTypes().find((each) => each.id === id)
    if (!type) throw new SlotwiseError('usage/unknown-type', `There is no type "${id}".`)
    const agents = (await this.#agents()).map(listingOf)
    const names = (types: string[]): boolean => types.some((each) => each.replace(/(\[\])+$/, '') === id)
    return {
      ...this.#typeListingOf(type),
      file: workspace.typeOrigins.get(id)?.file,
      schema: catalog.resolveType(id).schema?.accepts,
      producers: agents.filter(({ outputs }) => names(outputs)),
      consumers: agents.filter(({ inputs }) => names(inputs)),
    }
  }

  async plan(request: { from: string[]; to: string; goal?: string }): Promise<PlanView> {
    for (const type of [...request.from, request.to]) this.sight.requireType(type)
    const index = await this.live.index()
    const { plans, missing, diagnostics } = await planPipeline(this.live.project, { ...request, index })
    const shown = plans
      .filter(({ agents }) => agents.every((id) => this.#shows(id)))
      .map(({ pipeline, agents, handOffs, diagnostics }) => ({
        id: pipeline.id,
        agents,
        marks: countMarks(handOffs.map(markOf)),
        yaml: formatYaml(pipeline),
        diagnostics,
      }))
    const broken = this.#broken({})
    return {
      plans: shown,
      broken,
      ...(this.sight.isNarrowed ? { missing: [], diagnostics: [] } : { missing, diagnostics }),
    }
  }

  /** Nothing is known of them but their names, so any may be the one that is looked for. */
  #broken({ query = '' }: DiscoveryQuery): BrokenAgent[] {
    const { catalog } = this.live.project
    const words = query.toLowerCase().split(/\s+/).filter(Boolean)
    const isNamed = (id: string): number => Number(words.some((word) => id.toLowerCase().includes(word)))
    return catalog
      .brokenIds()
      .filter((id) => this.#shows(id))
      .sort((a, b) => isNamed(b) - isNamed(a))
      .map((id) => ({ id, diagnostics: [...(catalog.whyBroken(id) ?? [])] }))
  }

  async #agents(): Promise<Capability[]> {
    return (await this.live.index()).agents.filter(({ id }) => this.#shows(id))
  }

  #shows(id: string): boolean {
    return this.sight.shows(id)
  }

  #typeListingOf(type: TypeDefinition): TypeListing {
    const { id, name, description, format } = type
    return { id, name, description, mimeType: format.mimeType, isBuiltIn: this.live.project.catalog.isDefault(type) }
  }
}
