import type { Operation, SecurityScheme } from '../specs/index.js'
import type { Fault, HttpRequest } from './message.js'
import { cookiesOf } from './parameters.js'

/** Where a credential travels. */
export interface Carrier {
  in: 'header' | 'query' | 'cookie'
  name: string
  /** What comes before it in an Authorization header, in lower case. */
  scheme?: string
}

/** Undefined for one that no request shows, such as a client certificate. */
function carrierOf(scheme: SecurityScheme | undefined): Carrier | undefined {
  if (scheme?.type === 'apiKey' && scheme.name !== undefined)
    return { in: scheme.in === 'query' || scheme.in === 'cookie' ? scheme.in : 'header', name: scheme.name }
  if (!scheme || !['http', 'oauth2', 'openIdConnect'].includes(scheme.type)) return undefined
  return { in: 'header', name: 'Authorization', scheme: (scheme.type === 'http' && scheme.scheme) || 'bearer' }
}

/** The alternatives of an operation, each with all that it needs. */
export function carriersOf({ security }: Operation): Carrier[][] {
  return security.map((requirement) => requirement.flatMap(({ scheme }) => carrierOf(scheme) ?? []))
}

export function isCarried({ in: place, name, scheme }: Carrier, { headers, query }: HttpRequest): boolean {
  if (place === 'query') return Boolean(new URLSearchParams(query).get(name))
  if (place === 'cookie') return cookiesOf(headers).some(([key, text]) => key === name && text !== '')
  const text = headers.get(name.toLowerCase()) ?? ''
  return scheme === undefined ? text !== '' : text.toLowerCase().startsWith(`${scheme} `)
}

export const capitalised = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1)

/** Only that credentials are there can be told, never that they are good. */
export function checkCredentials(operation: Operation, request: HttpRequest): Fault[] {
  const alternatives = carriersOf(operation)
  if (alternatives.length === 0 || alternatives.some((all) => all.every((one) => isCarried(one, request)))) return []
  const described = ({ in: place, name, scheme }: Carrier): string =>
    scheme
      ? `"Authorization: ${capitalised(scheme)} …"`
      : `the ${place === 'query' ? 'query parameter' : place} "${name}"`
  const wanted = alternatives.map((all) => all.map(described).join(' and ')).join(', or ')
  return [{ kind: 'credentials', message: `The request needs ${wanted}.`, place: [], node: operation.node }]
}
