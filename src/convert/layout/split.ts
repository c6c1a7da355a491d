import { firstIndex, SlotwiseError } from '../../base/index.js'
import type {
  DocumentLayout,
  LayoutBlock,
  LayoutPage,
  LayoutText,
  LayoutWord,
  TableBlock,
  TextBlock,
} from '../../define/index.js'
import { renderLayout } from './render.js'

export interface SplitOptions {
  /** The most characters that a piece has as Markdown. */
  size: number
  /** Up to this many characters of whole blocks are repeated from the piece before. */
  overlap?: number
}

export interface LayoutPiece {
  /** The piece's own blocks on their pages, so that its text has a way back as the whole document's does. */
  layout: DocumentLayout
  /** The headings that it starts under, outermost first. */
  headings: string[]
}

/** A block that fits into a piece, or a page that has none. */
interface Unit {
  page: LayoutPage
  block?: LayoutBlock
  size: number
  headings: string[]
}

const MIN_PIECE_SIZE = 100
/** Deeper lists are drawn in, so that their indents leave room for text. */
const MAX_LEVEL = 4
const WIDEST_MARKER = 11
/** Where text is best cut, best first. */
const BOUNDARIES = [/[.!?。]["”')]?\s+/g, /\n/g, /\s+/g]

const isHeading = (block: LayoutBlock | undefined): boolean => block?.kind === 'heading' || block?.kind === 'name'

/** With the blank line after it. A list's item is taken to lie as deep as it can. */
function sizeOf(block: LayoutBlock): number {
  const { text } = renderLayout({ pages: [{ number: 1, blocks: [block] }] }, 'markdown')
  const indent = block.kind === 'item' ? Math.min(block.level ?? 0, MAX_LEVEL) * WIDEST_MARKER : 0
  return text.length + 1 + indent * (block.kind === 'item' ? block.text.split('\n').length : 0)
}

/**
 * Cuts a layout into pieces: before a heading where it can, else between blocks, rows or sentences. A table's header
 * goes with all of its rows, and every page is in some piece, even a blank one.
 */
export function splitLayout({ pages }: DocumentLayout, { size, overlap = 0 }: SplitOptions): LayoutPiece[] {
  if (!(size >= MIN_PIECE_SIZE && overlap >= 0 && overlap <= size / 2))
    throw new SlotwiseError(
      'usage/arguments',
      `The size must be at least ${MIN_PIECE_SIZE}, and the overlap at most half of it.`,
    )
  const units = unitsOf(pages, size)
  const pieces: LayoutPiece[] = []
  let carried: Unit[] = []
  for (let start = 0; start < units.length; ) {
    const room = size - totalOf(carried)
    const end = endOfPiece(units, start, room)
    const own = units.slice(start, end)
    pieces.push(pieceOf([...carried, ...own]))
    const next = units[end]
    const spare = next && next.page.part === units[start]?.page.part ? Math.min(overlap, size - next.size) : -1
    carried = []
    for (let last = own.pop(); last?.block && totalOf(carried) + last.size <= spare; last = own.pop())
      carried.unshift(last)
    start = end
  }
  return pieces
}

const totalOf = (units: readonly Unit[]): number => units.reduce((sum, { size }) => sum + size, 0)

function endOfPiece(units: readonly Unit[], start: number, room: number): number {
  let [end, used] = [start, 0]
  let beforeHeading: number | undefined
  for (let unit = units[end]; unit; unit = units[++end]) {
    // Page numbers count within one file, so each attachment starts a piece.
    if (end > start && unit.page.part !== units[start]?.page.part) return end
    const opensSection = isHeading(unit.block) && !isHeading(units[end - 1]?.block)
    // A piece is not left under a third full for a section's sake, unless it would end in a heading.
    if (opensSection && end > start) beforeHeading = used >= room / 3 ? end : undefined
    if (used + unit.size > room && end > start) {
      if (beforeHeading !== undefined) return beforeHeading
      let cut = end
      while (cut > start && isHeading(units[cut - 1]?.block)) cut--
      return cut > start ? cut : end
    }
    used += unit.size
  }
  return end
}

function pieceOf(units: readonly Unit[]): LayoutPiece {
  const pages = new Map<LayoutPage, LayoutPage>()
  for (const { page, block } of units) {
    const copy = pages.get(page) ?? { ...page, blocks: [] }
    pages.set(page, copy)
    if (block) copy.blocks.push(block)
  }
  const first = units.find(({ block }) => block)
  return { layout: { formatVersion: 1, pages: [...pages.values()] }, headings: first?.headings ?? [] }
}

function unitsOf(pages: readonly LayoutPage[], size: number): Unit[] {
  const units: Unit[] = []
  let open: { level: number; text: string }[] = []
  let headings: string[] = []
  let lead = 0
  for (const page of pages) {
    if (page.blocks.length === 0) units.push({ page, size: 0, headings })
    for (const whole of page.blocks) {
      if (whole.kind === 'heading' || whole.kind === 'name') {
        const level = whole.kind === 'name' ? 0 : (whole.level ?? 1)
        open = [...open.filter((outer) => outer.level < level), { level, text: whole.text.replaceAll('\n', ' ') }]
        headings = open.map(({ text }) => text)
      }
      // A block that must be cut leaves room for the headings just above it.
      const room = sizeOf(whole) > size && lead < size / 3 ? size - lead : size
      for (const block of cut(whole, room)) units.push({ page, block, size: sizeOf(block), headings })
      lead = isHeading(whole) ? lead + sizeOf(whole) : 0
    }
  }
  return units
}

function cut(block: LayoutBlock, size: number): LayoutBlock[] {
  if (block.kind === 'item' && (block.level ?? 0) > MAX_LEVEL) return cut({ ...block, level: MAX_LEVEL }, size)
  if (sizeOf(block) <= size) return [block]
  return block.kind === 'table' ? cutTable(block, size) : cutText(block, size)
}

function cutTable({ rows: [header = [], ...body] }: TableBlock, size: number): LayoutBlock[] {
  const headerSize = sizeOf({ kind: 'table', rows: [header] })
  const blocks: LayoutBlock[] = []
  let table: TableBlock | undefined
  let used = 0
  for (const row of body.length > 0 ? body : [[]]) {
    const rowSize = sizeOf({ kind: 'table', rows: [header, row] }) - headerSize
    if (headerSize + rowSize > size) {
      table = undefined
      for (const block of spellOut(header, row, size)) blocks.push(block)
      continue
    }
    if (!table || used + rowSize > size) {
      table = { kind: 'table', rows: [header] }
      blocks.push(table)
      used = headerSize
    }
    table.rows.push(row)
    used += rowSize
  }
  return blocks
}

/** A row that is too wide for a piece becomes its cells, each under the name of its column. */
function spellOut(header: readonly LayoutText[], row: readonly LayoutText[], size: number): LayoutBlock[] {
  return header.flatMap((name, column): LayoutBlock[] => {
    const cell = row[column] ?? { text: '' }
    const pair: TableBlock = { kind: 'table', rows: [[name], [cell]] }
    if (name.text === '' && cell.text === '') return []
    if (sizeOf(pair) <= size) return [pair]
    return [name, cell].flatMap((each) => cutText({ ...each, kind: 'paragraph' }, size))
  })
}

function cutText(block: TextBlock, size: number): TextBlock[] {
  const { text } = block
  const parts: TextBlock[] = []
  for (let from = 0; from < text.length; ) {
    let to: number
    let part: TextBlock
    // Escapes and line ends make Markdown longer than its text.
    let length = size
    do {
      to = from + length >= text.length ? text.length : boundaryBefore(text, from, from + length)
      part = sliceOf(block, from, from + text.slice(from, to).trimEnd().length)
      length = Math.floor((to - from) * 0.9)
    } while (sizeOf(part) > size && length > 1)
    if (part.text !== '') parts.push(part)
    from = to
  }
  return parts
}

function boundaryBefore(text: string, from: number, limit: number): number {
  const middle = Math.ceil((from + limit) / 2)
  for (const boundary of BOUNDARIES) {
    const last = [...text.slice(middle, limit).matchAll(boundary)].at(-1)
    if (last) return middle + last.index + last[0].length
  }
  return /[\uDC00-\uDFFF]/.test(text.charAt(limit)) ? limit - 1 : limit
}

function sliceOf(block: TextBlock, from: number, to: number): TextBlock {
  const { words, offset } = block
  const part: TextBlock = { ...block, text: block.text.slice(from, to) }
  if (block.kind === 'item' && from > 0) part.kind = 'paragraph'
  if (offset !== undefined) part.offset = offset + from
  if (words) {
    part.words = words
      .slice(
        firstIndex(words, (word) => word[1] > from),
        firstIndex(words, (word) => word[0] >= to),
      )
      .map(([start, end, ...place]): LayoutWord => [Math.max(0, start - from), Math.min(end, to) - from, ...place])
  }
  return part
}
