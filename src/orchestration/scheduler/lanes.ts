import type { Fiber, Fibers, Routine } from './fibers.js'

/** Bounds how many items of one map are at work. */
export class Lanes {
  #free: number
  #waiting: (Fiber | undefined)[] = []

  constructor(
    private readonly fibers: Fibers,
    concurrency: number,
  ) {
    this.#free = concurrency
  }

  /** Where there is no free lane, the current fiber is woken once there may be one. */
  tryToTake(): boolean {
    const isFree = this.#free > 0
    if (isFree) this.#free--
    else this.#waiting.push(this.fibers.current)
    return isFree
  }

  give(): void {
    this.#free++
    if (this.#waiting.length === 0) return
    for (const fiber of this.#waiting) this.fibers.wake(fiber)
    this.#waiting = []
  }
}

/** One item's hold on a lane. It lets go while a person decides, so that other items do not wait for them too. */
export class Seat {
  #isHeld = true

  constructor(
    private readonly lanes: Lanes,
    private readonly outer: Seat | undefined,
  ) {}

  release(): void {
    if (this.#isHeld) this.lanes.give()
    this.#isHeld = false
  }

  stepAside(): void {
    this.release()
    this.outer?.stepAside()
  }

  *stepBack(): Routine<void> {
    if (this.outer) yield* this.outer.stepBack()
    if (this.#isHeld) return
    while (!this.lanes.tryToTake()) yield undefined
    // Another branch of the same item may have come back meanwhile.
    if (this.#isHeld) this.lanes.give()
    this.#isHeld = true
  }
}
