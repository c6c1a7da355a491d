import { type AST, RegExpParser } from '@eslint-community/regexpp'
import type { Pattern } from '../graph/pattern.js'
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

function parse({ source, flags }: RegExp): ParsedPattern {
  const sets = new Map<string, () => CharSet>()
  let [hasBoundary, isExact] = [false, true]
  const opaque = (takesText: boolean, body?: Syntax): Syntax => {
    isExact = false
    return { is: 'opaque', takesText, body }
  }
  const choice = (alternatives: AST.Alternative[]): Syntax => ({
    is: 'choice',
    alternatives: alternatives.map(({ elements }) => elements.map(read)),
  })
  const assertion = (element: AST.Assertion): Syntax => {
    if (element.kind === 'lookahead')
      return { is: 'lookahead', body: choice(element.alternatives), negated: element.negate }
    if (element.kind === 'lookbehind') return opaque(false, choice(element.alternatives))
    if (element.kind === 'start' || element.kind === 'end')
      return flags.includes('m') ? opaque(false) : { is: element.kind }
    if (element.kind !== 'word' || flags.includes('i')) return opaque(false)
    hasBoundary = true
    sets.set('\\b', () => WORD_CHARS)
    return { is: 'boundary', negated: element.negate }
  }
  const read = (element: AST.Element): Syntax => {
    switch (element.type) {
      case 'Assertion':
        return assertion(element)
      case 'Quantifier':
        return { is: 'repeat', id: ++lastId, body: read(element.element), min: element.min, max: element.max }
      case 'Group':
        return element.modifiers ? opaque(true, choice(element.alternatives)) : choice(element.alternatives)
      case 'CapturingGroup':
        return choice(element.alternatives)
      case 'Backreference':
        return opaque(true)
      default: {
        let chars: CharSet | undefined
        const read = (): CharSet => {
          chars ??= charsOf(element, flags)
          return chars
        }
        const set = sets.get(element.raw) ?? read
        sets.set(element.raw, set)
        return { is: 'chars', id: ++lastId, set }
      }
    }
  }
  const syntax = choice(new RegExpParser().parsePattern(source, 0, source.length, { unicode: true }).alternatives)
  return { syntax, sets: () => [...sets.values()].map((set) => set()), hasBoundary, isExact }
}

const ESCAPES = { digit: DIGITS, word: WORD_CHARS, space: SPACES }

function charsOf(element: AST.Node, flags: string): CharSet {
  if (flags.includes('i')) return scanChars(element.raw, flags)
  if (element.type === 'Character') return [element.value, element.value + 1]
  if (element.type === 'CharacterClassRange') return [element.min.value, element.max.value + 1]
  if (element.type === 'CharacterClass') {
    const members = union(element.elements.map((member) => charsOf(member, flags)))
    return element.negate ? complement(members) : members
  }
  if (element.type !== 'CharacterSet' || element.kind === 'property') return scanChars(element.raw, flags)
  if (element.kind === 'any') return flags.includes('s') ? EVERY_CHAR : complement(LINE_ENDS)
  return element.negate ? complement(ESCAPES[element.kind]) : ESCAPES[element.kind]
}
