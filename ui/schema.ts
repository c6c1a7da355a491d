// What the views read from a JSON Schema.
import type { Json, JsonObject } from '#api'
import { isObject, listOf, own, segmentsOf } from './json'

const MAX_HOPS = 8
const BOUNDS = {
  minimum: '≥',
  exclusiveMinimum: '>',
  maximum: '≤',
  exclusiveMaximum: '<',
  multipleOf: 'a multiple of',
  minLength: 'length ≥',
  maxLength: 'length ≤',
  minItems: 'items ≥',
  maxItems: 'items ≤',
}

/** A schema with its `$ref` into the same document followed. */
export function resolved(schema: Json | undefined, root: Json, hops = 0): JsonObject {
  if (!isObject(schema)) return {}
  const { $ref, ...rest } = schema
  if (typeof $ref !== 'string' || !/^#(\/|$)/.test($ref) || hops > MAX_HOPS) return schema
  const target = segmentsOf($ref).reduce<Json | undefined>((at, key) => (isObject(at) ? own(at, key) : undefined), root)
  return { ...resolved(target, root, hops + 1), ...rest }
}

export const branchesOf = ({ anyOf, oneOf }: JsonObject): Json[] => listOf(anyOf ?? oneOf)

export function rulesOf(schema: JsonObject): string[] {
  // Zod gives every integer the bounds of a safe one, and every format a pattern.
  const bounds = Object.entries(BOUNDS).filter(([key]) => Math.abs(Number(schema[key])) < Number.MAX_SAFE_INTEGER)
  const { format, pattern } = schema
  return [
    ...bounds.map(([key, sign]) => (key === 'minLength' && schema[key] === 1 ? 'not empty' : `${sign} ${schema[key]}`)),
    ...(format ? [`${format}`] : pattern ? [`matches /${pattern}/`] : []),
    ...('default' in schema ? [`${JSON.stringify(schema.default)} unless set`] : []),
  ]
}
