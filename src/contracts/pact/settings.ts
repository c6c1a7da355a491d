import type { JsonObject } from '../../base/index.js'

/**
 * The settings of a matcher or a generator. A record or a list where a scalar belongs becomes its JSON text, since
 * `String` and `Number` throw on some records. `nested` names those that are no scalars.
 */
export function settingsOf(written: JsonObject, nested: readonly string[] = []): JsonObject {
  return Object.fromEntries(
    Object.entries(written).map(([key, value]) => [
      key,
      typeof value === 'object' && value !== null && !nested.includes(key) ? JSON.stringify(value) : value,
    ]),
  )
}
