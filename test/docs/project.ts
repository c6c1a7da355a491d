import { cpSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { parseYaml } from '../../src/base/index.js'
import { linkPackage } from '../support/linked.js'
import { scratch } from '../support/scratch.js'

const FILES = parseYaml(readFileSync('test/fixtures/manual/files.yaml', 'utf8')).value

/** A folder with all that the manual's examples take for granted, and `files` on top. */
export function exampleProject(files = {}) {
  const dir = linkPackage(scratch({ ...FILES, ...files }))
  cpSync('examples/document-report/samples/compost-manual.pdf', join(dir, 'a.pdf'))
  return dir
}
