import { z } from 'zod'
import { type Capability, isRunnable } from '../capability.js'
import { placeOf } from '../indexing/roster.js'
import type { QueryLogLine } from '../storage/query-log.js'
import type { RunDigest } from './runs.js'
import { addTally, emptyTally, type Tally } from './standing.js'

/** An agent's latest requests are its examples. */
const KEPT_REQUESTS = 50
/** A run this soon after a search, of an agent that the search listed, was made for that request. */
const FOLLOW_UP_MS = 10 * 60_000

/** What a caller reports. */
export const OutcomeSchema = z.strictObject({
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

/** A line of `outcomes.jsonl`. */
export const OutcomeLineSchema = z.object({
  version: z.literal(1),
  timestamp: z.string(),
  agent_name: z.string(),
  manifest_path: z.string(),
  server: z.string().optional(),
  success: z.boolean(),
  request: z.string().optional(),
  tokens: z.number().min(0).optional(),
  /** The stored run that it tells of, which is then not counted twice. */
  run_id: z.string().optional(),
})

export type OutcomeLine = z.infer<typeof OutcomeLineSchema>

export interface History {
  tally: Tally
  /** Requests that it served well, newest first. */
  served: string[]
}

/** For each agent, what its runs and reported outcomes add up to. */
export function historiesOf(
  agents: readonly Capability[],
  runs: readonly RunDigest[],
  outcomes: readonly OutcomeLine[],
): History[] {
  const byPlace = new Map<string, History>()
  const byId = new Map<string, History>()
  const byDisplayName = new Map<string, History>()
  const runnable = new Map<string, History>()
  const histories = agents.map((agent): History => {
    const history = { tally: emptyTally(), served: [] }
    byPlace.set(placeOf(agent), history)
    byId.set(agent.id, history)
    if (agent.kind === 'agent' && agent.display_name) byDisplayName.set(agent.display_name, history)
    if (isRunnable(agent)) runnable.set(agent.id, history)
    return history
  })
  for (const run of runs) for (const [id, tally] of run.agents) addTally(runnable.get(id)?.tally ?? emptyTally(), tally)

  const counted = new Set(runs.map(({ runId }) => runId))
  const judged = new Map<History, Set<string>>()
  for (const outcome of outcomes.toReversed()) {
    const { success, request, tokens = 0, run_id } = outcome
    // By its name where its file has moved, or it has been imported.
    const history =
      byPlace.get(placeOf(outcome)) ?? byId.get(outcome.agent_name) ?? byDisplayName.get(outcome.agent_name)
    if (!history) continue
    if (run_id === undefined || !counted.has(run_id))
      addTally(history.tally, { runs: 1, successes: Number(success), tokens, metered: Math.sign(tokens) })
    const seen = judged.get(history) ?? new Set()
    // The latest word on a request stands, so a failure takes an example back.
    if (request && success && !seen.has(request) && history.served.length < KEPT_REQUESTS) history.served.push(request)
    if (request) judged.set(history, seen.add(request))
  }
  return histories
}

/** The requests that completed runs were made for, as the query log shows. */
export function followUps(
  runs: readonly RunDigest[],
  queries: readonly QueryLogLine[],
): { run: RunDigest; request: string }[] {
  return runs.flatMap((run) => {
    const asked = run.completed ? queries.findLast(({ timestamp }) => timestamp <= run.startedAt) : undefined
    const request = asked?.query.query
    if (!asked || !request || !asked.results.includes(run.target)) return []
    return Date.parse(run.startedAt) - Date.parse(asked.timestamp) <= FOLLOW_UP_MS ? [{ run, request }] : []
  })
}
