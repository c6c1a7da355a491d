// What the views of evals read.
import type { Json } from '../../../base/index.js'
import type { Comparison, EvalRun } from '../../../evals/index.js'
import type { DocumentLink, FieldSupport } from '../review/api.js'

export type { GateState, Share } from '../../../evals/index.js'

type Report = NonNullable<EvalRun['report']>

export interface EvalRunListing
  extends Pick<Report, 'at' | 'target' | 'correct' | 'costUsd' | 'milliseconds' | 'stopped'> {
  evalRunId: string
  eval: string
  cases: number
}

export interface EvalListing {
  id: string
  target: string
  description?: string
  /** Newest first. */
  runs: EvalRunListing[]
}

export interface WrongFieldView {
  field: string
  expected?: Json
  got?: Json
  step?: string
  cause?: string
  evidence?: FieldSupport
}

export interface WrongCase {
  id: string
  name: string
  confidence?: number
  problem?: string
  fields: WrongFieldView[]
  document: DocumentLink
}

/** What a gate at `confidence` would have passed of the cases, and the share of those that were wrong. */
export interface CurvePoint {
  confidence: number
  passShare: number
  risk: number
}

export interface EvalRunView extends EvalRunListing, Pick<Report, 'fields' | 'variants'> {
  wrong: WrongCase[]
  curve: CurvePoint[]
}

export interface EvalComparison {
  run: EvalRunView
  against?: EvalRunView
  /** It lists cases by their ids, since two may share a name. */
  comparison?: Comparison
}
