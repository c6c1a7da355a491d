// What the repository shares with others: its contracts and its board. Neither reaches for the network.
import { resolve } from 'node:path'
import { SlotwiseError, tryGit } from '../../base/index.js'
import type { RunArchive } from '../../engine/index.js'
import type { GnapRun } from '../../gnap/index.js'
import type { BoardView, ContractsView } from './api.js'
import type { LiveProject } from './live-project.js'
import type { Sight } from './sight.js'

/** Compared with the last commit, where there is one and no other revision is named. */
export function contractsOf(live: LiveProject, { isNarrowed }: Sight, revision?: string): Promise<ContractsView> {
  const { root } = live.project
  return emptyOn('usage/no-registry', async () => {
    const { checkRegistry, loadRegistry } = await import('../../contracts/index.js')
    const registry = loadRegistry(root)
    const [commit, log] = await Promise.all([
      revParse(root, '--verify', '--quiet', 'HEAD'),
      revParse(root, '--git-path', 'logs/HEAD'),
    ])
    const files = registry.contracts.flatMap(({ specs, consumers }) => [
      ...specs,
      ...consumers.flatMap(({ copies, pacts, slice }) => [...copies, ...pacts, ...(slice ? [slice] : [])]),
    ])
    // A commit changes what they are compared with.
    live.followSpecs([registry.path, ...files.map(({ path }) => path), ...(log ? [resolve(root, log)] : [])])
    const against = revision ?? (commit && 'HEAD')
    return { report: await checkRegistry(isNarrowed ? { ...registry, hasProject: false } : registry, { against }) }
  })
}

/** As it was last fetched, less the tasks that run what is not shown. */
export function boardOf(root: string, sight: Sight): Promise<BoardView> {
  return emptyOn<BoardView>('usage/no-board', async () => {
    const { openBoard, summarize, timeOf } = await import('../../gnap/index.js')
    const board = await (await openBoard(root)).read({ fetch: false })
    if (board.files.size === 0) return {}
    const { tasks, agents, total, diagnostics } = summarize(board)
    const shown = tasks
      .filter(({ slotwise }) => !slotwise?.run || sight.shows(slotwise.run))
      .map((task) => {
        const attempts = board.runsOf(task.id).map(({ value }) => value)
        const times = [task.created_at, task.updated_at, attempts.at(-1)?.finished_at]
        return { ...task, attempts, changedAt: Math.max(...times.map((time) => (time ? timeOf(time) : 0))) }
      })
    const spent = shown.length === tasks.length ? [total] : shown.map((task) => task.spent)
    return {
      board: {
        tasks: shown,
        agents: agents.map(({ id, name, type }) => ({ id, name, type })),
        runs: spent.reduce((sum, { runs }) => sum + runs, 0),
        costUsd: spent.reduce((sum, { cost_usd }) => sum + cost_usd, 0),
        diagnostics: sight.isNarrowed ? [] : diagnostics,
      },
    }
  })
}

async function attemptsOf(root: string, sight: Sight, task: string): Promise<GnapRun[]> {
  return (await boardOf(root, sight)).board?.tasks.find(({ id }) => id === task)?.attempts ?? []
}

/** The ids of a task's runs that are stored here. Another worker keeps its own. */
export async function storedRunsOf(root: string, sight: Sight, archive: RunArchive, task: string): Promise<string[]> {
  const ids = (await attemptsOf(root, sight, task)).flatMap(({ slotwise }) => slotwise?.run_id ?? [])
  const isHere = await Promise.all(ids.map((id) => archive.has(id)))
  return ids.filter((_, index) => isHere[index])
}

/** Only a file that one of the task's attempts lists, and only from a commit, so never one that git ignores. */
export async function artifactOf(root: string, sight: Sight, task: string, path: string): Promise<Uint8Array> {
  const { openBoard } = await import('../../gnap/index.js')
  const isListed = (await attemptsOf(root, sight, task)).some(({ artifacts }) => artifacts?.includes(path))
  const bytes = isListed && (await (await openBoard(root)).readArtifact(path))
  if (bytes) return bytes
  throw new SlotwiseError('http/not-found', `This clone has no committed file ${path} that ${task} delivered.`)
}

async function revParse(cwd: string, ...args: string[]): Promise<string | undefined> {
  const result = await tryGit(['rev-parse', ...args], { cwd }).catch(() => undefined)
  return result?.exitCode === 0 ? result.stdout.toString().trim() : undefined
}

async function emptyOn<View>(code: string, read: () => Promise<Partial<View>>): Promise<Partial<View>> {
  try {
    return await read()
  } catch (thrown) {
    if (thrown instanceof SlotwiseError && thrown.code === code) return {}
    throw thrown
  }
}
