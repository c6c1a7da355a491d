import { queryOptions } from '@tanstack/react-query'
import type { DocumentLink, DocumentView, LayoutPage, Place } from '#api'
import { getJson, request } from '../../api/client'
import { queryClient } from '../../api/queries'
import { pageIndexOf } from './words'

/** A document never changes, and a clerk goes through thousands in a day. */
const KEPT = { staleTime: 'static', gcTime: 60_000, retryOnMount: true } as const

export const outlineQuery = ({ query }: DocumentLink) =>
  queryOptions({
    queryKey: ['document', query],
    queryFn: () => getJson<DocumentView>(`/ui/documents?${query}`),
    ...KEPT,
  })

export const pageQuery = ({ query }: DocumentLink, page: number) =>
  queryOptions({
    queryKey: ['document', query, page],
    queryFn: () => getJson<LayoutPage>(`/ui/documents/page?${query}&page=${page}`),
    ...KEPT,
  })

export const pictureQuery = ({ query }: DocumentLink, page: number) =>
  queryOptions({
    queryKey: ['picture', query, page],
    async queryFn() {
      const blob = await (await request(`/ui/documents/picture?${query}&page=${page}`)).blob()
      // Loaded here, so that a picture that was fetched ahead is drawn in the very frame in which its item opens.
      const image = Object.assign(new Image(), { src: URL.createObjectURL(blob) })
      await image.decode()
      return image
    },
    ...KEPT,
    gcTime: 20_000,
  })

queryClient.getQueryCache().subscribe(({ type, query: { state } }) => {
  if (type === 'removed' && state.data instanceof HTMLImageElement) URL.revokeObjectURL(state.data.src)
})

/** Fetches the page that a viewer would open at. */
export async function prefetchPage(document: DocumentLink, place: Place | undefined): Promise<void> {
  const { pages } = await queryClient.fetchQuery(outlineQuery(document))
  const index = Math.max(0, place ? pageIndexOf(place, pages) : 0)
  await Promise.all([
    queryClient.prefetchQuery(pageQuery(document, index)),
    pages[index]?.hasPicture && queryClient.prefetchQuery(pictureQuery(document, index)),
  ])
}
