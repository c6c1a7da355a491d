import { counted, type Diagnostic } from '../../base/index.js'
import { type Capability, isRunnable } from '../capability.js'
import type { Snapshot } from '../indexing/snapshot.js'
import type { MeaningScores } from '../meaning/meaning-index.js'
import type { DiscoverySettings } from '../settings.js'
import { termsOf } from '../words/terms.js'
import type { WordScores } from '../words/word-index.js'
import { type Explanation, explainMeaning, explainWords } from './explain.js'
import { type Filter, filtersOf } from './filters.js'
import type { DiscoveryQuery, Match, Method } from './query.js'
import { relevanceOf } from './relevance.js'

const DEFAULT_TOP = 5
/** Beside the best match, one with less than this share of its relevance is noise. */
const NOISE = 0.2
/** How far a loose fit to the other parts of a query lowers the relevance of its words. */
const FIT_SHARE = 0.25

/** "Find agents that can …" says nothing of what they should do. */
const PREAMBLE =
  /^(?:(?:please )?(?:find|show|list|get|give|i need|i want|is there|which|what)(?: me)? )?(?:an? |the |all |any )?(?:agents?|tools?|skills?) (?:(?:that|which|who) (?:can )?|to |for |can )(?=\S)/i

export const withoutPreamble = (query: string): string => query.replace(PREAMBLE, '')

interface Ranking {
  results: Match[]
  total_matches: number
  diagnostics: Diagnostic[]
}

export function rank(
  snapshot: Snapshot,
  query: DiscoveryQuery,
  weights: DiscoverySettings['quality_weighting'],
  { meaning, among }: { meaning?: MeaningScores; among?: ReadonlySet<string> },
): Ranking {
  const { agents, standings, qualities } = snapshot
  const { filters, diagnostics } = filtersOf(query, agents, snapshot.types)
  const words = query.query ? snapshot.words.score(termsOf(withoutPreamble(query.query))) : undefined
  const relevance = words ? relevanceOf(snapshot.words, words, meaning) : unworded(snapshot, query)
  const { min_quality = 0, runnable, top_k = DEFAULT_TOP } = query
  // Asking for an agent by its very name finds it, whatever words the name is made of.
  const named = query.query ? snapshot.byName.get(query.query.toLowerCase()) : undefined
  const fitAt = (index: number): number => {
    const agent = agents[index]
    const isWanted = agent && (!(runnable || among) || isRunnable(agent)) && among?.has(agent.id) !== false
    return isWanted ? fitOf(agent, filters) : 0
  }
  const isFiltered = filters.length > 0 || runnable || among
  const best = narrow(
    relevance,
    qualities,
    min_quality,
    words !== undefined,
    named ?? [],
    isFiltered ? fitAt : undefined,
  )
  const scores = weigh(relevance, qualities, weights, words ? NOISE * best : 0)
  const results = topOf(scores, top_k).flatMap((index): Match[] => {
    const [agent, standing] = [agents[index], standings[index]]
    if (!agent || !standing) return []
    const { agent_name, id, kind, description, manifest_path, server } = agent
    return [
      {
        agent_name,
        relevance_score: rounded(relevance[index]),
        quality_score: rounded(standing.quality),
        score: rounded(scores[index]),
        ...explain(snapshot, index, filters, words, meaning),
        id,
        kind,
        description,
        manifest_path,
        ...(server !== undefined && { server }),
      },
    ]
  })
  return { results, total_matches: countMatches(scores), diagnostics }
}

/**
 * Lowers each relevance by the agent's fit to the rest of the query, in place, and gives the highest.
 * This and `weigh` run over every agent, so they read columns of numbers, and an agent's record only through `fitAt`.
 */
function narrow(
  relevance: Float32Array,
  qualities: Float64Array,
  leastQuality: number,
  hasWords: boolean,
  named: readonly number[],
  fitAt?: (index: number) => number,
): number {
  let best = 0
  for (let index = 0, next = 0; index < relevance.length; index++) {
    const isNamed = next < named.length && named[next] === index
    if (isNamed) next++
    const worded = isNamed ? 1 : (relevance[index] ?? 0) * (hasWords ? 0.99 : 1)
    const fit = worded > 0 && (qualities[index] ?? 0) >= leastQuality ? (fitAt?.(index) ?? 1) : 0
    relevance[index] = fit === 0 ? 0 : worded * (hasWords ? 1 - FIT_SHARE + FIT_SHARE * fit : fit)
    best = Math.max(best, relevance[index] ?? 0)
  }
  return best
}

