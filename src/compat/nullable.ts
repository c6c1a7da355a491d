import type { JsonObject } from '../base/index.js'

const COMPOSING = ['$ref', 'allOf', 'anyOf', 'oneOf', 'not', 'if', 'const']

/**
 * OpenAPI's `nullable: true` as its authors mean it: null is valid, whatever else the schema says.
 * It may change its argument.
 */
export function admitNull(schema: JsonObject): JsonObject {
  if (COMPOSING.some((keyword) => keyword in schema)) return { anyOf: [schema, { type: 'null' }] }
  if (schema.type !== undefined) schema.type = [...new Set([schema.type, 'null'].flat())]
  if (Array.isArray(schema.enum) && !schema.enum.includes(null)) schema.enum = [...schema.enum, null]
  return schema
}
