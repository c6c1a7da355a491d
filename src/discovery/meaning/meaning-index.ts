import {
  type Diagnostic,
  diagnosticsOf,
  infoDiagnostic,
  messageOf,
  SlotwiseError,
  warningDiagnostic,
} from '../../base/index.js'
import type { Profile } from '../capability.js'
import type { Embedder, OnProgress } from './embedder.js'
import { PARTS, type Passage, passagesOf } from './passages.js'
import { keyOf, VectorStore } from './vector-store.js'
import { blend, cosine, quantize, type Vector } from './vectors.js'

const BODY_WEIGHT = 1
const EXAMPLE_WEIGHT = 0.5
const BEST_SHARE = 0.5
/** A name alone says too little to show that an agent is meant, and helps to order those that are. */
const NAME_WEIGHT = 0.2
/** How many agents, the nearest as a whole, are then compared passage by passage. */
const CLOSELY_READ = 300
const REMEMBERED_QUERIES = 1000

type Keyed = Passage & { key: string }

/** An agent's vectors, as far as they are made. */
interface Embedded {
  passages: readonly Keyed[]
  found: { passage: Passage; vector: Vector }[]
  whole?: Vector
  isStale: boolean
}

export interface MeaningScores {
  /** About a cosine; NaN for an agent that is not embedded. */
  similarity: Float32Array
  /** The same, with the likeness to its name added. */
  ranking: Float32Array
  closest(agent: number): Passage | undefined
}

/** The agents' embeddings. They are made in the background, descriptions first, and used as they arrive. */
export class MeaningIndex {
  /** Why embedding stopped, or what could not be stored. */
  diagnostics: Diagnostic[] = []
  /** Passages that are still to be embedded. */
  pending = 0
  readonly #store: VectorStore
  readonly #known = new WeakMap<Profile, Embedded>()
  readonly #queries = new Map<string, Vector>()
  #agents: Embedded[] = []
  #work: Promise<void> = Promise.resolve()
  #round = 0
  /** Queries go first: while one is being embedded, the background work waits. */
  #asking: Promise<unknown> = Promise.resolve()

  constructor(
    readonly embedder: Embedder,
    folder: string | undefined,
    private readonly onProgress?: OnProgress,
  ) {
    this.#store = new VectorStore(embedder.id, folder)
  }