/** Relevance and quality together, for the agents whose relevance reaches `floor`. */
function weigh(
  relevance: Float32Array,
  qualities: Float64Array,
  { enabled, relevance_score, success_rate, efficiency }: DiscoverySettings['quality_weighting'],
  floor: number,
): Float32Array {
  const qualityShare = enabled ? success_rate + efficiency : 0
  const scores = new Float32Array(relevance.length)
  for (let index = 0; index < scores.length; index++) {
    const value = relevance[index] ?? 0
    if (value === 0 || value < floor) continue
    scores[index] =
      (relevance_score * value + qualityShare * (qualities[index] ?? 0)) / (relevance_score + qualityShare)
  }
  return scores
}

function countMatches(scores: Float32Array): number {
  let count = 0
  for (let index = 0; index < scores.length; index++) if (scores[index] !== 0) count++
  return count
}

/** Among agents that meet a domain or an operation equally, those that say most about it come first. */
function unworded({ words, agents }: Snapshot, { domain = '', operation = '' }: DiscoveryQuery): Float32Array {
  const terms = termsOf(`${domain} ${operation}`)
  if (terms.length === 0) return new Float32Array(agents.length).fill(1)
  const { head } = words.score(terms)
  const best = head.reduce((most, score) => Math.max(most, score), 0)
  return head.map((score) => (best > 0 ? 0.9 + (0.1 * score) / best : 1))
}

function fitOf(agent: Capability, filters: readonly Filter[]): number {
  let sum = 0
  for (const { test } of filters) {
    const match = test(agent)
    if (!match) return 0
    sum += match.score
  }
  return filters.length > 0 ? sum / filters.length : 1
}

/** The places of the highest scores above 0, the earlier first among equals. */
function topOf(scores: Float32Array, count: number): number[] {
  let places: number[] = []
  let bar = 0
  for (let index = 0; index < scores.length; index++) {
    if (!((scores[index] ?? 0) > bar) || places.push(index) < 2 * count) continue
    places = bestOf(places, scores, count)
    bar = scores[places.at(-1) ?? 0] ?? 0
  }
  return bestOf(places, scores, count)
}

function bestOf(places: number[], scores: Float32Array, count: number): number[] {
  return places.sort((a, b) => (scores[b] ?? 0) - (scores[a] ?? 0)).slice(0, count)
}

const rounded = (score = 0): number => Math.min(1, Math.round(score * 1e4) / 1e4)

function explain(
  { agents, profiles, standings, words: { analyses } }: Snapshot,
  index: number,
  filters: readonly Filter[],
  words: WordScores | undefined,
  meaning: MeaningScores | undefined,
): Pick<Match, 'match_explanation' | 'capabilities_matched' | 'methods'> {
  const [agent, profile, analysis] = [agents[index], profiles[index], analyses[index]]
  const similarity = meaning?.similarity[index] ?? Number.NaN
  const parts: [Method, Explanation][] = []
  if (words && agent && profile && analysis)
    parts.push(['bm25', explainWords(words.terms, agent, profile, analysis, !!words.begun[index])])
  if (!Number.isNaN(similarity)) parts.push(['embeddings', explainMeaning(similarity, meaning?.closest(index))])
  for (const { method, test } of filters) {
    const match = agent && test(agent)
    if (match) parts.push([method, { reasons: [match.reason], labels: [match.label] }])
  }
  const reasons = parts.flatMap(([, part]) => part.reasons)
  const { runs = 0, successes = 0 } = standings[index] ?? {}
  if (reasons.length === 0) reasons.push(words ? 'has that name' : 'has the quality asked for')
  if (runs > 0) reasons.push(`succeeded in ${successes} of ${counted(runs, 'run')}`)
  return {
    match_explanation: `It ${reasons.join('; ')}.`,
    capabilities_matched: [...new Set(parts.flatMap(([, { labels }]) => labels))],
    methods: [...new Set(parts.map(([method]) => method))],
  }
}
