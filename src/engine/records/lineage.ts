import { getOwn, SlotwiseError, suggestFrom } from '../../base/index.js'
import { degradationOf } from '../../define/index.js'
import { CALLER, type ProvenanceGraph, type ValueRecord, weakestOf } from '../values/record.js'
import { ancestryOf, type FindRecord, linksOf, sourcesOf } from '../values/views.js'
import { type FieldLineage, fieldLineageOf, itemAt, splitPointer } from './field-lineage.js'

export interface LineageNode extends ValueRecord {
  /** The values that it was made from. */
  from: { ref: string; as: string }[]
  /** How much confidence its step lost. */
  degradation?: number
}

/** Where some values came from. */
export interface Lineage {
  runId: string
  /** The ids of the values that were asked about, by name. */
  outputs: Record<string, string>
  /** Each once, every one after those that it was made from. */
  nodes: LineageNode[]
  /** Where a pointer was asked about: its evidence, or why it has none. */
  field?: FieldLineage
  /** The steps that lost confidence, the worst first. */
  drops: { ref: string; agentId: string; from: number; to: number }[]
}

/** All that must be kept to tell a value's story: its sources, its items, and what it is a part of. */
export function behindOf(record: ValueRecord, find: FindRecord): ValueRecord[] {
  const ids = [...(record.sources ?? []).map(({ ref }) => ref), ...(record.items ?? []), record.derivedFrom]
  return ids.flatMap((id) => (id === undefined ? [] : (find(id) ?? [])))
}

/** `asked` is an output's name or the id of any value, with or without a pointer; without it, the lineage is that of all outputs. */
export function lineageOf(
  run: { runId: string; outputs: Record<string, string>; graph: ProvenanceGraph },
  asked?: string,
): Lineage {
  const { runId, graph } = run
  const find: FindRecord = (id) => getOwn(graph, id)
  const named = (text: string): ValueRecord | undefined => find(getOwn(run.outputs, text) ?? text)
  const { name, pointer } = asked === undefined ? {} : splitPointer(asked, (text) => named(text) !== undefined)
  const whole = name === undefined || pointer === undefined ? undefined : named(name)
  const field = whole && fieldLineageOf(whole, pointer ?? '', find)
  const outputs =
    whole && field
      ? { [`${name}${field.pointer}`]: itemAt(whole, field.pointer, find).id }
      : name === undefined
        ? Object.keys(run.outputs).length > 0
          ? run.outputs
          : latestOf(graph)
        : { [name]: getOwn(run.outputs, name) ?? name }
  const roots = Object.values(outputs).flatMap((id) => find(id) ?? [])
  if (name !== undefined && roots.length === 0) {
    const hint = getOwn(run.outputs, name.split('.')[0] ?? '')
      ? `To name a field, write ${name.replaceAll('.', '/')}.`
      : suggestFrom(name, [...Object.keys(run.outputs), ...Object.keys(graph)], 'outputs and values')
    throw new SlotwiseError('usage/unknown-output', `The run ${runId} has no output or value "${name}".`, { hint })
  }

  const edgesOf = (record: ValueRecord): LineageNode['from'] =>
    record.derivedFrom && !record.items
      ? [{ ref: record.derivedFrom, as: 'whole' }]
      : linksOf(record, find).map(({ ref, inputSlot }) => ({ ref, as: inputSlot }))
  const nodes = ancestryOf(roots, (record) => edgesOf(record).flatMap(({ ref }) => find(ref) ?? [])).map(
    (record): LineageNode => {
      const isStep = record.sources && !record.derivedFrom && record.producer.agentId !== CALLER
      const degradation = isStep
        ? degradationOf(weakestOf(sourcesOf(record, find))?.quality, record.quality)
        : undefined
      return { ...record, from: edgesOf(record), degradation }
    },
  )
  const drops = nodes
    .filter(({ degradation = 0 }) => degradation > 0)
    .sort((a, b) => (b.degradation ?? 0) - (a.degradation ?? 0))
    .map((node) => ({
      ref: node.id,
      agentId: node.producer.agentId,
      from: weakestOf(sourcesOf(node, find))?.quality?.confidence ?? 1,
      to: node.quality?.confidence ?? 0,
    }))
  return { runId, outputs, nodes, drops, ...(field && { field }) }
}

/** For a run that has no outputs yet: the values that nothing else was made from. */
function latestOf(graph: ProvenanceGraph): Record<string, string> {
  const records = Object.values(graph)
  const used = new Set(records.flatMap((record) => behindOf(record, (id) => getOwn(graph, id))))
  return Object.fromEntries(records.filter((record) => !used.has(record)).map(({ id }) => [id, id]))
}
