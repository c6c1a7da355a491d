import { SlotwiseError } from '../../base/index.js'
import type { PlannedSlot } from '../../pipeline/index.js'
import { shortfallOf } from '../../runtime/index.js'
import type { Pointer, Pointers } from '../scheduler/index.js'
import { type Awaitable, after, eachInTurn } from '../values/awaitable.js'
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
  const delivered = new Map<string, Held>()
  const done = eachInTurn(slots.values(), (slot) => {
    const subject = owner + slot.name
    const candidates = Object.hasOwn(pointers, slot.name) ? pointers[slot.name] : undefined
    return after(candidates && new Delivery(values, subject, report).into(slot, candidates), (wired) => {
      const held = wired ?? (slot.constant && holdConstant(slot.constant, subject))
      if (held) delivered.set(slot.name, usable(held, slot, subject))
      else if (slot.required && !isPartial) throw missing(subject, candidates)
    })
  })
  return after(done, () => delivered)
}

function usable(held: Held, slot: PlannedSlot, subject: string): Held {
  const { fault, quality, scoredBy, id } = held.origin
  if (fault) throw new SlotwiseError(fault.code, fault.message, fault)
  const shortfall = slot.quality && !held.isConstant && shortfallOf(quality, slot.quality, scoredBy)
  if (shortfall) throw new SlotwiseError('quality/below-threshold', `${id} ${shortfall} by ${subject}.`)
  return held
}

function missing(subject: string, candidates: readonly Pointer[] | undefined): SlotwiseError {
  const places = candidates?.map(({ value, path }) => [value, ...path].join('.')).join(' or ')
  const why = places ? `${places} is not there` : 'nothing gave it a value'
  return new SlotwiseError('value/missing', `${subject} is required, and ${why}.`)
}
