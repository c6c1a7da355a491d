import { basename } from 'node:path'
import { SlotwiseError, suggestFrom } from '../base/index.js'
import type { Capability } from './capability.js'

const plain = (name: string): string => name.toLowerCase().replace(/[\s_-]+/g, '')

/** People call "Code Reviewer" by the name of its file, code-reviewer. */
export function namedBy(name: string, agents: readonly Capability[]): (agent: Capability) => boolean {
  const isExact = ({ id, agent_name }: Capability): boolean => id === name || agent_name === name
  if (agents.some(isExact)) return isExact
  const isAlike = ({ agent_name, kind, manifest_path }: Capability): boolean =>
    plain(agent_name) === plain(name) || (kind === 'subagent' && plain(basename(manifest_path, '.md')) === plain(name))
  return agents.some(isAlike) ? isAlike : (agent) => isImportOf(name, agent)
}

/** An imported subagent may have another id, and is still known by its name. */
export function isImportOf(name: string, { kind, display_name }: Capability): boolean {
  return kind === 'agent' && display_name === name
}

export function unknownAgent(name: string, agents: readonly Capability[]): SlotwiseError {
  const namesakes = agents.filter(({ agent_name }) => agent_name === name).map(({ id }) => id)
  if (namesakes.length > 0)
    return new SlotwiseError('usage/ambiguous-agent', `"${name}" could be ${namesakes.join(' or ')}.`)
  const names = new Set(agents.map(({ agent_name }) => agent_name))
  return new SlotwiseError('usage/unknown-agent', `No agent is named "${name}".`, {
    hint: suggestFrom(name, names, 'agents'),
  })
}
