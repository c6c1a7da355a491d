import MarkdownIt, { type Env } from 'markdown-it'

/** The words of a table cell, and what its markup singled out. */
export interface Cell {
  text: string
  /** The bold phrase that it begins with. */
  lead?: string
  code: string[]
  links: { label: string; target: string }[]
  /** Words that are struck out. They are no part of its text. */
  struck: string
}

/** The targets of links such as `[text][label]`. */
export type LinkDefinitions = Env

const markdown = new MarkdownIt({ html: true })
const NOTHING = /^(?:[-–—]+|n\/a|none)?$/i
const BLANK_TAG = /^<\/?(?:a|b|i|em|strong|code|span|sub|sup|small|kbd|p)\b/i

export function readDefinitions(lines: readonly string[]): LinkDefinitions {
  const definitions: Env = {}
  markdown.parse(lines.join('\n\n'), definitions)
  return definitions
}

export function readCell(source = '', definitions: LinkDefinitions = {}): Cell {
  const cell: Cell = { text: '', code: [], links: [], struck: '' }
  let isStruck = false
  let boldFrom: number | undefined
  let link = { from: 0, target: '' }
  for (const token of markdown.parseInline(source, definitions)[0]?.children ?? []) {
    const { type, content } = token
    if (type === 's_open' || type === 's_close') isStruck = type === 's_open'
    if (isStruck) {
      cell.struck += type === 's_open' ? ' ' : content
      continue
    }
    if (type === 'strong_open') boldFrom = cell.text.trim().length
    else if (type === 'strong_close' && boldFrom === 0) cell.lead ??= tidy(cell.text)
    else if (type === 'link_open') link = { from: cell.text.length, target: String(token.attrGet('href') ?? '') }
    else if (type === 'link_close') cell.links.push({ label: cell.text.slice(link.from), target: link.target })
    else if (type === 'html_inline' && /^<br\b/i.test(content)) cell.text += '; '
    else if (type !== 'html_inline' || !BLANK_TAG.test(content)) cell.text += content
    if (type === 'code_inline') cell.code.push(content)
  }
  const text = tidy(cell.text)
  return { ...cell, text: NOTHING.test(text) ? '' : text, struck: tidy(cell.struck) }
}

export const linkAsNote = ({ label, target }: Cell['links'][number]): string => `${label}: ${target}`

const tidy = (text: string): string => text.replace(/\s+/g, ' ').trim()

/** Splits at a separator, except inside brackets. */
export function splitOutside(text: string, separator: RegExp): string[] {
  let depth = 0
  const masked = text.replace(/./gs, (character) => {
    if ('([{'.includes(character)) depth++
    const isInside = depth > 0
    if (')]}'.includes(character)) depth = Math.max(0, depth - 1)
    return isInside ? '\0' : character
  })
  const parts: string[] = []
  let start = 0
  for (const { index, 0: found } of masked.matchAll(new RegExp(separator, 'g'))) {
    parts.push(text.slice(start, index))
    start = index + found.length
  }
  return [...parts, text.slice(start)].map((part) => part.trim()).filter(Boolean)
}

/** The words before the first remark in brackets or after a dash. */
export function headOf(text: string): string {
  return text.split(/\s*\(|\s[-–—]\s|;/)[0]?.trim() || text
}

/** What `text` says beyond `parts`, which are kept elsewhere: all of it, or nothing. */
export function beyond(text: string, parts: readonly string[]): string | undefined {
  const rest = [...parts].sort((a, b) => b.length - a.length).reduce((left, part) => left.replace(part, ''), text)
  return /[\p{L}\p{N}]/u.test(rest) ? text : undefined
}

/** `text` without the `head` that it begins with, and without the brackets or the dash that set the rest off. */
export function after(text: string, head: string): string {
  const rest = (text.startsWith(head) ? text.slice(head.length) : text).replace(/^[\s:;,–—-]+/, '')
  return /^\([^()]*\)$/.test(rest) ? rest.slice(1, -1) : rest
}

const KNOWN_ENDING =
  /\.(?:json|ya?ml|graphqls?|gql|proto|avsc|ttl|owl|xsd|wsdl|md|sql|[cm]?[jt]sx?|py|cs|go|rs|java|rb|sh)$/i

/** The paths that a cell names. A route (`/health`), a subject (`fleet.gh.*`) or a field is none. */
export function pathsIn({ text, code }: Cell): string[] {
  const words = text.split(/[\s(),;]+/).map((word) => word.replace(/[.:]$/, ''))
  const isPath = (word: string): boolean =>
    /^[\p{L}\p{N}_.][\p{L}\p{N}_./\\@-]*$/u.test(word) &&
    (KNOWN_ENDING.test(word) || word.endsWith('/') || (code.includes(word) && /\/.*\.[a-z]+$/i.test(word)))
  const spaced = code.filter((span) => span.includes('/') && /^\S+\/.*\s/.test(span) && KNOWN_ENDING.test(span))
  const whole = words.filter((word) => isPath(word) && !spaced.some((span) => span.includes(word)))
  return [...new Set([...spaced, ...whole])]
}
