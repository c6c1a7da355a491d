// From words on a page to a value of a field's type.
import type { Json, JsonObject, Place } from '#api'
import { getJson } from '../api/client'
import { listOf } from '../json'

const TRUTHS = new Map([
  ['yes', true],
  ['true', true],
  ['no', false],
  ['false', false],
])

/** What the words could not be read as. */
export function kindOfField({ type, format, enum: choices }: JsonObject): string {
  if (choices) return 'one of its choices'
  if (format === 'date') return 'a date'
  return type === 'boolean' ? 'yes or no' : 'a number'
}

/** None where the words are no such value, and several where the document does not show which is meant. */
export async function readingsOf({ quote, document }: Place, schema: JsonObject): Promise<Json[]> {
  const readAs = (as: string): Promise<Json[]> =>
    getJson(`/ui/documents/readings?${document?.query}&${new URLSearchParams({ words: quote, as })}`)
  const text = quote.replace(/(?<=.)[,;:]$/, '')
  if (schema.enum) {
    const spellings = [text, ...(await readAs('currency'))].map((each) => String(each).toLowerCase())
    return listOf(schema.enum).filter((choice) => spellings.includes(String(choice).toLowerCase()))
  }
  if (schema.type === 'boolean') return [TRUTHS.get(text.toLowerCase()) ?? []].flat()
  if (schema.type === 'number' || schema.type === 'integer') return readAs('number')
  if (schema.format === 'date') return readAs('date')
  // A sign stands for its code where the field has just the room for one.
  const codes = schema.maxLength === 3 || /^\p{L}{0,2}\p{Sc}$/u.test(text) ? await readAs('currency') : []
  return codes.length > 0 ? codes : [text]
}

const LONG_DATE = new Intl.DateTimeFormat('en-GB', { dateStyle: 'long', timeZone: 'UTC' })

/** A date in words, since its figures are so easily read the other way round. */
export function spokenDate(value: Json | undefined): string | undefined {
  const time = typeof value === 'string' && /^\d{4}-\d\d-\d\d$/.test(value) ? Date.parse(value) : Number.NaN
  return Number.isNaN(time) || !new Date(time).toISOString().startsWith(String(value))
    ? undefined
    : LONG_DATE.format(time)
}

export function shown(value: Json | undefined): string {
  if (value === undefined || value === null || value === '') return 'nothing'
  return typeof value === 'string' ? value : JSON.stringify(value)
}
