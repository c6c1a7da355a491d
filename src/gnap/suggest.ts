import { counted, type Diagnostic } from '../base/index.js'
import { type BuildOptions, CapabilityIndex } from '../discovery/index.js'
import type { Project } from '../project/index.js'
import type { Board } from './board/board.js'
import type { GnapAgent, GnapTask } from './schema.js'

export interface Suggestion {
  agent: string
  /** From 0 to 1: how near the task is to the agent's role, capabilities and finished tasks. */
  relevance: number
  /** Its tasks that are ready or in progress. */
  open: number
  reasons: string[]
}

export interface SuggestOptions {
  /** As in discovery. `none` unless set, which matches by words. */
  embeddings?: BuildOptions['embeddings']
}

const REMEMBERED_TASKS = 50
const QUERY_CHARACTERS = 2000

/** The active agents who suit a task, best first: those who list or have done its work, then the nearest, then the freest. */
export async function suggestAgents(
  board: Board,
  task: GnapTask,
  { catalog }: Project,
  { embeddings = 'none' }: SuggestOptions,
): Promise<{ suggestions: Suggestion[]; diagnostics: Diagnostic[] }> {
  const team = board.agents.list().filter(({ id, status }) => status === 'active' && id !== task.reviewer)
  const { run, deliverable } = task.slotwise ?? {}
  const meaningOf = (id: string | undefined): string | undefined =>
    id && (catalog.pipeline(id)?.data.description ?? catalog.agent(id)?.config.description)
  const others = board.tasks.list().filter(({ id }) => id !== task.id)
  const finished = finishedBy(board, others)

  const manifestOf = ({ id, role, capabilities }: GnapAgent): object => ({
    agent_name: id,
    description: [role, ...(capabilities ?? []).map((tag) => meaningOf(tag) ?? tag)].join('. '),
    tags: capabilities ?? [],
    examples: (finished.get(id) ?? []).slice(-REMEMBERED_TASKS).map(({ title }) => title),
  })
  const index = await CapabilityIndex.build({ agents: team.map(manifestOf), embeddings })
  const words = [task.title, ...(task.tags ?? []), meaningOf(run) ?? run, task.desc].filter(Boolean).join('. ')
  const { results, diagnostics } = await index
    .discover({ query: words.trim().slice(0, QUERY_CHARACTERS) || task.id, top_k: team.length || 1 })
    .finally(() => index.close())

  const ranked = team.map(({ id, capabilities }) => {
    const match = results.find(({ agent_name }) => agent_name === id)
    const listed = [run, deliverable].find((each) => each && capabilities?.includes(each))
    const times = run ? (finished.get(id) ?? []).filter(({ slotwise }) => slotwise?.run === run).length : 0
    const reasons = [
      ...(listed ? [`Lists ${listed} as a capability.`] : []),
      ...(times > 0 ? [`Has finished ${counted(times, 'task')} with ${run}.`] : []),
      ...(match ? [match.match_explanation] : []),
    ]
    const open = others.filter(
      ({ state, assigned_to }) => (state === 'ready' || state === 'in_progress') && assigned_to.includes(id),
    ).length
    const suggestion = { agent: id, relevance: match?.relevance_score ?? 0, open, reasons }
    // Among those who are known to be able, nearness of words says nothing more, and the freest should go first.
    return { suggestion, fit: listed || times > 0 ? 2 : suggestion.relevance }
  })
  const suggestions = ranked
    .filter(({ suggestion }) => suggestion.reasons.length > 0)
    .sort((a, b) => b.fit - a.fit || a.suggestion.open - b.suggestion.open)
    .map(({ suggestion }) => suggestion)
  return { suggestions, diagnostics }
}

/** By agent. A task that was done without a run counts for its assignees. */
function finishedBy(board: Board, tasks: readonly GnapTask[]): Map<string, GnapTask[]> {
  const byAgent = new Map<string, GnapTask[]>(board.agents.list().map(({ id }) => [id, []]))
  for (const task of tasks.filter(({ state }) => state === 'done')) {
    const last = board.runsOf(task.id).findLast(({ value }) => value.state === 'completed')
    for (const id of last ? [last.value.agent] : task.assigned_to) byAgent.get(id)?.push(task)
  }
  return byAgent
}
