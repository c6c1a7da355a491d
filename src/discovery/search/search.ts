import type { Diagnostic } from '../../base/index.js'
import { type Capability, isRunnable, type Profile } from '../capability.js'
import { type Explanation, explainMeaning, explainWords } from './explain.js'
import { type Filter, filtersOf } from './filters.js'
import type { MeaningScores } from '../meaning/meaning-index.js'
import type { DiscoveryQuery, Match, Method } from './query.js'
import type { Standing } from '../track-record/standing.js'
import { relevanceOf } from './relevance.js'
import type { DiscoverySettings } from '../settings.js'
import type { TypeFit } from '../type-fit.js'
import { termsOf } from '../words/terms.js'
import type { WordIndex, WordScores } from '../words/word-index.js'

const DEFAULT_TOP = 5
/** Beside the best match, one with less than this share of its relevance is noise. */
const NOISE = 0.2
/** How far a loose fit to the other parts of a query lowers the relevance of its words. */
const FIT_SHARE = 0.25

/** "Find agents that can …" says nothing of what they should do. */
const PREAMBLE =
  /^(?:(?:please )?(?:find|show|list|get|give|i need|i want|is there|which|what)(?: me)? )?(?:an? |the |all |any )?(?:agents?|tools?|skills?) (?:(?:that|which|who) (?:can )?|to |for |can )(?=\S)/i

export const withoutPreamble = (query: string): string => query.replace(PREAMBLE, '')

/** The index at one moment. The lists run in step. */
export interface Snapshot {
  agents: readonly Capability[]
  profiles: readonly Profile[]
  standings: readonly Standing[]
  words: WordIndex
  types: TypeFit
}

export interface Found {
  results: Match[]
  total_matches: number
  diagnostics: Diagnostic[]
}

export function search(
  snapshot: Snapshot,
  query: DiscoveryQuery,
  weights: DiscoverySettings['quality_weighting'],
  { meaning, among }: { meaning?: MeaningScores; among?: ReadonlySet<string> },
): Found {
  const { agents, standings } = snapshot
  const { filters, diagnostics } = filtersOf(query, agents, snapshot.types)
  const words = query.query ? snapshot.words.score(termsOf(withoutPreamble(query.query))) : undefined
  const relevance = words ? relevanceOf(snapshot.words, words, meaning) : unworded(snapshot, query)
  const named = query.query?.toLowerCase()

  let best = 0
  for (const [index, agent] of agents.entries()) {
    // Asking for an agent by its very name finds it, whatever words the name is made of.
    const isNamed = agent.agent_name.length === named?.length && agent.agent_name.toLowerCase() === named
    const worded = isNamed ? 1 : (relevance[index] ?? 0) * (named ? 0.99 : 1)
    const isGoodEnough = (standings[index]?.quality ?? 0) >= (query.min_quality ?? 0)
    const isWanted = (!(query.runnable || among) || isRunnable(agent)) && among?.has(agent.id) !== false
    const fit = worded > 0 && isGoodEnough && isWanted ? fitOf(agent, filters) : 0
    relevance[index] = fit === 0 ? 0 : worded * (words ? 1 - FIT_SHARE + FIT_SHARE * fit : fit)
    best = Math.max(best, relevance[index] ?? 0)
  }

  const qualityShare = weights.enabled ? weights.success_rate + weights.efficiency : 0
  const scores = relevance.map((value, index) => {
    if (value === 0 || (words && value < NOISE * best)) return 0
    const earned = weights.relevance_score * value + qualityShare * (standings[index]?.quality ?? 0)
    return earned / (weights.relevance_score + qualityShare)
  })
  const results = topOf(scores, query.top_k ?? DEFAULT_TOP).flatMap((index): Match[] => {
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
  return { results, total_matches: scores.reduce((count, score) => count + Math.sign(score), 0), diagnostics }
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
  const bar = scores.slice().sort().at(-count) ?? 0
  const places: number[] = []
  scores.forEach((score, index) => {
    if (score > 0 && score >= bar) places.push(index)
  })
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
  if (words && agent && profile && analysis) parts.push(['bm25', explainWords(words.terms, agent, profile, analysis)])
  if (!Number.isNaN(similarity)) parts.push(['embeddings', explainMeaning(similarity, meaning?.closest(index))])
  for (const { method, test } of filters) {
    const match = agent && test(agent)
    if (match) parts.push([method, { reasons: [match.reason], labels: [match.label] }])
  }
  const reasons = parts.flatMap(([, part]) => part.reasons)
  const { runs = 0, successes = 0 } = standings[index] ?? {}
  if (reasons.length === 0) reasons.push(words ? 'has that name' : 'has the quality asked for')
  if (runs > 0) reasons.push(`succeeded in ${successes} of ${runs} ${runs === 1 ? 'run' : 'runs'}`)
  return {
    match_explanation: `It ${reasons.join('; ')}.`,
    capabilities_matched: [...new Set(parts.flatMap(([, { labels }]) => labels))],
    methods: [...new Set(parts.map(([method]) => method))],
  }
}
