import { type Diagnostic, type Locator, parseShape, SlotwiseError, suggestFrom } from '../base/index.js'
import { BuiltInFormatConverter, type FormatConverter } from '../convert/index.js'
import {
  type AgentDefinition,
  AgentRegistry,
  ANY_DOCUMENT,
  ANY_TYPE,
  GENERAL_TYPES,
  isAgentDefinition,
  itemTypeOf,
  READY_MADE_TYPES,
  schemaUriOf,
  type TypeDefinition,
  TypeRegistry,
  type TypeSchema,
} from '../define/index.js'
import { type AgentEntry, entryOf, readSchema } from './agent-entry.js'
import { MEMBERS, type PipelineDefinition } from './define-pipeline.js'
import type { PipelineData } from './definition.js'
import { PipelineSchema } from './pipeline-schema.js'
import { ResolvedType } from './resolved-type.js'
import type { RiskGates } from './risk-gates.js'

export interface PipelineEntry {
  data: PipelineData
  locate?: Locator
}

export interface CatalogOptions {
  types?: TypeRegistry
  agents?: AgentRegistry
  converter?: FormatConverter
  /** Gives the schema at a `schemaUri`. Handed in, since this layer reads no files. */
  loadSchema?: (uri: string) => TypeSchema
  /** The start of the process unless set. */
  loadedAt?: number
  root?: string
}

const GENERAL_IDS = new Set(GENERAL_TYPES.map(({ id }) => id))

/** Everything that a pipeline can name: types, agents and other pipelines. */
export class Catalog {
  readonly types: TypeRegistry
  readonly agents: AgentRegistry
  readonly converter: FormatConverter
  /** Rises with every change, so that plans know when they are out of date. */
  revision = 0
  /** Set in a project. Without it nothing passes a risk gate. */
  riskGates: RiskGates | undefined
  /** When its agents' code began to be read. A file that has changed since is not the code that runs. */
  readonly loadedAt: number
  /** The folder of its project, where it has one. */
  readonly root: string | undefined
  readonly #loadSchema: CatalogOptions['loadSchema']
  readonly #defaultTypes = new Map<string, TypeDefinition>()
  readonly #defaultAgents = new Map<string, AgentEntry>()
  readonly #resolvedTypes = new Map<TypeDefinition, ResolvedType>()
  readonly #entries = new Map<string, AgentEntry>()
  readonly #pipelines = new Map<string, PipelineEntry>()
  readonly #broken = new Map<string, readonly Diagnostic[]>()
  /** The object that each id was last added from, so that adding it again costs nothing. */
  readonly #agentSources = new Map<string, object>()
  readonly #pipelineSources = new Map<string, { source: object; addedAs?: string }>()

  constructor(options: CatalogOptions = {}) {
    this.types = options.types ?? new TypeRegistry()
    this.agents = options.agents ?? new AgentRegistry()
    this.converter = options.converter ?? new BuiltInFormatConverter()
    this.#loadSchema = options.loadSchema
    this.root = options.root
    this.loadedAt = options.loadedAt ?? performance.timeOrigin
    for (const type of [...GENERAL_TYPES, ...READY_MADE_TYPES]) this.#defaultTypes.set(type.id, type)
  }

