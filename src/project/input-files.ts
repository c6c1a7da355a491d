import { existsSync, readdirSync } from 'node:fs'
import { basename, join, resolve } from 'node:path'
import { type GlobOptions, globSync, isDynamicPattern } from 'tinyglobby'
import {
  type Diagnostic,
  inNaturalOrder,
  isDanglingLink,
  isDirectory,
  portablePath,
  SlotwiseError,
  warningDiagnostic,
} from '../base/index.js'
import { mimeTypeOfFile } from '../define/index.js'
import { file, type InputFile, mayHaveExtension, typesForFormat } from '../engine/index.js'
import { type Catalog, describeTypes, type PlannedSlot, ResolvedType } from '../pipeline/index.js'

/** Tool folders and the lock files of office programs, which nobody means as input. */
const LITTER = ['**/node_modules/**', '**/~$*', '**/Thumbs.db', '**/desktop.ini']

export interface FoundInput {
  value: InputFile | InputFile[]
  /** The files that were passed over, and why. */
  skipped: Diagnostic[]
}

/** Turns files, folders and globs into the value of one input. A file that is named outright is never passed over. */
export async function findInputFiles(
  places: readonly (string | InputFile)[],
  slot: PlannedSlot,
  catalog: Catalog,
): Promise<FoundInput> {
  const { types } = slot.acceptor
  const list = types.find(({ items }) => items)
  const wanted = [...(list?.items ?? []), ...types.filter(({ items }) => !items)]
  const skipped: Diagnostic[] = []
  const isWanted = async ({ name }: InputFile): Promise<boolean> => {
    const format = mimeTypeOfFile(name)
    if (format) return typesForFormat(format, wanted, catalog).length > 0
    return (await Promise.all(wanted.map((type) => mayHaveExtension(type.format, name)))).includes(true)
  }

  let isSeveral = places.length > 1
  const files: InputFile[] = []
  for (const place of places) {
    if (typeof place !== 'string') files.push(place)
    else if (!isDirectory(place) && (existsSync(place) || !isDynamicPattern(place))) {
      if (!existsSync(place) && !isDanglingLink(place))
        throw new SlotwiseError('input/not-found', `Cannot read ${place}: there is no such file or folder.`, {
          hint: /[./\\]\S/.test(place) ? undefined : 'To give the value itself, use --set in place of --input.',
        })
      files.push(file(place, { name: places.length > 1 ? place : basename(place) }))
    } else {
      isSeveral = true
      const before = files.length
      for (const found of expand(place)) {
        if (await isWanted(found)) files.push(found)
        else
          skipped.push(
            warningDiagnostic('input/skipped', `Skipped ${found.name}: "${slot.name}" does not take its format.`),
          )
      }
      if (files.length === before)
        throw new SlotwiseError(
          'input/not-found',
          `${place} holds no file that "${slot.name}" takes (${describeTypes(types)}).`,
        )
    }
  }

  const [only] = files
  if (only && files.length === 1 && !(list && isSeveral)) return { value: only, skipped }
  if (list || types.includes(ResolvedType.ANY)) return { value: files, skipped }
  throw new SlotwiseError('usage/too-many-files', `"${slot.name}" takes one file, and was given ${files.length}.`, {
    hint: `To take many, declare it as ${describeTypes(types).split(' | ')[0]}[] in a pipeline, and use "each".`,
  })
}

/** A glob passes over a link that leads nowhere. Shown as a file, it is reported when it cannot be read. */
const WITH_DANGLING_LINKS: GlobOptions['fs'] = {
  readdirSync: new Proxy(readdirSync, {
    apply: (_, __, [folder]: [string]) =>
      readdirSync(folder, { withFileTypes: true }).map((entry) =>
        entry.isSymbolicLink() && isDanglingLink(join(folder, entry.name))
          ? Object.assign(entry, { isFile: () => true })
          : entry,
      ),
  }),
}

function expand(place: string): InputFile[] {
  if (isDirectory(place)) {
    const names = globSync('**/*', { cwd: place, ignore: LITTER, fs: WITH_DANGLING_LINKS })
    return names.sort(inNaturalOrder).map((name) => file(join(place, name), { name }))
  }
  const paths = globSync(place.replaceAll('\\', '/'), {
    ignore: LITTER,
    absolute: true,
    caseSensitiveMatch: false,
    fs: WITH_DANGLING_LINKS,
  })
  const base = resolve(place.replace(/[^/\\]*[*?[{(!].*$/s, '') || '.')
  return paths.sort(inNaturalOrder).map((path) => file(path, { name: portablePath(base, path) }))
}
