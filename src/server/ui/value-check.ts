import { z } from 'zod'
import { SlotwiseError } from '../../base/index.js'
import { decodeContent } from '../../convert/index.js'
import type { TypeSchema } from '../../define/index.js'
import type { SchemaViolation } from '../../json-schema/index.js'
import type { Catalog, ResolvedType } from '../../pipeline/index.js'
import type { ValueCheck } from './api.js'
import type { Sight } from './sight.js'

export const ValueCheckSchema: z.ZodType<ValueCheck> = z.object({
  type: z.string().optional(),
  paramsOf: z.string().optional(),
  value: z.json().optional(),
  text: z.string().optional(),
  mimeType: z.string().optional(),
})

export function paramsSchemaOf(catalog: Catalog, id: string): TypeSchema | undefined {
  const agent = catalog.pipeline(id) ? undefined : catalog.agent(id)
  const schemaUri = agent?.config.params?.schemaUri
  return agent?.params ?? (schemaUri ? catalog.schemaAt(schemaUri) : undefined)
}

/** Every rule that a value in a form breaks. Nothing is run or stored. */
export async function violationsOf(sight: Sight, check: ValueCheck): Promise<SchemaViolation[]> {
  const { exposure } = sight
  const { catalog } = exposure
  const { paramsOf, value, text } = check
  if (paramsOf !== undefined) return against(paramsSchemaOf(catalog, exposure.get(paramsOf).id), value)
  sight.requireType(check.type ?? '*')
  const type = catalog.resolveType(check.type ?? '*')
  if (text === undefined) return within(type, value)
  try {
    const options = { file: 'The text', schema: type.schema?.accepts }
    return within(type, (await decodeContent(Buffer.from(text), check.mimeType ?? type.format, options)).content)
  } catch (thrown) {
    if (!(thrown instanceof SlotwiseError)) throw thrown
    return thrown.diagnostics.map(({ line, message }) => ({
      path: '',
      keyword: 'syntax',
      message: line ? `Line ${line}: ${message}` : message,
    }))
  }
}

function within({ items, schema }: ResolvedType, value: unknown): SchemaViolation[] {
  if (!items || !Array.isArray(value)) return against(schema, value)
  return value.flatMap((item, index) => {
    const found = items.map((type) => within(type, item))
    const faults = found.some(({ length }) => length === 0) ? [] : (found[0] ?? [])
    return faults.map((fault) => ({ ...fault, path: `/${index}${fault.path}` }))
  })
}

function against(schema: TypeSchema | undefined, value: unknown): SchemaViolation[] {
  const admission = schema?.admit(value)
  return admission?.ok === false ? admission.violations : []
}
