import { getOwn } from '../../base/index.js'
import { ItemFailure, Rejection } from '../../define/index.js'
import {
  type Catalog,
  FAILURE,
  FAILURES,
  type HandOff,
  type Plan,
  REJECTION,
  ResolvedType,
} from '../../pipeline/index.js'
import type { Side } from '../tools/slot-schemas.js'
import type { Mark, TypeShape } from './api.js'

export function shapeOf(type: ResolvedType, side: Side): TypeShape {
  const { id, mimeType, items } = type
  return items
    ? { id, mimeType, items: items.map((item) => shapeOf(item, side)) }
    : { id, mimeType, schema: type.schema?.[side] }
}

export function markOf({ status, conversions }: HandOff): Mark {
  if (status === 'proved') return conversions ? 'converted' : 'proved'
  return status === 'checked' ? 'unproved' : 'broken'
}

export function countMarks(marks: readonly Mark[]): Record<Mark, number> {
  const counts = { proved: 0, converted: 0, unproved: 0, broken: 0 }
  for (const mark of marks) counts[mark]++
  return counts
}

/** The types that a reference in one of a plan's steps may have. Empty where the plan could not tell. */
export function typesAt(plan: Plan, catalog: Catalog, reference: string, stepId: string): readonly ResolvedType[] {
  const [root = '', ...rest] = reference.split('.')
  const name = root === 'item' ? '' : (rest.shift() ?? '')
  const memberOf = (type: ResolvedType, segment: string): readonly ResolvedType[] =>
    type.items ?? [type.member(segment)?.resolvedType ?? []].flat()
  return rest.reduce(
    (types, segment) => types.flatMap((type) => memberOf(type, segment)),
    root === 'item' ? itemTypesOf(plan, stepId) : wholeTypesOf(plan, catalog, root, name),
  )
}

function wholeTypesOf(plan: Plan, catalog: Catalog, root: string, name: string): readonly ResolvedType[] {
  if (root === 'inputs') return plan.inputs.get(name)?.acceptor.types ?? []
  const step = plan.steps.get(root)
  const agents = step ? [step, ...(step.escalate ?? [])] : []
  const types = [...new Set(agents.flatMap(({ outputs }) => outputs.get(name)?.types ?? []))]
  const setback = { [REJECTION]: Rejection.id, [FAILURE]: ItemFailure.id, [FAILURES]: `${ItemFailure.id}[]` }
  const id = step && types.length === 0 && getOwn(setback, name)
  if (id) return [catalog.resolveType(id)]
  return step?.each && types.length > 0 ? [ResolvedType.listOf(types)] : types
}

function itemTypesOf(plan: Plan, stepId: string): readonly ResolvedType[] {
  const lists = plan.steps.get(stepId)?.each?.arriving ?? []
  return lists.flatMap((list) => list.itemTypes() ?? [])
}
