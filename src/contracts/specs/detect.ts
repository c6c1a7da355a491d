import { decodeText, isJsonObject, type Json, type ParsedDocument, SlotwiseError } from '../../base/index.js'
import { parseData } from './documents.js'
import { bytesOf } from './files.js'
import type { SpecKind } from './spec.js'

export interface Detection {
  kind: SpecKind
  parsed?: ParsedDocument
  /** Why a file that should be JSON or YAML is neither. */
  failure?: SlotwiseError
}

const GRAPHQL_NAME = /\.(graphqls?|gql)$/i
const DATA_NAME = /\.(json[c5]?|ya?ml)$/i
const NAMED_KINDS: [RegExp, SpecKind][] = [
  [/(^|[\\/._-])(openapi|swagger)\.(json|ya?ml)$/i, 'openapi'],
  [/(^|[\\/._-])asyncapi\.(json|ya?ml)$/i, 'asyncapi'],
  [/(^|[\\/._-])schema\.(json|ya?ml)$/i, 'json-schema'],
]
const API_LINE = /^[\s{]{0,8}["']?(openapi|swagger|asyncapi)["']?\s*:\s*["']?\d/m
const JSON_TYPES = new Set<Json>(['object', 'array', 'string', 'number', 'integer', 'boolean', 'null'])

/** A file's kind, by its content and then by its name. A broken file has the kind that it was meant to have. */
export function detectKind(path: string, content: Uint8Array | string): SpecKind {
  return detect(path, bytesOf(content)).kind
}

export function detect(file: string, bytes: Uint8Array): Detection {
  if (GRAPHQL_NAME.test(file)) return { kind: 'graphql' }
  const named = NAMED_KINDS.find(([pattern]) => pattern.test(file))?.[1]
  const head = headOf(bytes)
  const declared = API_LINE.exec(head)?.[1]
  const hasExtension = /\.[a-z]\w*$/i.test(file)
  if (!DATA_NAME.test(file) && hasExtension && !/\.(openapi|asyncapi|\w*schema|txt|orig|old|bak)$/i.test(file)) {
    return { kind: 'file' }
  }
  try {
    const parsed = parseData(bytes, file)
    return { kind: kindOfValue(parsed.value) ?? named ?? 'file', parsed }
  } catch (failure) {
    if (!(failure instanceof SlotwiseError)) throw failure
    const meant = declared && (declared === 'asyncapi' ? 'asyncapi' : 'openapi')
    return { kind: meant || named || 'file', ...((meant || DATA_NAME.test(file)) && { failure }) }
  }
}

function headOf(bytes: Uint8Array): string {
  try {
    return decodeText(bytes.subarray(0, 4096)).text
  } catch {
    return ''
  }
}

function kindOfValue(value: Json): SpecKind | undefined {
  const tools = isJsonObject(value) ? (value.tools ?? (isJsonObject(value.result) ? value.result.tools : null)) : value
  if (Array.isArray(tools) && tools.some((tool) => isJsonObject(tool) && 'inputSchema' in tool)) return 'mcp'
  if (!isJsonObject(value)) return undefined
  const declares = (key: string): boolean =>
    typeof value[key] !== 'object' && /^\d+(\.\d+)*(-\w+)?$/.test(String(value[key]))
  if (declares('openapi') || declares('swagger')) return 'openapi'
  if (declares('asyncapi')) return 'asyncapi'
  if ('__schema' in value || (isJsonObject(value.data) && '__schema' in value.data)) return 'graphql'
  if (Array.isArray(tools) && tools.length === 0) return 'mcp'
  // A `$schema` that is not one of the standard's says that the file is data for that schema.
  if (typeof value.$schema === 'string') return /json-schema\.org/.test(value.$schema) ? 'json-schema' : undefined
  const isTyped = [value.type].flat().some((type) => type !== undefined && JSON_TYPES.has(type))
  const hasRules =
    ['allOf', 'anyOf', 'oneOf', 'enum'].some((key) => Array.isArray(value[key])) ||
    ['$defs', 'definitions'].some((key) => isJsonObject(value[key])) ||
    (isJsonObject(value.properties) && value.type === undefined && Object.values(value.properties).every(isJsonObject))
  return isTyped || hasRules || typeof value.$ref === 'string' ? 'json-schema' : undefined
}
