// What has become of the runs that this tab has answered in.
import { useMutation } from '@tanstack/react-query'
import { Download } from 'lucide-react'
import { type ReactNode, useEffect, useRef } from 'react'
import { Link } from 'wouter'
import type { Outcome } from '#api'
import { path } from '../api/client'
import { download } from '../api/download'
import { useGet } from '../api/queries'
import { count } from '../format'
import { links } from '../links'
import { Section } from '../parts/page'
import { Refusal } from '../parts/states'
import { Badge } from '../parts/status'
import { Time } from '../parts/time'

const KEY = 'slotwise.answered'
const KEPT_RUNS = 5
const POLL_MS = 700

const answeredRuns = (): string[] => sessionStorage.getItem(KEY)?.split(' ') ?? []

export function rememberRun(runId: string): void {
  sessionStorage.setItem(KEY, [...new Set([runId, ...answeredRuns()])].slice(0, KEPT_RUNS).join(' '))
}

/** With `only`, that run, whoever has answered in it. */
export function Outcomes({ only }: { only: string | undefined }): ReactNode {
  const runIds = only ? [only] : answeredRuns()
  if (runIds.length === 0) return null
  return (
    <Section title={only ? 'The run' : 'Runs that you answered in'}>
      <div className="card rows">
        {runIds.map((runId) => (
          <OutcomeRow key={runId} runId={runId} isFirst={runId === runIds[0]} />
        ))}
      </div>
    </Section>
  )
}

function OutcomeRow({ runId, isFirst }: { runId: string; isFirst: boolean }): ReactNode {
  const { data: run } = useGet<Outcome>(path`/ui/reviews/outcomes/${runId}`, {
    refetchInterval: ({ state: { data } }) =>
      data?.status === 'running' ? POLL_MS : data?.status === 'waiting' && 3 * POLL_MS,
  })
  const saving = useMutation({
    mutationFn: ({ name, extension }: Outcome['outputs'][number]) =>
      download(path`/v1/runs/${runId}/values/${name}`, `${name}.${extension}`),
  })
  const row = useRef<HTMLDivElement>(null)
  const isCompleted = run?.status === 'completed'
  // The keyboard comes here from the last item, and what it is after is the result.
  useEffect(() => {
    if (isCompleted && isFirst && document.activeElement?.matches('body, main'))
      row.current?.querySelector('button')?.focus()
  }, [isCompleted, isFirst])
  if (!run) return null
  return (
    <div className="row outcome" ref={row}>
      <span role="status">
        <Badge status={run.status} />
      </span>
      <span className="grow">
        <Link href={links.run(runId)}>{run.pipeline}</Link>{' '}
        <span className="muted small">
          started <Time at={run.startedAt} />
          {run.waiting > 0 && ` · ${count(run.waiting, 'item waits', 'items wait')}`}
          {run.error && ` · ${run.error}`}
        </span>
      </span>
      {run.outputs
        .filter(({ items }) => items !== 0)
        .map((output) => (
          <button key={output.name} type="button" className="button" onClick={() => saving.mutate(output)}>
            <Download /> {output.name}.{output.extension}
          </button>
        ))}
      <Refusal error={saving.error} />
    </div>
  )
}
