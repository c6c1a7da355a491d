// Records what this version promises, in test/fixtures/releases/<version>: its surface, a program, and stored data.
import { execFileSync, spawnSync } from 'node:child_process'
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import './setup.mjs'
import { surface } from './surface.mjs'

const { version } = JSON.parse(readFileSync('package.json', 'utf8'))
const dir = `test/fixtures/releases/${version}`
if (existsSync(dir)) throw new Error(`${version} is recorded already. Raise the version in package.json.`)
cpSync('test/fixtures/release-project', dir, { recursive: true })

function slotwise(...args) {
  const { stdout } = spawnSync(process.execPath, ['dist/cli.js', '-C', dir, '--json', ...args], { encoding: 'utf8' })
  return JSON.parse(stdout)
}

// The first is long enough to be stored by its hash, the second fails, and the third waits for review.
const packets = { 'a.txt': `Pea\n${'Sow thinly. '.repeat(200)}`, 'b.txt': '\nNo name', 'c.txt': 'Bean?' }
mkdirSync(join(dir, 'packets'))
for (const [name, text] of Object.entries(packets)) writeFileSync(join(dir, 'packets', name), text)
const { runId, outputs } = slotwise('run', 'labels', '--input', 'packets=packets/[ab].txt')
const recorded = {
  surface: await surface(),
  completed: { runId, outputs, lineage: slotwise('lineage', runId, 'labels') },
  waiting: slotwise('run', 'labels', '--input', 'packets=packets').runId,
  printed: JSON.parse(execFileSync(resolve('node_modules/.bin/jiti'), ['program.ts'], { cwd: dir, encoding: 'utf8' })),
}
// An eval, a certificate, and a run with evidence that waits for its audit.
const counts = [1, 2, 3, 4, 5, 6].map((seeds) => ({
  inputs: { document: `Seeds: ${seeds}` },
  outputs: { count: { seeds } },
}))
writeFileSync(join(dir, 'evals/counts.jsonl'), counts.map((each) => `${JSON.stringify(each)}\n`).join(''))
recorded.measured = {
  evalRunId: slotwise('eval', 'counts').evalRunId,
  thresholds: slotwise('certify', 'counts').gates[0].thresholds,
  audited: slotwise('run', 'stock', '--set', 'packet=Seeds: 7').runId,
}
slotwise('agent', 'index')
const pages = ['README.md', ...readdirSync('docs', { recursive: true }).map((name) => `docs/${name}`)].filter((page) =>
  page.endsWith('.md'),
)
const words = new Set(pages.flatMap((page) => readFileSync(page, 'utf8').match(/\w+/g)))
const documented = recorded.surface.offers.filter((offer) => words.has(offer.split(' exports ')[1]))
writeFileSync(join(dir, 'documented.json'), `${JSON.stringify(documented, null, 2)}\n`)
// A lock names the machine that held it.
for (const name of readdirSync(dir, { recursive: true })) if (/lock\.\d+$/.test(name)) rmSync(join(dir, name))
writeFileSync(join(dir, 'recorded.json'), `${JSON.stringify(recorded, null, 2)}\n`)
