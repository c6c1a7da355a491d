import { readFileSync } from 'node:fs'
import type { TransformOptions } from 'jiti'
import { CodeCache } from './code-cache.js'
import { compileNow, compileSoon } from './esbuild.js'
import { PROLOGUE } from './imports.js'

export { IMPORTS_MODULE, Imports } from './imports.js'

/** How many files esbuild is given at once. */
const BATCH = 200

/** Turns a project's modules into what jiti runs. */
export class Compiler {
  readonly #cache: CodeCache
  #isSaved = false

  constructor(
    root: string,
    private readonly withBabel: (module: TransformOptions) => string,
  ) {
    this.#cache = new CodeCache(root)
  }

  /** Compiles files ahead of their turn, since esbuild is quicker at many than at one after another. */
  async prepare(files: readonly string[]): Promise<void> {
    const prepareOne = async (filename: string): Promise<void> => {
      const source = readFileSync(filename, 'utf8')
      if (this.#cache.get(filename, source) !== undefined) return
      const body = await compileSoon(source).catch(() => undefined)
      this.#cache.set(filename, source, body ?? this.withBabel({ filename, source, ts: true, async: true }))
    }
    // A file that fails here is reported when it is loaded.
    for (let at = 0; at < files.length; at += BATCH)
      await Promise.allSettled(files.slice(at, at + BATCH).map(prepareOne))
  }

  compile(module: TransformOptions): string {
    const { filename = '', source, async: isImported } = module
    const key = isImported ? filename : `require:${filename}`
    let body = this.#cache.get(key, source)
    if (body === undefined) {
      body = (isImported ? compileNow(source, module.ts ?? false) : undefined) ?? this.withBabel(module)
      this.#cache.set(key, source, body)
      if (this.#isSaved) this.#cache.save()
    }
    return PROLOGUE + body
  }

  /** Keeps what was compiled so far, and from now on each module that is imported late. */
  save(): void {
    this.#isSaved = true
    this.#cache.save()
  }
}
