import type { Capability } from '../capability.js'
import type { DiscoverySettings } from '../settings.js'

/** What is on record about an agent's work. */
export interface Tally {
  runs: number
  successes: number
  /** Tokens, over the `metered` runs that reported any. */
  tokens: number
  metered: number
}

export interface Standing {
  runs: number
  successes: number
  success_rate: number
  efficiency: number
  /** The two together, from 0 to 1. */
  quality: number
}

/** An agent with no record counts as a good one, and a short record moves it only so far. */
export const PRESUMED_SUCCESS = 0.9
const PRESUMED_RUNS = 2

export const emptyTally = (): Tally => ({ runs: 0, successes: 0, tokens: 0, metered: 0 })

export function addTally(total: Tally, more: Tally): Tally {
  for (const key of ['runs', 'successes', 'tokens', 'metered'] as const) total[key] += more[key]
  return total
}

/** Efficiency is 1 up to the tokens that the median agent spends on a run, and falls in proportion past that. */
export function standingsOf(
  agents: readonly Capability[],
  tallies: readonly Tally[],
  weights: DiscoverySettings['quality_weighting'],
): Standing[] {
  const costs = Float64Array.from(
    tallies.filter(({ tokens }) => tokens > 0),
    ({ tokens, metered }) => tokens / metered,
  ).sort()
  const benchmark = costs[(costs.length - 1) >> 1] ?? 0
  return agents.map(({ quality_metrics }, index) => {
    const { runs, successes, tokens, metered } = tallies[index] ?? emptyTally()
    const { success_rate: claimed, efficiency: claimedEfficiency, ...others } = quality_metrics
    const presumed = meanScore([claimed]) ?? meanScore(Object.values(others)) ?? PRESUMED_SUCCESS
    const success_rate = (successes + PRESUMED_RUNS * presumed) / (runs + PRESUMED_RUNS)
    const thrift = tokens > 0 ? Math.min(1, (benchmark * metered) / tokens) : (meanScore([claimedEfficiency]) ?? 1)
    // Work that fails is wasted, so failing cheaply is not efficient.
    const efficiency = success_rate < presumed ? (thrift * success_rate) / presumed : thrift
    const share = weights.success_rate + weights.efficiency
    const quality = share
      ? (weights.success_rate * success_rate + weights.efficiency * efficiency) / share
      : success_rate
    return { runs, successes, success_rate, efficiency, quality }
  })
}

function meanScore(values: readonly (number | undefined)[]): number | undefined {
  const scores = values.flatMap((value) => (value !== undefined && value >= 0 && value <= 1 ? [value] : []))
  return scores.length > 0 ? scores.reduce((sum, score) => sum + score) / scores.length : undefined
}
