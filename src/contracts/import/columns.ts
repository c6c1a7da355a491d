import { type Cell, type LinkDefinitions, linkAsNote, readCell, splitOutside } from './cell.js'
import { ARROW } from './parties.js'

/** The first that matches a heading names its column. */
const COLUMNS = [
  ['id', /^(?:#|id|no\.?|ref|key)$/],
  ['flow', /^(?:producer|provider)s?\b.*\bconsumers?$/],
  ['spec', /^(?:spec|specification|schema|file|path|artifact|contract file|spec file)s?$/],
  ['test', /\btests?\b|^enforced by$|^verification$/],
  ['title', /^(?:contract|name|api|interface|title)s?(?: name)?$/],
  ['producer', /^(?:producer|provider|owner|vendor|publisher|produced by|owned by)s?$/],
  ['consumers', /^(?:consumer|client|subscriber|used by|consumed by)s?$/],
  ['status', /^(?:status|state)$/],
  ['adr', /\badrs?\b|^decisions?$/],
  ['type', /^(?:type|kind|format)$/],
  ['horizon', /^(?:horizon|when|timeframe)$/],
  ['notes', /^(?:note|comment|description|remark)s?$/],
] as const

export type Column = (typeof COLUMNS)[number][0]

export interface Fields {
  cells: Partial<Record<Column, Cell>>
  /** The cells of columns that mean nothing to us, each with its heading. */
  others: string[]
  /** Whether its name is struck out. */
  isStruck: boolean
}

export class Columns {
  readonly headings: string[]
  readonly #columns: (Column | undefined)[]

  constructor(header: readonly string[]) {
    this.headings = header.map((cell) => readCell(cell).text)
    const meanings = this.headings.map((heading) => {
      const words = heading.toLowerCase().replace(/\s*\(.*\)|:$/g, '')
      return COLUMNS.find(([, pattern]) => pattern.test(words))?.[0]
    })
    this.#columns = meanings.map((column, index) => (meanings.indexOf(column) === index ? column : undefined))
  }

  has(column: Column): boolean {
    return this.#columns.includes(column)
  }

  get listsContracts(): boolean {
    const isNamed = this.has('title') || this.has('id')
    return isNamed && (['flow', 'producer', 'consumers', 'spec', 'horizon'] as const).some((column) => this.has(column))
  }

  get unknown(): string[] {
    return this.headings.filter((_, index) => !this.#columns[index])
  }

  read(row: readonly string[], definitions?: LinkDefinitions): Fields {
    const fields: Fields = { cells: {}, others: [], isStruck: false }
    for (const [index, column] of this.#columns.entries()) {
      const cell = readCell(row[index], definitions)
      if (cell.struck && !cell.text && (column === 'title' || column === 'id')) fields.isStruck = true
      if (cell.struck) fields.others.push(`Struck out under ${this.headings[index]}: ${cell.struck}`)
      if (cell.text && column) fields.cells[column] = cell
      else if (cell.text) fields.others.push(`${this.headings[index]}: ${cell.text}`, ...cell.links.map(linkAsNote))
    }
    const { flow } = fields.cells
    if (flow) {
      const [producer = '', ...consumers] = splitOutside(flow.text, ARROW)
      fields.cells.producer = { ...flow, text: producer }
      if (consumers.length > 0) fields.cells.consumers = { ...flow, text: consumers.join(' → ') }
    }
    return fields
  }
}
