import { FlaskConical, GitCompareArrows } from 'lucide-react'
import type { ReactNode } from 'react'
import { Link } from 'wouter'
import type { EvalListing } from '#api'
import { type Fetched, useGet } from '../api/queries'
import { dollars, number } from '../format'
import { links } from '../links'
import { Page, Scroll } from '../parts/page'
import { Empty, Loaded } from '../parts/states'
import { Time } from '../parts/time'
import { Gates } from './gates'
import { IntervalBar, ShareText } from './parts'

const LISTED_RUNS = 5

export const useEvals = (): Fetched<EvalListing[]> => useGet('/ui/evals', { refetchInterval: 5000 })

export function EvalList(): ReactNode {
  return (
    <Page title="Evals" about="How often each agent is right on your labelled cases, and what its gates can promise.">
      <Loaded query={useEvals()}>
        {(evals) => (
          <Scroll>
            {evals.length === 0 && (
              <Empty Icon={FlaskConical} title="There are no evals yet" command="slotwise eval <id>">
                Write <code>evals/&lt;id&gt;.yaml</code> with a target and its cases, and run it.
              </Empty>
            )}
            {evals.map((each) => (
              <EvalCard key={each.id} {...each} />
            ))}
            <Gates />
          </Scroll>
        )}
      </Loaded>
    </Page>
  )
}

function EvalCard({ id, target, description, runs }: EvalListing): ReactNode {
  const [latest, before] = runs
  return (
    <section className="card" aria-label={`The eval ${id}`}>
      <div className="row padded">
        <span className="glyph">
          <FlaskConical />
        </span>
        <div className="grow gate-name">
          <h2>{id}</h2>
          <p className="muted small">{description ? `${description} · ${target}` : `Measures ${target}`}</p>
        </div>
        {latest && before && (
          <Link className="button" href={links.evalRun(latest.evalRunId, { against: before.evalRunId })}>
            <GitCompareArrows /> Compare the last two
          </Link>
        )}
        {!latest && (
          <span className="muted small">
            Not run yet: <code>slotwise eval {id}</code>
          </span>
        )}
      </div>
      {latest && (
        <table className="linked measures">
          <thead>
            <tr>
              <th>Run</th>
              <th>Cases right</th>
              <td className="scale wide" />
              <th className="right wide">Cases</th>
              <th className="right wide">Cost</th>
            </tr>
          </thead>
          <tbody>
            {runs.slice(0, LISTED_RUNS).map(({ evalRunId, at, correct, cases, costUsd, stopped }) => (
              <tr key={evalRunId}>
                <td>
                  <Link href={links.evalRun(evalRunId)}>
                    <Time at={at} /> <code className="muted wide">{evalRunId.slice(-8)}</code>
                  </Link>
                  {stopped && <span className="toned warn small"> stopped early</span>}
                </td>
                <td>
                  <ShareText share={correct} />
                </td>
                <td className="scale wide">
                  <IntervalBar share={correct} isOther={evalRunId !== latest.evalRunId} />
                </td>
                <td className="right wide">{number(cases)}</td>
                <td className="right wide muted">{dollars(costUsd)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </section>
  )
}
