import { TrendingDown } from 'lucide-react'
import type { ReactNode } from 'react'
import { Link } from 'wouter'
import type { Lineage, LineageNode, RunView } from '#api'
import { score } from '../format'
import { textOf } from '../json'
import { links } from '../links'
import { JsonCode } from '../parts/code'
import { Few } from '../parts/few'
import { Facts, Panel, Section } from '../parts/page'
import { Time } from '../parts/time'
import { Values } from '../runs/value'
import { FieldList, LostEvidence } from './fields'

interface Props {
  run: RunView
  node: LineageNode
  drops: Lineage['drops']
  hasLostEvidence: boolean
  hrefOf(id: string): string
  closeHref: string | undefined
}

export function ValuePanel({ run, node, drops, hasLostEvidence, hrefOf, closeHref }: Props): ReactNode {
  const { id, producer, quality, scoredBy, transformations, metadata, details, checksum, from } = node
  const { assessment, completeness } = quality ?? {}
  return (
    <Panel kind="Value" title={id} closeHref={closeHref}>
      {hasLostEvidence && <LostEvidence runId={run.runId} node={node} />}
      <FieldList runId={run.runId} node={node} />
      <Values run={run} values={[{ name: id.replace(/.*\./, ''), record: node }]} isOpen={!node.evidence} />
      <Facts
        facts={{
          'Made by':
            producer.agentId === 'input' ? (
              'the caller'
            ) : (
              <>
                <Link href={links.agent(producer.agentId)}>{producer.agentId}</Link>{' '}
                <span className="muted">{producer.version}</span>
              </>
            ),
          Made: <Time at={producer.timestamp} />,
          File: textOf(metadata?.file),
          'Scored by': scoredBy,
          Completeness: completeness !== undefined && score(completeness),
          Judged:
            assessment &&
            [`${score(assessment.score)} by ${assessment.judgeId}`, assessment.feedback ?? []].flat().join(': '),
          Changes: transformations?.map(({ operation }) => operation).join('; '),
          Checksum: checksum && (
            <code className="clip" title={checksum}>
              {checksum}
            </code>
          ),
        }}
      />
      {from.length > 0 && (
        <Section title="Made from">
          <div className="card rows">
            <Few items={from} limit={10}>
              {({ ref, as }) => (
                <Link key={`${as} ${ref}`} href={hrefOf(ref)} className="row between">
                  <code>{ref}</code>
                  <span className="muted small">as {as}</span>
                </Link>
              )}
            </Few>
          </div>
        </Section>
      )}
      {drops.length > 0 && (
        <Section title="Where confidence was lost">
          <div className="card rows">
            <Few items={drops} limit={10}>
              {({ ref, from, to }) => (
                <Link key={ref} href={hrefOf(ref)} className="row nowrap">
                  <TrendingDown className="toned bad" />
                  <code className="grow">{ref}</code>
                  <span className="muted small">
                    {score(from)} → {score(to)}
                  </span>
                </Link>
              )}
            </Few>
          </div>
        </Section>
      )}
      {details && (
        <Section title="Details">
          <JsonCode value={details} label="Details" />
        </Section>
      )}
    </Panel>
  )
}
