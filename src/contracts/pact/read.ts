import {
  type Diagnostic,
  formatLocation,
  isJsonObject,
  type Json,
  type Locator,
  parseJson,
  parseShape,
  readText,
  SlotwiseError,
  valueAt,
  warningDiagnostic,
} from '../../base/index.js'
import type { Pair } from '../traffic/parameters.js'
import { type InteractionData, InteractionSchema, PactSchema, type PartData } from './format.js'
import type { Interaction, Pact, PactPart } from './model.js'
import { below, oddNumbersIn, type Spellings, spellingsIn } from './numbers.js'
import { parsePath } from './paths.js'
import { readPactBody, type WrittenBody } from './read-body.js'
import { type RuleList, RuleSet, readRuleList } from './rules.js'
import { settingsOf } from './settings.js'

const HTTP = 'Synchronous/HTTP'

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
  return parsePact(readText(path), file)
}

export function parsePact(text: string, file: string): Pact {
  const { value, locate, warnings } = parseJson(text, { file })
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
    warnings: outsideBodies(warnings, text, locate),
  }
  const written = member(value, 'interactions')
  const spellings = spellingsIn(text)
  data.interactions?.forEach(({ type, description: given }, index) => {
    const description = given ?? `interaction ${index + 1}`
    const within: Locator = (path, part) => locate(['interactions', index, ...path], part)
    if (type !== undefined && type !== HTTP) pact.others.push({ description, at: within([]) })
    else {
      const source = {
        value: Array.isArray(written) ? written[index] : undefined,
        locate: within,
        spellings: below(spellings, ['interactions', index]),
      }
      const isVersion4 = version === 4 || type !== undefined
      pact.interactions.push({ description, ...readInteraction(source, description, isVersion4, pact.warnings) })
    }
  })
  data.messages?.forEach(({ description }, index) => {
    pact.others.push({ description: description ?? `message ${index + 1}`, at: locate(['messages', index]) })
  })
  return pact
}

/** A number in a body keeps all its digits, so the reader's warning about them does not hold there. */
function outsideBodies(warnings: Diagnostic[], text: string, locate: Locator): Diagnostic[] {
  if (warnings.length === 0) return []
  const inBodies = oddNumbersIn(text).filter(({ path }) => path[3] === 'body')
  const places = new Set(inBodies.map(({ path }) => formatLocation(locate(path))))
  return warnings.filter((warning) => !places.has(formatLocation(warning)))
}

function versionOf(value: Json): number {
  const spellings = [['pactSpecification', 'version'], ['pact-specification', 'version'], ['pactSpecificationVersion']]
  const version = spellings.map((path) => valueAt(value, ['metadata', ...path])).find(Boolean)
  return typeof version === 'object' ? Number.NaN : Number.parseInt(String(version), 10)
}

function readInteraction(
  source: { value: Json | undefined; locate: Locator; spellings: Spellings },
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
    const body = {
      value: member(member(source.value, side), 'body'),
      spellings: below(source.spellings, [side, 'body']),
    }
    return readPart(data[side], body, isVersion4, warn)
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
  body: Omit<WrittenBody, 'mediaType'>,
  isVersion4: boolean,
  warn: (key: string) => void,
): PactPart {
  const headers = new Map(
    Object.entries(data.headers ?? {}).map(([name, texts]) => [name.toLowerCase(), [texts].flat().join(', ')]),
  )
  return {
    headers,
    ...readPactBody({ ...body, mediaType: headers.get('content-type') }, isVersion4),
    rules: readRules(data.matchingRules ?? {}, warn),
    generators: readGenerators(data),
  }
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
