let collator: Intl.Collator | undefined

/** As people count: `T-2` before `T-10`. */
export function inNaturalOrder(a: string, b: string): number {
  // Made on first use, since it loads the locale's tables.
  collator ??= new Intl.Collator('en', { numeric: true })
  return collator.compare(a, b)
}

/** The same on every machine, for what is stored or hashed. */
export function inCodeOrder(a: string, b: string): number {
  return a < b ? -1 : Number(a > b)
}

export function appendTo<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  const list = lists.get(key)
  if (list) list.push(item)
  else lists.set(key, [item])
}

/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>()
  for (const item of items) appendTo(groups, keyOf(item), item)
  return groups
}

const AT_ONCE = 32

/** Does `work` for each item, a few at a time, and gives the results in order. */
export async function mapBounded<Item, Result>(
  items: readonly Item[],
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = []
  const rest = items.entries()
  const worker = async (): Promise<void> => {
    for (const [index, item] of rest) results[index] = await work(item)
  }
  await Promise.all(Array.from({ length: Math.min(AT_ONCE, items.length) }, worker))
  return results
}

/** Binary search, for a test that holds from some item on. */
export function firstIndex<Item>(items: readonly Item[], holds: (item: Item) => boolean): number {
  let [low, high] = [0, items.length]
  while (low < high) {
    const middle = (low + high) >>> 1
    const item = items[middle]
    if (item !== undefined && holds(item)) high = middle
    else low = middle + 1
  }
  return low
}
