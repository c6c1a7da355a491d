import { Equal, TrendingDown, TrendingUp } from 'lucide-react'
import type { ReactNode } from 'react'
import { useLocation } from 'wouter'
import type { EvalComparison, EvalRunView } from '#api'
import { path, withQuery } from '../api/client'
import { useGet } from '../api/queries'
import { count, dollars, duration, number } from '../format'
import { useParams } from '../links'
import { Page, Scroll, Section, Stats } from '../parts/page'
import { Loaded } from '../parts/states'
import { Accuracy, Variants } from './accuracy'
import { CasePanel, casesOf, WrongCases } from './cases'
import { Chart, type Series } from './chart'
import { Gates } from './gates'
import { useEvals } from './list-page'
import { percent, when } from './parts'

export function EvalRunPage({ id }: { id: string }): ReactNode {
  const [, navigate] = useLocation()
  const params = useParams()
  const against = params.get('against')
  const query = useGet<EvalComparison>(withQuery(path`/ui/evals/runs/${id}`, { against }), { isSmooth: true })
  const { run } = query.data ?? {}
  const evals = useEvals().data?.toSorted((a, b) => Number(b.id === run?.eval) - Number(a.id === run?.eval)) ?? []
  return (
    <Page
      title={run?.eval ?? 'Eval'}
      trail={[{ href: '/evals', label: 'Evals' }]}
      about={run && `${run.target} on ${count(run.cases, 'case')}, ${when(run.at)}`}
      actions={
        <label className="row nowrap">
          <span className="muted count">Compare with</span>
          <select
            className="fitted"
            value={against ?? ''}
            onChange={({ target }) => navigate(params.href({ against: target.value, case: undefined }))}
          >
            <option value="">Nothing</option>
            {evals.map(({ id: name, runs }) => (
              <optgroup key={name} label={name}>
                {runs
                  .filter(({ evalRunId }) => evalRunId !== id)
                  .map(({ evalRunId, at, correct }) => (
                    <option key={evalRunId} value={evalRunId}>
                      {when(at)} · {percent(correct.share)}
                    </option>
                  ))}
              </optgroup>
            ))}
          </select>
        </label>
      }
    >
      <Loaded query={query}>{(view) => <Report {...view} />}</Loaded>
    </Page>
  )
}

function Report(view: EvalComparison): ReactNode {
  const params = useParams()
  const { run, against, comparison } = view
  const cases = casesOf(view)
  const chosen = cases.find(({ id }) => id === params.get('case'))
  const beside = (text: (each: EvalRunView) => string): ReactNode => (
    <>
      {text(run)} {against && <span className="muted small other-figure">against {text(against)}</span>}
    </>
  )
  return (
    <>
      <Scroll>
        {run.stopped && (
          <p className="notice warn">This run stopped early, so its cases are no random sample. {run.stopped}</p>
        )}
        {comparison && <Verdict {...comparison} />}
        <Stats
          stats={{
            'Cases right': beside(({ correct }) => percent(correct.share)),
            Wrong: beside(({ wrong }) => number(wrong.length)),
            Cost: beside(({ costUsd }) => dollars(costUsd)),
            'A case takes': beside(({ milliseconds }) => duration(milliseconds)),
          }}
        />
        <Accuracy run={run} against={against} />
        <Variants run={run} />
        <WrongCases cases={cases} isCompared={against !== undefined} />
        <Curve run={run} against={against} />
        <Gates of={run} />
      </Scroll>
      {chosen && <CasePanel key={chosen.id} wrong={chosen} closeHref={params.href({ case: undefined })} />}
    </>
  )
}

function Verdict({
  mended,
  broken,
  compared,
  pValue,
  significant,
}: NonNullable<EvalComparison['comparison']>): ReactNode {
  const isBetter = mended.length > broken.length
  const Icon = !significant ? Equal : isBetter ? TrendingUp : TrendingDown
  const p = pValue < 0.001 ? 'p < 0.001' : `p = ${Number(pValue.toPrecision(2))}`
  return (
    <div className={`notice ${!significant ? 'plain' : isBetter ? 'good' : 'bad'}`} role="status">
      <Icon className="toned" />
      {compared === 0 ? (
        <div>The two runs have no case in common, so they cannot be compared case by case.</div>
      ) : (
        <div>
          <strong>
            {!significant
              ? 'The difference may be chance.'
              : `This run is ${isBetter ? 'better' : 'worse'}, by more than chance.`}
          </strong>
          <span>
            Of {count(compared, 'case')} that both have, it mended {number(mended.length)} and broke{' '}
            {number(broken.length)} ({p}).
          </span>
        </div>
      )}
    </div>
  )
}

function Curve({ run, against }: { run: EvalRunView; against: EvalRunView | undefined }): ReactNode {
  const series = [run, against].flatMap((each, index): Series[] =>
    each?.curve.length
      ? [
          {
            name: index ? 'Other run' : 'This run',
            isOther: index > 0,
            points: each.curve.map(({ passShare, risk }) => ({ x: passShare, y: risk })),
          },
        ]
      : [],
  )
  if (series.every(({ points }) => points.length < 2)) return null
  return (
    <Section
      title="What a gate on confidence would pass"
      aside={<span className="muted small">As seen on these cases. Only a certificate promises it</span>}
    >
      <div className="card padded">
        {against && (
          <p className="row muted small legend">
            {series.map(({ name, isOther }) => (
              <span key={name}>
                <span className={isOther ? 'swatch other' : 'swatch'} /> {name}
              </span>
            ))}
          </p>
        )}
        <Chart
          series={series}
          x={{ title: 'Share passed, the most confident first', format: percent, max: 1 }}
          y={{ title: 'Wrong among those passed', format: percent }}
        />
      </div>
    </Section>
  )
}
