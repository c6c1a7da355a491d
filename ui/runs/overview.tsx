import type { ReactNode } from 'react'
import { Link } from 'wouter'
import type { RunView } from '#api'
import { dollars, number, place, tokensOf } from '../format'
import { own } from '../json'
import { links } from '../links'
import { Diagnostics } from '../parts/diagnostics'
import { Scroll, Section, Stats } from '../parts/page'
import { StatusIcon } from '../parts/status'
import type { Activity } from './activity'
import { LeftOutItems } from './left-out'
import { Passages } from './passages'
import { Questions } from './question'
import { retriesOf, useRecorded } from './recorded'
import { reportOn } from './tasks'
import { Timeline } from './timeline'
import { Values } from './value'

interface Props {
  run: RunView
  activity: Activity
  selected: string | undefined
}

export function Overview({ run, activity, selected }: Props): ReactNode {
  const { error, usage, provenance } = run
  const recorded = useRecorded(run)
  const { whyNot } = recorded?.resumption ?? {}
  const steps = Object.entries(run.steps).filter(([id]) => !id.includes('/'))
  const sum = (amounts: number[]): string => number(amounts.reduce((total, amount) => total + amount, 0))
  const outputs = Object.entries(run.outputs).flatMap(([name, { provenanceRef = '' }]) => {
    const record = own(provenance, provenanceRef)
    return record ? [{ name, record }] : []
  })
  const inputs = Object.values(provenance)
    .filter(({ id }) => /^inputs\.[^.[/#:~]+$/.test(id))
    .map((record) => ({ name: record.id.slice('inputs.'.length), record }))
  return (
    <Scroll>
      {(error || whyNot) && (
        <div className={`notice ${error ? 'bad' : 'plain'}`}>
          <StatusIcon status={error ? 'error' : 'info'} />
          <div>
            {error && <p className="written">{`${error.step} failed: ${error.message}`}</p>}
            {error?.hint && <p className="muted">{error.hint}</p>}
            {error?.file && <code className="muted">{place(error)}</code>}
            {whyNot && <p className="muted">{whyNot}</p>}
          </div>
          {error && selected !== error.step && reportOn(error.step, run, recorded) && (
            <Link href={links.run(run.runId, { step: error.step })} className="button small">
              Inspect
            </Link>
          )}
        </div>
      )}
      <Questions run={run} />
      <Stats
        stats={{
          'Steps completed': `${steps.filter(([, { status }]) => status === 'completed').length} of ${steps.length}`,
          Retries: sum(Object.keys(run.steps).map((id) => retriesOf(id, recorded, activity))),
          'Cache hits': sum(
            Object.values(run.steps).map(({ cached, items }) => items?.cached ?? Number(cached === true)),
          ),
          Tokens: number(tokensOf(usage ?? {})),
          Cost: dollars(usage?.costUsd ?? 0),
        }}
      />
      <Timeline run={run} activity={activity} selected={selected} />
      <LeftOutItems run={run} steps={Object.keys(run.steps)} />
      {activity.passages.length > 0 && run.status !== 'completed' && (
        <Section title="Streamed text">
          <Passages passages={activity.passages.slice(-2)} />
        </Section>
      )}
      {outputs.length > 0 && (
        <Section title="Outputs">
          <Values run={run} values={outputs} isOpen />
        </Section>
      )}
      {inputs.length > 0 && (
        <Section title="Inputs">
          <Values run={run} values={inputs} />
        </Section>
      )}
      {run.diagnostics.length > 0 && (
        <Section title="Notices">
          <Diagnostics diagnostics={run.diagnostics} />
        </Section>
      )}
    </Scroll>
  )
}
