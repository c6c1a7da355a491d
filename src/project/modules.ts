import { existsSync, realpathSync } from 'node:fs'
import { createRequire, register } from 'node:module'
import { join, resolve, sep } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import type { Jiti } from 'jiti'
import {
  ancestorsOf,
  type Diagnostic,
  diagnosticsOf,
  isInside,
  isRecord,
  messageOf,
  portablePath,
  readText,
  type SourceLocation,
} from '../base/index.js'
import { Compiler, IMPORTS_MODULE, Imports } from './compiler/index.js'
import { findPackage, ownEntryPoints, ownRoot } from './own-package.js'

export const MODULE_FILE = /(?<!\.d|\.test|\.spec)\.[cm]?[jt]s$/i

const STACK_FRAMES = 50

/** Loads a project's TypeScript and JavaScript, with no build step. Each loader sees the files as they are now. */
export class ModuleLoader {
  readonly #root: string
  #started: Promise<{ jiti: Jiti; compiler: Compiler }> | undefined

  constructor(root: string) {
    this.#root = root
  }

  /** Makes the loading of many files quicker. */
  async prepare(paths: readonly string[]): Promise<void> {
    const typeScript = paths.filter((path) => MODULE_FILE.test(path) && path.endsWith('ts'))
    if (typeScript.length > 0) await (await this.#tools()).compiler.prepare(typeScript)
  }

  /** Keeps what was compiled for the next process. */
  async save(): Promise<void> {
    const started = await this.#started?.catch(() => undefined)
    started?.compiler.save()
  }

  async load(path: string): Promise<Record<string, unknown>> {
    const { jiti } = await this.#tools()
    const limit = Error.stackTraceLimit
    // The line of the project's own code may lie far down the stack of an error.
    if (limit < STACK_FRAMES) Error.stackTraceLimit = STACK_FRAMES
    const loaded: unknown = await jiti.import(path).finally(() => {
      if (limit < STACK_FRAMES) Error.stackTraceLimit = limit
    })
    // CommonJS gives its one export in place of a namespace, or wraps a compiled namespace in another.
    if (!isRecord(loaded) || !('default' in loaded || loaded.__esModule || Symbol.toStringTag in loaded)) {
      return { ...(isRecord(loaded) && loaded), default: loaded }
    }
    // A copy, since jiti's proxy makes up a default export where there is none.
    const exports = { ...loaded }
    const inner = exports.default
    return isRecord(inner) && inner.__esModule ? inner : exports
  }

  /** The file behind a path from the project's root, or behind the name of an installed package. */
  async resolve(name: string): Promise<string> {
    if (existsSync(resolve(this.#root, name))) return resolve(this.#root, name)
    return fileURLToPath((await this.#tools()).jiti.esmResolve(name))
  }

  /** Why a module did not load, at the line of the project's own code that is nearest the cause. */
  explain(thrown: unknown, path: string): Diagnostic[] {
    const location = this.#locate(thrown) ?? { file: portablePath(this.#root, path) }
    return diagnosticsOf(thrown, 'project/load-failed', location).map((found) =>
      found.code === 'project/load-failed'
        ? { ...found, message: `This file does not load. ${firstLines(messageOf(thrown))}` }
        : found,
    )
  }

  #locate(thrown: unknown): SourceLocation | undefined {
    const text = `${messageOf(thrown)}\n${isRecord(thrown) ? thrown.stack : ''}`
    for (const [, path = '', line] of text.matchAll(
      /(?:file:\/\/|[\s(])((?:\/|[A-Z]:\\)[^\n()?]*?)(?:\?\S*?)?:(\d+):\d+/g,
    )) {
      if (this.#isOwnCode(path)) return { file: portablePath(this.#root, path), line: Number(line) }
    }
    return undefined
  }

  #isOwnCode(path: string): boolean {
    return isInside(this.#root, path) && !path.slice(this.#root.length).includes(`${sep}node_modules${sep}`)
  }

  #tools(): Promise<{ jiti: Jiti; compiler: Compiler }> {
    this.#started ??= this.#start()
    return this.#started
  }

  async #start(): Promise<{ jiti: Jiti; compiler: Compiler }> {
    const root = this.#root
    const tsconfig = ancestorsOf(root)
      .map((directory) => join(directory, 'tsconfig.json'))
      .find(existsSync)
    const ownZod = findPackage('zod', ownRoot() ?? root)
    // The project's code and the engine share one Slotwise, and a project needs no install of its own to run.
    const alias = { ...ownEntryPoints(), ...(ownZod && !findPackage('zod', root) && { zod: ownZod }) }
    // To import jiti's CommonJS, Node first scans it for names, which takes longer than running it. A bundle must import it.
    const { createJiti }: typeof import('jiti') = ownRoot()
      ? createRequire(import.meta.url)('jiti')
      : await import('jiti')
    const parent = join(root, 'slotwise.js')
    const compiler = new Compiler(root, createJiti(parent, { fsCache: false }).transform)
    const jiti = createJiti(parent, {
      alias,
      fsCache: false,
      transform: (module) => ({ code: compiler.compile(module) }),
      virtualModules: { [IMPORTS_MODULE]: new Imports(alias) },
      // jiti reads it again for each module.
      tsconfigPaths: tsconfig && /"(paths|baseUrl|extends)"/.test(readText(tsconfig)) ? tsconfig : false,
      // Without it, only the first module to import a CommonJS package gets its default export.
      interopDefault: true,
    })
    const loads = processLoads()
    if (loads.roots.has(root)) {
      for (const path of Object.keys(jiti.cache)) if (this.#isOwnCode(path)) delete jiti.cache[path]
      renewNativeModules(loads)
    }
    loads.roots.add(root)
    return { jiti, compiler }
  }
}

interface Loads {
  roots: Set<string>
  generation?: Int32Array
}

const LOADS = Symbol.for('slotwise.loads')

/** Shared by all copies of Slotwise in a process, as Node's modules and hooks are. */
function processLoads(): Loads {
  const holder: typeof globalThis & { [LOADS]?: Loads } = globalThis
  holder[LOADS] ??= { roots: new Set() }
  return holder[LOADS]
}

/**
 * Plain ES modules are loaded by Node itself, which never forgets one. So from the second load of a project on,
 * a hook gives each a new URL. Without it, old code would run under the cache key of the new.
 */
function renewNativeModules(loads: Loads): void {
  if (!loads.generation) {
    loads.generation = new Int32Array(new SharedArrayBuffer(4))
    const own = `${pathToFileURL(join(realpathSync(ownRoot() ?? '.'), 'dist'))}/`
    const hook = `let generation
      export const initialize = (data) => { generation = data }
      export async function resolve(specifier, context, next) {
        const found = await next(specifier, context)
        const isFromProject = /\\/node_modules\\/jiti\\/|\\?load=/.test(context.parentURL ?? '')
        const isOwnCode = /^file:[^?]*$/.test(found.url) && !found.url.includes('/node_modules/') && !found.url.startsWith(${JSON.stringify(own)})
        return isFromProject && isOwnCode ? { ...found, url: found.url + '?load=' + Atomics.load(generation, 0) } : found
      }`
    register(`data:text/javascript,${encodeURIComponent(hook)}`, { data: loads.generation })
  }
  Atomics.add(loads.generation, 0, 1)
}

function firstLines(message: string): string {
  return message.split(/\n(?:Require stack:|\s+\/|\s+[A-Z]:\\)/)[0]?.trim() ?? message
}
