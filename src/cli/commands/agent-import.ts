import type { Command } from 'commander'
import { counted, SlotwiseError } from '../../base/index.js'
import { collect, pairsOf } from '../flags.js'
import { loadProject } from '../load.js'
import { renderTable } from '../render.js'
import type { Terminal } from '../terminal.js'
import { agentCommand } from './agent.js'

interface Flags {
  from?: string
  prefix?: string
  only?: string
  header?: string[]
  env?: string[]
  model?: string
  force?: boolean
  update?: boolean
  check?: boolean
}

const EXAMPLES = `
Examples:
  slotwise agent import -- npx -y @modelcontextprotocol/server-filesystem docs
  slotwise agent import https://example.com/mcp --header 'Authorization: Bearer \${TOKEN}'
  slotwise agent import .claude/agents
  slotwise agent import --check`

export function registerAgentImport(program: Command, terminal: Terminal): void {
  agentCommand(program)
    .command('import')
    .description(
      'make agents from an MCP server, an A2A card, a served agent, a Claude Code subagent or a manifest of the Vibe Agent Toolkit',
    )
    .argument('[source...]', 'a URL, a file or a folder; or, after "--", the command of an MCP server')
    .option('--from <kind>', 'mcp, a2a, http, subagent or vat, where the source does not tell')
    .option('--prefix <text>', "goes before each id; for MCP, the server's name unless set")
    .option('--only <names>', 'only these tools, skills or agents, separated by commas')
    .option('--header <name: value>', 'a header for every request', collect)
    .option('--env <name=value>', "a variable for the server's command", collect)
    .option('--model <provider/name>', 'the model of imported LLM agents')
    .option('--force', 'replace agents that are there already')
    .option('--update', 'pin remote agents, all or those named, as they are now')
    .option('--check', 'compare remote agents with their pins, and fail on a breaking change')
    .addHelpText('after', EXAMPLES)
    .action((words: string[], flags: Flags) =>
      (flags.update || flags.check ? update : importFrom)(words, flags, terminal),
    )
}

async function importFrom(words: string[], { only, header, env, ...flags }: Flags, terminal: Terminal): Promise<void> {
  const [first] = words
  // Only "--" makes a command, so that a mistyped file name is never run.
  const isCommand = process.argv.includes('--') && !/^https?:\/\//i.test(first ?? '')
  if (first === undefined || (words.length > 1 && !isCommand)) {
    throw new SlotwiseError('usage/arguments', 'Give one source: a URL, a file or a folder.', {
      hint: 'For an MCP server on stdio, put its command after "--".',
    })
  }
  const { importAgents } = await import('../../project/kinds/import/index.js')
  const options = {
    ...flags,
    only: only?.split(',').map((name) => name.trim()),
    headers: header && pairsOf(header, ':', '--header'),
    env: env && pairsOf(env, '=', '--env'),
  }
  const result = await importAgents('.', isCommand ? { command: words } : first, options)
  const rows = result.agents.map(({ id, kind, status, file }) => [id, kind, status, file])
  terminal.verdict(result, () =>
    rows.length > 0
      ? `${renderTable([['AGENT', 'KIND', 'STATUS', 'FILE'], ...rows])}\n\n${counted(rows.length, 'agent')} imported.`
      : 'Nothing was imported.',
  )
}

async function update(ids: string[], { check }: Flags, terminal: Terminal): Promise<void> {
  const { updatePins } = await import('../../project/kinds/import/index.js')
  const result = await updatePins(await loadProject(), { ids, check })
  const rows = result.agents.map(({ id, status, pipelines }) => [id, status, pipelines.join(', ')])
  terminal.verdict(result, () =>
    rows.length > 0 ? renderTable([['AGENT', 'CHANGE', 'USED BY'], ...rows]) : 'No remote agent was compared.',
  )
}
