// Not csv-parse, which is several times slower, and makes an Error for each row that is not as wide as a title above it.
// A test holds the two to the same result.
import { refusal } from '../findings.js'

/** One record of a file, before any is known to be the header. */
export interface Row {
  cells: string[]
  line: number
  /** As written, without the line's end. */
  raw: string
}

const [LF, CR, QUOTE] = [10, 13, 34]
const LINE_END = /\r\n?|\n/g

/** The rows of RFC 4180, with any line ends. Spaces round a cell are padding, and a quote counts only at a cell's start. */
export function* rowsOf(text: string, delimiter: string, file?: string): Generator<Row> {
  const separator = delimiter.charCodeAt(0)
  const endOfCell = (from: number): number => {
    for (let at = from; at < text.length; at++) {
      const code = text.charCodeAt(at)
      if (code === separator || code === LF || code === CR) return at
    }
    return text.length
  }
  const refuse = (what: string, line: number): Error => {
    const hint = 'The file may be cut short. A quote inside a quoted cell is written twice ("").'
    return refusal('input/syntax', `has ${what}, in the row at line ${line}`, { file, line, hint })
  }

  for (let start = 0, line = 1; start < text.length; ) {
    const cells: string[] = []
    let end = start - 1
    let hasQuotes = false
    do {
      const from = end + 1
      end = endOfCell(from)
      let cell = text.slice(from, end).trim()
      if (cell.charCodeAt(0) === QUOTE) {
        const open = text.indexOf('"', from)
        const close = closingQuoteOf(text, open)
        if (close < 0) throw refuse('a quote that is never closed', line)
        end = endOfCell(close + 1)
        if (text.slice(close + 1, end).trim() !== '') throw refuse('text after a closing quote', line)
        cell = text.slice(open + 1, close).replaceAll('""', '"')
        hasQuotes = true
      }
      cells.push(cell)
    } while (text.charCodeAt(end) === separator)

    const raw = text.slice(start, end)
    yield { cells, line, raw }
    line += 1 + (hasQuotes ? (raw.match(LINE_END)?.length ?? 0) : 0)
    start = end + (text.startsWith('\r\n', end) ? 2 : 1)
  }
}

function closingQuoteOf(text: string, open: number): number {
  let at = text.indexOf('"', open + 1)
  while (at >= 0 && text.charCodeAt(at + 1) === QUOTE) at = text.indexOf('"', at + 2)
  return at
}
