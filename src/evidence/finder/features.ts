// What can be observed of a candidate. Examples teach what each feature is worth; `priorOf` holds until they do.

import { distance } from 'fastest-levenshtein'
import { groupBy } from '../../base/index.js'
import type { Field } from '../field.js'
import type { Row } from '../grid.js'
import { supportOf } from '../labels/support.js'
import { surroundingsOf } from '../labels/surroundings.js'
import { isTelling, termsOf } from '../labels/terms.js'
import { currenciesIn } from '../match/currencies.js'
import { oncePer, type Source } from '../source.js'
import { amountsIn, amountTraits } from './amounts.js'
import { type Candidate, isPhrase } from './candidates.js'

export type Features = [name: string, value: number][]

/** The one feature of the answer "none of these". */
export const NONE = 'none'

const LEGAL_FORM =
  /\b(?:ltd|limited|inc|llc|llp|plc|corp|co|gmbh|ag|kg|ug|ohg|sarl|sas|s\.?a|s\.?l|s\.?r\.?l|s\.?p\.?a|b\.?v|n\.?v|ab|oy|pty|bhd|lda)\b\.?$/i
const PRIORS: Readonly<Record<string, number>> = {
  [NONE]: 3.2,
  label: 8.5,
  'other-label': -4,
  crowd: -1,
  'order:compact': -2,
  'usual-order': 2.2,
  'unusual-order': -2.2,
  'plain-word': -6,
  short: -2,
  'is-label': -6,
  'several-lines': -4,
  choice: 3.5,
  known: 3,
  inexact: -1,
  priced: 5.5,
  'shared-sign': -2,
  negative: -1,
  doubtful: -1.5,
  'near-twin': -0.5,
}

/** The weights of features for a field that no example has shown. */
export function priorOf(field: Field): Map<string, number> {
  const prior = new Map(Object.entries(PRIORS))
  const add = (weights: Record<string, number>): void => {
    for (const [name, weight] of Object.entries(weights)) prior.set(name, weight)
  }
  const isPlain = [...(field.wordings[0]?.terms ?? [])].every((term) => term === 'date' || term === 'document')
  if (field.kind === 'date' && isPlain) add({ first: 2, only: 3, 'any-date': 1.5 })
  if (field.kind === 'number') add({ percent: field.says('rate') ? 3 : -7 })
  const isMoney = ['total', 'net', 'tax', 'amount', 'price'].some((term) => field.says(term)) && !field.says('rate')
  if (isMoney) add({ 'decimals:0': -2, 'ends-row': 0.7, 'column-label': -2 })
  if (isMoney && field.says('total') && !field.wordings[0]?.terms.has('net') && !field.says('tax'))
    add({
      sum: 1.2,
      'size:0': 1.5,
      settled: 2.5,
      'not-settled': -0.7,
      'nearly-twice:round': 0.7,
      'nearly-twice:exact': -0.7,
    })
  if (isMoney && (field.says('net') || field.says('tax'))) add({ addend: 1.2 })
  if (isPhrase(field)) {
    if (field.says('address')) add({ 'several-lines': 1, 'has-digits': 2, 'legal-form': -2 })
    else if (field.says('supplier'))
      add({ 'legal-form': 4.5, 'row:0': 3, 'row:1': 1, 'has-digits': -2, 'is-title': -5 })
    else if (field.says('customer')) add({ 'legal-form': 1.5, 'has-digits': -2 })
  }
  // A currency stands beside amounts, under their labels.
  if (field.says('currency')) add({ 'other-label': 0, crowd: 0, priced: 6.5 })
  if (field.schema.format === 'email' || 'pattern' in field.schema) add({ only: 5, 'plain-word': 0 })
  return prior
}

const MOST_TWINS = 200

