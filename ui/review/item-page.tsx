import { useQuery } from '@tanstack/react-query'
import { ChevronDown, ChevronUp } from 'lucide-react'
import { type ReactNode, useEffect, useState } from 'react'
import { Link, useLocation } from 'wouter'
import type { ItemKey, QueueEntry, Standing } from '#api'
import { post } from '../api/client'
import { number } from '../format'
import { links, useParams } from '../links'
import { Page } from '../parts/page'
import { Loaded } from '../parts/states'
import { Time } from '../parts/time'
import { EntryIcon, EntryNote } from './entry'
import { useShortcuts } from './keys'
import { itemQuery, useFilter, useStanding } from './queries'
import { Review } from './review'
import { NAME_ID, ReviewerName } from './reviewer'

export function ItemPage({ runId }: { runId: string }): ReactNode {
  const [, navigate] = useLocation()
  const step = useParams().get('step') ?? ''
  const filter = useFilter()
  const query = useQuery(itemQuery({ runId, step }))
  const visit = useStanding({ runId, step }, filter)
  const [done, setDone] = useState('')
  const [isNameMissed, setNameMissed] = useState(false)
  const { data: item, refetch } = query
  const standing = visit.isPlaceholderData ? undefined : visit.data

  const isOutdated = item !== undefined && standing?.version !== undefined && standing.version !== item.version
  useEffect(() => void (isOutdated && refetch()), [isOutdated, refetch])
  // Once the item is in view, so that the server replays a long run while the reviewer reads.
  const shownRun = standing && item?.runId
  useEffect(() => void (shownRun && post('/ui/reviews/prepare', { runId: shownRun }).catch(() => {})), [shownRun])

  const hrefOf = (key: ItemKey | undefined): string => (key ? links.review(key, filter) : links.queue(filter))
  const [previous, next] = [standing?.previous, standing?.next[0]]
  useShortcuts({
    next: () => standing && navigate(hrefOf(next)),
    previous: () => previous && navigate(hrefOf(previous)),
  })
  const onAnswered = ({ next: [following] }: Standing, approved: boolean): void => {
    setDone(`${approved ? 'Approved' : 'Rejected'} ${item?.title}`)
    navigate(hrefOf(following))
  }
  const onNameless = (): void => {
    setNameMissed(true)
    document.getElementById(NAME_ID)?.focus()
  }

  return (
    <Page
      title={item?.title ?? step}
      trail={[{ href: links.queue(filter), label: 'Review' }]}
      about={
        item && (
          <>
            {item.about === 'approval' ? 'An approval' : 'A review'} in{' '}
            <Link href={links.run(runId)}>a run of {item.pipeline}</Link>, started <Time at={item.startedAt} />
          </>
        )
      }
      actions={
        <>
          <span className="small toned good done" role="status">
            {done}
          </span>
          {isNameMissed && <span className="small muted">An answer needs your name</span>}
          <ReviewerName isMissed={isNameMissed} />
          <span className="stepper">
            <Step label="Previous item" keys="Alt ↑" href={previous && hrefOf(previous)}>
              <ChevronUp />
            </Step>
            <span className="small count">
              {visit.data &&
                `${visit.data.position ? `${number(visit.data.position)} of ` : ''}${number(visit.data.total)}${visit.data.position ? '' : ' left'}`}
            </span>
            <Step label="Next item" keys="Alt ↓" href={next && hrefOf(next)}>
              <ChevronDown />
            </Step>
          </span>
        </>
      }
    >
      <div className="desk">
        <Rail entries={visit.data?.nearby ?? []} current={{ runId, step }} hrefOf={hrefOf} />
        <Loaded query={query}>
          {(loaded) => (
            <Review
              key={`${runId} ${step} ${loaded.version}`}
              {...{ filter, standing, onAnswered, onNameless }}
              item={loaded}
              nextHref={hrefOf(next)}
              onRefused={() => visit.refetch()}
            />
          )}
        </Loaded>
      </div>
    </Page>
  )
}

function Step({
  label,
  keys,
  href,
  children,
}: {
  label: string
  keys: string
  href: string | undefined
  children: ReactNode
}): ReactNode {
  if (!href) return <span className="button quiet icon off">{children}</span>
  return (
    <Link href={href} className="button quiet icon" aria-label={label} title={`${label} (${keys})`}>
      {children}
    </Link>
  )
}

function Rail({
  entries,
  current,
  hrefOf,
}: {
  entries: QueueEntry[]
  current: ItemKey
  hrefOf(key: ItemKey): string
}): ReactNode {
  return (
    <nav className="rail" aria-label="Queue">
      {entries.map((entry) => (
        <Link
          key={`${entry.runId} ${entry.step}`}
          href={hrefOf(entry)}
          aria-current={entry.runId === current.runId && entry.step === current.step}
        >
          <EntryIcon entry={entry} />
          <span className="grow">
            <strong className="clip">{entry.title}</strong>
            <EntryNote entry={entry} />
          </span>
        </Link>
      ))}
    </nav>
  )
}
