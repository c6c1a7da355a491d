// What is known of a run at some point of its pipeline, as claims that the prover can weigh.
import { type Json, once, preview } from '../base/index.js'
import { plainSchema } from '../define/schemas/index.js'
import {
  allOf,
  anyOf,
  type Claim,
  compileSchema,
  eitherOf,
  findExample,
  MOST_CLAIMED_INDEX,
  narrow,
  not,
  overlapOf,
  TRUE,
  type Variable,
} from '../json-schema/index.js'
import { presenceOf } from './absence.js'
import { type Condition, isOrdering } from './condition.js'
import { anything, dataSchemaOf, isShapeless } from './data-schema.js'
import { isWithin, type ResolvedType } from './resolved-type.js'
import type { Known, Resolved } from './scope.js'

/** A named value of the pipeline, with the further unknowns that conditions have asked about it. */
class NamedValue implements Variable {
  readonly #others = new Map<string, Variable>()
  readonly #schema: () => Variable['schema']

  constructor(
    readonly name: string,
    { types, doubt }: Known,
  ) {
    this.#schema = once(() => (doubt || types.length === 0 ? anything() : eitherOf(types.map(dataSchemaOf))))
  }

  get schema(): Variable['schema'] {
    return this.#schema()
  }

  other(key: readonly Json[], schema: Json): Variable {
    const text = JSON.stringify(key)
    const variable = this.#others.get(text) ?? { schema: compileSchema(schema) }
    this.#others.set(text, variable)
    return variable
  }
}

const values = new WeakMap<Known, NamedValue>()

function variableOf({ root, reference }: Resolved): NamedValue {
  const value = values.get(root) ?? new NamedValue(reference.name, root)
  values.set(root, value)
  return value
}

const isValid = (variable: Variable, path: readonly string[], test: Json): Claim => ({
  variable,
  path,
  test: compileSchema(test),
})

/** One claim for each way that something can turn out, of which just one is true. */
export function oneOf<Way extends string>(ways: readonly Way[]): (way: Way) => Claim {
  if (ways.length === 1) return () => TRUE
  const variable = { schema: compileSchema({ enum: ways }) }
  return (way) => isValid(variable, [], { const: way })
}

/** That the value, and the field that the reference picks, is there and passes `test`. */
export function isThere(source: Resolved, test?: Json): Claim {
  const { reference, presence, absence } = source
  if (test === undefined && presence === 'always') return presenceOf(absence)
  const variable = variableOf(source)
  const isFar = reference.path.some((segment) => Number(segment) > MOST_CLAIMED_INDEX && /^\d+$/.test(segment))
  const place = isFar
    ? { variable: variable.other(reference.path, true), path: ['item'] }
    : { variable, path: reference.path }
  return allOf([presenceOf(absence), { ...place, test: test === undefined ? undefined : compileSchema(test) }])
}

/** That a comparison holds. It follows `holds`, and the engine's reading of scores. */
export function claimOf(condition: Condition, subject: Resolved): Claim {
  const { op, value, score } = condition
  if (op === 'exists' && value === false) return not(claimOf({ ...condition, value: true }, subject))
  if (score !== undefined) return allOf([isThere(subject), claimOfScore(condition, score, subject)])
  if (op === 'exists') return isThere(subject)
  if (!isOrdering(op) || typeof value !== 'string') return isThere(subject, schemaOf(condition))
  // No schema orders strings. It is enough to know that a comparison and its opposite never both hold.
  const isBelow = isValid(
    variableOf(subject).other([subject.text, op === 'lt' || op === 'gte', value], { type: 'boolean' }),
    [],
    { const: true },
  )
  return allOf([isThere(subject, { type: 'string' }), op === 'lt' || op === 'lte' ? isBelow : not(isBelow)])
}

