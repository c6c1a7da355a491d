import { ChevronsUp, Coins, Layers, Repeat, RotateCw, Sparkles, Wrench, Zap } from 'lucide-react'
import { Fragment, type ReactNode } from 'react'
import { Link } from 'wouter'
import type { RunView, Span, StepReport } from '#api'
import { count, duration, number, tokensOf } from '../format'
import { own } from '../json'
import { links } from '../links'
import { Few } from '../parts/few'
import { Chip, StatusIcon, toneOf } from '../parts/status'
import { useNow } from '../parts/time'
import { type Activity, type StepActivity, stepOf } from './activity'
import { retriesOf, useRecorded } from './recorded'
import { type Row, rowsOf } from './rows'
import { fileOf, itemOf } from './tasks'

const FIRST_ITEMS = 3

/** Round times, three to five of them. */
function ticksUpTo(total: number): number[] {
  const unit = total > 4 * 3_600_000 ? 3_600_000 : total > 4 * 60_000 ? 60_000 : 1
  const power = unit * 10 ** Math.floor(Math.log10(Math.max(1, total / unit / 5)))
  const gap = [1, 2, 5, 10].map((factor) => factor * power).find((each) => each * 5 >= total) ?? total
  return Array.from({ length: Math.ceil(total / gap - 0.3) }, (_, index) => index * gap)
}

export function Timeline({
  run,
  activity,
  selected,
}: {
  run: RunView
  activity: Activity
  selected: string | undefined
}): ReactNode {
  const isRunning = run.status === 'running'
  const now = Math.max(useNow(isRunning ? 200 : undefined), Date.now())
  const recorded = useRecorded(run)
  const { spans, pauses = [] } = recorded ?? {}
  const startedAt = Date.parse(run.startedAt)
  // A wait for a person may last days, and would leave no room for the work.
  const worked = (time: number): number =>
    pauses.reduce((rest, { start, end }) => rest - Math.max(0, Math.min(time, end) - start), time - startedAt)

  const tokens = new Map<string, number>()
  for (const spending of run.spendings) {
    for (const task of new Set([spending.task, stepOf(spending.task)]))
      tokens.set(task, (tokens.get(task) ?? 0) + tokensOf(spending))
  }
  const tree = rowsOf(run, recorded?.calls ?? [])
  const spanOf = ({ id, status, call }: Row): Span | undefined => {
    const live = activity.steps.get(id)
    const kept = own(spans, id) ?? call?.span
    const start = live?.start ?? (status === 'running' ? kept?.start : undefined)
    const until = live?.end ?? (run.stoppedAt ? Date.parse(run.stoppedAt) : Math.max(now, start ?? 0))
    const seen = start === undefined || status === 'waiting' ? undefined : { start, end: until }
    const span = status === 'running' ? seen : (kept ?? seen)
    return span && { start: worked(span.start), end: worked(span.end) }
  }
  const rows = [...tree.values()].flat()
  const end = run.stoppedAt ? Date.parse(run.stoppedAt) : isRunning ? now : startedAt
  const total = rows.reduce((most, row) => Math.max(most, spanOf(row)?.end ?? 0), Math.max(1, worked(end)))
  const share = (time: number): string => `${Math.max(0, (100 * time) / total)}%`

  const ticks = ticksUpTo(total)

  const lane = (row: Row, depth: number): ReactNode => {
    const { id, name, status, report, call } = row
    const [live, span] = [activity.steps.get(id), spanOf(row)]
    const spent = call?.usage ? tokensOf(call.usage) : tokens.get(id)
    const file = call?.kind === 'task' ? fileOf(itemOf(id, run, recorded), run)?.name : undefined
    return (
      <Link className="lane" href={links.run(run.runId, { step: id })} aria-current={id === selected}>
        <span className="row nowrap" style={{ paddingLeft: depth * 16 }}>
          {call?.kind === 'turn' ? (
            <Sparkles className="muted" role="img" aria-label="Model" />
          ) : (
            <StatusIcon status={status} />
          )}
          <strong className={call && call.kind !== 'task' ? 'clip light' : 'clip'}>{name}</strong>
          {call?.kind === 'tool' && <Chip Icon={Wrench}>tool</Chip>}
          {file && <span className="muted small clip">{file}</span>}
          <Marks report={report} live={live} tokens={spent} retries={retriesOf(id, recorded, activity)} />
        </span>
        <span className="track" style={{ backgroundSize: share(ticks[1] ?? total) }}>
          {pauses.map(({ start }) => (
            <span key={start} className="pause" style={{ left: share(worked(start)) }} />
          ))}
          {span && (
            <span
              className={`bar ${call?.kind === 'turn' ? 'accent' : toneOf(status)}`}
              style={{ left: share(span.start), width: share(span.end - span.start) }}
            />
          )}
          {live?.retries.map((at) => (
            <span key={at} className="retry" style={{ left: share(worked(at)) }} />
          ))}
        </span>
        <span className="muted small right">
          {span ? took(span, call?.isPartial && !live?.start) : status !== 'completed' && status}
        </span>
      </Link>
    )
  }
  const lanesUnder = (parent: string, depth: number): ReactNode => {
    const below = tree.get(parent) ?? []
    return (
      <Few items={below} limit={below[0]?.call?.kind === 'task' ? FIRST_ITEMS : 100}>
        {(row) => (
          <Fragment key={row.id}>
            {lane(row, depth)}
            {tree.has(row.id) && lanesUnder(row.id, depth + 1)}
          </Fragment>
        )}
      </Few>
    )
  }

  if (rows.length === 0) return <p className="muted">No step has finished yet.</p>
  return (
    <section className="card timeline" aria-label="Timeline">
      <div className="lane axis muted small">
        <span>Step</span>
        <span className="track">
          {ticks.map((tick) => (
            <span key={tick} style={{ left: share(tick) }}>
              {tick === 0 ? '0' : duration(tick)}
            </span>
          ))}
        </span>
        <span className="right">{duration(total)}</span>
      </div>
      {lanesUnder('', 0)}
      {pauses.length > 0 && (
        <p className="legend muted small">
          <span className="pause" /> The run stood still for{' '}
          {duration(pauses.reduce((sum, { start, end }) => sum + end - start, 0))}, which is left out.
        </p>
      )}
    </section>
  )
}

