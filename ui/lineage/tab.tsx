import { ArrowLeft, GitMerge, LogIn, UserCheck } from 'lucide-react'
import { type ReactNode, useMemo } from 'react'
import { Link, useLocation } from 'wouter'
import type { Lineage, LineageNode, RunView } from '#api'
import { path, withQuery } from '../api/client'
import { useGet } from '../api/queries'
import { count, score } from '../format'
import { Canvas, type Drawing } from '../graph/canvas'
import { textOf } from '../json'
import { links, useParams } from '../links'
import { Empty, Loaded } from '../parts/states'
import { Confidence } from '../runs/value'
import { FieldPlace } from './fields'
import { ConfidencePlot } from './plot'
import { nearestOf, weakestPathOf } from './trace'
import { ValuePanel } from './value-panel'

const DRAWN_VALUES = 400
const NODE = { width: 224, height: 54 }

export function LineageTab({ run }: { run: RunView }): ReactNode {
  const [, navigate] = useLocation()
  const outputs = Object.entries(run.outputs).map(([name, { provenanceRef = '' }]) => ({ name, ref: provenanceRef }))
  const values = Object.keys(run.provenance)
  const root = useParams().get('of') ?? outputs[0]?.ref ?? values.at(-1)
  const query = useGet<Lineage>(withQuery(path`/v1/runs/${run.runId}/lineage`, { output: root }), { enabled: !!root })
  if (!root) return <Empty Icon={GitMerge} title="This run holds no values yet" />
  const picker = (
    <label className="row nowrap">
      <span className="muted">Trace</span>
      <select
        className="fitted"
        value={outputs.find(({ ref }) => ref === root)?.ref ?? root}
        onChange={({ target }) => navigate(links.lineage(run.runId, { of: target.value }))}
      >
        {outputs.map(({ name, ref }) => (
          <option key={name} value={ref}>
            {name}
          </option>
        ))}
        {outputs.every(({ ref }) => ref !== root) && <option>{root}</option>}
      </select>
    </label>
  )
  return <Loaded query={query}>{(lineage) => <Trace key={root} run={run} lineage={lineage} picker={picker} />}</Loaded>
}

function Trace({ run, lineage, picker }: { run: RunView; lineage: Lineage; picker: ReactNode }): ReactNode {
  const params = useParams()
  const { nodes, chain, drawing } = useMemo(() => {
    const nodes = new Map(lineage.nodes.map((node) => [node.id, node]))
    const chain = weakestPathOf(nodes, Object.values(lineage.outputs)[0] ?? '')
    return { nodes, chain, drawing: drawingOf(nearestOf(nodes, chain, DRAWN_VALUES), chain) }
  }, [lineage])
  const chosen = nodes.get(params.get('value') ?? '')
  const shown = chosen ?? chain.at(-1)
  const hrefOf = (value: string): string => params.href({ value, field: undefined })
  const field = params.get('field')
  const hidden = nodes.size - drawing.boxes.length
  return (
    <>
      {shown && field && (
        <div className="column">
          <div className="toolbar">
            <Link href={params.href({ field: undefined })} className="button small">
              <ArrowLeft /> Back to the graph
            </Link>
          </div>
          <FieldPlace runId={run.runId} node={shown} field={field} />
        </div>
      )}
      {!(shown && field) && (
        <div className="column">
          <div className="toolbar">
            {picker}
            <span className="muted small">
              {count(nodes.size, 'value')}
              {hidden > 0 && `; the furthest ${count(hidden, 'is', 'are')} not drawn. Trace from a value to go on`}
            </span>
          </div>
          <Canvas label="Where the value came from" drawing={drawing} selected={chosen?.id} start={shown?.id}>
            {(id) => {
              const node = nodes.get(id)
              return (
                node && (
                  <Link href={hrefOf(id)} className="node" aria-current={node === shown}>
                    <NodeContent node={node} />
                  </Link>
                )
              )
            }}
          </Canvas>
          <ConfidencePlot chain={chain} selected={shown?.id} hrefOf={hrefOf} />
        </div>
      )}
      {shown && (
        <ValuePanel
          key={shown.id}
          run={run}
          node={shown}
          drops={lineage.drops}
          hasLostEvidence={!shown.evidence && nearestOf(nodes, [shown], DRAWN_VALUES).some(({ evidence }) => evidence)}
          hrefOf={hrefOf}
          closeHref={chosen && params.href({ value: undefined, field: undefined })}
        />
      )}
    </>
  )
}

function NodeContent({ node }: { node: LineageNode }): ReactNode {
  const { id, type, producer, quality, metadata, degradation = 0 } = node
  const isInput = producer.agentId === 'input'
  return (
    <span className="grow">
      <span className="row nowrap between">
        <strong className="clip">{id}</strong>
        {isInput ? <LogIn role="img" aria-label="Input" /> : <Confidence quality={quality} />}
      </span>
      <span className="row nowrap between muted small">
        <span className="clip">{(isInput && textOf(metadata?.file)) || type.id}</span>
        {degradation > 0 && <span className="toned bad">−{score(degradation)}</span>}
        {node.derivedFrom && quality?.assessment && <UserCheck role="img" aria-label="Reviewed" />}
      </span>
    </span>
  )
}

function drawingOf(nodes: LineageNode[], chain: LineageNode[]): Drawing {
  const before = new Map(chain.map(({ id }, index) => [id, chain[index - 1]?.id]))
  return {
    boxes: nodes.map(({ id }) => ({ id, ...NODE })),
    arrows: nodes.flatMap(({ id, from }) =>
      [...new Set(from.map(({ ref }) => ref))].map((source): Drawing['arrows'][number] => ({
        id: `${source} > ${id}`,
        source,
        target: id,
        tone: before.get(id) === source ? 'accent' : 'plain',
      })),
    ),
  }
}
