import { isJsonObject, type Json, once, valueAt } from '../base/index.js'
import { schemaFromJson, type TypeSchema } from '../define/index.js'
import { isSubschema } from '../json-schema/index.js'

const ROW = { type: 'object', additionalProperties: { type: ['string', 'number', 'boolean', 'null'] } }

/** What CSV or a workbook can hold. */
export const tableSchema = once((): TypeSchema => schemaFromJson({ type: 'array', items: ROW }, { name: 'a table' }))

/** Whether no value of a schema is a table, other than an empty list. */
export function isNeverATable({ emits }: TypeSchema): boolean {
  return isSubschema(emits, { not: { type: 'array', minItems: 1, items: ROW } }).verdict === 'yes'
}

/** Whether a table is sure to have a column left once `consumer` has dropped those that it does not declare. */
export function keepsAColumn(producer: TypeSchema, consumer: TypeSchema): boolean {
  const row = consumer.items()?.emits
  const keepsEveryColumn = isJsonObject(row) && row.type === 'object' && row.additionalProperties !== false
  if (keepsEveryColumn || everyRowFits(consumer, { minProperties: 1 })) return true
  const columns = Object.keys(valueAt(row, ['properties']) ?? {})
  return everyRowFits(producer, { anyOf: [{ maxProperties: 0 }, ...columns.map((name) => ({ required: [name] }))] })
}

const everyRowFits = ({ emits }: TypeSchema, items: Json): boolean => isSubschema(emits, { items }).verdict === 'yes'
