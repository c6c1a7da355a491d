// Finds the numbers in a text, and reads them as the cells of a table are read.
import { firstIndex } from '../../base/index.js'
import { type DecimalMark, decimalMarkOf, readNumber } from '../../convert/index.js'
import { cellAt } from '../grid.js'
import { oncePer, type Source, type Span } from '../source.js'
import { datesIn } from './dates.js'

export interface NumberMention extends Span {
  value: number
  /** How many digits follow its decimal mark. */
  decimals: number
  isPercent: boolean
  /** Set where the same digits are also another number, and the document does not show which is meant. */
  isAmbiguous: boolean
}

const SPACE_GROUPED = String.raw`[1-9]\d{0,2}(?:[ \u00a0\u202f\u2009]\d{3}(?!\d))+(?:[.,]\d+)?`
const PLAIN = /\d+(?:[.,'’]\d+)*/g
/** OCR often puts a space beside a decimal mark. */
const PARTED = String.raw`(?:\d{1,3}(?:,\d{3})+|\d+)(?: [.,] ?|[.,] )\d\d(?![\d:/.,-])`
const NUMBER = new RegExp(`(?<grouped>${SPACE_GROUPED})|(?<parted>${PARTED})|${PLAIN.source}`, 'g')

/** In order of place. Digits that can be read two ways are there twice. */
export const numbersIn = oncePer((source: Source): NumberMention[] => {
  const spans = [...spansIn(source)].filter((span) => standsAlone(source, span))
  const written = (span: Span): string => source.textOf(span).replace(/ ?([.,]) ?/, '$1')
  const mark = decimalMarkOf(spans.map(written))
  return spans.flatMap((span) => mentionsOf(source.text, span, written(span), mark === 'mixed' ? undefined : mark))
})

function* spansIn(source: Source): Generator<Span> {
  for (const { 0: written, index: start, groups } of source.text.matchAll(NUMBER)) {
    const end = start + written.length
    const isWhole = groups?.parted
      ? source.pageAt(start)?.layout.ocr !== undefined
      : !groups?.grouped || cellAt(source, start) === cellAt(source, end - 1)
    if (isWhole) yield { start, end }
    // "2 150.00" is as likely a count and a price, since those who write a decimal point seldom group with spaces.
    if (!isWhole || (groups?.grouped && /^[\d ]+ \d+\.\d+$/.test(written)))
      for (const { 0: part, index } of written.matchAll(PLAIN))
        yield { start: start + index, end: start + index + part.length }
  }
}

/** False for a piece of a date, a time or a code. */
function standsAlone(source: Source, { start, end }: Span): boolean {
  const { text } = source
  const dates = datesIn(source)
  const date = dates[firstIndex(dates, (each) => each.end > start)]
  if (date && date.start < end && date.order !== 'compact') return false
  const [before, after] = [text.slice(Math.max(0, start - 2), start), text.slice(end, end + 2)]
  if (/\d[:/-]$/.test(before) || /^[:/-]\d/.test(after)) return false
  return /[.,]/.test(text.slice(start, end)) || !(/\p{Script=Latin}-?$/u.test(before) || /^\p{L}\d/u.test(after))
}

function mentionsOf(text: string, span: Span, written: string, mark: DecimalMark | undefined): NumberMention[] {
  const readings = (['.', ','] as const).flatMap((each) => {
    const read = readNumber(written, false, { mark: mark ?? each, isPointUsual: false })
    return 'value' in read ? [read.value] : []
  })
  const [before, after] = [text.slice(Math.max(0, span.start - 8), span.start), text.slice(span.end, span.end + 3)]
  const hasFraction = /[.,]\d\d$/.test(written)
  const isNegative =
    /(?<![\p{L}\p{N}-])[-−](?:\p{Sc} ?|[A-Z]{2,3} ?)?$|\p{Sc}[-−]$/u.test(before) ||
    (hasFraction && (/^-(?![\w-])/.test(after) || (/\(\p{Sc}?$/u.test(before) && after.startsWith(')'))))
  const values = [...new Set(readings)]
  return values.map((value) => ({
    start: isNegative && /[-−]$/.test(before) ? span.start - 1 : span.start,
    end: span.end,
    value: isNegative && value !== 0 ? -value : value,
    decimals:
      Number(written.replace(/\D/g, '')) === value && value !== 0 ? 0 : (/[.,](\d+)$/.exec(written)?.[1]?.length ?? 0),
    isPercent: /^\s?%/.test(after),
    isAmbiguous: values.length > 1,
  }))
}
