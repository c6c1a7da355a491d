import type { Command } from 'commander'
import { getOwn, SlotwiseError, setOwn } from '../../../base/index.js'
import type { GnapRun, GnapTask, TaskWork } from '../../../gnap/index.js'
import { collect } from '../../flags.js'
import { printable, renderTable } from '../../render.js'
import type { Terminal } from '../../terminal.js'
import {
  acting,
  amount,
  type BoardFlags,
  change,
  commaList,
  library,
  oneOf,
  open,
  read,
  reading,
  withProject,
} from './shared.js'

interface CreateFlags extends BoardFlags {
  id?: string
  prefix?: string
  desc?: string
  assign?: string[]
  state?: string
  priority?: number
  due?: string
  parent?: string
  reviewer?: string
  tag?: string[]
  run?: string
  input?: string[]
  params?: string
  deliverable?: string
}

type NoteFlags = BoardFlags & { note?: string }

export function registerTasks(gnap: Command, terminal: Terminal): void {
  const task = gnap.command('task').description('create, assign, move and deliver tasks')
  const onTask = (name: string, description: string): Command =>
    acting(task, name).description(description).argument('<task>')

  acting(task, 'create')
    .description('add a task')
    .argument('<title>')
    .option('--assign <agents>', 'who may take it; * for anyone', commaList)
    .option('--desc <text>', 'a description')
    .option('--state <state>', 'backlog or ready; ready where it is assigned, unless set')
    .option('--priority <number>', '0 is the most urgent', amount)
    .option('--due <date>', 'in ISO 8601')
    .option('--parent <task>', 'the task that it is part of')
    .option('--reviewer <agent>', 'who approves the result')
    .option('--tag <tags>', 'labels; may be repeated', commaList)
    .option('--run <pipeline|agent>', 'what a worker runs for it')
    .option('-i, --input <name=path>', 'a path from the root of the repository; may be repeated', collect)
    .option('--params <json>', 'the params of an agent that is run on its own')
    .option('--deliverable <type>', 'the type that its result must have')
    .option('--id <id>', 'in place of the next number')
    .option('--prefix <letters>', 'what the number follows, as FA in FA-7')
    .action(async (title: string, flags: CreateFlags) => {
      const { id, prefix, desc, assign: assigned_to, priority, due, parent, reviewer, tag: tags } = flags
      const state = flags.state === undefined ? undefined : oneOf(['backlog', 'ready'], flags.state, 'first state')
      const fields = { id, prefix, title, desc, assigned_to, state, priority, due, parent, reviewer, tags }
      const slotwise = await workOf(flags)
      await change(terminal, flags, (board) => board.createTask({ ...fields, slotwise }))
    })

  reading(task.command('show'))
    .description('show a task, with its runs and comments')
    .argument('<task>')
    .action(async (id: string, flags: BoardFlags) => {
      const board = await read(terminal, flags)
      const { value } = board.tasks.require(id)
      const runs = board.runsOf(id).map((run) => run.value)
      terminal.result({ task: value, runs }, () => renderTask(value, runs))
    })

  withProject(reading(task.command('suggest')))
    .description('say who could take a task, by role, capabilities and finished work')
    .argument('<task>')
    .option('--embeddings <kind>', 'none to match by words, or local to match by meaning too', 'none')
    .action(async (id: string, flags: BoardFlags & { embeddings: string }) => {
      const embeddings = oneOf(['none', 'local'], flags.embeddings, 'kind')
      const suggestions = await (await open(terminal, flags)).suggest(id, { embeddings, fetch: !flags.offline })
      const rows = suggestions.map((each) => [each.agent, String(each.open), each.reasons.join(' ')])
      terminal.result({ suggestions }, () =>
        rows.length > 0 ? renderTable([['agent', 'open tasks', 'why'], ...rows]) : `No active agent suits ${id}.`,
      )
    })

  onTask('assign', 'say who may take a task')
    .argument('[agents...]', 'none takes it from everyone')
    .option('--add', 'keep those who have it now')
    .action((id: string, agents: string[], flags: BoardFlags & { add?: boolean }) =>
      change(terminal, flags, (board) => board.assignTask(id, commaList(agents.join()), flags)),
    )

  onTask('claim', 'take a ready task; of several who try, one wins').action((id: string, flags: BoardFlags) =>
    change(terminal, flags, (board) => board.claimTask(id)),
  )

  onTask('move', 'put a task in another state')
    .argument('<state>')
    .option('--note <text>', 'why; it is kept as a comment')
    .action(async (id: string, state: string, flags: NoteFlags) => {
      const to = oneOf((await library()).TASK_STATES, state, 'state')
      await change(terminal, flags, (board) => board.moveTask(id, to, flags.note))
    })

  onTask('block', 'block a task; moving it to ready unblocks it')
    .argument('<reason>')
    .action((id: string, reason: string, flags: BoardFlags) =>
      change(terminal, flags, (board) => board.blockTask(id, reason)),
    )

  onTask('comment', 'add a comment')
    .argument('<text>')
    .action((id: string, text: string, flags: BoardFlags) =>
      change(terminal, flags, (board) => board.comment(id, text)),
    )

  withProject(onTask('deliver', "hand in a task's result, which must have the type that the task promises"))
    .argument('<file>', 'a file or a folder')
    .option('--note <text>', 'the result in words')
    .action((id: string, path: string, flags: NoteFlags) =>
      change(terminal, flags, (board) => board.deliver(id, path, flags.note)),
    )
}

async function workOf({ run, input, params, deliverable }: CreateFlags): Promise<TaskWork | undefined> {
  if (!run && (input || params)) throw new SlotwiseError('usage/arguments', '--input and --params need --run.')
  const inputs: Record<string, string | string[]> = {}
  for (const text of input ?? []) {
    const [, name, path] = /^([^=]+)=(.+)$/s.exec(text) ?? []
    if (!name || !path)
      throw new SlotwiseError('usage/arguments', `--input takes <name>=<path>, and was given "${text}".`)
    const earlier = getOwn(inputs, name)
    setOwn(inputs, name, earlier ? [earlier, path].flat() : path)
  }
  const constants = params && (await import('../../inputs.js')).readParams(params)
  return run || deliverable ? { run, inputs: input && inputs, params: constants, deliverable } : undefined
}

function renderTask({ id, title, desc, comments, ...fields }: GnapTask, runs: readonly GnapRun[]): string {
  const shown = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value))
  const sections = [
    `${id}  ${title}`,
    desc,
    renderTable(Object.entries(fields).map(([key, value]) => [key, shown(value)])),
    ...runs.map(({ id, state, agent, error, result, artifacts }) =>
      [`${id}: ${state}, ${agent}`, result, error, ...(artifacts ?? [])].filter(Boolean).join('\n  '),
    ),
    ...(comments ?? []).map(({ by, at, text }) => `${by}, ${at}\n  ${text.replaceAll('\n', '\n  ')}`),
  ]
  return printable(sections.filter(Boolean).join('\n\n'))
}
