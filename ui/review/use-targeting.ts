// The field that a reviewer is at: what it lights on the page, and how chosen words fill it.
import { useEffect, useRef, useState } from 'react'
import type { ItemValue, Json, JsonObject, Place } from '#api'
import { own } from '../json'
import type { Mark } from './document/viewer'
import { toneOfSupport } from './doubts'
import { type Draft, isSame, valueAt } from './draft'
import { kindOfField, readingsOf } from './fill'

export interface Target {
  key: string
  /** Of its control. */
  id: string
  label: string
  schema: JsonObject
  value: ItemValue
  path: string
  origin: string
}

/** Words that did not give just one value. */
interface Offer {
  text: string
  readings: Json[]
  place: Place
}

export interface Targeting {
  target?: Target
  lit?: Mark
  /** Which of its places is lit. */
  turn: number
  offer?: Offer
  choose(target: Target): void
  nextPlace(): void
  pick(place: Place): Promise<void>
  accept(reading: Json): void
  /** Where a field's value was chosen, as long as it still has that value. */
  pickedFor(key: string, content: Json | undefined): Place | undefined
  refocus(): void
}

export function useTargeting(draft: Draft, threshold: number): Targeting {
  const [state, setState] = useState<{ target: Target; turn: number; offer?: Offer }>()
  const [picks, setPicks] = useState<ReadonlyMap<string, { place: Place; reading: Json }>>(new Map())
  // Reading words takes a request, in which time more may be typed.
  const latest = useRef(draft)
  useEffect(() => {
    latest.current = draft
  })
  const { target, turn = 0, offer } = state ?? {}
  useEffect(() => {
    if (offer) document.querySelector<HTMLElement>('.offer button')?.focus()
  }, [offer])

  const refocus = (): void => document.getElementById(target?.id ?? '')?.focus()
  const pickedFor: Targeting['pickedFor'] = (key, content) =>
    isSame(picks.get(key)?.reading, content) ? picks.get(key)?.place : undefined
  const fill = ({ key, value, path }: Target, place: Place, reading: Json): void => {
    latest.current.set(value, path, reading)
    setPicks((before) => new Map(before).set(key, { place, reading }))
    setState((now) => now && { ...now, offer: undefined })
  }
  const litOf = ({ key, value, path, origin }: Target): Mark | undefined => {
    const picked = pickedFor(key, valueAt(draft.contentOf(value), path))
    const support = own(value.evidence, origin)
    const place = offer?.place ?? picked ?? support?.sources[turn % support.sources.length]
    return place && { key, place, tone: offer || picked ? 'accent' : toneOfSupport(support, threshold) }
  }

  return {
    target,
    turn,
    offer,
    lit: target && litOf(target),
    pickedFor,
    refocus,
    choose: (next) =>
      setState((now) => (now?.target.key === next.key ? { ...now, target: next } : { target: next, turn: 0 })),
    nextPlace: () => setState((now) => now && { ...now, turn: now.turn + 1 }),
    accept(reading) {
      refocus()
      if (target && offer) fill(target, offer.place, reading)
    },
    async pick(place) {
      // Its row may have been removed since it had the focus.
      if (!target || !document.getElementById(target.id)) return
      refocus()
      const tell = (text: string, readings: Json[] = []): void =>
        setState((now) => (now?.target.key === target.key ? { ...now, offer: { text, readings, place } } : now))
      try {
        const readings = await readingsOf(place, target.schema)
        const [only, another] = readings
        if (only === undefined) tell(`“${place.quote}” is not ${kindOfField(target.schema)}.`)
        else if (another === undefined) fill(target, place, only)
        else tell('Which is meant?', readings)
      } catch (thrown) {
        tell(thrown instanceof Error ? thrown.message : 'The words could not be read.')
      }
    },
  }
}
