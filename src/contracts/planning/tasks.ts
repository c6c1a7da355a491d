import { groupBy, SlotwiseError, suggestFrom } from '../../base/index.js'
import type { BacklogRow, Registry } from '../registry/index.js'
import { HORIZONS, horizonOf, isDelivered } from './stage.js'

/** A task in GNAP's terms. */
export interface BacklogTask {
  title: string
  desc: string
  assigned_to: string[]
  state: 'backlog' | 'ready'
  priority?: number
  tags: string[]
}

/** As much of a task board as sending a backlog needs. */
export interface TaskBoard {
  agents: readonly { id: string }[]
  tasks: readonly { id: string; tags?: readonly string[] | null }[]
  createTask(task: BacklogTask): Promise<{ id?: string }>
}

export interface DispatchOptions {
  /** Every row that is not delivered yet, unless set. */
  ids?: readonly string[]
  horizon?: string
  dryRun?: boolean
}

export interface Dispatched {
  row: string
  status: 'created' | 'exists' | 'would-create'
  task?: string
  assignedTo: string[]
}

const tagOf = ({ id }: BacklogRow): string => `contract:${id}`

/** Makes a task of each backlog row that has none. A tag ties the two, so a second call adds nothing. */
export async function dispatchBacklog(
  { backlog }: Registry,
  board: TaskBoard,
  { ids = [], horizon, dryRun }: DispatchOptions = {},
): Promise<Dispatched[]> {
  const known = backlog.map((row) => row.id)
  for (const id of ids) requireAmong(id, known, 'id')
  const isDue = (row: BacklogRow): boolean =>
    horizon === undefined || row.horizon === horizon || horizonOf(row.horizon) === horizon.toLowerCase()
  if (horizon !== undefined && !backlog.some(isDue))
    requireAmong(horizon.toLowerCase(), [...HORIZONS, ...backlog.flatMap((row) => row.horizon ?? [])], 'horizon')
  const rows = backlog
    .filter((row) => (ids.length > 0 ? ids.includes(row.id) : !isDelivered(row.horizon)))
    .filter(isDue)
  requireOwnIds(rows)
  const existing = new Map(board.tasks.flatMap(({ id, tags }) => (tags ?? []).map((tag) => [tag, id])))
  const agents = new Set(board.agents.map(({ id }) => id))

  const results: Dispatched[] = []
  for (const row of rows) {
    const task = taskOf(row, agents)
    const sent = existing.get(tagOf(row))
    if (sent) results.push({ row: row.id, status: 'exists', task: sent, assignedTo: [] })
    else if (dryRun) results.push({ row: row.id, status: 'would-create', assignedTo: task.assigned_to })
    else {
      const { id } = await board.createTask(task)
      results.push({ row: row.id, status: 'created', task: id, assignedTo: task.assigned_to })
    }
  }
  return results
}

function taskOf(row: BacklogRow, agents: ReadonlySet<string>): BacklogTask {
  const { id, title, producer, type, horizon, notes } = row
  const facts = Object.entries({
    Producer: producer,
    Consumers: row.consumers.map(({ name }) => name).join(', '),
    Type: type,
    Horizon: horizon,
    Spec: row.specs.map(({ written }) => written).join(', '),
    ADR: row.adrs.map(({ written }) => written).join(', '),
    After: row.after.join(', '),
  }).flatMap(([label, value]) => (value ? [`${label}: ${value}`] : []))
  const assignees = producer !== undefined && agents.has(producer) ? [producer] : []
  const rank = HORIZONS.indexOf(horizonOf(horizon))
  return {
    title: title ? `${id}: ${title}` : id,
    desc: [facts.join('\n'), notes].filter(Boolean).join('\n\n'),
    assigned_to: assignees,
    state: assignees.length > 0 && rank === 0 && row.after.length === 0 ? 'ready' : 'backlog',
    priority: rank < 0 ? undefined : rank + 1,
    tags: ['contract', tagOf(row)],
  }
}

/** The task of one row would pass for that of its namesake. */
function requireOwnIds(rows: readonly BacklogRow[]): void {
  for (const [id, [, second]] of groupBy(rows, (row) => row.id))
    if (second) throw new SlotwiseError('contracts/duplicate-id', `The id "${id}" is used twice.`, second.at)
}

function requireAmong(given: string, known: readonly string[], noun: string): void {
  if (known.includes(given)) return
  throw new SlotwiseError('usage/unknown-row', `No backlog row has the ${noun} "${given}".`, {
    hint: suggestFrom(given, new Set(known), `${noun}s`),
  })
}
