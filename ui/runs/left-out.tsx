import type { ReactNode } from 'react'
import { Link } from 'wouter'
import type { RunView } from '#api'
import { number, sentence } from '../format'
import { own } from '../json'
import { useParams } from '../links'
import { Few } from '../parts/few'
import { Section } from '../parts/page'
import { StatusIcon } from '../parts/status'
import { useRecorded } from './recorded'
import { fileOf, isWithin, itemOf } from './tasks'

/** The items of some steps that gave nothing, each by its file, which it leads to. */
export function LeftOutItems({ run, steps }: { run: RunView; steps: string[] }): ReactNode {
  const params = useParams()
  const recorded = useRecorded(run)
  const reports = steps.map((step) => ({ step, ...own(run.steps, step) }))
  const rows = reports.flatMap(({ step, leftOut = [], error }) =>
    leftOut
      .toSorted((a, b) => a.index - b.index)
      .map(({ index, reason }) => {
        const task = `${step}[${index}]`
        return { task, reason, hasFailed: own(recorded?.failures, task) || (error && isWithin(error.step, task)) }
      }),
  )
  const total = reports.reduce((sum, { items }) => sum + (items ? items.failed + items.skipped : 0), 0)
  if (rows.length === 0) return null
  return (
    <Section
      title="Items that gave nothing"
      aside={
        total > rows.length && (
          <span className="muted small">{`The first ${number(rows.length)} of ${number(total)}`}</span>
        )
      }
    >
      <div className="card rows">
        <Few items={rows} limit={5}>
          {({ task, reason, hasFailed }) => {
            const file = fileOf(itemOf(task, run, recorded), run)?.name
            return (
              <Link
                key={task}
                href={params.href({ step: task })}
                className="row nowrap top"
                aria-current={task === params.get('step')}
              >
                <StatusIcon status={hasFailed ? 'failed' : 'skipped'} />
                <span className="grow stack snug">
                  <span className="row between">
                    <strong>{file ?? task}</strong> {file && <code className="muted">{task}</code>}
                  </span>
                  <span className="muted">{sentence(reason)}</span>
                </span>
              </Link>
            )
          }}
        </Few>
      </div>
    </Section>
  )
}
