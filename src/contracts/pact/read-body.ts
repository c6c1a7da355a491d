// A body as each version of Pact writes it down.
import { isJsonObject, type Json } from '../../base/index.js'
import { bareMediaType, isJsonMediaType } from '../specs/index.js'
import { jsonOrText } from '../traffic/parameters.js'
import { toText } from '../traffic/values.js'
import type { PactBody, PactPart } from './model.js'
import { below, type Spellings, spellingsIn } from './numbers.js'

export interface WrittenBody {
  value: Json | undefined
  spellings: Spellings
  /** The value of its Content-Type header. */
  mediaType: string | undefined
}

const BASE64 = /^[A-Za-z0-9+/]+={0,2}$/
const WRAPPER_KEYS = new Set(['contentType', 'contentTypeHint', 'encoded'])

const isTextual = (mediaType: string): boolean =>
  /^text\/|json|xml|yaml|urlencoded|javascript|graphql/.test(bareMediaType(mediaType))

export function readPactBody(written: WrittenBody, isVersion4: boolean): Pick<PactPart, 'body' | 'mediaType'> {
  const { value, spellings, mediaType } = written
  if (!isVersion4 || !isJsonObject(value) || !isWrapper(Object.keys(value))) {
    const isBinary = mediaType !== undefined && !isTextual(mediaType) && BASE64.test(toText(value ?? ''))
    return decoded(written, isBinary ? 'base64' : 'false')
  }
  const { content, contentType, encoded = false } = value
  const declared = mediaType ?? (typeof contentType === 'string' ? contentType : undefined)
  return decoded({ value: content, spellings: below(spellings, ['content']), mediaType: declared }, toText(encoded))
}

/** Version 4 wraps a body, and a wrapper without content says nothing of one. */
const isWrapper = (keys: readonly string[]): boolean =>
  keys.includes('content') || (keys.length > 0 && keys.every((key) => WRAPPER_KEYS.has(key)))

function decoded({ value, spellings, mediaType }: WrittenBody, encoding: string): Pick<PactPart, 'body' | 'mediaType'> {
  if (value === undefined) return { body: undefined, mediaType }
  if (value === null || value === '') return { body: { bytes: Buffer.alloc(0) }, mediaType }
  if (typeof value !== 'string') return { body: { json: value, spellings }, mediaType: mediaType ?? 'application/json' }
  const bytes = Buffer.from(value, /^(base64|true)$/i.test(encoding) ? 'base64' : 'utf8')
  const isJsonText = /^json$/i.test(encoding)
  const type = mediaType ?? (isJsonText ? 'application/json' : typeOfText(bytes.toString()))
  const isJson = isJsonText || isJsonMediaType(type ?? '')
  return { body: isJson ? jsonBody(bytes.toString(), encoding !== 'false') : { bytes }, mediaType: type }
}

/** Unless it is marked as encoded, `"123"` is a JSON string, and no number. */
function jsonBody(text: string, isEncoded: boolean): PactBody {
  return isEncoded || /^\s*[[{"]/.test(text) ? { json: jsonOrText(text), spellings: spellingsIn(text) } : { json: text }
}

function typeOfText(text: string): string | undefined {
  if (/^\s*[[{]/.test(text)) return typeof jsonOrText(text) === 'string' ? undefined : 'application/json'
  return /^\s*<(\?xml|(?!html\b)\w)/i.test(text) && text.trimEnd().endsWith('>') ? 'application/xml' : undefined
}
