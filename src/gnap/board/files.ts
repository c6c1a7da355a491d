import { existsSync, lstatSync, readdirSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { ancestorsOf, isDirectory, readBytes, SlotwiseError } from '../../base/index.js'

export const BOARD_DIR = '.gnap'
export const VERSION_FILE = `${BOARD_DIR}/version`
export const AGENTS_FILE = `${BOARD_DIR}/agents.json`
/** What version 2 called agents.json. */
export const ORG_FILE = `${BOARD_DIR}/org.json`
export const FOLDERS = { task: `${BOARD_DIR}/tasks`, run: `${BOARD_DIR}/runs`, message: `${BOARD_DIR}/messages` }
/** The files and folders that a board is read from. */
export const BOARD_PATHS = [VERSION_FILE, AGENTS_FILE, ORG_FILE, ...Object.values(FOLDERS)]
export const ARTIFACTS_DIR = `${BOARD_DIR}/artifacts`
export const MAX_FILE_BYTES = 16 * 1024 * 1024

/** One version of one file. What is parsed from it is remembered for as long as this object lives. */
export interface BoardFile {
  read(): Uint8Array
}

/** By path from the folder that holds `.gnap`. */
export type BoardFiles = ReadonlyMap<string, BoardFile>

export function notAFile(path: string): BoardFile {
  return {
    read() {
      throw new SlotwiseError('gnap/not-a-file', `${path} is a link or a folder, and is not followed.`)
    },
  }
}

/** The nearest folder with a `.gnap`, looking no higher than the root of the repository. */
export function findBoardRoot(directory: string): string | undefined {
  for (const folder of ancestorsOf(resolve(directory))) {
    if (isDirectory(join(folder, BOARD_DIR))) return folder
    if (existsSync(join(folder, '.git'))) break
  }
  return undefined
}

export function noBoard(directory: string): SlotwiseError {
  return new SlotwiseError('usage/no-board', `There is no GNAP board in ${resolve(directory)}.`, {
    hint: 'Start one with "slotwise gnap init".',
  })
}

export function filesOnDisk(root: string): BoardFiles {
  const files = new Map<string, BoardFile>()
  const add = (path: string, isFile: boolean): void => {
    files.set(path, isFile ? { read: () => readBytes(join(root, path), MAX_FILE_BYTES) } : notAFile(path))
  }
  for (const path of BOARD_PATHS) {
    const found = lstatSync(join(root, path), { throwIfNoEntry: false })
    if (found?.isDirectory() && Object.values(FOLDERS).includes(path)) {
      for (const entry of readdirSync(join(root, path), { withFileTypes: true }))
        add(`${path}/${entry.name}`, entry.isFile())
    } else if (found) add(path, found.isFile())
  }
  return files
}
