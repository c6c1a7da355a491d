import type { ReactNode } from 'react'
import type { Share } from '#api'

export const percent = (share: number): string => `${Number((share * 100).toFixed(1))}%`
export const interval = ({ low, high }: Share): string => `${percent(low)} to ${percent(high)}`

/** A share as a dot on the line that runs `from` a share to 100%, with its interval as a bar. */
export function IntervalBar({
  share,
  from = 0,
  isOther,
}: {
  share: Share
  from?: number
  isOther?: boolean
}): ReactNode {
  const at = (value: number): number => ((value - from) / (1 - from)) * 100
  return (
    <span className={`interval ${isOther ? 'other' : ''}`} aria-hidden>
      <span className="range" style={{ left: `${at(share.low)}%`, right: `${100 - at(share.high)}%` }} />
      <span className="dot" style={{ left: `${at(share.share)}%` }} />
    </span>
  )
}

export function ShareText({ share }: { share: Share }): ReactNode {
  return (
    <span className="share">
      <strong>{percent(share.share)}</strong> <span className="muted small">{interval(share)}</span>
    </span>
  )
}

const DAY_AND_TIME = new Intl.DateTimeFormat('en-GB', { dateStyle: 'medium', timeStyle: 'medium' })
export const when = (at: string): string => DAY_AND_TIME.format(Date.parse(at))
