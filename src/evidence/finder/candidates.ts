// The values in a document that a field could have, by its type.

import type { Json } from '../../base/index.js'
import { firstIndex } from '../../base/index.js'
import { schemaFromJson } from '../../define/index.js'
import type { Field } from '../field.js'
import { type Cell, cellInColumn, gridOf } from '../grid.js'
import { currenciesIn } from '../match/currencies.js'
import { datesIn } from '../match/dates.js'
import { matchesOf } from '../match/index.js'
import { numbersIn } from '../match/numbers.js'
import { oncePer, type Source, type Span } from '../source.js'

export interface Candidate extends Span {
  value: string | number | boolean
  /** What kind of candidate it is. Each is a feature. */
  traits: string[]
}

const LONGEST_TEXT = 160
const MOST_LINES = 4
const RULES = [
  'minimum',
  'maximum',
  'exclusiveMinimum',
  'exclusiveMaximum',
  'multipleOf',
  'minLength',
  'maxLength',
  'pattern',
  'format',
  'enum',
]

const rulesOf = oncePer(({ schema, types }: Field) => {
  const rules = Object.entries(schema).filter(([keyword]) => RULES.includes(keyword))
  return schemaFromJson({ ...Object.fromEntries(rules), ...(types.length > 0 && { type: types }) }, { name: 'a field' })
})

/** `known` are values that the field has had in examples. */
export function candidatesOf(source: Source, field: Field, known: readonly string[] = []): Candidate[] {
  return [...ofType(source, field), ...named(source, known, 'known')].filter(
    ({ value }) => rulesOf(field).admit(value).ok,
  )
}

/** Whether it holds a code, such as an invoice's number, which is one word and not a phrase. */
export const isCode = (field: Field): boolean =>
  ['number', 'reference', 'iban', 'email'].some((term) => field.says(term)) ||
  'pattern' in field.schema ||
  'format' in field.schema

/** Whether it holds free text, such as a name. */
export const isPhrase = (field: Field): boolean =>
  field.kind === 'text' && !isCode(field) && !field.choices && !field.says('currency')

function ofType(source: Source, field: Field): Candidate[] {
  const { kind, choices, schema } = field
  const doubt = (isAmbiguous: boolean | undefined): string[] => (isAmbiguous ? ['ambiguous'] : [])
  if (kind === 'boolean') return named(source, [true, false], 'choice')
  if (kind === 'date')
    return datesIn(source).map(({ start, end, value, order, isAmbiguous }) => ({
      start,
      end,
      value: schema.format === 'date-time' ? `${value}T00:00:00Z` : value,
      traits: [`order:${order}`, ...(isAmbiguous ? [`ambiguous:${order}`] : [])],
    }))
  if (kind === 'number')
    return numbersIn(source).map(({ start, end, value, decimals, isPercent, isAmbiguous }) => ({
      start,
      end,
      value,
      traits: [`decimals:${Math.min(decimals, 3)}`, ...(isPercent ? ['percent'] : []), ...doubt(isAmbiguous)],
    }))
  if (field.says('currency'))
    return currenciesIn(source).map(({ start, end, value, isAmbiguous }) => {
      const isByAmount = /\d/.test(source.text.slice(Math.max(0, start - 2), end + 2))
      return { start, end, value, traits: [isByAmount ? 'priced' : 'code', ...(isAmbiguous ? ['shared-sign'] : [])] }
    })
  if (choices) return named(source, choices, 'choice')
  return isCode(field) ? codesIn(source) : phrasesIn(source)
}

function named(source: Source, values: readonly Json[], trait: string): Candidate[] {
  return values.flatMap((value) =>
    typeof value === 'object'
      ? []
      : matchesOf(source, value).map(({ start, end, closeness }) => ({
          start,
          end,
          value,
          traits: closeness < 1 ? [trait, 'inexact'] : [trait],
        })),
  )
}

const CODE =
  /\b[A-Z]{2}\d\d(?: [A-Z\d]{4}){2,7}(?: [A-Z\d]{1,3})?\b|[\p{L}\p{N}](?:[\p{L}\p{N}_/.@+-]|:\/\/|,(?=\d))*(?<![_/.@+-])/gu

const codesIn = oncePer((source: Source): Candidate[] => {
  const dates = datesIn(source).filter(({ order }) => order !== 'compact')
  return [...source.text.matchAll(CODE)].flatMap(({ 0: word, index }): Candidate[] => {
    // "Nr.4711" has its label glued on.
    const value = word.replace(/^\p{L}{2,3}\.(?=\d)|^[Nn]º/u, '')
    const [start, end] = [index + word.length - value.length, index + word.length]
    if ((dates[firstIndex(dates, (date) => date.end > start)]?.start ?? end) < end) return []
    const isPlain = !/[\d@]|\/\//.test(value) || /^[\d.,]+[.,]\d\d$/.test(value)
    return [{ start, end, value, traits: [isPlain ? 'plain-word' : value.length < 3 ? 'short' : 'code'] }]
  })
})

/** Cells, what follows a colon in them, and runs of cells under one another. */
const phrasesIn = oncePer((source: Source): Candidate[] =>
  source.pages.flatMap((page) => gridOf(page, source).cells.flatMap((cell) => phrasesFrom(source, cell))),
)

function phrasesFrom(source: Source, cell: Cell): Candidate[] {
  const text = source.textOf(cell)
  if (text.length > LONGEST_TEXT || !/\p{L}{2}/u.test(text) || text.endsWith(':')) return []
  const start = cell.start + (/^[^:\d]{2,40}:\s*(?!\/)/.exec(text)?.[0].length ?? 0)
  const lines = [source.text.slice(start, cell.end)]
  const phrases: Candidate[] = [{ start, end: cell.end, value: lines.join(), traits: ['lines:1'] }]
  // A letterhead often runs the name and the address into one line.
  const head = /^(.{3,}?)(?: [·•–-] |, (?=.*\d)| \()/.exec(lines.join())?.[1]
  if (head) phrases.push({ start, end: start + head.length, value: head, traits: ['lines:1', 'head'] })
  let last = cell
  for (let next = cellInColumn(last, 1); next && lines.length < MOST_LINES; next = cellInColumn(last, 1)) {
    const line = source.textOf(next)
    if (next.start < last.end || next.end - start > 3 * LONGEST_TEXT || /:(?:\s|$)/.test(line)) break
    lines.push(line)
    last = next
    phrases.push({ start, end: next.end, value: lines.join(' '), traits: [`lines:${lines.length}`, 'several-lines'] })
  }
  return phrases
}
