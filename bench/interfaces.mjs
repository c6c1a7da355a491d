// Times each main feature through each interface that offers it, at a small size, a large one, and ten times that.
// Usage: node bench/interfaces.mjs [filter] [--sizes small,large,tenfold]   Build first.
// The filter is a regular expression over "<feature> <interface>", such as "check" or "map (http|mcp)".
//
// Method. The inputs come from seeded generators, and every answer is checked. Each case is called once ("first"), and
// then up to five more times or for about a second, whose median is "again". Times are wall-clock milliseconds, with
// processor time in brackets. "Growth" is "again" at the tenfold size over the large one, so 10 is linear.
// - library: calls in this process, on a project that is loaded already.
// - command: a whole process with --json. Its first call has no compiled code in its cache, as in CI. Its processor
//   time leaves out that of its children: esbuild in a first call, and git.
// - http, mcp, page: requests to a server in this process, so the times include the client's reading of the answer.
//   The interfaces of a feature share that server and its project, so only the earliest "first" finds them cold.
import { mkdtempSync, rmSync } from 'node:fs'
import { loadavg, tmpdir } from 'node:os'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { timed } from './discovery/measure.mjs'
import { SUBJECTS } from './interfaces/features.mjs'

const SIZES = ['small', 'large', 'tenfold']
const [REPEATS, REPEAT_MS] = [5, 1000]

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { sizes: { type: 'string', default: SIZES.join() } },
})
const filter = new RegExp(positionals.join(' '), 'i')
const sizes = values.sizes.split(',')
if (!sizes.every((size) => SIZES.includes(size))) throw new Error(`The sizes are ${SIZES.join(', ')}.`)

async function measure(call) {
  const once = async () => {
    const { wall, cpu, value } = await timed(call)
    return { wall, cpu: value?.commandCpu ?? cpu }
  }
  const first = await once()
  const later = []
  for (let spent = 0; later.length < REPEATS && spent < REPEAT_MS; spent += later.at(-1).wall) later.push(await once())
  return { first, again: later.sort((a, b) => a.wall - b.wall)[later.length >> 1] }
}

const figure = (milliseconds) => milliseconds.toFixed(milliseconds < 10 ? 1 : 0)
const cell = ({ wall, cpu }) => `${figure(wall)} (${figure(cpu)})`
const print = (cells) => console.log(`| ${cells.join(' | ')} |`)

const scratch = mkdtempSync(join(tmpdir(), 'slotwise-bench-'))
// Keeps the compiled code of these projects out of the user's own cache.
process.env.TMPDIR = scratch
delete process.env.SLOTWISE_STORE
const heads = ['Feature', 'Interface', 'Sizes', ...sizes.flatMap((size) => [`${size}, first`, 'again']), 'Growth']
print(heads)
print(heads.map(() => '---'))
try {
  for (const { unit, counts, prepare, features } of SUBJECTS) {
    const rows = Object.entries(features)
      .flatMap(([feature, calls]) => Object.entries(calls).map(([via, call]) => ({ feature, via, call, times: {} })))
      .filter(({ feature, via }) => filter.test(`${feature} ${via}`))
    if (rows.length === 0) continue
    const chosen = sizes.map((size) => counts[SIZES.indexOf(size)])
    for (const [at, size] of sizes.entries()) {
      const root = mkdtempSync(join(scratch, `${size}-`))
      const subject = await prepare(root, chosen[at])
      try {
        for (const row of rows) {
          await subject.ready?.(row.via)
          row.times[size] = await measure(() => row.call(subject))
        }
      } finally {
        await subject.close?.()
      }
      rmSync(root, { recursive: true })
    }
    for (const { feature, via, times } of rows) {
      const growth = times.large && times.tenfold ? (times.tenfold.again.wall / times.large.again.wall).toFixed(1) : ''
      const cells = sizes.flatMap((size) => [cell(times[size].first), cell(times[size].again)])
      print([feature, via, `${chosen.join(', ')} ${unit}`, ...cells, growth])
    }
  }
  const seconds = (performance.now() / 1000).toFixed(0)
  console.log(`\n${seconds} s in all on Node ${process.versions.node}; load average ${loadavg()[0].toFixed(1)}.`)
} finally {
  rmSync(scratch, { recursive: true, force: true })
}
