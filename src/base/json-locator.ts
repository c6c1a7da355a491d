// Finds paths in a JSON text that has been parsed. It builds no tree, and reads only the containers on a path.
import { createScanner, type JSONScanner } from 'jsonc-parser'
import type { Locator, SourceText } from './document.js'

interface Member {
  /** Where its key starts, or for an item, its value. */
  key: number
  value: number
}

export function jsonLocator(text: string, source: SourceText): Locator {
  const scanner = createScanner(text, true)
  const containers = new Map<number, Map<string, Member>>()
  let ends: Map<number, number> | undefined
  const membersAt = (start: number): Map<string, Member> => {
    ends ??= containerEnds(text)
    const members = containers.get(start) ?? readMembers(text, scanner, start, ends)
    containers.set(start, members)
    return members
  }
  return (path, part = 'value') => {
    scanner.setPosition(0)
    const root = nextToken(scanner)
    let found: Member = { key: root, value: root }
    for (const segment of path) {
      const member = membersAt(found.value).get(String(segment))
      if (member === undefined) break
      found = member
    }
    return source.at(found[part])
  }
}

function nextToken(scanner: JSONScanner): number {
  scanner.scan()
  return scanner.getTokenOffset()
}

function readMembers(
  text: string,
  scanner: JSONScanner,
  start: number,
  ends: Map<number, number>,
): Map<string, Member> {
  const members = new Map<string, Member>()
  const last = (ends.get(start) ?? 0) - 1
  scanner.setPosition(start + 1)
  for (let key = nextToken(scanner); key < last; key = nextToken(scanner)) {
    if (text[key] === ',') continue
    const isItem = text[start] === '['
    const name = isItem ? String(members.size) : scanner.getTokenValue()
    if (!isItem) nextToken(scanner)
    const value = isItem ? key : nextToken(scanner)
    members.set(name, { key, value })
    scanner.setPosition(ends.get(value) ?? scanner.getPosition())
  }
  return members
}

/** Where each array and object ends, by where it starts. */
function containerEnds(text: string): Map<number, number> {
  const ends = new Map<number, number>()
  const open: number[] = []
  const trivia = createScanner(text)
  for (let at = 0; at < text.length; at++) {
    const char = text[at]
    if (char === ' ') continue
    if (char === '"') at = closingQuote(text, at)
    else if (char === '{' || char === '[') open.push(at)
    else if (char === '}' || char === ']') ends.set(open.pop() ?? 0, at + 1)
    else if (char === '/') {
      trivia.setPosition(at)
      trivia.scan()
      at = trivia.getPosition() - 1
    }
  }
  return ends
}

/** The offset of the quote that ends the string which starts at `opening`, or the end of the text. */
export function closingQuote(text: string, opening: number): number {
  let at = opening + 1
  for (; at < text.length && text[at] !== '"'; at++) if (text[at] === '\\') at++
  return at
}
