// Pairs the alternatives of a union with their earlier selves, for where the union is too hard to prove as a whole.
import { canonicalJson, isJsonObject, type Json, type JsonObject } from '../../../base/index.js'
import type { Direction } from '../change.js'
import { pairUp } from '../pairs.js'
import { holdsReference } from './cut.js'
import type { Description, Position } from './positions.js'
import { dereferenced } from './sameness.js'

/** In the place of a member's name, for an alternative: it describes the same value. */
export const BRANCH = '\0'

/** Each alternative of the writer with the reader's, old first. Undefined if one has none, or if anything else differs. */
export function pairedBranches({ older, newer }: Position, direction: Direction): [Json, Json][] | undefined {
  const [was, now] = [unionOf(older), unionOf(newer)]
  if (!was || !now || holdsReference(was.rest) || canonicalJson(was.rest) !== canonicalJson(now.rest)) return undefined
  const isAsMany = was.branches.length === now.branches.length
  const pairs = pairUp(was.branches, now.branches, nameOf, (branch) => (isAsMany ? '' : nameOf(branch)))
  if (pairs.some(([before, after]) => (direction === 'input' ? after : before) === undefined)) return undefined
  return pairs.flatMap(([before, after]) => (before && after ? [[before.schema, after.schema]] : []))
}

function unionOf({ schemas, pool }: Description): { branches: { schema: Json }[]; rest: JsonObject } | undefined {
  const schema = dereferenced(schemas[0], pool)
  if (!isJsonObject(schema)) return undefined
  const { anyOf, oneOf, ...rest } = schema
  const branches = anyOf && oneOf ? undefined : (anyOf ?? oneOf)
  return Array.isArray(branches) ? { branches: branches.map((one) => ({ schema: one })), rest } : undefined
}

/** Without the numbers that keep the names of definitions apart, which vary between versions. */
const nameOf = ({ schema }: { schema: Json }): string => canonicalJson(schema).replace(/-\d+"/g, '"')
