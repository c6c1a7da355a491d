import { useMutation } from '@tanstack/react-query'
import type { DeskAnswer, ItemValue, Json, QueueFilter, ReviewItem, Standing } from '#api'
import { post, statusOf } from '../api/client'
import { type Fault, faultsOf } from '../start/faults'
import { type Draft, isSame, valueAt } from './draft'
import { rememberRun } from './outcomes'
import { recountWaiting, visitOf } from './queries'

/** By the name of a value: what was sent, and what was wrong with it. */
type Faults = ReadonlyMap<string, { content: Json | undefined; found: Fault[] }>

export interface Answering {
  send(approved: boolean): void
  isPending: boolean
  error: Error | null
  /** New with each answer that had faults. */
  refused: object | undefined
  /** Those of fields that have not been changed since. */
  faultsIn(value: ItemValue): Fault[]
}

interface Listeners {
  onAnswered(standing: Standing, approved: boolean): void
  onRefused(): void
}

/** Corrections are held to their types first, so that each slip is named at its field. */
export function useAnswer(
  item: ReviewItem,
  draft: Draft,
  filter: QueueFilter,
  { onAnswered, onRefused }: Listeners,
): Answering {
  const { mutate, isPending, error, data } = useMutation({
    async mutationFn(approved: boolean): Promise<{ faults?: Faults; standing?: Standing }> {
      const values = approved ? draft.corrections : {}
      const faults = new Map<string, { content: Json | undefined; found: Fault[] }>()
      for (const { name, typeId, schema } of item.values.filter((each) => Object.hasOwn(values, each.name))) {
        const value = values[name]
        // A server that exposes only some pipelines may not tell of the type. The answer is still held to it.
        const found = await faultsOf({ type: schema === undefined ? undefined : typeId, value }).catch(
          (thrown: unknown) => (statusOf(thrown) === 404 ? faultsOf({ value }) : Promise.reject(thrown)),
        )
        if (found.length > 0) faults.set(name, { content: values[name], found })
      }
      if (faults.size > 0) return { faults }
      const answer: DeskAnswer = {
        ...visitOf(item, filter),
        version: item.version,
        approved,
        values,
        note: draft.note.trim() || undefined,
      }
      const standing = await post<Standing>('/ui/reviews/answer', answer)
      rememberRun(item.runId)
      draft.forget()
      recountWaiting()
      return { standing }
    },
    gcTime: 0,
  })
  return {
    // These listeners are not called once the reviewer has gone to another view.
    send: (approved) =>
      mutate(approved, { onSuccess: ({ standing }) => standing && onAnswered(standing, approved), onError: onRefused }),
    isPending,
    error,
    refused: data?.faults,
    faultsIn(value) {
      const { content, found = [] } = data?.faults?.get(value.name) ?? {}
      return found.filter(({ path }) => isSame(valueAt(content, path), valueAt(draft.contentOf(value), path)))
    },
  }
}