  /** Whether enough is embedded to rank by: every description. */
  get #isUsable(): boolean {
    return this.#agents.every(
      ({ passages: [first], found }) => !first || found.length > 0 || this.#store.get(first.key),
    )
  }

  /** Replaces the agents, and starts on the texts that have no vector. */
  update(profiles: readonly Profile[], force = false): void {
    this.#agents = profiles.map((profile) => this.#embeddedOf(profile))
    const wanted = new Set<string>()
    const missing = new Map<string, { text: string; holders: Embedded[] }>()
    for (const part of PARTS) {
      for (const agent of this.#agents) {
        for (const { key, text, gist = text } of agent.passages.filter((passage) => passage.part === part)) {
          wanted.add(key)
          if (!force && this.#store.get(key)) continue
          if (!missing.has(key)) missing.set(key, { text: gist, holders: [] })
          missing.get(key)?.holders.push(agent)
        }
      }
    }
    this.diagnostics = []
    this.pending = missing.size
    this.#storing(() => this.#store.retain(wanted))
    const round = ++this.#round
    this.#work = this.#work.then(() => this.#embedAll([...missing], round))
  }

  /** Resolves once all is embedded, or embedding has failed. */
  async settled(): Promise<void> {
    for (let awaited: Promise<void> | undefined; awaited !== this.#work; await awaited) awaited = this.#work
  }

  stop(): void {
    this.#round++
  }

  /** Undefined where the query must be ranked by words alone. Whatever falls short is added to `diagnostics`. */
  async vectorFor(query: string, diagnostics: Diagnostic[]): Promise<Vector | undefined> {
    const { embedder, pending } = this
    const byWords = (why: string): undefined =>
      void diagnostics.push(infoDiagnostic('discovery/words-only', `Ranked by words alone: ${why}.`))
    diagnostics.push(...this.diagnostics)
    if (embedder.reads?.(query) === false) return byWords(`${embedder.id} cannot read this script`)
    if (!this.#isUsable) return byWords(`${pending} passages are not embedded yet`)
    try {
      const vector = await this.#embedQuery(query)
      if (pending > 0)
        diagnostics.push(infoDiagnostic('discovery/partial', `${pending} passages are not embedded yet.`))
      return vector
    } catch (thrown) {
      diagnostics.push(...embeddingFault(thrown))
      return byWords('the query could not be embedded')
    }
  }

  async #embedQuery(query: string): Promise<Vector> {
    const known = this.#queries.get(query)
    if (known) return known
    const asking = this.#embed([query])
    this.#asking = asking.catch(() => {})
    const [vector = quantize([])] = await asking
    const stored = this.#agents.find(({ whole }) => whole)?.whole
    if (stored && stored.values.length !== vector.values.length) throw resized(this.embedder)
    if (this.#queries.size >= REMEMBERED_QUERIES) this.#queries.clear()
    this.#queries.set(query, vector)
    return vector
  }

  /** Half the likeness to an agent as a whole, and half that to its closest passage. */
  score(query: Vector): MeaningScores {
    const agents = this.#agents
    const wholes = Float32Array.from(agents, (agent) => {
      if (agent.isStale) this.#gather(agent)
      return agent.whole ? cosine(query, agent.whole) : Number.NaN
    })
    const bar =
      wholes
        .filter((value) => !Number.isNaN(value))
        .sort()
        .at(-CLOSELY_READ) ?? -1
    const closest = new Map<number, Passage>()
    const names = wholes.slice()
    const similarity = wholes.map((whole, index) => {
      if (!(whole >= bar) || (whole === bar && closest.size >= CLOSELY_READ)) return whole
      let best = -1
      for (const { passage, vector } of agents[index]?.found ?? []) {
        const likeness = cosine(query, vector)
        if (passage.part === 'name') names[index] = likeness
        else if (likeness > best) {
          closest.set(index, passage)
          best = likeness
        }
      }
      return (1 - BEST_SHARE) * whole + BEST_SHARE * best
    })
    const ranking = similarity.map((likeness, index) => likeness + NAME_WEIGHT * (names[index] ?? 0))
    return { similarity, ranking, closest: (agent) => closest.get(agent) }
  }

  #embeddedOf(profile: Profile): Embedded {
    let embedded = this.#known.get(profile)
    if (!embedded) {
      const passages = passagesOf(profile)
        .filter(({ text }) => this.embedder.reads?.(text) ?? true)
        .map((passage) => ({ ...passage, key: keyOf(passage.gist ?? passage.text) }))
      embedded = { passages, found: [], isStale: true }
      this.#gather(embedded)
      this.#known.set(profile, embedded)
    }
    return embedded
  }

  #gather(agent: Embedded): void {
    agent.isStale = false
    agent.found = agent.passages.flatMap((passage) => {
      const vector = this.#store.get(passage.key)
      return vector ? [{ passage, vector }] : []
    })
    const of = (part: Passage['part']): Vector[] =>
      agent.found.filter(({ passage }) => passage.part === part).map(({ vector }) => vector)
    const together = (vectors: Vector[], weight: number): [Vector, number][] =>
      vectors.length > 0 ? [[blend(vectors.map((vector) => [vector, 1])), weight]] : []
    const parts = [
      ...together(of('description'), 1),
      ...together(of('body'), BODY_WEIGHT),
      ...of('example').map((vector): [Vector, number] => [vector, EXAMPLE_WEIGHT]),
    ]
    agent.whole = parts.length > 0 ? blend(parts) : undefined
  }

  async #embedAll(missing: [string, { text: string; holders: Embedded[] }][], round: number): Promise<void> {
    const { batchSize = 1, id: subject } = this.embedder
    try {
      for (let done = 0; done < missing.length && round === this.#round; ) {
        await this.#asking
        const batch = missing.slice(done, done + batchSize)
        const vectors = await this.#embed(batch.map(([, { text }]) => text))
        this.#storing(() => this.#store.add(batch.map(([key], at) => [key, vectors[at] ?? quantize([])])))
        for (const [, { holders }] of batch) for (const agent of holders) agent.isStale = true
        done += batch.length
        if (round === this.#round) this.pending = missing.length - done
        this.onProgress?.({ task: 'embed', subject, done, total: missing.length })
      }
      for (const agent of this.#agents) if (agent.isStale) this.#gather(agent)
    } catch (thrown) {
      if (round === this.#round) this.diagnostics.push(...embeddingFault(thrown))
    }
  }

  async #embed(texts: readonly string[]): Promise<Vector[]> {
    const vectors = await this.embedder.embed(texts)
    if (vectors.length === texts.length && vectors.every(({ length }) => length > 0)) return vectors.map(quantize)
    throw new SlotwiseError('discovery/model', `${this.embedder.id} did not give one vector for each text.`)
  }

  #storing(write: () => void): void {
    try {
      write()
    } catch (thrown) {
      if (this.diagnostics.length === 0)
        this.diagnostics.push(warningDiagnostic('discovery/not-saved', messageOf(thrown)))
    }
  }
}

function embeddingFault(thrown: unknown): Diagnostic[] {
  return diagnosticsOf(thrown, 'discovery/model').map((found) => ({ ...found, severity: 'warning' }))
}

function resized({ id }: Embedder): SlotwiseError {
  return new SlotwiseError('discovery/model', `${id} now gives vectors of another size than those stored.`, {
    hint: 'Run: slotwise agent index --force',
  })
}
