import type { Json } from '../../base/index.js'
import type { Resource } from '../config/index.js'
import type { AgentData } from './agent-data.js'
import type { Conversation } from './conversation.js'
import type { Evidence } from './evidence.js'
import type { ProvenanceMetadata } from './provenance.js'
import type { QualityMetadata } from './quality.js'

export interface OutputMetadata {
  /** The agent's own score. The engine combines it with that of the inputs. */
  quality?: QualityMetadata
  /** Where each of its fields stands in its source. */
  evidence?: Evidence
  metadata?: Record<string, unknown>
  /** Only `transformations` and `details` are taken: the engine writes the producer and the sources itself. */
  provenance?: Partial<ProvenanceMetadata>
}

/** What some work cost. */
export interface Usage {
  inputTokens?: number
  outputTokens?: number
  costUsd?: number
}

/** All that an agent sees of a run, wherever it runs. */
export interface RunContext<Params = unknown> {
  readonly agentId: string
  readonly instanceId?: string
  readonly runId: string
  /** The step's constants, validated against the agent's schema for them. */
  readonly params: Params
  /** Fires when the run is cancelled or the step times out. */
  readonly signal: AbortSignal
  /** The same for every try of this piece of work, across retries and resumes. Pass it to services that deduplicate. */
  readonly idempotencyKey: string
  /** Counts from 1. */
  readonly attempt: number
  /** Set for an agent whose kind gives it `tools`. */
  readonly conversation?: Conversation
  /** The store's cache of what was read from documents. Pruning empties it. */
  readonly documentCache?: {
    get(key: string): Promise<string | undefined>
    set(key: string, entry: string): Promise<void>
  }

  /** False for an optional input that was not given. */
  hasInput(slotName: string): boolean
  /**
   * The agent's own copy of an input, converted to the type that the slot prefers. `stored` leaves codecs undecoded.
   * `original` gives the document that the input's text was read from, where there is one.
   */
  readInput(slotName: string, options?: { stored?: boolean; original?: boolean }): Promise<AgentData>
  /** The JSON Schema of the value in an input, where it has one. */
  inputSchema(slotName: string): Json | undefined
  /** Says where the fields of one output, or of all of them, stand in their sources. */
  evidence(evidence: Evidence, slotName?: string): void
  /**
   * Gives an output, or all of them, the evidence of an input, for each field that has kept its place and its value.
   * `fields` names the origin of those that moved or changed: `{ '/amount': '/total' }`.
   */
  passEvidence(inputName: string, fields?: Readonly<Record<string, string>>, slotName?: string): void
  /** Validates an output. Outputs are published together, once the agent has returned. */
  writeOutput(slotName: string, content: unknown, runtimeMetadata?: OutputMetadata): Promise<void>
  /** Scores one output, or all of them. */
  quality(quality: QualityMetadata, slotName?: string): void
  /** Adds metadata to one output, or to all of them. */
  metadata(metadata: Record<string, unknown>, slotName?: string): void
  /** `fraction` runs from 0 to 1. */
  progress(message: string, fraction?: number): void
  /** Adds an event of the agent's own to the run's stream. `data` must be JSON. */
  emit(name: string, data?: unknown): void
  /**
   * Adds to what the run has spent, even if this try then fails. With no argument it adds nothing, and
   * throws where the run's budget is used up: call it so before each request that costs.
   */
  spend(usage?: Usage): void
  /** Puts something that was skipped or assumed among the run's diagnostics. */
  warn(message: string): void
  /** Converts content with the run's own converter, which reports what it skips. `file` is the name for messages. */
  convert(content: unknown, fromMimeType: string, toMimeType: string, file?: string): Promise<unknown>
  /** Reads an environment variable, and keeps its value out of everything that the run records. */
  secret(name: string): string
  /** One of the resources that the agent declares, by its `uri`. */
  resource(uri: string): Resource
}

/**
 * The least that an agent can be given, as by a test or by another runtime. Slotwise gives all of the rest too.
 */
export interface AgentContext<Params = unknown>
  extends Pick<RunContext<Params>, Essential>,
    Partial<Omit<RunContext<Params>, Essential>> {}

type Essential = 'agentId' | 'readInput' | 'writeOutput'

export interface IAgent {
  execute(context: RunContext): Promise<void>
}
