import type { ReactNode } from 'react'
import { Link } from 'wouter'
import type { RunView, StepReport, ValueRecord } from '#api'
import { dollars, number, place, sentence } from '../format'
import { own } from '../json'
import { links, useParams } from '../links'
import { JsonCode } from '../parts/code'
import { Diagnostics } from '../parts/diagnostics'
import { Few } from '../parts/few'
import { Facts, Panel, Section } from '../parts/page'
import { Badge, StatusIcon } from '../parts/status'
import { type Activity, stepOf } from './activity'
import { LeftOutItems } from './left-out'
import { Passages } from './passages'
import { retriesOf, useRecorded } from './recorded'
import { fileOf, isWithin, itemOf } from './tasks'
import { Tries } from './tries'
import { Values } from './value'

interface Props {
  run: RunView
  activity: Activity
  step: string
  report: StepReport
  closeHref: string
}

export function RunStepPanel({ run, activity, step, report, closeHref }: Props): ReactNode {
  const { agent, status, reason, error, rounds, items, cached, tries } = report
  const recorded = useRecorded(run)
  const call = recorded?.calls.find(({ id }) => id === step)
  const { log = [], progress } = activity.steps.get(step) ?? {}
  const params = useParams()
  const retries = retriesOf(step, recorded, activity)
  const passages = activity.passages.filter((passage) => passage.step === step || passage.task === step)
  const spendings = call?.usage ? [call.usage] : run.spendings.filter(({ task }) => isWithin(task, step))
  const spent = (key: 'inputTokens' | 'outputTokens' | 'costUsd'): number =>
    spendings.reduce((sum, each) => sum + (each[key] ?? 0), 0)
  const records = Object.values(run.provenance)
  // What lies deeper is the work of an item or a tool, which has a panel of its own.
  const isOwn = (name: string): boolean => isWithin(name, step) && !/[[/:]/.test(name.slice(step.length))
  const made = records.filter(({ id }) => isOwn(id))
  const refused = run.refused?.filter((each) => isOwn(each.step) || each.step === error?.step) ?? []
  const handed = error?.inputs ?? [
    ...made.flatMap(({ sources = [] }) =>
      sources.map(({ ref, inputSlot, field }) => ({ slot: inputSlot, ref, field })),
    ),
    ...records.flatMap(({ id }) =>
      id.startsWith(`${step}:arguments.`) ? { slot: id.replace(/.*\./, ''), ref: id, field: '' } : [],
    ),
  ]
  const taken = [
    ...new Map(handed.map((each) => [`${each.slot} ${each.ref} ${each.field ?? ''}`, each])).values(),
  ].flatMap(({ slot, ref, field }) => {
    const record = own(run.provenance, ref)
    return record && !made.includes(record) ? [{ name: field ? `${slot}, from ${field}` : slot, record }] : []
  })
  const took = taken.length > 0 && (
    <Section title="Took">
      <Values run={run} values={taken} isOpen={status === 'failed' && taken.length < 4} />
    </Section>
  )
  const nameOf = ({ id, producer }: ValueRecord): string =>
    tries?.length && !items
      ? `${id.replace(/.*\./, '')}, by ${producer.agentId}`
      : id.slice(step.length).replace(/^[.~]/, '') || 'turn'
  const file = fileOf(itemOf(error?.step ?? step, run, recorded), run)
  const kind =
    call?.kind === 'turn' ? 'Turn' : call?.kind === 'tool' ? 'Tool call' : step.endsWith(']') ? 'Item' : 'Step'
  return (
    <Panel kind={kind} title={step} closeHref={closeHref}>
      {error && <Diagnostics diagnostics={[{ ...error, severity: 'error', file: undefined }]} />}
      <Facts
        facts={{
          Status: <Badge status={status} />,
          'Thrown at': error?.file && <code>{place(error)}</code>,
          'Failed in': error && error.step !== step && (
            <Link href={params.href({ step: error.step })}>{error.step}</Link>
          ),
          'Part of': stepOf(step) !== step && <Link href={params.href({ step: stepOf(step) })}>{stepOf(step)}</Link>,
          Why: reason && sentence(reason),
          Agent: <Link href={links.agent(agent)}>{agent}</Link>,
          Progress: status === 'running' && progress?.message,
          Retries: retries || undefined,
          Rounds: rounds,
          Items:
            items &&
            `${items.completed} of ${items.total} completed, ${items.failed} failed, ${items.skipped} skipped, ${items.cached} cached`,
          Cache: cached && 'An earlier result was reused',
          Tokens: spendings.length > 0 && `${number(spent('inputTokens'))} in, ${number(spent('outputTokens'))} out`,
          Cost: spent('costUsd') > 0 && dollars(spent('costUsd')),
        }}
      />
      {file && (
        <Section title="Its file">
          <Values run={run} values={[file]} />
        </Section>
      )}
      {refused.map((each) => (
        <Section
          key={`${each.step} ${each.slot}`}
          title="Refused output"
          aside={<code className="muted">{`${each.step}.${each.slot}`}</code>}
        >
          {each.error !== error?.message && <p className="muted small">{each.error}</p>}
          <JsonCode value={each.content} label={`The refused ${each.slot}`} />
        </Section>
      ))}
      {error && took}
      <LeftOutItems run={run} steps={[step]} />
      <Tries step={step} tries={tries} />
      {log.length > 0 && (
        <Section title="Events">
          <div className="card rows">
            <Few items={log} limit={20}>
              {({ id, task, text, isRetry }) => (
                <div key={id} className="row nowrap top">
                  <StatusIcon status={isRetry ? 'warning' : 'info'} />
                  <span className="grow">{task === step ? text : `${task}: ${text}`}</span>
                </div>
              )}
            </Few>
          </div>
        </Section>
      )}
      {passages.length > 0 && (
        <Section title="Streamed text">
          <Passages passages={passages} />
        </Section>
      )}
      {made.length > 0 && (
        <Section title="Gave">
          <Values
            run={run}
            values={made.map((record) => ({
              name: nameOf(record),
              record,
            }))}
            isOpen={made.length < 3}
          />
        </Section>
      )}
      {!error && took}
    </Panel>
  )
}
