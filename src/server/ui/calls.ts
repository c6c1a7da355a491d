// The turns of agents that have tools, and the tools that they called, as a run's journal shows them.
import { getOwn, groupBy, inNaturalOrder } from '../../base/index.js'
import type { RecordedRun, Reply } from '../../engine/index.js'
import type { CallView, Span } from './api.js'

/** Of each step: the first so many of its items, rounds or agents. */
const LISTED = 100

/** In order, each after the row that it belongs under. `spans` are those of the steps. */
export function callsOf({ settled, records }: RecordedRun, spans: Record<string, Span>): CallView[] {
  const timeOf = (reply: Reply | undefined): number | undefined => {
    const [id = ''] = reply?.kind === 'values' ? Object.values(reply.values) : []
    const time = records.get(id)?.producer.timestamp
    return time === undefined ? undefined : Date.parse(time)
  }
  const rows: CallView[] = []
  const addTurns = (task: string, from: number | undefined): void => {
    let start = from
    const add = (row: Omit<CallView, 'parent'>, end: number | undefined): void => {
      const span = end === undefined ? undefined : { start: start ?? end, end }
      rows.push({ ...row, parent: task, span, isPartial: start === undefined })
      start = end
    }
    for (let turn = 1; settled.has(`${task}:turn${turn}`); turn++) {
      const id = `${task}:turn${turn}`
      const reply = settled.get(id)
      if (reply?.kind !== 'values') break
      add({ id, kind: 'turn', name: `turn ${turn}`, status: 'completed', usage: reply.usage }, timeOf(reply))
      for (const call of reply.turn?.calls ?? []) {
        const told = settled.get(`${call.task}:told`)
        const status = !told ? 'pending' : told.kind === 'values' ? 'completed' : 'failed'
        const reason = told?.kind === 'answer' ? told.reason : undefined
        const began = start
        add({ id: call.task, kind: 'tool', name: call.tool, status, reason }, timeOf(told))
        addTurns(call.task, began)
      }
    }
  }

  const tasks = [...settled.keys()].filter((key) => key.endsWith(':turn1')).map((key) => key.slice(0, -6))
  const talking = new Set(tasks)
  const isTool = (task: string): boolean => talking.has(task.slice(0, Math.max(0, task.lastIndexOf('/'))))
  const stepOf = (task: string): string => task.replace(/[[#].*/s, '').replace(/~[^/]*$/, '')
  const own = tasks.filter((task) => !isTool(task)).sort(inNaturalOrder)
  for (const [step, parts] of groupBy(own, stepOf))
    for (const task of parts.slice(0, LISTED)) {
      if (task === step) {
        addTurns(task, getOwn(spans, step)?.start)
        continue
      }
      const status = settled.has(task) ? 'completed' : settled.has(`${task}:failed`) ? 'failed' : 'pending'
      const row: CallView = {
        id: task,
        parent: step,
        kind: 'task',
        name: task.slice(task.lastIndexOf('/', step.length) + 1),
        status,
        isPartial: true,
      }
      const first = rows.push(row)
      // When an item began is not on record.
      addTurns(task, undefined)
      const known = rows.slice(first).flatMap(({ span }) => span ?? [])
      row.span = known[0] && { start: known[0].start, end: Math.max(...known.map(({ end }) => end)) }
    }
  return rows
}
