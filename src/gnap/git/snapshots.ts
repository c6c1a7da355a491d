import { formatBytes, SlotwiseError } from '../../base/index.js'
import { Board } from '../board/board.js'
import { BOARD_PATHS, type BoardFile, MAX_FILE_BYTES, notAFile } from '../board/files.js'
import { listTree, readBlobs, type TreeEntry } from './objects.js'

const keyOf = ({ blob, path }: TreeEntry): string => blob + path

/** Reads the board of a commit. From one commit to the next, only changed files are read and parsed. */
export class Snapshots {
  #files = new Map<string, BoardFile>()
  #last: { commit: string; board: Board } | undefined

  constructor(private readonly root: string) {}

  async at(commit: string | undefined): Promise<Board> {
    if (commit === undefined) return new Board(new Map())
    if (this.#last?.commit === commit) return this.#last.board
    const known = this.#files
    const entries = await listTree(this.root, commit, BOARD_PATHS)
    const fresh = entries.filter((entry) => !known.has(keyOf(entry)) && entry.isFile && entry.size <= MAX_FILE_BYTES)
    const blobs = await readBlobs(
      this.root,
      fresh.map(({ blob }) => blob),
    )
    const files = entries.map((entry) => ({
      entry,
      file: known.get(keyOf(entry)) ?? fileOf(entry, blobs.get(entry.blob)),
    }))
    const board = new Board(new Map(files.map(({ entry, file }) => [entry.path, file])))
    this.#files = new Map(files.map(({ entry, file }) => [keyOf(entry), file]))
    this.#last = { commit, board }
    return board
  }
}

function fileOf({ path, isFile }: TreeEntry, bytes: Buffer | undefined): BoardFile {
  if (!isFile) return notAFile(path)
  return {
    read() {
      if (bytes) return bytes
      throw new SlotwiseError('input/too-large', `${path} is over the limit of ${formatBytes(MAX_FILE_BYTES)}.`)
    },
  }
}
