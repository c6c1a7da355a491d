import { createNode, NOTHING, type SchemaNode } from '../graph/node.js'
import { outlineOf } from '../graph/outline.js'
import { ValueSet } from '../graph/value-set.js'
import { type Claim, conjunctsOf, type Variable } from './claim.js'

/**
 * A variable's schema, less the branches whose tag the facts rule out. Where the facts hold, it takes the same values.
 * Otherwise each step of a router would have the prover search all of its union.
 */
export function branchesLeft(variable: Variable, facts: Claim): SchemaNode {
  return conjunctsOf(facts).reduce((node, fact) => {
    if (!('variable' in fact) || fact.variable !== variable || !fact.test) return node
    const { values } = outlineOf(fact.test.node)
    // A number may name an item as well as a property.
    const isTag = values && fact.path.every((name) => !/^\d+$/.test(name))
    return isTag ? withTag(node, fact.path, new ValueSet(values)) : node
  }, variable.schema.node)
}

function withTag(root: SchemaNode, [name, ...rest]: readonly string[], tags: ValueSet): SchemaNode {
  if (name === undefined) return (outlineOf(root).values?.some((value) => tags.has(value)) ?? true) ? root : NOTHING
  const known = new Map<SchemaNode, SchemaNode>()
  const visit = (node: SchemaNode): SchemaNode => {
    if (!node.logic) return withMember(node)
    const left = known.get(node) ?? withBranches(withMember(node))
    known.set(node, left)
    return left
  }
  const withMember = (node: SchemaNode): SchemaNode => {
    const { object } = node
    const member = object?.properties.get(name)
    const left = member && withTag(member, rest, tags)
    if (!object || !left || left === member) return node
    if (left === NOTHING) return NOTHING
    return createNode({ ...node, object: { ...object, properties: new Map(object.properties).set(name, left) } })
  }
  const withBranches = (node: SchemaNode): SchemaNode => {
    let left = node
    for (const key of ['allOf', 'anyOf', 'oneOf'] as const) {
      const before = node.logic?.[key] ?? []
      const after = before.map(visit)
      if (after.every((part, index) => part === before[index])) continue
      const parts = after.filter((part) => part !== NOTHING)
      if (parts.length < (key === 'allOf' ? before.length : 1)) return NOTHING
      left = createNode({ ...left, logic: { ...left.logic, [key]: parts } })
    }
    return left
  }
  return visit(root)
}
