// A plan as the page draws it: every wire that was written, even one that the check could not follow.

import {
  type Diagnostic,
  getOwn,
  type Locator,
  type PathSegment,
  type SourceLocation,
  setOwn,
  toPointer,
} from '../../base/index.js'
import {
  agentsOf,
  type Catalog,
  type ConditionData,
  comparisonsOf,
  describeTypes,
  type HandOff,
  type Plan,
  type PlannedSlot,
  type ResolvedType,
  referencesOf,
  type WireData,
} from '../../pipeline/index.js'
import type { Callable } from '../tools/callable.js'
import type { Side, Slot } from '../tools/slot-schemas.js'
import type { HandOffView, PipelineView, SlotView, StepView } from './api.js'
import { countMarks, markOf, shapeOf, typesAt } from './shapes.js'

interface Wire {
  wire: WireData
  at: PathSegment[]
  to: string
  target: string
  slot: PlannedSlot | undefined
}

export function pipelineViewOf({ id, plan, catalog, inputs, outputs }: Callable, file?: string): PipelineView {
  const locate = catalog.pipeline(id)?.locate
  const shapes: Pick<PipelineView, Side> = { emits: {}, accepts: {} }
  const keep = (types: readonly ResolvedType[], side: Side): string[] =>
    types.map((type) => {
      const key = `${type.id} ${type.mimeType}`
      if (!Object.hasOwn(shapes[side], key)) setOwn(shapes[side], key, shapeOf(type, side))
      return key
    })
  const handOffs = handOffsOf(plan, catalog, locate, keep)
  return {
    id,
    description: plan.data.description,
    file,
    ok: plan.ok,
    steps: Object.keys(plan.data.steps).length,
    marks: countMarks(handOffs.map(({ mark }) => mark)),
    inputs: slotsOf(plan.data.inputs, inputs),
    outputs: slotsOf(plan.data.outputs, outputs),
    stepViews: stepsOf(plan, catalog, locate),
    handOffs,
    ...shapes,
    diagnostics: plan.diagnostics.filter(({ severity }) => severity !== 'info'),
  }
}

function slotsOf(written: object = {}, planned: readonly Slot[]): SlotView[] {
  const known = new Map(planned.map((slot) => [slot.name, slot]))
  return Object.keys(written).map((name) => {
    const { description, required = true, types = [] } = known.get(name) ?? {}
    return { name, description, required, types: [...new Set(types.map(({ id }) => id))] }
  })
}

function stepsOf(plan: Plan, catalog: Catalog, locate: Locator | undefined): StepView[] {
  const steps = Object.entries(plan.data.steps).map(([id, step]): StepView => {
    // Params may hold secrets.
    const { params: _params, in: _wires, escalate, when, until, ...settings } = step
    const config = catalog.agent(step.agent)?.config
    const kind = catalog.pipeline(step.agent) ? 'pipeline' : config && (config.kind ?? 'code')
    const description = step.description ?? (catalog.pipeline(step.agent)?.data ?? config)?.description
    const control = {
      escalate: escalate && agentsOf(step).slice(1),
      when: when && viewOf(when),
      until: until && viewOf(until),
    }
    return { ...settings, ...control, id, kind, description, location: locate?.(['steps', id], 'key'), diagnostics: [] }
  })
  const sections = Object.keys(plan.data).map((key) => ({ location: locate?.([key], 'key'), diagnostics: undefined }))
  const places = [...sections, ...steps].sort((a, b) => compare(a.location, b.location))
  for (const found of plan.diagnostics) {
    if (found.severity === 'info' || found.line === undefined) continue
    const owner = places.findLast(({ location }) => location?.file === found.file && compare(location, found) <= 0)
    owner?.diagnostics?.push(found)
  }
  return steps
}

const OPERATORS: Record<string, string> = {
  eq: 'is',
  ne: 'is not',
  gt: '>',
  gte: '≥',
  lt: '<',
  lte: '≤',
  in: 'is one of',
  notIn: 'is none of',
  empty: 'is empty',
}

function viewOf(condition: ConditionData): StepView['when'] {
  const textOf = (part: ConditionData, isInner = true): string => {
    if ('ref' in part)
      return [
        part.score ? `${part.score} of ${part.ref}` : part.ref,
        OPERATORS[part.op] ?? part.op,
        JSON.stringify(part.value),
      ]
        .join(' ')
        .trim()
    if ('not' in part) return `not (${textOf(part.not, false)})`
    const text =
      'all' in part
        ? part.all.map((each) => textOf(each)).join(' and ')
        : part.any.map((each) => textOf(each)).join(' or ')
    return isInner ? `(${text})` : text
  }
  return { text: textOf(condition, false), references: comparisonsOf(condition).map(({ ref }) => ref) }
}

