import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join, relative } from 'node:path'
import { stringify } from 'yaml'
import { scratch, writeFiles } from '../../test/support/scratch.js'
import { agentfileStatus, doctorAgentfile, updateAgentfile } from './index.js'

const ALL_TOOLS = ['claude-code', 'codex', 'cursor']

/** The files of a fragment that has one region, and whatever else `definition` gives it. */
export function fragment(id, definition = {}, files = {}, folder = id === 'base' ? id : `fragments/${id}`) {
  const { version = 1, capabilities = [] } = definition
  const memory = { type: 'project_memory', source: 'memory.md', region: id }
  const all = {
    'fragment.yaml': stringify({ id, version, ...definition, capabilities: [memory, ...capabilities] }),
    'memory.md': `## ${id} ${version}\n`,
    ...files,
  }
  return Object.fromEntries(Object.entries(all).map(([name, content]) => [`${folder}/${name}`, content]))
}

export const WATERING = fragment(
  'watering',
  {
    capabilities: [
      { type: 'ontology', source: 'beds.yaml' },
      { type: 'task_harness', source: 'beds.yaml', name: 'rota' },
      { type: 'slash_command', source: 'water.md', name: 'water', side_effects: ['local-write'] },
      { type: 'skill', source: 'soak', name: 'soak' },
      { type: 'executable_hook', source: 'damp.sh', event: 'PostToolUse:Edit' },
      { type: 'mcp_server', name: 'tap', command: 'tap', args: ['--in', '{{ scope }}'] },
    ],
  },
  {
    'beds.yaml': 'beds: [north]\n',
    'water.md': '---\ndescription: Waters the beds\n---\n\nOpen the tap.\n',
    'soak/SKILL.md': '---\nname: soak\ndescription: Soaks seeds\n---\nOvernight.\n',
    'damp.sh': '#!/bin/sh\necho "damp: $(basename "$CLAUDE_TOOL_FILE_PATH")"\n',
  },
)

export function agentfile(fragments, rest = {}) {
  const entries = fragments.map((entry) => (typeof entry === 'string' ? { id: entry, version: 1 } : entry))
  return stringify({ version: 1, project: { name: 'garden' }, tools: ALL_TOOLS, fragments: entries, ...rest })
}

/** Every file below a folder, byte for byte. */
export function snapshot(root) {
  const files = readdirSync(root, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())
  const paths = files.map((entry) => join(entry.parentPath, entry.name)).sort()
  return Object.fromEntries(paths.map((path) => [relative(root, path), readFileSync(path, 'latin1')]))
}

export const codesOf = ({ diagnostics }, severity) =>
  diagnostics
    .filter((found) => !severity || found.severity === severity)
    .map(({ code }) => code.replace('agentfile/', ''))

export const actionsOf = ({ changes }) =>
  Object.fromEntries(changes.map(({ path, regionId, action }) => [regionId ? `${path}#${regionId}` : path, action]))

/** A project and a library in temporary folders. */
export function garden(files, libraryFiles = WATERING) {
  const where = { root: scratch(files), library: scratch(libraryFiles) }
  return {
    ...where,
    where,
    path: (name) => join(where.root, name),
    has: (name) => existsSync(join(where.root, name)),
    read: (name) => readFileSync(join(where.root, name), 'utf8'),
    write: (more) => writeFiles(where.root, more),
    publish: (more) => writeFiles(where.library, more),
    snapshot: () => snapshot(where.root),
    status: () => agentfileStatus(where),
    doctor: (options) => doctorAgentfile({ ...where, ...options }),
    update: (options) => updateAgentfile({ ...where, allowExecAdapters: true, ...options }),
    apply: (options) => updateAgentfile({ ...where, allowExecAdapters: true, apply: true, ...options }),
  }
}
