import { existsSync } from 'node:fs'
import { basename, join, resolve } from 'node:path'
import { globSync, isDynamicPattern } from 'tinyglobby'
import {
  type Diagnostic,
  inNaturalOrder,
  isDirectory,
  portablePath,
  SlotwiseError,
  warningDiagnostic,
} from '../base/index.js'
import { file, type InputFile, takesAnyExtension, typesForFormat } from '../orchestration/index.js'
import { type Catalog, Contract, describeTypes, type PlannedSlot } from '../pipeline/index.js'
import { MIME, mimeTypeOfFile } from '../schema/index.js'

/** Tool folders and the lock files of office programs, which nobody means as input. */
const LITTER = ['**/node_modules/**', '**/~$*', '**/Thumbs.db', '**/desktop.ini']

export interface FoundInput {
  value: InputFile | InputFile[]
  /** The files that were passed over, and why. */
  skipped: Diagnostic[]
}

/** Turns files, folders and globs into the value of one input. A file that is named outright is never passed over. */
export function findInputFiles(
  places: readonly (string | InputFile)[],
  slot: PlannedSlot,
  catalog: Catalog,
): FoundInput {
  const { types } = slot.acceptor
  const list = types.find(({ items }) => items)
  const wanted = [...(list?.items ?? []), ...types.filter(({ items }) => !items)]
  const skipped: Diagnostic[] = []
  const isWanted = ({ name }: InputFile): boolean => {
    const format = mimeTypeOfFile(name)
    const takesUnknown = wanted.some(
      (type) => type === Contract.ANY || (takesAnyExtension(type) && type.format !== MIME.text),
    )
    if (format ? typesForFormat(format, wanted, catalog).length > 0 : takesUnknown) return true
    skipped.push(warningDiagnostic('input/skipped', `Skipped ${name}: "${slot.name}" does not take its format.`))
    return false
  }

  let isSeveral = places.length > 1
  const files = places.flatMap((place) => {
    if (typeof place !== 'string') return [place]
    if (!isDirectory(place) && (existsSync(place) || !isDynamicPattern(place)))
      return [file(place, { name: places.length > 1 ? place : basename(place) })]
    isSeveral = true
    const found = expand(place).filter(isWanted)
    if (found.length > 0) return found
    throw new SlotwiseError(
      'input/not-found',
      `${place} holds no file that "${slot.name}" takes (${describeTypes(types)}).`,
    )
  })

  const [only] = files
  if (only && files.length === 1 && !(list && isSeveral)) return { value: only, skipped }
  if (list || types.includes(Contract.ANY)) return { value: files, skipped }
  throw new SlotwiseError('usage/too-many-files', `"${slot.name}" takes one file, and was given ${files.length}.`, {
    hint: `To take many, declare it as ${types[0]?.id}[] in a pipeline, and use "each".`,
  })
}

function expand(place: string): InputFile[] {
  if (isDirectory(place)) {
    const names = globSync('**/*', { cwd: place, ignore: LITTER })
    return names.sort(inNaturalOrder).map((name) => file(join(place, name), { name }))
  }
  const paths = globSync(place.replaceAll('\\', '/'), { ignore: LITTER, absolute: true, caseSensitiveMatch: false })
  const base = resolve(place.replace(/[^/\\]*[*?[{(!].*$/s, '') || '.')
  return paths.sort(inNaturalOrder).map((path) => file(path, { name: portablePath(base, path) }))
}
