// The package as people get it: packed or from git, and installed into another project.
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { execute } from './support/cli.js'
import { writeFiles } from './support/scratch.js'

const base = realpathSync(mkdtempSync(join(tmpdir(), 'slotwise-package-')))
const TSC = resolve('node_modules/typescript/bin/tsc')
const host = join(base, 'host')

const env = {
  NODE_EXTRA_CA_CERTS: process.env.REGISTRY_CA_CERTS,
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
  npm_config_update_notifier: 'false',
}

async function succeed(cwd: string, program: string, ...args: string[]) {
  const result = await execute(program, args, { cwd, env: program === 'npm' ? env : {} })
  expect(result.code, `${program} ${args.join(' ')}\n${result.stdout}\n${result.stderr}`).toBe(0)
  return result
}
const installed = (cwd: string, ...args: string[]) => succeed(cwd, join(host, 'node_modules/.bin/slotwise'), ...args)
const STRICT = [
  '--ignoreConfig',
  '--noEmit',
  '--strict',
  '--skipLibCheck',
  '--module',
  'nodenext',
  '--target',
  'es2023',
]
const typeCheck = (cwd: string, ...args: string[]) => execute(process.execPath, [TSC, ...STRICT, ...args], { cwd })

/** A folder inside the host, and so with its packages. */
function folder(name: string, files: Record<string, string> = {}) {
  mkdirSync(join(host, name))
  writeFiles(join(host, name), files)
  return join(host, name)
}

beforeAll(async () => {
  // From a copy, since packing runs the build, which other tests must not see half done.
  const copy = join(base, 'copy')
  const manifest = JSON.parse(readFileSync('package.json', 'utf8'))
  for (const name of manifest.files.filter(existsSync)) cpSync(name, join(copy, name), { recursive: true })
  // CI fetches the dependencies. Elsewhere the clone's are linked in: the same versions, and only those declared.
  const [fetched, linked] = process.env.CI ? [manifest.dependencies, {}] : [{}, manifest.dependencies]
  writeFiles(copy, { 'package.json': JSON.stringify({ ...manifest, scripts: {}, dependencies: fetched }) })
  const tarball = join(
    base,
    (await succeed(copy, 'npm', 'pack', '--json', '--pack-destination', base)).json[0].filename,
  )
  // A CommonJS host that has Zod 3 of its own, and an earlier Zod 4 besides.
  writeFiles(host, { 'package.json': '{ "name": "host", "private": true }' })
  await succeed(host, 'npm', 'install', tarball, 'zod@3.25.76', 'older-zod@npm:zod@4.1.13')
  for (const name of Object.keys(linked)) {
    const link = join(host, 'node_modules/slotwise/node_modules', name)
    mkdirSync(dirname(link), { recursive: true })
    symlinkSync(resolve('node_modules', name), link)
  }
})
afterAll(() => rmSync(base, { recursive: true, force: true }))

test('init makes a project that passes its check, type-checks, and runs as it is', async () => {
  const dir = folder('fresh')
  const { example } = (await installed(dir, 'init', '--json')).json
  await installed(dir, 'check', '--strict')
  expect((await installed(dir, ...example.split(' ').slice(1), '--json')).json.outputs.tasks.content).toHaveLength(3)
  expect((await typeCheck(dir, 'agents/task-finder.ts')).stdout).toBe('')
})

test('the guides, and the samples that they read, are in the package', () => {
  const shipped = ['docs/guides/README.md', 'docs/guides/extract.md', 'templates/invoices/inbox/garden.pdf']
  expect(shipped.filter((name) => !existsSync(join(host, 'node_modules/slotwise', name)))).toEqual([])
})

test("the host's Zod 3 gets a plain message, and its zod/v4 works", async () => {
  const type = (id, from) =>
    `import { defineType } from 'slotwise'\nimport { z } from '${from}'\nexport default defineType({ id: '${id}', schema: z.object({ a: z.string() }) })`
  const dir = folder('old-zod', { 'types/old.ts': type('x/old', 'zod'), 'types/new.ts': type('x/new', 'zod/v4') })
  const { json } = await execute(join(host, 'node_modules/.bin/slotwise'), ['check', '--json'], { cwd: dir })
  expect(json.diagnostics).toMatchObject([
    {
      file: 'types/old.ts',
      message: expect.stringContaining('Zod 3'),
      hint: expect.stringContaining("from 'slotwise'"),
    },
  ])
})

test('CommonJS can require it, and every entry point loads', async () => {
  const { exports } = JSON.parse(readFileSync('package.json', 'utf8'))
  const entries = Object.keys(exports)
    .filter((name) => exports[name].types)
    .map((name) => `slotwise${name.slice(1)}`)
  const script = `for (const name of ${JSON.stringify(entries)}) require(name)
    require('slotwise').run('word-counter', { document: 'a b' }).then(({ outputs }) => console.log(outputs.wordCount.content.totalWords))`
  expect((await succeed(host, process.execPath, '-e', script)).stdout).toBe('2\n')
})

