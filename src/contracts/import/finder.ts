import { existsSync } from 'node:fs'
import { dirname, join, posix, resolve } from 'node:path'
import { globSync } from 'tinyglobby'
import { groupBy, isDirectory, isInside, percentDecoded, portablePath } from '../../base/index.js'
import { NEVER_SEARCHED } from '../registry/paths.js'
import { isLayerName } from './parties.js'

/** Works out where the files are that a page names: by a bare name, or relative to the page, a repository or its parent. */
export class Finder {
  /** The sibling repositories that paths were found or put in. */
  readonly layers = new Map<string, string>()
  readonly #root: string
  readonly #pageFolder: string
  /** The top of the page's repository, as far as that can be told. */
  readonly #hub: string
  readonly #known: ReadonlySet<string>
  readonly #listings = new Map<string, Map<string, string[]>>()

  constructor(root: string, page: string, known: ReadonlySet<string>) {
    this.#root = root
    this.#pageFolder = dirname(page)
    this.#hub = /^docs?$/i.test(posix.basename(portablePath('/', this.#pageFolder))) ? dirname(this.#pageFolder) : root
    this.#known = known
  }

  /** The target of a link, which is relative to the page. */
  linked(target: string): { path: string; anchor: string; exists: boolean } {
    const [file = '', anchor = ''] = [target.replace(/[?#].*/s, ''), /#.+/s.exec(target)?.[0]]
    const path = join(file.startsWith('/') ? this.#hub : this.#pageFolder, percentDecoded(file))
    return { path: portablePath(this.#root, path), anchor, exists: existsSync(path) }
  }

  /** How the registry should spell a file that exists. */
  find(written: string, owner?: string): string | undefined {
    const path = written.replaceAll('\\', '/')
    const [first = '', ...rest] = path.split('/')
    const own = owner === undefined ? undefined : this.#folderOf(owner)
    const named = this.#known.has(first) ? this.#folderOf(first) : undefined
    const exact = [
      ...(own ? [join(own, path)] : []),
      ...[this.#root, this.#hub, this.#pageFolder].map((base) => join(base, path)),
      ...(named ? [join(named, ...rest)] : []),
    ].find((candidate) => existsSync(candidate))
    const found = exact ?? (own && this.#search(own, path)) ?? this.#search(this.#root, path)
    return found === undefined ? undefined : this.#spell(found, [owner, first])
  }

  /** A file of the same name in a consumer's own folder. */
  copyIn(consumer: string, spec: string): string | undefined {
    const folder = this.#folderOf(consumer)
    const found = folder && this.#search(folder, posix.basename(spec))
    return found ? this.#spell(found, [consumer]) : undefined
  }

  /** For a file that is nowhere: the place in its producer's repository, where that may be a sibling that is not here. */
  guess(written: string, producer: string | undefined, folder = ''): string {
    const [first = ''] = written.split('/')
    const isPrefixed = written.includes('/') && this.#known.has(first)
    const layer = isPrefixed ? first : producer
    if (layer === undefined || !isLayerName(layer)) return written
    const inner = isPrefixed ? written.slice(first.length + 1) : written.includes('/') ? written : `${folder}${written}`
    if (layer === 'hub') return portablePath(this.#root, join(this.#hub, inner))
    const known = this.#folderOf(layer)
    if (known && isInside(this.#root, known)) return portablePath(this.#root, join(known, inner))
    this.layers.set(layer, portablePath(this.#root, known ?? resolve(this.#hub, '..', layer)))
    return `${layer}/${inner}`
  }

  #folderOf(name: string): string | undefined {
    if (name === 'hub') return this.#hub
    return isLayerName(name) ? [join(this.#root, name), resolve(this.#hub, '..', name)].find(isDirectory) : undefined
  }

  #spell(path: string, names: readonly (string | undefined)[]): string {
    for (const name of isInside(this.#root, path) ? [] : names) {
      const folder = name && this.#folderOf(name)
      if (!folder || !isInside(folder, path)) continue
      this.layers.set(name, portablePath(this.#root, folder))
      return `${name}/${portablePath(folder, path)}`
    }
    return portablePath(this.#root, path)
  }

  /** The one file below a folder whose path ends so. */
  #search(folder: string, ending: string): string | undefined {
    const listing =
      this.#listings.get(folder) ??
      groupBy(globSync('**/*', { cwd: folder, dot: true, ignore: NEVER_SEARCHED }), (file) => posix.basename(file))
    this.#listings.set(folder, listing)
    const [only, second] =
      listing.get(posix.basename(ending))?.filter((file) => `/${file}`.endsWith(`/${ending}`)) ?? []
    return only && !second ? join(folder, only) : undefined
  }
}
