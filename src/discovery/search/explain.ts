import { shorten } from '../../base/index.js'
import type { Capability, Profile } from '../capability.js'
import type { Passage } from '../meaning/passages.js'
import { bagHas } from '../words/field.js'
import { type Term, termsOf } from '../words/terms.js'
import { type Analysis, begins, holdsNearly } from '../words/word-index.js'

const LISTED_WORDS = 6
const QUOTED_CHARACTERS = 80

export interface Explanation {
  reasons: string[]
  /** Such as `domain:security` or `term:invoice`. */
  labels: string[]
}

/** Which of the request's words an agent has, and where. */
export function explainWords(
  terms: readonly Term[],
  { domains, operations }: Capability,
  profile: Profile,
  { name, head, body, words: own }: Analysis,
  hasBeginnings: boolean,
): Explanation {
  const hashesOf = (text: string): Set<number> => new Set(termsOf(text).map(({ hash }) => hash))
  const [described, labelled] = [hashesOf(profile.description), hashesOf(profile.labels)]
  const places: [string, (term: Term) => boolean][] = [
    ['in its name', ({ hash }) => name.has(hash)],
    ['in its description', ({ hash }) => described.has(hash)],
    ['in its capabilities', ({ hash }) => labelled.has(hash)],
    ['in its examples', ({ hash }) => bagHas(head, hash)],
    ['in its body', ({ hash }) => bagHas(body, hash)],
    ['in a similar form', (term) => holdsNearly(head, term)],
    ['at the start of a word', (term) => hasBeginnings && own.some((word) => begins(term, word))],
  ]
  const left = new Set(terms)
  const reasons: string[] = []
  const words: string[] = []
  for (const [place, holds] of places) {
    const found = [...left].filter(holds)
    for (const term of found) left.delete(term)
    const listed = found.slice(0, LISTED_WORDS).map(({ word }) => word)
    const more = found.length > listed.length ? ` and ${found.length - listed.length} more` : ''
    if (found.length > 0) reasons.push(`has ${listed.map((word) => `"${word}"`).join(', ')}${more} ${place}`)
    words.push(...listed)
  }
  const asked = new Set(terms.map(({ hash }) => hash))
  const isAsked = (label: string): boolean => termsOf(label).some(({ hash }) => asked.has(hash))
  const labels = [
    ...domains.filter(isAsked).map((domain) => `domain:${domain}`),
    ...operations
      .filter((operation) => [operation.name, ...(operation.synonyms ?? [])].some(isAsked))
      .map((operation) => `operation:${operation.name}`),
    ...words.map((word) => `term:${word}`),
  ]
  return { reasons, labels }
}

export function explainMeaning(similarity: number, closest: Passage | undefined): Explanation {
  const text = closest?.text.replace(/\s+/g, ' ') ?? ''
  const quote = shorten(text, QUOTED_CHARACTERS)
  const part = closest?.part ?? 'description'
  const where = closest && part !== 'description' ? `${part} "${quote}"` : part
  return { reasons: [`is close in meaning (${similarity.toFixed(2)}) by its ${where}`], labels: [`meaning:${part}`] }
}
