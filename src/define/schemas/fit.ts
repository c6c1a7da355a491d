import { fromPointer, type Json, preview, valueAt } from '../../base/index.js'
import { checkHandOff, compileSchema, type SchemaHandOff, type SchemaViolation } from '../../json-schema/index.js'
import { compiled } from './compiled.js'
import { realValuesNear, tryAdmit } from './real-values.js'
import type { SchemaFit, TypeSchema, UnexpressedRule } from './type-schema.js'

const fits = new WeakMap<TypeSchema, WeakMap<TypeSchema, SchemaFit>>()

/**
 * Whether all that `producer` emits is acceptable to `consumer`. It is proved only where `consumer.admit` cannot fail
 * on a pruned value, and broken only by a value that one really gives and the other really refuses.
 */
export function fitSchemas(producer: TypeSchema, consumer: TypeSchema): SchemaFit {
  const known = fits.get(producer) ?? new WeakMap<TypeSchema, SchemaFit>()
  const fit = known.get(consumer) ?? decide(producer, consumer)
  fits.set(producer, known.set(consumer, fit))
  return fit
}

function decide(producer: TypeSchema, consumer: TypeSchema): SchemaFit {
  const handOff = checkHandOff(compiled(producer, 'emits'), compiled(consumer, 'accepts'))
  const { verdict, reasons, counterexample, prune } = handOff
  if (verdict === 'yes') return judgeRules(producer, consumer, handOff)
  const [cause = { path: '', keyword: 'unknown', message: 'could not be decided' }] = reasons
  if (verdict === 'unknown') return { verdict: 'undecided', reason: `${subject(cause.path)} ${cause.message}`, prune }
  if (counterexample === undefined) return { verdict: 'broken', reason: 'the two records share no property' }
  return confirm(producer, consumer, counterexample, cause)
}

const subject = (path: string): string => path || 'the value'

/** The schemas fit. What is left is the consumer's rules that they do not carry, wherever a value can meet one. */
function judgeRules(producer: TypeSchema, consumer: TypeSchema, { prune }: SchemaHandOff): SchemaFit {
  const { unexpressed } = consumer
  const [first] = unexpressed
  if (!first) return { verdict: 'proved', prune }
  const clear = proveClearOf(unexpressed, producer, consumer)
  if (clear) return { verdict: 'proved', prune: clear.prune }
  const { path, rule } = unexpressed.find((one) => !proveClearOf([one], producer, consumer)) ?? first
  return { verdict: 'undecided', reason: `${subject(path)} has a rule that JSON Schema cannot express: ${rule}`, prune }
}

const CONSUMER = 'urn:slotwise:consumer'

/** A proof that the values fit and, once pruned, hold nothing where any of the rules apply. */
function proveClearOf(
  rules: readonly UnexpressedRule[],
  producer: TypeSchema,
  consumer: TypeSchema,
): SchemaHandOff | undefined {
  if (rules.some(({ path }) => path === '')) return undefined
  const allOf = [{ $ref: CONSUMER }, ...rules.map(({ path }) => nothingAt(fromPointer(path)))]
  const stricter = compileSchema(
    { allOf },
    { assertFormats: true, portable: true, schemas: { [CONSUMER]: consumer.accepts } },
  )
  const handOff = checkHandOff(compiled(producer, 'emits'), stricter)
  return handOff.verdict === 'yes' ? handOff : undefined
}

/** Paths in rules come from tuples as written, or from a file; no tuple is longer than this. */
const TUPLE_INDEX = /^\d{1,3}$/

function nothingAt([segment, ...rest]: readonly string[]): Json {
  if (segment === undefined) return false
  const inner = nothingAt(rest)
  if (segment === '*') return { additionalProperties: inner, items: inner }
  const properties = { [segment]: inner }
  if (TUPLE_INDEX.test(segment)) return { properties, prefixItems: [...Array(Number(segment)).fill(true), inner] }
  return /^\d+$/.test(segment) ? { properties, items: inner } : { properties }
}

/** The schemas do not fit, but the producer's own code may never give the value that shows it. */
function confirm(producer: TypeSchema, consumer: TypeSchema, found: Json, cause: SchemaViolation): SchemaFit {
  for (const counterexample of realValuesNear(producer, found)) {
    // A fault elsewhere might lie in an undeclared property, which the hand-off would remove.
    const fault = compiled(consumer, 'accepts')
      .validate(counterexample)
      .find(({ path }) => path === cause.path)
    if (fault && tryAdmit(consumer, counterexample)?.ok === false) {
      return { verdict: 'broken', reason: explain(fault, counterexample), path: fault.path, counterexample }
    }
  }
  const rule = `${subject(cause.path)} ${cause.message.replace(/, not .*/s, '')}`
  return { verdict: 'undecided', reason: `${rule}, and only the types' own code can tell whether that always holds` }
}

function explain({ path, message }: SchemaViolation, counterexample: Json): string {
  const given = valueAt(counterexample, fromPointer(path))
  const rule = `${subject(path)} ${message.replace(/, not .*/s, '')}`
  return `${rule}, but the producer may ${given === undefined ? 'leave it out' : `give ${preview(given, 40)}`}`
}
