// Where a wrong field went wrong, as far as lineage can tell.

import { layoutFrom, layoutOfFile } from '../../agents/index.js'
import { getOwn, setOwn } from '../../base/index.js'
import { contentKindOf } from '../../define/index.js'
import type { RunResult } from '../../engine/index.js'
import { file, isInputFile, type ValueRecord, type ValueTable, valuesBehind } from '../../engine/index.js'
import type { Source } from '../../evidence/index.js'
import type { FieldResult } from '../cases/compare.js'
import type { EvalCase } from '../cases/read.js'
import { inputsOf } from '../cases/read.js'
import type { Answer } from '../formats.js'
import { checksumOfFacts } from './basis.js'
import type { Runner } from './runner.js'

const MOST_VALUES = 50

export const causeKeyOf = ({ field, expected }: FieldResult): string => `${field} ${checksumOfFacts(expected)}`

/** Looks for each right value in what the answer was made from, nearest first. */
export async function causesOf(wrong: readonly FieldResult[], result: RunResult): Promise<Answer['causes']> {
  const values = valuesBehind(result)
  const causes: Answer['causes'] = {}
  if (!values || wrong.length === 0) return causes
  const { matchesOf } = await import('../../evidence/index.js')
  const texts = new Map<string, Source | undefined>()
  for (const each of wrong) {
    const { expected, field } = each
    const id = getOwn(result.outputs, field.split('/')[0] ?? '')?.provenanceRef
    if (id === undefined || (typeof expected !== 'string' && typeof expected !== 'number')) continue
    const queue = [{ record: values.get(id), taker: '' }]
    let cause: Answer['causes'][string] | undefined
    for (const { record, taker } of queue) {
      if (taker !== '') {
        if (!texts.has(record.id)) texts.set(record.id, await textOf(values, record))
        const text = texts.get(record.id)
        if (text !== undefined && matchesOf(text, expected).length > 0) {
          cause = { step: taker, cause: `the right value is in ${record.id}, and ${taker} gave another` }
          break
        }
        if (text !== undefined)
          cause = { step: taker, cause: `the right value is not in the text that was read from ${record.id}` }
      }
      for (const ref of [
        ...(record.sources ?? []).map((source) => source.ref),
        record.derivedFrom ?? '',
        ...(record.items ?? []),
      ]) {
        const source = values.records.get(ref)
        const isNew = source && queue.length < MOST_VALUES && !queue.some((other) => other.record === source)
        if (isNew) queue.push({ record: source, taker: record.sources ? (record.task ?? taker) : taker })
      }
    }
    if (cause) setOwn(causes, causeKeyOf(each), cause)
  }
  return causes
}

/** For a stored answer that certifying made, or whose label has changed since: only the case's inputs can be looked at. */
export async function causesInInputs(
  wrong: readonly FieldResult[],
  answer: Answer,
  given: EvalCase,
  { catalog, documents }: Pick<Runner, 'catalog' | 'documents'>,
): Promise<Answer['causes']> {
  const { matchesOf, Source } = await import('../../evidence/index.js')
  const texts: Source[] = []
  for (const [slot, input] of Object.entries(inputsOf(given)))
    for (const item of [input].flat()) {
      const text = typeof item === 'string' ? item : JSON.stringify(item)
      const document = isInputFile(item) ? item : file(Buffer.from(text), { name: 'input.txt' })
      const layout = await layoutOfFile(document, catalog.converter, documents).catch(() => undefined)
      if (layout) texts.push(new Source(layout, `inputs.${slot}`))
    }
  const causes: Answer['causes'] = {}
  for (const each of wrong) {
    const { expected, field } = each
    const step = getOwn(answer.outputs, field.split('/')[0] ?? '')?.step
    if (!step || texts.length === 0 || (typeof expected !== 'string' && typeof expected !== 'number')) continue
    const holder = texts.find((text) => matchesOf(text, expected).length > 0)
    const cause = holder
      ? `the right value is in ${holder.file}, and the answer has another`
      : 'the right value is not in the text that was read from the inputs'
    setOwn(causes, causeKeyOf(each), { step, cause })
  }
  return causes
}

async function textOf(values: ValueTable, { content: key, type, id }: ValueRecord): Promise<Source | undefined> {
  if (key === undefined) return undefined
  const { Source } = await import('../../evidence/index.js')
  const content = await values.content.get(key, contentKindOf(type.mimeType))
  const reading = layoutFrom(content, type.mimeType, id, (given, from, to) =>
    values.catalog.converter.convert(given, from, to, { parsed: true, cache: values.content.documents }),
  )
  // What cannot be read as text tells nothing either way.
  return reading.then(
    (layout) => new Source(layout, id),
    () => undefined,
  )
}
