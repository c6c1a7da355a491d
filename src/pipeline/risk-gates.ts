import type { Diagnostic, JsonObject } from '../base/index.js'
import type { Evidence, QualityMetadata } from '../define/index.js'
import type { Plan } from './plan.js'

/** One task of a step with `gate: { risk }`. */
export interface GatePlace {
  plan: Plan
  step: string
  runId: string
  task: string
}

export interface GateItem extends GatePlace {
  /** Which agent of the step gave the outputs, from 0. */
  agent: number
  outputs: Record<string, { quality?: QualityMetadata; evidence?: Evidence }>
  /** Why its confidence is not one that a certificate has measured. */
  obstacle?: string
  /** Set in an eval, which draws no audits. */
  isMeasuring?: boolean
}

export interface GateVerdict {
  holds: boolean
  reason?: string
  /** Why a person gets to see the item. On one that holds, it asks for an audit. */
  sampled?: 'all' | 'random' | 'passed' | 'doubtful'
  notice?: Diagnostic
}

/** Knows a project's certificates. Handed in, since this layer reads no files. */
export interface RiskGates {
  test(item: GateItem): Promise<GateVerdict>
  /** Told how a review ended. `right` is undefined for a rejection. */
  reviewed(place: GatePlace, given: JsonObject, right: JsonObject | undefined): Promise<void>
  /** Those that are in force. */
  thresholdsOf(plan: Plan, step: string): Promise<unknown>
}
