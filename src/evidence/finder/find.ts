// Fills a type from a document with no model.
import { getOwn, groupBy, type Json, type JsonObject, setOwn, toPointer } from '../../base/index.js'
import type { Evidence } from '../../define/index.js'
import { Field } from '../field.js'
import { gridOf } from '../grid.js'
import { confidenceOf, legibilityOf, rounded } from '../ground.js'
import { agreementOf, supportOf } from '../labels/support.js'
import { termsOf } from '../labels/terms.js'
import type { Source, Span } from '../source.js'
import { candidatesOf } from './candidates.js'
import { featuresOf, priorOf } from './features.js'
import { keyOf, type Learned, MOST_DEPTH } from './learn.js'
import { probabilitiesOf } from './ranker.js'
import { tableRowsOf } from './tables.js'

export interface Finding {
  /** Undefined where nothing was found. */
  record: Json | undefined
  evidence: Evidence
  /** That of its weakest field, counting those that were left out although they may be there. */
  confidence: number
  /** The pointers of required fields for which the document has no candidate. */
  lacking: string[]
}

/** An optional field is left out where its best candidate is less likely than this. */
const LEAST_PROBABILITY = 0.3
const MOST_SOURCES = 3
/** Labels alone never make a field certain. */
const UNTAUGHT_CEILING = 0.98

export function find(source: Source, schema: Json, learned: Learned = {}): Finding {
  const search = new Search(source, learned)
  const record = search.fill(new Field(schema), '', 0)
  const { evidence, doubts, lacking } = search
  return { record, evidence, lacking, confidence: rounded(Math.min(confidenceOf(evidence), ...doubts)) }
}

class Search {
  readonly evidence: Evidence = {}
  /** For each thing that was left out, how sure it is that the document does not have it. */
  readonly doubts: number[] = []
  readonly lacking: string[] = []

  constructor(
    private readonly source: Source,
    private readonly learned: Learned,
  ) {}

  fill(field: Field, pointer: string, depth: number): Json | undefined {
    if (field.kind === 'list') return this.#list(field, pointer)
    if (field.kind !== 'record') return this.#scalar(field, pointer)
    const record: JsonObject = {}
    const lackedBefore = this.lacking.length
    for (const member of depth < MOST_DEPTH ? field.members : []) {
      const inner = pointer + toPointer([member.name])
      const value = this.fill(member, inner, depth + 1)
      if (value !== undefined) setOwn(record, member.name, value)
      else if (member.isRequired && member.types.includes('null')) setOwn(record, member.name, null)
      else if (member.isRequired && !('default' in member.schema)) this.lacking.push(inner)
    }
    const isWhole = this.lacking.length === lackedBefore && Object.keys(record).length > 0
    if (isWhole || !mayBeAbsent(field)) return record
    this.lacking.length = lackedBefore
    for (const key of Object.keys(this.evidence)) if (key.startsWith(`${pointer}/`)) delete this.evidence[key]
    if (Object.keys(record).length > 0) this.doubts.push(0.5)
    return undefined
  }

  #scalar(field: Field, pointer: string): Json | undefined {
    const { source } = this
    const taught = getOwn(this.learned, pointer)
    const candidates = candidatesOf(source, field, taught?.known)
    const weights = taught ? new Map(taught.weights) : priorOf(field)
    const probabilities = probabilitiesOf(weights, featuresOf(source, field, candidates))
    const scored = candidates.map((candidate, index) => ({ ...candidate, probability: probabilities[index] ?? 0 }))
    const [best] = [...groupBy(scored, ({ value }) => keyOf(value)).values()]
      .map((same) => ({
        places: same.sort((a, b) => b.probability - a.probability),
        probability: same.reduce((sum, { probability }) => sum + probability, 0),
      }))
      .sort((a, b) => b.probability - a.probability)
    const presence = taught?.presence ?? 0
    const [first] = best?.places ?? []
    if (!best || !first || (mayBeAbsent(field) && best.probability < LEAST_PROBABILITY * (1 - presence))) {
      this.doubts.push(Math.min(1 - presence, 1 - (best?.probability ?? 0), this.#absenceOf(field)))
      return undefined
    }
    // Examples hold too few of OCR's slips to teach all that its doubts are worth, so those always count.
    const legibility = Math.max(...best.places.slice(0, MOST_SOURCES).map((place) => legibilityOf(source, place)))
    const trust = (presence > 0.95 ? 1 : UNTAUGHT_CEILING) * legibility
    const places = [...groupBy(best.places, ({ start }) => start).values()].flatMap((same) => same.slice(0, 1))
    this.#cite(pointer, best.probability * trust, places.slice(0, MOST_SOURCES))
    return first.value
  }

  #list(field: Field, pointer: string): Json | undefined {
    const { source } = this
    const { item } = field
    const items: Json[] = []
    if (item.kind === 'record') {
      const { rows, isComplete } = tableRowsOf(source, item)
      if (!isComplete) this.doubts.push(0.5)
      for (const row of rows) {
        for (const [{ name }, cell] of row)
          this.#cite(pointer + toPointer([items.length, name]), cell.confidence * legibilityOf(source, cell), [cell])
        items.push(Object.fromEntries([...row].map(([{ name }, { value }]) => [name, value])))
      }
    } else if (item.kind !== 'list') {
      const labelled = candidatesOf(source, item).filter(
        (each) => !each.traits.some((trait) => /several|head|plain/.test(trait)) && supportOf(source, each, item) > 0.7,
      )
      for (const same of groupBy(labelled, ({ value }) => keyOf(value)).values()) {
        // Nothing shows that such a list is complete.
        this.#cite(`${pointer}/${items.length}`, 0.6, same.slice(0, MOST_SOURCES))
        items.push(same[0]?.value ?? null)
      }
    }
    if (items.length > 0) return items
    this.doubts.push(0.4)
    return mayBeAbsent(field) || Number(field.schema.minItems) > 0 ? undefined : []
  }

  /** How sure it is that a field which was not found is not there: hardly, where its label is. */
  #absenceOf(field: Field): number {
    const { source } = this
    const cells = source.pages.flatMap((page) => gridOf(page, source).cells)
    const isNamed = cells.some((cell) => agreementOf(field, termsOf(source.textOf(cell).slice(0, 60))) > 0.7)
    const read = source.pages.reduce((least, { layout }) => Math.min(least, layout.ocr?.confidence ?? 1), 1)
    return isNamed ? 0.3 : 0.9 * read
  }

  #cite(pointer: string, confidence: number, places: readonly Span[]): void {
    const sources = places.map((span) => this.source.placeOf(span))
    this.evidence[pointer] = { status: 'found', confidence: rounded(confidence), sources }
  }
}

const mayBeAbsent = (field: Field): boolean =>
  !field.isRequired || field.types.includes('null') || 'default' in field.schema
