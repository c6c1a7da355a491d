// A run's values in their stored form, in which codecs are not decoded: the form that leaves a process.

import { type Json, mapBounded, SlotwiseError, toBase64 } from '../../base/index.js'
import { contentKindOf } from '../../define/index.js'
import type { ReadRun, RunSummary, ValueRecord } from '../../engine/index.js'
import { detailsOf, INLINE_JSON_BYTES, type RunResult, totalOf, ValueTable, valuesBehind } from '../../engine/index.js'
import type { Catalog } from '../../pipeline/index.js'
import { type RunView, valuePath } from './api.js'

export interface OpenedRun {
  view: RunView
  values: ValueTable
}

export function valuesOf(result: RunResult): ValueTable {
  const values = valuesBehind(result)
  if (values) return values
  throw new SlotwiseError('usage/result', 'This result comes from another copy of Slotwise.')
}

/** A value as JSON, whatever its size: bytes as base64, and a list as an array. */
export async function plainValueOf(values: ValueTable, record: ValueRecord): Promise<Json> {
  if (record.items) return mapBounded(record.items, (id) => plainValueOf(values, values.get(id)))
  const content = await values.read(record)
  return content instanceof Uint8Array ? toBase64(content) : content
}

/** A value itself, or for a list every item in it, however deep. */
export function leavesOf(values: ValueTable, record: ValueRecord): ValueRecord[] {
  return record.items ? record.items.flatMap((id) => leavesOf(values, values.get(id))) : [record]
}

export function isByReference({ size, type }: ValueRecord): boolean {
  return size > INLINE_JSON_BYTES || contentKindOf(type.mimeType) === 'binary'
}

/** A value as a view shows it: with a link in place of what is binary or very large, and never a path of this machine. */
async function shownValueOf(values: ValueTable, runId: string, record: ValueRecord): Promise<Json> {
  const { id, checksum, size, items, content } = record
  if (isByReference(record)) return { checksum, size, href: valuePath(runId, id) }
  if (items) return Promise.all(items.map((item) => shownValueOf(values, runId, values.get(item))))
  return content === undefined ? null : plainValueOf(values, record)
}

export async function shownValuesOf(
  values: ValueTable,
  runId: string,
  ids: Readonly<Record<string, string>>,
): Promise<Record<string, Json>> {
  const shown: Record<string, Json> = {}
  for (const [name, id] of Object.entries(ids)) shown[name] = await shownValueOf(values, runId, values.get(id))
  return shown
}

export async function viewRun({ run, content }: ReadRun, summary: RunSummary, catalog: Catalog): Promise<OpenedRun> {
  const { runId } = summary
  // As it stands now, since a later read adds to it.
  const recorded = {
    ...run,
    records: new Map(run.records),
    questions: new Map(run.questions),
    notices: [...run.notices],
    spendings: [...run.spendings],
  }
  const values = new ValueTable(catalog, content)
  values.add([...recorded.records.values()])
  // The content is filled in below, so nothing need be read twice.
  const view: RunView = await detailsOf(summary, recorded, { get: async () => null })
  for (const output of Object.values(view.outputs))
    output.content = await shownValueOf(values, runId, values.get(output.provenanceRef ?? ''))
  for (const question of view.waiting) question.content = await shownValuesOf(values, runId, question.values)
  for (const each of view.refused ?? [])
    each.content = await shownValueOf(values, runId, values.get(`${each.step}.${each.slot}:refused`))
  if (view.spendings.length > 0) view.usage = totalOf(view.spendings)
  return { view, values }
}
