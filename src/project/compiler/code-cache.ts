import { lstatSync, mkdirSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import * as z from 'zod'
import { readText, sha256Hex, VERSION, writeFileAtomic } from '../../base/index.js'

/** Raise it when the same source compiles to other code. */
const FORMAT_VERSION = 1
const EntriesSchema = z.array(z.tuple([z.string(), z.object({ checksum: z.string(), code: z.string() })]))

/** A project's compiled modules, each good for just the source that it was made from. A fault here costs only time. */
export class CodeCache {
  readonly #path: string | undefined
  readonly #entries: Map<string, { checksum: string; code: string }>
  #isChanged = false

  constructor(root: string) {
    const folder = ignoringFaults(privateFolder)
    const path = folder && join(folder, `${sha256Hex(`${VERSION} ${root}`).slice(0, 32)}.v${FORMAT_VERSION}.json`)
    this.#path = path
    this.#entries = new Map(path ? ignoringFaults(() => EntriesSchema.parse(JSON.parse(readText(path)))) : [])
  }

  get(file: string, source: string): string | undefined {
    const entry = this.#entries.get(file)
    return entry && entry.checksum === sha256Hex(source) ? entry.code : undefined
  }

  set(file: string, source: string, code: string): void {
    this.#entries.set(file, { checksum: sha256Hex(source), code })
    this.#isChanged = true
  }

  save(): void {
    const path = this.#path
    if (path && this.#isChanged) ignoringFaults(() => writeFileAtomic(path, JSON.stringify([...this.#entries])))
    this.#isChanged = false
  }
}

/** What is in it gets run, so it is used only if no other user can write there. */
function privateFolder(): string | undefined {
  const user = process.getuid?.()
  const folder = join(tmpdir(), `slotwise-code-${user ?? 'user'}`)
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  const { uid, mode } = lstatSync(folder)
  return user === undefined || (uid === user && (mode & 0o077) === 0) ? folder : undefined
}

function ignoringFaults<Result>(work: () => Result): Result | undefined {
  try {
    return work()
  } catch {
    return undefined
  }
}
