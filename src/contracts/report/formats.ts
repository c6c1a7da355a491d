import { resolve } from 'node:path'
import {
  type Diagnostic,
  formatLocation,
  type Json,
  portablePath,
  preview,
  sha256Hex,
  toJson,
  tryGit,
  VERSION,
} from '../../base/index.js'

const COMMANDS = { error: 'error', warning: 'warning', info: 'notice' } as const
const LEVELS = { error: 'error', warning: 'warning', info: 'note' } as const

/**
 * The same findings with their files relative to the top of the repository, which is how code hosts place them.
 * One that has no file, or whose file is in another repository, is put on `fallback`, and says where it belongs.
 */
export async function placedInRepository<Found extends Diagnostic>(
  diagnostics: readonly Found[],
  directory: string,
  fallback: string,
): Promise<Found[]> {
  const { exitCode, stdout } = await tryGit(['rev-parse', '--show-cdup'], { cwd: directory }).catch(() => ({
    exitCode: 1,
    stdout: '',
  }))
  const top = resolve(directory, exitCode === 0 ? stdout.toString().trim() : '')
  const placed = (file: string): string => portablePath(top, resolve(directory, file))
  return diagnostics.map((found) => {
    if (
      found.file !== undefined &&
      !/^(?:\.\.\/|https?:)/.test(URL.canParse(found.file) ? found.file : placed(found.file))
    )
      return { ...found, file: placed(found.file) }
    const message = found.file === undefined ? found.message : `${formatLocation(found)}: ${found.message}`
    return { ...found, message, file: placed(fallback), line: undefined, column: undefined }
  })
}

function textOf({ message, counterexample, hint }: Diagnostic): string {
  const example = counterexample === undefined ? undefined : `Example: ${preview(counterexample, 600)}`
  return [message, example, hint].filter(Boolean).join('\n')
}

/** Workflow commands, which GitHub Actions shows on the lines of a pull request. */
export function toGitHubAnnotations(diagnostics: readonly Diagnostic[]): string {
  return diagnostics
    .map((found) => {
      const { severity, code, file, line, column } = found
      const properties = Object.entries({ file, line, col: column, title: code })
        .filter(([, value]) => value !== undefined)
        .map(([name, value]) => `${name}=${String(value).replace(/[%\r\n:,]/g, encodeURIComponent)}`)
      return `::${COMMANDS[severity]} ${properties.join(',')}::${textOf(found).replace(/[%\r\n]/g, encodeURIComponent)}\n`
    })
    .join('')
}

/** In a SARIF message, a single brace belongs to a placeholder, and `[text](target)` is a link. */
function asSarifText(text: string): string {
  const literal = text.replace(/[{}]/g, '$&$&')
  return literal.includes('](') ? literal.replace(/[\\[\]]/g, '\\$&') : literal
}

/** A SARIF 2.1.0 log. */
export function toSarif(diagnostics: readonly (Diagnostic & { contract?: string; consumers?: string[] })[]): Json {
  const codes = [...new Set(diagnostics.map(({ code }) => code))]
  const results = diagnostics.map((found) => {
    const { severity, code, file, line, column, message, contract, consumers, counterexample } = found
    const physicalLocation = file && {
      artifactLocation: { uri: file.split('/').map(encodeURIComponent).join('/'), uriBaseId: '%SRCROOT%' },
      region: { startLine: line ?? 1, startColumn: line === undefined ? undefined : column },
    }
    return {
      ruleId: code,
      ruleIndex: codes.indexOf(code),
      level: LEVELS[severity],
      message: { text: asSarifText(textOf(found)) },
      locations: physicalLocation ? [{ physicalLocation }] : [],
      partialFingerprints: { 'slotwise/v1': sha256Hex(`${code}\0${file}\0${message}`) },
      properties: { contract, consumers, counterexample },
    }
  })
  const driver = { name: 'slotwise', version: VERSION, rules: codes.map((id) => ({ id })) }
  return toJson({
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [{ tool: { driver }, columnKind: 'utf16CodeUnits', results }],
  })
}
