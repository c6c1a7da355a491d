import TinyQueue from 'tinyqueue'
import { appendTo } from '../../base/index.js'
import { ResolvedType } from '../../pipeline/index.js'
import type { Link, Slot, Socket, Step, TypeGraph } from './type-graph.js'

/** A value that some agents can make from the inputs. */
export interface Value {
  type: ResolvedType
  /** The input's name, or the output slot of its `call`. */
  name: string
  call?: Call
  /** A bit for each input that went into it, and for each part of the goal that was served on the way. */
  covers: number
  cost: number
  mayBeMissing: boolean
}

export interface Call {
  step: Step
  wires: readonly Wire[]
}

type Offer = Link & { value: Value }
export type Wire = Offer & { slot: Slot }

/** What the words of a goal, and the agents' records, say of one agent. */
export interface Merit {
  /** The bits of the parts of the goal that it serves. */
  covers: number
  /** Scales its cost. */
  factor: number
}

export interface Quest {
  inputs: readonly Value[]
  target: Socket
  /** The bits that a plan should cover. */
  wanted: number
  merits: ReadonlyMap<string, Merit>
  /** A pipeline that the plan will replace, and so cannot use. */
  without: string
  /** How many ways to keep, to each type and in all. */
  breadth: number
}

export interface Chain {
  value: Value
  /** Its way into the type that is wanted. */
  link: Link
  /** With what it leaves unused. */
  cost: number
}

/** In steps: what is worth adding to use one more input, or to serve one more part of the goal. */
const UNCOVERED = 4
const MAY_BE_MISSING = 1
const SAME_VALUE_TWICE = 1
/** A chain that costs this much more than the best is no alternative to it. */
const SLACK = 2
const COMBINATIONS = 32
const PLAIN: Merit = { covers: 0, factor: 1 }

const bitCount = (bits: number): number => (bits === 0 ? 0 : 1 + bitCount(bits & (bits - 1)))

function hasCast({ value, link }: Chain): boolean {
  const behind = new Set([value])
  for (const { call } of behind) {
    if (call?.wires.some(({ isCast }) => isCast)) return true
    for (const wire of call?.wires ?? []) behind.add(wire.value)
  }
  return link.isCast === true
}

/** The chains of a search, after any that cover as much with no cast, however many steps that takes. */
export function provedFirst(chains: Chain[], graph: TypeGraph, quest: Quest): Chain[] {
  const casting = chains.filter(hasCast)
  if (casting.length === 0) return chains
  const strict: ConstructorParameters<typeof ChainSearch>[0] = {
    steps: graph.steps,
    candidates: (type) => graph.candidates(type),
    mayFit: graph.mayFit,
    link(type, socket) {
      const link = graph.link(type, socket)
      return link?.isCast ? undefined : link
    },
  }
  const proved =
    casting[0] === chains[0] ? new ChainSearch(strict, quest).run() : chains.filter((chain) => !hasCast(chain))
  const unserved = ({ value }: Chain): number => bitCount(quest.wanted & ~value.covers)
  return [...proved, ...casting].sort((a, b) => unserved(a) - unserved(b))
}

/**
 * Knuth's form of Dijkstra's search, for steps with several inputs: values are settled cheapest first, and an agent is
 * tried once each of its required slots has one. A type is settled apart for each set of bits that it covers.
 */
