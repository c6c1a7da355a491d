// Finds a text whatever its case, spacing and punctuation, and across slips in its letters. Digits must be the same.

import { distance } from 'fastest-levenshtein'
import { firstIndex } from '../../base/index.js'
import { oncePer, type Source, type Span } from '../source.js'
import { fold } from './fold.js'

export interface TextMatch extends Span {
  /** The share of its letters that differ. */
  slips: number
}

/** `at` is where it starts among the letters and digits of its text. */
interface Word extends Span {
  at: number
}

const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}&]|(?:(?![\u0e00-\u0e7f\u3040-\u9fff])[\p{L}\p{M}\p{N}])+/gu
const SHORT_FORMS = new Map(
  Object.entries({ '&': 'and', incorporated: 'inc', corporation: 'corp', limited: 'ltd', company: 'co' }),
)
/** One slip is allowed for this many letters: fewer where OCR has read them. */
const LETTERS_FOR_A_SLIP = { typed: 8, scanned: 6 }
const MOST_SLIPS = 30
/** Bounds the work for a long text whose pieces are all common. */
const MOST_TRIES = 5000

function indexOf(text: string): { letters: string; words: Word[] } {
  const words: Word[] = []
  let letters = ''
  for (const { 0: word, index } of text.matchAll(WORD)) {
    words.push({ start: index, end: index + word.length, at: letters.length })
    const folded = fold(word)
    letters += SHORT_FORMS.get(folded) ?? folded
  }
  return { letters, words }
}

const indexOfSource = oncePer(({ text }: Source) => indexOf(text))

/** What two spellings of one text have in common. */
export const lettersOf = (text: string): string => indexOf(text).letters

/** Every place where it stands as whole words; failing that, the closest ones. */
export function findText(source: Source, text: string): TextMatch[] {
  const wanted = lettersOf(text)
  if (wanted === '') return findSigns(source, text.trim())
  const { letters, words } = indexOfSource(source)
  const wordAt = (at: number): number => firstIndex(words, (word) => word.at >= at)
  const startOf = (index: number): number => words[index]?.at ?? letters.length
  const matches = new Map<number, TextMatch>()
  const offer = (first: number, next: number, edits: number): void => {
    const [start, end] = [words[first]?.start, words[next - 1]?.end]
    const slips = edits / wanted.length
    if (start === undefined || end === undefined || (matches.get(start)?.slips ?? 1) <= slips) return
    if (hasSameDigits(text, source, { start, end })) matches.set(start, { start, end, slips })
  }

  for (const at of placesOf(wanted, letters)) {
    const [first, next] = [wordAt(at), wordAt(at + wanted.length)]
    if (startOf(first) === at && startOf(next) === at + wanted.length) offer(first, next, 0)
  }
  if (matches.size > 0) return [...matches.values()]

  const isScanned = source.pages.some(({ layout }) => layout.ocr)
  const letterCount = wanted.replace(/\d/g, '').length
  const allowed = Math.min(MOST_SLIPS, Math.floor(letterCount / LETTERS_FOR_A_SLIP[isScanned ? 'scanned' : 'typed']))
  // With at most `allowed` slips, one of `allowed + 1` pieces is whole.
  const size = Math.floor(wanted.length / (allowed + 1))
  const tried = new Set<number>()
  for (let from = 0; allowed > 0 && from <= allowed * size; from += size)
    for (const at of placesOf(wanted.slice(from, from + size), letters))
      for (
        let first = wordAt(at - from - allowed);
        first < words.length && startOf(first) <= at - from + allowed;
        first++
      ) {
        if (tried.has(first) || tried.size > MOST_TRIES) continue
        tried.add(first)
        const end = startOf(first) + wanted.length
        for (let next = wordAt(end - allowed); next <= words.length && startOf(next) <= end + allowed; next++) {
          const edits = distance(wanted, letters.slice(startOf(first), startOf(next)))
          if (edits <= allowed) offer(first, next, edits)
        }
      }
  const fewest = [...matches.values()].reduce((least, { slips }) => Math.min(least, slips), 1)
  return [...matches.values()].filter(({ slips }) => slips === fewest)
}

function* placesOf(wanted: string, text: string): Generator<number> {
  for (let at = text.indexOf(wanted); at >= 0; at = text.indexOf(wanted, at + 1)) yield at
}

function findSigns({ text }: Source, signs: string): TextMatch[] {
  return signs ? [...placesOf(signs, text)].map((start) => ({ start, end: start + signs.length, slips: 0 })) : []
}

/** A number as long as an account's may be grouped in any way. */
const LONG_NUMBER = 8

function hasSameDigits(text: string, source: Source, span: Span): boolean {
  const runsOf = (some: string): string[] => fold(some).match(/\d+/g) ?? []
  const wanted = runsOf(text)
  const quote = source.textOf(span)
  // OCR reads O as 0 and l as 1, so one digit among letters is a slip where the text has none.
  if (wanted.length === 0) return !/\d/.test(quote.replace(/(?<=\p{L})\d(?=\p{L})/gu, ''))
  const before = source.text.slice(Math.max(0, span.start - 2), span.start + 1)
  if (/\d[.,]\d$/.test(before) || /^\d[.,]\d/.test(source.text.slice(span.end - 1, span.end + 2))) return false
  const found = runsOf(quote)
  if (found.join(' ') === wanted.join(' ')) return true
  const digits = wanted.join('')
  return digits.length >= LONG_NUMBER && digits === found.join('') && !/\d[.,]\d\d?\b/.test(`${text} ${quote}`)
}
