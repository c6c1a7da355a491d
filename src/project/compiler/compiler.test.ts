import { chmodSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterEach, expect, test, vi } from 'vitest'
import { scratch, writeFiles } from '../../../test/support/scratch.js'
import { ModuleLoader } from '../modules.js'

afterEach(() => vi.unstubAllEnvs())

async function load(root, name = 'main.ts') {
  const loader = new ModuleLoader(root)
  await loader.prepare([join(root, name)])
  return loader.load(join(root, name)).finally(() => loader.save())
}

test('every form of import and export keeps its meaning', async () => {
  const root = scratch({
    'tsconfig.json': '{ "extends": "./base.json" }',
    'base.json': '{ "compilerOptions": { "paths": { "@/*": ["./*"] } } }',
    'log.ts': 'export const log: string[] = []',
    'first.ts': "import { log } from './log'\nlog.push('first')",
    'late.ts': "import { log } from '@/log'\nawait null\nlog.push('late')\nexport const here = import.meta.url",
    'odd.ts':
      "import { even } from './even.js'\nexport function odd(n: number): boolean { return n > 0 && even(n - 1) }",
    'even.ts': "import { odd } from './odd.js'\nexport const even = (n: number): boolean => n === 0 || odd(n - 1)",
    'folder/index.ts': 'export namespace Space { export enum Kind { A = 7 } }',
    'common.cjs': 'module.exports = () => "common"',
    'data.json': '{ "n": 1 }',
    'both.js': 'export default "js"',
    'both.ts': 'export default "ts"',
    'lazy.ts': "export const lazy = async () => (await import('./log.js')).log.length",
    'main.ts': `import './first.js'
      import { log } from './log.js'
      import type { Gone } from './nowhere.js'
      import { Unused } from './nowhere-else.js'
      import * as path from 'node:path'
      import common from './common.cjs'
      import data from './data.json'
      import both from './both.js'
      export * from './late.js'
      export * as odd from './odd.js'
      export { Space } from './folder'
      export { lazy } from './lazy.js'
      const __dirname: Gone | Unused = 'mine'
      export const text = \`a
        // b \${path.basename('/x/y')}
var c = 1\`
      export const raw = String.raw\`\\n
\${1}\`
      export const rest = [log, common(), data.n, both, __dirname, {
        // A comment, which must not swallow the next line.
        url: 'http://a//b', /* nor
        // this */ n: 2 }]
      export const isStrict = (function (this: unknown) { return this === undefined })()`,
  })
  for (const _ of ['compiled', 'cached']) {
    const main = await load(root)
    expect(main.rest).toEqual([['first', 'late'], 'common', 1, 'js', 'mine', { url: 'http://a//b', n: 2 }])
    expect([main.text, main.raw]).toEqual(['a\n        // b y\nvar c = 1', '\\n\n1'])
    expect([main.odd.odd(3), main.Space.Kind.A, main.isStrict, await main.lazy()]).toEqual([true, 7, true, 2])
    expect(main.here).toMatch(/^file:.*\/late\.ts$/)
  }
})

test("decorators are those of TypeScript's experimentalDecorators", async () => {
  const source = `export const seen: unknown[] = []
    const mark = (_target: object, name: string) => { seen.push(name) }
    export class Marked { @mark method() {} }`
  expect((await load(scratch({ 'main.ts': source }))).seen).toEqual(['method'])
})

test.each([
  ['a throw', "throw new Error('here')"],
  ['a throw after a top-level await', "await null; throw new Error('here')"],
  ['a syntax error', 'const = 1'],
  ['an import that is missing', "import './gone.js'"],
])('%s is reported at its line', async (_, fault) => {
  const source = `import { sep } from 'node:path'
    interface Long {
      a: string
    }
    /** A
     * comment. */
    export enum Kind { A, B, C }
    export const url = 'https://example.org'; export function f(a: number) { if (a) { return 1 } else { return \`
    \${sep}\` } }

    ${fault}
    export const after = 1`
  const root = scratch({ 'main.ts': source })
  const thrown = await load(root).catch((error) => error)
  const [{ file, line, message }] = new ModuleLoader(root).explain(thrown, join(root, 'main.ts'))
  expect(file).toBe('main.ts')
  // Imports are moved to the top.
  if (fault.startsWith('import')) expect(message).toContain("Cannot find module './gone.js'")
  else expect(line).toBe(11)
})

test('the cache follows each edit, survives damage, and is not used where others can write', async () => {
  const [temporary, root] = [scratch({}), scratch({})]
  vi.stubEnv('TMPDIR', temporary)
  const loaded = async (n) => {
    writeFiles(root, { 'main.ts': "export { n } from './n.js'", 'n.ts': `export const n: number = ${n}` })
    return (await load(root)).n
  }
  expect([await loaded(1), await loaded(2), await loaded(1)]).toEqual([1, 2, 1])
  const folder = join(temporary, `slotwise-code-${process.getuid()}`)
  const [name] = readdirSync(folder)
  writeFileSync(join(folder, name), '[["')
  expect(await loaded(3)).toBe(3)

  const shared = join(scratch({}), `slotwise-code-${process.getuid()}`)
  mkdirSync(shared)
  chmodSync(shared, 0o777)
  vi.stubEnv('TMPDIR', join(shared, '..'))
  expect(await loaded(4)).toBe(4)
  expect(readdirSync(shared)).toEqual([])
})
