// The characters that one part of a pattern stands for.
import {
  type CharSet,
  complement,
  DIGITS,
  EVERY_CHAR,
  LINE_ENDS,
  SPACES,
  scanChars,
  union,
  WORD_CHARS,
} from './char-set.js'

/** One character or escape. The first form is the two halves of one code point. */
export const CHAR: RegExp = /\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\[pPu]\{[^}]*\}|\\u\w{4}|\\x\w\w|\\c\w|\\?./gsu

const SETS = new Map([
  ['d', DIGITS],
  ['w', WORD_CHARS],
  ['s', SPACES],
])
const CONTROLS = new Map(Object.entries({ 0: 0, b: 8, t: 9, n: 10, v: 11, f: 12, r: 13 }))

/** `token` is a character, an escape, a dot or a class in brackets. */
export function charsOf(token: string, flags: string): CharSet {
  if (flags.includes('i')) return scanChars(token, flags)
  if (token === '.') return flags.includes('s') ? EVERY_CHAR : complement(LINE_ENDS)
  if (!token.startsWith('[')) return memberOf(token, flags)
  const isNegated = token[1] === '^'
  const parts = token.slice(isNegated ? 2 : 1, -1).match(CHAR) ?? []
  const members: CharSet[] = []
  for (let at = 0; at < parts.length; at++) {
    const [first = '', dash, last] = parts.slice(at, at + 3)
    const isRange = dash === '-' && last !== undefined
    members.push(isRange ? [codePointOf(first), codePointOf(last) + 1] : memberOf(first, flags))
    if (isRange) at += 2
  }
  return isNegated ? complement(union(members)) : union(members)
}

function memberOf(part: string, flags: string): CharSet {
  if (/^\\[pP]/.test(part)) return scanChars(part, flags)
  const letter = part.startsWith('\\') ? part.charAt(1) : ''
  const set = SETS.get(letter.toLowerCase())
  if (set) return SETS.has(letter) ? set : complement(set)
  const char = codePointOf(part)
  return [char, char + 1]
}

function codePointOf(part: string): number {
  if (!part.startsWith('\\')) return part.codePointAt(0) ?? 0
  const letter = part.charAt(1)
  if (letter === 'c') return part.charCodeAt(2) % 32
  if (letter !== 'x' && letter !== 'u') return CONTROLS.get(letter) ?? part.charCodeAt(1)
  const units = (part.match(/[\da-f]+/gi) ?? []).map((digits) => Number.parseInt(digits, 16))
  return String.fromCodePoint(...units).codePointAt(0) ?? 0
}
