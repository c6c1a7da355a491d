import { normalizeNewlines, splitFrontMatter } from '../../base/index.js'
import { type LinkDefinitions, readDefinitions } from './cell.js'

interface Row {
  line: number
  /** As Markdown. */
  cells: string[]
}

export type Block = { line: number; headings: string[] } & (
  | { kind: 'table'; header: string[]; rows: Row[] }
  | { kind: 'item' | 'prose'; text: string }
)

export interface Page {
  blocks: Block[]
  definitions: LinkDefinitions
}

const CODE_OR_COMMENT = /`[^`\n]*`|<!--.*?(?:-->|$)/gs
const DEFINITION = /^\[[^\]^][^\]]*\]:\s*\S+(?:\s+["'(].*)?$/
const DELIMITER = /^[\s|:-]+$/
const FENCE = /^\s{0,3}(`{3,}|~{3,})/
const ITEM = /^(?:[-*+]|\d+[.)])\s+/

/**
 * Splits a page into tables, list items and prose. A Markdown parser will not do for the tables: it drops a row's
 * surplus cells without a word, and does not know a row that was wrapped over several lines.
 */
export function readPage(source: string): Page {
  const whole = normalizeNewlines(source)
  const body = splitFrontMatter(whole)?.body ?? whole
  const lines = (blanked(whole.slice(0, whole.length - body.length)) + body)
    .replace(CODE_OR_COMMENT, (found) => (found.endsWith('-->') ? blanked(found) : found))
    .split('\n')
  const blocks: Block[] = []
  const definitions: string[] = []
  let outline: { level: number; text: string }[] = []
  let open: { text: string } | undefined

  for (let index = 0; index < lines.length; index++) {
    const [text = '', next = ''] = [lines[index]?.trim(), lines[index + 1]?.trim()]
    const place = { line: index + 1, headings: outline.map((each) => each.text) }
    const heading = headingOf(text, open ? '' : next)
    const fence = FENCE.exec(text)?.[1]
    if (fence) {
      do index++
      while (index < lines.length && !lines[index]?.trim().startsWith(fence))
      blocks.push({ ...place, kind: 'prose', text })
    } else if (text.includes('|') && next.includes('|') && next.includes('-') && DELIMITER.test(next)) {
      const header = cellsOf(text)
      const { rows, end } = readRows(lines, index + 2, header.length)
      blocks.push({ ...place, kind: 'table', header, rows })
      index = end - 1
    } else if (!open && DEFINITION.test(text)) {
      definitions.push(text)
    } else if (heading) {
      outline = [...outline.filter(({ level }) => level < heading.level), heading]
      if (heading.isUnderlined) index++
    } else if (text && open && !ITEM.test(text)) {
      open.text += ` ${text}`
      continue
    } else if (text) {
      const block: Block = { ...place, kind: ITEM.test(text) ? 'item' : 'prose', text: text.replace(ITEM, '') }
      blocks.push(block)
      open = block
      continue
    }
    open = undefined
  }
  return { blocks, definitions: readDefinitions(definitions) }
}

/** What follows keeps its line. */
const blanked = (text: string): string => text.replace(/[^\n]/g, '')

function headingOf(text: string, next: string): { level: number; text: string; isUnderlined?: boolean } | undefined {
  const [, marks, title = ''] = /^(#{1,6})\s+(.*)/.exec(text) ?? []
  if (marks) return { level: marks.length, text: title.replace(/\s#+$/, '') }
  // What is left of a heading in text that was copied from a rendered page.
  if (text.endsWith('¶')) return { level: 2, text: text.slice(0, -1) }
  if (!text || ITEM.test(text) || !/^(=+|-{2,})$/.test(next)) return undefined
  return { level: next.startsWith('=') ? 1 : 2, text, isUnderlined: true }
}

function readRows(lines: readonly string[], start: number, width: number): { rows: Row[]; end: number } {
  const rows: Row[] = []
  let index = start
  while (lines[index]?.includes('|')) {
    const line = index + 1
    let text = lines[index++] ?? ''
    while (cellsOf(text).length < width) {
      const next = lines[index] ?? ''
      if (!next.includes('|') || /^\s*\|/.test(next) || cellsOf(`${text} ${next}`).length > width) break
      text += ` ${next}`
      index++
    }
    const cells = cellsOf(text)
    const withCodeWhole = cellsOf(text.replace(/`[^`]*`/g, (code) => code.replace(/(?<!\\)\|/g, '\\|')))
    rows.push({ line, cells: cells.length > width ? withCodeWhole : cells })
  }
  return { rows, end: index }
}

function cellsOf(row: string): string[] {
  return row
    .trim()
    .replace(/^\||(?<!\\)\|$/g, '')
    .split(/(?<!\\)\|/)
    .map((cell) => cell.replaceAll('\\|', '|').trim())
}
