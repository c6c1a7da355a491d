/** How far a contract has come. A status is free text, so this goes by its words. */
export type Stage = 'planned' | 'producer-shipped' | 'shipped'

const PLANNED =
  /\b(?:propos|draft|plan(?:s|ned|ning)?\b|pending|accepted|to ?do\b|to wire|wip\b|in.(?:progress|review|development)|backlog|blocked|unshipped|unreleased|not (?:yet )?(?:ship|start|releas|implement|built|live))/

/** In lower case, and without the symbol that often comes first. */
const wordsOf = (text: string): string => text.toLowerCase().replace(/^[^\p{L}\p{N}]+/u, '')

export function stageOf(status = ''): Stage {
  const [head = ''] = wordsOf(status).split(/\s[-–—]\s|[;(]/)
  if (/^producer[ -](?:shipped|done)/.test(head)) return 'producer-shipped'
  // As in "shipped, v2 planned".
  if (/^(?:shipped|done|live|released)\b/.test(head)) return 'shipped'
  return PLANNED.test(head) ? 'planned' : 'shipped'
}

/** Whether a backlog row's horizon says that its producer is through with it. */
export const isDelivered = (horizon = ''): boolean => /^(?:producer[ -])?(?:shipped|done)\b/.test(wordsOf(horizon))

export const HORIZONS: readonly string[] = ['near', 'mid', 'later']

/** "Near-term (Q1)" is `near`. A horizon that is none of the usual ones stays as it is. */
export function horizonOf(written = ''): string {
  const words = wordsOf(written)
  return HORIZONS.find((usual) => usual === /^\p{L}+/u.exec(words)?.[0]) ?? words
}
