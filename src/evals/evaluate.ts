import { type Diagnostic, errorDiagnostic, type Json, SlotwiseError, setOwn } from '../base/index.js'
import { newRunId, timestamp } from '../engine/index.js'
import type { RunStore } from '../stores/index.js'
import { assertCasesFit } from './cases/labels.js'
import { readCases } from './cases/read.js'
import { rulesOf } from './cases/rules.js'
import { evalFiles, readEval } from './definition.js'
import type { CaseVerdict, EvalRun } from './formats.js'
import { evalRunIdsIn, readEvalRun } from './history.js'
import type { EvalHost } from './host.js'
import { type CaseResult, type Measured, type Measures, measureCases, shareOfCorrect } from './running/measure.js'
import type { RunnerOptions } from './running/meter.js'
import { Meter } from './running/meter.js'
import { Runner } from './running/runner.js'
import { pairedPValue, type Share } from './statistics/binomial.js'

const WORST_CASES = 10
const SIGNIFICANCE = 0.05

export interface EvalOptions extends RunnerOptions {
  /** An earlier eval run, `last`, or a git revision. */
  against?: string
  /** The share of right cases below which `ok` is false. */
  min?: number
}

export interface Comparison {
  mended: string[]
  broken: string[]
  /** How many cases both have. */
  compared: number
  pValue: number
  /** Whether the difference is more than chance. */
  significant: boolean
}

export interface EvalResult extends Measures {
  ok: boolean
  evalRunId: string
  eval: string
  target: string
  /** What this eval run spent, and how many runs it started. The rest was reused. */
  spentUsd: number
  runs: number
  worst: CaseResult[]
  results: CaseResult[]
  against?: Comparison & { name: string; correct: Share }
  variants: Record<string, Measures & Comparison>
  diagnostics: Diagnostic[]
}

export async function evaluate(host: EvalHost, id: string, options: EvalOptions = {}): Promise<EvalResult> {
  const { min, against } = options
  if (min !== undefined && !(min >= 0 && min <= 1))
    throw new SlotwiseError('usage/option', '"min" is a share, from 0 to 1.')
  const definition = readEval(host.root, id)
  const meter = new Meter(options)
  const runner = new Runner(host, meter)
  const cases = readCases(definition.casesPath, host.root)
  if (cases.length === 0) throw new SlotwiseError('eval/invalid', `The eval ${definition.id} has no cases.`)
  const plan = runner.plan(definition.target, definition.params ?? cases[0]?.params)
  await assertCasesFit(cases, plan)
  const rules = await rulesOf(host, definition, plan, runner)
  const measure = (
    own: Runner,
    { target = definition.target, params }: { target?: string; params?: Json },
  ): Promise<Measured> =>
    measureCases(
      own,
      target,
      cases.map((each) => ({ ...each, params: params ?? each.params ?? definition.params })),
      plan,
      rules,
    )

  // All that can be refused is refused before anything is spent.
  const planned = Object.entries(definition.variants).map(
    ([name, { target = definition.target, params, agent = target, ...settings }]) => {
      const own = new Runner(host, meter, Object.keys(settings).length > 0 ? [host.reconfigure(agent, settings)] : [])
      own.plan(target, params ?? definition.params ?? cases[0]?.params)
      return { name, own, target, params }
    },
  )
  const earlier =
    against === undefined
      ? undefined
      : ((await storedResults(host.store(), definition.id, against)) ??
        (await host.atRevision(against, async (then) => {
          const { target, params } = evalFiles(then.root).has(definition.id)
            ? readEval(then.root, definition.id)
            : definition
          return (await measure(new Runner({ ...then, store: host.store }, meter), { target, params })).results
        })))

  const { results, ...measures } = await measure(runner, {})
  const variants: EvalResult['variants'] = {}
  const totals: NonNullable<EvalRun['report']>['variants'] = {}
  for (const { name, own, ...variant } of planned) {
    const { results: theirs, ...rest } = await measure(own, variant)
    setOwn(variants, name, { ...rest, ...comparisonOf(results, theirs) })
    setOwn(totals, name, { ...rest, target: variant.target })
  }

  const evalRunId = newRunId()
  const report = {
    ...measures,
    target: definition.target,
    at: timestamp(),
    variants: totals,
    stopped: meter.stop?.message,
  }
  const stored: EvalRun = { formatVersion: 1, evalRunId, eval: definition.id, report, results }
  await host.store().put(`evals/runs/${evalRunId}.json`, Buffer.from(JSON.stringify(stored)))
  const diagnostics = meter.stop
    ? [errorDiagnostic(meter.stop.code, meter.stop.message, { hint: meter.stop.hint })]
    : []
  if (min !== undefined && measures.correct.share < min)
    diagnostics.push(
      errorDiagnostic(
        'eval/below-minimum',
        `${percent(measures.correct.share)} of the cases are right, and ${percent(min)} must be.`,
      ),
    )
  return {
    ok: diagnostics.length === 0,
    evalRunId,
    eval: definition.id,
    target: definition.target,
    ...measures,
    spentUsd: meter.spent.costUsd,
    runs: meter.runs,
    worst: results
      .filter(({ correct }) => !correct)
      .sort((a, b) => b.wrong.length - a.wrong.length)
      .slice(0, WORST_CASES),
    results,
    against: earlier && { name: against ?? '', correct: shareOfCorrect(earlier), ...comparisonOf(earlier, results) },
    variants,
    diagnostics,
  }
}

export const percent = (share: number): string => `${Number((share * 100).toFixed(1))}%`

/** Repeated cases count once, since they are no further evidence. */
export function comparisonOf(before: readonly CaseVerdict[], after: readonly CaseVerdict[]): Comparison {
  const was = new Map(before.map(({ id, correct }) => [id, correct]))
  const shared = [...new Map(after.map((each) => [each.id, each])).values()].filter(({ id }) => was.has(id))
  const became = (right: boolean): string[] =>
    shared.filter(({ id, correct }) => correct === right && was.get(id) !== right).map(({ name }) => name)
  const [mended, broken] = [became(true), became(false)]
  const pValue = pairedPValue(mended.length, broken.length)
  return { mended, broken, compared: shared.length, pValue, significant: pValue < SIGNIFICANCE }
}

async function storedResults(store: RunStore, evalId: string, name: string): Promise<CaseVerdict[] | undefined> {
  for (const id of (await evalRunIdsIn(store)).filter((each) => name === 'last' || each === name)) {
    const run = await readEvalRun(store, id)
    if (run.eval === evalId || name !== 'last') return run.results
  }
  if (name === 'last') throw new SlotwiseError('usage/unknown-run', `The eval ${evalId} has not been run yet.`)
  return undefined
}
