// One question, as the desk shows it.

import { isByReference, plainValueOf } from '../../../backends/http/index.js'
import { getOwn, type Json, SlotwiseError, sha256Hex, toJson, toPointer, valueAt } from '../../../base/index.js'
import { extensionOf } from '../../../define/index.js'
import {
  leftOutBefore,
  type PendingDecision,
  type ReadRun,
  type RecordedRun,
  type ValueRecord,
  ValueTable,
} from '../../../engine/index.js'
import type { Catalog, ResolvedType } from '../../../pipeline/index.js'
import type { ItemValue, QueueEntry, ReviewItem, Verdict } from './api.js'
import { documentsBehind, supportOf } from './places.js'

/** Where a gate asks for less, or names no confidence. */
const SURE = 0.8
const LISTED_DOCUMENTS = 200

const recordsOf = ({ records }: RecordedRun, { values }: PendingDecision): ValueRecord[] =>
  Object.values(values).flatMap((id) => records.get(id) ?? [])

export function versionOf(run: RecordedRun, question: PendingDecision): string {
  const checksums = recordsOf(run, question).map(({ checksum }) => checksum)
  return sha256Hex(JSON.stringify([question.about, question.values, question.fields, checksums])).slice(0, 16)
}

function thresholdOf({ header }: RecordedRun, { step }: PendingDecision, catalog: Catalog): number {
  const { gate } = getOwn(catalog.pipeline(header.pipeline)?.data.steps ?? {}, step.replace(/\[\d+\]$/, '')) ?? {}
  return Math.max(SURE, gate?.confidence ?? 0)
}

export function entryOf(run: RecordedRun, question: PendingDecision, catalog: Catalog): QueueEntry {
  const { runId, pipeline, startedAt } = run.header
  const { step, about } = question
  const records = recordsOf(run, question)
  const [file, another] = records.some(({ items }) => items) ? [] : documentsBehind(run, records)
  const threshold = thresholdOf(run, question, catalog)
  const doubts = records
    .flatMap(({ evidence, items }) => (items ? [] : Object.entries(evidence ?? {})))
    .filter(([, { status, confidence }]) => status === 'missing' || confidence < threshold)
    .sort(([, a], [, b]) => a.confidence - b.confidence)
  const scores = records.flatMap(({ quality }) => (quality?.unscored ? [] : (quality?.confidence ?? [])))
  return {
    runId,
    step,
    pipeline,
    about,
    title: about === 'review' && file?.isFile && !another ? file.name : step,
    startedAt,
    confidence: scores.length > 0 ? Math.min(...scores) : undefined,
    doubts: doubts.map(([pointer]) => pointer),
  }
}

/** The latest question of a step, whether it is open or not. */
export function questionAt({ run, entries }: ReadRun, step: string): PendingDecision {
  const open = run.questions.get(`${step}:review`) ?? run.questions.get(`${step}:approval`)
  if (open) return open
  for (const entry of entries.toReversed()) {
    const asked = entry.kind === 'asked' ? entry.questions : entry.kind === 'report' ? entry.report.waiting : undefined
    const question = asked?.find((each) => each.step === step)
    if (question) return question
  }
  throw new SlotwiseError('usage/unknown-output', `The run ${run.header.runId} has asked nothing about "${step}".`)
}

function tableOf({ run, content }: ReadRun, catalog: Catalog, roots: readonly ValueRecord[]): ValueTable {
  const values = new ValueTable(catalog, content)
  const wanted = new Set(roots)
  for (const { items = [] } of wanted)
    for (const item of items.flatMap((id) => run.records.get(id) ?? [])) wanted.add(item)
  values.add([...wanted])
  return values
}

const isShowable = (values: ValueTable, record: ValueRecord): boolean =>
  !isByReference(record) &&
  (record.items?.every((id) => isShowable(values, values.get(id))) ?? record.content !== undefined)

export async function itemOf(read: ReadRun, step: string, catalog: Catalog): Promise<ReviewItem> {
  const { run } = read
  const question = questionAt(read, step)
  const records = recordsOf(run, question)
  const table = tableOf(read, catalog, records)
  const values: ItemValue[] = []
  for (const [name, ref] of Object.entries(question.values)) {
    const record = table.get(ref)
    const field = getOwn(question.fields ?? {}, name)
    const path = field?.split('.') ?? []
    const whole = isShowable(table, record) ? await plainValueOf(table, record) : undefined
    const content = valueAt(whole, path)
    values.push({
      name,
      ref,
      field,
      ...typeAt(table, record, path),
      extension: extensionOfValue(record),
      content: content === undefined ? undefined : toJson(content),
      size: record.size,
      files: field ? undefined : record.items?.map((id) => String(table.get(id).metadata?.file ?? '')),
      evidence: whole === undefined ? {} : supportOf(run, record, toPointer(path)),
    })
  }
  return {
    ...entryOf(run, question, catalog),
    reason: question.reason,
    threshold: thresholdOf(run, question, catalog),
    version: versionOf(run, question),
    values,
    documents: documentsBehind(run, records).slice(0, LISTED_DOCUMENTS),
    leftOut: question.about === 'approval' ? leftOutBefore(run, Object.values(question.values)) : [],
  }
}

/** A list is downloaded as JSON. */
export const extensionOfValue = ({ items, type }: ValueRecord): string => (items ? 'json' : extensionOf(type.mimeType))

/** It has no schema where the type says nothing, or is gone from the project. The form is then made from the value. */
function typeAt(
  values: ValueTable,
  record: ValueRecord,
  path: readonly string[],
): Pick<ItemValue, 'typeId' | 'schema'> {
  try {
    const whole = record.items?.length === 0 ? values.catalog.resolveType(record.type.id) : values.typeOf(record)
    const type = path.reduce<ResolvedType | undefined>((at, key) => at?.member(key)?.resolvedType, whole)
    return { typeId: type?.id ?? record.type.id, schema: type?.schema?.accepts }
  } catch (thrown) {
    if (thrown instanceof SlotwiseError) return { typeId: record.type.id }
    throw thrown
  }
}

/** Undefined where the question was withdrawn, or its run stopped, with no answer. */
export async function verdictOn(
  read: ReadRun,
  question: PendingDecision,
  catalog: Catalog,
): Promise<Verdict | undefined> {
  const { settled, notices, records } = read.run
  const reply = settled.get(`${question.step}:${question.about}`)
  if (!reply) return undefined
  const lead = `${question.step} was `
  const told = notices.findLast(({ code, message }) => code === 'approval/decided' && message.startsWith(lead))
  const [, by, note] = /^\w+(?: by (.+?))?(?:: (.*)|\.)$/s.exec(told?.message.slice(lead.length) ?? '') ?? []
  const values: [string, Json][] = []
  for (const [name, id] of Object.entries(reply.kind === 'values' ? reply.values : {})) {
    const record = records.get(id)
    const table = record && tableOf(read, catalog, [record])
    if (table && isShowable(table, record)) values.push([name, await plainValueOf(table, record)])
  }
  return { approved: reply.kind === 'values', by, note, values: Object.fromEntries(values) }
}
