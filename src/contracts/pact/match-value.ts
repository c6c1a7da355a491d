// Compares a body with what a pact expects. More properties than expected are allowed, as in every response.
import {
  counted,
  getOwn,
  isJsonObject,
  type Json,
  type JsonObject,
  type PathSegment,
  preview,
  toPointer,
} from '../../base/index.js'
import type { Fault } from '../traffic/message.js'
import { toText } from '../traffic/values.js'
import { EQUALITY, kindOf, type Miss, missesOf } from './matchers.js'
import { below, type Spellings, spelled } from './numbers.js'
import { ANY } from './paths.js'
import { type ChosenRules, type Matcher, type RuleList, RuleSet, readRuleList } from './rules.js'

export interface Notation {
  isText?: boolean
  expected?: Spellings | undefined
  actual?: Spellings | undefined
}

type Path = readonly PathSegment[]

const MAX_FAULTS = 100

export function faultOf(miss: Miss, subject: string, actual: Json, place: string[], spellings?: Spellings): Fault {
  if ('unknown' in miss) return { kind: 'unchecked', message: `${subject} was not checked: ${miss.unknown}.`, place }
  const found = typeof actual === 'number' ? spelled(actual, spellings) : preview(actual, 60)
  return { kind: 'body', message: `${subject} must ${miss.wanted}, but is ${found}.`, place }
}

export function matchValue(expected: Json, actual: Json, rules: RuleSet, notation: Notation = {}): Fault[] {
  const matcher = new BodyMatcher(notation)
  matcher.visit(expected, actual, [], rules)
  return matcher.faults
}

class BodyMatcher {
  readonly faults: Fault[] = []

  constructor(private readonly notation: Notation) {}

  visit(expected: Json, actual: Json, path: Path, rules: RuleSet): void {
    if (this.faults.length >= MAX_FAULTS) return
    const chosen = rules.at(path)
    if (Array.isArray(expected) && Array.isArray(actual)) this.#list(expected, actual, path, rules, chosen)
    else if (isJsonObject(expected) && isJsonObject(actual)) this.#record(expected, actual, path, rules, chosen)
    else if (typeof expected === 'object' && expected !== null) {
      const mayBeNull = actual === null && chosen?.isEither && chosen.matchers.some(({ match }) => match === 'null')
      if (!mayBeNull) this.#miss({ wanted: `be ${kindOf(expected)}` }, actual, path)
    } else {
      const spellings = { expected: below(this.notation.expected, path), actual: below(this.notation.actual, path) }
      const subject = { expected, actual, isText: this.notation.isText, spellings }
      for (const miss of missesOf(forSingleValue(chosen), subject)) this.#miss(miss, actual, path)
    }
  }

