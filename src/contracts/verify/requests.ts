// Makes valid requests for an operation.
import { getOwn, type Json, SlotwiseError } from '../../base/index.js'
import { isJsonMediaType, type Operation, type Parameter, type RequestBody } from '../specs/index.js'
import { VARIABLE } from '../specs/servers.js'
import { type WrittenBody, writeBody } from '../traffic/bodies.js'
import { type HttpRequest, isHeaderText, NO_BODY, percentEncoded } from '../traffic/message.js'
import { isIgnored, jsonOrText, type Pair, readParameter, writeParameter } from '../traffic/parameters.js'
import { barePath } from '../traffic/router.js'
import { faultsOf, firstOf, isValid, statedValues, valuesFor } from '../traffic/values.js'
import type { KnownIds } from './known-ids.js'

export interface Sources {
  params: Readonly<Record<string, string>>
  ids: KnownIds
}

export interface Probe {
  request: HttpRequest
  /** The parameters, and the body, whose values the provider need not know. */
  guessed: string[]
}

function givenText({ operationId }: Operation, { name }: Parameter, params: Sources['params']): string | undefined {
  return getOwn(params, `${operationId}.${name}`) ?? getOwn(params, name)
}

/** Throws where the user's own value is not valid. */
export function givenValue(operation: Operation, parameter: Parameter, params: Sources['params']): Json | undefined {
  const { name, schema } = parameter
  const text = givenText(operation, parameter, params)
  if (text === undefined) return undefined
  const plain =
    readParameter({ ...parameter, in: 'path', style: 'simple', explode: false }, [[name, text]], new Set()) ?? text
  const value = [plain, jsonOrText(text)].find((one) => isValid(schema, one))
  if (value !== undefined || !schema) return value
  const [fault] = faultsOf(schema.compiled, plain, `For ${operation.id}, "${name}"`, { kind: 'parameter', place: [] })
  throw new SlotwiseError('usage/param', fault?.message ?? `"${name}" is not valid.`, {
    hint: 'To give it to one operation, write <operationId>.<name>.',
  })
}

function canBeSent(parameter: Parameter, value: Json): boolean {
  const texts = writeParameter(parameter, value).map(([, text]) => text)
  if (parameter.in === 'header') return texts.every(isHeaderText)
  return value !== null && texts.length > 0 && (parameter.in !== 'path' || texts.every((text) => !/^\.*$/.test(text)))
}

/** Its default, or one of the few values that it lists: any provider has to take those. */
function settledValue({ schema }: Parameter): Json | undefined {
  const parts = schema?.pool.partsOf(schema.json) ?? []
  const listed = parts.flatMap((part) => [part.default, part.const, ...(Array.isArray(part.enum) ? part.enum : [])])
  return [...listed, ...(schema?.types.includes('boolean') ? [true] : [])].find(
    (value) => value !== undefined && isValid(schema, value),
  )
}

/**
 * The smallest valid request; with `isFull`, also each optional parameter that the contract has a value for.
 * Gives the name of what no value was found for, if there is such a thing.
 */
export function probeOf(operation: Operation, { params, ids }: Sources, isFull: boolean): Probe | string {
  const written: Record<Parameter['in'], Pair[]> = { path: [], query: [], header: [], cookie: [] }
  const guessed: string[] = []
  for (const parameter of operation.parameters.filter((one) => !isIgnored(one))) {
    const { name, required, in: place } = parameter
    const isFit = (value: Json | undefined): boolean => value !== undefined && canBeSent(parameter, value)
    const isWanted = required || (isFull && !parameter.deprecated && place === 'query')
    const sure = [
      givenValue(operation, parameter, params),
      place === 'path' ? ids.find(operation, parameter) : undefined,
      isWanted ? settledValue(parameter) : undefined,
    ].find(isFit)
    const guesses = required
      ? parameter.schema
        ? valuesFor(parameter)
        : [...parameter.examples, name]
      : isWanted
        ? statedValues(parameter)
        : []
    const value = sure ?? firstOf(guesses, isFit)
    if (value === undefined && required) return `the parameter "${name}"`
    if (value === undefined) continue
    if (sure === undefined) guessed.push(name)
    written[place].push(
      ...writeParameter(parameter, value).map(([key, text]): Pair => [place === 'path' ? name : key, text]),
    )
  }
  const body = operation.body && bodyFor(operation.body)
  if (operation.body?.required && !body) return 'the body'
  if (body) guessed.push('the body')

  const variables = new Map(written.path)
  const path = barePath(operation.path)
    .split(VARIABLE)
    .map((part, index) => {
      if (index % 2 === 0) return part.replace(/[^\x21-\x7e]+/g, percentEncoded)
      if (!variables.has(part)) guessed.push(part)
      return variables.get(part) ?? percentEncoded(getOwn(params, part) ?? '1')
    })
    .join('')
  const joined = (pairs: readonly Pair[], separator: string): string =>
    pairs.map((pair) => pair.join('=')).join(separator)
  const headers = new Map([
    ['accept', acceptOf(operation)],
    ...written.header.map(([name, text]): [string, string] => [name.toLowerCase(), text]),
  ])
  if (written.cookie.length > 0) headers.set('cookie', joined(written.cookie, '; '))
  if (body) headers.set('content-type', body.mediaType)
  return {
    guessed,
    request: {
      method: operation.method,
      path,
      query: joined(written.query, '&'),
      headers,
      body: body?.body ?? NO_BODY,
    },
  }
}

const jsonFirst = (a: { mediaType: string }, b: { mediaType: string }): number =>
  Number(isJsonMediaType(b.mediaType)) - Number(isJsonMediaType(a.mediaType))

function bodyFor({ content: offered }: RequestBody): WrittenBody | undefined {
  for (const content of offered.toSorted(jsonFirst)) {
    const texts = isJsonMediaType(content.mediaType)
      ? []
      : content.examples.filter((example) => typeof example === 'string')
    const value = firstOf(valuesFor(content, { minimal: true }))
    const fallback = content.schema ? [] : [isJsonMediaType(content.mediaType) ? {} : 'text']
    const written = [...(value === undefined ? [] : [value]), ...texts, ...fallback]
      .map((one) => writeBody(one, content))
      .find(Boolean)
    if (written) return written
  }
  return undefined
}

/** The media type of success that can best be checked, and any other at a lower weight. */
function acceptOf({ responses }: Operation): string {
  const [best] = responses
    .filter(({ status }) => status.startsWith('2'))
    .flatMap(({ content }) => content)
    .sort(jsonFirst)
  return best && best.mediaType !== '*/*' ? `${best.mediaType}, */*;q=0.1` : '*/*'
}
