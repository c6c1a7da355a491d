import {
  type Diagnostic,
  errorDiagnostic,
  isRecord,
  SlotwiseError,
  sha256Hex,
  warningDiagnostic,
} from '../../base/index.js'
import { JOURNAL_FORMAT_VERSION } from './entries.js'
import { isJournalLine, type JournalLine } from './schemas.js'

// A line is `{"sum":"<16 hex digits>",<the rest of the entry>`. The sum covers the rest and the sum before it,
// so that an edited, removed or moved line shows.
const PREFIX = '{"sum":"'
const SUM_LENGTH = 16
const BODY_START = PREFIX.length + SUM_LENGTH + '",'.length
const NEWLINE = 0x0a
const VALUES_PER_LINE = 1000
const CHARACTERS_PER_BUFFER = 2 ** 20

const sumOf = (previous: string, body: string): string => sha256Hex(previous + body).slice(0, SUM_LENGTH)

export interface JournalContents {
  lines: JournalLine[]
  faults: Diagnostic[]
  /** Where the last whole line ends, and its sum. */
  end: { offset: number; sum: string }
}

/** `path` names it in messages. For bytes that go on from a line, `previous` is that line's sum. */
export function parseJournal(bytes: Buffer, path: string, previous = ''): JournalContents {
  const contents: JournalContents = { lines: [], faults: [], end: { offset: 0, sum: previous } }
  for (let line = 1; contents.end.offset < bytes.length; line++) {
    const stop = bytes.indexOf(NEWLINE, contents.end.offset)
    if (stop < 0) {
      const message = 'The last record was cut short by a crash or a full disk. Its work is done again on resume.'
      contents.faults.push(warningDiagnostic('storage/torn-record', message, { file: path, line }))
      break
    }
    const text = bytes.toString('utf8', contents.end.offset, stop)
    const sum = text.slice(PREFIX.length, PREFIX.length + SUM_LENGTH)
    const entry = parseLine(text)
    if (line === 1) assertVersion(entry, path)
    if (isJournalLine(entry)) contents.lines.push(entry)
    if (sum !== sumOf(contents.end.sum, text.slice(BODY_START)) || !isJournalLine(entry)) {
      const about = isRecord(entry) ? ` (${entry.kind} ${entry.key ?? ''})`.replace(' )', ')') : ''
      const message = `Record ${line} of the journal${about} was altered, or the one before it removed.`
      contents.faults.push(errorDiagnostic('storage/altered-record', message, { file: path, line }))
    }
    contents.end = { offset: stop + 1, sum }
  }
  return contents
}

/** Lines as they stand in a journal, after one whose sum is `previous`. */
export function encodeLines(lines: readonly JournalLine[], previous: string): { bytes: Buffer; sum: string } {
  let sum = previous
  let text = ''
  // In pieces, so that a long list never needs one vast string.
  const buffers: Buffer[] = []
  for (const line of lines.flatMap(withShortLists)) {
    const body = JSON.stringify(line).slice(1)
    sum = sumOf(sum, body)
    text += `${PREFIX}${sum}",${body}\n`
    if (text.length < CHARACTERS_PER_BUFFER) continue
    buffers.push(Buffer.from(text))
    text = ''
  }
  return { bytes: Buffer.concat([...buffers, Buffer.from(text)]), sum }
}

/** Values that no entry names are harmless, so a crash between these lines loses nothing. */
export function withShortLists(line: JournalLine): JournalLine[] {
  // An upgrade replaces values, and so must be there whole or not at all.
  if (line.kind === 'upgraded' || !('values' in line) || !line.values || line.values.length <= VALUES_PER_LINE)
    return [line]
  const lines: JournalLine[] = []
  for (let start = 0; start < line.values.length; start += VALUES_PER_LINE)
    lines.push({ kind: 'values', values: line.values.slice(start, start + VALUES_PER_LINE) })
  return [...lines, { ...line, values: undefined }]
}

/** Leaves out content that is in `seen`, and adds the rest to it. */
export function withoutRepeats(lines: readonly JournalLine[], seen = new Set<string>()): JournalLine[] {
  return lines.filter((line) => line.kind !== 'content' || (!seen.has(line.key) && seen.add(line.key)))
}

export function parseLine(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

function assertVersion(header: unknown, path: string): void {
  const version = isRecord(header) ? header.formatVersion : undefined
  if (typeof version !== 'number' || version <= JOURNAL_FORMAT_VERSION) return
  throw new SlotwiseError(
    'storage/newer-format',
    `${path} has format version ${version}; this Slotwise reads up to ${JOURNAL_FORMAT_VERSION}.`,
    {
      hint: 'Upgrade Slotwise to open it.',
    },
  )
}
