import { ShieldAlert, ShieldCheck, ShieldOff } from 'lucide-react'
import type { ReactNode } from 'react'
import { Link } from 'wouter'
import type { GateState } from '#api'
import { useGet } from '../api/queries'
import { count, dollars, number, score } from '../format'
import { links } from '../links'
import { Diagnostics } from '../parts/diagnostics'
import { Facts, Section } from '../parts/page'
import { Refusal } from '../parts/states'
import { Chart } from './chart'
import { percent } from './parts'

const STANDINGS: Record<string, string> = {
  'gate/uncertified': 'No certificate',
  'gate/stale': 'Stale',
  'gate/too-few-cases': 'Passes nothing',
  'gate/contradicted': 'Contradicted',
}

/** With `of`, those that were certified with that eval, or could be. */
export function Gates({ of }: { of?: { eval: string; target: string } }): ReactNode {
  const { data = [], error } = useGet<GateState[]>('/ui/evals/gates', { refetchInterval: 10_000 })
  const gates = data.filter(
    ({ certificate, agents }) => !of || certificate?.eval === of.eval || agents[0] === of.target,
  )
  if (gates.length === 0) return <Refusal error={error} />
  return (
    <Section title="Gates that promise a risk">
      {gates.map((gate) => (
        <Gate key={`${gate.pipeline} ${gate.step}`} {...gate} />
      ))}
    </Section>
  )
}

function Gate({ pipeline, step, agents, risk, level, certificate, closed }: GateState): ReactNode {
  const Icon = !closed ? ShieldCheck : certificate ? ShieldAlert : ShieldOff
  const tone = !closed ? 'good' : closed.code === 'gate/contradicted' ? 'bad' : 'warn'
  const tradeOffs = certificate?.tradeOffs ?? []
  const seriesOf = (key: 'passShare' | 'costUsd') => [
    {
      name: 'Certified',
      isOther: closed?.code === 'gate/stale',
      points: tradeOffs.map((each) => ({ x: each.risk, y: each[key], isMarked: each.risk === certificate?.risk })),
    },
  ]
  const x = { title: 'Risk', format: percent }
  const isPaid = tradeOffs.some(({ costUsd }) => costUsd > 0)
  return (
    <section className="card padded stack" aria-label={`The gate of ${pipeline}.${step}`}>
      <div className="row">
        <span className={`glyph ${tone}`}>
          <Icon />
        </span>
        <div className="grow gate-name">
          <h3>
            <Link href={links.pipeline(pipeline)}>{pipeline}</Link> › {step}
          </h3>
          <p className="muted small">
            At most {percent(risk)} of what passes is wrong, with a probability of {percent(level)}
          </p>
        </div>
        <span className={`badge ${tone}`}>{closed ? (STANDINGS[closed.code] ?? 'Closed') : 'Certified'}</span>
      </div>
      {closed && <Diagnostics diagnostics={[closed]} />}
      {certificate && (
        <div className="gate-body">
          <Facts
            facts={{
              [closed ? 'Would pass' : 'Passes']: <strong>{percent(certificate.passShare)} of items</strong>,
              'From confidence': certificate.thresholds
                .map(
                  (least, index) =>
                    `${least === null ? 'none' : score(least)}${agents.length > 1 ? ` (${certificate.agents[index]})` : ''}`,
                )
                .join(', '),
              'Cost an item': isPaid ? dollars(certificate.costUsd) : 'Nothing',
              'Tested on': `${count(certificate.cases.certifying, 'case')} of ${certificate.eval}`,
              'Of those': `${number(certificate.cases.passed)} passed, ${number(certificate.cases.wrong)} wrongly`,
            }}
          />
          {tradeOffs.length > 0 && (
            <Chart series={seriesOf('passShare')} x={x} y={{ title: 'Share passed', format: percent, max: 1 }} />
          )}
          {isPaid && <Chart series={seriesOf('costUsd')} x={x} y={{ title: 'Cost an item', format: dollars }} />}
        </div>
      )}
    </section>
  )
}
