import { ArrowRight, Lightbulb } from 'lucide-react'
import type { ReactNode } from 'react'
import type { HandOffView, PipelineView } from '#api'
import { extensionOf } from '../../src/define/config/mime'
import { place, sentence } from '../format'
import { own } from '../json'
import { links } from '../links'
import { JsonCode } from '../parts/code'
import { Facts, Panel, Section } from '../parts/page'
import { labelOf, StatusIcon, toneOf } from '../parts/status'
import { TypeCard } from '../parts/type'
import { MEANINGS } from './marks'

export function Ends({ from, to }: Pick<HandOffView, 'from' | 'to'>): ReactNode {
  return (
    <span className="ends">
      {from} <ArrowRight role="img" aria-label="to" /> {to}
    </span>
  )
}

export function HandOffPanel({ pipeline, handOff }: { pipeline: PipelineView; handOff: HandOffView }): ReactNode {
  const { mark, from, to, reason, hint, counterexample, conversions, structural, location, path, narrowed, agent } =
    handOff
  const cardsOf = (keys: string[], shapes: PipelineView['emits']): ReactNode =>
    keys.length === 0 ? (
      <p className="muted">Its type is not known.</p>
    ) : (
      keys.map((key) => {
        const shape = own(shapes, key)
        return shape && <TypeCard key={key} shape={shape} fault={path} />
      })
    )
  const routes = conversions?.map((formats) => formats.map((format) => extensionOf(format).toUpperCase()).join(' → '))
  return (
    <Panel kind="Hand-off" title={<Ends from={from} to={to} />} closeHref={links.pipeline(pipeline.id)}>
      <div className={`notice ${toneOf(mark)}`}>
        <StatusIcon status={mark} isSilent />
        <div>
          <p>
            <strong>{labelOf(mark)}.</strong> {reason ? sentence(reason) : MEANINGS[mark]}
          </p>
          {reason && <p className="muted">{MEANINGS[mark]}</p>}
        </div>
      </div>
      {counterexample !== undefined && (
        <Section
          title="Counterexample"
          aside={<span className="muted small">valid on one side, refused on the other</span>}
        >
          <JsonCode value={counterexample} label="Counterexample" />
        </Section>
      )}
      {handOff.built && (
        <Section title="Built by its wire">
          <div className="card rows">
            {handOff.built.map(({ part, text }) => (
              <div key={part} className="row between">
                <code>{part || 'starts from'}</code>
                <code className={text === from ? 'accent toned' : 'muted'}>{text}</code>
              </div>
            ))}
          </div>
        </Section>
      )}
      <Section title="Given" aside={<code className="muted">{from}</code>}>
        {cardsOf(handOff.gives, pipeline.emits)}
      </Section>
      <Section title="Taken" aside={<code className="muted">{to}</code>}>
        {cardsOf(handOff.takes, pipeline.accepts)}
      </Section>
      {hint && (
        <div className="notice plain">
          <Lightbulb />
          <p>{hint}</p>
        </div>
      )}
      <Facts
        facts={{
          For: agent,
          Narrowed: narrowed && 'Judged as the conditions before it leave it',
          Converted: routes?.join(', '),
          Fit: structural && mark !== 'broken' && 'By their schemas; the two types have different ids',
          'Written in': location?.file && <code>{place(location)}</code>,
        }}
      />
    </Panel>
  )
}
