// Turns the keywords of any draft into the rules of a node.

import { preview, suggestFrom } from '../../base/index.js'
import { formatNamed } from '../graph/formats.js'
import { ANY_KIND, INTEGER, KINDS_OF_TYPE, type Kinds, NUMBER } from '../graph/kinds.js'
import {
  type ArrayRules,
  intersectionOf,
  type LogicRules,
  NOTHING,
  type NumberRules,
  type ObjectRules,
  type SchemaNode,
  type StringRules,
} from '../graph/node.js'
import { ValueSet } from '../graph/value-set.js'
import { type Keywords, readNames, readPattern } from './keywords.js'
import { below } from './place.js'
import type { SchemaOptions } from './resources.js'

type Group = 'values' | 'number' | 'string' | 'array' | 'object' | 'logic'

const GROUPS: readonly (readonly [Group, string])[] = [
  ['values', 'enum const'],
  ['number', 'minimum maximum exclusiveMinimum exclusiveMaximum multipleOf'],
  ['string', 'minLength maxLength pattern format'],
  ['array', 'items prefixItems contains minItems maxItems uniqueItems unevaluatedItems'],
  ['object', 'properties patternProperties additionalProperties propertyNames unevaluatedProperties'],
  ['object', 'required dependentRequired minProperties maxProperties'],
  ['logic', 'allOf anyOf oneOf not if dependentSchemas $ref $dynamicRef $recursiveRef'],
]
const GROUP_OF = new Map(GROUPS.flatMap(([group, names]) => names.split(' ').map((name) => [name, group] as const)))

/** `targets` are the nodes that the schema's references point to. */
export function readRules(node: SchemaNode, keywords: Keywords, targets: SchemaNode[], options: SchemaOptions): void {
  node.kinds = readKinds(keywords)
  for (const keyword in keywords.source) {
    if (keywords.raw(keyword) === undefined) continue
    const group = GROUP_OF.get(keyword)
    if (group === 'values') node.values ??= readValues(keywords)
    if (group === 'number') node.number ??= readNumber(keywords)
    if (group === 'string') node.string ??= readString(keywords, options)
    if (group === 'array') node.array ??= readArray(keywords)
    if (group === 'object' || keyword === 'dependencies') node.object ??= readObject(keywords)
    if (group === 'logic' || keyword === 'dependencies') node.logic ??= readLogic(keywords, targets)
  }
  if (options.portable) keepIntegersSafe(node)
}

function keepIntegersSafe(node: SchemaNode): void {
  if ((node.kinds & NUMBER) !== INTEGER) return
  const { minimum = -Infinity, maximum = Infinity } = node.number ?? {}
  node.writtenNumber = node.number ?? {}
  node.number = {
    ...node.number,
    minimum: Math.max(minimum, Number.MIN_SAFE_INTEGER),
    maximum: Math.min(maximum, Number.MAX_SAFE_INTEGER),
  }
}

function readKinds(keywords: Keywords): Kinds {
  const type = keywords.raw('type')
  if (type === undefined) return ANY_KIND
  let kinds = 0
  for (const name of Array.isArray(type) ? type : [type]) {
    const bits = KINDS_OF_TYPE.get(name)
    if (bits === undefined) {
      const hint =
        name === null
          ? 'Write "null" in quotes.'
          : suggestFrom(typeof name === 'string' ? name : preview(name), KINDS_OF_TYPE.keys(), 'types')
      throw keywords.wrong('type', 'a JSON type or a list of them', hint)
    }
    kinds |= bits
  }
  return kinds
}

function readValues(keywords: Keywords): ValueSet {
  const listed = keywords.json('enum')
  if (listed !== undefined && !Array.isArray(listed)) throw keywords.wrong('enum', 'a list')
  const only = keywords.json('const')
  if (only === undefined) return new ValueSet(listed)
  return new ValueSet(listed === undefined || new ValueSet(listed).has(only) ? [only] : [])
}

function readNumber(keywords: Keywords): NumberRules {
  const multipleOf = keywords.number('multipleOf')
  if (multipleOf !== undefined && multipleOf <= 0) throw keywords.wrong('multipleOf', 'above 0')
  const [minimum, exclusiveMinimum] = readBound(keywords, 'minimum', 'exclusiveMinimum')
  const [maximum, exclusiveMaximum] = readBound(keywords, 'maximum', 'exclusiveMaximum')
  return { minimum, exclusiveMinimum, maximum, exclusiveMaximum, multipleOf }
}

