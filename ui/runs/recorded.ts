import type { RunState, RunView } from '#api'
import { path, withQuery } from '../api/client'
import { useGet } from '../api/queries'
import { own } from '../json'
import type { Activity } from './activity'

const POLL_MS = 1500

/** What the journal tells of a run beyond its view. */
export function useRecorded(run: RunView | undefined): RunState | undefined {
  const { runId = '', stoppedAt, status } = run ?? {}
  const { data, isPlaceholderData } = useGet<RunState>(
    withQuery(path`/ui/timelines/${runId}`, { at: stoppedAt ?? status }),
    {
      isSmooth: true,
      enabled: run !== undefined,
      refetchInterval: status === 'running' && POLL_MS,
    },
  )
  // The past stays in view meanwhile, but not what held only of the run as it was.
  return data && isPlaceholderData ? { ...data, steps: undefined, resumption: undefined } : data
}

/** The events may have been missed, and the journal knows nothing since the last stop. */
export function retriesOf(step: string, recorded: RunState | undefined, activity: Activity): number {
  return Math.max(activity.steps.get(step)?.retryCount ?? 0, own(recorded?.retries, step) ?? 0)
}
