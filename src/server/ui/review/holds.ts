import type { ItemKey } from './api.js'

/** A browser lets a tab that is out of sight speak only once a minute. */
const LEASE_MS = 90_000

interface Hold extends ItemKey {
  by: string
  until: number
}

/** Which tab has which item open. It only advises: of two answers, the engine takes the first. */
export class Holds {
  /** By tab, in the order in which they came to their items. */
  readonly #holds = new Map<string, Hold>()

  take(tab: string, { runId, step }: ItemKey, by = ''): void {
    for (const [other, { until }] of this.#holds) if (until < Date.now()) this.#holds.delete(other)
    const held = this.#holds.get(tab)
    if (held?.runId !== runId || held.step !== step) this.#holds.delete(tab)
    this.#holds.set(tab, { runId, step, by, until: Date.now() + LEASE_MS })
  }

  /** A tab that has gone on to another item keeps that one. */
  release(tab: string, { runId, step }: ItemKey): void {
    const held = this.#holds.get(tab)
    if (held?.runId === runId && held.step === step) this.#holds.delete(tab)
  }

  /** The name of whoever came first, unless that was this tab. */
  takenBy({ runId, step }: ItemKey, tab: string | undefined): string | undefined {
    for (const [other, hold] of this.#holds)
      if (hold.runId === runId && hold.step === step && hold.until >= Date.now())
        return other === tab ? undefined : hold.by
    return undefined
  }
}
