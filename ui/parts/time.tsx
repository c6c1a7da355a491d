import { type ReactNode, useEffect, useState } from 'react'
import { ago } from '../format'

/** The time, anew at every interval. With none, it stands still. */
export function useNow(intervalMs: number | undefined): number {
  const [now, setNow] = useState(Date.now)
  useEffect(() => {
    if (intervalMs === undefined) return
    const timer = setInterval(() => setNow(Date.now()), intervalMs)
    return () => clearInterval(timer)
  }, [intervalMs])
  return now
}

/** A time with no zone, as a board may hold, is in UTC. */
export function Time({ at }: { at: string }): ReactNode {
  const now = useNow(30_000)
  const time = Date.parse(/T[\d:.]+$/.test(at) ? `${at}Z` : at)
  if (Number.isNaN(time)) return null
  return (
    <time dateTime={at} title={at}>
      {ago(time, now)}
    </time>
  )
}
