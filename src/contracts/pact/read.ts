import {
  type Diagnostic,
  isJsonObject,
  type Json,
  type Locator,
  type ParsedDocument,
  parseJson,
  parseShape,
  readText,
  SlotwiseError,
  valueAt,
  warningDiagnostic,
} from '../../base/index.js'
import { bareMediaType, isJsonMediaType } from '../specs/index.js'
import { jsonOrText, type Pair } from '../traffic/parameters.js'
import { toText } from '../traffic/values.js'
import { type InteractionData, InteractionSchema, PactSchema, type PartData } from './format.js'
import type { Interaction, Pact, PactBody, PactPart } from './model.js'
import { parsePath } from './paths.js'
import { type RuleList, RuleSet, readRuleList } from './rules.js'
import { settingsOf } from './settings.js'

const HTTP = 'Synchronous/HTTP'
const BASE64 = /^[A-Za-z0-9+/]+={0,2}$/

const member = (value: Json | undefined, key: string): Json | undefined =>
  isJsonObject(value) ? value[key] : undefined
const entriesOf = (value: Json | undefined): [string, Json][] => Object.entries(isJsonObject(value) ? value : {})

export function isPact(value: Json): boolean {
  return (
    ['interactions', 'messages'].some((key) => Array.isArray(member(value, key))) &&
    isJsonObject(member(value, 'consumer'))
  )
}

/** Reads a Pact file of version 2, 3 or 4. For a broken one, it throws an error whose diagnostics have lines. */
export function loadPact(path: string, { file = path }: { file?: string | undefined } = {}): Pact {
  return pactFrom(parseJson(readText(path), { file }), file)
}

export function pactFrom({ value, locate, warnings: read }: ParsedDocument, file: string): Pact {
  const data = parseShape(PactSchema, { value, locate }, 'input/pact', `The pact ${file}`)
  const version = versionOf(value)
  if (version > 4) {
    throw new SlotwiseError(
      'input/newer-format',
      `${file} is of version ${version} of Pact, and the latest known is 4.`,
      locate(['metadata']),
    )
  }
  const pact: Pact = {
    file,
    consumer: data.consumer.name,
    provider: data.provider.name,
    interactions: [],
    others: [],
    warnings: [...read],
  }
  const written = member(value, 'interactions')
  data.interactions?.forEach(({ type, description: given }, index) => {
    const description = given ?? `interaction ${index + 1}`
    const within: Locator = (path, part) => locate(['interactions', index, ...path], part)
    if (type !== undefined && type !== HTTP) pact.others.push({ description, at: within([]) })
    else {
      const source = { value: Array.isArray(written) ? written[index] : undefined, locate: within }
      const isVersion4 = version === 4 || type !== undefined
      pact.interactions.push({ description, ...readInteraction(source, description, isVersion4, pact.warnings) })
    }
  })
  data.messages?.forEach(({ description }, index) => {
    pact.others.push({ description: description ?? `message ${index + 1}`, at: locate(['messages', index]) })
  })
  return pact
}

function versionOf(value: Json): number {
  const spellings = [['pactSpecification', 'version'], ['pact-specification', 'version'], ['pactSpecificationVersion']]
  const version = spellings.map((path) => valueAt(value, ['metadata', ...path])).find(Boolean)
  return typeof version === 'object' ? Number.NaN : Number.parseInt(String(version), 10)
}

function readInteraction(
  source: { value: Json | undefined; locate: Locator },
  description: string,
  isVersion4: boolean,
  warnings: Diagnostic[],
): Omit<Interaction, 'description'> {
  const data = parseShape(InteractionSchema, source, 'input/pact', `The interaction "${description}"`)
  const { locate } = source
  const part = (side: 'request' | 'response'): PactPart => {
    const warn = (key: string): void => {
      const message = `"${key}" is not a path, so its rule is ignored.`
      warnings.push(warningDiagnostic('pact/ignored', message, locate([side, 'matchingRules'], 'key')))
    }
    return readPart(data[side], member(member(source.value, side), 'body'), isVersion4, warn)
  }
  const { method, path, query } = data.request
  return {
    states: [data.providerStates ?? data.providerState ?? data.provider_state ?? []]
      .flat()
      .map((state) =>
        typeof state === 'string' ? { name: state, params: {} } : { name: state.name, params: state.params ?? {} },
      )
      .filter(({ name }) => name !== ''),
    pending: data.pending === true,
    request: { ...part('request'), method: method.toUpperCase(), path, query: readQuery(query) },
    response: { ...part('response'), status: data.response.status },
    locate,
  }
}

