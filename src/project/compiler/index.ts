import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import type { TransformOptions } from 'jiti'
import { CodeCache } from './code-cache.js'
import { bodyOf, optionsFor } from './esbuild.js'
import { PROLOGUE } from './imports.js'

export { IMPORTS_MODULE, Imports } from './imports.js'

/** How many files esbuild is given at once. */
const BATCH = 200

/** Turns a project's modules into what jiti runs. */
export class Compiler {
  readonly #cache: CodeCache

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
      const body = bodyOf(source, await esbuild().transform(source, optionsFor(true)))
      if (body !== undefined) this.#cache.set(filename, source, body)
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
      body = (isImported ? withEsbuild(module) : undefined) ?? this.withBabel(module)
      this.#cache.set(key, source, body)
    }
    return PROLOGUE + body
  }

  save(): void {
    this.#cache.save()
  }
}

function withEsbuild({ source, ts = false }: TransformOptions): string | undefined {
  try {
    return bodyOf(source, esbuild().transformSync(source, optionsFor(ts)))
  } catch {
    // Babel takes a top-level await, and names a syntax error.
    return undefined
  }
}

/** Not a literal import, so that an application's bundler leaves this native package alone. */
const esbuild = (): typeof import('esbuild') => createRequire(import.meta.url)('esbuild')
