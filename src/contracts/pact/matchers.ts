// What each of Pact's matchers asks of one value.
import { canonicalJson, isJsonObject, type Json, preview } from '../../base/index.js'
import { toText } from '../traffic/values.js'
import { DEFAULT_PATTERNS, datePattern } from './dates.js'
import { type Spellings, spelled } from './numbers.js'
import { regexSchema } from './regex.js'
import type { Matcher, RuleList } from './rules.js'

export interface Subject {
  expected: Json
  actual: Json
  /** In a header, a form or XML, a number is text. */
  isText?: boolean | undefined
  /** The two numbers as they were written. */
  spellings?: { expected?: Spellings | undefined; actual?: Spellings | undefined }
}

/** What the value must be and is not, as in "be an integer"; or why that cannot be told. */
export type Miss = { wanted: string } | { unknown: string }

const INTEGER = /^-?\d+$/
const SEMVER =
  /^(0|[1-9]\d*)\.(0|[1-9]\d*)\.(0|[1-9]\d*)(-[\dA-Za-z-]+(\.[\dA-Za-z-]+)*)?(\+[\dA-Za-z-]+(\.[\dA-Za-z-]+)*)?$/
const STATUS_CLASSES = new Map<string, [least: number, most: number]>([
  ['info', [100, 199]],
  ['information', [100, 199]],
  ['success', [200, 299]],
  ['redirect', [300, 399]],
  ['clientError', [400, 499]],
  ['serverError', [500, 599]],
  ['nonError', [100, 399]],
  ['error', [400, 599]],
])

export function kindOf(value: Json): string {
  if (value === null) return 'null'
  return Array.isArray(value) ? 'a list' : isJsonObject(value) ? 'an object' : `a ${typeof value}`
}

const unless = (isMet: boolean, wanted: string): Miss | undefined => (isMet ? undefined : { wanted })

export const EQUALITY: RuleList = { matchers: [{ match: 'equality' }], isEither: false }

/** `min` and `max`, and the matchers of a collection's members, are the business of whoever walks it. */
function missOf(matcher: Matcher, subject: Subject): Miss | undefined {
  const { expected, actual, isText, spellings } = subject
  if (matcher.match === 'equality') return missOfEquality(subject)
  const text = (): string => (typeof actual === 'number' ? spelled(actual, spellings?.actual) : toText(actual))
  const isNumber = isText ? /^-?\d+(\.\d+)?([eE][-+]?\d+)?$/.test(text()) : typeof actual === 'number'
  switch (matcher.match) {
    case 'eachKey':
      return undefined
    case 'type':
    case 'eachValue':
    case 'arrayContains':
      return unless(kindOf(expected) === kindOf(actual), `be ${kindOf(expected)}`)
    case 'regex': {
      const schema = regexSchema(String(matcher.regex))
      if (!schema) return { unknown: `the pattern ${matcher.regex} cannot be read` }
      return unless(schema.validate(text()).length === 0, `match ${matcher.regex}`)
    }
    case 'include':
      return unless(text().includes(toText(matcher.value ?? '')), `include ${preview(matcher.value)}`)
    case 'integer':
      return unless(isNumber && INTEGER.test(text()), 'be an integer')
    case 'decimal':
      return unless(isNumber && !INTEGER.test(text()), 'be a decimal number')
    case 'number':
      return unless(isNumber, 'be a number')
    case 'boolean':
      return unless(['true', 'false'].includes(text()), 'be a boolean')
    case 'null':
      return unless(actual === null, 'be null')
    case 'notEmpty':
      return unless(typeof actual === 'object' ? Object.keys(actual ?? {}).length > 0 : actual !== '', 'not be empty')
    case 'semver':
      return unless(typeof actual === 'string' && SEMVER.test(actual), 'be a semantic version')
    case 'date':
    case 'time':
    case 'datetime':
    case 'timestamp':
      return missOfDate(matcher, text())
    case 'statusCode':
      return missOfStatus(matcher.status ?? 'success', Number(actual))
    default:
      return { unknown: `the matcher "${matcher.match}" is not supported here` }
  }
}

/** Integers that are too long for a number differ by their digits. */
function missOfEquality({ expected, actual, spellings }: Subject): Miss | undefined {
  if (typeof actual !== 'number' || actual !== expected || Math.abs(actual) <= Number.MAX_SAFE_INTEGER)
    return unless(canonicalJson(expected) === canonicalJson(actual), `be ${preview(expected, 60)}`)
  const [wanted, found] = [spelled(actual, spellings?.expected), spelled(actual, spellings?.actual)]
  return unless(wanted === found || !INTEGER.test(wanted) || !INTEGER.test(found), `be ${wanted}`)
}

function missOfDate(matcher: Matcher, text: string): Miss | undefined {
  const { match } = matcher
  const written = String(
    matcher.format || matcher[match] || matcher.timestamp || (DEFAULT_PATTERNS[match] ?? DEFAULT_PATTERNS.datetime),
  )
  const pattern = datePattern(written)
  return pattern
    ? unless(pattern.test(text), `have the form ${written}`)
    : { unknown: `the form ${written} cannot be read` }
}

function missOfStatus(wanted: Json, status: number): Miss | undefined {
  if (Array.isArray(wanted)) return unless(wanted.includes(status), `be one of ${wanted.map(toText).join(', ')}`)
  const range = STATUS_CLASSES.get(toText(wanted))
  if (!range) return { unknown: `the class of statuses ${preview(wanted)} is not known` }
  return unless(status >= range[0] && status <= range[1], `be from ${range[0]} to ${range[1]}`)
}

export function missesOf({ matchers, isEither }: RuleList, subject: Subject): Miss[] {
  const misses = matchers.flatMap((matcher) => missOf(matcher, subject) ?? [])
  if (!isEither || misses.length === 0) return misses
  if (misses.length < matchers.length) return []
  const unknown = misses.filter((miss) => 'unknown' in miss)
  return unknown.length > 0
    ? unknown
    : [{ wanted: misses.flatMap((miss) => ('wanted' in miss ? miss.wanted : [])).join(' or ') }]
}