function readQuery(query: InteractionData['request']['query']): Pair[] {
  if (typeof query === 'string') return [...new URLSearchParams(query)]
  return Object.entries(query ?? {}).flatMap(([name, texts]) =>
    [texts].flat().map((text): Pair => [name, String(text ?? '')]),
  )
}

function readPart(
  data: PartData,
  written: Json | undefined,
  isVersion4: boolean,
  warn: (key: string) => void,
): PactPart {
  const headers = new Map(
    Object.entries(data.headers ?? {}).map(([name, texts]) => [name.toLowerCase(), [texts].flat().join(', ')]),
  )
  const isWrapped = isVersion4 && member(written, 'content') !== undefined
  const wrapped = isWrapped ? member(written, 'contentType') : undefined
  const declared = headers.get('content-type') ?? (typeof wrapped === 'string' ? wrapped : undefined)
  const body = isWrapped
    ? readBody(member(written, 'content'), declared, toText(member(written, 'encoded') ?? false).toLowerCase())
    : readBody(
        written,
        declared,
        declared && !isTextual(declared) && BASE64.test(toText(written ?? '')) ? 'base64' : '',
      )
  const mediaType = declared ?? (body && 'json' in body ? 'application/json' : undefined)
  return {
    headers,
    body,
    mediaType,
    rules: readRules(data.matchingRules ?? {}, warn),
    generators: readGenerators(data),
  }
}

const isTextual = (mediaType: string): boolean =>
  /^text\/|json|xml|yaml|urlencoded|javascript|graphql/.test(bareMediaType(mediaType))

function readBody(content: Json | undefined, mediaType: string | undefined, encoding: string): PactBody | undefined {
  if (content === undefined) return undefined
  if (content === null || content === '') return { bytes: Buffer.alloc(0) }
  if (typeof content !== 'string') return { json: content }
  const bytes = Buffer.from(content, encoding === 'base64' || encoding === 'true' ? 'base64' : 'utf8')
  return encoding === 'json' || isJsonMediaType(mediaType ?? '') ? { json: jsonOrText(bytes.toString()) } : { bytes }
}

/** Headers are keyed as `Accept`, `$.Accept`, `$['Accept']` or `Accept[0]`. */
function nameFor(category: string, key: string): string {
  const name = key.startsWith('$') ? String(parsePath(key)?.[0]?.toString()) : key
  return category === 'query'
    ? `query ${name.replace(/\[\d+\]$/, '')}`
    : `header ${name.replace(/\[\d+\]$/, '').toLowerCase()}`
}

function readRules(written: Record<string, Json>, warn: (key: string) => void): PactPart['rules'] {
  const body: [string, Json][] = []
  const named = new Map<string, RuleList>()
  for (const [key, rules] of Object.entries(written)) {
    // Version 2 has one flat map, whose keys begin with the category.
    const [, category = key, rest] = /^\$\.(body|headers?|query|path|status)(.*)$/s.exec(key) ?? []
    const entries: [string, Json][] = rest === undefined ? entriesOf(rules) : [[`$${rest}`, rules]]
    if (category === 'body') body.push(...entries)
    else if (category === 'path' || category === 'status')
      named.set(category, readRuleList(member(rules, '$') ?? member(rules, '') ?? rules))
    else if (/^(headers?|query)$/.test(category))
      for (const [name, list] of entries) named.set(nameFor(category, name), readRuleList(list))
    else warn(key)
  }
  return { body: RuleSet.read(Object.fromEntries(body), warn), named }
}

function readGenerators({ generators }: PartData): PactPart['generators'] {
  return Object.entries(generators ?? {}).flatMap(([category, written]) => {
    const entries: [string, Json][] = typeof member(written, 'type') === 'string' ? [['', written]] : entriesOf(written)
    return entries.flatMap(([key, generator]) => {
      if (!isJsonObject(generator)) return []
      const isNamed = /^(headers?|query)$/.test(category)
      const [kind = category, ...name] = isNamed ? nameFor(category, key).split(' ') : [category, key]
      const settings = settingsOf(generator)
      return [{ category: kind, key: name.join(' '), generator: { ...settings, type: String(settings.type) } }]
    })
  })
}
