// Slotwise beside LangGraph and Mastra: overhead a step, import time, install size, and growth with large jobs.
// Usage: node bench/pipelines.mjs [overhead] [import] [install] [scale]   (all of them by default)
import { execFileSync, execSync } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { cpus, loadavg, tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { ENGINES } from './pipelines/engines.mjs'

const root = fileURLToPath(new URL('..', import.meta.url))
const peers = join(root, 'bench', 'pipelines')
const scratch = mkdtempSync(join(tmpdir(), 'slotwise-bench-'))
const env = { ...process.env, DO_NOT_TRACK: '1', MASTRA_TELEMETRY_DISABLED: '1', LANGSMITH_TRACING: 'false' }
const shell = (command, cwd) => execSync(command, { cwd, encoding: 'utf8', stdio: ['ignore', 'pipe', 'ignore'] })
const names = Object.keys(ENGINES)
const ours = names.filter((name) => name.startsWith('Slotwise'))
const ROUNDS = 5
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1]
const rounded = (value) => Number(value.toPrecision(3))

function measure(what, engine, size = 0) {
  const dir = mkdtempSync(join(scratch, 'run-'))
  const output = execFileSync(process.execPath, [join(peers, 'measure.mjs'), what, engine, size, dir], {
    env,
    encoding: 'utf8',
    stdio: 'pipe',
  })
  rmSync(dir, { recursive: true, force: true })
  return JSON.parse(output.trim().split('\n').at(-1))
}

function table(title, header, rows) {
  const lines = [header, header.map(() => '---'), ...rows].map(
    (row) => `| ${row.map((cell) => (typeof cell === 'number' ? rounded(cell) : cell)).join(' | ')} |`,
  )
  console.log(`\n${title} (load ${rounded(loadavg()[0])})\n\n${lines.join('\n')}`)
}

const PARTS = {
  overhead() {
    const shapes = [
      ['chain', 10],
      ['chain', 100],
      ['map', 1000],
    ]
    // In turns, and each share from one round, so that a change in load falls on all alike.
    const columns = shapes.map(([shape, size]) =>
      Array.from(
        { length: ROUNDS },
        () => new Map(names.map((name) => [name, measure(shape, name, size).microseconds])),
      ),
    )
    const share = (name, round) => {
      const rivals = names.filter((other) => !ours.includes(other) && ENGINES[other].stored === ENGINES[name].stored)
      return round.get(name) / Math.min(...rivals.map((rival) => round.get(rival)))
    }
    const spread = (values) =>
      `${rounded(median(values))} (${rounded(Math.min(...values))} to ${rounded(Math.max(...values))})`
    table(
      `Median µs a step, over ${ROUNDS} rounds`,
      ['engine', ...shapes.map((shape) => shape.join(' '))],
      [
        ...names.map((name) => [name, ...columns.map((rounds) => median(rounds.map((round) => round.get(name))))]),
        ...ours.map((name) => [
          `${name} ÷ fastest peer`,
          ...columns.map((rounds) => spread(rounds.map((round) => share(name, round)))),
        ]),
      ],
    )
  },
  import() {
    const engines = names.filter((name) => !ENGINES[name].stored)
    // In turns, so that a change in load falls on all alike.
    const rounds = Array.from({ length: 11 }, () => engines.map((name) => measure('import', name)))
    const rows = engines.map((name, index) => [
      name,
      ...['ms', 'withFirstRunMs'].map((key) => median(rounds.map((round) => round[index][key]))),
    ])
    table(
      'Median ms in a new process, Zod included',
      ['engine', 'import', 'import and first run'],
      [...rows, ['Slotwise ÷ LangGraph', rows[0][1] / rows[1][1], rows[0][2] / rows[1][2]]],
    )
  },
  install() {
    const [{ filename }] = JSON.parse(shell(`npm pack --json --pack-destination "${scratch}"`, root))
    const rows = [
      ['Slotwise', join(scratch, filename)],
      ['LangGraph', '@langchain/langgraph@1.7.5 zod@4'],
      ['Mastra', '@mastra/core@1.85.0 zod@4'],
    ].map(([name, what]) => {
      const dir = mkdtempSync(join(scratch, 'install-'))
      writeFileSync(join(dir, 'package.json'), '{}')
      shell(`npm install ${what}`, dir)
      return [name, Number.parseInt(shell('du -sk node_modules', dir), 10) / 1024]
    })
    table('A default install', ['package', 'MB on disk'], rows)
  },
  scale() {
    const maps = ours.map((name) => {
      const [small, large] = [10_000, 100_000].map((size) => [1, 2, 3].map(() => measure('largeMap', name, size)))
      const [smallMs, largeMs] = [small, large].map((runs) => median(runs.map(({ ms }) => ms)))
      return [name, smallMs, largeMs, largeMs / smallMs, Math.max(...large.map(({ megabytes }) => megabytes))]
    })
    table('Large maps, median of 3', ['engine', '10,000 items, ms', '100,000 items, ms', 'ratio', 'peak MB'], maps)
    writeFileSync(join(scratch, 'large.bin'), randomBytes(200 * 1024 * 1024))
    const files = ours.map((name) => [name, ...[1, 10, 30].map((steps) => measure('largeFile', name, steps).megabytes)])
    table('Peak MB while a 200 MB file is passed on', ['engine', '1 step', '10 steps', '30 steps'], files)
  },
}

shell('node scripts/setup.mjs', root)
if (!existsSync(join(peers, 'node_modules'))) shell('npm install --no-package-lock', peers)
console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0].model}`)
try {
  for (const part of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS)) PARTS[part]()
} finally {
  rmSync(scratch, { recursive: true, force: true })
}
