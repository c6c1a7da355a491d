import type { LayoutBlock as FoundBlock } from '@llamaindex/liteparse'
import { appendTo } from '../../base/index.js'
import type { LayoutBlock, LayoutText, LayoutWord } from '../../define/index.js'
import { type Passage, withAmountsInLine } from './amounts.js'
import type { Hyphenation } from './hyphens.js'
import { PageWords, type PlacedWord } from './page-words.js'

const SURE_BULLET = /^[•·▪■●○◦‣\p{Co}]$/u
/** The library takes any line in a larger font for a heading. */
const LONGEST_HEADING = 20
/** In heights of a line, from one to the next. Double spacing is less. */
const PARAGRAPH_DROP = 2.5

/** A block whose words are still indexes. One that is no table has one cell. */
interface Draft {
  found: FoundBlock
  rows: number[][][]
}

/**
 * The blocks of a page. The library decides their kinds and order, and their text is made from the page's own words:
 * each stands in exactly one block, those that the library passed over too.
 */
export function blocksOf(
  found: readonly FoundBlock[],
  words: readonly PlacedWord[],
  hyphenation: Hyphenation,
): LayoutBlock[] {
  const page = new PageWords(words)
  const drafts = found.map((block): Draft => {
    if (block.kind === 'table') {
      const rows = [...(block.header ? [block.header] : []), ...(block.rows ?? [])]
      return { found: block, rows: rows.map((row) => row.map(({ text, bbox }) => page.take(text, bbox ?? block.bbox))) }
    }
    const text = `${block.marker ?? ''} ${block.text ?? block.lines?.join(' ') ?? ''}`
    return { found: block, rows: [[page.take(text, block.bbox)]] }
  })
  const { before, after, loose } = leftOver(page)
  for (const run of loose) {
    const top = words[run[0] ?? 0]?.y ?? 0
    const place = drafts.findIndex(({ found: { bbox } }) => bbox && bbox.y > top)
    drafts.splice(place < 0 ? drafts.length : place, 0, { found: { kind: 'paragraph' }, rows: [[run]] })
  }
  const withStrays = (index: number): number[] => [...(before.get(index) ?? []), index, ...(after.get(index) ?? [])]
  const wordsAt = (indexes: readonly number[]): PlacedWord[] =>
    (before.size + after.size > 0 ? indexes.flatMap(withStrays) : indexes)
      .map((index) => words[index])
      .filter((word) => word !== undefined)

  const passages = drafts
    .map(({ found: block, rows }): Passage => ({ block, rows: rows.map((row) => row.map(wordsAt)) }))
    .filter(({ rows }) => rows.some((row) => row.some((cell) => cell.length > 0)))
  return regrouped(withAmountsInLine(passages)).map(({ block, rows }): LayoutBlock => {
    if (block.kind !== 'table') return textBlockOf(block, rows[0]?.[0] ?? [], hyphenation)
    const length = rows.reduce((most, row) => Math.max(most, row.length), 0)
    const cells = rows.map((row) => Array.from({ length }, (_, column) => textOf(row[column] ?? [], hyphenation)))
    return { kind: 'table', rows: cells }
  })
}

/** The library parts a sentence where its indent changes, and misses some bullets and gaps. */
function regrouped(passages: readonly Passage[]): Passage[] {
  const result: Passage[] = []
  for (const passage of passages) {
    const { block, rows } = passage
    if (block.kind !== 'paragraph') {
      result.push(passage)
      continue
    }
    let open = result.at(-1)?.block.kind === 'table' ? undefined : result.at(-1)?.rows[0]?.[0]
    for (const [index, word] of (rows[0]?.[0] ?? []).entries()) {
      const last = open?.at(-1)
      const drop = last ? (word.y - last.y) / word.height : 0
      const goesOn =
        index > 0
          ? drop < 0.6 || (drop < PARAGRAPH_DROP && !SURE_BULLET.test(word.text))
          : drop > 0.6 && drop < 1.5 && /^\p{Ll}{2}/u.test(word.text)
      if (open && goesOn) open.push(word)
      else {
        open = [word]
        result.push({ block, rows: [[open]] })
      }
    }
  }
  return result
}

/** Words that no block has go beside their neighbour in the run, or with their whole run are a paragraph. */
function leftOver(page: PageWords): { before: Map<number, number[]>; after: Map<number, number[]>; loose: number[][] } {
  const [before, after] = [new Map<number, number[]>(), new Map<number, number[]>()]
  const loose: number[][] = []
  let pending: number[] = []
  let anchor: number | undefined
  for (const [index, { run }] of page.words.entries()) {
    if (page.isTaken(index)) {
      if (pending.length > 0) before.set(index, pending.splice(0))
      anchor = index
    } else if (anchor === undefined) pending.push(index)
    else appendTo(after, anchor, index)
    if (page.words[index + 1]?.run === run) continue
    if (pending.length > 0) loose.push(pending)
    pending = []
    anchor = undefined
  }
  return { before, after, loose }
}

function textBlockOf({ kind, level, marker }: FoundBlock, words: PlacedWord[], hyphenation: Hyphenation): LayoutBlock {
  const [first, ...rest] = words
  const lead = first?.text ?? ''
  // A dash before a number may be its sign.
  const isBullet = SURE_BULLET.test(lead) || (kind === 'list_item' && /^[-–*]$/.test(lead))
  const mayBeSign = /[-–]/.test(lead) && /^\d/.test(rest[0]?.text ?? '')
  if (rest.length > 0 && !mayBeSign && (isBullet || (kind === 'list_item' && lead === marker))) {
    const depth = kind === 'list_item' ? (level ?? 0) : 0
    return { kind: 'item', level: depth, marker: isBullet ? '-' : lead, ...textOf(rest, hyphenation) }
  }
  const text = textOf(words, hyphenation)
  if (kind === 'heading' && words.length <= LONGEST_HEADING) return { kind, level: level ?? 1, ...text }
  return { kind: 'paragraph', ...text }
}

/** Keeps the lines, but for the second half of a broken word, which moves up to the first. */
function textOf(placed: readonly PlacedWord[], hyphenation: Hyphenation): LayoutText {
  let text = ''
  const words: LayoutWord[] = []
  let owesLineEnd = false
  for (const [index, word] of placed.entries()) {
    const next = placed[index + 1]
    let gap = next ? gapBetween(word, next) : ''
    const joint = next && gap === '\n' ? hyphenation(word.text, next.text) : 'apart'
    const start = text.length
    text += joint === 'one-word' ? word.text.slice(0, -1) : word.text
    const { box, confidence } = word
    const place: LayoutWord = [start, text.length, box[0], box[1], box[2], box[3]]
    if (confidence !== undefined) place.push(confidence)
    words.push(place)
    if (joint !== 'apart') gap = ''
    else if (owesLineEnd && gap !== '') gap = '\n'
    owesLineEnd = joint !== 'apart' || (owesLineEnd && gap === '')
    text += gap
  }
  return words.length > 0 ? { text, words } : { text }
}

function gapBetween(word: PlacedWord, next: PlacedWord): string {
  if (word.run === next.run) return ' '
  const height = Math.max(word.height, next.height)
  const drop = Math.abs(next.y + next.height / 2 - word.y - word.height / 2)
  if (drop > height * 0.6) return '\n'
  // A change of font within a word leaves no gap. A raised digit stays apart, since 10³ is not 103.
  return Math.abs(next.x - word.x - word.width) < height * 0.08 && drop < height * 0.1 ? '' : ' '
}
