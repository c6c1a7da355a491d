import { surroundingsOf } from '../labels/surroundings.js'
import { numbersIn } from '../match/numbers.js'
import { oncePer, type Source } from '../source.js'

// What the other amounts of a bill say of one of them.

/** Sums are looked for only among as many amounts as one bill has. */
const MOST_AMOUNTS = 80
/** In cents: the most by which cash is rounded. */
const ROUNDING = 5

/** All in cents. */
interface Amounts {
  /** The largest first. */
  all: number[]
  /** What was paid, less the change. */
  settled: number[]
}

const centsOf = (value: number): number => Math.round(value * 100)

export const amountsIn = oncePer((source: Source): Amounts => {
  const mentions = numbersIn(source).filter(({ decimals, isPercent }) => decimals === 2 && !isPercent)
  const all = [...new Set(mentions.map(({ value }) => centsOf(value)).filter((cents) => cents > 0))]
    .sort((a, b) => b - a)
    .slice(0, MOST_AMOUNTS)
  const last = mentions.slice(-MOST_AMOUNTS).map((mention) => {
    const { before, isBeyondValue } = surroundingsOf(source, mention)
    return { cents: Math.abs(centsOf(mention.value)), label: isBeyondValue ? undefined : before }
  })
  // The change stands right after what was paid, whatever that is called.
  const settled = last.flatMap(({ cents, label }, index) =>
    label?.has('change') ? (last[index - 1]?.cents ?? 0) - cents : [],
  )
  return { all, settled: settled.filter((cents) => cents > 0) }
})

export function amountTraits(value: number, { all, settled }: Amounts): (string | false)[] {
  const cents = centsOf(value)
  const size = all.indexOf(cents)
  if (size < 0) return [value < 0 && 'negative', value === 0 && 'zero']
  const others = all.filter((other) => other !== cents)
  const isRound = cents % ROUNDING === 0
  return [
    `size:${Math.min(size, 4)}`,
    isRound ? 'round' : 'exact',
    others.some((other) => others.includes(cents - other)) && 'sum',
    others.some((other) => others.includes(cents + other)) && 'addend',
    others.some((other) => Math.abs(other - cents) < ROUNDING) && `nearly-twice:${isRound ? 'round' : 'exact'}`,
    settled.length > 0 && (settled.includes(cents) ? 'settled' : 'not-settled'),
  ]
}
