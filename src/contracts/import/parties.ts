import { after, headOf, splitOutside } from './cell.js'

export const ARROW = /\s*(?:→|->|⟶|=>)\s*/
const LONGEST_NAME_WORDS = 5
const SENTENCE = /^(?:also|and|but|which|it|see) /i

export interface Party {
  name: string
  notes?: string
}

/** Whether a name could be that of a repository. */
export const isLayerName = (name: string): boolean =>
  /^[a-z\d][a-z\d._-]*$/.test(name) && !/^(?:cross-cutting|all|any|everyone|various|shared|tbd)$/.test(name)

/** "backend-core UDA (RT6)" is `backend-core` with a remark, where that is known from elsewhere on the page. */
export function partyOf(text: string, known: ReadonlySet<string>): Party {
  const words = headOf(splitOutside(text, ARROW)[0] ?? text).split(' ')
  const pathAt = words.findIndex((word) => /\w\/(?:\w|$)/.test(word) && /[./]/.test(word.replace('/', '')))
  const [first = ''] = words
  const name = known.has(first) ? first : words.slice(0, pathAt > 0 ? pathAt : undefined).join(' ')
  return { name, notes: after(text, name) || undefined }
}

/** "web and ios" is two, and "Research and Development" one: only names such as repositories have are parted. */
function namesIn(item: string): string[] {
  const parts = splitOutside(item, /\s(?:and|&|\/)\s/)
  return parts.every((part) => isLayerName(headOf(part))) ? parts : [item]
}

/** The parties of a cell, and the stretches of it that are sentences and name nobody. */
export function partiesOf(text: string, known: ReadonlySet<string>): { parties: Party[]; prose: string[] } {
  const parties = new Map<string, Party>()
  const prose: string[] = []
  for (const clause of splitOutside(text, /;/)) {
    const [list = '', ...remarks] = splitOutside(clause, /\s[–—]\s/)
    const items = splitOutside(list, /,(?:\s+and\s)?|\s\+\s/).flatMap(namesIn)
    for (const [index, item] of items.entries()) {
      const whole = index === items.length - 1 ? [item, ...remarks].join(' — ') : item
      const lastWord = headOf(item).split(' ').at(-1) ?? ''
      const party = partyOf(whole, known)
      // As in "vendored into backend-core".
      if (!known.has(party.name) && known.has(lastWord)) Object.assign(party, { name: lastWord, notes: whole })
      if (party.name.split(' ').length > LONGEST_NAME_WORDS || SENTENCE.test(party.name)) prose.push(whole)
      else {
        const notes = [parties.get(party.name)?.notes, party.notes].filter(Boolean).join('; ')
        parties.set(party.name, { name: party.name, notes: notes || undefined })
      }
    }
  }
  return { parties: [...parties.values()], prose }
}
