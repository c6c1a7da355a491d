// What a schema says about the values of one kind, as a formula.
import { canonicalJson, isJsonObject, type Json } from '../../base/index.js'
import type { Budget } from '../budget.js'
import { ARRAY, type Kinds, kindOf, NUMBER, OBJECT, STRING } from '../graph/kinds.js'
import { namesMatching, namesOutside } from '../graph/names.js'
import type { ArrayRules, LogicRules, NumberRules, ObjectRules, SchemaNode, StringRules } from '../graph/node.js'
import { arePlainlyDisjoint } from '../graph/outline.js'
import { ValueSet } from '../graph/value-set.js'
import type { Matcher } from '../validate/validator.js'
import { Atoms } from './atoms.js'
import { ALWAYS, all, any, exactlyOne, type Formula, NEVER } from './formula.js'
import { FALSE, type Literal, type Literals, TRUE } from './literals.js'
import { unevaluatedItems, unevaluatedProperties } from './unevaluated.js'

export class Translator {
  readonly atoms = new Atoms()
  readonly #views = new Map<number, Formula>()

  constructor(
    readonly literals: Literals,
    readonly budget: Budget,
    readonly matches: Matcher,
  ) {}

  view(literal: Literal, kind: Kinds): Formula {
    const key = Math.abs(literal) * 128 + kind
    let formula = this.#views.get(key)
    if (formula === undefined) {
      formula = this.#translate(this.literals.nodeOf(literal), kind)
      this.#views.set(key, formula)
    }
    return literal < 0 ? formula.not : formula
  }

  viewOf(node: SchemaNode, kind: Kinds): Formula {
    return this.view(this.literals.of(node), kind)
  }

  #translate(node: SchemaNode, kind: Kinds): Formula {
    if ((node.kinds & kind) === 0) return NEVER
    const { values, number, string, array, object, logic } = node
    const parts = [
      ...(values ? [this.#among(values, kind)] : []),
      ...(number && kind & NUMBER ? this.#number(number) : []),
      ...(string && kind === STRING ? this.#string(string) : []),
      ...(array && kind === ARRAY ? this.#array(array) : []),
      ...(object && kind === OBJECT ? this.#object(object) : []),
      ...(logic ? this.#logic(logic, kind) : []),
    ]
    if (kind === ARRAY && array?.unevaluatedItems) parts.push(unevaluatedItems(this, node, array.unevaluatedItems))
    if (kind === OBJECT && object?.unevaluatedProperties) {
      parts.push(unevaluatedProperties(this, node, object.unevaluatedProperties))
    }
    this.budget.spend(1 + parts.length)
    return all(parts)
  }

  #among({ list }: ValueSet, kind: Kinds): Formula {
    const values = list.filter((value) => kindOf(value) === kind)
    this.budget.spend(list.length / 4)
    if (values.length === 0 || kind === ARRAY || kind === OBJECT) return any(values.map((value) => this.#equals(value)))
    return this.atoms.of(`=${canonicalJson(values)}`, { is: 'among', values: new ValueSet(values) })
  }

  #equals(container: Json): Formula {
    const { atoms, literals } = this
    const entries = Array.isArray(container) || isJsonObject(container) ? Object.entries(container) : []
    const members = entries.map(([name, member], index) => {
      const schema = literals.ofValues([member])
      return Array.isArray(container) ? atoms.item(index, schema) : all([atoms.has(name), atoms.property(name, schema)])
    })
    this.budget.spend(1 + members.length)
    return all([atoms.sizeBetween(entries.length, entries.length), ...members])
  }

  #number({ minimum, exclusiveMinimum, maximum, exclusiveMaximum, multipleOf }: NumberRules): Formula[] {
    const { atoms } = this
    return [
      atoms.bound(minimum, false),
      atoms.bound(exclusiveMinimum, true),
      atoms.bound(maximum, true)?.not,
      atoms.bound(exclusiveMaximum, false)?.not,
      multipleOf === undefined ? undefined : atoms.of(`%${multipleOf}`, { is: 'multiple', of: multipleOf }),
    ].filter((formula) => formula !== undefined)
  }

  #string({ minLength, maxLength, pattern, format }: StringRules): Formula[] {
    return [
      format ? this.atoms.of(`f${format.atMost.source}`, { is: 'format', format }) : ALWAYS,
      pattern ? this.atoms.of(`/${pattern.source}`, { is: 'pattern', pattern }) : ALWAYS,
      this.atoms.sizeBetween(minLength, maxLength),
    ]
  }

  #array({ prefixItems, items, contains, minItems, maxItems, uniqueItems }: ArrayRules): Formula[] {
    const { atoms, literals } = this
    return [
      ...prefixItems.map((schema, index) => atoms.item(index, literals.of(schema))),
      atoms.itemsFrom(prefixItems.length, items ? literals.of(items) : TRUE),
      contains ? atoms.countBetween(0, literals.of(contains.schema), contains.min, contains.max) : ALWAYS,
      uniqueItems ? atoms.of('u', { is: 'unique' }) : ALWAYS,
      atoms.sizeBetween(minItems, maxItems),
    ]
  }

  #object(rules: ObjectRules): Formula[] {
    const { atoms, literals } = this
    const parts = rules.required.map((name) => atoms.has(name))
    for (const [name, schema] of rules.properties) parts.push(atoms.property(name, literals.of(schema)))
    for (const { pattern, schema } of rules.patternProperties) {
      parts.push(atoms.every(literals.of(namesMatching(pattern)), literals.of(schema)))
    }
    const additional = rules.additionalProperties ? literals.of(rules.additionalProperties) : TRUE
    if (additional !== TRUE) parts.push(atoms.every(literals.of(namesOutside([rules])), additional))
    if (rules.propertyNames) parts.push(atoms.every(-literals.of(rules.propertyNames), FALSE))
    for (const [name, others] of rules.dependentRequired ?? []) {
      parts.push(any([atoms.has(name).not, all(others.map((other) => atoms.has(other)))]))
    }
    parts.push(atoms.sizeBetween(rules.minProperties, rules.maxProperties))
    return parts
  }

  #logic({ allOf = [], anyOf, oneOf, not, condition, dependentSchemas }: LogicRules, kind: Kinds): Formula[] {
    const view = (node: SchemaNode | undefined) => (node ? this.viewOf(node, kind) : ALWAYS)
    const parts = allOf.map(view)
    if (anyOf) parts.push(any(anyOf.map(view)))
    if (oneOf) parts.push((arePlainlyDisjoint(oneOf) ? any : exactlyOne)(oneOf.map(view)))
    if (not) parts.push(view(not).not)
    if (condition) {
      const test = view(condition.test)
      parts.push(any([test.not, view(condition.whenTrue)]), any([test, view(condition.whenFalse)]))
    }
    for (const [name, schema] of (kind === OBJECT && dependentSchemas) || []) {
      parts.push(any([this.atoms.has(name).not, view(schema)]))
    }
    return parts
  }
}