export function featuresOf(source: Source, field: Field, candidates: readonly Candidate[]): Features[] {
  const byValue = groupBy(candidates, ({ value }) => value)
  const amounts = field.kind === 'number' ? amountsIn(source) : undefined
  const firstStart = candidates[0]?.start
  // A second reading of the same value makes up for a doubtful first.
  const readings = new Map(
    [...byValue].map(([value, same]) => [
      value,
      same.reduce((best, each) => Math.max(best, source.ocrConfidenceOf(each) ?? 1), 0),
    ]),
  )
  const figures = isPhrase(field) ? [] : candidates.slice(0, MOST_TWINS).map((each) => source.textOf(each))
  const spellings = [...new Set(figures)].filter(({ length }) => length > 4)
  const places = new Set(candidates.map(({ start }) => start)).size
  return candidates.map((candidate) => {
    const { value, start, end, traits } = candidate
    const { cell, before, isBeyondValue, above, after } = surroundingsOf(source, candidate)
    const support = supportOf(source, candidate, field)
    const ocr = source.ocrConfidenceOf(candidate)
    const text = source.textOf(candidate)
    const row = cell?.row
    const isLast = row?.cells.at(-1) === cell && (cell?.end ?? end) - end < 5
    const tagged = (tag: string, terms: Iterable<string>): string[] => [...terms].map((term) => `${tag}:${term}`)
    const names = [
      ...traits,
      ...tagged(isBeyondValue ? 'further' : 'before', before),
      ...tagged('above', above),
      ...tagged('after', after),
      ...tagged('row-above', termsOfRow(row?.rows[row.index - 1], source)),
      ...tagged('row-below', termsOfRow(row?.rows[row.index + 1], source)),
      `labelled:${[...before].sort().join(' ')}`,
      `shape:${text
        .replace(/\p{Lu}+/gu, 'A')
        .replace(/\p{Ll}+/gu, 'a')
        .replace(/\d+/g, '9')
        .slice(0, 8)}`,
      `height:${row ? Math.floor((8 * row.index) / row.rows.length) : ''}`,
      `repeats:${Math.min(4, byValue.get(value)?.length ?? 0)}`,
      row && row.index < 8 && isFrontPage(source, start) && `row:${row.index}`,
      start === firstStart && 'first',
      (byValue.size === 1 || places === 1) && 'only',
      isLast && 'ends-row',
      (before.size === 0 || isBeyondValue) && above.size > 0 && (row?.cells.length ?? 0) > 2 && 'column-label',
      ...levelsMissed('ocr', readings.get(value)),
      ...levelsMissed('page', source.pageAt(start)?.layout.ocr?.confidence),
      ocr !== undefined && spellings.some((other) => isSlipOf(other, text)) && 'near-twin',
      ...(field.kind === 'date' ? dateTraits(source, candidate) : []),
      ...(typeof value === 'number' && amounts ? amountTraits(value, amounts) : []),
      ...(typeof value === 'string' && isPhrase(field) ? phraseTraits(value) : []),
    ]
    const features: Features = names.flatMap((name): Features => (name ? [[name, 1]] : []))
    features.push(support >= 0 ? ['label', support] : ['other-label', -support])
    // Among thousands of candidates, some look right by chance.
    if (support < 0.5) features.push(['crowd', Math.log1p(candidates.length / 10)])
    if (ocr !== undefined) features.push(['doubtful', 1 - ocr])
    return features
  })
}

/** Where a letterhead would be. A mail with attachments is only their cover. */
function isFrontPage(source: Source, offset: number): boolean {
  const { number, part } = source.pageAt(offset)?.layout ?? {}
  return number === 1 && (part !== undefined || source.pages.at(-1)?.layout.part === undefined)
}

const rowTerms = oncePer((row: Row, source: Source) =>
  [
    ...termsOf(
      row.cells
        .map((cell) => source.textOf(cell))
        .join(' ')
        .slice(0, 120),
    ),
  ].slice(0, 5),
)
const termsOfRow = (row: Row | undefined, source: Source): string[] => (row ? rowTerms(row, source) : [])

/** Only the United States put the month first, so a document's money shows which way round its dates are. */
const habitsOf = oncePer((source: Source): { order?: string } => {
  const codes = new Set(
    currenciesIn(source).flatMap(({ value, start, end }) =>
      /\d/.test(source.text.slice(Math.max(0, start - 2), end + 2)) ? [value] : [],
    ),
  )
  return codes.size === 1 ? { order: codes.has('USD') ? 'mdy' : 'dmy' } : {}
})

function dateTraits(source: Source, { traits, value, end }: Candidate): (string | false)[] {
  const { order } = habitsOf(source)
  const isOpen = order !== undefined && traits.some((trait) => trait.startsWith('ambiguous:'))
  return [
    'any-date',
    `year:${String(value).slice(0, 4)}`,
    /^\W{0,3}\d\d?:\d\d/.test(source.text.slice(end, end + 9)) && 'with-time',
    isOpen && (traits.includes(`order:${order}`) ? 'usual-order' : 'unusual-order'),
  ]
}

/** OCR's scores crowd near the top, so a step there counts for more. Each level that a score misses is a feature. */
const OCR_LEVELS = [0.5, 0.75, 0.85, 0.9, 0.94]

const levelsMissed = (name: string, score: number | undefined): string[] =>
  OCR_LEVELS.filter((level) => score !== undefined && score < level).map((level) => `${name}-under:${level}`)

/** Whether two texts differ in just one character, as two readings of one value would. */
const isSlipOf = (a: string, b: string): boolean => a.length === b.length && distance(a, b) === 1

function phraseTraits(text: string): (string | false)[] {
  const terms = [...termsOf(text)]
  return [
    ...terms.slice(0, 8).map((term) => `word:${term}`),
    `last-word:${terms.at(-1)}`,
    LEGAL_FORM.test(text) && 'legal-form',
    /\d/.test(text) && 'has-digits',
    terms.includes('document') && 'is-title',
    terms.every((term) => isTelling(term) || ['document', 'date', 'total', 'amount', 'name'].includes(term)) &&
      'is-label',
  ]
}
