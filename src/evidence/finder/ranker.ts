// A log-linear model over a field's candidates and the answer "none of these".
import { type Features, NONE } from './features.js'

export type Weights = Map<string, number>

/** One example: its candidates, and which of them are right. Where none is, "none of these" is. */
export interface Lesson {
  features: Features[]
  isRight: boolean[]
}

const ROUNDS = 15
const STEP = 0.25
/** Pulls each weight back to its prior, so that a word seen once decides nothing. */
const PULL = 0.5

/** The probability of each candidate, and last that of none. */
export function probabilitiesOf(weights: Weights, candidates: readonly Features[]): number[] {
  const scores = candidates.map((features) =>
    features.reduce((sum, [name, value]) => sum + (weights.get(name) ?? 0) * value, 0),
  )
  scores.push(weights.get(NONE) ?? 0)
  const top = scores.reduce((a, b) => Math.max(a, b))
  const odds = scores.map((score) => Math.exp(score - top))
  const total = odds.reduce((a, b) => a + b)
  return odds.map((each) => each / total)
}

/** AdaGrad on the likelihood of the right answers. The same lessons always give the same weights. */
export function train(prior: Weights, lessons: readonly Lesson[]): Weights {
  const weights = new Map(prior)
  const squares = new Map<string, number>()
  // A weight is pulled only in lessons that have its feature, so a rare one is pulled the harder there.
  const counts = new Map<string, number>()
  for (const { features } of lessons)
    for (const name of new Set([NONE, ...features.flat().map(([name]) => name)]))
      counts.set(name, (counts.get(name) ?? 0) + 1)
  for (let round = 0; round < ROUNDS; round++)
    for (const lesson of lessons)
      for (const [name, slope] of gradientOf(weights, lesson)) {
        const weight = weights.get(name) ?? 0
        const pulled = slope - (PULL * (weight - (prior.get(name) ?? 0))) / (counts.get(name) ?? 1)
        const square = (squares.get(name) ?? 0.1) + pulled ** 2
        squares.set(name, square)
        weights.set(name, weight + (STEP * pulled) / Math.sqrt(square))
      }
  return weights
}

function gradientOf(weights: Weights, { features, isRight }: Lesson): Weights {
  const right = [...isRight, !isRight.includes(true)]
  const probabilities = probabilitiesOf(weights, features)
  const share = probabilities.reduce((sum, each, index) => sum + (right[index] ? each : 0), Number.MIN_VALUE)
  const gradient: Weights = new Map()
  for (const [index, probability] of probabilities.entries()) {
    const error = (right[index] ? probability / share : 0) - probability
    if (Math.abs(error) < 1e-3) continue
    for (const [name, value] of features[index] ?? [[NONE, 1] as const])
      gradient.set(name, (gradient.get(name) ?? 0) + error * value)
  }
  return gradient
}
