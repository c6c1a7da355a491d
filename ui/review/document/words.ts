// A page of a layout as rows of words, which can be lit and chosen whether or not it has a picture.
import type { Box, LayoutPage, LayoutText, PageOutline, Place } from '#api'

/** A line that is longer is cut into several rows, so that only some of a vast text need be drawn. */
const WORDS_IN_A_ROW = 200

export interface Word {
  index: number
  text: string
  /** What stands between it and the word before. */
  gap: string
  box?: Box
  cell?: string
  /** Where it starts in a plain text. */
  offset?: number
}

export interface Row {
  kind: LayoutPage['blocks'][number]['kind']
  /** The block that it is a part of. */
  block: number
  cells: { name?: string; words: Word[] }[]
}

export interface Wording {
  rows: Row[]
  words: Word[]
}

/** The indexes of a first and a last word, in either order. */
export type Range = [anchor: number, focus: number]

export function wordingOf({ blocks }: LayoutPage): Wording {
  const words: Word[] = []
  const wordsOf = (source: LayoutText): Word[] => {
    const { text, cell, offset } = source
    const isWhole = cell !== undefined && text !== ''
    const spans: { start: number; end: number; box?: Box }[] =
      source.words?.map(([start, end, left, top, right, bottom]) => ({
        start,
        end,
        box: [left, top, right, bottom],
      })) ??
      (isWhole
        ? [{ start: 0, end: text.length }]
        : [...text.matchAll(/\S+/g)].map(({ 0: { length }, index }) => ({
            start: index,
            end: index + length,
            box: source.box,
          })))
    return spans.map(({ start, end, box }, at) => {
      const gap = at === 0 ? '\n' : text.slice(spans[at - 1]?.end, start)
      const word = {
        index: words.length,
        text: text.slice(start, end),
        gap,
        box,
        cell,
        offset: offset === undefined ? undefined : offset + start,
      }
      words.push(word)
      return word
    })
  }
  const rows = blocks.flatMap((each, block): Row[] => {
    if (each.kind === 'table')
      return each.rows.map((row) => ({
        kind: 'table',
        block,
        cells: row.map((cell) => ({ name: cell.cell, words: wordsOf(cell) })),
      }))
    if (each.kind === 'name') return []
    const lines: Word[][] = []
    // A quote holds the marks of the list items that it runs over. On a picture they have no box, and cannot be chosen.
    const marker = each.words || each.marker === undefined ? [] : wordsOf({ text: each.marker })
    const own = wordsOf(each)
    if (marker.length > 0 && own[0]) own[0].gap = ' '
    for (const word of [...marker, ...own]) {
      const line = lines.at(-1)
      if (line && !word.gap.includes('\n') && line.length < WORDS_IN_A_ROW) line.push(word)
      else lines.push([word])
    }
    return lines.map((line) => ({ kind: each.kind, block, cells: [{ words: line }] }))
  })
  return { rows, words }
}

export const wordsIn = ({ words }: Wording, [anchor, focus]: Range): Word[] =>
  words.slice(Math.min(anchor, focus), Math.max(anchor, focus) + 1)

export const textOfWords = (words: readonly Word[]): string =>
  words.map(({ gap, text }, at) => (at > 0 && gap !== '' ? ` ${text}` : text)).join('')

export function boxAround(words: readonly Word[]): Box | undefined {
  const [first, ...rest] = words.flatMap(({ box }) => (box ? [box] : []))
  const around = (a: Box, b: Box): Box => [
    Math.min(a[0], b[0]),
    Math.min(a[1], b[1]),
    Math.max(a[2], b[2]),
    Math.max(a[3], b[3]),
  ]
  return first && rest.reduce(around, first)
}

const sheetAndCell = (reference: string): [string | undefined, string] => {
  const [, sheet, cell = reference] = /^(.*)!([^!]*)$/s.exec(reference) ?? []
  return [sheet?.replace(/^'(.*)'$/s, '$1').replaceAll("''", "'"), cell]
}

/** -1 where the document has no such page. */
export function pageIndexOf({ file, page, cell, document }: Place, pages: readonly PageOutline[]): number {
  const lead = `${document?.name}/`
  const part = file.startsWith(lead) ? file.slice(lead.length) : undefined
  const [sheet] = cell ? sheetAndCell(cell) : []
  return pages.findIndex(
    (each) => each.part === part && each.number === (page ?? each.number) && each.sheet === (sheet ?? each.sheet),
  )
}

/** The words of a page with no picture that a place covers. */
export function wordsAt({ words }: Wording, { cell, range, quote }: Place): Word[] {
  if (cell) return words.filter((word) => word.cell === sheetAndCell(cell)[1])
  const covers = ({ offset = -1, text }: Word): boolean =>
    !!range && offset < range[1] && offset + text.length > range[0]
  const inRange = words.filter(covers)
  const squeezed = (text: string): string => text.replace(/\s+/g, '')
  const wanted = squeezed(quote)
  if (inRange.length > 0 && squeezed(textOfWords(inRange)).includes(wanted)) return inRange

  // Word documents and HTML give no places, so the quote is looked for: best where it fills whole words.
  const starts = [0]
  for (const { text } of words) starts.push((starts.at(-1) ?? 0) + squeezed(text).length)
  const [all, edges] = [words.map(({ text }) => squeezed(text)).join(''), new Set(starts)]
  const first = wanted === '' ? -1 : all.indexOf(wanted)
  let at = first
  while (at >= 0 && !(edges.has(at) && edges.has(at + wanted.length))) at = all.indexOf(wanted, at + 1)
  const start = at >= 0 ? at : first
  return start < 0
    ? []
    : words.filter(({ index }) => (starts[index] ?? 0) < start + wanted.length && (starts[index + 1] ?? 0) > start)
}

/** `page 2`, `Sheet1!B4`, or an attachment's name before either. */
export function describePlace({ file, page, cell, document }: Place): string {
  const lead = `${document?.name}/`
  return [file.startsWith(lead) && file.slice(lead.length), page && `page ${page}`, cell].filter(Boolean).join(', ')
}
