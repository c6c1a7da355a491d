import { pairHash, type Term } from './terms.js'

/** One agent's text in one field: the hashes of its words, pairs of words and fragments, sorted, with repeats. */
export interface Bag {
  features: Int32Array
  words: number
}

export function bagOf(passages: readonly (readonly Term[])[], withFragments: boolean): Bag {
  const features: number[] = []
  let words = 0
  for (const terms of passages) {
    let previous: Term | undefined
    for (const term of terms) {
      features.push(term.hash)
      if (previous) features.push(pairHash(previous, term))
      if (withFragments) for (const fragment of term.fragments) features.push(fragment)
      previous = term
    }
    words += terms.length
  }
  return { features: Int32Array.from(features).sort(), words }
}

/** At this many words, a text has half the chance of a stray match that a very long one has. */
const HALF_EXPOSED = 50
/** The highest few scores are the real matches, and say nothing of chance. */
const REAL_MATCHES = 3

const exposureOf = ({ words }: Bag): number => words / (words + HALF_EXPOSED)

/** BM25 over one field. Postings are grouped by hash in flat arrays, with all but the idf worked out ahead. */
export class Field {
  /** How likely each agent is to score by chance, given how much it says. The mean is 1. */
  readonly #exposure: Float32Array
  readonly #agentCount: number
  readonly #mask: number
  readonly #starts: Uint32Array
  readonly #hashes: Int32Array
  readonly #agents: Uint32Array
  readonly #impacts: Float32Array

  constructor(bags: readonly Bag[], { k1, b }: { k1: number; b: number }) {
    const sum = (size: (bag: Bag) => number): number => bags.reduce((total, bag) => total + size(bag), 0)
    const averageWords = sum(({ words }) => words) / sum(({ words }) => Math.sign(words))
    const mask = 2 ** Math.min(22, Math.ceil(Math.log2(sum(({ features }) => features.length) + 2))) - 1
    const starts = new Uint32Array(mask + 2)
    for (const { features } of bags) {
      for (let at = 0; at < features.length; at++) {
        const bucket = (features[at] ?? 0) & mask
        if (features[at] !== features[at + 1]) starts[bucket] = (starts[bucket] ?? 0) + 1
      }
    }
    for (let bucket = 1; bucket < starts.length; bucket++)
      starts[bucket] = (starts[bucket] ?? 0) + (starts[bucket - 1] ?? 0)

    const size = starts[mask + 1] ?? 0
    this.#hashes = new Int32Array(size)
    this.#agents = new Uint32Array(size)
    this.#impacts = new Float32Array(size)
    // Each bucket fills from its end, which leaves `starts` pointing at its start.
    for (const [agent, { features, words }] of bags.entries()) {
      const damping = k1 * (1 - b + (b * words) / averageWords)
      for (let at = 0, count = 1; at < features.length; at++, count++) {
        const hash = features[at] ?? 0
        if (hash === features[at + 1]) continue
        const place = (starts[hash & mask] ?? 0) - 1
        starts[hash & mask] = place
        this.#hashes[place] = hash
        this.#agents[place] = agent
        this.#impacts[place] = (count * (k1 + 1)) / (count + damping)
        count = 0
      }
    }
    const meanExposure = sum(exposureOf) / bags.length || 1
    this.#exposure = Float32Array.from(bags, (bag) => exposureOf(bag) / meanExposure)
    this.#agentCount = bags.length
    this.#mask = mask
    this.#starts = starts
  }

  /** Adds a feature's score to the agents that have it, and `mark` to their `tally`. Gives how many do. */
  score(hash: number, weight: number, scores: Float32Array, tally?: Float32Array, mark = 1): number {
    const hashes = this.#hashes
    const agents = this.#agents
    const impacts = this.#impacts
    const start = this.#starts[hash & this.#mask] ?? 0
    const end = this.#starts[(hash & this.#mask) + 1] ?? 0
    let holders = 0
    for (let at = start; at < end; at++) if (hashes[at] === hash) holders++
    const factor = weight * Math.log(1 + (this.#agentCount - holders + 0.5) / (holders + 0.5))
    for (let at = start; at < end; at++) {
      if (hashes[at] !== hash) continue
      const agent = agents[at] ?? 0
      scores[agent] = (scores[agent] ?? 0) + factor * (impacts[at] ?? 0)
      if (tally) tally[agent] = (tally[agent] ?? 0) + mark
    }
    return holders
  }

  /** Takes out the edge that a long text has by chance, so that a one-line tool can compete with a long manifest. */
  level(scores: Float32Array, share: number): void {
    const highest = new Float32Array(REAL_MATCHES)
    let others = 0
    for (let agent = 0; agent < scores.length; agent++) {
      const score = scores[agent] ?? 0
      const lowest = highest[0] ?? 0
      others += Math.min(score, lowest)
      if (score > lowest) highest.fill(score, 0, 1).sort()
    }
    const chance = (share * others) / scores.length
    for (let agent = 0; agent < scores.length; agent++)
      scores[agent] = (scores[agent] ?? 0) + chance * (1 - (this.#exposure[agent] ?? 0))
  }
}

export function bagHas({ features }: Bag, hash: number): boolean {
  let low = 0
  let high = features.length
  while (low < high) {
    const middle = (low + high) >> 1
    if ((features[middle] ?? 0) < hash) low = middle + 1
    else high = middle
  }
  return features[low] === hash
}
