import { existsSync, readdirSync, rmdirSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { readBytes, SlotwiseError, writeFileAtomic } from '../../base/index.js'
import type { FileWrite } from './draft.js'
import { MANIFEST_PATH } from './manifest.js'
import type { Tree } from './tree.js'

const BACKUPS = '.anamnesis/backups'
const IGNORE_FILE = `${BACKUPS}/.gitignore`
const BACKUP_NAME = /^\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-\d{3}Z$/

/**
 * Backs up every file that will change, then writes each atomically, in order. Gives the backup's folder.
 * `retention` is how many backups to keep; 0 keeps all.
 */
export function writeWithBackup(tree: Tree, writes: readonly FileWrite[], retention: number): string | undefined {
  for (const write of writes) requireUnchanged(tree, write)
  const existing = writes.flatMap(({ path, before }) => (before ? [{ path, before }] : []))
  // A backup of the manifest alone would push out one that holds the user's text.
  const replaced = existing.some(({ path }) => path !== MANIFEST_PATH) ? existing : []
  const earlier = replaced.length > 0 ? tree.list(BACKUPS).filter((name) => BACKUP_NAME.test(name)) : []
  const backup = replaced.length > 0 ? `${BACKUPS}/${unusedName(earlier)}` : undefined
  // They may hold copies of settings that git ignores.
  if (backup && !tree.kindOf(IGNORE_FILE)) writeFileAtomic(tree.locate(IGNORE_FILE), '*\n')
  for (const { path, before } of replaced) {
    writeFileAtomic(tree.locate(`${backup}/${path}`), before, { mode: tree.modeOf(path) })
  }
  for (const { path, after, mode } of writes) {
    if (after) writeFileAtomic(tree.locate(path), after, { mode })
    else remove(tree, path)
  }
  const surplus = retention === 0 ? 0 : Math.max(0, earlier.length + 1 - retention)
  for (const name of earlier.slice(0, surplus)) rmSync(join(tree.locate(BACKUPS), name), { recursive: true })
  return backup
}

/** Checking a project takes seconds, in which an editor or a coding agent may save a file. */
function requireUnchanged(tree: Tree, { path, before }: FileWrite): void {
  const file = tree.locate(path)
  const now = existsSync(file) ? readBytes(file) : undefined
  if (now && before ? now.equals(before) : now === before) return
  throw new SlotwiseError('agentfile/changed', `${path} was changed meanwhile, so nothing was written.`, {
    hint: 'Run the command again.',
  })
}

function unusedName(taken: readonly string[]): string {
  for (let time = Date.now(); ; time++) {
    const name = new Date(time).toISOString().replace(/[:.]/g, '-')
    if (!taken.includes(name)) return name
  }
}

/** Inside a tool's own folder, such as `.claude`, the folders that a file leaves empty go with it. */
function remove(tree: Tree, path: string): void {
  const file = tree.locate(path)
  rmSync(file, { force: true })
  if (!/^\.(claude|codex|cursor|anamnesis)\//.test(path)) return
  for (let folder = dirname(file); folder !== tree.root && readdirSync(folder).length === 0; folder = dirname(folder)) {
    rmdirSync(folder)
  }
}
