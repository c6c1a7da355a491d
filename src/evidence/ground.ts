// Finds each field of a record in its source, and says how sure that makes it.
import { firstIndex, isJsonObject, type Json, toPointer } from '../base/index.js'
import type { Evidence, FieldEvidence } from '../define/index.js'
import { Field } from './field.js'
import { cellAt } from './grid.js'
import { supportOf } from './labels/support.js'
import { datesIn } from './match/dates.js'
import { isIsoDate, type Match, matchesOf } from './match/index.js'
import { numbersIn } from './match/numbers.js'
import type { Source, Span } from './source.js'

type Scalar = string | number | boolean

interface Leaf {
  pointer: string
  value: Scalar
  field: Field
  matches: Match[]
  /** Where its extractor says that it stands. */
  cited: readonly Span[]
}

interface Ranked extends Match {
  support: number
  isBesideNeighbour: boolean
  rank: number
}

export interface GroundOptions {
  /** The record's JSON Schema, for the titles and descriptions of its fields. */
  schema?: Json
  /** By pointer: the places of quotes that were given for a field, and found. */
  citations?: ReadonlyMap<string, readonly Span[]>
}

const MISSING = 0.05
/** A quote that exists shows where to look, and not that the conclusion is right. */
const INFERRED = 0.6
const MOST_SOURCES = 3
/** Of a value that stands all over a document, only so many places are weighed. */
const MOST_PLACES = 400
/** In characters. */
const NEARBY = 2500

/** Evidence for every field that says something. `null` and `""` claim nothing, and so have none. */
export function ground(source: Source, record: Json, { schema, citations }: GroundOptions = {}): Evidence {
  const evidence: Evidence = {}
  const matches = new Map<Scalar, Match[]>()
  const groups: { leaves: Leaf[]; isItem: boolean }[] = []
  const collect = (value: Json, field: Field, pointer: string, leaves: Leaf[]): void => {
    if (Array.isArray(value))
      for (const [index, item] of value.entries()) {
        const group = { leaves: [], isItem: true }
        groups.push(group)
        collect(item, field.item, `${pointer}/${index}`, group.leaves)
      }
    else if (isJsonObject(value))
      for (const [name, member] of Object.entries(value))
        collect(member, field.member(name), pointer + toPointer([name]), leaves)
    else if (value !== null && String(value).trim() !== '') {
      const found = matches.get(value) ?? matchesOf(source, value)
      matches.set(value, found)
      leaves.push({ pointer, value, field, matches: found, cited: citations?.get(pointer) ?? [] })
      // Set now, so that the evidence is in the record's order.
      evidence[pointer] = { status: 'missing', confidence: MISSING, sources: [] }
    }
  }
  const top: Leaf[] = []
  collect(record, new Field(schema), '', top)

  const taken = new Map<Field, Set<number>>()
  let lastItemAt = 0
  for (const { leaves, isItem } of [{ leaves: top, isItem: false }, ...groups]) {
    // The field with the fewest places is settled first, and draws the others of its row to it.
    let anchor: Span | undefined
    for (const leaf of leaves.toSorted((a, b) => a.matches.length - b.matches.length)) {
      const used = taken.get(leaf.field) ?? new Set()
      const around = leaf.cited[0]?.start ?? (isItem ? (anchor?.start ?? lastItemAt) : undefined)
      const ranked = rank(source, leaf, { around, anchor: isItem ? anchor : undefined, used })
      const [best] = ranked
      if (best) {
        taken.set(leaf.field, used.add(best.start))
        anchor ??= best
        evidence[leaf.pointer] = found(source, leaf, best, ranked, isItem)
      } else if (leaf.cited.length > 0) evidence[leaf.pointer] = inferred(source, leaf)
    }
    if (isItem && anchor) lastItemAt = anchor.start
  }
  return evidence
}

