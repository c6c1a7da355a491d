import { LogIn, LogOut } from 'lucide-react'
import { type ReactNode, useMemo } from 'react'
import { Link } from 'wouter'
import type { HandOffView, PipelineView, StepReport, StepView } from '#api'
import { Canvas, type Drawing, labelWidth } from '../graph/canvas'
import { own } from '../json'
import { KindIcon } from '../parts/kind'
import { StatusIcon, toneOf } from '../parts/status'
import { controlsOf } from './controls'

interface Props {
  pipeline: PipelineView
  selected: string | undefined
  hrefOf(id: string): string
  /** In a run: how each step stands. */
  reports?: Record<string, StepReport>
}

const STEP = { width: 232, height: 54 }
const SLOT_HEIGHT = 30
const LABEL_HEIGHT = 24
/** Past this many hand-offs, one that is proved shows its mark alone. */
const CAPTIONED = 60

const isBare = ({ mark }: HandOffView, all: readonly HandOffView[]): boolean =>
  mark === 'proved' && all.length > CAPTIONED

export function PipelineGraph({ pipeline, selected, hrefOf, reports }: Props): ReactNode {
  const drawing = useMemo(() => drawingOf(pipeline), [pipeline])
  const steps = useMemo(() => new Map(pipeline.stepViews.map((step) => [step.id, step])), [pipeline])
  const handOffs = useMemo(() => new Map(pipeline.handOffs.map((handOff) => [handOff.id, handOff])), [pipeline])
  const start = pipeline.handOffs.find(({ mark }) => mark === 'broken')?.target
  return (
    <Canvas label={`The graph of ${pipeline.id}`} drawing={drawing} selected={selected} start={start}>
      {(id) => {
        const link = { href: hrefOf(id), 'aria-current': id === selected }
        const [step, handOff] = [steps.get(id), handOffs.get(id)]
        if (step) {
          const status = own(reports, id)?.status
          const isFaulty = step.diagnostics.some(({ severity }) => severity === 'error')
          return (
            <Link {...link} className={`node ${status ? toneOf(status) : isFaulty ? 'bad' : ''}`}>
              <StepContent step={step} status={status} />
            </Link>
          )
        }
        if (handOff) {
          const { from, to, mark } = handOff
          const isMarkAlone = isBare(handOff, pipeline.handOffs)
          return (
            <Link {...link} className={`pill ${toneOf(mark)} ${isMarkAlone ? 'bare' : ''}`} title={`${from} → ${to}`}>
              <StatusIcon status={mark} />
              <span className={isMarkAlone ? 'unseen' : 'clip'}>{captionOf(handOff)}</span>
              <span className="unseen">{` from ${from} to ${to}`}</span>
            </Link>
          )
        }
        if (id.startsWith('when ')) return <span className="pill plain">when</span>
        const isInput = id.startsWith('inputs.')
        return (
          <Link {...link} className="terminal">
            {isInput ? <LogIn role="img" aria-label="Input" /> : <LogOut role="img" aria-label="Output" />}
            <span className="clip">{id.slice(id.indexOf('.') + 1)}</span>
          </Link>
        )
      }}
    </Canvas>
  )
}

function StepContent({ step, status }: { step: StepView; status: StepReport['status'] | undefined }): ReactNode {
  return (
    <>
      <span className="glyph">{status ? <StatusIcon status={status} /> : <KindIcon kind={step.kind} />}</span>
      <span className="grow">
        <span className="row nowrap between">
          <strong className="clip">{step.id}</strong>
          <span className="controls">
            {controlsOf(step).map(({ name, text, Icon }) => (
              <span key={name} title={`${name}: ${text}`}>
                <Icon role="img" aria-label={name} />
              </span>
            ))}
          </span>
        </span>
        <span className="muted small clip">{[step.agent, ...(step.escalate ?? [])].join(' → ')}</span>
      </span>
    </>
  )
}

function captionOf({ from, fromType }: HandOffView): string {
  const [first = '', ...others] = fromType.split(' | ')
  if (from === 'item') return from
  if (others.length > 0) return `${first.replace(/^\((.*)/, '$1[]')} +${others.length}`
  return first.includes('#') ? `.${first.replace(/.*[#/]/, '')}` : first || from
}

function drawingOf({ inputs, outputs, stepViews, handOffs }: PipelineView): Drawing {
  const slot = (side: string, name: string) => ({
    id: `${side}.${name}`,
    width: labelWidth(name) + 22,
    height: SLOT_HEIGHT,
  })
  const label = (text: string) => ({ width: labelWidth(text), height: LABEL_HEIGHT })
  const wires = handOffs.map((handOff) => {
    const { id, source = '', target, mark } = handOff
    const isDashed = mark === 'unproved' || mark === 'broken'
    const size = isBare(handOff, handOffs) ? { width: LABEL_HEIGHT, height: LABEL_HEIGHT } : label(captionOf(handOff))
    return { id, source, target, label: size, tone: toneOf(mark), isDashed }
  })
  const conditions = stepViews.flatMap(({ id, when }): Drawing['arrows'] => {
    const sources = new Set(when?.references.flatMap((reference) => /^inputs\.[^.]+|^[^.]+/.exec(reference)?.[0] ?? []))
    return [...sources].map((source) => ({
      id: `when ${source} ${id}`,
      source,
      target: id,
      label: label('when'),
      tone: 'plain',
      isDashed: true,
    }))
  })
  return {
    boxes: [
      ...inputs.map(({ name }) => slot('inputs', name)),
      ...stepViews.map(({ id }) => ({ id, ...STEP })),
      ...outputs.map(({ name }) => slot('outputs', name)),
      // A wire from nowhere is its label alone.
      ...wires.filter(({ source }) => !source).map(({ id, label }) => ({ id, ...label })),
    ],
    arrows: [
      ...wires.map((wire) =>
        wire.source ? wire : { ...wire, id: `from ${wire.id}`, source: wire.id, label: undefined },
      ),
      ...conditions,
    ],
  }
}
