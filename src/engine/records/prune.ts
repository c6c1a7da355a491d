import { basename } from 'node:path'
import { mapBounded, SlotwiseError, valueAt } from '../../base/index.js'
import { type FileStatus, type JournalWriter, journalKeyOf, type RunStore } from '../../stores/index.js'
import { ResultCache } from '../journal/cache.js'
import type { RunSummary } from '../journal/entries.js'
import { parseLine } from '../journal/lines.js'
import { foldJournal } from '../journal/recorded.js'
import { hasRun, readLatest, readRun, runIdsIn, servingKeyOf, summaryOf } from '../journal/stored-run.js'
import type { StoredValue } from '../values/record.js'

const DAY_MS = 86_400_000

export interface PruneOptions {
  /** Only what has been idle for this long, cached results included. */
  olderThanMs?: number
  /** Spares this many of the newest runs. */
  keep?: number
  /** Also removes runs that have an open question, were interrupted, or were left by a server that shut down. A run that is being driven is always spared. */
  unfinished?: boolean
  /** Reports what would go, and removes nothing. */
  dryRun?: boolean
}

export interface PruneResult {
  runs: string[]
  cacheEntries: number
  freedBytes: number
}

/** Removes old runs and cached results, and then the content that nothing refers to any more. */
export async function prune(
  store: RunStore,
  { olderThanMs, keep = 0, unfinished, dryRun }: PruneOptions,
): Promise<PruneResult> {
  const now = Date.now()
  const cutoff = now - (olderThanMs ?? 0)
  const result: PruneResult = { runs: [], cacheEntries: 0, freedBytes: 0 }
  const used = new Set<string>()
  const removed = new Set<string>()
  const remove = async ({ key, size }: StoredFile): Promise<void> => {
    result.freedBytes += size
    if (!dryRun) await store.delete(key)
  }

  // A live run may have stored content that its journal does not name yet.
  let spareSince = now
  for (const [index, runId] of (await runIdsIn(store)).entries()) {
    const { status, startedAt, stoppedAt } = await summaryOf(store, runId)
    const idleSince = Date.parse(stoppedAt ?? startedAt) || ((await store.stat(journalKeyOf(runId)))?.modifiedAt ?? 0)
    const isOld = index >= keep && idleSince <= cutoff && status !== 'running'
    const isDue = isOld && (unfinished || !(await canGoOn(store, runId, status)))
    const files = isDue ? await filesIn(store, `runs/${runId}`) : []
    if (isDue && (dryRun || (await removeRun(store, runId)))) {
      result.runs.push(runId)
      removed.add(runId)
      result.freedBytes += files.reduce((sum, { size }) => sum + size, 0)
      continue
    }
    if (status === 'running') spareSince = Math.min(spareSince, idleSince - 1000)
    if (status === 'unreadable') continue
    for (const entry of (await readLatest(store, runId)).entries) {
      if (entry.kind === 'run' || entry.kind === 'upgraded') used.add(entry.signature)
      for (const { content } of 'values' in entry ? (entry.values ?? []) : []) if (content) used.add(content)
    }
  }

  // An idempotency key goes with its run, and a message whose sender has died goes after a day.
  for (const file of await filesIn(store, 'requests')) {
    const runId = String(valueAt(parseLine(String(Buffer.from((await store.get(file.key)) ?? []))), ['runId']))
    if (removed.has(runId) || (file.modifiedAt < now - DAY_MS && !(await hasRun(store, runId)))) await remove(file)
  }
  for (const file of await filesIn(store, 'inbox')) if (file.modifiedAt < now - DAY_MS) await remove(file)

  const use = ({ content, items = [] }: StoredValue): void => {
    if (content) used.add(content)
    items.forEach(use)
  }
  const cache = new ResultCache(store)
  for (const file of (await filesIn(store, 'cache')).filter(({ key }) => key.endsWith('.json'))) {
    const entry = await cache.read(basename(file.key, '.json'))
    if (entry && (olderThanMs === undefined || entry.storedAt > cutoff))
      for (const { sealed } of entry.outputs) use(sealed)
    else {
      result.cacheEntries++
      await remove(file)
    }
  }

  for (const file of olderThanMs === undefined ? [] : await filesIn(store, 'evals'))
    if (file.modifiedAt <= cutoff) await remove(file)
  for (const file of await filesIn(store, 'store'))
    if (!used.has(basename(file.key)) && file.modifiedAt <= spareSince) await remove(file)
  return result
}

async function canGoOn(store: RunStore, runId: string, status: RunSummary['status']): Promise<boolean> {
  if (status === 'waiting' || status === 'interrupted') return true
  if (status === 'completed' || status === 'unreadable') return false
  if (status === 'cancelled' && (await store.stat(servingKeyOf(runId)))) return true
  // One branch may have failed while another waits for a person.
  return (foldJournal(runId, await readRun(store, runId)).stop?.report.waiting.length ?? 0) > 0
}

async function removeRun(store: RunStore, runId: string): Promise<boolean> {
  let writer: JournalWriter | undefined
  try {
    writer = await store.openJournal(runId)
  } catch (thrown) {
    if (thrown instanceof SlotwiseError && thrown.code === 'run/locked') return false
    // On a full disk the lock cannot be written, and that is just when pruning is needed.
    if (!(thrown instanceof SlotwiseError) || thrown.code !== 'storage/full') throw thrown
  }
  await store.delete(`runs/${runId}`).finally(() => writer?.close({ mayLag: true }))
  await store.delete(servingKeyOf(runId))
  return true
}

type StoredFile = FileStatus & { key: string }

async function filesIn(store: RunStore, folder: string): Promise<StoredFile[]> {
  const found = await mapBounded(await store.list(folder), async (name) => {
    const key = `${folder}/${name}`
    const status = await store.stat(key)
    return status ? [{ key, ...status }] : filesIn(store, key)
  })
  return found.flat()
}
