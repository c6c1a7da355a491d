import { useQuery } from '@tanstack/react-query'
import { ArrowRight, CheckCheck, ChevronLeft, ChevronRight } from 'lucide-react'
import { type ReactNode, useEffect, useRef } from 'react'
import { Link, useLocation } from 'wouter'
import type { QueueEntry, QueueFilter, QueueView } from '#api'
import { getJson, withQuery } from '../api/client'
import { number } from '../format'
import { links, useParams } from '../links'
import { Page, Scroll } from '../parts/page'
import { Empty, Loaded } from '../parts/states'
import { Badge, Chip } from '../parts/status'
import { Time } from '../parts/time'
import { Confidence } from '../runs/value'
import { labelOfPointer } from './doubts'
import { EntryIcon, takenText } from './entry'
import { Outcomes } from './outcomes'
import { POLL_MS, prefetchItem, useFilter } from './queries'
import { NAME_ID, ReviewerName, reviewer, TAB } from './reviewer'

const PAGE = 50
const SHOWN_DOUBTS = 3

export function QueuePage(): ReactNode {
  const [, navigate] = useLocation()
  const params = useParams()
  const filter = useFilter()
  const offset = Math.max(0, Math.floor(Number(params.get('from'))) || 0)
  const query = useQuery({
    queryKey: ['queue', filter, offset],
    queryFn: () =>
      getJson<QueueView>(
        withQuery('/ui/reviews', { ...filter, tab: TAB, offset: String(offset), limit: String(PAGE) }),
      ),
    refetchInterval: POLL_MS,
    // What it listed a moment ago may have been answered since.
    gcTime: 0,
  })
  const { first, total = 0, pipelines = [] } = query.data ?? {}
  const start = useRef<HTMLButtonElement>(null)
  const hasItems = first !== undefined
  useEffect(() => {
    if (hasItems && document.activeElement?.matches('body, main'))
      (reviewer() ? start.current : document.getElementById(NAME_ID))?.focus()
  }, [hasItems])
  useEffect(() => void (first && prefetchItem(first)), [first])

  return (
    <Page
      title="Review"
      status={total > 0 && <Badge status="waiting">{number(total)} waiting</Badge>}
      about="All that waits for a person, across runs, the oldest first."
      actions={
        <form
          className="row"
          onSubmit={(event) => {
            event.preventDefault()
            if (first) navigate(links.review(first, { ...filter }))
          }}
        >
          <ReviewerName />
          {hasItems && (
            <button type="submit" className="button primary" ref={start}>
              Start reviewing <ArrowRight />
            </button>
          )}
        </form>
      }
    >
      <Scroll>
        <Outcomes only={filter.run} />
        {(pipelines.length > 1 || filter.pipeline || filter.run) && (
          <nav className="segmented filters" aria-label="Pipeline">
            <Link href={links.queue()} aria-current={!filter.pipeline && !filter.run}>
              All
            </Link>
            {pipelines.map(({ id, waiting }) => (
              <Link key={id} href={links.queue({ pipeline: id })} aria-current={id === filter.pipeline}>
                {id} · {number(waiting)}
              </Link>
            ))}
          </nav>
        )}
        <Loaded query={query}>
          {({ entries }) =>
            total === 0 ? (
              <Empty
                Icon={CheckCheck}
                title={
                  filter.run
                    ? 'Nothing waits in this run'
                    : filter.pipeline
                      ? `Nothing waits in ${filter.pipeline}`
                      : 'Nothing waits'
                }
              >
                Items come here when a gate holds a result back for review, or a step needs approval.
              </Empty>
            ) : (
              <QueueTable entries={entries} filter={filter} />
            )
          }
        </Loaded>
        {(total > PAGE || offset > 0) && (
          <nav className="row" aria-label="Pages">
            <span className="muted small grow">
              {offset < total &&
                `${number(offset + 1)} to ${number(Math.min(total, offset + PAGE))} of ${number(total)}`}
            </span>
            {offset > 0 && (
              <Link className="button" href={params.href({ from: offset > PAGE ? String(offset - PAGE) : undefined })}>
                <ChevronLeft /> Older
              </Link>
            )}
            {offset + PAGE < total && (
              <Link className="button" href={params.href({ from: String(offset + PAGE) })}>
                Newer <ChevronRight />
              </Link>
            )}
          </nav>
        )}
      </Scroll>
    </Page>
  )
}

function QueueTable({ entries, filter }: { entries: QueueEntry[]; filter: QueueFilter }): ReactNode {
  return (
    <div className="card">
      <table className="linked queue">
        <thead>
          <tr>
            <th>Item</th>
            <th>Needs</th>
            <th className="wide">Confidence</th>
            <th className="wide">Pipeline</th>
            <th className="wide">Started</th>
          </tr>
        </thead>
        <tbody>
          {entries.map((entry) => {
            const { runId, step, title, about, doubts, takenBy, confidence, pipeline, startedAt } = entry
            return (
              <tr key={`${runId} ${step}`}>
                <td>
                  <Link href={links.review(entry, { ...filter })} className="row nowrap">
                    <EntryIcon entry={entry} />
                    <strong>{title}</strong>
                  </Link>
                </td>
                <td>
                  <span className="row tight">
                    {takenBy !== undefined ? (
                      <Chip tone="info">{takenText(takenBy)}</Chip>
                    ) : about === 'approval' || doubts.length === 0 ? (
                      <Chip tone={about === 'approval' ? 'accent' : 'plain'}>
                        {about === 'approval' ? 'Approval' : 'Review'}
                      </Chip>
                    ) : (
                      doubts.slice(0, SHOWN_DOUBTS).map((pointer) => (
                        <Chip key={pointer} tone="warn">
                          {labelOfPointer(pointer) || 'Review'}
                        </Chip>
                      ))
                    )}
                    {doubts.length > SHOWN_DOUBTS && (
                      <span className="muted small">+{doubts.length - SHOWN_DOUBTS}</span>
                    )}
                  </span>
                </td>
                <td className="wide">
                  <Confidence quality={{ confidence }} />
                </td>
                <td className="wide">{pipeline}</td>
                <td className="wide muted">
                  <Time at={startedAt} />
                </td>
              </tr>
            )
          })}
        </tbody>
      </table>
    </div>
  )
}
