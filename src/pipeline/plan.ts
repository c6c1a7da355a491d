import type { Diagnostic, Json } from '../base/index.js'
import type { QualityThresholds } from '../define/index.js'
import type { AgentEntry } from './agent-entry.js'
import type { JoinedCondition } from './condition.js'
import type { Constant } from './constant.js'
import type { PipelineData } from './definition.js'
import type { Acceptor, FitStatus } from './fit.js'
import type { Flow } from './flow.js'
import type { ResolvedType } from './resolved-type.js'

/** Where a value is handed in: an agent's input, a pipeline's input, or a pipeline's output. */
export interface PlannedSlot {
  name: string
  required: boolean
  acceptor: Acceptor
  /** The fields that the wire leaves out. */
  drop?: readonly string[]
  /** The `as:` of the wire, which the value passes through next. */
  assertion?: Acceptor
  /** What it holds where no wire gives it a value. */
  constant?: Constant
  quality?: QualityThresholds
  /** Set where the wire builds a record or a list. */
  built?: BuiltWire
  /** For each reference, the types that a condition leaves of its own. */
  narrowed?: ReadonlyMap<string, readonly ResolvedType[]>
  /** The types that its wire may bring, after any conversion. */
  arriving?: readonly ResolvedType[]
}

/** One field or item of a built value. Where a `required` one is missing, so is the whole. */
export interface WirePart extends PlannedSlot {
  references: readonly string[]
}

export type BuiltWire =
  | { kind: 'record' | 'array'; type: ResolvedType; base?: WirePart; parts: readonly WirePart[] }
  /** Unlike those of an array, its items stay values of their own, and may be files. */
  | { kind: 'list'; parts: readonly WirePart[] }

export interface PlannedOutput {
  name: string
  required: boolean
  /** More than one only where it passes on an input that may have several types. */
  types: readonly ResolvedType[]
  /** Why it may have another type than these. */
  doubt?: string
  /** For a `*` output: the input whose type it takes, how its own declaration wraps that, and its new format. */
  passes?: { input: string; depth: number; mimeType?: string }
}

export interface PlannedStep {
  id: string
  agentId: string
  /** One of these two. */
  agent?: AgentEntry
  nested?: Plan
  inputs: ReadonlyMap<string, PlannedSlot>
  outputs: ReadonlyMap<string, PlannedOutput>
  /** In stored form: validated, with defaults applied. */
  params?: Json
  /** Takes the list of an `each`. */
  each?: PlannedSlot
  when?: JoinedCondition
  until?: JoinedCondition
  gate?: QualityThresholds
  cache?: { ttlMs?: number }
  /** What its agent may call, by id, each as a step with a plan of its own. */
  tools?: ReadonlyMap<string, { plan: Plan; step: PlannedStep }>
  skipsOnReject?: boolean
  /** The same step with each further agent. */
  escalate?: readonly PlannedStep[]
}

/** One wire, and what is known of it. */
export interface HandOff {
  from: string
  /** `<step>.<slot>` or `outputs.<name>`. */
  to: string
  fromType: string
  toType: string
  status: FitStatus
  /** Set where the two have different ids and fit by their schemas. */
  structural?: boolean
  /** Set where it fits as a condition leaves it, and would not otherwise. */
  narrowed?: boolean
  /** The field or item that it fills in a built value, as a JSON Pointer. */
  part?: string
  /** The further agent that it is judged for, in a step with `escalate`. */
  agent?: string
  /** Each conversion, as the formats that it passes through. */
  conversions?: (readonly string[])[]
  reason?: string
  counterexample?: Json
}

/** A pipeline with every name resolved and every hand-off judged. It can run only if `ok`. */
export interface Plan {
  id: string
  ok: boolean
  data: PipelineData
  diagnostics: Diagnostic[]
  handOffs: HandOff[]
  inputs: ReadonlyMap<string, PlannedSlot>
  steps: ReadonlyMap<string, PlannedStep>
  outputs: ReadonlyMap<string, PlannedSlot & PlannedOutput>
  flow: Flow
}
