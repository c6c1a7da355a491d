import type { Capacity } from './capacity.js'

/** What starting each costs, and what one turn may: a few milliseconds. */
const WEIGHTS = { transient: 1, stored: 16 } as const
const TURN = 64

/**
 * Starts the runs that arrive in one turn of the event loop together, at its end. They go through each stage side by
 * side and are answered in a row, which costs far less than one at a time: the code is still in the processor's cache.
 * A turn is kept short, since Node accepts only one new connection in each.
 */
export class Batches {
  readonly #waiting: { weight: number; start: () => void }[] = []

  constructor(private readonly capacity: Capacity) {}

  join(kind: keyof typeof WEIGHTS): Promise<void> {
    if (this.#waiting.length === 0) setImmediate(this.#startNext)
    return new Promise((start) => this.#waiting.push({ weight: WEIGHTS[kind], start }))
  }

  readonly #startNext = (): void => {
    // No more than there is room for, so that waiting here never makes a quick call one too many.
    const room = Math.max(1, this.capacity.limit - this.capacity.used)
    let [count, load] = [0, 0]
    for (const { weight, start } of this.#waiting) {
      start()
      load += weight
      if (++count === room || load >= TURN) break
    }
    this.#waiting.splice(0, count)
    if (this.#waiting.length > 0) setImmediate(this.#startNext)
  }
}
