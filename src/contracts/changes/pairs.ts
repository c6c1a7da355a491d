import { groupBy } from '../../base/index.js'

/** What one version has under a key, and what the other has. */
export type Pair<T> = readonly [T, T] | readonly [T, undefined] | readonly [undefined, T]

/** Pairs the items of two versions by the first key, and what is left of them by each further key. */
export function pairUp<T>(older: readonly T[], newer: readonly T[], ...keys: ((item: T) => string)[]): Pair<T>[] {
  const partners = new Map<T, T>()
  const free = new Set(newer)
  for (const keyOf of keys) {
    const byKey = groupBy(free, keyOf)
    for (const item of older) {
      const partner = partners.has(item) ? undefined : byKey.get(keyOf(item))?.shift()
      if (partner === undefined) continue
      partners.set(item, partner)
      free.delete(partner)
    }
  }
  const paired = older.map((item): Pair<T> => {
    const partner = partners.get(item)
    return partner === undefined ? [item, undefined] : [item, partner]
  })
  return [...paired, ...[...free].map((item): Pair<T> => [undefined, item])]
}

/** An address without the names of its variables, which never travel. */
export const withoutVariableNames = (address: string): string => address.replace(/\{[^{}$]*\}/g, '{}')

/** A variable's position in an address, or its name if it has none. */
export function positionOf(name: string, address: string): string {
  const index = address.match(/\{[^{}]*\}/g)?.indexOf(`{${name}}`) ?? -1
  return index < 0 ? name : `#${index}`
}
