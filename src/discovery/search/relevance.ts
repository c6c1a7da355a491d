import type { MeaningScores } from '../meaning/meaning-index.js'
import { bagHas } from '../words/field.js'
import { holdsNearly, type WordIndex, type WordScores } from '../words/word-index.js'

/** Beside the model's score, in standard deviations of each. */
const HEAD_SHARE = 0.25
const BODY_SHARE = 0.5
/** Below this likeness, shared words are chance. Above the next, no shared word is needed. */
const UNRELATED = 0.15
const RELATED = 0.25
/** A collection with this many words knows most words of its own field. */
const RICH_COLLECTION = 20_000
const FOREIGN = 0.25

/** For each agent, from 0 to 1. It is 0 where there is no real sign that the agent is meant. */
export function relevanceOf(index: WordIndex, words: WordScores, meaning?: MeaningScores): Float32Array {
  const { head, body, inHead, inBody, terms } = words
  const byWords = wordEvidence(index, words)
  const scores = meaning ? fuse(words, meaning.ranking) : sumOf(head, body)
  let best = 0
  for (let agent = 0; agent < scores.length; agent++) {
    const similarity = meaning?.similarity[agent] ?? Number.NaN
    // Half a word means nothing to a model.
    const isRefuted = similarity < UNRELATED && !words.begun[agent]
    const isMeant = similarity >= RELATED || (!isRefuted && byWords(agent))
    scores[agent] = isMeant ? Math.max(scores[agent] ?? 0, 1e-6) : 0
    if ((scores[agent] ?? 0) > (scores[best] ?? 0)) best = agent
  }
  // The best agent gets from a half to 1, by how much of the request it answers to; the rest are measured by it.
  const covered = Math.max(inHead[best] ?? 0, (inBody[best] ?? 0) / 2) / Math.min(terms.length || 1, 8)
  const strength = Math.min(1, Math.max(covered, (meaning?.similarity[best] || 0) / 0.7))
  const scale = (0.5 + strength / 2) / (scores[best] || 1)
  for (let agent = 0; agent < scores.length; agent++) scores[agent] = (scores[agent] ?? 0) * scale
  return scores
}

function sumOf(first: Float32Array, second: Float32Array): Float32Array {
  const sums = new Float32Array(first.length)
  for (let at = 0; at < sums.length; at++) sums[at] = (first[at] ?? 0) + (second[at] ?? 0)
  return sums
}

function wordEvidence(index: WordIndex, words: WordScores): (agent: number) => boolean {
  const { inHead, inBody, terms, unknown, telling } = words
  const enoughInBody = Math.min(4, Math.floor(terms.length / 2) + 1)
  // Where most of a field's words are known, a request with a fair share of others is likely from another field.
  const isForeign = index.size >= RICH_COLLECTION && terms.length >= 3 && unknown.length >= FOREIGN * terms.length
  const isMostlyKnown = unknown.length * 2 < terms.length
  if (isMostlyKnown && !isForeign) return (agent) => (inHead[agent] ?? 0) > 0 || (inBody[agent] ?? 0) >= enoughInBody

  // One word is then a sign only where the agent is named by it. Among many unknown words, a common one never is.
  const naming = unknown.length === 1 ? terms : telling
  return (agent) => {
    const analysis = inHead[agent] ? index.analyses[agent] : undefined
    if (!analysis) return false
    if (naming.some(({ hash }) => analysis.name.has(hash))) return true
    if (isMostlyKnown) return Math.max(inHead[agent] ?? 0, inBody[agent] ?? 0) > 1
    const stated = telling.filter((term) => bagHas(analysis.head, term.hash) || holdsNearly(analysis.head, term))
    return stated.length > Number(isForeign)
  }
}

/** By score, since ranks would hide how far ahead an agent is. Each is in units of its own spread. */
function fuse({ head, body }: WordScores, similarity: Float32Array): Float32Array {
  const [alike, heads, bodies] = [spreadOf(similarity, 0.05), spreadOf(head, 0), spreadOf(body, 0)]
  const floor = Math.min(alike.mean, UNRELATED)
  return similarity.map((likeness, agent) => {
    const stated = (head[agent] ?? 0) / heads.deviation
    // Where the model cannot read an agent, its words speak for both.
    const meant = Number.isNaN(likeness) ? stated / 2 : (likeness - floor) / alike.deviation
    return meant + HEAD_SHARE * stated + (BODY_SHARE * (body[agent] ?? 0)) / bodies.deviation
  })
}

function spreadOf(values: Float32Array, least: number): { mean: number; deviation: number } {
  let [count, sum, squares] = [0, 0, 0]
  for (const value of values) {
    if (Number.isNaN(value)) continue
    count++
    sum += value
    squares += value * value
  }
  const mean = sum / count || 0
  // Agents that all score much the same differ by noise, which must not be magnified.
  const deviation = Math.max(Math.sqrt(Math.max(0, squares / count - mean * mean)) || 0, least || mean / 4)
  return { mean, deviation: deviation || 1 }
}
