import { keepPreviousData, queryOptions, useQuery } from '@tanstack/react-query'
import { useEffect } from 'react'
import type { ItemKey, QueueFilter, QueueView, ReviewItem, Standing, Visit } from '#api'
import { getJson, post, request, withQuery } from '../api/client'
import { type Fetched, queryClient, useGet } from '../api/queries'
import { useParams } from '../links'
import { prefetchPage } from './document/queries'
import { firstPlaceOf } from './doubts'
import { reviewer, TAB } from './reviewer'

export const POLL_MS = 2000

export function useFilter(): { pipeline?: string; run?: string } {
  const params = useParams()
  return { pipeline: params.get('pipeline'), run: params.get('run') }
}

const WAITING = '/ui/reviews?limit=0'

export const recountWaiting = (): void => void queryClient.invalidateQueries({ queryKey: [WAITING] })

/** How many items wait, in all. */
export function useWaiting(): number | undefined {
  return useGet<QueueView>(WAITING, { refetchInterval: 2 * POLL_MS }).data?.total
}

export const itemQuery = ({ runId, step }: ItemKey) =>
  queryOptions({
    queryKey: ['review', runId, step],
    queryFn: () => getJson<ReviewItem>(withQuery('/ui/reviews/item', { runId, step })),
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 60_000,
    retryOnMount: true,
  })

/** What goes wrong here is met again, and told, when the item is opened. */
export async function prefetchItem(key: ItemKey): Promise<void> {
  try {
    const item = await queryClient.fetchQuery(itemQuery(key))
    const place = firstPlaceOf(item)
    const document = place?.document ?? item.documents[0]
    if (document) await prefetchPage(document, place)
  } catch {}
}

export const visitOf = ({ runId, step }: ItemKey, filter: QueueFilter): Visit => ({
  runId,
  step,
  ...filter,
  tab: TAB,
  by: reviewer(),
})

/** Tells the server that this tab has an item open, for as long as it has, and hears who else has been at it. */
export function useStanding({ runId, step }: ItemKey, filter: QueueFilter): Fetched<Standing> {
  const query = useQuery({
    queryKey: ['standing', runId, step, filter],
    queryFn: () => post<Standing>('/ui/reviews/visit', visitOf({ runId, step }, filter)),
    refetchInterval: POLL_MS,
    refetchIntervalInBackground: true,
    placeholderData: keepPreviousData,
    gcTime: 0,
  })
  useEffect(() => {
    const leave = (): void => {
      const body = JSON.stringify(visitOf({ runId, step }, {}))
      const headers = { 'content-type': 'application/json' }
      // A hold that is not let go of runs out.
      request('/ui/reviews/leave', { method: 'POST', body, headers, keepalive: true }).catch(() => {})
    }
    addEventListener('pagehide', leave)
    return () => {
      removeEventListener('pagehide', leave)
      leave()
    }
  }, [runId, step])

  const next = JSON.stringify(query.isPlaceholderData ? [] : (query.data?.next ?? []))
  useEffect(() => {
    const keys: ItemKey[] = JSON.parse(next)
    keys.reduce((before, key) => before.then(() => prefetchItem(key)), Promise.resolve())
  }, [next])
  return query
}
