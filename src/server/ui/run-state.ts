// What the page needs to know of a run beyond its public view.

import { diagnosticsOf, SlotwiseError } from '../../base/index.js'
import type { JournalEntry } from '../../engine/index.js'
import {
  assertSound,
  type Failure,
  foldJournal,
  judgeUpgrade,
  type RecordedRun,
  type Reply,
  type RunSummary,
  Scheduler,
  type StepReport,
  type StoredRun,
} from '../../engine/index.js'
import { StepTracker } from '../../engine/progress/index.js'
import type { Plan } from '../../pipeline/index.js'
import type { Service } from '../service.js'
import type { Resumption, RunState } from './api.js'
import { callsOf } from './calls.js'
import { timelineOf } from './timeline.js'

const LISTED_FAILURES = 1000
/** What no other try changes, since it follows from values that are on record and from the project's files. */
const isSettled = ({ code, retryable }: Failure): boolean =>
  code === 'loop/exhausted' ||
  (retryable === false && code !== 'input/too-slow' && /^(quality|hand-off|input|value)\//.test(code))

export async function runStateOf(service: Service, summary: RunSummary, editedAt: number): Promise<RunState> {
  const { runs, exposure, source } = service
  const { runId, pipeline, stoppedAt, status } = summary
  const { catalog } = exposure
  const stored = await source.archive.read(runId)
  const run = foldJournal(runId, stored)
  const plan = (catalog.pipeline(pipeline) ?? catalog.agent(pipeline)) && exposure.get(pipeline).plan
  const isFollowed = stoppedAt === undefined && !runs.live(runId) && plan?.ok
  const steps = isFollowed ? replayed(run, plan, status === 'running') : undefined
  const standing: JournalEntry[] = steps ? [{ kind: 'report', report: { steps, outputs: {} } }] : []
  const timeline = timelineOf([...stored.entries, ...standing], catalog, plan)
  const [failures, lists]: [[string, Failure][], [string, string][]] = [[], []]
  for (const [key, reply] of run.settled) {
    if (reply.kind === 'gaveUp' && key.endsWith(':failed')) failures.push([key.slice(0, -7), reply.failure])
    if (reply.kind === 'list') lists.push([key.slice(0, -5), reply.value])
  }
  return {
    ...timeline,
    calls: callsOf(run, timeline.spans),
    failures: Object.fromEntries(failures.slice(0, LISTED_FAILURES)),
    lists: Object.fromEntries(lists),
    steps,
    resumption: await resumptionOf(service, summary, stored, run, editedAt),
  }
}

/** How the steps stand in a run that another process drives, whose journal names only those that have finished. */
function replayed(run: RecordedRun, { flow }: Plan, isRunning: boolean): Record<string, StepReport> {
  const tracker = new StepTracker(flow, () => 0)
  for (const command of run.inputs ? new Scheduler(flow, run.inputs, run.settled).start() : [])
    if (!('key' in command) && command.kind !== 'finished') tracker.follow(command)
  // As at a stop, a step that has not ended counts as cancelled.
  const steps = Object.entries(tracker.close([...run.questions.values()]))
  return Object.fromEntries(
    steps.map(([id, { durationMs: _, ...report }]) => [
      id,
      report.status === 'cancelled' && isRunning ? { ...report, status: 'running' } : report,
    ]),
  )
}

async function resumptionOf(
  { source }: Service,
  { runId, pipeline, status, stoppedAt = '' }: RunSummary,
  stored: StoredRun,
  run: RecordedRun,
  editedAt: number,
): Promise<Resumption | undefined> {
  const isRetried = ([key, reply]: [string, Reply]): boolean =>
    key.endsWith(':failed') && reply.kind === 'gaveUp' && mayPass(reply.failure)
  const mayPass = (failure: Failure): boolean =>
    failure.code !== 'approval/rejected' && (!isSettled(failure) || editedAt > Date.parse(stoppedAt))
  if (
    status === 'completed'
      ? ![...run.settled].some(isRetried)
      : !['failed', 'cancelled', 'interrupted'].includes(status)
  )
    return undefined
  const { error } = run.stop?.report ?? {}
  if (!run.inputs) return { whyNot: 'It stopped before its inputs were stored. Start a new run.' }
  if (error?.code === 'approval/rejected') return { whyNot: 'A rejection is final. Start a new run.' }
  if (error?.code === 'run/over-budget')
    return { whyNot: 'It has spent its budget. "slotwise resume" can give it a larger one.' }
  if (error && !mayPass(error))
    return { whyNot: 'Another try would fail in the same way. Once you have mended the cause, it can be resumed here.' }
  try {
    assertSound(runId, stored)
    const { engine } = source.stored
    await judgeUpgrade(run, engine.runnablePlan(pipeline, run.header.params), engine.catalog, stored.content)
    return { offer: status === 'completed' ? 'retry' : 'resume' }
  } catch (thrown) {
    if (!(thrown instanceof SlotwiseError) || thrown.code === 'storage/unreachable') throw thrown
    if (status === 'completed') return undefined
    const [cause] = diagnosticsOf(thrown, thrown.code)
    return { whyNot: `It cannot be resumed while ${pipeline} is as it is now. ${cause?.message}` }
  }
}
