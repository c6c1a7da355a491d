// Parses the YAML that people and tools commonly write. What it is not sure of, it leaves to `yaml-full.ts`.
import {
  type AliasEvent,
  COLLECTION_STYLE,
  EVENT_ID,
  type Event,
  getScalarValue,
  type MappingEvent,
  parseEvents,
  SCALAR_STYLE,
  type ScalarEvent,
  type SequenceEvent,
} from 'js-yaml'
import { LIMITS } from './limits.js'
import type { YamlCollection, YamlNode, YamlScalar, YamlTree } from './yaml-tree.js'

type NodeEvent = AliasEvent | ScalarEvent | SequenceEvent | MappingEvent

const ABSENT = -1
const WORDS = new Map<string, YamlScalar['value']>([
  ...['', '~', 'null', 'Null', 'NULL'].map((word) => [word, null] as const),
  ...['true', 'True', 'TRUE'].map((word) => [word, true] as const),
  ...['false', 'False', 'FALSE'].map((word) => [word, false] as const),
  ...['.nan', '.NaN', '.NAN'].map((word) => [word, Number.NaN] as const),
])
const NUMBER = /^(?:[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][-+]?\d+)?|0o[0-7]+|0x[\da-fA-F]+)$/
const INFINITY = /^[-+]?\.(?:inf|Inf|INF)$/

/** A byte order mark, a directive, or text after the end of a document. */
const ODD_TEXT = /\uFEFF|(?:^|\n)(?:%|\.\.\.(?!\s*$))/
const MAX_KEY = 1000
const USUAL_ANCHOR = /[\w./-]+(?=[ \r\n,\]}]|$)/y
const COLON = /["']? *: */y
const BEFORE_BLOCK_HEADER = /(?:[^|>#]|#[^\n]*\n)*(?=[|>])/y
const ESCAPED_BREAK_THEN_BLANK = /\\\r?\n[ \t\r]*\n/

/** Undefined for a text that is wrong, or that the two libraries may read differently. */
export function quickTree(text: string): YamlTree | undefined {
  if (ODD_TEXT.test(text)) return undefined
  let events: Event[]
  try {
    events = parseEvents(text, { maxDepth: LIMITS.nesting })
  } catch {
    return undefined
  }
  const root = new TreeBuilder(text).build(events)
  return root?.kind === 'map' || root?.kind === 'list' ? { root, warnings: [] } : undefined
}

/** Each method gives undefined for what is unusual. */
class TreeBuilder {
  /** The end of the last scalar, alias, anchor or colon. */
  #cursor = 0
  #nextTab: number
  /** How many brackets are open. */
  #brackets = 0

  constructor(private readonly text: string) {
    this.#nextTab = text.indexOf('\t')
  }

  build(events: readonly Event[]): YamlNode | undefined {
    const top: YamlCollection = { kind: 'list', start: 0, anchor: undefined, items: [] }
    const open: YamlCollection[] = []
    let parent = top
    for (const event of events) {
      if (event.type === EVENT_ID.DOCUMENT) {
        if (top.items.length > 0) return undefined
      } else if (event.type === EVENT_ID.POP) {
        parent = open.pop() ?? top
        if (this.#brackets > 0) this.#brackets--
      } else {
        const isKey = parent.kind === 'map' && parent.items.length % 2 === 0
        const node = isKey ? this.#key(event, parent) : this.#node(event, parent)
        if (node === undefined) return undefined
        parent.items.push(node)
        if (node.kind === 'list' || node.kind === 'map') {
          open.push(parent)
          parent = node
        }
      }
    }
    return this.#nextTab === ABSENT ? top.items[0] : undefined
  }

  #key(event: NodeEvent, parent: YamlCollection): YamlNode | undefined {
    if (event.type !== EVENT_ID.SCALAR || event.anchorStart !== ABSENT || event.tagStart !== ABSENT) return undefined
    const key = event.valueStart === ABSENT ? undefined : this.#scalar(event, undefined)
    if (key === undefined || !this.#pass(COLON) || this.#cursor - key.start > MAX_KEY) return undefined
    return this.#brackets > 0 || parent.items.length === 0 || this.#startsLine(key.start) ? key : undefined
  }

  #startsLine(offset: number): boolean {
    let before = offset - 1
    while (this.text[before] === ' ') before--
    return this.text[before] === '\n'
  }

  #node(event: NodeEvent, parent: YamlCollection): YamlNode | undefined {
    const { anchorStart, anchorEnd } = event
    const anchor = anchorStart === ABSENT ? undefined : this.text.slice(anchorStart, anchorEnd)
    if (anchor !== undefined) {
      this.#cursor = anchorStart
      if (!this.#pass(USUAL_ANCHOR)) return undefined
    }
    if (event.type === EVENT_ID.ALIAS) return { kind: 'alias', start: anchorStart - 1, name: anchor ?? '' }
    if (event.tagStart !== ABSENT) return undefined
    if (event.type === EVENT_ID.SCALAR) {
      // Only the place after a colon is known for a value that is left out.
      const isLost = event.valueStart === ABSENT && (parent.kind === 'list' || anchor !== undefined)
      return isLost ? undefined : this.#scalar(event, anchor)
    }
    if (event.style === COLLECTION_STYLE.FLOW) this.#brackets++
    return { kind: event.type === EVENT_ID.MAPPING ? 'map' : 'list', start: event.start, anchor, items: [] }
  }

  #scalar(event: ScalarEvent, anchor: string | undefined): YamlScalar | undefined {
    const { style, valueStart, valueEnd, fast } = event
    const isPlain = style === SCALAR_STYLE.PLAIN
    const isBlock = style === SCALAR_STYLE.LITERAL_BLOCK || style === SCALAR_STYLE.FOLDED_BLOCK
    if (isBlock && !this.#pass(BEFORE_BLOCK_HEADER)) return undefined
    const start = isBlock || valueStart === ABSENT ? this.#cursor : isPlain ? valueStart : valueStart - 1
    this.#cursor = Math.max(start, valueEnd)
    if (this.#nextTab !== ABSENT && !this.#passTabs(event, isBlock)) return undefined
    if (isBlock && this.text.endsWith(' ') && !this.text.includes('\n', valueEnd)) return undefined
    if (!fast && !isBlock && ESCAPED_BREAK_THEN_BLANK.test(this.text.slice(start, this.#cursor))) return undefined
    const text = getScalarValue(this.text, event)
    if (isBlock && text.includes(' ') && text.trim() === '') return undefined
    return { kind: 'scalar', start, anchor, text, value: isPlain ? plainValue(text) : text, isPlain }
  }

  /** A tab is usual only as content: within a line of a scalar, or in a block. */
  #passTabs({ valueStart, valueEnd }: ScalarEvent, isBlock: boolean): boolean {
    if (this.#nextTab >= valueEnd) return true
    if (this.#nextTab < valueStart) return false
    this.#nextTab = this.text.indexOf('\t', valueEnd)
    return isBlock || !/\n *\t|\t *\r?\n/.test(this.text.slice(valueStart, valueEnd))
  }

  #pass(expected: RegExp): boolean {
    expected.lastIndex = this.#cursor
    if (!expected.test(this.text)) return false
    this.#cursor = expected.lastIndex
    return true
  }
}

/** By the core schema of YAML 1.2. */
function plainValue(text: string): YamlScalar['value'] {
  if (NUMBER.test(text)) return Number(text)
  const word = WORDS.get(text)
  if (word !== undefined) return word
  return INFINITY.test(text) ? Number(text.replace(/\..*/, 'Infinity')) : text
}
