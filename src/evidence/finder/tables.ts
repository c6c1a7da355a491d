// Reads a list of records from a table whose header names their fields.
import { firstIndex } from '../../base/index.js'
import type { Field } from '../field.js'
import { type Cell, gridOf, overlapOf, type Row } from '../grid.js'
import { agreementOf } from '../labels/support.js'
import { termsOf } from '../labels/terms.js'
import type { Source } from '../source.js'
import { type Candidate, candidatesOf, isPhrase } from './candidates.js'

export type TableRow = Map<Field, Candidate & { confidence: number }>

interface Column {
  field: Field
  head: Cell
  agreement: number
}

const LEAST_AGREEMENT = 0.3
/** Rows that fit no column, such as a note under an item, before a table counts as ended. */
const MOST_MISFITS = 2
const SUMS = ['total', 'net', 'tax']

/** The rows under every such header, on any page. `isComplete` is false where a row with figures was passed over. */
export function tableRowsOf(source: Source, item: Field): { rows: TableRow[]; isComplete: boolean } {
  const fields = item.members.filter(({ kind }) => kind !== 'record' && kind !== 'list')
  const typed = new Map(
    fields
      .filter((field) => !isPhrase(field))
      .map((field) => [field, candidatesOf(source, field).sort((a, b) => a.start - b.start)]),
  )
  const rows: TableRow[] = []
  let isComplete = true
  let table: { header: Row; columns: Column[] } | undefined
  let misfits = 0
  for (const row of source.pages.flatMap((page) => gridOf(page, source).rows)) {
    const columns = columnsOf(source, row, fields)
    if (columns.length >= Math.min(2, fields.length)) [table, misfits] = [{ header: row, columns }, 0]
    else if (table) {
      const read = readRow(source, row, table.header, table.columns, typed)
      const texts = row.cells.map((cell) => source.textOf(cell))
      const isWhole = read.size === table.columns.length
      const isSum = !isWhole && [...termsOf(texts.join(' '))].some((term) => SUMS.includes(term))
      const fits =
        !isSum &&
        read.size >= Math.min(2, fields.length) &&
        fields.every((field) => !field.isRequired || read.has(field))
      if (fits) rows.push(read)
      else if (!isSum && (texts.length > 1 || read.size > 0)) isComplete = false
      misfits = fits ? 0 : misfits + 1
      if (isSum || misfits > MOST_MISFITS) table = undefined
    }
  }
  return { rows, isComplete }
}

function columnsOf(source: Source, { cells }: Row, fields: readonly Field[]): Column[] {
  if (cells.some((cell) => /\d[.,]\d/.test(source.textOf(cell)))) return []
  const pairs = cells.flatMap((head) => {
    const terms = termsOf(source.textOf(head))
    // Over a column, "total" and "amount" are one word.
    const alike = new Set([...terms].map((term) => ({ total: 'amount', amount: 'total' })[term] ?? term))
    if (terms.has('total')) for (const term of ['price', 'net']) alike.delete(term)
    return fields.map((field) => ({
      field,
      head,
      agreement: Math.max(agreementOf(field, terms), 0.9 * agreementOf(field, alike)),
    }))
  })
  const columns: Column[] = []
  for (const pair of pairs.sort((a, b) => b.agreement - a.agreement))
    if (
      pair.agreement >= LEAST_AGREEMENT &&
      !columns.some(({ field, head }) => field === pair.field || head === pair.head)
    )
      columns.push(pair)
  return columns
}

function readRow(
  source: Source,
  row: Row,
  header: Row,
  columns: readonly Column[],
  typed: ReadonlyMap<Field, Candidate[]>,
): TableRow {
  const read: TableRow = new Map()
  for (const [index, cell] of row.cells.entries()) {
    const head =
      row.cells.length === header.cells.length
        ? header.cells[index]
        : header.cells.reduce((a, b) => (overlapOf(cell, b) > overlapOf(cell, a) ? b : a))
    const column = columns.find((each) => each.head === head)
    if (!column || read.has(column.field)) continue
    const all = typed.get(column.field)
    const inCell = all?.slice(
      firstIndex(all, ({ start }) => start >= cell.start),
      firstIndex(all, ({ start }) => start >= cell.end),
    ) ?? [{ start: cell.start, end: cell.end, value: source.textOf(cell), traits: [] }]
    const [first] = inCell
    if (first) read.set(column.field, { ...first, confidence: (0.7 + 0.27 * column.agreement) / inCell.length })
  }
  return read
}
