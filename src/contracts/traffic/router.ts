import { appendTo, inCodeOrder, percentDecoded } from '../../base/index.js'
import type { Operation } from '../specs/index.js'
import { VARIABLE } from '../specs/servers.js'

export interface Routed {
  method: string
  /** A template, such as `/pets/{id}`. */
  path: string
  /** Prefixes under which it is served too. */
  bases?: readonly string[]
}

export interface Match<Route> {
  route: Route
  /** The decoded text of each variable of the template. */
  variables: ReadonlyMap<string, string>
}

interface Entry<Route> {
  route: Route
  /** Each segment, split so that literals and the names of variables alternate. */
  segments: string[][]
  /** Sorts the more literal of two templates first. */
  rank: string
}

/** Some specs tell operations on one path apart by a fragment or a query. */
export const barePath = (template: string): string => template.replace(/[?#].*/s, '').replace(/^(?!\/)/, '/')

/** The paths of an operation's servers, such as `/v1`. Nothing else of a server's URL is ever used. */
export function basesOf({ addresses }: Operation): string[] {
  const paths = addresses.map((url) => url.replace(/^([^/]*\/\/)?[^/]*/, '').replace(/\/+$/, ''))
  return [...new Set(paths)].filter(Boolean)
}

export class Router<Route extends Routed> {
  readonly #bySize = new Map<number, Entry<Route>[]>()

  constructor(routes: readonly Route[]) {
    for (const route of routes) {
      for (const base of ['', ...(route.bases ?? [])]) {
        const segments = (base + barePath(route.path)).split('/').map((segment) => segment.split(VARIABLE))
        const rank = segments.map(vaguenessOf).join('')
        appendTo(this.#bySize, segments.length, { route, segments, rank })
      }
    }
    for (const entries of this.#bySize.values()) entries.sort((a, b) => inCodeOrder(a.rank, b.rank))
  }

  /** The routes of a path, for any method, best first. */
  matches(path: string): Match<Route>[] {
    const texts = path.split('/').map(percentDecoded)
    return (this.#bySize.get(texts.length) ?? []).flatMap(({ route, segments }) => {
      const variables = new Map<string, string>()
      return segments.every((parts, index) => bind(parts, texts[index] ?? '', variables)) ? [{ route, variables }] : []
    })
  }
}

/** One digit: 0 for a literal, and 9 for a bare variable. */
function vaguenessOf(parts: readonly string[]): number {
  return parts.length === 1 ? 0 : Math.max(1, 9 - parts.filter((_, index) => index % 2 === 0).join('').length)
}

function bind([prefix = '', ...rest]: readonly string[], text: string, variables: Map<string, string>): boolean {
  if (!text.startsWith(prefix)) return false
  let at = prefix.length
  for (let index = 0; index < rest.length; index += 2) {
    const literal = rest[index + 1] ?? ''
    const end = index + 2 >= rest.length ? text.length - literal.length : text.indexOf(literal, at + 1)
    if (end <= at || !text.startsWith(literal, end)) return false
    variables.set(rest[index] ?? '', text.slice(at, end))
    at = end + literal.length
  }
  return at === text.length
}
