import { dirname, resolve } from 'node:path'
import { SlotwiseError } from '../../base/index.js'
import { type CompareFilesOptions, compareFiles, type FileComparison } from '../changes/index.js'
import { Revision } from './revision.js'

/** Compares a contract file with what it was at a git revision. It need not be in a registry. */
export async function compareFileSince(
  path: string,
  ref: string,
  options: CompareFilesOptions = {},
): Promise<FileComparison> {
  const revision = await Revision.open({ root: dirname(resolve(path)), directory: resolve(), layers: [] }, ref)
  if (!(await revision.read(resolve(path)))) {
    throw new SlotwiseError('input/not-found', `There is no file ${path} at ${ref}, so nothing can be compared.`)
  }
  return compareFiles(path, path, { ...options, readOld: (file) => revision.read(file) })
}
