// The values that a form for a schema starts with, and can show.
import type { Json, JsonObject } from '#api'
import { entriesOf, isObject, listOf, own } from '../json'
import { resolved } from '../schema'

/** Deeper than this, a value is typed as JSON. */
export const MAX_DEPTH = 6

export const isRecord = (schema: JsonObject): boolean =>
  schema.type === 'object' && entriesOf(schema.properties).length > 0
export const isList = ({ type, items, prefixItems }: JsonObject): boolean =>
  type === 'array' && isObject(items) && !prefixItems

/** The value of a required field before anything is entered. */
export function blankOf(given: Json, root: Json, depth = 0): Json | undefined {
  const schema = resolved(given, root)
  if ('const' in schema) return schema.const
  if ('default' in schema) return schema.default
  if (schema.type === 'null') return null
  if (isList(schema)) return []
  if (schema.type === 'string' && !schema.enum) return ''
  if (!isRecord(schema) || depth >= MAX_DEPTH) return undefined
  const fields = entriesOf(schema.properties).flatMap(([name, each]): [string, Json][] => {
    const blank = listOf(schema.required).includes(name) ? blankOf(each, root, depth + 1) : undefined
    return blank === undefined ? [] : [[name, blank]]
  })
  return Object.fromEntries(fields)
}

/** A value without the fields that its type has lost since they were typed, which would be sent unseen. */
export function shownOf(value: Json, given: Json | undefined, root: Json, depth = 0): Json {
  const schema = resolved(given, root)
  const { items, properties } = schema
  if (depth >= MAX_DEPTH) return value
  if (isList(schema) && Array.isArray(value)) return value.map((item) => shownOf(item, items, root, depth + 1))
  if (!isRecord(schema) || !isObject(value) || !isObject(properties)) return value
  const fields = Object.entries(value).filter(([name]) => Object.hasOwn(properties, name))
  return Object.fromEntries(fields.map(([name, each]) => [name, shownOf(each, own(properties, name), root, depth + 1)]))
}
