import type { Profile } from '../capability.js'
import { spacedName } from '../words/terms.js'

/** In the order in which they are embedded. */
export const PARTS = ['description', 'name', 'example', 'body'] as const

export interface Passage {
  part: (typeof PARTS)[number]
  text: string
  /** What the model reads, where that is not the text itself. */
  gist?: string
}

const PIECE_CHARACTERS = 300
const HEAD_CHARACTERS = 1000
const BODY_PIECES = 10
const EXAMPLES = 64
/** Fewer than search's stop words, since a model can make use of "not" or "before". */
const FILLER = /(?<=^|\s)(?:an?|the|and|or|of|to|in|on|for|with|your?|are|is|that|when|by)(?: |$)/gim
const PUNCTUATION = /[.,:;()"&|-]+(?=\s|$)|[("]/g

/** What is embedded of an agent. A model reads only so much at once, and blurs a long text, so a body goes in pieces. */
export function passagesOf({ name, description, labels, examples, body }: Profile): Passage[] {
  const title = spacedName(name)
  const heads = [
    ...piecesOf(description, HEAD_CHARACTERS).slice(0, 4),
    ...piecesOf(labels, HEAD_CHARACTERS).slice(0, 4),
  ]
  const [first = '', ...others] = heads
  const pieces = sampleOf(piecesOf(proseOf(body), PIECE_CHARACTERS))
  const as = (part: Passage['part'], texts: readonly string[]): Passage[] => texts.map((text) => ({ part, text }))
  return [
    ...as('description', [`${title}: ${first}`, ...(first && !body ? [first] : []), ...others]),
    ...as('name', [title]),
    ...as(
      'example',
      examples.slice(0, EXAMPLES).map((example) => example.slice(0, HEAD_CHARACTERS)),
    ),
    ...pieces.map((text): Passage => ({ part: 'body', text, gist: gistOf(text) })),
  ]
}

/** Densest at the start, where a body says what its agent is for. */
function sampleOf(pieces: readonly string[]): readonly string[] {
  const spare = pieces.length - BODY_PIECES
  if (spare <= 0) return pieces
  const places = Array.from({ length: BODY_PIECES }, (_, at) => at + Math.floor(spare * (at / BODY_PIECES) ** 2))
  return places.flatMap((at) => pieces[at] ?? [])
}

/** A model's time goes by tokens, of which filler and punctuation are about a seventh. */
function gistOf(text: string): string {
  return text.replace(PUNCTUATION, '').replace(FILLER, '').trim() || text
}

/** Markdown without its code blocks and marks. */
function proseOf(markdown: string): string {
  return markdown
    .split('```')
    .filter((_, index) => index % 2 === 0)
    .join('\n')
    .replace(/^[ \t#>*|-]+|[*`]/gm, '')
}

/** Whole lines where they fit, else whole words. */
function piecesOf(text: string, size: number): string[] {
  const pieces: string[] = []
  const cut = new RegExp(`\\S.{0,${size - 1}}(?=\\s|$)|\\S{1,${size}}`, 'gu')
  for (const line of text.match(cut) ?? []) {
    const last = pieces.at(-1)
    if (last !== undefined && last.length + line.length <= size) pieces[pieces.length - 1] = `${last}\n${line.trim()}`
    else pieces.push(line.trim())
  }
  return pieces
}
