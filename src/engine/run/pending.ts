import { Cancellation } from '../effects/environment.js'
import type { Work } from '../effects/perform.js'
import type { Request } from '../scheduler/index.js'

/** A request of the scheduler that has no reply yet. */
export interface Pending {
  request: Request
  /** Whether the run can stop while it is outstanding: a deadline, or a question that nobody here will answer. */
  isPassive: boolean
  /** Until it is answered or aborted. */
  isWanted: boolean
  /** Set while its reply is on its way into the journal. */
  isSettling?: boolean
  abort(reason: Error): void
}

export class Job extends Cancellation implements Pending {
  isPassive = false
  isWanted = true
  startClock: (() => void) | undefined

  constructor(readonly request: Work) {
    super()
  }
}

export class PendingRequests {
  readonly #byKey = new Map<string, Pending>()
  #active = 0

  get size(): number {
    return this.#byKey.size
  }

  /** Whether all that are left are passive, so that the run can stop. */
  get isIdle(): boolean {
    return this.#active === 0
  }

  get(key: string): Pending | undefined {
    return this.#byKey.get(key)
  }

  list(): Pending[] {
    return [...this.#byKey.values()]
  }

  add(pending: Pending): Pending {
    this.#byKey.set(pending.request.key, pending)
    if (!pending.isPassive) this.#active++
    return pending
  }

  take(key: string): Pending | undefined {
    const pending = this.#byKey.get(key)
    if (!pending) return undefined
    this.#byKey.delete(key)
    pending.isWanted = false
    if (!pending.isPassive) this.#active--
    return pending
  }

  /** The run must not stop as waiting while an answer is being written. */
  markSettling(pending: Pending): void {
    if (pending.isPassive) this.#active++
    Object.assign(pending, { isPassive: false, isSettling: true })
  }

  abortAll(reason: Error): void {
    const all = this.list()
    this.#byKey.clear()
    for (const each of all) each.isWanted = false
    for (const each of all) each.abort(reason)
  }
}
