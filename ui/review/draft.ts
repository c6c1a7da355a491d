// What a reviewer has changed, which lasts until it is sent or the tab is closed.
import type { ItemValue, Json, ReviewItem } from '#api'
import { isObject, own, segmentsOf } from '../json'
import { useKept } from '../parts/use-kept'

interface Kept {
  values?: Record<string, Json>
  /** For a list whose items were added or removed: each item's first index, by which it keeps its evidence. */
  origins?: Record<string, number[]>
  note?: string
}

export interface Draft {
  note: string
  /** Those that differ from the question's. */
  corrections: Record<string, Json>
  hasWork: boolean
  contentOf(value: ItemValue): Json | undefined
  originsOf(key: string): number[] | undefined
  set(value: ItemValue, path: string, next: Json | undefined, origins?: Record<string, number[]>): void
  setNote(note: string): void
  forget(): void
}

export const isSame = (a: Json | undefined, b: Json | undefined): boolean => JSON.stringify(a) === JSON.stringify(b)

export function valueAt(whole: Json | undefined, pointer: string): Json | undefined {
  const step = (at: Json | undefined, key: string): Json | undefined =>
    Array.isArray(at) ? at[Number(key)] : isObject(at) ? own(at, key) : undefined
  return segmentsOf(pointer).reduce(step, whole)
}

function withValue(whole: Json | undefined, [key, ...rest]: string[], next: Json | undefined): Json | undefined {
  if (key === undefined) return next
  if (Array.isArray(whole)) return whole.with(Number(key), withValue(whole[Number(key)], rest, next) ?? null)
  const record = isObject(whole) ? whole : {}
  const member = withValue(own(record, key), rest, next)
  const { [key]: _, ...others } = record
  return member === undefined ? others : { ...record, [key]: member }
}

export function useDraft({ runId, step, version, values }: ReviewItem): Draft {
  const [kept, keep] = useKept<Kept>(`review ${runId} ${step} ${version}`)
  const contentOf = ({ name, content }: ItemValue): Json | undefined =>
    kept?.values && Object.hasOwn(kept.values, name) ? kept.values[name] : content
  const changed = values.filter(
    (value) => contentOf(value) !== value.content && !isSame(contentOf(value), value.content),
  )
  return {
    note: kept?.note ?? '',
    corrections: Object.fromEntries(changed.map((value) => [value.name, contentOf(value) ?? null])),
    hasWork: changed.length > 0 || !!kept?.note,
    contentOf,
    originsOf: (key) => own(kept?.origins, key),
    set(value, path, next, origins) {
      const content = withValue(contentOf(value), segmentsOf(path), next) ?? null
      keep({ ...kept, values: { ...kept?.values, [value.name]: content }, origins: { ...kept?.origins, ...origins } })
    },
    setNote: (note) => keep({ ...kept, note }),
    forget: () => kept && keep(undefined),
  }
}
