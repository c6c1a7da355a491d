import { type Diagnostic, warningDiagnostic } from '../../base/index.js'
import type { CapabilityIndex } from '../capability-index.js'
import { PRESUMED_SUCCESS } from '../track-record/standing.js'
import type { Merit } from './chains.js'

const PARTS = 4
const CANDIDATES = 200
/** An agent serves a part of a goal if it is about as relevant to it as the best one. */
const SERVES = 0.75
/** How much cheaper the most relevant agent is than one that has nothing to do with the goal. */
const DISCOUNT = 0.4

export interface Goal {
  /** Those that some agent serves, in order. */
  parts: string[]
  merits: Map<string, Merit>
  diagnostics: Diagnostic[]
}

/**
 * Cuts a goal at "and", "then" and commas, and finds the agents for each part. Its bits begin at `firstBit`.
 * With or without a goal, an agent with a poor record costs more.
 */
export async function weighGoal(index: CapabilityIndex, goal: string | undefined, firstBit: number): Promise<Goal> {
  const merits = new Map<string, Merit>()
  const [parts, diagnostics]: [string[], Diagnostic[]] = [[], []]
  const clauses = goal?.split(/[,;，；]|\b(?:and|then)\b|然后/i).flatMap((clause) => clause.trim() || []) ?? []
  const rest = clauses.splice(PARTS - 1).join(', ')
  for (const query of rest ? [...clauses, rest] : clauses) {
    const answer = await index.discover({ query, runnable: true, top_k: CANDIDATES })
    const found = answer.results
    const best = Math.max(...found.map(({ relevance_score }) => relevance_score))
    diagnostics.push(...answer.diagnostics)
    if (found.length === 0) diagnostics.push(warningDiagnostic('plan/goal-unmet', `No agent matches "${query}".`))
    const bit = 2 ** (firstBit + parts.length)
    for (const { id, relevance_score } of found) {
      const { covers = 0, factor = 1 } = merits.get(id) ?? {}
      const share = relevance_score / best
      merits.set(id, { covers: covers | (share >= SERVES ? bit : 0), factor: Math.min(factor, 1 - DISCOUNT * share) })
    }
    if (found.length > 0) parts.push(query)
  }
  for (const [id, { runs, success_rate }] of await index.standings()) {
    const { covers = 0, factor = 1 } = merits.get(id) ?? {}
    if (runs > 0) merits.set(id, { covers, factor: factor * (1 + PRESUMED_SUCCESS - success_rate) })
  }
  return { parts, merits, diagnostics }
}
