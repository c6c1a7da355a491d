// The ways from the root of a schema down to the positions that matter. Where every definition refers to others, each
// root reaches all of them, so routes are spread upwards, once from each target, and never searched for from each root.
import { appendTo } from '../../../base/index.js'
import type { Position } from './positions.js'

/** A position with the shortest way to it from a root. */
export interface Visit {
  position: Position
  /** The member of the parent that it is. */
  name: string
  parent: Visit | undefined
}

interface Stop {
  position: Position
  down: Link[]
  up: Link[]
  /** The first step towards each target that lies below. */
  steps: Map<Stop, Step>
}

interface Link {
  from: Stop
  to: Stop
  name: string
  /** Its place among the members of `from`. Of two ways of one length, the earlier is taken. */
  rank: number
}

interface Step {
  distance: number
  link?: Link
  /** Set once it is known that too many ways lead on from here, as they then do from all above. */
  isCrowded?: boolean
}

const MAX_STEPS = 100

export class Routes {
  readonly #stops = new Map<Position, Stop>()

  constructor(
    private readonly isTarget: (position: Position) => boolean,
    private readonly childrenOf: (position: Position) => Iterable<[string, Position]> = ({ children }) => children,
  ) {}

  /** The targets under a root, nearest first. */
  from(root: Position): Visit[] {
    const start = this.#stopAt(root)
    return [...start.steps.keys()]
      .filter(({ position }) => this.isTarget(position))
      .map((target) => linksTo(start, target))
      .sort(nearestFirst)
      .map((links) => visitAlong(root, links))
  }

  /** The way to any position under a root. */
  to(root: Position, position: Position): Visit {
    return visitAlong(root, linksTo(this.#stopAt(root), this.#aimAt(position)))
  }

  /**
   * Every path to the member `rest` of a position. A path that runs into a recursion ends there, and so stands for all
   * below it. Where there are too many, the empty path stands for them.
   */
  allPaths(root: Position, position: Position, rest: readonly string[]): string[][] {
    const [start, target] = [this.#stopAt(root), this.#aimAt(position)]
    const waysIn = waysBetween(start, target)
    if (waysIn === undefined) return [[]]
    const paths: string[][] = []
    let steps = 0
    const climb = (stop: Stop, tail: string[], trail: readonly Stop[], isPastLoop: boolean): void => {
      if (++steps > MAX_STEPS) return
      const again = trail.indexOf(stop)
      if (again >= 0) {
        if (!isPastLoop) climb(stop, tail.slice(0, trail.length - again), [], true)
        return
      }
      if (stop === start) paths.push(tail)
      for (const { from, name } of waysIn.get(stop) ?? []) {
        if (steps <= MAX_STEPS) climb(from, [name, ...tail], [...trail, stop], isPastLoop)
      }
    }
    climb(target, [...rest], [], false)
    return steps > MAX_STEPS ? [[]] : paths
  }

  #aimAt(position: Position): Stop {
    const target = this.#stopAt(position)
    if (!target.steps.has(target)) spread(target, [[target, { distance: 0 }]])
    return target
  }

  /** Takes in what a position adds to the known ones, none of which can lead to it. */
  #stopAt(root: Position): Stop {
    const fresh: Stop[] = []
    const stopOf = (position: Position): Stop => {
      const known = this.#stops.get(position)
      if (known) return known
      const stop: Stop = { position, down: [], up: [], steps: new Map() }
      this.#stops.set(position, stop)
      fresh.push(stop)
      return stop
    }
    const start = stopOf(root)
    const offers = new Map<Stop, Offer[]>()
    for (const from of fresh) {
      if (this.isTarget(from.position)) appendTo(offers, from, [from, { distance: 0 }])
      for (const [name, child] of this.childrenOf(from.position)) {
        const link = { from, to: stopOf(child), name, rank: from.down.length }
        from.down.push(link)
        link.to.up.push(link)
        for (const [target, { distance }] of link.to.steps)
          appendTo(offers, target, [from, { distance: distance + 1, link }])
      }
    }
    for (const [target, queue] of offers) spread(target, queue)
    return start
  }
}

type Offer = [Stop, Step]

/** Gives each stop the better of its step towards a target and the one offered, and tells those above it. */
function spread(target: Stop, queue: Offer[]): void {
  for (const [stop, step] of queue) {
    const known = stop.steps.get(target)
    const gain = (known?.distance ?? Infinity) - step.distance
    if (gain < 0 || (gain === 0 && (known?.link?.rank ?? 0) <= (step.link?.rank ?? 0))) continue
    stop.steps.set(target, step)
    if (gain > 0) for (const link of stop.up) queue.push([link.from, { distance: step.distance + 1, link }])
  }
}

function linksTo(start: Stop, target: Stop): Link[] {
  const links: Link[] = []
  for (let link = start.steps.get(target)?.link; link; link = link.to.steps.get(target)?.link) links.push(link)
  return links
}

function nearestFirst(one: Link[], other: Link[]): number {
  if (one.length !== other.length) return one.length - other.length
  const fork = one.findIndex((link, index) => link !== other[index])
  return (one[fork]?.rank ?? 0) - (other[fork]?.rank ?? 0)
}

function visitAlong(root: Position, links: readonly Link[]): Visit {
  const top: Visit = { position: root, name: '', parent: undefined }
  return links.reduce((parent, { to, name }) => ({ position: to.position, name, parent }), top)
}

/** The links into each stop between two. Undefined if there are more than could be climbed. */
function waysBetween(start: Stop, target: Stop): Map<Stop, Link[]> | undefined {
  const waysIn = new Map<Stop, Link[]>([[start, []]])
  const first = start.steps.get(target)
  let count = 0
  for (const { down } of waysIn.keys()) {
    for (const link of down) {
      const next = link.to.steps.get(target)
      if (next === undefined) continue
      if (next.isCrowded || ++count > MAX_STEPS) {
        if (first) first.isCrowded = true
        return undefined
      }
      appendTo(waysIn, link.to, link)
    }
  }
  return waysIn
}

export const pathOf = ({ parent, name }: Visit): string[] => (parent ? [...pathOf(parent), name] : [])