  /** A catalog with the same types and converter, and no agent or pipeline. */
  withTypesOnly(): Catalog {
    const copy = new Catalog({
      types: this.types,
      converter: this.converter,
      loadSchema: this.#loadSchema,
      loadedAt: this.loadedAt,
      root: this.root,
    })
    for (const [id, type] of this.#defaultTypes) copy.#defaultTypes.set(id, type)
    return copy
  }

  /** A catalog that starts with all that this one has, in which agents can be replaced without touching this one. */
  copy(): Catalog {
    const copy = this.withTypesOnly()
    copy.riskGates = this.riskGates
    for (const [id, entry] of this.#defaultAgents) copy.#defaultAgents.set(id, entry)
    for (const [id, entry] of this.#entries) copy.#entries.set(id, entry)
    for (const [id, pipeline] of this.#pipelines) copy.#pipelines.set(id, pipeline)
    for (const [id, causes] of this.#broken) copy.#broken.set(id, causes)
    for (const [id, source] of this.#agentSources) copy.#agentSources.set(id, source)
    for (const [id, source] of this.#pipelineSources) copy.#pipelineSources.set(id, source)
    return copy
  }

  /** Gives an agent other code. Its definition still counts as added, so a pipeline that holds it does not bring it back. */
  replaceAgent(entry: AgentEntry): void {
    this.#entries.set(entry.config.id, entry)
    this.revision++
  }

  /** Adds an agent that any other of the same id replaces, as do types of the same ids as its own. */
  addDefault(agent: AgentDefinition): void {
    for (const type of agent.types) this.#defaultTypes.set(type.id, type)
    this.#defaultAgents.set(agent.id, entryOf(agent))
    this.revision++
  }

  /** Puts the defaults that nothing has replaced into the registries, so that look-ups there find them too. */
  registerDefaults(): void {
    for (const type of this.allTypes()) if (!this.types.has(type.id)) this.types.register(type)
    for (const { config } of this.agentEntries()) if (!this.agents.has(config.id)) this.agents.register(config)
  }

  /** A second definition of an id is accepted where it means the same. */
  addType(type: TypeDefinition, isPublished = false): void {
    const known = this.types.get(type.id)
    if (!known && this.isDefault(type)) return
    if (!known) this.types.register(type)
    else if (!this.#meanTheSame(known, type, isPublished)) {
      throw new SlotwiseError('type/conflict', `The type "${type.id}" has two different definitions.`, {
        hint: 'Import the one definition wherever it is used, or give each its own id.',
      })
    }
    this.revision++
  }

  addAgent(agent: AgentEntry | AgentDefinition): void {
    const { id } = agent.config
    if (this.#agentSources.get(id) === agent) return
    const entry = isAgentDefinition(agent) ? entryOf(agent) : agent
    this.agents.register(agent.config, { replace: true })
    if (isAgentDefinition(agent)) for (const type of agent.types) this.addType(type, agent.published)
    this.#entries.set(id, entry)
    this.#agentSources.set(id, agent)
    this.revision++
  }

  /** Adds a pipeline, and the agents, pipelines and types that its definition holds. */
  addPipeline(pipeline: PipelineDefinition | PipelineData, locate?: Locator): void {
    const known = this.#pipelineSources.get(pipeline?.id)
    if (known && known.source === pipeline && known.addedAs === stateOf(pipeline)) return
    const data = parseShape(PipelineSchema, { value: { ...pipeline }, locate }, 'pipeline/invalid', 'The pipeline')
    this.#pipelines.set(data.id, { data, locate })
    this.#pipelineSources.set(data.id, { source: pipeline })
    this.revision++
    if (MEMBERS in pipeline) this.#addMembersOf(pipeline)
    // Only now, so that one that was refused is refused again.
    this.#pipelineSources.set(data.id, { source: pipeline, addedAs: stateOf(pipeline) })
  }

  /** Adds an agent that is about to be named by its id, which a pipeline of that id would take over. */
  addTarget(agent: AgentDefinition): void {
    if (this.#pipelines.has(agent.id)) throw idConflict(agent.id)
    this.addAgent(agent)
  }

  /** Records that an agent or pipeline failed to load, so that its users get the cause, and never a default in its place. */
  markBroken(id: string, diagnostics: readonly Diagnostic[]): void {
    this.#broken.set(id, diagnostics)
    this.#defaultAgents.delete(id)
    this.revision++
  }

  /** Of the agents and pipelines that failed to load. */
  brokenIds(): string[] {
    return [...this.#broken.keys()]
  }

  whyBroken(id: string): readonly Diagnostic[] | undefined {
    return this.#broken.get(id)
  }

  agent(id: string): AgentEntry | undefined {
    return this.#entries.get(id) ?? this.#defaultAgents.get(id)
  }

  /** A pipeline may share an agent's id. The id then means the pipeline, except inside that pipeline. */
  pipeline(id: string): PipelineEntry | undefined {
    return this.#pipelines.get(id)
  }

  agentEntries(): AgentEntry[] {
    return [...new Set([...this.#entries.keys(), ...this.#defaultAgents.keys()])].flatMap((id) => this.agent(id) ?? [])
  }

  pipelineIds(): string[] {
    return [...this.#pipelines.keys()]
  }

  /** Declared types, and the default ones that none of them replaces. */
  allTypes(): TypeDefinition[] {
    return [...this.types.list(), ...[...this.#defaultTypes.values()].filter(({ id }) => !this.types.has(id))]
  }

  isDefault(type: TypeDefinition): boolean {
    const known = this.#defaultTypes.get(type.id)
    // By value too, since a project's code may have loaded another copy of Slotwise.
    return known === type || (known?.description === type.description && this.#meanTheSame(known, type, false))
  }

  isGeneral(typeId: string): boolean {
    return GENERAL_IDS.has(typeId)
  }

  /** Resolves `<id>`, `<id>[]`, `<id>#<pointer>` or `*`. Throws where there is no such type. */
  resolveType(reference: string): ResolvedType {
    const type = this.types.get(reference) ?? this.#defaultTypes.get(reference)
    if (type) return this.#typeOf(type)
    if (reference === ANY_TYPE) return ResolvedType.ANY
    const hash = reference.indexOf('#')
    if (hash > 0)
      return this.resolveType(reference.slice(0, hash)).at(reference.slice(hash + 1)) ?? this.resolveType('data/json')
    const item = itemTypeOf(reference)
    if (item !== undefined) return ResolvedType.listOf([this.resolveType(item)])
    if (reference === ANY_DOCUMENT)
      throw new SlotwiseError('type/unknown', `${ANY_DOCUMENT} is short for many types, and here only one can stand.`, {
        hint: 'Name one format, such as document/pdf. Only the input of an agent or a pipeline takes several.',
      })
    const known = this.allTypes().map(({ id }) => id)
    throw new SlotwiseError('type/unknown', `There is no type "${reference}".`, {
      hint: suggestFrom(reference, known, 'types'),
    })
  }

  #addMembersOf(pipeline: PipelineDefinition): void {
    const { types, agents, pipelines } = pipeline[MEMBERS]
    for (const type of types) this.addType(type)
    for (const member of [...agents, ...pipelines]) this.#addMember(member)
    const hidden = agents.find(({ id }) => id !== pipeline.id && this.#pipelines.has(id))
    if (hidden) throw idConflict(hidden.id)
  }

  #addMember(member: AgentDefinition | PipelineDefinition): void {
    const known = isAgentDefinition(member)
      ? this.#agentSources.get(member.id)
      : this.#pipelineSources.get(member.id)?.source
    if (known && known !== member) throw idConflict(member.id)
    const isDefault = this.#defaultAgents.get(member.id)?.load() === member
    if (isDefault) return
    if (isAgentDefinition(member)) this.addAgent(member)
    else this.addPipeline(member)
  }

  #typeOf(type: TypeDefinition): ResolvedType {
    let resolvedType = this.#resolvedTypes.get(type)
    if (!resolvedType) {
      const { id, format } = type
      resolvedType = new ResolvedType({
        id,
        mimeType: format.mimeType,
        schema: this.#schemaOf(type),
        general: GENERAL_IDS.has(id),
      })
      this.#resolvedTypes.set(type, resolvedType)
    }
    return resolvedType
  }

  #schemaOf(type: TypeDefinition): TypeSchema | undefined {
    const { schema, id } = type
    if (schema) return readSchema(schema, id)
    const uri = schemaUriOf(type)
    return uri === undefined ? undefined : this.schemaAt(uri)
  }

  schemaAt(uri: string): TypeSchema {
    if (this.#loadSchema) return this.#loadSchema(uri)
    throw new SlotwiseError('schema/not-found', `Nothing here can load the schema ${uri}.`)
  }

  #meanTheSame(known: TypeDefinition, other: TypeDefinition, isPublished: boolean): boolean {
    const [a, b] = [this.#typeOf(known), this.#typeOf(other)]
    if (a.format !== b.format || a.schema?.checksum !== b.schema?.checksum) return false
    // A checksum cannot tell one refinement from another. Packages each hold a copy, so there it has to do.
    return isPublished || a.schema === b.schema || !known.schema || !other.schema || a.schema?.unexpressed.length === 0
  }
}

/** Plain data may be edited between two runs; a definition is frozen. */
function stateOf(pipeline: PipelineDefinition | PipelineData): string {
  return MEMBERS in pipeline ? '' : JSON.stringify(pipeline)
}

function idConflict(id: string): SlotwiseError {
  return new SlotwiseError('agent/conflict', `Two different agents or pipelines have the id "${id}".`, {
    hint: 'Give each its own id.',
  })
}
