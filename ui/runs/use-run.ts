import { useEffect, useReducer, useRef, useState } from 'react'
import type { RunCloudEvent, RunView } from '#api'
import { path, readEvents } from '../api/client'
import { type Fetched, queryClient, useGet } from '../api/queries'
import { useIsVisible } from '../api/revisions'
import { Activity } from './activity'

const REDRAW_MS = 60
/** Another process may be driving it, or may answer its question. */
const POLL_MS = 2000

const runPath = (runId: string): string => path`/v1/runs/${runId}`

/** Shows the run as the answer to a request left it. */
export async function showRun(run: RunView): Promise<void> {
  const queryKey = [runPath(run.runId)]
  await queryClient.cancelQueries({ queryKey })
  queryClient.setQueryData(queryKey, run)
}

/** A run, kept up to date by its events. */
export function useRun(runId: string): { query: Fetched<RunView>; activity: Activity } {
  const query = useGet<RunView>(runPath(runId), {
    refetchInterval: ({ state }) => (state.data && state.data.status !== 'completed' ? POLL_MS : false),
  })
  const [activity] = useState(() => new Activity())
  const [, redraw] = useReducer((count: number) => count + 1, 0)
  const after = useRef<string>(undefined)
  // The stream ends at each stop, so each segment of the run needs its own.
  const stretch = query.data && (query.data.stoppedAt ?? query.data.status)
  const isVisible = useIsVisible()

  useEffect(() => {
    if (!stretch || !isVisible) return
    const controller = new AbortController()
    const queryKey = [runPath(runId)]
    const soonRedraw = coalesced(redraw, REDRAW_MS)
    const soonFetch = coalesced(() => queryClient.invalidateQueries({ queryKey }), 2 * REDRAW_MS)
    const onEvent = ({ data }: RunCloudEvent, id: string | undefined): void => {
      after.current = id
      activity.follow(data)
      soonRedraw()
      if (stretch === 'running' && !data.type.startsWith('agent.')) soonFetch()
    }
    const { signal } = controller
    // The stream breaks off where the server restarts, and the next one goes on with the run.
    const follow = async (): Promise<void> => {
      await readEvents(`${runPath(runId)}/events`, { signal, after: after.current }, onEvent).catch(() => {})
      if (stretch === 'running' && !signal.aborted) setTimeout(follow, POLL_MS)
    }
    follow()
    return () => controller.abort()
  }, [runId, stretch, isVisible, activity])
  return { query, activity }
}

/** However often it is called, the work is done one at a time, and once more after the last call. */
function coalesced(work: () => unknown, delayMs: number): () => Promise<void> {
  let isWanted = false
  let isBusy = false
  return async () => {
    isWanted = true
    if (isBusy) return
    isBusy = true
    while (isWanted) {
      await new Promise((resolve) => setTimeout(resolve, delayMs))
      isWanted = false
      await work()
    }
    isBusy = false
  }
}
