// Which fields deserve a look first, and what they are called.
import type { FieldSupport, ItemValue, Place, ReviewItem } from '#api'
import { segmentsOf } from '../json'
import type { Tone } from '../parts/status'

export const isDoubtful = ({ status, confidence }: FieldSupport, threshold: number): boolean =>
  status === 'missing' || confidence < threshold

export function toneOfSupport(support: FieldSupport | undefined, threshold = 0.8): Tone {
  if (!support) return 'plain'
  return support.status === 'missing' ? 'bad' : isDoubtful(support, threshold) ? 'warn' : 'good'
}

/** For each doubtful field, and each group or list around one: the lowest confidence in it. */
export function doubtsOf({ evidence }: ItemValue, threshold: number): Map<string, number> {
  const doubts = new Map<string, number>()
  for (const [pointer, support] of Object.entries(evidence)) {
    if (!isDoubtful(support, threshold)) continue
    for (const { index } of pointer.matchAll(/\/|$/g)) {
      const around = pointer.slice(0, index)
      doubts.set(around, Math.min(support.confidence, doubts.get(around) ?? 1))
    }
  }
  return doubts
}

/** Where the field that comes first in the form most likely stands. */
export function firstPlaceOf({ values, threshold }: ReviewItem): Place | undefined {
  const placed = values.flatMap(({ evidence }) => Object.values(evidence)).filter(({ sources }) => sources.length > 0)
  const [weakest] = placed.filter((each) => isDoubtful(each, threshold)).sort((a, b) => a.confidence - b.confidence)
  return (weakest ?? placed[0])?.sources[0]
}

/** `invoiceNumber` and `invoice_number` are both "Invoice number". */
export function labelOfName(name: string): string {
  const words = name
    .replace(/(\p{Ll})(\p{Lu})(?=\p{Ll})/gu, (_, end, start) => `${end} ${start.toLowerCase()}`)
    .replace(/(?<=.)[_-]+(?=.)/g, ' ')
  return words.replace(/^./u, (first) => first.toUpperCase())
}

export const labelOfPointer = (pointer: string): string =>
  segmentsOf(pointer)
    .map((key) => (/^\d+$/.test(key) ? Number(key) + 1 : labelOfName(key)))
    .join(' › ')
