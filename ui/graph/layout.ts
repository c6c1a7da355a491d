import { Graph, layout as runDagre } from '@dagrejs/dagre'

export interface Point {
  x: number
  y: number
}

interface Size {
  width: number
  height: number
}

export interface Box extends Size {
  id: string
}

export interface Arrow {
  id: string
  source: string
  target: string
  label?: Size
}

export interface Layout extends Size {
  /** Each box, and each label by the id of its arrow, by its centre. */
  places: Map<string, Point & Size>
  routes: Map<string, Point[]>
}

const GAP_X = 28
const GAP_Y = 68
/** A longer rank is wrapped. */
const ROW_LENGTH = 12
/** Dagre's time grows faster than its work: the boxes, and every rank that an arrow crosses. */
const DAGRE_WORK = 260

/** From top to bottom. Arrows whose ends are not among the boxes are left out. */
export function layOut(boxes: readonly Box[], all: readonly Arrow[]): Layout {
  const ids = new Set(boxes.map(({ id }) => id))
  const arrows = all.filter(({ source, target }) => ids.has(source) && ids.has(target))
  const ranks = ranksOf(boxes, arrows)
  const spanOf = ({ source, target }: Arrow): number => Math.abs((ranks.get(target) ?? 0) - (ranks.get(source) ?? 0))
  const work = arrows.reduce((sum, arrow) => sum + spanOf(arrow), boxes.length)
  const { places, bends } = work <= DAGRE_WORK ? withDagre(boxes, arrows) : inRows(boxes, arrows, ranks)
  const extent = (of: (place: Point & Size) => number): number =>
    [...places.values()].reduce((most, place) => Math.max(most, of(place)), 0)
  return {
    places,
    routes: routesOf(arrows, places, bends),
    width: extent(({ x, width }) => x + width / 2),
    height: extent(({ y, height }) => y + height / 2),
  }
}

interface Placement {
  places: Layout['places']
  /** The points that each arrow passes, from top to bottom. */
  bends: Map<string, Point[]>
}

function withDagre(boxes: readonly Box[], arrows: readonly Arrow[]): Placement {
  // Dagre keeps its nodes in plain objects, so users' names must not be its keys.
  const keys = new Map(boxes.map(({ id }, index) => [id, `n${index}`]))
  const keyOf = (id: string): string => keys.get(id) ?? ''
  const graph = new Graph({ multigraph: true }).setGraph({ nodesep: GAP_X, edgesep: GAP_X / 2, ranksep: GAP_Y })
  for (const { id, width, height } of boxes) graph.setNode(keyOf(id), { width, height })
  for (const [index, { source, target, label }] of arrows.entries())
    graph.setEdge(keyOf(source), keyOf(target), { ...label, labelpos: 'c' }, `e${index}`)
  runDagre(graph)

  const places: Layout['places'] = new Map(boxes.map(({ id }) => [id, graph.node(keyOf(id))]))
  const bends: Placement['bends'] = new Map()
  const tallest = Math.max(...boxes.map(({ height }) => height))
  for (const [index, { id, source, target, label }] of arrows.entries()) {
    const { x, y, points } = graph.edge(keyOf(source), keyOf(target), `e${index}`)
    // Dagre gives a point in each row of boxes that the arrow passes, and one in each gap between two rows.
    const passes = points.slice(1, -1).flatMap((point: Point, at: number) => {
      if (at % 2 === 1) return straightThrough(point, tallest)
      return label && point.y === y ? straightThrough(point, label.height / 2) : []
    })
    bends.set(
      id,
      passes.sort((a: Point, b: Point) => a.y - b.y),
    )
    if (label) places.set(id, { x, y, ...label })
  }
  return { places, bends }
}

function straightThrough({ x, y }: Point, height: number): Point[] {
  return [
    { x, y: y - height / 2 },
    { x, y: y + height / 2 },
  ]
}

/** In linear time: each rank in the order of what feeds it, with the labels in a row of their own above it. */
function inRows(boxes: readonly Box[], arrows: readonly Arrow[], ranks: Map<string, number>): Placement {
  const incoming = Map.groupBy(arrows, ({ target }) => target)
  const places: Layout['places'] = new Map()
  const sourceX = ({ source }: Arrow): number => places.get(source)?.x ?? 0
  const cellOf = (box: Box): Cell => {
    const own = (incoming.get(box.id) ?? []).toSorted((a, b) => sourceX(a) - sourceX(b))
    const labels = own.flatMap(({ id, label }) => (label ? [{ id, ...label }] : []))
    const width = Math.max(box.width, sum(labels.map((label) => label.width + GAP_X))) + GAP_X
    return { box, labels, width, pull: sum(own.map(sourceX)) / (own.length || 1) }
  }
  let top = 0
  for (const [, rank] of [...Map.groupBy(boxes, ({ id }) => ranks.get(id) ?? 0)].sort(([a], [b]) => a - b)) {
    const cells = rank.map(cellOf).sort((a, b) => a.pull - b.pull)
    for (let start = 0; start < cells.length; start += ROW_LENGTH)
      top = placeRow(cells.slice(start, start + ROW_LENGTH), top, places)
  }
  const leftmost = [...places.values()].reduce((least, { x, width }) => Math.min(least, x - width / 2), 0)
  for (const place of places.values()) place.x -= leftmost
  const bendsOf = (label: (Point & Size) | undefined): Point[] =>
    label ? straightThrough(label, label.height / 2) : []
  return { places, bends: new Map(arrows.map(({ id }) => [id, bendsOf(places.get(id))])) }
}

