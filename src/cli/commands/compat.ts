import { type Command, Option } from 'commander'
import { counted, type Diagnostic, SlotwiseError } from '../../base/index.js'
import type { CompareFilesOptions, FileComparison, SpecKind } from '../../contracts/index.js'
import type { CompatibilityMode } from '../../json-schema/index.js'
import { loadProject } from '../load.js'
import type { Terminal } from '../terminal.js'
import { contractsLibrary } from './contracts-registry.js'

interface CompatFlags {
  mode: CompatibilityMode
  against?: string
  formats: boolean
  strict?: boolean
  kind?: SpecKind
  allowRemote?: boolean
  all?: boolean
}

const KINDS: SpecKind[] = ['json-schema', 'openapi', 'asyncapi', 'graphql', 'mcp', 'file']

/** Whole: asked for one name, the bundler leaves the others with the registry, and then loads all of that too. */
const changesLibrary = () => import('../../contracts/changes/index.js')

export function registerCompat(program: Command, terminal: Terminal): void {
  program
    .command('compat')
    .summary('compare two versions of a schema or an API')
    .description(
      "find the breaking changes between two versions of a schema or an API, or in one file or the project's types since a git revision",
    )
    .argument('[old]')
    .argument('[new]')
    .addOption(
      new Option('--mode <mode>', 'backward: old data and old consumers fit the new version')
        .choices(['backward', 'forward', 'full'])
        .default('backward'),
    )
    .option(
      '--against <ref>',
      "compare one file, or with none the project's types, with what it was at this git revision",
    )
    .option('--no-formats', 'for files: treat "format" as an annotation')
    .addOption(new Option('--kind <kind>', 'for files: what they are, if not what they look like').choices(KINDS))
    .option('--allow-remote', 'for files: fetch references to http and https addresses')
    .option('--all', 'for files: list the safe changes too')
    .option('--strict', 'fail where a change cannot be decided')
    .action(async (older: string | undefined, newer: string | undefined, flags: CompatFlags) => {
      const { mode, against, formats, strict, kind, allowRemote, all } = flags
      const judged = <Result extends { ok: boolean; diagnostics: Diagnostic[] }>(result: Result): Result => ({
        ...result,
        ok: result.ok && !(strict && result.diagnostics.some(isUndecided)),
      })
      if (against !== undefined && older === undefined) {
        const { impactSince } = await import('../../project/index.js')
        const project = await loadProject()
        const impact = judged(await impactSince(project, against, mode))
        const changes = impact.diagnostics.filter((found) => !project.diagnostics.includes(found))
        const unloaded = impact.diagnostics.length - changes.length
        const broken = Object.entries({ agents: impact.agents, pipelines: impact.pipelines }).filter(
          ([, ids]) => ids.length > 0,
        )
        const lines = [
          `${counted(impact.types.length, 'type')} changed since ${against}: ${summaryOf(changes)}`,
          ...(unloaded > 0
            ? [`The project has ${counted(unloaded, 'error')} of its own, and what did not load is not compared.`]
            : []),
        ]
        return terminal.verdict(impact, () =>
          [...lines, ...broken.map(([noun, ids]) => `Broken ${noun}: ${ids.join(', ')}`)].join('\n'),
        )
      }
      const comparison = judged(
        await compare([older, newer], against, { mode, assertFormats: formats, kind, allowRemote }),
      )
      const diagnostics = comparison.diagnostics.filter(({ severity }) => all || severity !== 'info')
      const safe = comparison.diagnostics.length - diagnostics.length
      if (!terminal.json) terminal.report(comparison.warnings)
      terminal.verdict({ ...comparison, diagnostics, mode }, () =>
        [
          `In ${mode} mode: ${summaryOf(diagnostics)}`,
          ...(safe > 0 ? [`--all lists ${counted(safe, 'safe change')}.`] : []),
          ...(comparison.bump === 'none' || comparison.kind === 'file' ? [] : [`This is a ${comparison.bump} change.`]),
        ].join(' '),
      )
    })
}

async function compare(
  [older, newer]: (string | undefined)[],
  against: string | undefined,
  options: CompareFilesOptions,
): Promise<FileComparison> {
  if (older !== undefined && newer !== undefined && against === undefined) {
    const { compareFiles } = await changesLibrary()
    return compareFiles(older, newer, options)
  }
  if (older !== undefined && newer === undefined && against !== undefined) {
    const { compareFileSince } = await contractsLibrary()
    return compareFileSince(older, against, options)
  }
  throw new SlotwiseError('usage/arguments', 'Give two contract files, or --against <git ref> with one file or none.')
}

const isUndecided = ({ code }: Diagnostic): boolean => code === 'compat/undecided' || code === 'hand-off/unproved'

function summaryOf(diagnostics: readonly Diagnostic[]): string {
  const breaks = diagnostics.filter(({ severity }) => severity === 'error').length
  const undecided = diagnostics.filter(isUndecided).length
  return `${breaks > 0 ? counted(breaks, 'break') : 'no break'}${undecided > 0 ? `, ${undecided} undecided` : ''}.`
}
