import type { JournalEntry, StepReport } from '../../engine/index.js'
import type { Catalog, Plan } from '../../pipeline/index.js'
import type { Span, Timeline } from './api.js'

/**
 * When each step worked, from the journal alone. That holds a step's duration, and the time of each value that it made.
 * A step that made none began when the last of those that it needs ended.
 */
export function timelineOf(entries: readonly JournalEntry[], catalog: Catalog, plan?: Plan): Timeline {
  const needs = new Map(plan?.flow.steps.map((step) => [step.id, step.needs]))
  const spans = new Map<string, Span>()
  const retries = new Map<string, number>()
  const completed = new Set<string>()
  const madeAt = new Map<string, number>()
  const pauses: Span[] = []
  let begunAt = 0
  let stoppedAt: number | undefined

  for (const entry of entries) {
    for (const { task, producer } of ('values' in entry && entry.values) || [])
      for (const step of stepsAround(task)) madeAt.set(step, Date.parse(producer.timestamp))
    if (entry.kind === 'run') begunAt = Date.parse(entry.startedAt)
    else if (entry.kind === 'stopped') stoppedAt = Date.parse(entry.at)
    else if (entry.kind === 'resumed') {
      begunAt = Date.parse(entry.at)
      if (stoppedAt !== undefined) pauses.push({ start: stoppedAt, end: begunAt })
      stoppedAt = undefined
    } else if (entry.kind === 'report') {
      for (const [step, report] of Object.entries(entry.report.steps)) {
        // A resume replays what had finished, in no time.
        if (completed.has(step)) continue
        const { agent, status, durationMs } = report
        const again = catalog.pipeline(agent) ? 0 : retriesIn(report)
        if (again > 0) retries.set(step, (retries.get(step) ?? 0) + again)
        const made = madeAt.get(step)
        const ready = Math.max(begunAt, ...(needs.get(step) ?? []).map((need) => spans.get(need)?.end ?? 0))
        if (status === 'completed') completed.add(step)
        if (status === 'running') {
          spans.set(step, { start: ready, end: Date.now() })
          continue
        }
        const span =
          made === undefined || status === 'failed'
            ? durationMs !== undefined && { start: ready, end: ready + durationMs }
            : { start: Math.min(made, durationMs === undefined ? ready : made - durationMs), end: made }
        const earlier = status === 'failed' ? undefined : spans.get(step)
        if (span) spans.set(step, { start: Math.min(span.start, earlier?.start ?? Infinity), end: span.end })
      }
    }
  }
  return { spans: Object.fromEntries(spans), retries: Object.fromEntries(retries), pauses }
}

/** The calls beyond one for each item or round. Where it has both, or several agents, their numbers do not tell. */
function retriesIn({ calls = 0, items, rounds, tries }: StepReport): number {
  return tries || (items && rounds) ? 0 : calls - (items ? items.completed + items.failed : (rounds ?? 1))
}

/** `order/ship[2]` is work of `order`, and of `order/ship`. */
function stepsAround(task = ''): string[] {
  return [...task.matchAll(/[[/#:~]|$/g)].map(({ index }) => task.slice(0, index))
}
