import type { ReactNode } from 'react'
import { Link } from 'wouter'
import type { ConsumerReport, ContractReport, RegistryReport } from '#api'
import { count, number } from '../format'
import { Diagnostics } from '../parts/diagnostics'
import { Few } from '../parts/few'
import { Facts, Panel, Section } from '../parts/page'
import { Badge, StatusIcon } from '../parts/status'
import { contractsIn, groupOf, nameOf, type Standing, standingOf, standingOfConsumer } from './standing'

const COPY_STATES: Record<ConsumerReport['copies'][number]['state'], string> = {
  'in-sync': 'is in sync',
  layout: 'differs in layout only',
  wording: 'differs in wording',
  meaning: 'differs in meaning',
  broken: 'cannot be read',
  missing: 'is missing',
  unknown: 'could not be compared',
}

interface RegistryProps {
  report: RegistryReport
  /** The worst first. */
  ranked: [ContractReport, Standing][]
  hrefOf(id: string): string
}

export function RegistryPanel({ report, ranked, hrefOf }: RegistryProps): ReactNode {
  const ids = new Set(contractsIn(report).map(({ id }) => id))
  const others = report.diagnostics.filter(({ contract = '', severity }) => !ids.has(contract) && severity !== 'info')
  return (
    <Panel kind="Overview" title={count(ranked.length, 'contract')}>
      <div className="row tight">
        {[...Map.groupBy(ranked, ([, standing]) => standing)].map(([standing, own]) => (
          <Badge key={standing} status={standing}>
            {number(own.length)} {standing}
          </Badge>
        ))}
      </div>
      <div className="card rows">
        <Few items={ranked} limit={30}>
          {([contract, standing]) => (
            <Link key={contract.id} href={hrefOf(contract.id)} className="row nowrap">
              <StatusIcon status={standing} />
              <span className="grow">{nameOf(contract)}</span>
              <span className="muted small">{count(contract.consumers.length, 'consumer')}</span>
            </Link>
          )}
        </Few>
      </div>
      <Diagnostics diagnostics={others} hasExamples />
    </Panel>
  )
}

export function ContractPanel({
  report,
  contract,
  closeHref,
}: {
  report: RegistryReport
  contract: ContractReport
  closeHref: string
}): ReactNode {
  const { id, title, status, producers, consumers, specs, change } = contract
  const findings = report.diagnostics
    .filter((found) => found.contract === id)
    .map((found) => ({ ...found, message: found.message.replace(`${id}: `, '') }))
  const notes = findings.filter(({ severity }) => severity === 'info')
  return (
    <Panel kind="Contract" title={nameOf(contract)} closeHref={closeHref}>
      {title && <p>{title}</p>}
      <Facts
        facts={{
          Standing: <Badge status={standingOf(contract, report)} />,
          Status: status,
          Producer: groupOf(contract) !== 'Agents' && producers.join(', '),
          Spec: specs.length > 0 && (
            <Few items={specs} limit={5}>
              {({ file, state }) => (
                <p key={file}>
                  <code>{file}</code> {state !== 'ok' && `is ${state}`}
                </p>
              )}
            </Few>
          ),
          [`Since ${report.against}`]:
            change &&
            !report.removed.includes(contract) &&
            change.state.replace('-', ' ') +
              (change.bump === 'none' ? '' : `, which calls for a ${change.bump} version`),
        }}
      />
      {consumers.length > 0 && (
        <Section title="Consumers">
          <div className="card rows">
            <Few items={consumers} limit={20}>
              {(consumer) => (
                <Consumer key={consumer.name} consumer={consumer} standing={standingOfConsumer(contract, consumer)} />
              )}
            </Few>
          </div>
        </Section>
      )}
      <Diagnostics diagnostics={findings.filter(({ severity }) => severity !== 'info')} hasExamples />
      {notes.length > 0 && (
        <details>
          <summary className="muted">{count(notes.length, 'note')}</summary>
          <Diagnostics diagnostics={notes} />
        </details>
      )}
    </Panel>
  )
}

function describeUse({ name, reads = [], sends = [] }: Exclude<ConsumerReport['uses'][number], string>): string {
  const fields = [...reads, ...sends].join(', ')
  return name && fields ? `${name} (${fields})` : (name ?? fields)
}

function Consumer({
  consumer: { name, uses, copies, cannotRun },
  standing,
}: {
  consumer: ConsumerReport
  standing: Standing
}): ReactNode {
  const used = uses.flatMap((use) => (typeof use === 'string' ? use : describeUse(use)))
  return (
    <div className="stack snug">
      <span className="row between">
        <strong>{name}</strong>
        <Badge status={standing}>{standing === 'breaking' ? 'Breaks' : undefined}</Badge>
      </span>
      {cannotRun && <span className="muted small">It has errors elsewhere, and cannot run.</span>}
      {used.length > 0 && <span className="muted small">Uses {used.join(', ')}</span>}
      {copies.map(({ file, state }) => (
        <span key={file} className="muted small">
          Its copy, <code>{file}</code>, {COPY_STATES[state]}
        </span>
      ))}
    </div>
  )
}
