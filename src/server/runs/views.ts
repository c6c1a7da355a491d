import { type OpenedRun, shownValuesOf } from '../../backends/http/index.js'
import { viewRun } from '../../backends/index.js'
import { mapBounded, setOwn } from '../../base/index.js'
import type { RunEvent, RunSummary } from '../../engine/index.js'
import { runIdPages } from '../../engine/index.js'
import { sourceFileOf } from '../../project/index.js'
import type { Service } from '../service.js'
import { Journals } from './journals.js'
import { Recent } from './recent.js'

const KEPT_SUMMARIES = 50_000

export interface RunPage {
  runs: RunSummary[]
  /** The id to go on after, where more may follow. */
  last?: string
}

/** Reads stored runs, with what this process knows of those that it drives. */
export class Views {
  /** A client fetches a run's values one by one, and each would otherwise read its whole journal. */
  #latest: { key: string; opened: OpenedRun } | undefined

  /** A completed run never changes, so a filter can pass over it without opening its journal again. */
  readonly #completed = new Recent<RunSummary>(KEPT_SUMMARIES)

  readonly journals: Journals

  constructor(private readonly service: Service) {
    this.journals = new Journals(service)
  }

  /** Callers must not change what this gives. */
  async open(runId: string): Promise<OpenedRun> {
    const { runs, exposure } = this.service
    const summary = await runs.summaryOf(runId)
    const key = summary.status === 'completed' ? `${runId} ${summary.stoppedAt}` : undefined
    if (key && key === this.#latest?.key) return this.#latest.opened

    const live = summary.status === 'running' ? runs.live(runId) : undefined
    const [steps, waiting] = [[...(live?.steps ?? [])], [...(live?.waiting.values() ?? [])]]
    const opened = await viewRun(await this.journals.read(runId), summary, exposure.catalog)
    const { view, values } = opened
    // In the plan's order, so that steps do not change places as they finish.
    const reports = new Map(steps)
    view.steps = Object.fromEntries([...reports, ...Object.entries(view.steps).filter(([step]) => !reports.has(step))])
    // The journal may be a moment behind.
    const recorded = new Set(view.waiting.map(({ step }) => step))
    for (const question of waiting.filter(
      ({ step, values: ids }) => !recorded.has(step) && Object.values(ids).every((id) => values.records.has(id)),
    ))
      view.waiting.push({ ...question, content: await shownValuesOf(values, runId, question.values) })
    for (const { step } of live ? view.waiting : []) {
      const report = live?.steps.get(step)
      if (report) setOwn(view.steps, step, { ...report, status: 'waiting' })
    }
    for (const question of view.waiting) question.file = sourceFileOf(question, view.provenance)
    if (key) this.#latest = { key, opened }
    return opened
  }

  /** Newest first. */
  async page(
    limit: number,
    after: string | undefined,
    matches: (summary: RunSummary) => boolean | Promise<boolean>,
    skipCompleted = false,
  ): Promise<RunPage> {
    const runs: RunSummary[] = []
    const { store } = this.service.source.archive
    const visible = async (runId: string): Promise<RunSummary | undefined> => {
      const known = this.#completed.get(runId)
      if (known && !(await matches(known))) return undefined
      const summary = await this.service.runs.visible(runId)
      if (!known && summary?.status === 'completed') this.#completed.set(runId, summary, 1)
      return summary
    }
    for await (const runIds of runIdPages(store, {
      limit: Math.min(Math.max(limit + 1, 20), 1000),
      before: after,
      skipCompleted,
    }))
      for (const summary of await mapBounded(runIds, visible)) {
        if (!summary || !(await matches(summary))) continue
        if (runs.length === limit) return { runs, last: runs.at(-1)?.runId }
        runs.push(summary)
      }
    return { runs }
  }

  /** What the record can tell of a run whose events are no longer kept. */
  async retell(runId: string): Promise<RunEvent[]> {
    const { pipeline, status, startedAt, stoppedAt: at, steps, waiting, error } = (await this.open(runId)).view
    if (at === undefined || status === 'running' || status === 'interrupted' || status === 'unreadable') return []
    const ended = Object.entries(steps).filter(([, step]) => step.status !== 'pending' && step.status !== 'waiting')
    return [
      { type: 'run.started', pipeline, resumed: false, runId, at: startedAt },
      ...ended.map(([step, report]): RunEvent => ({ type: 'step.ended', step, ...report, runId, at })),
      ...waiting.map(
        ({ content: _content, file: _file, ...question }): RunEvent => ({
          type: 'step.waiting',
          ...question,
          runId,
          at,
        }),
      ),
      { type: 'run.ended', status, error, runId, at },
    ]
  }
}
