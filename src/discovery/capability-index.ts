import { resolve } from 'node:path'
import { z } from 'zod'
import {
  type Diagnostic,
  infoDiagnostic,
  messageOf,
  parseShape,
  SlotwiseError,
  sha256Hex,
  warningDiagnostic,
} from '../base/index.js'
import type { Catalog } from '../pipeline/index.js'
import { loadProject, type Project } from '../project/index.js'
import type { Capability } from './capability.js'
import { type Built, Indexer } from './indexing/indexer.js'
import { embedderFor, readChoice, writeChoice } from './meaning/choice.js'
import type { Embedder, OnProgress } from './meaning/embedder.js'
import { embeddingFault, MeaningIndex } from './meaning/meaning-index.js'
import type { Vector } from './meaning/vectors.js'
import { namedBy, unknownAgent } from './names.js'
import { type DiscoveryQuery, type DiscoveryResult, QuerySchema, queryTypeOf } from './search/query.js'
import type { Standing } from './track-record/standing.js'
import type { Changes } from './indexing/roster.js'
import { search, withoutPreamble } from './search/search.js'
import { type DiscoverySettings, type GivenSettings, mergeSettings } from './settings.js'
import type { IndexFile } from './storage/index-file.js'
import { type Locations, locationsOf } from './storage/locations.js'
import { logQuery } from './storage/query-log.js'
import { type Answer, ResultCache } from './storage/result-cache.js'
import { Watcher } from './indexing/watcher.js'

/** Under `continuous`, how old the run records behind an answer may be. */
const RECORDS_MS = 2000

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

const OutcomeSchema = z.strictObject({
  /** An id, or a name that only one agent has. */
  agent: z.string(),
  success: z.boolean(),
  /** What it was asked. A request that it served well becomes one of its examples. */
  request: z.string().trim().min(1).optional(),
  tokens: z.number().min(0).optional(),
  /** The stored run that this tells of, if any. */
  run_id: z.string().optional(),
})

