import { groupBy } from '../../base/index.js'
import type { Profile } from '../capability.js'
import { type Bag, bagHas, bagOf, Field } from './field.js'
import { pairHash, type Term, termsOf } from './terms.js'

/** Past this, a body's words are not indexed. */
const BODY_CHARACTERS = 100_000

const HEAD_LEVELLING = 1.5
const BODY_LEVELLING = 2
/** A word that over this share of the agents use, and more than a few, is common. */
const COMMON = 0.15
const FEW_AGENTS = 10
const PAIR_WEIGHT = 0.3
const FRAGMENT_WEIGHT = 0.15
/** The share of a word's fragments that makes another word count as a form of it. */
const NEAR = 0.7
/** A word of four letters begins too many others: "sing" is no form of "single". */
const FEWEST_FRAGMENTS = 4

/** A query of more words is a sentence, whose words are whole. */
const KEYWORDS = 3
const BEGINNING_WEIGHT = 0.5
const COMPLETIONS = 100

/** An agent's text, cut into what is searched. Kept while the agent is unchanged. */
export interface Analysis {
  name: ReadonlySet<number>
  /** Its name, description, labels and examples: what it says that it is for. */
  head: Bag
  body: Bag
  /** The distinct words of its head. */
  words: readonly Term[]
}

export interface WordScores {
  head: Float32Array
  body: Float32Array
  /** How many of the query's words each agent has in its head, a near form included. */
  inHead: Float32Array
  inBody: Float32Array
  /** How many of them only begin a word of its head. */
  begun: Float32Array
  /** The query's distinct words. */
  terms: readonly Term[]
  /** Those that no agent uses. */
  unknown: readonly Term[]
  /** Those that few enough agents use to tell them apart. */
  telling: readonly Term[]
}

export function analyse({ name, description, labels, examples, body }: Profile): Analysis {
  const named = termsOf(name)
  // The name counts twice.
  const passages = [named, named, termsOf(description), termsOf(labels), ...examples.map(termsOf)]
  return {
    name: new Set(named.map(({ hash }) => hash)),
    words: [...new Set(passages.flat())],
    head: bagOf(passages, true),
    body: bagOf([termsOf(body.slice(0, BODY_CHARACTERS))], false),
  }
}

/** BM25 over words, neighbouring pairs and fragments of words. Each field has its own idf and length. */
export class WordIndex {
  /** How many words the agents' texts hold in all. */
  readonly size: number
  readonly #head: Field
  readonly #body: Field
  /** The heads' words, by their first two letters. Made for the first query of keywords. */
  #vocabulary: Map<string, Term[]> | undefined

