import {
  keepPreviousData,
  QueryClient,
  type UseQueryOptions,
  type UseQueryResult,
  useQuery,
} from '@tanstack/react-query'
import type { ProjectView } from '#api'
import { getJson } from './client'

export const queryClient = new QueryClient({
  // The server is most often on this machine, so being offline says nothing about it.
  defaultOptions: {
    queries: { retry: false, retryOnMount: false, networkMode: 'always' },
    mutations: { networkMode: 'always' },
  },
})

export type Fetched<Body> = UseQueryResult<Body>

type Options<Body> = Pick<UseQueryOptions<Body>, 'refetchInterval' | 'enabled' | 'staleTime'> & {
  /** Goes on showing the last answer while that to another path is on its way. */
  isSmooth?: boolean
}

export function useGet<Body>(path: string, { isSmooth, ...options }: Options<Body> = {}): Fetched<Body> {
  const placeholderData = isSmooth ? keepPreviousData : undefined
  return useQuery({ queryKey: [path], queryFn: () => getJson<Body>(path), placeholderData, ...options })
}

/** Kept until the project's files change. */
export const UNTIL_EDITED = { staleTime: Number.POSITIVE_INFINITY }

export const useProject = (): Fetched<ProjectView> => useGet('/ui/project', UNTIL_EDITED)
