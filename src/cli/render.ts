import { styleText } from 'node:util'
import { type Diagnostic, formatLocation, preview, readText } from '../base/index.js'

export type Paint = (style: 'bold' | 'dim' | 'red' | 'yellow' | 'green' | 'cyan', text: string) => string

const COLOURS = { error: 'red', warning: 'yellow', info: 'cyan' } as const
const SOURCE_WIDTH = 160

/** Colour only on a terminal that wants it. */
export function paintFor(stream: NodeJS.WriteStream): Paint {
  const isWanted = stream.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb'
  return isWanted ? (style, text) => styleText(style, text) : (_, text) => text
}

/** Text from files and agents, without the control characters that could drive a terminal. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, '\uFFFD')
}

/** A finding as a compiler would show it: the cause, the source line, the value that breaks it, and the fix. */
export function renderDiagnostic(found: Diagnostic, paint: Paint): string {
  const { severity, code, message, hint, counterexample } = found
  const lines = [`${paint(COLOURS[severity], severity)}${paint('dim', `[${code}]`)}: ${printable(message)}`]
  const location = formatLocation(found)
  if (location && (found.line || !message.includes(location)))
    lines.push(`  ${paint('dim', '-->')} ${printable(location)}`)
  if (severity !== 'info') lines.push(...excerptOf(found, paint))
  if (counterexample !== undefined) lines.push(`  ${paint('bold', 'counterexample')}: ${preview(counterexample, 600)}`)
  if (hint && !message.endsWith(hint)) lines.push(`  ${paint('bold', 'fix')}: ${printable(hint)}`)
  return lines.join('\n')
}

const sources = new Map<string, string[]>()

function excerptOf({ file, line, column, severity }: Diagnostic, paint: Paint): string[] {
  if (!file || !line) return []
  if (!sources.has(file)) sources.set(file, linesOf(file))
  const source = sources.get(file)?.[line - 1]
  if (!source) return []
  const start = Math.max(0, (column ?? 1) - SOURCE_WIDTH + 40)
  const shown = printable(source.slice(start, start + SOURCE_WIDTH)).replaceAll('\t', ' ')
  const gutter = (label: string): string => paint('dim', `  ${label.padStart(String(line).length)} |`)
  if (!column) return [`${gutter(String(line))} ${shown}`]
  const offset = column - 1 - start
  const marks = '^'.repeat(/^[^\s,:}\]]+/.exec(shown.slice(offset))?.[0].length ?? 1)
  return [`${gutter(String(line))} ${shown}`, `${gutter('')} ${' '.repeat(offset)}${paint(COLOURS[severity], marks)}`]
}

function linesOf(file: string): string[] {
  try {
    return readText(file).split(/\r\n?|\n/)
  } catch {
    // The finding stands without its source line.
    return []
  }
}

/** Rows as aligned columns. */
export function renderTable(rows: readonly (readonly string[])[]): string {
  const cells = rows.map((row) => row.map((cell) => printable(cell).replace(/\s+/g, ' ')))
  const widths = (cells[0] ?? []).map((_, column) =>
    cells.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0),
  )
  return cells
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
    )
    .join('\n')
}

/** A message after its step's name, unless it begins with that name. */
export function withStep(step: string, joint: string, message: string): string {
  return message.startsWith(`${step} was `) ? message : `${step}${joint}${message}`
}