function claimOfScore(condition: Condition, name: string, subject: Resolved): Claim {
  const mayBeCeiling = name === 'confidence' || name === 'completeness'
  const properties = {
    score: { type: 'number', ...(mayBeCeiling && { minimum: 0, maximum: 1 }) },
    isCeiling: mayBeCeiling,
  }
  const quality = variableOf(subject).other([subject.text, name], { type: 'object', properties })
  const isExact = not({ variable: quality, path: ['isCeiling'] })
  if (condition.op === 'exists') return allOf([{ variable: quality, path: ['score'] }, isExact])
  const showsLow = condition.op === 'lt' || condition.op === 'lte' ? TRUE : isValid(quality, ['score'], { const: 0 })
  return allOf([isValid(quality, ['score'], schemaOf(condition)), anyOf([isExact, showsLow])])
}

const BOUNDS = { gt: 'exclusiveMinimum', gte: 'minimum', lt: 'exclusiveMaximum', lte: 'maximum' } as const

function schemaOf({ op, value }: Condition): Json {
  const among = (list: Json, isIn: boolean): Json => {
    const schema = Array.isArray(list) && list.length > 0 ? { enum: list } : false
    return isIn ? schema : { not: schema }
  }
  switch (op) {
    case 'exists':
      return true
    case 'eq':
    case 'ne':
      return among([value], op === 'eq')
    case 'in':
    case 'notIn':
      return among(value, op === 'in')
    case 'empty':
      return among([null, '', [], {}], value === true)
    case 'contains': {
      const asList = { type: 'array', contains: { const: value } }
      if (typeof value !== 'string') return asList
      return { anyOf: [asList, { type: 'string', pattern: value.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&') }] }
    }
    default:
      return typeof value === 'number' ? { type: 'number', [BOUNDS[op]]: value } : false
  }
}

const parts = new WeakMap<ResolvedType, ResolvedType>()

/** Some of a type's values, as an earlier condition left them. What fails for these fails for the whole, and sooner. */
export const knownPartOf = (type: ResolvedType): ResolvedType | undefined => parts.get(type)

/** Each of a reference's types as the facts leave it: the same, a narrower one, or undefined where they rule it out. */
export function narrowedTypes(source: Resolved, facts: Claim): Map<ResolvedType, ResolvedType | undefined> {
  const { types, reference, doubt } = source
  const isFar = reference.path.some((segment) => Number(segment) > MOST_CLAIMED_INDEX)
  const left = facts === TRUE || doubt || isFar ? undefined : narrow(variableOf(source), reference.path, facts)
  const narrowed = (type: ResolvedType): ResolvedType | undefined => {
    if (!left || !type.schema || type.items || isShapeless(type)) return type
    const overlap = types.length === 1 ? overlapOf(left, anything()) : overlapOf(dataSchemaOf(type), left)
    const schema = overlap && plainSchema(overlap)
    if (!schema) return undefined
    const part = parts.get(type)?.schema
    if ((!part || isWithin(part, schema)) && isWithin(type.schema, schema)) return type
    const refined = type.refined(schema)
    if (!part) parts.set(type, refined)
    return refined
  }
  return new Map(types.map((type) => [type, narrowed(type)]))
}

/** Values of the pipeline for which a claim is false. `value` is the value itself where there is just one. */
export function counterexampleTo(claim: Claim): { value: Json; text: string } | undefined {
  const example = findExample(not(claim))
  const all = typeof example === 'string' ? [] : [...example]
  const named = all.flatMap(([variable, value]): [string, Json][] =>
    variable instanceof NamedValue ? [[variable.name, value]] : [],
  )
  const [first, second] = named
  if (!first) return undefined
  // They alone show it only if the claim is false for them whatever else happens, such as a rejection.
  const pinned = allOf(
    all.flatMap(([variable, value]) =>
      variable instanceof NamedValue ? [isValid(variable, [], { const: value })] : [],
    ),
  )
  if (findExample(claim, pinned) !== 'none') return undefined
  const text = named.map(([name, value]) => `${name} is ${preview(value, 120)}`).join(' and ')
  return { value: second ? Object.fromEntries(named) : first[1], text }
}
