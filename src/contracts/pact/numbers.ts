// JSON.parse reads `1.0` as it does `1`, and rounds a 64-bit id. Pact does neither, so the digits are kept beside the value.
import { visit } from 'jsonc-parser'
import { isJsonObject, type Json, type PathSegment, toPointer } from '../../base/index.js'

/** How the number at a path was written, where JavaScript would write it otherwise. */
export type Spellings = (path: readonly PathSegment[]) => string | undefined

/** The text is scanned only once a number is asked for. */
export function spellingsIn(text: string): Spellings {
  let found: Map<string, string> | undefined
  return (path) => {
    found ??= new Map(oddNumbersIn(text).map((number) => [toPointer(number.path), number.written]))
    return found.get(toPointer(path))
  }
}

export function oddNumbersIn(text: string): { path: PathSegment[]; written: string }[] {
  const found: { path: PathSegment[]; written: string }[] = []
  visit(text, {
    onLiteralValue(value, offset, length, _line, _column, pathOf) {
      const written = typeof value === 'number' && text.slice(offset, offset + length)
      if (written && written !== String(value)) found.push({ path: pathOf(), written })
    },
  })
  return found
}

export const below =
  (spellings: Spellings | undefined, prefix: readonly PathSegment[]): Spellings =>
  (path) =>
    spellings?.([...prefix, ...path])

/** A generator may have put another number in its place, which has no spelling. */
export function spelled(value: number, spellings: Spellings | undefined, path: readonly PathSegment[] = []): string {
  const written = spellings?.(path)
  return written !== undefined && Number(written) === value ? written : String(value)
}

export function jsonAsWritten(value: Json, spellings: Spellings | undefined, path: PathSegment[] = []): string {
  if (typeof value === 'number') return spelled(value, spellings, path)
  const inner = (member: Json, key: PathSegment): string => jsonAsWritten(member, spellings, [...path, key])
  if (Array.isArray(value)) return `[${value.map(inner).join()}]`
  if (!isJsonObject(value)) return JSON.stringify(value)
  const members = Object.entries(value).map(([key, member]) => `${JSON.stringify(key)}:${inner(member, key)}`)
  return `{${members.join()}}`
}
