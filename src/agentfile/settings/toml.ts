import { parse, stringify, TomlError } from 'smol-toml'
import { isRecord, SlotwiseError, valueAt } from '../../base/index.js'
import { gapAfter, newlineOf, withNewline } from '../disk/text-file.js'
import type { Registration } from './registration.js'

export const CODEX_CONFIG = '.codex/config.toml'

export function readToml(text: string, path: string[]): unknown {
  try {
    return valueAt(parse(text, { integersAsBigInt: 'asNeeded' }), path)
  } catch (thrown) {
    if (!(thrown instanceof TomlError)) throw thrown
    const { line, column, message } = thrown
    throw new SlotwiseError('agentfile/settings-invalid', `${message.split('\n')[0]}.`, {
      file: CODEX_CONFIG,
      line,
      column,
    })
  }
}

/** A table as it is appended to `text`. */
export function tableFor(text: string, table: Record<string, unknown>): string {
  return withNewline(`${stringify(table).trim()}\n`, newlineOf(text))
}

export function withTable(text: string, table: Record<string, unknown>): string {
  return text + gapAfter(text, newlineOf(text)) + tableFor(text, table)
}

/** No TOML library keeps comments, so edits are made to the text. This takes the first that reads back right. */
export function firstThatSets(path: string[], candidates: string[]): string {
  const edited = candidates.find((text) => {
    try {
      const value = readToml(text, path)
      return value === true || isRecord(value)
    } catch {
      return false
    }
  })
  if (edited !== undefined) return edited
  throw new SlotwiseError('agentfile/settings-invalid', `${path.join('.')} cannot be added to ${CODEX_CONFIG}.`, {
    file: CODEX_CONFIG,
    hint: `Write "${path[0]}" as a [table], not inline.`,
  })
}

export const CODEX_HOOKS_FEATURE: Registration = {
  kind: 'hook',
  path: CODEX_CONFIG,
  name: 'features.hooks = true',
  stateIn(text) {
    // Codex still honours the older name.
    const value = readToml(text, ['features', 'hooks']) ?? readToml(text, ['features', 'codex_hooks'])
    return value === undefined ? 'absent' : value === true ? 'present' : 'different'
  },
  addTo(text) {
    const newline = newlineOf(text)
    // One of these may stand inside a long string.
    const headers = [...text.matchAll(/^[ \t]*\[[ \t]*["']?features["']?[ \t]*\].*/gm)]
    const ends = headers.map((header) => header.index + header[0].length)
    return firstThatSets(
      ['features', 'hooks'],
      [
        ...ends.map((end) => `${text.slice(0, end)}${newline}hooks = true${text.slice(end)}`),
        withTable(text, { features: { hooks: true } }),
        `features.hooks = true${newline}${text}`,
      ],
    )
  },
}
