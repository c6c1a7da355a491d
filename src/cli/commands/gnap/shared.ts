import { type Command, InvalidArgumentError, Option } from 'commander'
import { type Diagnostic, SlotwiseError, suggestFrom } from '../../../base/index.js'
import type { Board, BoardSession, Receipt, Spent } from '../../../gnap/index.js'
import { printable } from '../../render.js'
import type { Terminal } from '../../terminal.js'

export interface BoardFlags {
  as?: string
  project?: string
  offline?: boolean
}

const REMEMBERED_NOTICES = 10_000

export const library = (): Promise<typeof import('../../../gnap/index.js')> => import('../../../gnap/index.js')

/** A command that someone does. Only changes to the team may be left to `system`. */
export function acting(parent: Command, name: string, { required = true } = {}): Command {
  const option = new Option('--as <agent>', 'who acts').env('GNAP_AGENT').makeOptionMandatory(required)
  return parent.command(name).addOption(option)
}

export function reading(command: Command): Command {
  return command.option('--offline', 'do not ask the remote first')
}

export function withProject(command: Command): Command {
  return command.option('--project <dir>', "the Slotwise project, where it is not the board's own folder")
}

/** Prints each notice once, though a worker meets it at every heartbeat. */
export function noticesTo(terminal: Terminal): (notice: Diagnostic) => void {
  const seen = new Set<string>()
  return (notice) => {
    const key = `${notice.file} ${notice.message}`
    if (!seen.has(key)) terminal.report([notice])
    if (seen.add(key).size > REMEMBERED_NOTICES) seen.clear()
  }
}

export async function open(terminal: Terminal, { as, project }: BoardFlags): Promise<BoardSession> {
  return (await library()).openBoard('.', { as, project, onNotice: noticesTo(terminal) })
}

/** Reads the board, and says which of its files could not be read. */
export async function read(terminal: Terminal, flags: BoardFlags): Promise<Board> {
  const board = await (await open(terminal, flags)).read({ fetch: !flags.offline })
  terminal.report(board.faults.map((found) => ({ ...found, severity: 'warning' })))
  return board
}

export async function change(
  terminal: Terminal,
  flags: BoardFlags,
  make: (session: BoardSession) => Promise<Receipt>,
): Promise<void> {
  const receipt = await make(await open(terminal, flags))
  terminal.result({ ok: true, ...receipt }, () => describeReceipt(receipt))
}

export function describeReceipt({ status, subject = '' }: Receipt): string {
  return status === 'unchanged' ? 'Nothing to change.' : `${printable(subject)} (${status})`
}

/** For a flag that may be repeated, or hold several values with commas between. A tag or an id may hold spaces. */
export function commaList(value: string, earlier: string[] = []): string[] {
  return [
    ...earlier,
    ...value
      .split(',')
      .map((item) => item.trim())
      .filter(Boolean),
  ]
}

export function amount(text: string): number {
  if (/^\d+(\.\d+)?$/.test(text)) return Number(text)
  throw new InvalidArgumentError('It must be a number, from 0.')
}

export function oneOf<Word extends string>(words: readonly Word[], given: string, noun: string): Word {
  const word = words.find((each) => each === given)
  if (word) return word
  throw new SlotwiseError('usage/arguments', `"${given}" is not a ${noun}.`, {
    hint: suggestFrom(given, words, `${noun}s`),
  })
}

export function spentCells({ runs, tokens, cost_usd }: Spent): string[] {
  const count = (value: number): string => value.toLocaleString('en')
  const cost = `$${cost_usd.toFixed(cost_usd > 0 && cost_usd < 0.01 ? 4 : 2)}`
  return runs === 0 ? ['', '', ''] : [String(runs), `${count(tokens.input)} / ${count(tokens.output)}`, cost]
}

export const SPENT_HEADINGS = ['runs', 'tokens in / out', 'cost']
