import { type JsonObject, parseShape, SlotwiseError, suggestFrom } from '../base/index.js'
import { type DataType, MIME, typeSchemas } from './config/index.js'
import type { DocumentLayout } from './layout.js'
import { type AnySchema, schemaFromStandard } from './schemas/index.js'

/** What the compiler knows of a type. Never present at run time. */
export interface TypeTraits {
  id: string
  /** What an agent is given. */
  value: unknown
  /** What an agent may return: the value before defaults and transforms. */
  draft: unknown
  mimeType: string
}

/** A data type that carries its schema, and its TypeScript type, with it. */
export interface TypeDefinition<Traits extends TypeTraits = TypeTraits> extends DataType {
  readonly schema?: AnySchema | JsonObject
  readonly '~traits'?: Traits
}

/** `<type>[]`. */
export interface ListDefinition<Item extends TypeSpec = TypeSpec> {
  readonly listOf: Item
}

/** A type, a list of one, or the id of a type that is defined elsewhere. */
export type TypeSpec = TypeDefinition | { readonly listOf: TypeSpec } | string

export interface TypeOptions<Id extends string, Mime extends string> {
  id: Id
  name?: string
  description?: string
  /** JSON unless set. */
  mimeType?: Mime
  /** As in a `DataType`, in place of `mimeType`. */
  format?: DataType['format'] & { mimeType: Mime }
  tags?: string[]
}

const OPTION_NAMES = ['id', 'name', 'description', 'schema', 'mimeType', 'format', 'tags', '$schema']
const FORMAT_NAMES = ['mimeType', 'schemaUri', 'schema']

type ContentOf<Mime extends string> = Mime extends typeof MIME.layout
  ? DocumentLayout
  : Mime extends 'text/csv'
    ? Record<string, unknown>[]
    : Mime extends `${string}json` | `${string}yaml`
      ? unknown
      : Mime extends `text/${string}` | `${string}${'/' | '+'}xml`
        ? string
        : Uint8Array

/**
 * Declares a data type. With a Zod schema, agents that use it are typed on both sides.
 *
 * @example
 * const Invoice = defineType({ id: 'billing/invoice', schema: z.object({ total: z.number() }) })
 * const Poem = defineType({ id: 'document/poem', mimeType: 'text/markdown' })
 */
export function defineType<const Id extends string, Input, Output, const Mime extends string = 'application/json'>(
  options: TypeOptions<Id, Mime> & { schema: AnySchema<Input, Output> },
): TypeDefinition<{ id: Id; value: Output; draft: Input; mimeType: Mime }>
export function defineType<const Id extends string, const Mime extends string = 'application/json'>(
  options: TypeOptions<Id, Mime> & { schema?: JsonObject },
): TypeDefinition<{ id: Id; value: ContentOf<Mime>; draft: ContentOf<Mime>; mimeType: Mime }>
export function defineType(options: TypeOptions<string, string> & { schema?: AnySchema | JsonObject }): TypeDefinition {
  const { id, name = id, description = '', format, mimeType = format?.mimeType ?? MIME.json, tags, schema } = options
  assertKeys(id, options, OPTION_NAMES)
  if (format) assertKeys(id, format, FORMAT_NAMES)
  const schemaUri =
    format?.schemaUri ?? format?.schema?.schemaUri ?? (schema && `schemas/generated/${schemaNameOf(id)}.schema.json`)
  const value = { id, name, description, format: { mimeType, ...(schemaUri && { schemaUri }) }, ...(tags && { tags }) }
  const type = parseShape(typeSchemas().DataTypeSchema, { value, jitless: true }, 'type/invalid', `The type "${id}"`)
  // Exported now, so that a field that JSON cannot hold fails where it was written.
  if (schema && isStandardSchema(schema)) schemaFromStandard(schema, id)
  return Object.freeze(schema ? { ...type, schema } : type)
}

/** A misspelt `schema` would give a type that takes anything, and a project's code is loaded with no type check. */
function assertKeys(id: string, options: object, known: readonly string[]): void {
  const stray = Object.keys(options).find((key) => !known.includes(key))
  if (stray === undefined) return
  throw new SlotwiseError('type/invalid', `The type "${id}" has the unknown key "${stray}".`, {
    hint: suggestFrom(stray, known, 'keys'),
  })
}

/** A list whose items keep their own quality and provenance. For an input, the items may have any of several types. */
export function listOf<const Item extends TypeSpec>(item: Item): ListDefinition<Item>
export function listOf<const Item extends TypeSpec>(items: readonly Item[]): readonly ListDefinition<Item>[]
export function listOf(item: TypeSpec | readonly TypeSpec[]): ListDefinition | readonly ListDefinition[] {
  return Object.freeze(isSeveral(item) ? item.map((each) => listOf(each)) : { listOf: item })
}

const isSeveral = (spec: TypeSpec | readonly TypeSpec[]): spec is readonly TypeSpec[] => Array.isArray(spec)

/** The name of a type's generated schema file, without its ending. */
export function schemaNameOf(typeId: string): string {
  return String(typeId).replaceAll('/', '.')
}

/** Old Zod schemas have only `_def`; they are let through so that they get a message of their own. */
export function isStandardSchema(schema: object): schema is AnySchema {
  return '~standard' in schema || '_def' in schema
}

export function isTypeDefinition(value: unknown): value is TypeDefinition {
  return typeSchemas().DataTypeSchema.safeParse(value).success
}
