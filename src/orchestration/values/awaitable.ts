import { isRecord } from '../../base/index.js'

export type Awaitable<Value> = Value | Promise<Value>

/** Not `instanceof`: an application may replace the global `Promise`, and an agent's may be a library's or another realm's. */
export function isPending<Value>(value: Awaitable<Value>): value is Promise<Value> {
  return isRecord(value) && typeof value.then === 'function'
}

/**
 * `then` that stays synchronous where it can. Local stores answer at once, and a promise costs more than they do.
 * The paths that every call takes ask `isPending` themselves, which spares them a closure too.
 */
export function after<Value, Result>(
  value: Awaitable<Value>,
  next: (value: Value) => Awaitable<Result>,
): Awaitable<Result> {
  return isPending(value) ? value.then(next) : next(value)
}

/** Works on one item after another, and stays synchronous until one of them has to wait. */
export function eachInTurn<Item>(items: IterableIterator<Item>, work: (item: Item) => unknown): Awaitable<void> {
  // Leaving the loop does not close an array's or a map's iterator, so the rest can be taken up later.
  for (const item of items) {
    const done = work(item)
    if (isPending(done)) return finishInTurn(done, items, work)
  }
}

async function finishInTurn<Item>(
  first: Promise<unknown>,
  rest: Iterable<Item>,
  work: (item: Item) => unknown,
): Promise<void> {
  await first
  for (const item of rest) {
    const done = work(item)
    if (isPending(done)) await done
  }
}

/** `map`, one item after another, that waits only for the items that need it. */
export async function mapInTurn<Item, Result>(
  items: readonly Item[],
  work: (item: Item) => Awaitable<Result>,
): Promise<Result[]> {
  const results: Result[] = []
  for (const item of items) {
    const result = work(item)
    results.push(isPending(result) ? await result : result)
  }
  return results
}
