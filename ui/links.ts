// The URL of every view.
import { useSearchParams } from 'wouter'
import { path, type Query, withQuery } from './api/client'

export const links = {
  pipeline: (id: string, query: Query = {}) => withQuery(path`/pipelines/${id}`, query),
  start: (id: string) => path`/start/${id}`,
  runs: (query: Query = {}) => withQuery('/runs', query),
  run: (id: string, query: Query = {}) => withQuery(path`/runs/${id}`, query),
  runGraph: (id: string, query: Query = {}) => withQuery(path`/runs/${id}/graph`, query),
  lineage: (id: string, query: Query = {}) => withQuery(path`/runs/${id}/lineage`, query),
  queue: (query: Query = {}) => withQuery('/review', query),
  review: ({ runId, step }: { runId: string; step: string }, query: Query = {}) =>
    withQuery(path`/review/${runId}`, { step, ...query }),
  evalRun: (id: string, query: Query = {}) => withQuery(path`/evals/${id}`, query),
  agent: (agent: string) => withQuery('/catalogue', { agent }),
  type: (type: string) => withQuery('/catalogue/types', { type }),
  plan: (query: Query = {}) => withQuery('/catalogue/plan', query),
}

interface Params {
  get(name: string): string | undefined
  all(name: string): string[]
  /** This view's URL, with some of its parameters changed. */
  href(changes: Query): string
}

/** What is selected or typed in a view is part of its URL. */
export function useParams(): Params {
  const [params] = useSearchParams()
  const current = Object.fromEntries([...params.keys()].map((name) => [name, params.getAll(name)]))
  return {
    get: (name) => params.get(name) ?? undefined,
    all: (name) => params.getAll(name),
    href: (changes) => withQuery(location.pathname, { ...current, ...changes }),
  }
}