/** Each reference of a wire, with the place where it is written. */
function placesOf(wire: WireData, at: PathSegment[]): [string, PathSegment[]][] {
  if (typeof wire === 'string') return [[wire, at]]
  const { ref, from, firstOf = [], fields = {}, list = [] } = wire
  return [
    ...Object.entries({ ref, from }).flatMap(([key, text]) => (text === undefined ? [] : placesOf(text, [...at, key]))),
    ...firstOf.flatMap((text, index) => placesOf(text, [...at, 'firstOf', index])),
    ...Object.entries(fields).flatMap(([name, part]) => placesOf(part, [...at, 'fields', name])),
    ...list.flatMap((part, index) => placesOf(part, [...at, 'list', index])),
  ]
}

function partsOf(wire: WireData, part: string): NonNullable<HandOffView['built']> {
  if (typeof wire === 'string') return [{ part, text: wire }]
  const { ref, from, firstOf, value, fields = {}, list = [], drop = [] } = wire
  const own = ref ?? from ?? firstOf?.join(', or else ') ?? JSON.stringify(value)
  return [
    ...(own === undefined ? [] : [{ part, text: own }]),
    ...[...Object.entries(fields), ...list.entries()].flatMap(([key, inner]) =>
      partsOf(inner, part + toPointer([key])),
    ),
    ...drop.map((name) => ({ part: part + toPointer([name]), text: '(left out)' })),
  ]
}

const compare = (a: SourceLocation = {}, b: SourceLocation = {}): number =>
  (a.line ?? 0) - (b.line ?? 0) || (a.column ?? 0) - (b.column ?? 0)

function* wiresOf({ data, steps, outputs }: Plan): Generator<Wire> {
  for (const [id, step] of Object.entries(data.steps)) {
    const planned = steps.get(id)
    if (step.each)
      yield { wire: step.each, at: ['steps', id, 'each'], to: `${id}.each`, target: id, slot: planned?.each }
    for (const [name, wire] of Object.entries(step.in ?? {}))
      yield { wire, at: ['steps', id, 'in', name], to: `${id}.${name}`, target: id, slot: planned?.inputs.get(name) }
  }
  for (const [name, wire] of Object.entries(data.outputs ?? {}))
    yield { wire, at: ['outputs', name], to: `outputs.${name}`, target: `outputs.${name}`, slot: outputs.get(name) }
}

function handOffsOf(
  plan: Plan,
  catalog: Catalog,
  locate: Locator | undefined,
  keep: (types: readonly ResolvedType[], side: Side) => string[],
): HandOffView[] {
  // One arrow stands for every agent of its step and every field that it fills, so it shows the worst of them.
  const rank = ({ status }: HandOff): number => ['proved', 'checked', 'broken'].indexOf(status)
  const worstLast = plan.handOffs.toReversed().sort((a, b) => rank(a) - rank(b))
  const judged = new Map(worstLast.map((handOff) => [`${handOff.from}>${handOff.to}`, handOff]))
  const errors = plan.diagnostics.filter(({ severity }) => severity === 'error')
  const views = new Map<string, HandOffView>()
  for (const { wire, at, to, target, slot } of wiresOf(plan)) {
    const keyLocation = errors.length > 0 ? locate?.(at, 'key') : undefined
    for (const [from, place] of placesOf(wire, at)) {
      const id = `${from}>${to}`
      const location = locate?.(place)
      const isAt = (found: Diagnostic, place: SourceLocation | undefined): boolean =>
        place?.line !== undefined && place.file === found.file && compare(place, found) === 0
      const fault = errors.find(
        (found) =>
          isAt(found, location) ||
          isAt(found, keyLocation) ||
          ((found.message.startsWith(`${from} (`) || found.message.includes('(built by its wire)')) &&
            found.message.includes(` ${to} (`)),
      )
      const [gives, takes] = [typesAt(plan, catalog, from, target), slot?.acceptor.types ?? []]
      const source = sourceOf(plan, from, target)
      const handOff = judged.get(id) ?? {
        from,
        to,
        fromType: describeTypes(gives),
        toType: describeTypes(takes),
        status: fault || source === undefined ? 'broken' : 'checked',
        reason: fault?.message ?? 'it cannot be judged until the errors around it are mended',
      }
      const { status: _status, ...facts } = handOff
      views.set(id, {
        ...facts,
        id,
        mark: markOf(handOff),
        source,
        target,
        gives: keep(gives, 'emits'),
        takes: keep(takes, 'accepts'),
        location,
        hint: fault?.hint,
        path: fault?.path,
        built: typeof wire !== 'string' && (wire.fields || wire.list || wire.drop) ? partsOf(wire, '') : undefined,
      })
    }
  }
  return [...views.values()]
}

/** An item comes from where its list does. */
function sourceOf(plan: Plan, reference: string, stepId: string): string | undefined {
  const [root = '', name = ''] = reference.split('.')
  const { inputs = {}, steps } = plan.data
  if (root === 'inputs') return Object.hasOwn(inputs, name) ? `inputs.${name}` : undefined
  if (root !== 'item') return Object.hasOwn(steps, root) ? root : undefined
  const each = getOwn(steps, stepId)?.each
  const [list] = each ? referencesOf(each) : []
  return list === undefined ? undefined : sourceOf(plan, list, '')
}
