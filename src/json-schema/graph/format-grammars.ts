// The grammars of the standard formats, as regular expressions without lookaround, so that each is also an automaton.

const HEX = '[0-9A-Fa-f]'
const NON_ASCII = '\\u{a0}-\\u{d7ff}\\u{e000}-\\u{10ffff}'
const ESCAPED = `%${HEX}{2}`

const LEAP_YEAR = '(?:\\d\\d(?:0[48]|[2468][048]|[13579][26])|(?:[02468][048]|[13579][26])00)'
const MONTH_AND_DAY = '(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1\\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31)'
const HOUR_AND_MINUTE = '(?:[01]\\d|2[0-3]):[0-5]\\d'
export const DATE = `(?:\\d{4}-${MONTH_AND_DAY}|${LEAP_YEAR}-02-29)`
export const time = (second: string, utc = '[Zz]'): string =>
  `${HOUR_AND_MINUTE}:${second}(?:\\.\\d+)?(?:${utc}|[+-]${HOUR_AND_MINUTE})`

/** At least one of three units, in order. */
const units = (a: string, b: string, c: string): string =>
  `(?:\\d+${a}(?:\\d+${b})?(?:\\d+${c})?|\\d+${b}(?:\\d+${c})?|\\d+${c})`
export const DURATION = `P(?:${units('Y', 'M', 'D')}(?:T${units('H', 'M', 'S')})?|T${units('H', 'M', 'S')}|\\d+W)`

const OCTET = '(?:25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)'
export const IPV4 = `${OCTET}(?:\\.${OCTET}){3}`

const GROUP = `${HEX}{1,4}`
const LAST_32_BITS = `(?:${GROUP}:${GROUP}|${IPV4})`
const groupsBefore = (most: number): string => (most === 0 ? '' : `(?:(?:${GROUP}:){0,${most - 1}}${GROUP})?`)
export const IPV6 = `(?:${[
  `(?:${GROUP}:){6}${LAST_32_BITS}`,
  ...[0, 1, 2, 3, 4, 5].map((before) => `${groupsBefore(before)}::(?:${GROUP}:){${5 - before}}${LAST_32_BITS}`),
  `${groupsBefore(6)}::${GROUP}`,
  `${groupsBefore(7)}::`,
].join('|')})`

export const UUID = `${HEX}{8}(?:-${HEX}{4}){3}-${HEX}{12}`
export const uuidOfVersion = (version: number): string =>
  `${HEX}{8}-${HEX}{4}-${version}${HEX}{3}-[89ABab]${HEX}{3}-${HEX}{12}`

const extra = (international: boolean): string => (international ? NON_ASCII : '')

export function hostname(international: boolean): string {
  const letter = `A-Za-z0-9${extra(international)}`
  const label = `[${letter}]+(?:-+[${letter}]+)*`
  return `${label}(?:\\.${label})*`
}

export function email(international: boolean): string {
  const atom = `[A-Za-z0-9!#$%&'*+/=?^_\`{|}~${extra(international)}-]+`
  const quoted = `"(?:[ !#-\\[\\]-~${extra(international)}]|\\\\[ -~])*"`
  return `(?:${atom}(?:\\.${atom})*|${quoted})@(?:${hostname(international)}|\\[(?:${IPV4}|IPv6:${IPV6})\\])`
}

export function uri({ international, relative }: { international: boolean; relative: boolean }): string {
  const plain = (more: string) => `[A-Za-z0-9._~!$&'()*+,;=${more}${extra(international)}-]`
  // Unrolled, so that a long `data:` URI needs no backtracking stack.
  const any = (more: string) => `${plain(more)}*(?:${ESCAPED}${plain(more)}*)*`
  const some = (more: string) => `(?:${plain(more)}|${ESCAPED})${any(more)}`
  const host = `(?:\\[(?:${IPV6}|[Vv]${HEX}+\\.[A-Za-z0-9._~!$&'()*+,;=:-]+)\\]|${any('')})`
  const segments = `(?:/${any(':@/')})?`
  const rooted = `//(?:${any(':')}@)?${host}(?::\\d*)?${segments}|/(?:${some(':@')}${segments})?`
  const absolute = `[A-Za-z][A-Za-z0-9+.-]*:(?:${rooted}|${some(':@')}${segments})?`
  const start = relative ? `(?:${absolute}|${rooted}|${some('@')}${segments})?` : absolute
  return `${start}(?:\\?${any(':@/?')})?(?:#${any(':@/?')})?`
}

const NAME_PART = `(?:\\w|${ESCAPED})+`
const VARIABLE = `${NAME_PART}(?:\\.${NAME_PART})*(?::[1-9]\\d{0,3}|\\*)?`
export const URI_TEMPLATE = `(?:[!#$&-;=?-\\[\\]_a-z~${NON_ASCII}]|${ESCAPED}|\\{[+#./;?&=,!@|]?${VARIABLE}(?:,${VARIABLE})*\\})*`

export const JSON_POINTER = '(?:/[^~]*(?:~[01][^~]*)*)?'
export const RELATIVE_JSON_POINTER = `(?:0|[1-9]\\d*)(?:#|${JSON_POINTER})`