test('a store and a kind that are written outside compile, pass their suites and run a pipeline', async () => {
  const dir = folder('outside', { 'package.json': '{ "type": "module" }' })
  cpSync('examples/own-kind-and-store', dir, { recursive: true })
  const types = ['--typeRoots', resolve('node_modules/@types'), '--types', 'node']
  expect((await typeCheck(dir, ...types, 'main.ts', 'suites.ts')).stdout).toBe('')
  await installed(dir, 'check', '--strict')
  const jiti = resolve('node_modules/.bin/jiti')
  expect((await succeed(dir, jiti, 'suites.ts')).stdout).toMatch(/pass [1-9]\d\n. fail 0/)
  expect((await succeed(dir, jiti, 'main.ts')).stdout).toBe('waiting\n> > Sow thinly.\n')
})

test('the triage example compiles, is proved whole, and takes each of its ways', async () => {
  const dir = folder('triage', { 'package.json': '{ "type": "module" }' })
  cpSync('examples/support-triage', dir, { recursive: true })
  const types = ['--typeRoots', resolve('node_modules/@types'), '--types', 'node']
  expect((await typeCheck(dir, ...types, 'main.ts')).stdout).toBe('')
  expect((await installed(dir, 'check', '--strict', '--json')).json.summary).toEqual({
    proved: 11,
    checked: 0,
    broken: 0,
  })
  const { stdout } = await succeed(dir, resolve('node_modules/.bin/jiti'), 'main.ts')
  expect(stdout).toMatch(/^We have refunded 40 EUR.*\nWe are sorry.*A-17.*\nA technician.*\nOur guide.*\n$/)
})

test('a pipeline runs inside a bundled application, with no project folder and no node_modules', async () => {
  const dir = folder('app', {
    'main.mjs': `import { definePipeline, Markdown, run, wordCounter } from 'slotwise'
      const count = definePipeline({ id: 'count', inputs: { page: Markdown }, steps: { c: { agent: wordCounter, in: { document: 'inputs.page' } } }, outputs: { n: 'c.wordCount.totalWords' } })
      run(count, { page: '# one two' }).then(({ outputs }) => console.log(outputs.n.content))`,
  })
  for (const [format, name] of [
    ['cjs', 'app.cjs'],
    ['esm', 'app.mjs'],
  ]) {
    const flags = [
      '--bundle',
      '--platform=node',
      `--format=${format}`,
      '--log-level=error',
      `--outfile=${join(base, name)}`,
    ]
    await succeed(dir, resolve('node_modules/.bin/esbuild'), 'main.mjs', ...flags)
    expect((await succeed(base, process.execPath, name)).stdout).toBe('2\n')
  }
})

test('the registries, schema generator and filesystem orchestrator count words together', async () => {
  const dir = folder('by-hand')
  cpSync('examples/word-counter', dir, {
    recursive: true,
    filter: (path) => !/workspace\/(output|\.slotwise)/.test(path),
  })
  const { stdout } = await succeed(dir, resolve('node_modules/.bin/jiti'), 'main.ts')
  expect(JSON.parse(stdout)).toMatchObject({ totalWords: 9, frequencies: { constructor: 2 } })
  expect(
    JSON.parse(readFileSync(join(dir, 'workspace/output/word-counter/wordCount.json.meta.json'), 'utf8')),
  ).toMatchObject({
    quality: { confidence: 1 },
    provenance: { producer: { agentId: 'word-counter', version: '1.0.0' } },
  })
  expect((await typeCheck(dir, 'main.ts')).stdout).toBe('')
})

test('a bundled agent is installed by another project, and used there with its types and resources', async () => {
  const author = folder('author', {
    'types/label.ts': `import { defineType, z } from 'slotwise'
      export const Label = defineType({ id: 'shop/label', schema: z.object({ text: z.string().refine((text) => text !== 'no'), copies: z.int().default(2) }) })`,
    'types/name.type.yaml':
      'id: shop/name\nname: Name\ndescription: ""\nformat: { mimeType: application/json, schemaUri: name.json }',
    'name.json': '{ "type": "object", "properties": { "name": { "type": "string" } }, "required": ["name"] }',
    'lib/join.cjs': "module.exports = (a, b) => require('node:path').posix.join(a, b)",
    'resources/prefix.md': 'seeds',
    'agents/labeller/agent.yaml': `id: labeller\nname: Labeller\nversion: 1.4.0
inputs: [{ name: item, types: [shop/name] }]\noutputs: [{ name: label, type: shop/label }]
resources: [{ uri: ../../resources/prefix.md, resourceType: vat:prompt/user }]`,
    'agents/labeller/agent.ts': `import join from '../../lib/join.cjs'
      export default class { async execute(context: any) {
        await context.writeOutput('label', { text: join(context.resource('../../resources/prefix.md').content, (await context.readInput('item')).content.name) })
      } }`,
  })
  const { directory } = (await installed(author, 'agent', 'bundle', 'labeller', '--name', '@shop/labeller', '--json'))
    .json
  const packed = join(directory, (await succeed(directory, 'npm', 'pack', '--json')).json[0].filename)
  const consumer = folder('consumer', {
    'package.json': '{ "type": "module" }',
    'pipelines/p.yaml':
      'inputs: { item: shop/name }\nsteps: { l: { agent: labeller, in: { item: inputs.item } } }\noutputs: { label: l.label }',
    'pea.json': '{ "name": "pea" }',
    'use.ts': `import labeller, { Label } from '@shop/labeller'
      import { run, type ValueOf } from 'slotwise'
      const label: ValueOf<typeof Label> | undefined = (await run(labeller, { item: { name: 'pea' } })).outputs.label?.content
      export const copies: number | undefined = label?.copies
      // @ts-expect-error: a name is a string
      run(labeller, { item: { name: 7 } })`,
  })
  await succeed(consumer, 'npm', 'install', packed)
  rmSync(author, { recursive: true })
  expect(
    (await installed(consumer, 'run', 'p', '--input', 'item=pea.json', '--json')).json.outputs.label.content,
  ).toEqual({ text: 'seeds/pea', copies: 2 })
  expect((await typeCheck(consumer, 'use.ts')).stdout).toBe('')
})

