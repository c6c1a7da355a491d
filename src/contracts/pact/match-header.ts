import type { Fault, HttpReply } from '../traffic/message.js'
import { faultOf } from './match-value.js'
import { missesOf } from './matchers.js'
import { type RuleList, readRuleList } from './rules.js'

/** In any other header, a comma may belong to the value: to a date, or to a number. */
const LISTS =
  /^(accept(-(encoding|language|patch|post|ranges))?|access-control-(allow|expose)-(headers|methods)|allow|cache-control|content-language|vary)$/

const itemsOf = (text: string): string[] => text.split(',').map((item) => item.trim())
const typeOf = (text: string): string => text.replace(/\s*;.*/s, '')

export function matchHeader(name: string, expected: string, reply: HttpReply, rules: RuleList | undefined): Fault[] {
  const [subject, place] = [`The header "${name}"`, ['header', name]]
  const actual = reply.headers.get(name)
  if (actual === undefined) return [{ kind: 'header', message: `${subject} is missing.`, place }]
  if (!rules || rules.matchers.every(({ match }) => match === 'equality'))
    return isSame(name, expected, actual) ? [] : [faultOf({ wanted: `be "${expected}"` }, subject, actual, place)]
  const matchers = rules.matchers.flatMap((one) => (one.match === 'eachValue' ? readRuleList(one.rules).matchers : one))
  const faultsOf = (text: string): Fault[] =>
    missesOf({ ...rules, matchers }, { expected, actual: text, isText: true }).map((miss) =>
      faultOf(miss, subject, text, place),
    )
  const values = LISTS.test(name) ? itemsOf(actual) : (reply.headerLines?.[name] ?? [actual])
  return faultsOf(actual).length === 0 ? [] : values.flatMap(faultsOf)
}

function isSame(name: string, expected: string, actual: string): boolean {
  if (name === 'content-type') return isSameMediaType(expected, actual)
  const [wanted, found] = [itemsOf(expected), itemsOf(actual)]
  const isSameItem = (item: string, other = ''): boolean =>
    name === 'accept' ? typeOf(item) === typeOf(other) && isSameMediaType(item, other) : item === other
  return wanted.length === found.length && wanted.every((item, index) => isSameItem(item, found[index]))
}

/** The reply may add parameters, such as a charset. */
function isSameMediaType(expected: string, actual: string): boolean {
  const partsOf = (text: string): string[] => text.toLowerCase().replace(/[\s"]/g, '').split(';').filter(Boolean)
  return partsOf(expected).every((part) => partsOf(actual).includes(part))
}
