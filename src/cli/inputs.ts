// Values as they are written on a command line. Loaded only by the commands that take some.

import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import {
  exact,
  formatBytes,
  type Json,
  LIMITS,
  parseYaml,
  SlotwiseError,
  setOwn,
  warningDiagnostic,
} from '../base/index.js'
import { mimeTypeOfFile } from '../define/index.js'
import { file, type InputFile } from '../engine/index.js'
import type { Catalog, Plan } from '../pipeline/index.js'
import { type GatheredInputs, gatherInputs } from '../project/index.js'
import type { Terminal } from './terminal.js'

export function readParams(text: string | undefined): Json | undefined {
  return text === undefined ? undefined : exact(parseYaml(text, { file: '--params' })).value
}

export async function readInputs(
  { plan, catalog }: { plan: Plan; catalog: Catalog },
  { input = [], set = [] }: { input?: string[]; set?: string[] },
  terminal: Terminal,
): Promise<GatheredInputs> {
  const [onlyName, another] = plan.inputs.keys()
  const written = set.map((text) => splitAssignment(text, '--set', 'value'))
  const places: [string, string | InputFile][] = []
  for (const text of input) {
    const [name, place] =
      onlyName && !another && !text.includes('=') ? [onlyName, text] : splitAssignment(text, '--input')
    places.push([name, place === '-' ? await readStdin() : locate(place, terminal)])
  }
  const { inputs, notices } = await gatherInputs(plan, catalog, places, written)
  const mistaken = written
    .filter(([, value]) => mimeTypeOfFile(value) && existsSync(locate(value, terminal)))
    .map(([name, value]) =>
      warningDiagnostic('value/kept-as-text', `"${name}" is the text "${value}", and not what that file holds.`, {
        hint: 'To read the file, use --input in place of --set.',
      }),
    )
  return { inputs, notices: [...notices, ...mistaken] }
}

/** One file for each name. */
export async function readFiles(
  texts: readonly string[],
  flag: string,
  terminal: Terminal,
): Promise<Record<string, InputFile>> {
  const files: Record<string, InputFile> = {}
  for (const [name, place] of texts.map((text) => splitAssignment(text, flag)))
    setOwn(files, name, place === '-' ? await readStdin() : file(locate(place, terminal)))
  return files
}

function splitAssignment(text: string, flag: string, what = 'file'): [name: string, place: string] {
  const [, name, place] = /^([^=]+)=(.+)$/s.exec(text) ?? []
  if (name && place) return [name, place]
  throw new SlotwiseError('usage/arguments', `${flag} takes <name>=<${what}>, and was given "${text}".`)
}

/** Under `-C`, a path is relative to that folder; one that exists only where the command was typed is found there. */
function locate(place: string, { startedIn }: Terminal): string {
  return !existsSync(place) && existsSync(resolve(startedIn, place)) ? resolve(startedIn, place) : place
}

async function readStdin(): Promise<InputFile> {
  if (process.stdin.readableEnded) throw new SlotwiseError('usage/arguments', 'Only one input can come from stdin.')
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of process.stdin) {
    chunks.push(chunk)
    size += chunk.length
    if (size > LIMITS.fileBytes)
      throw new SlotwiseError('input/too-large', `stdin is over the limit of ${formatBytes(LIMITS.fileBytes)}.`)
  }
  return file(Buffer.concat(chunks), { name: 'stdin' })
}
