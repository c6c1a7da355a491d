// Reads a pattern that the engine has accepted with the `u` flag, whose grammar is strict and small. Not with a library,
// since validation needs this, and so every program that imports Slotwise would load it.
import { once } from '../../base/index.js'
import type { Pattern } from '../graph/pattern.js'
import { CHAR, charsOf } from './char-class.js'
import { type CharSet, WORD_CHARS } from './char-set.js'

export type Syntax =
  | { is: 'chars'; id: number; set: () => CharSet }
  | { is: 'choice'; alternatives: readonly (readonly Syntax[])[] }
  | { is: 'repeat'; id: number; body: Syntax; min: number; max: number }
  | { is: 'lookahead'; body: Syntax; negated: boolean }
  | { is: 'start' | 'end' }
  | { is: 'boundary'; negated: boolean }
  /** Beyond an automaton: a backreference, which takes text, or a lookbehind, which takes none. */
  | { is: 'opaque'; takesText: boolean; body: Syntax | undefined }

export interface ParsedPattern {
  syntax: Syntax
  /** Worked out when asked for, since a Unicode property takes a scan of every character. */
  sets(): CharSet[]
  hasBoundary: boolean
  isExact: boolean
}

const parsed = new WeakMap<Pattern, ParsedPattern>()
let lastId = 0

export function parsePattern(pattern: Pattern): ParsedPattern {
  let result = parsed.get(pattern)
  if (result === undefined) {
    result = parse(pattern.regex)
    parsed.set(pattern, result)
  }
  return result
}

const TOKEN = new RegExp(
  [
    /\((?:\?(?:<?[=!]|<[^>]*>|[a-z-]*:))?/,
    /(?:[*+?]|\{\d+(?:,\d*)?\})\??/,
    /\\k<[^>]*>|\\[1-9]\d*/,
    /\[(?:\\.|[^\]\\])*\]/,
    CHAR,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gsu',
)

function parse({ source, flags }: RegExp): ParsedPattern {
  const tokens = (source.match(TOKEN) ?? []).reverse()
  const sets = new Map<string, () => CharSet>()
  let [hasBoundary, isExact] = [false, true]
  const opaque = (takesText: boolean, body?: Syntax): Syntax => {
    isExact = false
    return { is: 'opaque', takesText, body }
  }
  /** Up to the bracket that closes a group, or the end. */
  const choice = (): Syntax => {
    let parts: Syntax[] = []
    const alternatives = [parts]
    for (let token = tokens.pop(); token !== undefined && token !== ')'; token = tokens.pop()) {
      if (token !== '|') parts.push(repeated(element(token)))
      else {
        parts = []
        alternatives.push(parts)
      }
    }
    return { is: 'choice', alternatives }
  }
  const repeated = (body: Syntax): Syntax => {
    const bounds = boundsOf(tokens.at(-1))
    if (bounds === undefined) return body
    tokens.pop()
    return { is: 'repeat', id: ++lastId, body, ...bounds }
  }
  const group = (opening: string, body: Syntax): Syntax => {
    if (opening === '(?=' || opening === '(?!') return { is: 'lookahead', body, negated: opening === '(?!' }
    if (opening === '(?<=' || opening === '(?<!') return opaque(false, body)
    return /^\(\?[a-z-]+:/.test(opening) ? opaque(true, body) : body
  }
  const element = (token: string): Syntax => {
    if (token.startsWith('(')) return group(token, choice())
    if (/^\\[k1-9]/.test(token)) return opaque(true)
    if (token === '^' || token === '$')
      return flags.includes('m') ? opaque(false) : { is: token === '^' ? 'start' : 'end' }
    if (token === '\\b' || token === '\\B') {
      if (flags.includes('i')) return opaque(false)
      hasBoundary = true
      sets.set('\\b', () => WORD_CHARS)
      return { is: 'boundary', negated: token === '\\B' }
    }
    const set = sets.get(token) ?? once(() => charsOf(token, flags))
    sets.set(token, set)
    return { is: 'chars', id: ++lastId, set }
  }
  const syntax = choice()
  return { syntax, sets: () => [...sets.values()].map((set) => set()), hasBoundary, isExact }
}

function boundsOf(token = ''): { min: number; max: number } | undefined {
  const [first] = token
  if (first === '*' || first === '+' || first === '?')
    return { min: Number(first === '+'), max: first === '?' ? 1 : Infinity }
  const [, min, max = min] = /^\{(\d+)(?:,(\d*))?/.exec(token) ?? []
  return min === undefined ? undefined : { min: Number(min), max: max === '' ? Infinity : Number(max) }
}
