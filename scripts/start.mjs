// Runs the `invoices` template on its sample inbox, or on the files and folders that are named.
import { spawnSync } from 'node:child_process'
import { mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { BuiltInFormatConverter, RunArchive } from '../dist/orchestration.js'

const root = fileURLToPath(new URL('..', import.meta.url))
const project = join(root, 'templates', 'invoices')
const out = join(root, 'out')
const workbook = join(out, 'invoices.xlsx')
const XLSX = 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet'
const slotwise = 'npx slotwise -C templates/invoices'
// npm runs scripts in the package's folder; a path means what it meant where it was typed.
const named = process.argv.slice(2).map((path) => resolve(process.env.INIT_CWD ?? '.', path))
const inputs = (named.length > 0 ? named : [join(project, 'inbox')]).flatMap((path) => ['--input', `documents=${path}`])

const cli = [join(root, 'dist', 'cli.js'), '-C', project, '--json']
const { stdout, status } = spawnSync(process.execPath, [...cli, 'run', 'inbox', ...inputs, '--out', out], {
  stdio: ['inherit', 'pipe', 'inherit'],
  maxBuffer: 2 ** 30,
})
const run = JSON.parse(String(stdout) || '{}')
const say = (line = '') => console.log(line.replace(/[^\P{Cc}\n]/gu, ' '))
for (const { severity, file, message } of run.diagnostics ?? [])
  if (severity !== 'info') say([severity, file, message].filter(Boolean).join(': '))
if (run.status !== 'completed' && run.status !== 'waiting') {
  if (run.error) say(run.error.message)
  process.exit(status || 1)
}

const stored = await new RunArchive(process.env.SLOTWISE_STORE ?? join(project, '.slotwise')).read(run.runId)
const records = new Map(stored.entries.flatMap(({ values = [] }) => values).map((record) => [record.id, record]))
const invoices = [...records.values()]
  .filter(({ id }) => /^read\[\d+\]\.invoice$/.test(id))
  .sort((a, b) => a.id.localeCompare(b.id, 'en', { numeric: true }))

const placeOf = ({ file, page, box, cell, range }, ownFile) =>
  [
    file !== ownFile && file,
    page && `page ${page}`,
    box && `box ${box.map((side) => side.toFixed(2)).join(' ')}`,
    cell,
    range && `characters ${range.join(' to ')}`,
  ]
    .filter(Boolean)
    .join(', ')

const passed = []
for (const { task, content, metadata, quality, evidence = {} } of invoices) {
  const invoice = await stored.content.get(content, 'structured')
  const isHeld = run.waiting.some(({ step }) => step === task)
  if (!isHeld) passed.push(invoice)
  say(`\n${metadata.file}: confidence ${quality.confidence.toFixed(2)}${isHeld ? ', held for review' : ''}`)
  for (const [name, value] of Object.entries(invoice)) {
    const { confidence = 0, sources: [source] = [] } = evidence[`/${name}`] ?? {}
    const place = source ? placeOf(source, metadata.file) : 'nowhere'
    say(`  ${name.padEnd(14)}${String(value).padEnd(27)} ${confidence.toFixed(2)}  ${place}`)
  }
}

// A run that waits has no outputs yet, so what has passed is written here. The last approval writes the whole table.
if (run.status === 'waiting') {
  mkdirSync(out, { recursive: true })
  for (const stale of [workbook, `${workbook}.meta.json`]) rmSync(stale, { force: true })
  if (passed.length > 0)
    writeFileSync(workbook, await new BuiltInFormatConverter().convert(passed, 'application/json', XLSX))
}
say(
  passed.length > 0
    ? `\n${passed.length} of ${invoices.length} invoices are in ${workbook}.`
    : '\nNo invoice has passed.',
)
if (run.status === 'waiting') {
  say(`To review what is held beside its page, start the desk and open http://127.0.0.1:7410/review:\n  ${slotwise} ui`)
  say('Or accept it as it is:')
  for (const { step } of run.waiting) say(`  ${slotwise} approve ${run.runId} '${step}' --out '${out}'`)
}
if (invoices.length > 0)
  say(`To follow a cell of the finished table to its quote:\n  ${slotwise} lineage last invoices/0/total`)
process.exitCode = invoices.length > 0 ? 0 : 1
