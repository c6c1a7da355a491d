// A page as the eye takes it: rows of cells, whatever its reading order is.
import { firstIndex } from '../base/index.js'
import type { Box } from '../define/index.js'
import { boxAround, oncePer, type Source, type SourcePage, type Span } from './source.js'

/** Words with no wide gap between them. */
export interface Cell extends Span {
  /** Shares of the page where there are boxes, and else columns of text. */
  left: number
  right: number
  row: Row
}

export interface Row {
  cells: Cell[]
  index: number
  /** All rows of its page, from the top. */
  rows: Row[]
}

interface Piece extends Span {
  left: number
  right: number
  box?: Box
}

/** A gap wider than this many heights of a line parts two cells. */
const WIDE_GAP = 1.1
/** Keeps the columns of a table apart from columns that are counted in characters. */
const COLUMN_WIDTH = 1000
const MOST_TILT = 20
/** A rule, the mark of a heading, a quote or a list's item, and bold. Markdown is read as it is written, for its ranges. */
const MARKS = /^[\s|:+=-]+$|^ *(?:#{1,6}|[>*-]) (?=\D)|\*\*|__+/g

export const gridOf = oncePer((page: SourcePage, source: Source): { rows: Row[]; cells: Cell[] } => {
  const lines = [...source.textOf(page).matchAll(/[^\n]+/g)]
    .map(({ 0: line, index }) => piecesOf(line, page.start + index, page))
    .filter((line) => line.length > 0)
  const rows: Row[] = []
  for (const pieces of sideBySide(lines)) {
    const row: Row = { cells: [], index: rows.length, rows }
    row.cells = pieces.map(({ start, end, left, right }) => ({ start, end, left, right, row }))
    rows.push(row)
  }
  return { rows, cells: rows.flatMap(({ cells }) => cells).sort((a, b) => a.start - b.start) }
})

export function cellAt(source: Source, offset: number): Cell | undefined {
  const page = source.pageAt(offset)
  const cells = page ? gridOf(page, source).cells : []
  return cells[firstIndex(cells, ({ end }) => end > offset)]
}

export const overlapOf = (a: Cell, b: Cell): number => Math.min(a.right, b.right) - Math.max(a.left, b.left)

/** The nearest cell over (`step` -1) or under (1) this one. A row that holds only other columns is passed over. */
export function cellInColumn(cell: Cell, step: 1 | -1): Cell | undefined {
  const { rows, index } = cell.row
  for (const row of [rows[index + step], rows[index + 2 * step]]) {
    const [best] = (row?.cells ?? [])
      .filter((other) => overlapOf(cell, other) > 0)
      .sort((a, b) => overlapOf(cell, b) - overlapOf(cell, a))
    if (best) return best
  }
  return undefined
}

function piecesOf(line: string, offset: number, { layout, locate }: SourcePage): Piece[] {
  const { width = 1, height = 1, ocr } = layout
  // The boxes of a page that was turned to be read do not lie along its lines.
  const isUpright = Math.abs((((ocr?.rotation ?? 0) + 540) % 360) - 180) < MOST_TILT
  const hasBoxes = isUpright && layout.width !== undefined
  const isTableRow = /[\t|]/.test(line)
  const pieces: Piece[] = []
  let [column, lastEnd] = [0, 0]
  const unmarked = layout.width === undefined ? line.replace(MARKS, (marks) => ' '.repeat(marks.length)) : line
  for (const { 0: word, index } of unmarked.matchAll(/[^ \t|]+/g)) {
    const between = line.slice(lastEnd, index)
    lastEnd = index + word.length
    const columnsPassed = between.length - between.replace(/[\t|]/g, '').length
    column += columnsPassed
    const [start, end] = [offset + index, offset + lastEnd]
    const box = hasBoxes ? locate(start, end)[0]?.box : undefined
    const last = pieces.at(-1)
    const gap = box && last?.box ? ((box[0] - last.box[2]) * width) / ((last.box[3] - last.box[1]) * height) : 0
    const [left, right] = box
      ? [box[0], box[2]]
      : isTableRow
        ? [column * COLUMN_WIDTH, (column + 1) * COLUMN_WIDTH - 1]
        : [index, lastEnd]
    if (!last || columnsPassed > 0 || between.length > 1 || gap > WIDE_GAP)
      pieces.push({ start, end, left, right, box })
    else Object.assign(last, { end, right, box: box && last.box && boxAround([last.box, box]) })
  }
  return pieces
}

/** Joins lines of different blocks that stand at one height, such as a column of labels and one of amounts. */
function sideBySide(lines: Piece[][]): Piece[][] {
  const placed = lines.flatMap((pieces) => {
    const boxes = pieces.flatMap(({ box }) => (box ? [box] : []))
    if (boxes.length === 0) return []
    const [, top, , bottom] = boxAround(boxes)
    return [{ pieces, middle: (top + bottom) / 2, height: bottom - top }]
  })
  if (placed.length < lines.length) return lines
  const rows: typeof placed = []
  for (const line of placed.sort((a, b) => a.middle - b.middle)) {
    const row = rows.at(-1)
    const isLevel = row && line.middle - row.middle < Math.min(row.height, line.height) * 0.6
    const collides = (piece: Piece): boolean =>
      row?.pieces.some(({ left, right }) => left < piece.right && piece.left < right) ?? false
    if (isLevel && !line.pieces.some(collides)) row.pieces.push(...line.pieces)
    else rows.push(line)
  }
  return rows.map(({ pieces }) => pieces.sort((a, b) => a.left - b.left))
}
