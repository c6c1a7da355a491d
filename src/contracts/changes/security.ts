import type { Credential, SecurityRequirement, SpecNode } from '../specs/index.js'
import type { Scope } from './report.js'

/**
 * Every set of credentials that got a consumer in must still do so. Schemes are known by what travels, not by name.
 * `shownBefore` are the ways past an outer gate, of which every consumer holds one.
 */
export function compareSecurity(
  scope: Scope,
  older: readonly SecurityRequirement[],
  newer: readonly SecurityRequirement[],
  at: SpecNode,
  shownBefore: readonly SecurityRequirement[] = [],
): void {
  const [before = [], after = [], outer = []] = [older, newer, shownBefore].map(waysIn)
  const place = newer.flat()[0]?.node ?? at
  const getsIn = (held: SecurityRequirement): boolean => after.some((needed) => satisfies(held, needed))
  const lost = before.filter((held) => !outer.every((shown) => getsIn([...shown, ...held])))
  for (const held of lost) {
    const text = `${held.length > 0 ? `${describe(held)} is no longer enough` : 'is no longer open to all'}; it needs ${after.map(describe).join(', or ')}`
    const credentials = Object.fromEntries(held.map(({ name, scopes }) => [name, scopes]))
    scope.breaks(place, text, { counterexample: { credentials } })
  }
  for (const was of older.flat()) {
    const flows = newer.flat().flatMap((now) => (kindOf(now) === kindOf(was) ? (now.scheme?.flows ?? []) : []))
    const gone = was.scheme?.flows.filter((flow) => flows.length > 0 && !flows.includes(flow)) ?? []
    for (const flow of gone) {
      scope.warns('compat/security', was.scheme?.node ?? at, `${was.name} no longer gives tokens by ${flow}`)
    }
  }
  if (lost.length === 0 && after.some((needed) => !before.some((held) => satisfies(needed, held)))) {
    scope.notes(place, `now lets in ${after.map(describe).join(', or ')}`)
  }
}

/** Where nothing is required, no credentials are the way in. */
export const waysIn = (ways: readonly SecurityRequirement[]): readonly SecurityRequirement[] =>
  ways.length > 0 ? ways : [[]]

function satisfies(held: SecurityRequirement, needed: SecurityRequirement): boolean {
  return needed.every((wanted) =>
    held.some((one) => kindOf(one) === kindOf(wanted) && wanted.scopes.every((scope) => one.scopes.includes(scope))),
  )
}

function kindOf({ name, scheme }: Credential): string {
  if (scheme === undefined) return name
  const key = scheme.in === 'header' ? scheme.name?.toLowerCase() : scheme.name
  return [scheme.type, scheme.scheme, scheme.in, key].filter(Boolean).join(' ')
}

function describe(requirement: SecurityRequirement): string {
  const one = (credential: Credential): string =>
    `${credential.name} (${[kindOf(credential), ...credential.scopes].join(', ')})`
  return requirement.map(one).join(' with ') || 'no credentials'
}
