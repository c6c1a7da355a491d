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

/** Either way on from some work, whether it throws or rejects. What `next` throws is not recovered from. */
export function attempt<Value, Result>(
  work: () => Awaitable<Value>,
  next: (value: Value) => Awaitable<Result>,
  recover: (thrown: unknown) => Awaitable<Result>,
): Awaitable<Result> {
  let value: Awaitable<Value>
  try {
    value = work()
  } catch (thrown) {
    return recover(thrown)
  }
  return isPending(value) ? value.then(next, recover) : next(value)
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
export function mapInTurn<Item, Result>(
  items: readonly Item[],
  work: (item: Item) => Awaitable<Result>,
): Awaitable<Result[]> {
  const results: Result[] = []
  for (const item of items) {
    const result = work(item)
    if (isPending(result)) return finishMap(result, items.slice(results.length + 1), work, results)
    results.push(result)
  }
  return results
}

async function finishMap<Item, Result>(
  first: Promise<Result>,
  rest: readonly Item[],
  work: (item: Item) => Awaitable<Result>,
  results: Result[],
): Promise<Result[]> {
  results.push(await first)
  for (const item of rest) {
    const result = work(item)
    results.push(isPending(result) ? await result : result)
  }
  return results
}
