// Bundles every entry point in package.json, builds the page, then writes the type declarations.
import { execFileSync } from 'node:child_process'
import { chmodSync, readFileSync, rmSync } from 'node:fs'
import { isBuiltin } from 'node:module'
import { basename, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { build } from 'rolldown'
import { copyLicences, packageOf } from './licences.mjs'

process.chdir(fileURLToPath(new URL('..', import.meta.url)))
const manifest = JSON.parse(readFileSync('package.json', 'utf8'))

const input = Object.fromEntries(
  Object.values(manifest.exports)
    .filter((entry) => entry.types)
    .map((entry) => [
      basename(entry.default, '.js'),
      entry.types.replace('./dist/types', 'src').replace('.d.ts', '.ts'),
    ]),
)
input.cli = 'src/cli/main.ts'
// For the scripts that list the commands without running one.
input.program = 'src/cli/program.ts'

// A package that users do not install goes inside: its Node build is CommonJS, which is slow to load and which users'
// bundlers break, or we take only a JSON file from it.
const installed = new Set(Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies }))
const alias = {
  yaml: resolve('node_modules/yaml/browser/index.js'),
  'jsonc-parser': resolve('node_modules/jsonc-parser/lib/esm/main.js'),
  'fastest-levenshtein': resolve('node_modules/fastest-levenshtein/esm/mod.js'),
}

const options = {
  platform: 'node',
  resolve: { alias },
  external: (id) => isBuiltin(id) || (installed.has(packageOf(id)) && !(id in alias)),
  // Lets an entry point skip the modules, and so the libraries, that it never uses.
  treeshake: { moduleSideEffects: false },
  experimental: { chunkOptimization: false },
  checks: { ineffectiveDynamicImport: false },
}

// Importing one of Node's modules reads all of its exports, and for some that loads further modules, such as streams.
const builtinsOnDemand = {
  name: 'builtins-on-demand',
  renderChunk: (code, { name }) =>
    name === 'core'
      ? code.replace(/^import \{(.*)\} from ("node:.*");$/gm, (_, names, id) => {
          return `const {${names.replaceAll(' as ', ': ')}} = process.getBuiltinModule(${id});`
        })
      : undefined,
}

/** The modules that the root entry point needs before its first `await import()`. */
async function eagerModules() {
  const stopAtDynamicImports = { name: 'eager-only', resolveDynamicImport: () => false }
  const { output } = await build({ ...options, input: input.index, plugins: [stopAtDynamicImports], write: false })
  const used = Object.entries(output[0].modules).filter(([, { renderedLength }]) => renderedLength > 0)
  return new Set(used.map(([id]) => id))
}

// They get a chunk of their own. Left to itself, the bundler puts each with the rest of its folder.
const eager = await eagerModules()
const groups = [{ name: 'core', test: (id) => eager.has(id), includeDependenciesRecursively: false }]

// Bundled, because Node takes longer to open hundreds of small modules than to run them.
for (let size = 0; size < eager.size; ) {
  size = eager.size
  rmSync('dist', { recursive: true, force: true })
  const { output } = await build({
    ...options,
    input,
    plugins: [builtinsOnDemand],
    preserveEntrySignatures: 'allow-extension',
    output: { dir: 'dist', format: 'esm', chunkFileNames: '[name]-[hash].js', codeSplitting: { groups } },
  })
  copyLicences(output)
  // What that chunk imports joins it, so that no two chunks import each other.
  const { imports } = output.find(({ name }) => name === 'core')
  for (const id of output.filter(({ fileName }) => imports.includes(fileName)).flatMap((chunk) => chunk.moduleIds))
    eager.add(id)
}
// On its own, since a worker puts it into Temporal's sandbox, which can load nothing of Node's.
await build({
  ...options,
  input: 'src/orchestration/temporal/workflow/index.ts',
  output: { file: 'dist/temporal-workflow.js', format: 'esm' },
})
chmodSync('dist/cli.js', 0o755)

await import('./build-ui.mjs')

execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '--emitDeclarationOnly', '--noCheck'], {
  stdio: 'inherit',
})
