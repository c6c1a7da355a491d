import { FAILURES } from '../../pipeline/index.js'
import type { RecordedRun } from '../journal/recorded.js'
import type { ValueRecord } from '../values/record.js'
import { ancestryOf } from '../values/views.js'
import { behindOf } from './lineage.js'

/** A file, or an item with no file, that gave nothing. */
export interface LeftOut {
  name: string
  reason: string
  /** Unset where the run never took it in. */
  step?: string
}

/** All that was dropped on the way to some values: files that were skipped, and items that a map gave nothing for. */
export function leftOutBefore(run: RecordedRun, ids: readonly string[]): LeftOut[] {
  const find = (id: string): ValueRecord | undefined => run.records.get(id)
  const mappedBy = ({ items, task }: ValueRecord): ValueRecord | undefined => {
    const each = items && run.settled.get(`${task}:each`)
    return each?.kind === 'list' ? find(each.value) : undefined
  }
  const behind = (record: ValueRecord): ValueRecord[] => behindOf(record, find).concat(mappedBy(record) ?? [])
  const roots = ids.flatMap((id) => find(id) ?? [])
  const lists = ancestryOf(roots, behind).filter(mappedBy)
  // One list for each map. That of its failures has none of the items that went through, so any other is preferred.
  const isOfFailures = ({ id, task }: ValueRecord): number => Number(id === `${task}.${FAILURES}`)
  const maps = new Map(lists.sort((a, b) => isOfFailures(b) - isOfFailures(a)).map((list) => [list.task, list]))

  const skipped = run.notices
    .filter(({ code, message }) => code === 'input/skipped' || message.startsWith('An attachment is left out.'))
    .map(({ file, message }): LeftOut => {
      const [, name, reason = message] = /^Skipped (.+): (".*)$/s.exec(message) ?? []
      return { name: name ?? file ?? 'A file', reason }
    })
  const dropped = [...maps].flatMap(([step = '', list]) => {
    const each = run.settled.get(`${step}:each`)
    const items = mappedBy(list)?.items
    const kept = new Set(list.items?.map((id) => id.slice(0, id.indexOf(']', step.length) + 1)))
    return Array.from({ length: each?.kind === 'list' ? each.length : 0 }).flatMap((_, index): LeftOut[] => {
      const task = `${step}[${index}]`
      const reason = whyLeftOut(run, task, kept.has(task))
      const file = find(items?.[index] ?? '')?.metadata?.file
      return reason === undefined ? [] : [{ name: typeof file === 'string' ? file : `Item ${index + 1}`, reason, step }]
    })
  })
  return [...new Map([...skipped, ...dropped].map((each) => [JSON.stringify(each), each])).values()]
}

function whyLeftOut({ settled }: RecordedRun, task: string, isListed: boolean): string | undefined {
  const [failed, review, when, gate] = ['failed', 'review', 'when', 'gate'].map((kind) =>
    settled.get(`${task}:${kind}`),
  )
  if (review?.kind === 'answer') return `It was rejected in review${review.reason ? `: ${review.reason}` : '.'}`
  if (failed?.kind === 'gaveUp') return failed.failure.message
  if (when?.kind === 'answer' && !when.holds) return "It did not meet the step's condition."
  // After a miss, a reviewer or a further agent may still have let it through.
  if (gate?.kind === 'answer' && !gate.holds && !review && !isListed) return `Its gate held it back: ${gate.reason}`
  return undefined
}
