// Parsers of flags that several commands share.
import { InvalidArgumentError } from 'commander'
import { SlotwiseError } from '../base/index.js'

/** For a flag that may be repeated. */
export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value]

/** For a flag that may be repeated, or hold several values with commas or spaces between. */
export const list = (text: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...text.split(/[\s,]+/).filter(Boolean),
]

export function count(text: string): number {
  if (/^\d+$/.test(text)) return Number(text)
  throw new InvalidArgumentError('It must be a whole number.')
}

/** Headers or variables. A faulty one is not repeated in the error, since it may be a secret. */
export function pairsOf(texts: readonly string[], separator: string, flag: string): Record<string, string> {
  const pairs = texts.map((text) => {
    const at = text.indexOf(separator)
    if (at < 1) throw new SlotwiseError('usage/arguments', `Write ${flag} as "name${separator}value".`)
    return [text.slice(0, at).trim(), text.slice(at + 1).trim()]
  })
  return Object.fromEntries(pairs)
}
