import { firstIndex } from '../../base/index.js'
import type { Box, DocumentLayout, LayoutBlock, LayoutPage, LayoutText, TextBlock } from '../../define/index.js'
import { unionOf } from './geometry.js'

/** Where some text stands in its document. */
export interface LayoutSource {
  /** As the document has it, without Markdown's escapes. */
  quote: string
  page: number
  /** The attachment that holds it. */
  part?: string
  box?: Box
  /** `Sheet1!B4` */
  cell?: string
  /** In a plain text's content. */
  range?: [start: number, end: number]
  /** After OCR: that of its least sure word. */
  confidence?: number
}

export interface RenderedLayout {
  text: string
  /** Where a half-open range of `text` stands: one source for each block or cell that it touches, in order. */
  locate(start: number, end: number): LayoutSource[]
}

/** Characters of the result that are, one for one, those of `source.text` from `from` on. */
interface Segment {
  start: number
  end: number
  from: number
  source: LayoutText
  page: LayoutPage
}

/** What Markdown would take for markup: some characters anywhere, and others where a line starts. */
const MARKUP =
  /\n|[\\`*[<|~]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|&(?=#?\w+;)|^[ \t]+|^(?:[>#=]|[-+](?![\p{L}\p{N}]))|(?<=^\d{1,9})[.)](?=\s|$)|(?<= )#(?=#*$)/gmu

/**
 * A layout as plain text or Markdown, with the way back. It gives the very text that a conversion does.
 *
 * @example
 * const { text, locate } = renderLayout(layout, 'markdown')
 * const start = text.indexOf('1,250.50')
 * locate(start, start + 8) // [{ quote: '1,250.50', page: 2, box: [0.71, 0.62, 0.8, 0.64] }]
 */
export function renderLayout(
  { pages }: Pick<DocumentLayout, 'pages'>,
  format: 'text' | 'markdown' = 'text',
): RenderedLayout {
  const writer = new Writer(format === 'markdown')
  let last: LayoutBlock | undefined
  for (const page of pages) {
    for (const block of page.blocks) {
      if (last) writer.add(last.kind === 'item' && block.kind === 'item' ? '\n' : '\n\n')
      writer.block(block, page)
      last = block
    }
  }
  if (last && format === 'markdown') writer.add('\n')
  return { text: writer.text, locate: (start, end) => locate(writer.segments, start, end) }
}

class Writer {
  text = ''
  readonly segments: Segment[] = []
  /** The widths of the markers of the list items that are open. */
  #indents: number[] = []

  constructor(private readonly isMarkdown: boolean) {}

  add(text: string): void {
    this.text += text
  }

  block(block: LayoutBlock, page: LayoutPage): void {
    if (block.kind !== 'item') this.#indents = []
    if (block.kind === 'table') this.#table(block.rows, page)
    else if (block.kind === 'item') this.#item(block, page)
    else if (!this.isMarkdown) this.#copy(block, page, 0, block.text.length)
    else if (block.kind === 'code') {
      const longest = (block.text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length), 2)
      const fence = '`'.repeat(longest + 1)
      this.add(`${fence}\n`)
      this.#copy(block, page, 0, block.text.length)
      this.add(`\n${fence}`)
    } else if (block.kind === 'heading' || block.kind === 'name') {
      this.add(`${'#'.repeat(Math.min(block.level || 1, 6))} `)
      this.#write(block, page, ' ')
    } else {
      const lead = block.kind === 'note' ? '> ' : ''
      this.add(lead)
      this.#write(block, page, `  \n${lead}`)
    }
  }

  #item(item: TextBlock, page: LayoutPage): void {
    const { marker = '-', level = 0 } = item
    const isKnown = /^(?:-|\d{1,9}[.)])$/.test(marker)
    // Markdown has no "(a)", and clauses are cited by such marks.
    const lead = isKnown || !this.isMarkdown ? `${marker} ` : `- ${marker.replace(MARKUP, '\\$&')} `
    this.#indents = this.#indents.slice(0, level)
    const indent = ' '.repeat(this.#indents.reduce((sum, width) => sum + width, 0))
    const width = isKnown ? lead.length : 2
    this.#indents.push(width)
    this.add(indent + lead)
    this.#write(item, page, `${this.isMarkdown ? '  ' : ''}\n${indent}${' '.repeat(width)}`)
  }

  #table(rows: readonly LayoutText[][], page: LayoutPage): void {
    const [open, between, close] = this.isMarkdown ? ['| ', ' | ', ' |'] : ['', '\t', '']
    for (const [index, row] of rows.entries()) {
      this.add(index > 0 ? `\n${open}` : open)
      for (const [column, cell] of row.entries()) {
        if (column > 0) this.add(between)
        this.#write(cell, page, ' ', true)
      }
      this.add(close)
      if (index === 0 && this.isMarkdown) this.add(`\n|${' - |'.repeat(row.length)}`)
    }
  }

  #write(source: LayoutText, page: LayoutPage, lineEnd: string, isCell = false): void {
    let from = 0
    for (const { 0: found, index } of source.text.matchAll(this.isMarkdown ? MARKUP : isCell ? /[\n\t]/g : /\n/g)) {
      // In a cell, nothing starts a line.
      if (isCell && /[-+>#=.)]/.test(found)) continue
      this.#copy(source, page, from, index)
      from = index
      if (found.trim() !== '') this.add('\\')
      else {
        from += found.length
        if (found === '\n' || !this.isMarkdown) this.add(lineEnd)
        // What follows the dropped spaces now starts the line.
        else if (/^[-+>#=]/.test(source.text.slice(from, from + 1))) this.add('\\')
      }
    }
    this.#copy(source, page, from, source.text.length)
  }

  #copy(source: LayoutText, page: LayoutPage, from: number, to: number): void {
    if (from === to) return
    const start = this.text.length
    this.segments.push({ start, end: start + to - from, from, source, page })
    this.add(source.text.slice(from, to))
  }
}

function locate(segments: readonly Segment[], start: number, end: number): LayoutSource[] {
  const ranges: { source: LayoutText; page: LayoutPage; from: number; to: number }[] = []
  for (let index = firstIndex(segments, (segment) => segment.end > start); start < end; index++) {
    const segment = segments[index]
    if (!segment || segment.start >= end) break
    const { source, page } = segment
    const from = segment.from + Math.max(0, start - segment.start)
    const to = segment.from + Math.min(end, segment.end) - segment.start
    const last = ranges.at(-1)
    if (last?.source === source) last.to = to
    else ranges.push({ source, page, from, to })
  }
  return ranges.map(({ source, page, from, to }) => sourceOf(source, page, from, to))
}

function sourceOf(source: LayoutText, { number, part, sheet }: LayoutPage, from: number, to: number): LayoutSource {
  const { text, words = [], cell, offset } = source
  const found: LayoutSource = { quote: text.slice(from, to), page: number }
  if (part !== undefined) found.part = part
  if (source.box) found.box = source.box
  if (cell) found.cell = sheet === undefined ? cell : `${sheetReference(sheet)}!${cell}`
  if (offset !== undefined) found.range = [offset + from, offset + to]
  const touched = words.slice(
    firstIndex(words, (word) => word[1] > from),
    firstIndex(words, (word) => word[0] >= to),
  )
  for (const [, , left, top, right, bottom, confidence] of touched) {
    found.box = unionOf(found.box, [left, top, right, bottom])
    if (confidence !== undefined) found.confidence = Math.min(found.confidence ?? 1, confidence)
  }
  return found
}

/** As a formula would name it. */
const sheetReference = (name: string): string =>
  /^[\p{L}_][\p{L}\p{N}_]*$/u.test(name) ? name : `'${name.replaceAll("'", "''")}'`
