// What the page reads. It is built against these types, and they are no public interface.
import type { Diagnostic, Json, SourceLocation } from '../../base/index.js'
import type { RegistryReport } from '../../contracts/index.js'
import type { Usage } from '../../define/index.js'
import type { AgentCapabilities, Capability, MissingLink } from '../../discovery/index.js'
import type { Failure, StepReport } from '../../engine/index.js'
import type { BoardSummary, GnapAgent, GnapRun } from '../../gnap/index.js'
import type { HandOff, StepData } from '../../pipeline/index.js'

export type { ApprovalRequest, RunCloudEvent, RunRequest, RunView } from '../../backends/http/index.js'
export type { Diagnostic, Json, JsonObject, SourceLocation } from '../../base/index.js'
export type { ConsumerReport, ContractReport, RegistryReport } from '../../contracts/index.js'
export type { Usage } from '../../define/index.js'
export type {
  Failure,
  Lineage,
  LineageNode,
  RunEvent,
  RunSummary,
  StepReport,
  ValueRecord,
} from '../../engine/index.js'
export type { TaskState } from '../../gnap/index.js'
export type { SchemaViolation } from '../../json-schema/index.js'
export type { Problem } from '../http/problem.js'
export type * from './evals/api.js'
export type * from './review/api.js'

/** `converted` is proved too. `unproved` is checked at run time. */
export type Mark = 'proved' | 'converted' | 'unproved' | 'broken'

export interface ProjectView {
  name: string
  pipelines: PipelineListing[]
  /** Errors and warnings, of all files. */
  diagnostics: Diagnostic[]
}

export interface PipelineListing {
  id: string
  description?: string
  file?: string
  ok: boolean
  steps: number
  marks: Record<Mark, number>
}

export interface TypeShape {
  id: string
  mimeType: string
  schema?: Json
  /** For a list. */
  items?: TypeShape[]
}

export interface SlotView {
  name: string
  description?: string
  required: boolean
  types: string[]
}

export interface StepView extends Omit<StepData, 'params' | 'in' | 'escalate' | 'when' | 'until'> {
  id: string
  escalate?: string[]
  when?: { text: string; references: string[] }
  until?: { text: string; references: string[] }
  /** Unset where its agent was not found. */
  kind?: string
  location?: SourceLocation
  diagnostics: Diagnostic[]
}

export interface HandOffView extends Omit<HandOff, 'status'> {
  id: string
  mark: Mark
  /** The step, `inputs.<name>` or `outputs.<name>` at each end. `source` is unset where the wire names none. */
  source?: string
  target: string
  /** Keys of `PipelineView.emits` and `PipelineView.accepts`. */
  gives: string[]
  takes: string[]
  location?: SourceLocation
  hint?: string
  /** Where in the counterexample the fault lies. */
  path?: string
  /** For a wire that builds a record or a list: each of its parts, by JSON Pointer, with what fills it. */
  built?: { part: string; text: string }[]
}

export interface PipelineView extends PipelineListing {
  inputs: SlotView[]
  outputs: SlotView[]
  stepViews: StepView[]
  handOffs: HandOffView[]
  emits: Record<string, TypeShape>
  accepts: Record<string, TypeShape>
  diagnostics: Diagnostic[]
}

export interface FormView {
  id: string
  kind: 'agent' | 'pipeline'
  description?: string
  inputs: (Omit<SlotView, 'types'> & { types: TypeShape[] })[]
  /** The schema of an agent's constants. */
  params?: Json
  /** What keeps it from running. */
  errors: Diagnostic[]
}

/** A value, or its text in a format, to be held to a type or to an agent's params. */
export interface ValueCheck {
  type?: string
  paramsOf?: string
  value?: Json
  text?: string
  mimeType?: string
}

/** Times are milliseconds since 1970. */
export interface Span {
  start: number
  end: number
}

export interface Timeline {
  /** Of the steps that had ended by the run's latest stop. */
  spans: Record<string, Span>
  /** Of the steps that had any. The record cannot tell those inside a nested pipeline's items. */
  retries: Record<string, number>
  /** From each stop to the resume after it. */
  pauses: Span[]
}

/** A row of the timeline below a step: an item, a round or a further agent; a model's turn; or a tool's call. */
export interface CallView {
  id: string
  parent: string
  kind: 'task' | 'turn' | 'tool'
  name: string
  /** `pending` where the journal has no end of it. */
  status: 'pending' | 'completed' | 'failed'
  reason?: string
  span?: Span
  /** Set where its start is not on record, so that it took longer than its span. */
  isPartial?: boolean
  usage?: Usage
}

export interface Resumption {
  /** `retry` tries collected failures again. */
  offer?: 'resume' | 'retry'
  whyNot?: string
}

export interface RunState extends Timeline {
  calls: CallView[]
  /** The failures that were collected, by task. */
  failures: Record<string, Failure>
  /** For each step with `each`, the id of its list. */
  lists: Record<string, string>
  /** Set where the run's own view lacks those that have not finished. */
  steps?: Record<string, StepReport>
  resumption?: Resumption
}

/** An agent or a pipeline whose file does not load. */
export interface BrokenAgent {
  id: string
  diagnostics: Diagnostic[]
}

export interface AgentListing extends Pick<Capability, 'id' | 'kind' | 'description' | 'manifest_path'> {
  inputs: string[]
  outputs: string[]
  match?: { relevance: number; explanation: string }
}

export interface AgentSearch {
  agents: AgentListing[]
  broken: BrokenAgent[]
  total: number
  /** The embedding model, where one ranked them. */
  model?: string
  diagnostics: Diagnostic[]
}

export interface AgentView extends AgentCapabilities {
  canRun: boolean
  usedBy: string[]
}

export interface TypeListing {
  id: string
  name?: string
  description?: string
  mimeType: string
  isBuiltIn: boolean
}

export interface TypeView extends TypeListing {
  file?: string
  schema?: Json
  producers: AgentListing[]
  consumers: AgentListing[]
}

export interface PlanView {
  plans: { id: string; agents: string[]; marks: Record<Mark, number>; yaml: string; diagnostics: Diagnostic[] }[]
  missing: MissingLink[]
  broken: BrokenAgent[]
  diagnostics: Diagnostic[]
}

export interface BoardView {
  /** Unset where the project has no board. */
  board?: {
    /** Most urgent first. `changedAt` is in milliseconds since 1970. */
    tasks: (BoardSummary['tasks'][number] & { attempts: GnapRun[]; changedAt: number })[]
    agents: Pick<GnapAgent, 'id' | 'name' | 'type'>[]
    runs: number
    costUsd: number
    diagnostics: Diagnostic[]
  }
}

export interface ContractsView {
  /** Unset where there is neither a registry nor a project. */
  report?: RegistryReport
}