export type Outcome = z.infer<typeof OutcomeSchema>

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
  readonly #indexer: Indexer
  readonly #meaning: MeaningIndex | undefined
  readonly #cache: ResultCache
  #watcher: Watcher | undefined
  #project: Project | undefined
  #built: Built | undefined
  #hasRead = false
  #mustEmbedAgain = false
  #recordsReadAt = 0
  #updating: Promise<unknown> = Promise.resolve()

  static async build(options: BuildOptions = {}): Promise<CapabilityIndex> {
    const index = new CapabilityIndex(options)
    if (index.settings.refresh_strategy === 'on_demand' && !options.force) return index
    await index.refresh(options)
    if (!options.background) await index.ready()
    return index
  }

  private constructor(private readonly options: BuildOptions) {
    const {
      project,
      catalog,
      agents,
      background: _background,
      force: _force,
      onProgress,
      embeddings,
      ...rest
    } = options
    const root = project?.root ?? resolve()
    const given = { ...rest, embeddings: typeof embeddings === 'object' ? undefined : embeddings }
    const configured = project?.workspace.config.discovery
    const stated = mergeSettings(configured, given)
    if (!stated.enabled) {
      throw new SlotwiseError('usage/discovery-disabled', 'Discovery is turned off.', {
        hint: 'Remove "enabled: false" from the discovery settings.',
      })
    }
    this.locations = locationsOf(root, project?.workspace.folder('state'), stated.index_path)
    const remembered = this.locations && !stated.embeddings ? readChoice(this.locations.choice) : undefined
    this.settings = mergeSettings(remembered, stated)

    const embedder = typeof embeddings === 'object' ? embeddings : embedderFor(this.settings, root, onProgress)
    this.#meaning = embedder && new MeaningIndex(embedder, this.locations?.embeddings, onProgress)
    this.#indexer = new Indexer({
      root,
      agents,
      catalog,
      settings: this.settings,
      locations: this.locations,
      onProgress,
    })
    this.#cache = new ResultCache(this.settings.cache_ttl_seconds * 1000, this.locations?.cache)
    this.#project = project
    if (this.settings.refresh_strategy === 'continuous') this.#watcher = new Watcher(() => this.#refreshQuietly())
  }

  /** The project as it was last read. */
  get project(): Project | undefined {
    return this.#project
  }

  /** Empty under `on_demand` until the first query. */
  get agents(): readonly Capability[] {
    return this.#hasRead ? this.#current().agents : []
  }

  /** All that was skipped, guessed or could not be done while indexing. */
  get diagnostics(): Diagnostic[] {
    return [...this.#indexer.diagnostics, ...(this.#meaning?.diagnostics ?? [])]
  }

  /** The model in use, and how many passages it has yet to embed. */
  get embedding(): { model: string; pending: number } | undefined {
    return this.#meaning && { model: this.#meaning.embedder.id, pending: this.#meaning.pending }
  }

  /** Reads the sources, the project and its runs again. Embedding goes on afterwards: see `ready`. */
  refresh({ force = false }: { force?: boolean } = {}): Promise<Changes> {
    return this.#inTurn(async () => {
      if (this.#project && this.#hasRead) this.#project = await loadProject(this.#project.root)
      this.changes = await this.#indexer.read(this.#project, force)
      this.#hasRead = true
      this.#mustEmbedAgain = force
      this.#recordsReadAt = Date.now()
      this.#built = undefined
      const key = this.#cacheKey(this.#current())
      this.#indexer.storing(() => this.#cache.sweep(force ? undefined : key))
      const fault = this.#watcher?.follow(this.#indexer.folders)
      if (fault) this.#indexer.diagnostics.push(warningDiagnostic('discovery/watch', `Changes may go unseen: ${fault}`))
      return this.changes
    })
  }

  /** Resolves once every agent is embedded, or `diagnostics` says why not. */
  async ready(): Promise<void> {
    await this.#snapshot()
    await this.#meaning?.settled()
  }

  /** With `among`, only those of the project's own agents and pipelines that have these ids are found. */
  async discover(given: DiscoveryQuery, { among }: { among?: ReadonlySet<string> } = {}): Promise<DiscoveryResult> {
    const query = parseShape(QuerySchema, { value: given }, 'usage/query', 'The query')
    if (Object.entries(query).every(([key, value]) => key === 'top_k' || value === undefined)) {
      throw new SlotwiseError('usage/query', 'The query asks for nothing.', {
        hint: 'Give some words, a domain, an operation or a type.',
      })
    }
    const built = await this.#snapshot()
    const startedAt = performance.now()
    const known = among ? undefined : this.#cache.get(this.#cacheKey(built), query)
    const { diagnostics, ...answer } = known ? { ...known, diagnostics: [] } : await this.#answer(query, among)
    const result: DiscoveryResult = {
      query,
      query_type: queryTypeOf(query),
      ...answer,
      ...(answer.results.length === 0 && { message: 'no match' }),
      cached: known !== undefined,
      query_time_ms: Math.round((performance.now() - startedAt) * 100) / 100,
      timestamp: new Date().toISOString(),
      diagnostics,
    }
    const log = this.settings.query_log ? this.locations?.log : undefined
    if (log) this.#indexer.storing(() => logQuery(log, result, this.settings.performance_target_ms))
    return result
  }

  /** All that the index knows of each agent with this id or name; else with a name, or a file, spelt much like it. Throws where there is none. */
  async capabilities(name: string): Promise<AgentCapabilities[]> {
    const { agents, standings, served } = await this.#snapshot()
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
    const { agents, standings } = await this.#snapshot()
    return new Map(standings.map((standing, index) => [agents[index]?.id ?? '', { ...standing }]))
  }

  /** Tells the index how a piece of work went, where no stored run does. */
  async recordOutcome(outcome: Outcome): Promise<void> {
    const { agent: name, ...rest } = parseShape(OutcomeSchema, { value: outcome }, 'usage/outcome', 'The outcome')
    const agents = this.#hasRead ? this.#indexer.agents : (await this.#snapshot()).agents
    const agent = agents.find(({ id }) => id === name)
    if (!agent) throw unknownAgent(name, agents)
    await this.#inTurn(async () => {
      this.#indexer.record(agent, { ...rest, request: rest.request?.slice(0, REQUEST_CHARACTERS) })
      if (rest.run_id) await this.#indexer.readRecords(this.#project)
      // Made again by the next query, so that many outcomes in a row cost one rebuild.
      this.#built = undefined
    })
  }

  /** Makes the embeddings in use the project's choice, for wherever its settings name none. */
  rememberEmbeddings(): void {
    if (this.locations) writeChoice(this.locations.choice, this.settings)
  }

  /** What the index file holds. */
  toJSON(): IndexFile {
    return this.#indexer.fileOf(this.#current())
  }

  /** Stops watching and embedding. What is embedded so far is kept. */
  close(): void {
    this.#watcher?.close()
    this.#watcher = undefined
    this.#meaning?.stop()
  }

  async #answer(query: DiscoveryQuery, among?: ReadonlySet<string>): Promise<Answer & { diagnostics: Diagnostic[] }> {
    const diagnostics: Diagnostic[] = []
    const vector = query.query ? await this.#embed(withoutPreamble(query.query), diagnostics) : undefined
    // From here on nothing waits, so the words and the vectors are those of the same agents.
    const built = this.#current()
    const meaning = vector && this.#meaning?.score(vector)
    const { results, total_matches, ...found } = search(built, query, this.settings.quality_weighting, {
      meaning,
      among,
    })
    const answer = { results, total_matches, ...(meaning && { embedding_model: this.embedding?.model }) }
    diagnostics.push(...found.diagnostics)
    if (diagnostics.length === 0 && !among)
      this.#indexer.storing(() => this.#cache.set(this.#cacheKey(built), query, answer))
    return { ...answer, diagnostics }
  }

  async #embed(text: string, diagnostics: Diagnostic[]): Promise<Vector | undefined> {
    const meaning = this.#meaning
    if (!meaning) return undefined
    const { embedder, pending } = meaning
    const byWords = (why: string): undefined =>
      void diagnostics.push(infoDiagnostic('discovery/words-only', `Ranked by words alone: ${why}.`))
    diagnostics.push(...meaning.diagnostics)
    if (embedder.reads?.(text) === false) return byWords(`${embedder.id} cannot read this script`)
    if (!meaning.isUsable) return byWords(`${pending} passages are not embedded yet`)
    try {
      const vector = await meaning.embedQuery(text)
      if (pending > 0)
        diagnostics.push(infoDiagnostic('discovery/partial', `${pending} passages are not embedded yet.`))
      return vector
    } catch (thrown) {
      diagnostics.push(...embeddingFault(thrown))
      return byWords('the query could not be embedded')
    }
  }

  async #snapshot(): Promise<Built> {
    if (!this.#hasRead) await this.#updating
    if (!this.#hasRead) {
      await this.refresh()
      if (!this.options.background) await this.#meaning?.settled()
    }
    if (this.#watcher && this.#project && Date.now() - this.#recordsReadAt > RECORDS_MS) {
      this.#recordsReadAt = Date.now()
      if (await this.#inTurn(() => this.#indexer.readRecords(this.#project))) this.#built = undefined
    }
    return this.#current()
  }

  #current(): Built {
    if (this.#built) return this.#built
    this.#built = this.#indexer.snapshot()
    this.#meaning?.update(this.#built.profiles, this.#mustEmbedAgain)
    this.#mustEmbedAgain = false
    return this.#built
  }

  #cacheKey({ fingerprint }: Built): string {
    return sha256Hex(JSON.stringify([fingerprint, this.embedding?.model, this.settings.quality_weighting]))
  }

  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#updating.then(work)
    this.#updating = result.catch(() => {})
    return result
  }

  #refreshQuietly(): void {
    this.refresh().catch((thrown: unknown) => {
      const message = `The index is out of date. ${messageOf(thrown)}`
      this.#indexer.diagnostics.push(warningDiagnostic('discovery/watch', message))
    })
  }
}
