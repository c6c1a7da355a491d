import { Activity, ChevronRight } from 'lucide-react'
import type { ReactNode } from 'react'
import { Link, useLocation } from 'wouter'
import type { RunSummary } from '#api'
import { withQuery } from '../api/client'
import { useGet, useProject } from '../api/queries'
import { duration } from '../format'
import { links, useParams } from '../links'
import { Page, Scroll } from '../parts/page'
import { Empty, Loaded } from '../parts/states'
import { Badge, labelOf } from '../parts/status'
import { Time } from '../parts/time'

const STATUSES = ['running', 'waiting', 'completed', 'failed', 'cancelled', 'interrupted'] as const
const POLL_MS = 3000

export function RunList(): ReactNode {
  const [, navigate] = useLocation()
  const params = useParams()
  const [status, pipeline, cursor] = ['status', 'pipeline', 'cursor'].map(params.get)
  const query = useGet<{ runs: RunSummary[]; nextCursor: string | null }>(
    withQuery('/v1/runs', { status, pipeline, cursor, limit: '50' }),
    { refetchInterval: POLL_MS, isSmooth: true },
  )
  const pipelines = new Set([
    ...(useProject().data?.pipelines.map(({ id }) => id) ?? []),
    ...(pipeline ? [pipeline] : []),
  ])
  const filtered = (changes: Record<string, string | undefined>): string =>
    params.href({ ...changes, cursor: undefined })
  return (
    <Page title="Runs" about="Newest first, whether they were started here, on the command line or by a program.">
      <Scroll>
        <div className="row between">
          <nav className="segmented" aria-label="Status">
            {[undefined, ...STATUSES].map((each) => (
              <Link key={each ?? ''} href={filtered({ status: each })} aria-current={each === status}>
                {each ? labelOf(each) : 'All'}
              </Link>
            ))}
          </nav>
          <select
            className="fitted"
            aria-label="Pipeline"
            value={pipeline ?? ''}
            onChange={({ target }) => navigate(filtered({ pipeline: target.value }))}
          >
            <option value="">All pipelines</option>
            {[...pipelines].map((id) => (
              <option key={id}>{id}</option>
            ))}
          </select>
        </div>
        <Loaded query={query}>
          {({ runs, nextCursor }) => (
            <>
              {runs.length > 0 ? (
                <RunTable runs={runs} />
              ) : (
                <Empty Icon={Activity} title={status || pipeline || cursor ? 'No run matches' : 'Nothing has run yet'}>
                  {pipeline ? (
                    <Link href={links.start(pipeline)}>Run {pipeline}</Link>
                  ) : (
                    <Link href="/">Choose a pipeline to run</Link>
                  )}
                </Empty>
              )}
              <div className="row">
                {cursor && (
                  <Link className="button" href={filtered({})}>
                    Newest
                  </Link>
                )}
                {nextCursor && (
                  <Link
                    className="button"
                    href={params.href({ cursor: nextCursor })}
                    onClick={({ currentTarget }) => currentTarget.closest('.scroll')?.scrollTo(0, 0)}
                  >
                    Older <ChevronRight />
                  </Link>
                )}
              </div>
            </>
          )}
        </Loaded>
      </Scroll>
    </Page>
  )
}

function RunTable({ runs }: { runs: RunSummary[] }): ReactNode {
  return (
    <div className="card">
      <table className="linked runs">
        <thead>
          <tr>
            <th>Run</th>
            <th>Pipeline</th>
            <th>Status</th>
            <th>Started</th>
            <th className="right">Took</th>
          </tr>
        </thead>
        <tbody>
          {runs.map(({ runId, pipeline, status, startedAt, stoppedAt }) => (
            <tr key={runId}>
              <td>
                <Link href={links.run(runId)} className="mono">
                  {runId}
                </Link>
              </td>
              <td>{pipeline}</td>
              <td>
                <Badge status={status} />
              </td>
              <td className="muted">
                <Time at={startedAt} />
              </td>
              <td className="muted right">{stoppedAt && duration(Date.parse(stoppedAt) - Date.parse(startedAt))}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  )
}
