import { CompiledSchema } from '../compiled-schema.js'
import { ANYTHING, createNode, hasRules, intersectionOf, NOTHING, type SchemaNode, unionOf } from '../graph/node.js'
import { outlineOf } from '../graph/outline.js'
import { projectMember } from '../graph/project.js'
import { ValueSet } from '../graph/value-set.js'
import { Solver } from '../prove/solver.js'
import { branchesLeft } from './branches.js'
import { type Claim, factsAbout, not, TRUE, type Variable, variablesOf } from './claim.js'
import { findExample, schemaOfAtom } from './decide.js'

/** Unions inside an `allOf` multiply. */
const MOST_ALTERNATIVES = 500

/** A schema for all that a variable can hold at a path where the facts are true. Undefined where they say nothing of it. */
export function narrow(variable: Variable, path: readonly string[], allFacts: Claim): CompiledSchema | undefined {
  const facts = factsAbout(allFacts, [variable])
  const guard = facts === TRUE ? ANYTHING : guardOf(variable, facts)
  if (guard === ANYTHING) return undefined
  const solver = new Solver()
  const whole = restrict(solver, branchesLeft(variable, facts), guard)
  return new CompiledSchema(
    path.reduce((node, name) => restrict(solver, projectMember(node, name).node, ANYTHING), whole),
  )
}

/** The values of both. Undefined where there are none. */
export function overlapOf(schema: CompiledSchema, other: CompiledSchema): CompiledSchema | undefined {
  const node = restrict(new Solver(), schema.node, other.node)
  return node === NOTHING ? undefined : new CompiledSchema(node)
}

/** What the facts say of one variable. What they say of the others alone counts as true wherever it can be. */
function guardOf(variable: Variable, facts: Claim): SchemaNode {
  const known = [new Map<Claim, SchemaNode>(), new Map<Claim, SchemaNode>()]
  const nodeOf = (claim: Claim, holds: boolean): SchemaNode => {
    const node = known[Number(holds)]?.get(claim) ?? translate(claim, holds)
    known[Number(holds)]?.set(claim, node)
    return node
  }
  const translate = (claim: Claim, holds: boolean): SchemaNode => {
    if (!variablesOf(claim).has(variable))
      return findExample(holds ? claim : not(claim), facts) === 'none' ? NOTHING : ANYTHING
    if ('variable' in claim) return schemaOfAtom(claim, holds)
    if ('not' in claim) return nodeOf(claim.not, !holds)
    const parts = ('all' in claim ? claim.all : claim.any).map((part) => nodeOf(part, holds))
    return 'all' in claim === holds ? intersectionOf(parts) : unionOf(parts)
  }
  return nodeOf(facts, true)
}

/** Leaves out the alternatives that the guard rules out, since a member's schema is read off those that are written. */
function restrict(solver: Solver, node: SchemaNode, guard: SchemaNode): SchemaNode {
  const isPossible = (accepting: SchemaNode[], rejecting: SchemaNode[] = []): boolean =>
    solver.find(accepting, rejecting, 0.2).is !== 'empty'
  const guards = alternativesOf(guard)
  const kept = alternativesOf(node).flatMap((alternative) => {
    if (!isPossible([alternative, guard])) return []
    const { values } = outlineOf(alternative)
    if (values) {
      const left = values.filter((value) =>
        isPossible([createNode({ values: new ValueSet([value]) }), alternative, guard]),
      )
      return [createNode({ values: new ValueSet(left) })]
    }
    if (!isPossible([alternative], [guard])) return [alternative]
    return guards.filter((way) => isPossible([alternative, way])).map((way) => intersectionOf([alternative, way]))
  })
  return unionOf(kept)
}

/** Together they take all that the node does. */
function alternativesOf(node: SchemaNode): SchemaNode[] {
  const { allOf = [], anyOf, oneOf, ...rest } = node.logic ?? {}
  // What counts as evaluated depends on the branches beside it.
  if (!node.logic || node.object?.unevaluatedProperties || node.array?.unevaluatedItems) return [node]
  const own = createNode({ ...node, logic: Object.values(rest).some(Boolean) ? rest : undefined })
  let alternatives = [hasRules(own) ? own : ANYTHING]
  for (const choice of [...allOf.map((part) => [part]), anyOf, oneOf]) {
    if (!choice) continue
    const ways = choice.flatMap(alternativesOf)
    if (alternatives.length * ways.length > MOST_ALTERNATIVES) return [node]
    alternatives = alternatives.flatMap((start) => ways.map((way) => intersectionOf([start, way])))
  }
  return alternatives
}
