import { existsSync, readdirSync, realpathSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { ModelNameSchema, readLock, writeLock } from '../../../agents/index.js'
import {
  type Diagnostic,
  errorDiagnostic,
  formatYaml,
  hasErrors,
  isDirectory,
  parseShape,
  portablePath,
  readText,
  SlotwiseError,
  suggestFrom,
  writeFileAtomic,
} from '../../../base/index.js'
import { readConfig } from '../../config.js'
import { type Draft, Gathering, type ImportOptions, SOURCE_KINDS } from './draft.js'
import { literalSecretsIn } from './from-remote.js'
import { gather, type ImportSource } from './sources.js'

export { updatePins } from './update.js'
export type { ImportOptions, ImportSource }

export interface ImportedAgent {
  id: string
  kind: string
  /** Its name where it came from. */
  origin: string
  file: string
  /** `unchanged` where the same agent was there already. Its pin then stays as it is. */
  status: 'created' | 'replaced' | 'unchanged'
}

export interface ImportResult {
  ok: boolean
  agents: ImportedAgent[]
  diagnostics: Diagnostic[]
}

/** Writes an agent into the project for each tool, skill or agent of a source, and pins the remote ones. */
export async function importAgents(
  directory: string,
  source: ImportSource,
  options: ImportOptions = {},
): Promise<ImportResult> {
  checkOptions(options)
  const root = realpathSync(directory)
  const { folders } = readConfig(root)
  const [agentsFolder, typesFolder] = [resolve(root, folders.agents), resolve(root, folders.types)]
  const pins = readLock(root)
  const gathering = new Gathering(root, options, portablePath(root, agentsFolder))
  await gather(gathering, source)

  const { drafts, diagnostics, seen } = gathering
  for (const name of (options.only ?? []).filter((each) => !seen.has(each)))
    diagnostics.push(
      errorDiagnostic('import/unknown-name', `The source has nothing called "${name}".`, {
        hint: suggestFrom(name, seen, 'names'),
      }),
    )
  if (drafts.length === 0 && !hasErrors(diagnostics))
    diagnostics.push(errorDiagnostic('import/nothing', 'The source holds no agent.'))

  const present = isDirectory(agentsFolder) ? readdirSync(agentsFolder) : []
  const taken = new Map(present.map((name) => [name.replace(/\.[cm]?[jt]s$/, '').toLowerCase(), name]))
  const agents: ImportedAgent[] = []
  for (const draft of drafts) {
    const { id, origin, config, pin } = draft
    const files = filesOf(draft, join(agentsFolder, id), typesFolder)
    const file = portablePath(root, join(agentsFolder, id, 'agent.yaml'))
    const rival = taken.get(id.toLowerCase())
    const isSame = files.every(
      ([path, content]) =>
        existsSync(path) && (typeof content !== 'string' || readText(path).replaceAll('\r\n', '\n') === content),
    )
    const isInTheWay = rival !== undefined || files.some(([path]) => existsSync(path))
    if (isInTheWay && !isSame && !(options.force && (rival ?? id) === id)) {
      const hint = 'Choose another id with --prefix, or replace an imported agent with --force.'
      diagnostics.push(
        errorDiagnostic('import/exists', `${origin} is not imported: the project has a different "${id}".`, { hint }),
      )
      continue
    }
    const isKept = isSame && !options.force
    if (!isKept) for (const [path, content] of files) writeFileAtomic(path, content)
    if (pin && !(isKept && pins.has(id))) pins.set(id, pin)
    agents.push({
      id,
      kind: config.kind,
      origin,
      file,
      status: isKept ? 'unchanged' : isInTheWay ? 'replaced' : 'created',
    })
  }
  if (pins.size > 0 && agents.length > 0) writeLock(root, pins)
  const notesLast = diagnostics.toSorted((a, b) => Number(a.severity === 'info') - Number(b.severity === 'info'))
  return { ok: !hasErrors(diagnostics), agents, diagnostics: notesLast }
}

function filesOf(
  { id, config, files = {}, types = {} }: Draft,
  folder: string,
  typesFolder: string,
): [string, string | Uint8Array][] {
  return [
    ...Object.entries(types).map(([name, content]): [string, string] => [join(typesFolder, name), content]),
    ...Object.entries({ ...files, 'agent.yaml': formatYaml({ id, ...config }) }).map(
      ([name, content]): [string, string | Uint8Array] => [join(folder, name), content],
    ),
  ]
}

function checkOptions({ from, model, headers, env }: ImportOptions): void {
  if (from !== undefined && !SOURCE_KINDS.some((kind) => kind === from))
    throw new SlotwiseError('usage/source', `There is no kind of source "${from}".`, {
      hint: suggestFrom(from, SOURCE_KINDS, 'kinds'),
    })
  if (model !== undefined) parseShape(ModelNameSchema, { value: model }, 'usage/model', 'The model')
  const [secret] = [...literalSecretsIn(headers), ...literalSecretsIn(env)]
  if (secret) {
    throw new SlotwiseError('usage/secret', `The value of ${secret} would be written into the project.`, {
      hint: `Name a variable instead, in single quotes so that the shell leaves it: '\${NAME}'.`,
    })
  }
}
