import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { ancestorsOf, decodeText, normalizeNewlines, parseShape, parseYaml, SlotwiseError } from '../../base/index.js'
import { Tree, tidyPath } from '../disk/tree.js'
import type { Findings } from '../finding.js'
import { type FragmentDefinition, FragmentSchema } from './fragment.js'
import { parseRulebook, type Rule } from './rulebook.js'

export const BASE_FRAGMENT = 'base'
const RULEBOOK = 'rulebook.md'

export interface Fragment extends FragmentDefinition {
  library: Tree
  /** Its folder inside the library. */
  folder: string
}

/** Library text as it is rendered: UTF-8 and line feeds, however it was checked out. */
export function textIn(library: Tree, path: string): string {
  return normalizeNewlines(decodeText(library.require(path), join(library.root, path)).text)
}

/** The library that ships in the package. It is found from the sources and from the bundle alike. */
export function ownLibrary(): Tree {
  const folders = ancestorsOf(dirname(fileURLToPath(import.meta.url)))
  const home = folders.find((folder) => existsSync(join(folder, 'library/fragments/slotwise')))
  if (home) return new Tree(join(home, 'library'), 'library')
  throw new SlotwiseError('agentfile/library-missing', 'This copy of Slotwise has lost its library/ folder.')
}

/** The fragments of a library folder, and behind them Slotwise's own. Each is read when first asked for. */
export class Library {
  readonly #trees: Tree[]
  readonly #homes = new Map<string, { library: Tree; folder: string }>()
  readonly #loaded = new Map<string, Fragment | undefined>()

  constructor(
    directory: string | undefined,
    readonly findings: Findings,
  ) {
    const given = directory === undefined ? undefined : new Tree(directory, 'library')
    if (given && ![BASE_FRAGMENT, 'fragments', RULEBOOK].some((name) => given.kindOf(name))) {
      throw new SlotwiseError('usage/no-library', `${given.root} is not a fragment library.`, {
        hint: `A library holds base/, fragments/ or ${RULEBOOK}.`,
      })
    }
    this.#trees = given ? [given, ownLibrary()] : [ownLibrary()]
    for (const library of this.#trees) {
      const folders = [BASE_FRAGMENT, ...library.list('fragments').map((id) => `fragments/${id}`)]
      for (const folder of folders) {
        const id = folder.replace('fragments/', '')
        // One that leads outside is kept, so that asking for it says so.
        const isFragment = !library.contains(`${folder}/fragment.yaml`) || library.kindOf(`${folder}/fragment.yaml`)
        if (isFragment && !this.#homes.has(id)) this.#homes.set(id, { library, folder })
      }
    }
  }

  ids(): Iterable<string> {
    return this.#homes.keys()
  }

  has(id: string): boolean {
    return this.#homes.has(id)
  }

  /** Undefined where it is absent, or where it is broken, which is then among the findings. */
  current(id: string): Fragment | undefined {
    const home = this.#homes.get(id)
    return home && this.#load(id, home.library, home.folder)
  }

  /** The current release if it has this version, else the archived one. */
  release(id: string, version: number): Fragment | undefined {
    const current = this.current(id)
    if (!current || current.version === version) return current
    return this.#load(id, current.library, `${current.folder}/.versions/${version}`, version)
  }

  archivedVersions({ library, folder }: Fragment): number[] {
    const versions = library.list(`${folder}/.versions`).map(Number)
    return versions.filter(Number.isInteger).sort((a, b) => a - b)
  }

  rules(): Rule[] {
    return this.#trees.flatMap((library) => {
      const read = (): Rule[] =>
        library.kindOf(RULEBOOK)
          ? parseRulebook(textIn(library, RULEBOOK), join(library.root, RULEBOOK), this.findings)
          : []
      return this.findings.attempt('rule-invalid', read) ?? []
    })
  }

  #load(id: string, library: Tree, folder: string, version?: number): Fragment | undefined {
    const path = tidyPath(folder, 'fragment.yaml')
    const file = join(library.root, path)
    const read = (): Fragment | undefined => {
      if (!library.kindOf(path)) return undefined
      const document = parseYaml(textIn(library, path), { file })
      const definition = parseShape(FragmentSchema, document, 'agentfile/fragment-invalid', file)
      const mismatch = (key: 'id' | 'version', wanted: string | number): SlotwiseError =>
        new SlotwiseError(
          'agentfile/fragment-invalid',
          `The ${key} is ${definition[key]}, but the folder is named ${wanted}.`,
          document.locate([key]),
        )
      if (definition.id !== id) throw mismatch('id', id)
      if (version !== undefined && definition.version !== version) throw mismatch('version', version)
      return { ...definition, library, folder }
    }
    if (!this.#loaded.has(file)) {
      this.#loaded.set(file, this.findings.attempt('fragment-invalid', read, { fragmentId: id }))
    }
    return this.#loaded.get(file)
  }
}
