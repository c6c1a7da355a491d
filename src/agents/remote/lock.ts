import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import {
  formatJson,
  inCodeOrder,
  parseJson,
  parseShape,
  readText,
  SlotwiseError,
  valueAt,
  writeFileAtomic,
} from '../../base/index.js'
import { type AgentDescription, AgentDescriptionSchema } from '../wire/index.js'

export const LOCK_FILE = 'slotwise.lock'

/** What each remote agent took and gave when it was last imported, by the id that it has in this project. */
export const LockSchema = z.object({
  formatVersion: z.literal(1),
  agents: z.record(z.string(), AgentDescriptionSchema),
})

export function readLock(root: string): Map<string, AgentDescription> {
  const path = join(root, LOCK_FILE)
  if (!existsSync(path)) return new Map()
  const document = parseJson(readText(path), { file: LOCK_FILE })
  if (Number(valueAt(document.value, ['formatVersion'])) > 1)
    throw new SlotwiseError('input/lock', `${LOCK_FILE} was written by a newer Slotwise.`, {
      file: LOCK_FILE,
      hint: 'Upgrade Slotwise.',
    })
  return new Map(Object.entries(parseShape(LockSchema, document, 'input/lock', LOCK_FILE).agents))
}

/** Sorted, so that two branches that each import an agent merge. */
export function writeLock(root: string, pins: ReadonlyMap<string, AgentDescription>): void {
  const agents = Object.fromEntries([...pins].sort(([a], [b]) => inCodeOrder(a, b)))
  writeFileAtomic(join(root, LOCK_FILE), formatJson({ formatVersion: 1, agents }))
}
