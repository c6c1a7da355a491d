import type { Command } from 'commander'
import { renderTable } from '../../render.js'
import type { Terminal } from '../../terminal.js'
import {
  acting,
  amount,
  type BoardFlags,
  change,
  commaList,
  library,
  oneOf,
  read,
  reading,
  SPENT_HEADINGS,
  spentCells,
} from './shared.js'

interface AddFlags extends BoardFlags {
  name?: string
  role?: string
  type: string
  runtime?: string
  reportsTo?: string
  heartbeat?: number
  capability?: string[]
}

const STATUS_COMMANDS = [
  ['pause', 'paused', 'keep an agent from taking work'],
  ['resume', 'active', 'let an agent take work again'],
  ['terminate', 'terminated', 'retire an agent; its history stays'],
] as const

export function registerAgents(gnap: Command, terminal: Terminal): void {
  const agent = gnap.command('agent').description('the team')

  acting(agent, 'add', { required: false })
    .description('add an agent or a person to the team')
    .argument('<id>')
    .option('--name <name>', 'its id unless set')
    .option('--role <role>', '"member" unless set')
    .option('--type <type>', 'ai or human', 'ai')
    .option('--runtime <name>', 'what it runs on')
    .option('--reports-to <agent>', 'its manager')
    .option('--heartbeat <seconds>', 'the time between two looks at the board; 300 unless set', amount)
    .option(
      '--capability <tags>',
      'what it can do: free tags, or ids of agents and pipelines; may be repeated',
      commaList,
    )
    .action(async (id: string, flags: AddFlags) => {
      const { name, role, runtime, reportsTo: reports_to, heartbeat: heartbeat_sec, capability: capabilities } = flags
      const type = oneOf((await library()).AGENT_TYPES, flags.type, 'type')
      await change(terminal, flags, (board) =>
        board.addAgent({ id, name, role, type, runtime, reports_to, heartbeat_sec, capabilities }),
      )
    })

  reading(agent.command('list'))
    .description('list the team, with what each has spent')
    .action(async (flags: BoardFlags) => {
      const { agents } = (await library()).summarize(await read(terminal, flags))
      const rows = agents.map(({ id, name, role, type, status, spent }) => [
        id,
        name,
        role,
        type,
        status,
        ...spentCells(spent),
      ])
      terminal.result({ agents }, () =>
        renderTable([['id', 'name', 'role', 'type', 'status', ...SPENT_HEADINGS], ...rows]),
      )
    })

  for (const [name, status, description] of STATUS_COMMANDS) {
    acting(agent, name, { required: false })
      .description(description)
      .argument('<id>')
      .action((id: string, flags: BoardFlags) => change(terminal, flags, (board) => board.setAgentStatus(id, status)))
  }
}