interface Cell {
  box: Box
  labels: Box[]
  width: number
  /** The middle of what feeds it. */
  pull: number
}

const sum = (amounts: number[]): number => amounts.reduce((total, amount) => total + amount, 0)

/** Centres a row, and gives its bottom. */
function placeRow(cells: Cell[], top: number, places: Layout['places']): number {
  const labelHeight = cells.flatMap(({ labels }) => labels).reduce((most, { height }) => Math.max(most, height), 0)
  const height = Math.max(...cells.map(({ box }) => box.height))
  const boxTop = top === 0 ? 0 : top + GAP_Y + labelHeight
  let left = -sum(cells.map(({ width }) => width)) / 2
  for (const { box, labels, width } of cells) {
    places.set(box.id, { ...box, x: left + width / 2, y: boxTop + height / 2 })
    let labelLeft = left + (width - sum(labels.map((label) => label.width + GAP_X)) + GAP_X) / 2
    for (const label of labels) {
      places.set(label.id, { ...label, x: labelLeft + label.width / 2, y: boxTop - GAP_Y / 4 - labelHeight / 2 })
      labelLeft += label.width + GAP_X
    }
    left += width
  }
  return boxTop + height
}

/** The longest way down to each box. Those in or below a cycle follow the others, one by one. */
function ranksOf(boxes: readonly Box[], arrows: readonly Arrow[]): Map<string, number> {
  const outgoing = Map.groupBy(arrows, ({ source }) => source)
  const waiting = new Map([...Map.groupBy(arrows, ({ target }) => target)].map(([id, own]) => [id, own.length]))
  const ranks = new Map<string, number>()
  const ready = boxes.map(({ id }) => id).filter((id) => !waiting.has(id))
  let last = 0
  for (const id of ready) {
    const rank = ranks.get(id) ?? 0
    last = Math.max(last, rank)
    for (const { target } of outgoing.get(id) ?? []) {
      ranks.set(target, Math.max(ranks.get(target) ?? 0, rank + 1))
      waiting.set(target, (waiting.get(target) ?? 0) - 1)
      if (waiting.get(target) === 0) ready.push(target)
    }
  }
  for (const { id } of boxes) if (waiting.get(id)) ranks.set(id, ++last)
  return ranks
}

/** Arrows join the bottom of the upper box to the top of the lower, spread out in the order of where they lead. */
function routesOf(given: readonly Arrow[], places: Layout['places'], bends: Placement['bends']): Layout['routes'] {
  const arrows = given.map(({ id, source, target }) => {
    const isUpward = (places.get(source)?.y ?? 0) > (places.get(target)?.y ?? 0)
    return isUpward ? { id, source: target, target: source, isUpward } : { id, source, target, isUpward }
  })
  const portsAt = (end: 'source' | 'target'): Map<string, Point> => {
    const isSource = end === 'source'
    const towards = (arrow: Arrow): number =>
      (bends.get(arrow.id)?.at(isSource ? 0 : -1) ?? places.get(isSource ? arrow.target : arrow.source))?.x ?? 0
    const ports = new Map<string, Point>()
    for (const [id, own] of Map.groupBy(arrows, (arrow) => arrow[end])) {
      const { x = 0, y = 0, width = 0, height = 0 } = places.get(id) ?? {}
      const gap = Math.min(2 * GAP_X, (width * 0.7) / own.length)
      for (const [index, arrow] of own.sort((a, b) => towards(a) - towards(b)).entries())
        ports.set(arrow.id, { x: x + (index - (own.length - 1) / 2) * gap, y: y + (isSource ? height : -height) / 2 })
    }
    return ports
  }
  const [starts, ends] = [portsAt('source'), portsAt('target')]
  return new Map(
    arrows.map(({ id, isUpward }) => {
      const route = [starts.get(id) ?? [], bends.get(id) ?? [], ends.get(id) ?? []].flat()
      return [id, isUpward ? route.reverse() : route]
    }),
  )
}
