import { ancestorsOf, formatBytes } from '../../base/index.js'
import { DEFAULT_SETTINGS, settingsOf, type Tool } from '../definition/schema.js'
import { type Tree, tidyPath } from '../disk/tree.js'
import { CODEX_CONFIG, readToml } from '../settings/toml.js'
import type { ManagedProject } from './open.js'
import type { StatusResult } from './status.js'

/** The default of Codex's `project_doc_max_bytes`. */
const CODEX_READS_BYTES = 32 * 1024
const CODEX_OVERRIDE = 'AGENTS.override.md'

/** Whether the Agentfile's settings have an effect, and the tools will read what is rendered under them. */
export function checkSettings(project: ManagedProject, scopes: StatusResult['scopes']): void {
  const { loaded, tree, findings } = project
  const { ontology_file, agents_md_path, commit_on_apply } = settingsOf(loaded.agentfile)
  const at = (key: string): ReturnType<typeof loaded.locate> => loaded.locate(['settings', key])
  if (commit_on_apply) findings.add('info', 'setting-reserved', 'commit_on_apply has no effect.', at('commit_on_apply'))
  if (!tree.contains(ontology_file)) {
    findings.add('error', 'path-invalid', `${ontology_file} leads outside the project.`, at('ontology_file'))
  } else if (ontology_file !== DEFAULT_SETTINGS.ontology_file && !tree.kindOf(ontology_file)) {
    findings.add('warning', 'ontology-file-missing', `There is no ${ontology_file}.`, at('ontology_file'))
  }
  const using = (tool: Tool): typeof scopes => scopes.filter(({ tools }) => tools.includes(tool))
  const deaf = (['codex', 'cursor'] as const).filter((tool) => using(tool).length > 0)
  if (deaf.length > 0 && !isSameFile(tree, agents_md_path, DEFAULT_SETTINGS.agents_md_path)) {
    const message = `${agents_md_path} is not where ${deaf.join(' and ')} would look for the project's instructions.`
    findings.add('info', 'memory-not-read', message, { ...at('agents_md_path'), hint: 'Link AGENTS.md to it.' })
  }
  for (const { path } of using('codex')) checkCodexMemory(project, tidyPath(path), agents_md_path)
}

/** Codex joins one file from each folder between the root and where it starts, up to a limit for them all. */
function checkCodexMemory(project: ManagedProject, folder: string, memory: string): void {
  const { tree, findings } = project
  const sizeOf = (path: string): number =>
    tree.contains(path) && tree.kindOf(path) === 'file'
      ? (findings.attempt('target-unreadable', () => tree.require(path).length) ?? 0)
      : 0
  const [target, override] = [tidyPath(folder, memory), tidyPath(folder, CODEX_OVERRIDE)]
  if (sizeOf(target) === 0) return
  if (sizeOf(override) > 0 && override !== target) {
    findings.add('info', 'memory-not-read', `Codex reads ${override} in place of ${target}.`, { target })
    return
  }
  const above = ancestorsOf(folder).slice(1)
  const inherited = above.reduce(
    (sum, it) => sum + (sizeOf(tidyPath(it, CODEX_OVERRIDE)) || sizeOf(tidyPath(it, memory))),
    0,
  )
  const limit = codexLimit(project)
  if (inherited + sizeOf(target) <= limit) return
  const subject = inherited > 0 ? `${target}, with the instructions above it,` : target
  findings.add('warning', 'memory-too-long', `${subject} is over ${formatBytes(limit)}, where Codex stops reading.`, {
    target,
    hint: `Raise project_doc_max_bytes in ${CODEX_CONFIG}, or turn fragments off for codex.`,
  })
}

function codexLimit({ draft }: ManagedProject): number {
  try {
    return Number(readToml(draft.textOf(CODEX_CONFIG), ['project_doc_max_bytes'])) || CODEX_READS_BYTES
  } catch {
    // An unreadable file is reported where something is to be added to it.
    return CODEX_READS_BYTES
  }
}

function isSameFile(tree: Tree, one: string, other: string): boolean {
  return tree.contains(one) && tree.contains(other) && tree.locate(one) === tree.locate(other)
}
