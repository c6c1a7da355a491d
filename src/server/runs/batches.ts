import type { Capacity } from './capacity.js'

const LARGEST = 64

/**
 * Starts the calls that arrive in one turn of the event loop together, at its end. They go through each stage side by
 * side and are answered in a row, which costs far less than one at a time: the code is still in the processor's cache.
 */
export class Batches {
  readonly #waiting: (() => void)[] = []

  constructor(private readonly capacity: Capacity) {}

  join(): Promise<void> {
    if (this.#waiting.length === 0) setImmediate(this.#startNext)
    return new Promise((start) => this.#waiting.push(start))
  }

  readonly #startNext = (): void => {
    // No more than there is room for, so that waiting here never makes a quick call one too many.
    const room = this.capacity.limit - this.capacity.used
    for (const start of this.#waiting.splice(0, room > 0 ? Math.min(room, LARGEST) : LARGEST)) start()
    if (this.#waiting.length > 0) setImmediate(this.#startNext)
  }
}
