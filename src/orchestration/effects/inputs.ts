import { getOwn, SlotwiseError } from '../../base/index.js'
import type { PlannedSlot } from '../../pipeline/index.js'
import { shortfallOf } from '../../runtime/index.js'
import type { Pointer, Pointers } from '../scheduler/index.js'
import { type Awaitable, isPending } from '../values/awaitable.js'
import { Delivery } from '../values/deliver.js'
import { type Held, holdConstant } from '../values/held.js'
import type { Report, ValueTable } from '../values/value-table.js'

/** Carries values into slots, and holds each to its slot's own bar. `owner` goes before a slot's name in messages. */
export function deliverAll(
  values: ValueTable,
  slots: ReadonlyMap<string, PlannedSlot>,
  pointers: Pointers,
  owner: string,
  report: Report,
  isPartial = false,
): Awaitable<Map<string, Held>> {
  const handOver = { values, pointers, owner, report, isPartial, delivered: new Map<string, Held>() }
  return deliverEach(slots.values(), handOver)
}

interface HandOver {
  values: ValueTable
  pointers: Pointers
  owner: string
  report: Report
  isPartial: boolean
  delivered: Map<string, Held>
}

function deliverEach(slots: IterableIterator<PlannedSlot>, handOver: HandOver): Awaitable<Map<string, Held>> {
  const { values, pointers, owner, report } = handOver
  for (const slot of slots) {
    const candidates = getOwn(pointers, slot.name)
    const wired = candidates && new Delivery(values, owner + slot.name, report).into(slot, candidates)
    if (isPending(wired))
      return wired.then((held) => fill(slot, held, handOver)).then(() => deliverEach(slots, handOver))
    fill(slot, wired, handOver)
  }
  return handOver.delivered
}

function fill(slot: PlannedSlot, wired: Held | undefined, { pointers, owner, isPartial, delivered }: HandOver): void {
  const held = wired ?? (slot.constant && holdConstant(slot.constant, owner + slot.name))
  if (held) delivered.set(slot.name, usable(held, slot, owner))
  else if (slot.required && !isPartial) throw missing(owner + slot.name, getOwn(pointers, slot.name))
}

function usable(held: Held, slot: PlannedSlot, owner: string): Held {
  const { fault, quality, scoredBy, id } = held.origin
  if (fault) throw new SlotwiseError(fault.code, fault.message, fault)
  const shortfall = slot.quality && !held.isConstant && shortfallOf(quality, slot.quality, scoredBy)
  if (shortfall) throw new SlotwiseError('quality/below-threshold', `${id} ${shortfall} by ${owner}${slot.name}.`)
  return held
}

function missing(subject: string, candidates: readonly Pointer[] | undefined): SlotwiseError {
  const places = candidates?.map(({ value, path }) => [value, ...path].join('.')).join(' or ')
  const why = places ? `${places} is not there` : 'nothing gave it a value'
  return new SlotwiseError('value/missing', `${subject} is required, and ${why}.`)
}