export class ChainSearch {
  /** Cheapest first. */
  readonly reached = new Map<ResolvedType, Value[]>()
  readonly offers = new Map<Socket, Offer[]>()
  /** Among equal costs, the value found first comes first, so that a plan is the same each time. */
  readonly #queue = new TinyQueue<{ value: Value; order: number }>(
    [],
    (a, b) => a.value.cost - b.value.cost || a.order - b.order,
  )
  #found = 0

  constructor(
    private readonly graph: Pick<TypeGraph, 'steps' | 'candidates' | 'link' | 'mayFit'>,
    private readonly quest: Quest,
  ) {}

  run(): Chain[] {
    const { inputs, target, wanted, breadth } = this.quest
    const inputBits = 2 ** inputs.length - 1
    for (const input of inputs) this.#queue.push({ value: input, order: this.#found++ })
    for (const step of this.graph.steps) if (!step.inputs.some(({ required }) => required)) this.#call(step, [])

    const chains: Chain[] = []
    for (let value = this.#queue.pop()?.value; value; value = this.#queue.pop()?.value) {
      if (value.cost > Math.min((chains[0]?.cost ?? Infinity) + SLACK, chains[2 * breadth]?.cost ?? Infinity)) break
      if (countCovering(this.reached.get(value.type), value.covers) >= this.#room(value)) continue
      appendTo(this.reached, value.type, value)
      const link =
        value.covers & inputBits && this.graph.mayFit(value.type, target)
          ? this.graph.link(value.type, target)
          : undefined
      if (link && !link.each) {
        chains.push({ value, link, cost: value.cost + link.cost + UNCOVERED * bitCount(wanted & ~value.covers) })
        chains.sort((a, b) => a.cost - b.cost)
      }
      for (const socket of this.graph.candidates(value.type)) this.#offer(socket, value)
    }
    return chains.filter(({ cost }) => cost <= (chains[0]?.cost ?? 0) + SLACK)
  }

  /** Alternatives are kept for values that use most of what there is to use. For the others, the best will do. */
  #room({ covers }: Value): number {
    const { wanted, breadth } = this.quest
    return bitCount(wanted & ~covers) <= 1 ? breadth : 1
  }

  #offer(socket: Socket, value: Value): void {
    const offers = this.offers.get(socket)
    const room = this.#room(value)
    const beats = (cost: number): boolean => {
      let rivals = 0
      for (const rival of offers ?? [])
        if (rival.value.covers === value.covers && rival.value.cost + rival.cost <= cost) rivals++
      return rivals < room
    }
    // Asked before the fit too, since most offers lose whatever it turns out to be.
    const link = beats(value.cost) ? this.graph.link(value.type, socket) : undefined
    if (!link || !beats(value.cost + link.cost)) return
    const offer = { ...link, value }
    appendTo(this.offers, socket, offer)
    for (const slot of socket.slots) {
      for (const wires of this.#combinations({ ...offer, slot })) this.#call(slot.agent, wires)
    }
  }

  /** The new wire, with the cheapest offer of each coverage at each of the agent's other slots. */
  #combinations(wire: Wire): Wire[][] {
    let combinations = [[wire]]
    for (const slot of wire.slot.agent.inputs) {
      if (slot === wire.slot) continue
      const best = new Map<number, Wire>()
      for (const offer of this.offers.get(slot.socket) ?? []) {
        const key = 2 * offer.value.covers + Number(offer.each)
        const rival = best.get(key)
        if (!rival || totalOf([offer]) < totalOf([rival])) best.set(key, { ...offer, slot })
      }
      combinations = combinations.flatMap((wires) => [
        ...(slot.required ? [] : [wires]),
        ...[...best.values()]
          .filter(({ each }) => !each || !wires.some((one) => one.each))
          .map((one) => [...wires, one]),
      ])
      if (combinations.length <= COMBINATIONS) continue
      const worth = (wires: Wire[]): number => totalOf(wires) - UNCOVERED * bitCount(coverageOf(wires))
      combinations = combinations.sort((a, b) => worth(a) - worth(b)).slice(0, COMBINATIONS)
    }
    return combinations
  }

  #call(step: Step, wires: readonly Wire[]): void {
    if (step.id === this.quest.without) return
    const merit = this.quest.merits.get(step.id) ?? PLAIN
    const covers = coverageOf(wires) | merit.covers
    const isEach = wires.some(({ each }) => each)
    const isUnsure = wires.some(({ value, slot }) => value.mayBeMissing && slot.required)
    const repeats = wires.length < 2 ? 0 : wires.length - new Set(wires.map(({ value }) => value)).size
    const cost = totalOf(wires) + step.cost * merit.factor + SAME_VALUE_TWICE * repeats
    const call = { step, wires }
    for (const { name, type, required } of step.outputs) {
      const value = {
        type: isEach ? ResolvedType.listOf([type]) : type,
        name,
        call,
        covers,
        cost: cost + (required ? 0 : MAY_BE_MISSING),
        mayBeMissing: isUnsure || !required,
      }
      if (countCovering(this.reached.get(value.type), covers) < this.#room(value))
        this.#queue.push({ value, order: this.#found++ })
    }
  }
}

function countCovering(values: readonly Value[] | undefined, covers: number): number {
  let count = 0
  for (const value of values ?? []) if (value.covers === covers) count++
  return count
}

const totalOf = (offers: readonly Offer[]): number =>
  offers.reduce((sum, { value, cost }) => sum + value.cost + cost, 0)
const coverageOf = (wires: readonly Wire[]): number => wires.reduce((bits, { value }) => bits | value.covers, 0)
