// Every TypeScript example compiles against the built declarations, and runs unless it is marked `norun="why"`.
import { readFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { parseAst } from 'rolldown/parseAst'
import { expect, test } from 'vitest'
import { execute } from '../support/cli.js'
import { BLOCKS } from './pages.js'
import { exampleProject } from './project.js'

const GIVEN = readFileSync('test/fixtures/manual/given.ts', 'utf8')
const examples = BLOCKS.filter(({ language }) => language === 'ts')
const pathOf = ({ page, title, line }) => `${page}/${title?.replace(/\.ts$/, '') ?? line}`

/** The example on its page's lines. A value in a comment after an expression is asserted, and no run may fail. */
function withChecks({ content, line }) {
  const { body } = parseAst(content, { lang: 'ts' })
  const statements = body.map(({ type, start, end }, index) => {
    const [code, after] = [content.slice(start, end), content.slice(end, body[index + 1]?.start)]
    const showsValue = type === 'ExpressionStatement' && /^\s*\/\/ [[{]/.test(after)
    return showsValue ? `assert.deepStrictEqual(${code}, ${after.replaceAll('//', '')});` : code + after
  })
  const ending = /const \{[^}]*\bstatus\b/.test(content) ? "assert.notStrictEqual(status, 'failed')" : ''
  return `${'\n'.repeat(line)}${statements.join('')}\n${ending}`.replace("'http://localhost:3000'", 'providerUrl')
}

const globals = [...GIVEN.matchAll(/^export (?:const|class) (\w+)/gm)].map(
  ([, name]) => `const ${name}: typeof import('./given.js').${name}`,
)
const RUNNER = `Object.assign(globalThis, await import('./given.js'))
  const faults = {}
  for (const path of process.argv.slice(2)) await import(path).catch((thrown) => { faults[path] = thrown.stack })
  process.stdout.write('\\n' + JSON.stringify(faults), () => process.exit())`
const compilerOptions = {
  strict: true,
  skipLibCheck: true,
  module: 'nodenext',
  target: 'es2023',
  lib: ['es2023'],
  types: ['node'],
  typeRoots: [resolve('node_modules/@types')],
}

test('the examples compile and run', async () => {
  const cwd = exampleProject({
    ...Object.fromEntries(examples.map((example) => [`${pathOf(example)}.ts`, withChecks(example)])),
    'given.ts': GIVEN,
    'globals.d.ts': globals.map((line) => `declare ${line}`).join('\n'),
    'run.js': RUNNER,
    'tsconfig.json': JSON.stringify({ compilerOptions }),
  })
  const compiled = await execute(resolve('node_modules/.bin/tsc'), [], { cwd })
  expect([compiled.stdout, compiled.code]).toEqual(['', 0])

  const runnable = examples.filter(({ norun }) => !norun).map((example) => `./${pathOf(example)}.js`)
  const { stdout, stderr } = await execute(process.execPath, ['run.js', ...runnable], { cwd })
  expect(stdout, stderr).toMatch(/\}$/)
  expect(JSON.parse(stdout.split('\n').at(-1))).toEqual({})
})
