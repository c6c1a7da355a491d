import { getOwn, groupBy, type Json, setOwn, toPointer, valueAt } from '../../base/index.js'
import { shortfallOf } from '../../define/index.js'
import { totalOf } from '../../engine/index.js'
import { Comparer, type FieldResult, type Rule } from '../cases/compare.js'
import { labelsOf, type Slots } from '../cases/labels.js'
import { type EvalCase, identityOf } from '../cases/read.js'
import type { Answer, CaseVerdict } from '../formats.js'
import { type Share, shareOf } from '../statistics/binomial.js'
import { causeKeyOf, causesInInputs, causesOf } from './causes.js'
import { contentsOf, costOf, type Runner } from './runner.js'

export interface WrongField {
  field: string
  expected?: Json
  got?: Json
  evidence?: unknown
  /** Where it went wrong, and how. */
  step?: string
  cause?: string
}

export interface CaseResult extends CaseVerdict {
  wrong: WrongField[]
  /** Why its run gave no whole answer, or how it missed the case's `error` or `quality`. */
  problem?: string
  /** The lowest of its outputs'. Unset where one is unscored. */
  confidence?: number
  milliseconds: number
}

export interface Measures {
  cases: number
  correct: Share
  fields: Record<string, Share & { cases: number; precision?: number; recall?: number }>
  /** What the answers cost when they were made. */
  costUsd: number
  /** The median time of a case. */
  milliseconds: number
}

export type Measured = Measures & { results: CaseResult[] }

export const shareOfCorrect = (results: readonly { correct: boolean }[]): Share =>
  shareOf(results.filter(({ correct }) => correct).length, results.length)

export async function measureCases(
  runner: Runner,
  target: string,
  cases: EvalCase[],
  slots: Slots,
  rules: Map<string, Rule>,
): Promise<Measured> {
  const comparer = new Comparer(slots, rules, false)
  const byTypeAlone = new Comparer(slots, new Map(), false)
  const judged = await runner.meter.map(cases, async (each) => {
    const labels = await labelsOf(each, slots)
    const compare = (given: Answer, by = comparer): Promise<FieldResult[]> =>
      by.compare(
        labels,
        contentsOf(given),
        Object.keys(labels).map((name) => [name]),
      )
    const answer = await runner.answer(target, each, async (fresh, result) =>
      // A judge is not asked before the answer is stored, since its failure would lose that.
      causesOf(
        (await compare(fresh, byTypeAlone)).filter(({ correct }) => !correct),
        result,
      ),
    )
    const fields = (await compare(answer)).map((field) => ({
      ...field,
      correct: field.correct && answer.status !== 'failed',
    }))
    const unexplained = fields.filter((field) => !field.correct && !getOwn(answer.causes, causeKeyOf(field)))
    if (unexplained.length > 0) Object.assign(answer.causes, await causesInInputs(unexplained, answer, each, runner))
    return { answer, fields, result: resultOfCase(each, answer, fields) }
  })
  const results = judged.map(({ result }) => result)
  const fields: Measures['fields'] = {}
  for (const [name, own] of groupBy(
    judged.flatMap((each) => each.fields),
    ({ field }) => field,
  )) {
    const sum = (key: 'matched' | 'expected' | 'got'): number =>
      own.reduce((total, { items }) => total + (items?.[key] ?? 0), 0)
    const matchedOf = (total: number): number => (total === 0 ? 1 : sum('matched') / total)
    const lists = own.some(({ items }) => items) && {
      precision: matchedOf(sum('got')),
      recall: matchedOf(sum('expected')),
    }
    setOwn(fields, name, { ...shareOfCorrect(own), cases: own.length, ...lists })
  }
  const times = results.map(({ milliseconds }) => milliseconds).sort((a, b) => a - b)
  const { costUsd } = totalOf(judged.map(({ answer }) => ({ costUsd: costOf(answer) })))
  return {
    cases: results.length,
    correct: shareOfCorrect(results),
    fields,
    costUsd,
    milliseconds: times[times.length >> 1] ?? 0,
    results,
  }
}

function resultOfCase(given: EvalCase, answer: Answer, fields: FieldResult[]): CaseResult {
  const wrong = fields
    .filter(({ correct }) => !correct)
    .map((each): WrongField => {
      const { field, expected, got } = each
      const [name = '', ...path] = field.split('/')
      const output = getOwn(answer.outputs, name)
      const step = output?.step ?? answer.problem?.step
      return {
        field,
        expected,
        got,
        evidence: valueAt(output?.evidence, [toPointer(path)]),
        step,
        ...getOwn(answer.causes, causeKeyOf(each)),
      }
    })
  const problem = problemOf(given, answer, wrong.length > 0)
  return {
    id: identityOf(given),
    name: given.name,
    correct: wrong.length === 0 && !problem,
    wrong,
    problem,
    confidence: confidenceOf(answer),
    milliseconds: answer.milliseconds,
  }
}

function confidenceOf({ outputs }: Answer): number | undefined {
  const qualities = Object.values(outputs).map(({ quality }) => quality)
  const scores = qualities.flatMap((quality) => quality?.confidence ?? [])
  return scores.length === 0 || qualities.some((quality) => quality?.unscored) ? undefined : Math.min(...scores)
}

function problemOf(
  { error, quality, rejected }: EvalCase,
  { status, problem, outputs }: Answer,
  hasWrongField: boolean,
): string | undefined {
  if (error !== undefined)
    return status === 'failed' && `${problem?.code} ${problem?.message}`.includes(error)
      ? undefined
      : `It was to fail with "${error}".`
  if (problem && (status === 'failed' || hasWrongField)) return problem.message
  if (rejected) return 'Its reviewer rejected it, and gave no right value.'
  for (const [name, output] of Object.entries(outputs)) {
    const shortfall = quality && shortfallOf(output.quality, quality)
    if (shortfall) return `"${name}" ${shortfall}.`
  }
  return undefined
}
