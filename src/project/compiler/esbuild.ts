// jiti runs a module as an async function, and compiles it with Babel. esbuild is several times as quick.

import { createRequire, SourceMap } from 'node:module'
import type { TransformOptions, TransformResult } from 'esbuild'
import { once } from '../../base/index.js'

/** Babel gives `import.meta`, `import()` and decorators jiti's meaning, and tells the author's `require` from an import. */
const NEEDS_BABEL = /^#!|\bimport\s*[.(]|\brequire\b|__decorat|\bimport_meta\b/
const IMPORT = /^(var \S+ = |__reExport\(\S+, )(?:__toESM\(require\((.*)\)\)|require\((.*?["'])\))/

/** Not a literal import, so that an application's bundler leaves this native package alone. */
const esbuild = once((): typeof import('esbuild') => createRequire(import.meta.url)('esbuild'))

/** Its process gets our environment as it starts. With Go's default, collecting a tiny heap takes half of its time. */
const start = once(() => {
  const { GOGC } = process.env
  process.env.GOGC ??= '400'
  try {
    return esbuild().transform('')
  } finally {
    if (GOGC === undefined) delete process.env.GOGC
  }
})

/** The body of jiti's function, or undefined for a module that Babel has to compile. */
export function compileNow(source: string, isTypeScript: boolean): string | undefined {
  try {
    return bodyOf(source, esbuild().transformSync(source, optionsFor(isTypeScript)))
  } catch {
    // Babel takes a top-level await, and names a syntax error.
    return undefined
  }
}

/** The same for TypeScript, and quicker where many are under way at once. It rejects what esbuild refuses. */
export async function compileSoon(source: string): Promise<string | undefined> {
  await start()
  return bodyOf(source, await esbuild().transform(source, optionsFor(true)))
}

function optionsFor(isTypeScript: boolean): TransformOptions {
  return {
    loader: isTypeScript ? 'ts' : 'js',
    format: 'cjs',
    target: 'node20',
    sourcemap: 'external',
    sourcesContent: false,
    logLevel: 'silent',
    // So that no line break is part of a string.
    supported: { 'template-literal': false },
  }
}

function bodyOf(source: string, { code, map }: TransformResult): string | undefined {
  const lines = code.split('\n')
  const awaited = lines.map((line) => line.replace(IMPORT, '$1await jitiImport($2$3)'))
  if (NEEDS_BABEL.test(source) || NEEDS_BABEL.test(awaited.join('\n'))) return undefined
  const origins = originsOf(lines, new SourceMap(JSON.parse(map)))
  // In a block, a module may declare its own `__dirname`.
  return `{${atLines(awaited, origins)}\n}`
}

/** The line of the source that each line came from. What was moved up counts as standing with the line after it. */
function originsOf(lines: readonly string[], map: SourceMap): number[] {
  const origins = lines.map(() => 0)
  let next = Infinity
  for (let index = lines.length - 1; index >= 0; index--) {
    const entry = map.findEntry(index, lines[index]?.search(/\S|$/) ?? 0)
    const isMapped = 'generatedLine' in entry && entry.generatedLine === index
    if (isMapped) next = Math.min(next, entry.originalLine)
    origins[index] = isMapped ? next : 0
  }
  return origins
}

/** Puts each statement back on its own line, so that errors and stack traces point into the source. */
function atLines(lines: readonly string[], origins: readonly number[]): string {
  let [text, reached, mustBreak] = ['', 0, false]
  for (const [index, line] of lines.entries()) {
    if (/^\s*\/\/(?!.*\*\/)/.test(line)) continue
    const breaks = Math.max((origins[index] ?? 0) - reached, Number(mustBreak))
    text += breaks > 0 ? '\n'.repeat(breaks) + line : ` ${line.trimStart()}`
    reached += breaks
    // It may end in a comment, which would swallow what was joined to it.
    mustBreak = /(?<!:)\/\//.test(line)
  }
  return text
}
