import * as grammar from './format-grammars.js'
import { type Pattern, patternOf } from './pattern.js'

/** A string format. The two patterns are the same one wherever a pattern can say it all. */
export interface Format {
  readonly name: string
  /** Matches every string of the format. */
  readonly atMost: Pattern
  /** Matches only strings of the format. */
  readonly atLeast: Pattern
  readonly example: string
  test(text: string): boolean
}

interface Definition {
  grammar: string
  example: string
  /** What the grammar leaves out, and a narrower grammar that always passes it. */
  beyond?: { check(text: string): boolean; safe: string }
}

/** Four of these stay within the length of a host name. */
const SHORT_LABEL = '[A-Za-z0-9](?:[A-Za-z0-9-]{0,60}[A-Za-z0-9])?'
const MINUTES_IN_DAY = 24 * 60

/** A leap second can only end a UTC day. */
function hasSoundSecond(text: string): boolean {
  const leap = /(\d\d):(\d\d):60(?:\.\d+)?(?:z|([+-])(\d\d):(\d\d))$/i.exec(text)
  if (leap === null) return true
  const [, hour, minute, sign, offsetHour = 0, offsetMinute = 0] = leap
  const offset = (sign === '-' ? -1 : 1) * (Number(offsetHour) * 60 + Number(offsetMinute))
  return (Number(hour) * 60 + Number(minute) - offset + 1) % MINUTES_IN_DAY === 0
}

function isRegex(text: string): boolean {
  try {
    return Boolean(new RegExp(text, 'u'))
  } catch {
    return false
  }
}

const timed = (prefix: string, example: string): Definition => ({
  grammar: prefix + grammar.time('(?:[0-5]\\d|60)'),
  example,
  beyond: { check: hasSoundSecond, safe: prefix + grammar.time('[0-5]\\d') },
})
/** No Date holds a leap second, and many readers refuse a small `t` or `z`. RFC 3339 lets a protocol rule those out. */
const portableTime = (prefix: string, example: string): Definition => ({
  grammar: prefix + grammar.time('[0-5]\\d', 'Z'),
  example,
})
/** Pydantic names the version of a UUID in its format. */
const versionedUuid = (version: number): [string, () => Definition] => [
  `uuid${version}`,
  () => ({ grammar: grammar.uuidOfVersion(version), example: `00000000-0000-${version}000-8000-000000000000` }),
]

const host = (international: boolean): Definition => ({
  grammar: grammar.hostname(international),
  example: 'example.com',
  beyond: {
    check: (text) => text.length <= 253 && text.split('.').every((label) => label.length <= 63),
    safe: `${SHORT_LABEL}(?:\\.${SHORT_LABEL}){0,3}`,
  },
})

const link = (international: boolean, relative: boolean): Definition => ({
  grammar: grammar.uri({ international, relative }),
  example: 'https://example.com',
})

const DEFINITIONS = new Map<string, () => Definition>([
  ['date', () => ({ grammar: grammar.DATE, example: '2024-01-31' })],
  ['time', () => timed('', '12:00:00Z')],
  ['date-time', () => timed(`${grammar.DATE}[Tt]`, '2024-01-31T12:00:00Z')],
  ['duration', () => ({ grammar: grammar.DURATION, example: 'P1D' })],
  ['email', () => ({ grammar: grammar.email(false), example: 'x@example.com' })],
  ['idn-email', () => ({ grammar: grammar.email(true), example: 'x@example.com' })],
  ['hostname', () => host(false)],
  ['idn-hostname', () => host(true)],
  ['ipv4', () => ({ grammar: grammar.IPV4, example: '192.0.2.1' })],
  ['ipv6', () => ({ grammar: grammar.IPV6, example: '2001:db8::1' })],
  ['uri', () => link(false, false)],
  ['uri-reference', () => link(false, true)],
  ['iri', () => link(true, false)],
  ['iri-reference', () => link(true, true)],
  ['uri-template', () => ({ grammar: grammar.URI_TEMPLATE, example: '/items/{id}' })],
  ['uuid', () => ({ grammar: grammar.UUID, example: '00000000-0000-4000-8000-000000000000' })],
  ['json-pointer', () => ({ grammar: grammar.JSON_POINTER, example: '/x' })],
  ['relative-json-pointer', () => ({ grammar: grammar.RELATIVE_JSON_POINTER, example: '0/x' })],
  ['regex', () => ({ grammar: '[^]*', example: '^x+$', beyond: { check: isRegex, safe: '[\\w ,:@-]*' } })],
])

const PORTABLE_DEFINITIONS = new Map<string, () => Definition>([
  ['time', () => portableTime('', '12:00:00Z')],
  ['date-time', () => portableTime(`${grammar.DATE}T`, '2024-01-31T12:00:00Z')],
  ...[1, 3, 4, 5, 6, 7, 8].map(versionedUuid),
])

const formats = new Map<() => Definition, Format>()

/** Undefined for an unknown name. With `isPortable`, the format as values between agents must keep to it. */
export function formatNamed(name: string, isPortable = false): Format | undefined {
  const define = (isPortable ? PORTABLE_DEFINITIONS.get(name) : undefined) ?? DEFINITIONS.get(name)
  const known = define && formats.get(define)
  if (known || !define) return known
  const { grammar: source, example, beyond } = define()
  const atMost = patternOf(`^(?:${source})$`)
  const atLeast = beyond ? patternOf(`^(?:${beyond.safe})$`) : atMost
  const test = (text: string) => atMost.regex.test(text) && (beyond?.check(text) ?? true)
  formats.set(define, { name, atMost, atLeast, example, test })
  return formats.get(define)
}
