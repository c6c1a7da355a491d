// The compiled form of each side of a TypeSchema, and the TypeSchemas of its parts.

import { checksumOfJson, once, toJson } from '../../base/index.js'
import {
  type CompiledSchema,
  compileSchema,
  declaresField,
  fieldPathOf,
  schemaWithout,
} from '../../json-schema/index.js'
import { admitJson, heldTo } from './admission.js'
import type { TypeSchema } from './type-schema.js'

type Sides = Partial<Record<'accepts' | 'emits', CompiledSchema>>

const compiledSides = new WeakMap<TypeSchema, Sides>()

export function compiled(schema: TypeSchema, side: 'accepts' | 'emits'): CompiledSchema {
  const sides = compiledSides.get(schema) ?? {}
  compiledSides.set(schema, sides)
  sides[side] ??= compileSchema(schema[side], { assertFormats: true, portable: true })
  return sides[side]
}

interface PlainOptions extends Partial<Pick<TypeSchema, 'unexpressed' | 'partOf'>> {
  checksum?: () => string
}

/** A schema that stores what it accepts, as it is. */
export function plainSchema(source: CompiledSchema, options: PlainOptions = {}): TypeSchema {
  const { unexpressed = [], partOf } = options
  const document = once(() => source.toJSON())
  const checksum = once(options.checksum ?? (() => checksumOfJson(document())))
  const schema: TypeSchema = {
    get accepts() {
      return document()
    },
    get emits() {
      return document()
    },
    get checksum() {
      return checksum()
    },
    unexpressed,
    partOf,
    admit: (value) => heldTo(source, admitJson(value)),
    reveal: toJson,
    ...partsOf(() => schema, partOf === undefined),
  }
  compiledSides.set(schema, { accepts: source, emits: source })
  return schema
}

/**
 * `member` and `items`, memoised so that proofs about a part are too.
 * `isExact` says that the whole can emit every value that its `emits` allows.
 */
export function partsOf(whole: () => TypeSchema, isExact: boolean): Pick<TypeSchema, 'member' | 'items'> {
  const part = (source: CompiledSchema, segment?: string): TypeSchema =>
    plainSchema(source, isExact && source.exact ? {} : { partOf: { whole, segment } })
  const members = new Map<string, ReturnType<TypeSchema['member']>>()
  return {
    member(segment) {
      const name = String(segment)
      if (!members.has(name)) {
        const found = compiled(whole(), 'emits').member(segment)
        members.set(name, found && { ...found, schema: part(found.schema, name) })
      }
      return members.get(name)
    },
    items: once(() => {
      const found = compiled(whole(), 'emits').items()
      return found && part(found)
    }),
  }
}

/** What is left of a schema's values once some fields are dropped. */
export function withoutPaths(schema: TypeSchema, paths: readonly string[]): TypeSchema {
  return plainSchema(
    paths.map(fieldPathOf).reduce((rest, path) => schemaWithout(rest, path), compiled(schema, 'emits')),
  )
}

export function mayHoldPath(schema: TypeSchema, path: string): boolean {
  return declaresField(compiled(schema, 'emits'), fieldPathOf(path))
}