/** Draft 4 has a flag where later drafts have a number. Neither can be mistaken for the other. */
function readBound(keywords: Keywords, inclusive: string, exclusive: string): (number | undefined)[] {
  const bound = keywords.number(inclusive)
  const flag = keywords.raw(exclusive)
  if (typeof flag !== 'boolean') return [bound, keywords.number(exclusive)]
  return flag ? [undefined, bound] : [bound, undefined]
}

function readString(keywords: Keywords, { assertFormats, portable }: SchemaOptions): StringRules | undefined {
  const source = keywords.text('pattern')
  const pattern = source === undefined ? undefined : readPattern(source, below(keywords.place, 'pattern'))
  const name = assertFormats || keywords.dialect.assertsFormats ? keywords.text('format') : undefined
  const format = name === undefined ? undefined : formatNamed(name, portable)
  const minLength = keywords.count('minLength') ?? 0
  const maxLength = keywords.count('maxLength') ?? Infinity
  return pattern || format || minLength > 0 || maxLength < Infinity
    ? { minLength, maxLength, pattern, format }
    : undefined
}

function readArray(keywords: Keywords): ArrayRules {
  const isOldTuple = Array.isArray(keywords.raw('items'))
  if (isOldTuple && keywords.raw('prefixItems')) throw keywords.wrong('items', 'one schema, beside prefixItems')
  const contained = keywords.schema('contains')
  return {
    prefixItems: keywords.schemas(isOldTuple ? 'items' : 'prefixItems') ?? [],
    items: isOldTuple ? keywords.schema('additionalItems', keywords.source.additionalItems) : keywords.schema('items'),
    contains: contained && {
      schema: contained,
      min: keywords.count('minContains') ?? 1,
      max: keywords.count('maxContains') ?? Infinity,
      evaluates: keywords.dialect.draft === '2020-12',
    },
    minItems: keywords.count('minItems') ?? 0,
    maxItems: keywords.count('maxItems') ?? Infinity,
    uniqueItems: keywords.flag('uniqueItems') ?? false,
    unevaluatedItems: keywords.schema('unevaluatedItems'),
  }
}

function readObject(keywords: Keywords): ObjectRules {
  const required = keywords.raw('required')
  const patterned = keywords.map('patternProperties', (schema, place) => ({
    pattern: readPattern(String(place.segment), place),
    schema: keywords.nodeAt(schema, place),
  }))
  return {
    properties: keywords.map('properties', keywords.nodeAt) ?? new Map(),
    patternProperties: patterned ? [...patterned.values()] : [],
    additionalProperties: keywords.schema('additionalProperties'),
    propertyNames: keywords.schema('propertyNames'),
    required: required === undefined ? [] : readNames(required, below(keywords.place, 'required')),
    dependentRequired: merged(
      keywords.map('dependencies', (value, place) => (Array.isArray(value) ? readNames(value, place) : undefined)),
      keywords.map('dependentRequired', readNames),
      (both) => [...new Set(both.flat())],
    ),
    minProperties: keywords.count('minProperties') ?? 0,
    maxProperties: keywords.count('maxProperties') ?? Infinity,
    unevaluatedProperties: keywords.schema('unevaluatedProperties'),
  }
}

function readLogic(keywords: Keywords, targets: SchemaNode[]): LogicRules {
  const allOf = [...targets, ...(keywords.schemas('allOf') ?? [])]
  const test = keywords.schema('if')
  const branches = (keyword: string) => {
    const list = keywords.schemas(keyword)
    return list?.length === 0 ? [NOTHING] : list
  }
  return {
    allOf: allOf.length > 0 ? allOf : undefined,
    anyOf: branches('anyOf'),
    oneOf: branches('oneOf'),
    not: keywords.schema('not'),
    condition: test && {
      test,
      whenTrue: keywords.schema('then', keywords.source.then),
      whenFalse: keywords.schema('else', keywords.source.else),
    },
    dependentSchemas: merged(
      keywords.map('dependencies', (value, place) =>
        Array.isArray(value) ? undefined : keywords.nodeAt(value, place),
      ),
      keywords.map('dependentSchemas', keywords.nodeAt),
      intersectionOf,
    ),
  }
}

/** Where no draft is named, `dependencies` holds beside the keywords that replaced it. */
function merged<T>(
  older: Map<string, T> | undefined,
  newer: Map<string, T> | undefined,
  join: (both: T[]) => T,
): Map<string, T> | undefined {
  if (!older?.size) return newer?.size ? newer : undefined
  for (const [name, rule] of newer ?? []) {
    const other = older.get(name)
    older.set(name, other === undefined ? rule : join([other, rule]))
  }
  return older
}
