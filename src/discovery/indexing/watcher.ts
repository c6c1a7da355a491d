import { existsSync, type FSWatcher, watch } from 'node:fs'
import { dirname } from 'node:path'
import { messageOf } from '../../base/index.js'

const SETTLE_MS = 100

/** Calls back once some folders have changed and gone quiet again. It never keeps the process alive. */
export class Watcher {
  #watchers: FSWatcher[] = []
  #timer: NodeJS.Timeout | undefined

  constructor(private readonly onChange: () => void) {}

  /** For a folder that does not exist yet, the nearest one above it. Gives the first fault, if any. */
  follow(folders: readonly string[]): string | undefined {
    const nearest = (path: string): string => (existsSync(path) ? path : nearest(dirname(path)))
    const earlier = this.#watchers.splice(0)
    let fault: string | undefined
    for (const folder of new Set(folders.map(nearest))) {
      try {
        this.#watchers.push(watch(folder, { persistent: false }, () => this.#stir()).on('error', () => this.#stir()))
      } catch (thrown) {
        fault ??= messageOf(thrown)
      }
    }
    for (const watcher of earlier) watcher.close()
    return fault
  }

  close(): void {
    clearTimeout(this.#timer)
    this.follow([])
  }

  #stir(): void {
    clearTimeout(this.#timer)
    this.#timer = setTimeout(this.onChange, SETTLE_MS).unref()
  }
}
