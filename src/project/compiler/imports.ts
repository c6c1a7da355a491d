// jiti finds `./a.ts` for `./a.js` after some forty failed tries, and looks again for each module that imports it.
import { existsSync } from 'node:fs'
import { isBuiltin } from 'node:module'
import { resolve } from 'node:path'
import type { Jiti } from 'jiti'

type Import = (specifier: string, options?: object) => Promise<unknown>

export const IMPORTS_MODULE = 'slotwise:imports'
/** Stands before each compiled module's first line. */
export const PROLOGUE = `"use strict"; jitiImport = require("${IMPORTS_MODULE}").from(__dirname, jitiImport, jitiESMResolve); `

/** Finds what modules import, each file once. `aliases` name our own entry points, whose exports never change. */
export class Imports {
  readonly #found = new Map<string, string | undefined>()
  readonly #aliased = new Map<string, Promise<unknown>>()

  constructor(private readonly aliases: Readonly<Record<string, string>>) {}

  readonly from =
    (directory: string, load: Import, find: Jiti['esmResolve']): Import =>
    (written, options) => {
      if (isBuiltin(written) || /^\w+:/.test(written)) return load(written, options)
      if (Object.hasOwn(this.aliases, written)) {
        const exports = this.#aliased.get(written) ?? load(written)
        this.#aliased.set(written, exports)
        return exports
      }
      const path = /^\.\.?\/.*[^/.]$/.test(written) ? resolve(directory, written) : undefined
      const key = path ?? `${directory}\0${written}`
      const file = this.#found.get(key) ?? find((path && typeScriptFor(path)) ?? written, { try: true })
      this.#found.set(key, file)
      return load(file ?? written, options)
    }
}

/** The TypeScript file that a path stands for, where there is no JavaScript that comes first. */
function typeScriptFor(path: string): string | undefined {
  const file = /\.[cm]?js$/.test(path) ? path.replace(/js$/, 'ts') : `${path}.ts`
  const isHidden = ['', '.js', '.mjs', '.cjs'].some((ending) => existsSync(path + ending))
  return !isHidden && existsSync(file) ? file : undefined
}
