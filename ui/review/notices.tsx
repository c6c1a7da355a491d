import { CircleCheck, CircleSlash, FileX, UserRound } from 'lucide-react'
import type { ReactNode } from 'react'
import type { ReviewItem, Standing } from '#api'
import { count, sentence } from '../format'
import { Few } from '../parts/few'

/** What another reviewer is doing with this item, or has done. */
export function Company({ standing, hasWork }: { standing: Standing | undefined; hasWork: boolean }): ReactNode {
  const { version, verdict, takenBy } = standing ?? {}
  const isOver = standing !== undefined && version === undefined
  const Icon = !isOver ? UserRound : verdict?.approved ? CircleCheck : CircleSlash
  const what = !isOver
    ? `${takenBy || 'Somebody else'} has this item open.`
    : verdict
      ? `${verdict.by ?? 'Somebody'} has ${verdict.approved ? 'approved' : 'rejected'} this item.`
      : 'This item no longer waits.'
  const more = !isOver
    ? 'The first answer counts. Alt ↓ goes to the next free item.'
    : [
        verdict?.note && `“${verdict.note}”`,
        !verdict && 'Its run has stopped, or has gone on without it.',
        hasWork && 'What you typed is kept below, and was not sent.',
      ]
        .filter(Boolean)
        .join(' ')
  return (
    <div role="alert" className="company">
      {(isOver || takenBy !== undefined) && (
        <div className={`notice ${isOver ? 'info' : 'warn'}`}>
          <Icon className="toned" />
          <div>
            <strong>{what}</strong>
            {more && <span>{more}</span>}
          </div>
        </div>
      )}
    </div>
  )
}

export function LeftOut({ leftOut }: Pick<ReviewItem, 'leftOut'>): ReactNode {
  if (leftOut.length === 0) return null
  return (
    <section className="notice warn" aria-label="Left out">
      <FileX className="toned" />
      <div>
        <strong>{count(leftOut.length, 'item was', 'items were')} left out on the way</strong>
        <Few items={leftOut} limit={50}>
          {({ name, reason }, index) => (
            <p key={index}>
              <strong>{name}:</strong>{' '}
              <span className="muted">
                {sentence(reason.startsWith(`${name} `) ? `It${reason.slice(name.length)}` : reason)}
              </span>
            </p>
          )}
        </Few>
      </div>
    </section>
  )
}
