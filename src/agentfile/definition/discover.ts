import { decodeText, SlotwiseError } from '../../base/index.js'
import type { Tree } from '../disk/tree.js'
import { type ParsedAgentfile, parseWithLines } from './parse.js'

export const AGENTFILE_NAMES = ['Agentfile', 'agentfile.yaml', 'agentfile.yml', '.anamnesis/agentfile.yaml'] as const

export interface LoadedAgentfile extends ParsedAgentfile {
  /** Which of the four names it has. */
  file: string
}

export function presentAgentfiles(tree: Tree): string[] {
  return AGENTFILE_NAMES.filter((name) => tree.kindOf(name) === 'file')
}

/** The name of the project's one Agentfile. Parent folders are not searched. */
function discoverAgentfile(tree: Tree): string {
  const [file, ...others] = presentAgentfiles(tree)
  if (file === undefined) {
    throw new SlotwiseError('input/no-agentfile', `There is no Agentfile in ${tree.root}.`, {
      hint: `Run "slotwise agentfile init". The names looked for are ${AGENTFILE_NAMES.join(', ')}.`,
    })
  }
  if (others.length === 0) return file
  throw new SlotwiseError(
    'input/several-agentfiles',
    `Only one Agentfile may exist: ${[file, ...others].join(', ')}.`,
    {
      hint: 'Keep one, and delete the rest.',
    },
  )
}

export function loadAgentfile(tree: Tree): LoadedAgentfile {
  const file = discoverAgentfile(tree)
  return { file, ...parseWithLines(decodeText(tree.require(file), file).text, { file }) }
}
