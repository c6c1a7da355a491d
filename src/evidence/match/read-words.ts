import { Source, type Span } from '../source.js'
import { currenciesIn } from './currencies.js'
import { datesIn } from './dates.js'
import { numbersIn } from './numbers.js'

const MENTIONS = { number: numbersIn, date: datesIn, currency: currenciesIn }

/**
 * The values that some words of a document may stand for. The rest of the document shows its decimal mark and its
 * order of day and month. Where it does not, there is more than one value.
 */
export function readWords(source: Source, words: string, kind: keyof typeof MENTIONS): (string | number)[] {
  const mentionsIn: (source: Source) => (Span & { value: string | number })[] = MENTIONS[kind]
  const squeezed = (text: string): string => text.replace(/\s+/g, '')
  const alone = new Source({ pages: [{ number: 1, blocks: [{ kind: 'paragraph', text: words }] }] }, '')
  const own = mentionsIn(alone)
  const spellings = new Set([words, ...own.map((span) => alone.textOf(span))].map(squeezed))
  const inContext = mentionsIn(source).filter((span) => spellings.has(squeezed(source.textOf(span))))
  const whole = inContext.filter((span) => squeezed(source.textOf(span)) === squeezed(words))
  const agreeing = own.filter(({ value }) => inContext.some((other) => other.value === value))
  const found = [whole, agreeing].find(({ length }) => length > 0) ?? own
  return [...new Set(found.map(({ value }) => value))]
}