  constructor(readonly analyses: readonly Analysis[]) {
    this.#head = new Field(
      analyses.map(({ head }) => head),
      { k1: 1.5, b: 0.4 },
    )
    this.#body = new Field(
      analyses.map(({ body }) => body),
      { k1: 2, b: 0.75 },
    )
    this.size = analyses.reduce((total, { head, body }) => total + head.words + body.words, 0)
  }

  score(words: readonly Term[]): WordScores {
    const column = (): Float32Array => new Float32Array(this.analyses.length)
    const [head, body, inHead, inBody, near] = [column(), column(), column(), column(), column()]
    const counted = new Map<number, { term: Term; count: number }>()
    for (const term of words) counted.set(term.hash, { term, count: (counted.get(term.hash)?.count ?? 0) + 1 })

    const begun = column()
    const unknown: Term[] = []
    const telling: Term[] = []
    for (const { term, count } of counted.values()) {
      const weight = Math.sqrt(count)
      const heads = this.#head.score(term.hash, weight, head, inHead)
      const bodies = this.#body.score(term.hash, weight, body, inBody)
      const tally = heads + bodies === 0 && term.fragments.length >= FEWEST_FRAGMENTS ? near.fill(0) : undefined
      for (const [at, fragment] of term.fragments.entries())
        this.#head.score(fragment, weight * FRAGMENT_WEIGHT, head, tally, markOf(at))
      const nearly = tally ? countNear(term, tally, inHead) : 0
      const beginning = counted.size <= KEYWORDS ? this.#scoreBeginning(term, { head, inHead, begun }, heads > 0) : 0
      if (heads + bodies + nearly + beginning === 0) unknown.push(term)
      else if (Math.max(heads, bodies) <= Math.max(FEW_AGENTS, COMMON * head.length)) telling.push(term)
    }
    for (const pair of new Set(words.slice(1).map((term, index) => pairHash(words[index] ?? term, term)))) {
      this.#head.score(pair, PAIR_WEIGHT, head)
      this.#body.score(pair, PAIR_WEIGHT, body)
    }
    this.#head.level(head, HEAD_LEVELLING)
    this.#body.level(body, BODY_LEVELLING)
    const terms = Array.from(counted.values(), ({ term }) => term)
    return { head, body, inHead, inBody, begun, unknown, telling, terms }
  }

  #wordsFrom(start: string): Term[] {
    if (!this.#vocabulary) {
      const all = new Set<Term>()
      for (const { words } of this.analyses) for (const term of words) all.add(term)
      this.#vocabulary = groupBy([...all], ({ word }) => word.slice(0, 2))
    }
    return this.#vocabulary.get(start) ?? []
  }

  /** Credits the agents with a word that this one begins, and gives how many. A word in its own right begins only names. */
  #scoreBeginning(term: Term, into: Pick<WordScores, 'head' | 'inHead' | 'begun'>, isWord: boolean): number {
    const longer = this.#wordsFrom(term.word.slice(0, 2))
      .filter((other) => begins(term, other))
      .sort((a, b) => a.word.length - b.word.length)
    const hashes = [...new Set(longer.map(({ hash }) => hash))].slice(0, COMPLETIONS)
    if (hashes.length === 0) return 0
    const scores = new Float32Array(this.analyses.length)
    for (const hash of hashes) this.#head.score(hash, BEGINNING_WEIGHT, scores)
    let count = 0
    for (let agent = 0; agent < scores.length; agent++) {
      const analysis = scores[agent] ? this.analyses[agent] : undefined
      if (!analysis || bagHas(analysis.head, term.hash)) continue
      if (isWord && !hashes.some((hash) => analysis.name.has(hash))) continue
      into.head[agent] = (into.head[agent] ?? 0) + (scores[agent] ?? 0)
      into.begun[agent] = (into.begun[agent] ?? 0) + 1
      if (isWord || !holdsNearly(analysis.head, term)) into.inHead[agent] = (into.inHead[agent] ?? 0) + 1
      count++
    }
    return count
  }
}

export const begins = (start: Term, other: Term): boolean =>
  other.hash !== start.hash && other.word.startsWith(start.word) && start.word.length > 1 && !/^\d+$/.test(start.word)

function isNear({ fragments }: Term, shared: number): boolean {
  return fragments.length >= FEWEST_FRAGMENTS && shared > NEAR * (fragments.length + 1)
}

/** Counts the word in `inHead` for each agent that shares enough of its fragments, and gives how many do. */
function countNear(term: Term, shared: Float32Array, inHead: Float32Array): number {
  let count = 0
  for (let agent = 0; agent < shared.length; agent++) {
    if (shared[agent] === 0 || !isNear(term, shared[agent] ?? 0)) continue
    inHead[agent] = (inHead[agent] ?? 0) + 1
    count++
  }
  return count
}

/** Forms of one word begin alike, so the first fragment counts twice. */
const markOf = (place: number): number => (place === 0 ? 2 : 1)

/** Whether a head holds a word that is nearly this one. */
export function holdsNearly(head: Bag, term: Term): boolean {
  return isNear(
    term,
    term.fragments.reduce((sum, fragment, at) => sum + (bagHas(head, fragment) ? markOf(at) : 0), 0),
  )
}
