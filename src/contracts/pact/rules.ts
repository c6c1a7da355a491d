import { isJsonObject, type Json, type JsonObject, type PathSegment } from '../../base/index.js'
import { ANY, parsePath, type Step } from './paths.js'
import { settingsOf } from './settings.js'

/** As written, with `match` filled in. */
export type Matcher = JsonObject & { match: string }

export interface RuleList {
  matchers: Matcher[]
  /** Whether one of them is enough. */
  isEither: boolean
}

export interface ChosenRules extends RuleList {
  /** True where they were written for a value that holds this one. */
  isInherited: boolean
}

/** Version 2 lets the other keys imply `match`. */
const IMPLIED = { regex: 'regex', min: 'type', max: 'type', timestamp: 'timestamp', time: 'time', date: 'date' }

const SPELLINGS = new Map(
  Object.entries({
    min: 'type',
    max: 'type',
    'min-type': 'type',
    'max-type': 'type',
    real: 'decimal',
    'array-contains': 'arrayContains',
    'content-type': 'contentType',
    'each-key': 'eachKey',
    'each-value': 'eachValue',
    'not-empty': 'notEmpty',
    'status-code': 'statusCode',
  }),
)

export function readRuleList(written: Json | undefined): RuleList {
  const list = isJsonObject(written) && 'matchers' in written ? written.matchers : written
  const matchers = [list ?? []]
    .flat()
    .filter(isJsonObject)
    .map((matcher) => settingsOf(matcher, ['rules', 'variants', 'status']))
    .map((matcher): Matcher => {
      const implied = Object.entries(IMPLIED).find(([key]) => key in matcher)?.[1]
      const name = String(matcher.match ?? implied ?? 'equality')
      return { ...matcher, match: SPELLINGS.get(name) ?? name }
    })
  return { matchers, isEither: isJsonObject(written) && (written.combine === 'OR' || written.combine === 'or') }
}

const isCalled = (segment: PathSegment | string[] | undefined, name: string): boolean =>
  Array.isArray(segment) ? segment.includes(name) : String(segment) === name

/** The rules of a body, each for a path. */
export class RuleSet {
  constructor(private readonly entries: readonly { steps: readonly Step[]; list: RuleList }[] = []) {}

  /** `onBadPath` is told of each key that is not a path. */
  static read(written: Json | undefined, onBadPath?: (key: string) => void): RuleSet {
    const entries = Object.entries(isJsonObject(written) ? written : {}).flatMap(([key, rules]) => {
      const [steps, list] = [parsePath(key), readRuleList(rules)]
      if (!steps) onBadPath?.(key)
      return steps && list.matchers.length > 0 ? [{ steps, list }] : []
    })
    return new RuleSet(entries)
  }

  /** Rules of the same weight that were there before win. */
  with(steps: readonly Step[], list: RuleList): RuleSet {
    return new RuleSet([...this.entries, { steps, list }])
  }

  /** The closest rules: a longer path wins, and a name counts twice what a star does. A list is one segment's names. */
  at(path: readonly (PathSegment | string[])[]): ChosenRules | undefined {
    let best: ChosenRules | undefined
    let bestWeight = 0
    for (const { steps, list } of this.entries) {
      if (steps.length > path.length) continue
      const weight = steps.reduce(
        (product, step, index) => product * (step === ANY ? 1 : isCalled(path[index], step) ? 2 : 0),
        steps.length + 1,
      )
      if (weight > bestWeight) [best, bestWeight] = [{ ...list, isInherited: steps.length < path.length }, weight]
    }
    return best
  }
}
