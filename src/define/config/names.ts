import { z } from 'zod'
import { once } from '../../base/index.js'

// Ids become file and folder names, so none may hold a separator or be `.` or `..`.
const SEGMENT = '[\\p{L}\\p{N}_][\\p{L}\\p{N}_.-]*'

/** The type of a slot that takes anything, or of an output that passes its input's type on. */
export const ANY_TYPE = '*'

/** Short for every type that can be read as a document. Only an input can have it, since only an input lists types. */
export const ANY_DOCUMENT = 'document/any'

export const DOCUMENT_IDS: readonly string[] = [
  ...['pdf', 'docx', 'xlsx', 'pptx', 'email', 'msg'].map((name) => `document/${name}`),
  ...['png', 'jpeg', 'tiff', 'webp'].map((name) => `image/${name}`),
  ...['layout', 'plain-text', 'markdown', 'html'].map((name) => `document/${name}`),
  'data/csv',
]

/** An input's types, with `document/any` written out. */
export function expandTypes(references: string[]): string[] {
  if (!references.some((reference) => baseTypeOf(reference) === ANY_DOCUMENT)) return references
  const expand = (reference: string): string[] =>
    baseTypeOf(reference) === ANY_DOCUMENT ? DOCUMENT_IDS.map((id) => reference.replace(ANY_DOCUMENT, id)) : [reference]
  return [...new Set(references.flatMap(expand))]
}

export const nameSchemas = once(() => {
  const IdSchema = z
    .string()
    .max(128)
    .regex(new RegExp(`^${SEGMENT}$`, 'u'), 'an id is made of letters, digits, ".", "_" and "-"')

  /** Slots, steps and pipeline inputs. No dots, since a reference is split at them. */
  const NameSchema = z
    .string()
    .max(128)
    .regex(/^(?!__proto__$)[\p{L}\p{N}_][\p{L}\p{N}_-]*$/u, 'a name is made of letters, digits, "_" and "-"')

  const TypeIdSchema = z
    .string()
    .max(256)
    .regex(new RegExp(`^${SEGMENT}(?:/${SEGMENT})*$`, 'u'), 'a type id looks like category/name')

  /** A type id, `<type>[]` for a list, or `*`. */
  const TypeReferenceSchema = z
    .string()
    .max(256)
    .regex(new RegExp(`^(?:\\*|${SEGMENT}(?:/${SEGMENT})*)(?:\\[\\])*$`, 'u'), 'a type is an id, <id>[] or *')

  return { IdSchema, NameSchema, TypeIdSchema, TypeReferenceSchema }
})

/** The item type of `<type>[]`; undefined where the reference is not a list. */
export function itemTypeOf(reference: string): string | undefined {
  return reference.endsWith('[]') ? reference.slice(0, -2) : undefined
}

/** The id inside a reference, with any `[]` taken off. */
export function baseTypeOf(reference: string): string {
  return reference.replace(/(\[\])+$/, '')
}