describe('the compiler', () => {
  test('infers both sides of an agent, and refuses wrong wires in words', async () => {
    const dir = folder('typed', {
      'package.json': '{ "type": "module" }',
      'wires.ts': readFileSync('test/fixtures/wires.ts', 'utf8'),
    })
    expect((await typeCheck(dir, 'wires.ts')).stdout).toBe('')
    writeFiles(dir, { 'wires.ts': readFileSync('test/fixtures/wires.ts', 'utf8').replaceAll('@ts-expect-error', '') })
    expect((await typeCheck(dir, 'wires.ts')).stdout).toContain(
      'kitchen/recipe[] does not fit the slot recipe, which takes kitchen/recipe',
    )
  })

  test('checks 50 steps over 20-field types from two copies of Zod within its budget', async () => {
    const numbers = (count) => Array.from({ length: count }, (_, n) => n)
    const fields = (z) =>
      numbers(20).map(
        (n) => `f${n}: ${z}.${['string()', 'number()', 'boolean().optional()', "enum(['a', 'b'])"][n % 4]}`,
      )
    const source = [
      "import { defineAgent, definePipeline, defineType, run, z } from 'slotwise'",
      "import { z as older } from 'older-zod'",
      ...numbers(51).map(
        (n) =>
          `const T${n} = defineType({ id: 't/${n}', schema: ${n % 2 ? 'z' : 'older'}.object({ ${fields(n % 2 ? 'z' : 'older')} }) })`,
      ),
      // Each takes another type than the one before it gives, so that every wire is compared field by field.
      ...numbers(50).map(
        (n) =>
          `const a${n} = defineAgent({ id: 'a${n}', inputs: { v: T${n} }, outputs: { v: T${n} }, run: ({ v }) => ({ v }) })`,
      ),
      `const p = definePipeline({ id: 'p', inputs: { v: T50 }, outputs: { v: 's49.v' }, steps: {`,
      ...numbers(50).map((n) => `s${n}: { agent: a${n}, in: { v: '${n ? `s${n - 1}` : 'inputs'}.v' } },`),
      '} })',
      'export const last = async (v: never): Promise<number | undefined> => (await run(p, { v })).outputs.v?.content.f1',
    ]
    const { code, stdout } = await typeCheck(
      folder('large', { 'large.mts': source.join('\n') }),
      'large.mts',
      '--extendedDiagnostics',
      '--singleThreaded',
    )
    const instantiations = Number(/Instantiations:\s+(\d+)/.exec(stdout)?.[1])
    console.log(`Type instantiations for 50 steps: ${instantiations}`)
    expect(code, stdout).toBe(0)
    expect(instantiations).toBeLessThan(200_000)
  })
})

test('it installs from a git URL', { timeout: 900_000 }, async ({ skip }) => {
  skip(!process.env.CI, 'It installs every development package again, to build. Set CI=true to run it.')
  const [repository, dir] = [join(base, 'repository'), join(base, 'from-git')]
  const tracked = (
    await succeed('.', 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard')
  ).stdout.split('\0')
  for (const name of tracked.filter((each) => each && existsSync(each))) cpSync(name, join(repository, name))
  await succeed(repository, 'git', 'init', '-q')
  await succeed(repository, 'git', 'add', '.')
  await succeed(
    repository,
    'git',
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.invalid',
    'commit',
    '-qm',
    'Copy',
  )
  writeFiles(dir, { 'package.json': '{}' })
  await succeed(dir, 'npm', 'install', `git+file://${repository}`)
  const { example } = (await succeed(dir, 'npx', '--no', 'slotwise', 'init', '--json')).json
  await succeed(dir, 'npx', '--no', 'slotwise', 'check')
  await succeed(dir, 'npx', '--no', ...example.split(' '))
})