function rank(
  source: Source,
  { matches, field, cited, value }: Leaf,
  { around, anchor, used }: { around: number | undefined; anchor: Span | undefined; used: ReadonlySet<number> },
): Ranked[] {
  const middle = around === undefined ? 0 : firstIndex(matches, ({ start }) => start >= around)
  const reach = around === undefined ? MOST_PLACES : 10
  const anchorRow = anchor && cellAt(source, anchor.start)?.row
  return (
    matches
      .slice(Math.max(0, middle - reach), middle + reach)
      .map((match): Ranked => {
        const support = supportOf(source, match, field)
        const isBesideNeighbour = anchorRow !== undefined && cellAt(source, match.start)?.row === anchorRow
        const isCited = cited.some(({ start, end }) => start <= match.start && match.end <= end)
        const nearness = anchor ? 1 / (1 + Math.abs(match.start - anchor.start) / 200) : 0
        const bonus = Number(isCited) * 2 + Number(isBesideNeighbour) + nearness - Number(used.has(match.start))
        return { ...match, support, isBesideNeighbour, rank: support + match.closeness + bonus }
      })
      // A lone "no" or "yes" says nothing of this field.
      .filter(({ support }) => typeof value !== 'boolean' || support > 0.5)
      .sort((a, b) => b.rank - a.rank)
  )
}

function found(source: Source, leaf: Leaf, best: Ranked, ranked: readonly Ranked[], isItem: boolean): FieldEvidence {
  // A short value stands in most documents by chance, so it needs its label more.
  const length = best.end - best.start
  const unlabelled = length <= 2 ? 0.45 : length <= 4 ? 0.7 : 0.85
  const support = best.isBesideNeighbour ? Math.max(0.9, best.support) : best.support
  const placed = support < 0 ? unlabelled * (1 + support / 2) : unlabelled + (0.99 - unlabelled) * support
  const lead = isItem ? 1 : support - strongestRival(source, leaf, best)
  const unrivalled = lead >= 0.15 ? 1 : lead > -0.15 ? 0.7 : 0.4
  // A second reading of the same value makes up for a doubtful first.
  const read = Math.max(...ranked.slice(0, MOST_SOURCES).map((match) => legibilityOf(source, match)))
  return {
    status: 'found',
    confidence: rounded(best.closeness * placed * unrivalled * read),
    sources: ranked.slice(0, MOST_SOURCES).map((match) => source.placeOf(match)),
  }
}

/** The best support that another value of its type has nearby, where that is a label at all. */
function strongestRival(source: Source, { value, field }: Leaf, best: Span): number {
  const mentions: readonly (Span & { value: Json; isPercent?: boolean })[] =
    typeof value === 'number' ? numbersIn(source) : isIsoDate(value) ? datesIn(source) : []
  const own = mentions[firstIndex(mentions, ({ start }) => start >= best.start)]
  const supports = mentions
    .slice(
      firstIndex(mentions, ({ start }) => start >= best.start - NEARBY),
      firstIndex(mentions, ({ start }) => start > best.end + NEARBY),
    )
    .filter((other) => other.value !== own?.value && other.start !== best.start && other.isPercent === own?.isPercent)
    .map((other) => supportOf(source, other, field))
  return Math.max(-2, ...supports.filter((support) => support > 0.6))
}

function inferred(source: Source, { value, cited }: Leaf): FieldEvidence {
  // A number or a date that its own quote does not show is more often misread than worked out.
  const isFigure = typeof value === 'number' || isIsoDate(value) || /\d/.test(String(value))
  const places = cited.slice(0, MOST_SOURCES)
  const read = Math.max(...places.map((span) => legibilityOf(source, span)))
  return {
    status: 'inferred',
    confidence: rounded(INFERRED * (isFigure ? 0.5 : 1) * read),
    sources: places.map((span) => source.placeOf(span)),
  }
}

/** OCR's own scores are low for much that it reads rightly, so they count by half. */
export const legibilityOf = (source: Source, span: Span): number => (1 + (source.ocrConfidenceOf(span) ?? 1)) / 2

export const rounded = (confidence: number): number => Math.round(confidence * 1e4) / 1e4

/** A record is no surer than its weakest field, and one that says nothing has shown nothing. */
export function confidenceOf(evidence: Evidence): number {
  const fields = Object.values(evidence)
  return fields.length === 0 ? MISSING : fields.reduce((least, { confidence }) => Math.min(least, confidence), 1)
}
