import { useEffect, useRef, useState, useSyncExternalStore } from 'react'
import { readEvents, statusOf } from './client'
import { queryClient } from './queries'

const RECONNECT_MS = 1500

function onVisibilityChange(listener: () => void): () => void {
  document.addEventListener('visibilitychange', listener)
  return () => document.removeEventListener('visibilitychange', listener)
}

/** A browser has six connections to a server for all of its tabs, so a hidden tab must hold none. */
export function useIsVisible(): boolean {
  return useSyncExternalStore(onVisibilityChange, () => !document.hidden)
}

/** Fetches everything anew when the project's files change. Gives whether the server is there. */
export function useRevisions(): boolean {
  const [isConnected, setConnected] = useState(true)
  const seen = useRef<number>(undefined)
  const isVisible = useIsVisible()
  useEffect(() => {
    if (!isVisible) return
    const controller = new AbortController()
    const { signal } = controller
    const connect = async (): Promise<void> => {
      if (signal.aborted) return
      await readEvents<number>('/ui/revisions', { signal }, (revision) => {
        setConnected(true)
        if (revision !== (seen.current ?? revision)) queryClient.invalidateQueries()
        seen.current = revision
      }).catch((error: unknown) => {
        // The server has another token now. The project's refusal brings up the sign-in.
        if (statusOf(error) === 401) queryClient.invalidateQueries({ queryKey: ['/ui/project'] })
      })
      if (signal.aborted) return
      // The next server counts from 0 again.
      seen.current = -1
      setConnected(false)
      setTimeout(connect, RECONNECT_MS)
    }
    connect()
    return () => controller.abort()
  }, [isVisible])
  return isConnected
}
