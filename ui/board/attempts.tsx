import { useMutation } from '@tanstack/react-query'
import { Download, FileText } from 'lucide-react'
import type { ReactNode } from 'react'
import { Link } from 'wouter'
import { path, withQuery } from '../api/client'
import { download } from '../api/download'
import { useGet } from '../api/queries'
import { dollars } from '../format'
import { links } from '../links'
import { Few } from '../parts/few'
import { Section } from '../parts/page'
import { Refusal } from '../parts/states'
import { Badge, Chip } from '../parts/status'
import { Time } from '../parts/time'
import type { Task } from './task-panel'

/** The files of the latest attempt that gave any, with the one that the task promised first. */
export function Delivered({ task: { id, attempts } }: { task: Task }): ReactNode {
  const { artifacts, slotwise } = attempts.findLast((attempt) => attempt.artifacts?.length) ?? {}
  const promised = slotwise?.deliverable?.path
  const saving = useMutation({
    mutationFn: (file: string) => download(withQuery(path`/ui/board/${id}/file`, { path: file }), nameOf(file)),
  })
  const files = artifacts?.filter((file) => !file.endsWith('.meta.json')) ?? []
  if (files.length === 0) return null
  return (
    <Section title="Delivered">
      <div className="card rows">
        <Few items={files.toSorted((a, b) => Number(b === promised) - Number(a === promised))} limit={5}>
          {(file) => (
            <div key={file} className="row nowrap">
              <FileText />
              <span className="grow clip" title={file}>
                {nameOf(file)}
              </span>
              {file === promised && <Chip tone="good">deliverable</Chip>}
              <button
                type="button"
                className="button quiet icon"
                aria-label={`Download ${nameOf(file)}`}
                onClick={() => saving.mutate(file)}
              >
                <Download />
              </button>
            </div>
          )}
        </Few>
      </div>
      <Refusal error={saving.error} />
    </Section>
  )
}

const nameOf = (file: string): string => file.replace(/.*\//, '')

export function Attempts({ task: { id, attempts }, who }: { task: Task; who(member: string): string }): ReactNode {
  const runIds = attempts.flatMap(({ slotwise }) => slotwise?.run_id ?? [])
  const stored = useGet<string[]>(withQuery(path`/ui/board/${id}/runs`, { last: runIds.at(-1) }), {
    enabled: runIds.length > 0,
  }).data
  if (attempts.length === 0) return null
  return (
    <Section title="Attempts">
      <div className="card rows attempts">
        {attempts.map(({ id: key, attempt, state, agent, started_at, cost_usd, error, result, slotwise }, index) => {
          const runId = slotwise?.run_id
          return (
            <div key={key} className="stack snug">
              <span className="row between">
                <span className="row">
                  <strong>{attempt ?? index + 1}</strong> <Badge status={state} /> {who(agent)}
                </span>
                <span className="muted small">
                  {!!cost_usd && `${dollars(cost_usd)} · `}
                  <Time at={started_at} />
                </span>
              </span>
              {(error ?? result) && <p className="written muted">{error ?? result}</p>}
              {runId &&
                stored &&
                (stored.includes(runId) ? (
                  <Link href={links.run(runId)}>Open its run</Link>
                ) : (
                  <span className="muted small">
                    Its run, <code>{runId}</code>, is not stored here.
                  </span>
                ))}
            </div>
          )
        })}
      </div>
    </Section>
  )
}
