import { type Json, toJson, valueAt } from '../../base/index.js'
import { ARRAY, OBJECT } from '../graph/kinds.js'
import {
  ANYTHING,
  arrayRules,
  createNode,
  intersectionOf,
  NOTHING,
  negationOf,
  objectRules,
  type SchemaNode,
  unionOf,
} from '../graph/node.js'
import { ValueSet } from '../graph/value-set.js'
import { Solver } from '../prove/solver.js'
import { branchesLeft } from './branches.js'
import {
  type Atom,
  allOf,
  type Claim,
  conjunctsOf,
  FALSE,
  factsAbout,
  given,
  not,
  TRUE,
  type Variable,
  variablesOf,
} from './claim.js'

/** Values for which a claim holds, or that there are none, or that the prover cannot tell. */
export type Example = ReadonlyMap<Variable, Json> | 'none' | 'unknown'

/** A rule about an item names every place before it. */
export const MOST_CLAIMED_INDEX = 1000

/** Looks for values that make `claim` true where `facts` are. It takes the facts themselves to be possible. */
export function findExample(claim: Claim, facts: Claim = TRUE): Example {
  return search(claim, facts, branchesLeft)
}

function search(claim: Claim, facts: Claim, schemaOf: (variable: Variable, known: Claim) => SchemaNode): Example {
  const open = given(facts, claim)
  const whole = allOf([open, factsAbout(facts, variablesOf(open))])
  if (whole === TRUE || whole === FALSE) return whole === TRUE ? new Map() : 'none'
  // All variables are the properties of one record, so that one search covers them.
  const names = new Map([...variablesOf(whole)].map((variable, index) => [variable, `v${index}`]))
  const properties = new Map([...names].map(([variable, name]) => [name, schemaOf(variable, whole)]))
  const record = createNode({ kinds: OBJECT, object: objectRules({ properties, required: [...names.values()] }) })
  const nodes = new Map<Claim, SchemaNode>()
  const nodeOf = (part: Claim): SchemaNode => {
    const node = nodes.get(part) ?? translate(part)
    nodes.set(part, node)
    return node
  }
  const translate = (part: Claim): SchemaNode => {
    if ('all' in part) return intersectionOf(part.all.map(nodeOf))
    if ('any' in part) return unionOf(part.any.map(nodeOf))
    if ('not' in part) return negationOf(nodeOf(part.not))
    return createNode({
      object: objectRules({ properties: new Map([[names.get(part.variable) ?? '', schemaOfAtom(part, true)]]) }),
    })
  }
  const outcome = new Solver().find([record, nodeOf(whole)])
  if (outcome.is !== 'value') return outcome.is === 'empty' ? 'none' : 'unknown'
  return new Map([...names].map(([variable, name]) => [variable, toJson(valueAt(outcome.value, [name]))]))
}

/** True only with a proof. */
export function implies(facts: Claim, claim: Claim): boolean {
  if (claim === TRUE || claim === facts) return true
  return conjunctsOf(given(facts, claim)).every((part) => isImpossible(not(part), facts))
}

/** The value that last showed something of a variable to be possible. It often serves again, and is quick to try. */
const witnesses = new WeakMap<Variable, SchemaNode>()

function isImpossible(claim: Claim, facts: Claim): boolean {
  const witnessOf = (variable: Variable, known: Claim): SchemaNode =>
    witnesses.get(variable) ?? branchesLeft(variable, known)
  const hasWitnesses = [...variablesOf(claim)].every((variable) => witnesses.has(variable))
  if (hasWitnesses && typeof search(claim, facts, witnessOf) !== 'string') return false
  const example = findExample(claim, facts)
  if (typeof example === 'string') return example === 'none'
  for (const [variable, value] of example) witnesses.set(variable, createNode({ values: new ValueSet([value]) }))
  return false
}

/** The values of its variable for which an atom holds, or does not. A negation stands innermost, where a member's schema keeps it. */
export function schemaOfAtom({ path, test }: Atom, holds: boolean): SchemaNode {
  const innermost = holds ? (test?.node ?? ANYTHING) : test ? negationOf(test.node) : NOTHING
  return path.reduceRight((inner, name) => {
    const object = objectRules({ properties: new Map([[name, inner]]), required: holds ? [name] : [] })
    const index = /^\d+$/.test(name) ? Number(name) : undefined
    const array =
      index === undefined
        ? undefined
        : arrayRules({
            prefixItems: [...Array<SchemaNode>(index).fill(ANYTHING), inner],
            minItems: holds ? index + 1 : 0,
          })
    return createNode({ object, array, ...(holds && { kinds: array ? OBJECT | ARRAY : OBJECT }) })
  }, innermost)
}
