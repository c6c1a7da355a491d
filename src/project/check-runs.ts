import type { FilesystemOrchestrator } from '../backends/index.js'
import { type Diagnostic, diagnosticsOf, errorDiagnostic, SlotwiseError } from '../base/index.js'
import {
  assertSound,
  foldJournal,
  judgeUpgrade,
  type RunArchive,
  type RunSummary,
  servingKeyOf,
} from '../engine/index.js'

export interface RunVerdict extends Pick<RunSummary, 'runId' | 'pipeline' | 'status'> {
  /** `upgraded`: the pipeline has changed, and the run is proved to go on under it. */
  verdict: 'unchanged' | 'upgraded' | 'stranded'
  reasons: string[]
}

export interface RunsCheck {
  runs: RunVerdict[]
  diagnostics: Diagnostic[]
}

const STRANDED_HINT =
  'Change the project so that the run still fits, as by giving a new field a default. Or finish or cancel the run first.'

/** Judges every unfinished run as a resume would, and changes none. */
export async function checkRuns(
  { engine }: FilesystemOrchestrator,
  archives: readonly RunArchive[],
  only?: string,
): Promise<RunsCheck> {
  const runs = new Map<string, RunVerdict>()
  const diagnostics: Diagnostic[] = []
  for (const archive of archives)
    for await (const { runId, pipeline, status } of archive.summaries({ skipCompleted: true })) {
      if (status === 'completed' || status === 'unreadable' || pipeline !== (only ?? pipeline) || runs.has(runId))
        continue
      let isOpen = status !== 'failed' && status !== 'cancelled'
      try {
        const stored = await archive.read(runId)
        const run = foldJournal(runId, stored)
        if (run.stop?.requested) continue
        isOpen ||=
          run.questions.size > 0 || (status === 'cancelled' && !!(await archive.store.stat(servingKeyOf(runId))))
        assertSound(runId, stored)
        const plan = engine.runnablePlan(pipeline, run.header.params)
        const upgrade = await judgeUpgrade(run, plan, engine.catalog, stored.content)
        runs.set(runId, { runId, pipeline, status, verdict: upgrade ? 'upgraded' : 'unchanged', reasons: [] })
      } catch (thrown) {
        if (!(thrown instanceof SlotwiseError) || thrown.code === 'storage/unreachable') throw thrown
        const reasons = diagnosticsOf(thrown, thrown.code).map(({ message }) => message)
        runs.set(runId, { runId, pipeline, status, verdict: 'stranded', reasons })
        const found = errorDiagnostic(
          'run/stranded',
          `The ${status} run ${runId} of ${pipeline} could not go on. ${reasons.join(' ')}`,
          { hint: thrown.code === 'run/contract-changed' ? STRANDED_HINT : thrown.hint },
        )
        // Nobody waits for a run that failed, so it should hold up no deploy.
        diagnostics.push(isOpen ? found : { ...found, severity: 'warning' })
      }
    }
  return { runs: [...runs.values()], diagnostics }
}
