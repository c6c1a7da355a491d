import { fileURLToPath } from 'node:url'
import { isInside, isRecord, messageOf, portablePath, SlotwiseError, toPointer } from '../../base/index.js'
import type { Failure, Pointers } from '../scheduler/index.js'
import type { ValueTable } from '../values/value-table.js'
import type { Performed } from './environment.js'

/**
 * Something thrown, as the failure of a task. An error may set `retryable: false` or `retryAfterMs` on itself.
 * Trouble with the store is thrown on: it is no fault of the task's, and must stop the run.
 */
export function failed(thrown: unknown, task: string, isFromAgent: boolean): Performed {
  const ours = thrown instanceof SlotwiseError ? thrown : undefined
  if (ours?.code.startsWith('storage/')) throw thrown
  const { retryable, retryAfterMs } = isRecord(thrown) ? thrown : { retryable: undefined, retryAfterMs: undefined }
  const failure: Failure = {
    code: ours?.code ?? (isFromAgent ? 'agent/failed' : 'hand-off/failed'),
    message: messageOf(thrown),
    step: task,
  }
  const path = ours?.diagnostics[0]?.path
  if (ours?.hint) failure.hint = ours.hint
  if (path) failure.path = path
  if (!isFromAgent || retryable === false || ours?.code.startsWith('input/')) failure.retryable = false
  if (typeof retryAfterMs === 'number' && retryAfterMs > 0) failure.retryAfterMs = retryAfterMs
  return { reply: { kind: 'failed', failure }, cause: thrown }
}

const FRAME = /^\s+at (?:.*?\(|async )?((?:file:\/\/|\/|[A-Za-z]:[\\/]).*?):(\d+):\d+\)?$/gm

/** The innermost frame of an error's stack that is in the project's own code. */
export function thrownAt(thrown: unknown, root: string | undefined): Pick<Failure, 'file' | 'line'> | undefined {
  if (root === undefined || !isRecord(thrown)) return undefined
  for (const [, place = '', line] of String(thrown.stack).matchAll(FRAME)) {
    const path = place.startsWith('file:') ? fileURLToPath(place) : place
    const file = isInside(root, path) ? portablePath(root, path) : undefined
    if (file && !/(^|\/)node_modules\//.test(file)) return { file, line: Number(line) }
  }
  return undefined
}

/** A pointer into a list leads to the item, which is a value of its own. */
export function handedTo({ records }: ValueTable, pointers: Pointers): NonNullable<Failure['inputs']> {
  const follow = (ref: string, path: readonly string[]): { ref: string; field?: string } => {
    const item = records.get(ref)?.items?.[Number(path[0])]
    if (item) return follow(item, path.slice(1))
    return path.length > 0 ? { ref, field: toPointer(path) } : { ref }
  }
  return Object.entries(pointers).flatMap(([slot, candidates]) =>
    candidates.map(({ value, path }) => ({ slot, ...follow(value, path) })),
  )
}
