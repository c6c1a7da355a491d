/** Agents that never really wait would otherwise starve timers, signals and other runs. */
const BREATHE_AFTER_MS = 20
const STARTS_A_TURN = 16

/**
 * Starts work in order, a little at a time: some on each turn of the event loop, and one more whenever one ends.
 * Slow work still all runs side by side, while quick work is over before the rest has taken up memory.
 */
export class Pacer<Work> {
  #queue: (Work | undefined)[] = []
  #next = 0
  #allowance = STARTS_A_TURN
  #turnBegan = performance.now()
  #isTurnAwaited = false

  constructor(private readonly start: (work: Work) => void) {}

  add(work: Work): void {
    this.#queue.push(work)
    this.#pump()
  }

  ended(): void {
    if (this.#allowance < STARTS_A_TURN) this.#allowance++
    this.#pump()
  }

  clear(): void {
    this.#queue.length = 0
    this.#next = 0
  }

  #pump(): void {
    if (this.#next === this.#queue.length) return
    const mayGoOn = performance.now() - this.#turnBegan < BREATHE_AFTER_MS
    while (mayGoOn && this.#allowance > 0 && this.#next < this.#queue.length) {
      this.#allowance--
      const work = this.#queue[this.#next]
      this.#queue[this.#next++] = undefined
      if (work) this.start(work)
    }
    if (this.#next === this.#queue.length) this.clear()
    else if (!this.#isTurnAwaited) {
      this.#isTurnAwaited = true
      setImmediate(this.#beginTurn)
    }
  }

  readonly #beginTurn = (): void => {
    this.#isTurnAwaited = false
    this.#turnBegan = performance.now()
    this.#allowance = STARTS_A_TURN
    if (this.#next > this.#queue.length / 2) {
      this.#queue = this.#queue.slice(this.#next)
      this.#next = 0
    }
    this.#pump()
  }
}
