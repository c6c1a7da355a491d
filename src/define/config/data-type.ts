import { z } from 'zod'
import { once } from '../../base/index.js'
import { MIME } from './mime.js'
import { nameSchemas } from './names.js'

export interface SchemaReference {
  /** Relative to the package root, or `npm:<package>/<file>`. */
  schemaUri: string
}

/** What some data means, whichever agent makes or takes it. */
export interface DataType {
  /** By convention `category/name`. */
  id: string
  name: string
  description: string
  format: {
    mimeType: string
    schemaUri?: string
    /** Another spelling of `schemaUri`. Read, never written. */
    schema?: SchemaReference
  }
  tags?: string[]
}

export const typeSchemas = once(() => {
  const SchemaReferenceSchema = z.object(
    { schemaUri: z.string().min(1) },
    'the key for a schema\'s file is "schemaUri"',
  )

  const MimeTypeSchema = z.string().regex(/^[\w.+-]+\/[\w.+-]+(?: *;.*)?$/, 'a MIME type looks like text/plain')
  const formatWith = (mimeType: z.ZodType<string, string | undefined>) =>
    z
      .object({
        mimeType,
        schemaUri: z.string().min(1).optional(),
        schema: SchemaReferenceSchema.optional(),
      })
      .refine(
        ({ schema, schemaUri }) => !schema || !schemaUri || schema.schemaUri === schemaUri,
        'schemaUri and schema.schemaUri name different files',
      )
      .overwrite(({ schema, ...format }) => (schema ? { ...format, schemaUri: schema.schemaUri } : format))

  const DataTypeSchema = z.object({
    id: nameSchemas().TypeIdSchema,
    name: z.string(),
    description: z.string(),
    format: formatWith(MimeTypeSchema),
    tags: z.array(z.string()).optional(),
  })

  /** A type as written in a file, where a key that we do not know is more likely a slip than an extension. */
  const DataTypeFileSchema = DataTypeSchema.extend({
    $schema: z.string().optional(),
    format: formatWith(MimeTypeSchema.default(MIME.json)).strict(),
  }).strict()

  return { SchemaReferenceSchema, DataTypeSchema, DataTypeFileSchema }
})

export function schemaUriOf(type: DataType): string | undefined {
  return type.format.schemaUri ?? type.format.schema?.schemaUri
}