  #miss(miss: Miss, actual: Json, path: Path): void {
    this.faults.push(faultOf(miss, subjectAt(path), actual, placeOf(path), below(this.notation.actual, path)))
  }

  #report(path: Path, problem: string): void {
    this.faults.push({ kind: 'body', message: `${subjectAt(path)} ${problem}.`, place: placeOf(path) })
  }

  /** The matchers that were written for this very collection. Those for single values reach its members instead. */
  #own(expected: Json, actual: Json, path: Path, chosen: ChosenRules | undefined): Matcher[] {
    const matchers = chosen && !chosen.isInherited ? chosen.matchers : []
    const whole = matchers.filter(({ match }) => match === 'notEmpty')
    for (const miss of missesOf({ matchers: whole, isEither: false }, { expected, actual }))
      this.#miss(miss, actual, path)
    return matchers
  }

  #list(expected: Json[], actual: Json[], path: Path, rules: RuleSet, chosen: ChosenRules | undefined): void {
    const own = this.#own(expected, actual, path, chosen)
    for (const { min, max } of own) {
      if (actual.length < Number(min)) this.#report(path, `must have at least ${items(min)}, but has ${actual.length}`)
      if (actual.length > Number(max ?? Infinity))
        this.#report(path, `must have at most ${items(max)}, but has ${actual.length}`)
    }
    const contains = own.find(({ match }) => match === 'arrayContains')
    if (contains) {
      this.#contains(contains, expected, actual, path)
      return
    }
    const isExact = !chosen || chosen.matchers.some(({ match }) => match === 'equality')
    if (isExact && actual.length !== expected.length)
      this.#report(path, `must have ${items(expected.length)}, but has ${actual.length}`)
    const inner = withEachValue(rules, own, path)
    actual.forEach((item, index) => {
      const model = index < expected.length || isExact ? expected[index] : expected[0]
      if (model !== undefined) this.visit(model, item, [...path, index], inner)
    })
  }

  #contains({ variants }: Matcher, expected: Json[], actual: Json[], path: Path): void {
    const written = Array.isArray(variants) ? variants.filter(isJsonObject) : []
    const wanted = written.length > 0 ? written : expected.map((_, index): JsonObject => ({ index }))
    for (const { index, rules } of wanted) {
      const position = Number(toText(index ?? 0))
      const model = expected[position] ?? null
      const own = RuleSet.read(isJsonObject(rules) ? (rules.body ?? rules) : undefined)
      const attempts = actual.map((item, at) =>
        matchValue(model, item, own, {
          ...this.notation,
          expected: below(this.notation.expected, [...path, position]),
          actual: below(this.notation.actual, [...path, at]),
        }),
      )
      if (attempts.some((faults) => faults.length === 0)) continue
      const undecided = attempts.find((faults) => faults.every(({ kind }) => kind === 'unchecked'))
      if (undecided) this.faults.push(...undecided)
      else this.#report(path, `must have an item like ${preview(model, 60)}`)
    }
  }

  #record(expected: JsonObject, actual: JsonObject, path: Path, rules: RuleSet, chosen: ChosenRules | undefined): void {
    const own = this.#own(expected, actual, path, chosen)
    const isAboutValues = own.some(({ match }) => match === 'values' || match === 'eachValue')
    const keyRules = own.filter(({ match }) => match === 'eachKey').map((matcher) => readRuleList(matcher.rules))
    if (!isAboutValues && keyRules.length === 0) {
      for (const [name, model] of Object.entries(expected)) {
        const member = getOwn(actual, name)
        if (member === undefined) this.#report([...path, name], 'is missing')
        else this.visit(model, member, [...path, name], rules)
      }
      return
    }
    const inner = withEachValue(rules, own, path)
    const [first] = isAboutValues ? Object.values(expected) : []
    for (const [name, member] of Object.entries(actual)) {
      for (const miss of keyRules.flatMap((list) => missesOf(list, { expected: name, actual: name, isText: true })))
        this.faults.push(faultOf(miss, `A key of ${subjectAt(path).replace('T', 't')}`, name, placeOf(path)))
      const model = Object.hasOwn(expected, name) ? expected[name] : first
      if (model !== undefined) this.visit(model, member, [...path, name], inner)
    }
  }
}

/** `values` frees the keys of a map, and asks of its values what would be asked without it. */
function forSingleValue(chosen: ChosenRules | undefined): RuleList {
  const matchers = chosen?.matchers.filter(({ match }) => match !== 'values') ?? []
  return chosen && matchers.length > 0 ? { ...chosen, matchers } : EQUALITY
}

function withEachValue(rules: RuleSet, matchers: readonly Matcher[], path: Path): RuleSet {
  const each = matchers
    .filter(({ match }) => match === 'eachValue')
    .flatMap((matcher) => readRuleList(matcher.rules).matchers)
  return each.length > 0 ? rules.with([...path.map(String), ANY], { matchers: each, isEither: false }) : rules
}

const subjectAt = (path: Path): string => (path.length > 0 ? `The body at ${toPointer(path)}` : 'The body')
const placeOf = (path: Path): string[] => ['body', ...path.map(String)]
const items = (count: Json | undefined): string => counted(Number(count), 'item')
