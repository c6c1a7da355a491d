// Walks from reviewing everything to a certified gate. The labels of a set of receipts stand in for the reviewer.
// Usage: npx jiti main.ts <folder with pictures and labels.jsonl> [seed]
import { createHash } from 'node:crypto'
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { file, loadProject, z } from 'slotwise'

const [LESSONS, CASES] = [150, 160]
const Receipt = z.object({ date: z.string(), total: z.number() })
const Label = z.object({ file: z.string(), record: Receipt })
type Label = z.infer<typeof Label>

const [folder, seed = '1'] = process.argv.slice(2)
if (!folder) throw new Error('Name the folder that holds the receipts and their labels.jsonl.')
const rank = (label: Label): string => createHash('sha256').update(`${seed} ${label.file}`).digest('hex')
const labels = readFileSync(join(folder, 'labels.jsonl'), 'utf8')
  .trim()
  .split('\n')
  .flatMap((line) => Label.safeParse(JSON.parse(line)).data ?? [])
  .sort((a, b) => rank(a).localeCompare(rank(b)))

// The walk writes cases and a certificate, so it works on a copy of this project.
const here = fileURLToPath(new URL('.', import.meta.url))
mkdirSync(join(here, '.slotwise'), { recursive: true })
const root = mkdtempSync(join(here, '.slotwise', 'walk-'))
for (const name of ['agents', 'evals', 'pipelines', 'types'])
  cpSync(join(here, name), join(root, name), { recursive: true })

/** Runs the pipeline, answers each review with the label, and gives what went through with no review. */
async function read(batch: Label[]): Promise<{ passed: number; wrong: number }> {
  const indexOf = (step: string): number => Number(/\d+/.exec(step)?.[0])
  const reviewed = new Set<number>()
  const photos = batch.map((label) => file(resolve(folder ?? '', label.file)))
  const project = await loadProject(root)
  const { outputs, error } = await project.run(
    'expenses',
    { photos },
    {
      decide({ step }) {
        reviewed.add(indexOf(step))
        return { approved: true, values: { receipt: batch[indexOf(step)]?.record } }
      },
    },
  )
  if (error) throw new Error(error.message)
  const unread = z.array(z.object({ index: z.int() })).parse(outputs.unread?.content)
  const receipts = z.array(Receipt).parse(outputs.receipts?.content)
  const kept = batch.filter((_, index) => !unread.some((failure) => failure.index === index))
  const passed = kept.length - reviewed.size
  const wrong = kept.filter(({ record }, index) => {
    const receipt = receipts[index]
    return receipt?.date !== record.date || receipt.total !== record.total
  }).length
  console.log(`${batch.length} receipts: ${reviewed.size} reviewed, ${unread.length} not read, ${passed} passed`)
  return { passed, wrong }
}

const percent = (part: number, whole: number): string => `${((100 * part) / (whole || 1)).toFixed(1)}%`

await read(labels.slice(0, LESSONS))
console.log(`Harvested ${(await (await loadProject(root)).harvest('lessons')).added} reviews to learn from.`)

await read(labels.slice(LESSONS, LESSONS + CASES))
const project = await loadProject(root)
await project.harvest('receipts')
const [gate] = (await project.certify('receipts')).gates
console.log(`Certified on ${gate?.cases.counted} cases: a confidence of ${gate?.thresholds[0]} passes.`)

const rest = labels.slice(LESSONS + CASES)
const { passed, wrong } = await read(rest)
console.log(`${percent(passed, rest.length)} passed with no review, and ${percent(wrong, passed)} of those are wrong.`)
rmSync(root, { recursive: true })