function took({ start, end }: Span, isAtLeast = false): string {
  if (!isAtLeast) return duration(end - start)
  return end > start ? `≥ ${duration(end - start)}` : ''
}

function Marks(props: { report?: StepReport; live?: StepActivity; tokens?: number; retries: number }): ReactNode {
  const { report, live, tokens, retries } = props
  const { status, items, rounds, cached, tries = [] } = report ?? {}
  // While it runs, the count is of all that have ended. Events may have been missed, and the report may be older.
  const ended = Math.max(live?.items?.ended ?? 0, items ? items.completed + items.failed + items.skipped : 0)
  const total = items?.total ?? live?.items?.total
  const tally = total !== undefined && { ended: items && status !== 'running' ? items.completed : ended, total }
  const escalated = [...Map.groupBy(tries, ({ task }) => task).values()].filter(({ length }) => length > 1)
  return (
    <span className="row tight marks">
      {tally && <Chip Icon={Layers}>{`${number(tally.ended)} of ${number(tally.total)}`}</Chip>}
      {rounds !== undefined && <Chip Icon={Repeat}>{count(rounds, 'round')}</Chip>}
      {escalated.length > 0 && (
        <Chip Icon={ChevronsUp} tone="info">
          {items ? `${number(escalated.length)} escalated` : `to ${tries.at(-1)?.agent}`}
        </Chip>
      )}
      {retries > 0 && (
        <Chip Icon={RotateCw} tone="warn">
          {count(retries, 'retry', 'retries')}
        </Chip>
      )}
      {cached && (
        <Chip Icon={Zap} tone="accent">
          cached
        </Chip>
      )}
      {status === 'running' && <span className="muted small">{live?.progress?.message}</span>}
      {!!tokens && <Chip Icon={Coins}>{count(tokens, 'token')}</Chip>}
    </span>
  )
}
