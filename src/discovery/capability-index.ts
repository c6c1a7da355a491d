import { type Diagnostic, parseShape } from '../base/index.js'
import type { Project } from '../project/index.js'
import type { Capability } from './capability.js'
import { LiveIndex } from './indexing/live-index.js'
import type { Changes } from './indexing/roster.js'
import { writeChoice } from './meaning/choice.js'
import { isImportOf, namedBy, unknownAgent } from './names.js'
import { type BuildOptions, type Setup, setupOf } from './options.js'
import type { DiscoveryQuery, DiscoveryResult } from './search/query.js'
import { Searcher } from './search/searcher.js'
import type { DiscoverySettings } from './settings.js'
import type { IndexFile } from './storage/index-file.js'
import type { Locations } from './storage/locations.js'
import { type Outcome, OutcomeSchema } from './track-record/history.js'
import type { Standing } from './track-record/standing.js'

export interface AgentCapabilities extends Capability {
  track_record: Standing
  /** Requests that it served well, newest first. */
  served_requests: string[]
}

const REQUEST_CHARACTERS = 2000

/**
 * Finds agents by meaning and by type.
 *
 * @example
 * const index = await CapabilityIndex.build({ sources: ['.claude/agents'], embeddings: 'none' })
 * const { results } = await index.discover({ query: 'review code for vulnerabilities', top_k: 3 })
 */
export class CapabilityIndex {
  readonly settings: DiscoverySettings
  /** Undefined for an index that lives in memory. */
  readonly locations: Locations | undefined
  /** What the latest refresh found. */
  changes: Changes = { added: 0, changed: 0, unchanged: 0, removed: 0 }
  readonly #live: LiveIndex
  readonly #searcher: Searcher

  static async build(options: BuildOptions = {}): Promise<CapabilityIndex> {
    const index = new CapabilityIndex(setupOf(options))
    if (index.settings.refresh_strategy === 'on_demand' && !options.force) return index
    await index.refresh(options)
    if (!options.background) await index.ready()
    return index
  }

  private constructor(setup: Setup) {
    this.settings = setup.settings
    this.locations = setup.locations
    this.#live = new LiveIndex(setup, (changes, snapshot, wasForced) => {
      this.changes = changes
      this.#searcher.sweep(wasForced ? undefined : snapshot)
    })
    this.#searcher = new Searcher(this.#live, setup)
  }

  /** The project as it was last read. */
  get project(): Project | undefined {
    return this.#live.project
  }

  /** Empty under `on_demand` until the first query. */
  get agents(): readonly Capability[] {
    return this.#live.hasRead ? this.#live.current().agents : []
  }

  /** All that was skipped, guessed or could not be done while indexing. */
  get diagnostics(): Diagnostic[] {
    return [...this.#live.indexer.diagnostics, ...(this.#live.meaning?.diagnostics ?? [])]
  }

  /** The model in use, and how many passages it has yet to embed. */
  get embedding(): { model: string; pending: number } | undefined {
    const { meaning } = this.#live
    return meaning && { model: meaning.embedder.id, pending: meaning.pending }
  }

  /** Reads the sources, the project and its runs again. Embedding goes on afterwards: see `ready`. */
  refresh({ force = false }: { force?: boolean } = {}): Promise<Changes> {
    return this.#live.refresh(force)
  }

  /** Resolves once every agent is embedded, or `diagnostics` says why not. */
  async ready(): Promise<void> {
    await this.#live.fresh()
    await this.#live.meaning?.settled()
  }

  /** With `among`, only those of the project's own agents and pipelines that have these ids are found. */
  discover(given: DiscoveryQuery, { among }: { among?: ReadonlySet<string> } = {}): Promise<DiscoveryResult> {
    return this.#searcher.discover(given, among)
  }

  /** Each agent with this id or name; else with a name or a file spelt much like it. Throws where there is none. */
  async capabilities(name: string): Promise<AgentCapabilities[]> {
    const { agents, standings, served } = await this.#live.fresh()
    const isMeant = namedBy(name, agents)
    const found = agents.flatMap((agent, index) => {
      const track_record = isMeant(agent) ? standings[index] : undefined
      return track_record ? [{ ...agent, track_record, served_requests: [...(served[index] ?? [])] }] : []
    })
    if (found.length === 0) throw unknownAgent(name, agents)
    return structuredClone(found)
  }

  /** Each agent's record, by its id. */
  async standings(): Promise<Map<string, Standing>> {
    const { agents, standings } = await this.#live.fresh()
    return new Map(standings.map((standing, index) => [agents[index]?.id ?? '', { ...standing }]))
  }

  /** Tells the index how a piece of work went, where no stored run does. */
  async recordOutcome(outcome: Outcome): Promise<void> {
    const { agent: name, ...rest } = parseShape(OutcomeSchema, { value: outcome }, 'usage/outcome', 'The outcome')
    const agents = this.#live.hasRead ? this.#live.indexer.agents : (await this.#live.fresh()).agents
    const imported = agents.filter((each) => isImportOf(name, each))
    const agent = agents.find(({ id }) => id === name) ?? (imported.length === 1 ? imported[0] : undefined)
    if (!agent) throw unknownAgent(name, agents)
    await this.#live.record(agent, { ...rest, request: rest.request?.slice(0, REQUEST_CHARACTERS) })
  }

  /** Makes the embeddings in use the project's choice, for wherever its settings name none. */
  rememberEmbeddings(): void {
    if (this.locations) writeChoice(this.locations.choice, this.settings)
  }

  /** What the index file holds. */
  toJSON(): IndexFile {
    return this.#live.indexer.fileOf(this.#live.current())
  }

  /** Stops watching and embedding. What is embedded so far is kept. */
  close(): void {
    this.#live.close()
  }
}
