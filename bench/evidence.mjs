// Grounding and the offline finder: accuracy on labelled sets, and time on long documents.
// Usage: SLOTWISE_DATA=<folder> node bench/evidence.mjs [speed] [agreements] [boxes] [finder] [model]
// "model" runs only when it is named. It asks MODEL, such as ollama/smollm2:360m, at BASE_URL if that is set.
// LAYOUTS=<folder> keeps each document as it was read. With READ=kept, only those that it holds are used.
// With READ=labels, receipts are made of their labelled lines, which shows the finder without OCR's slips.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { loadavg } from 'node:os'
import { join } from 'node:path'
import { createJiti } from 'jiti'
import '../scripts/setup.mjs'

const { defineType, file, grounder, run, z } = await import('../dist/index.js')
const { defineExtractor } = await import('../dist/agents.js')
const { BuiltInFormatConverter } = await import('../dist/orchestration.js')
const { SLOTWISE_DATA, LAYOUTS, READ } = process.env
const LAYOUT = 'application/vnd.slotwise.layout+json'
const converter = new BuiltInFormatConverter()

const asFile = (layout, name) => file(Buffer.from(JSON.stringify(layout)), { name, mimeType: LAYOUT })
const share = (hits) => `${((100 * hits.filter(Boolean).length) / hits.length).toFixed(1)}% of ${hits.length}`
const evidenceOf = async (data, source) => (await run(grounder, { data, source })).outputs.groundedData.evidence ?? {}

function lineOf(text, [left, top, right, bottom]) {
  const at = (index) => left + ((right - left) * index) / text.length
  const words = [...text.matchAll(/\S+/g)].map(({ 0: { length }, index }) => [
    index,
    index + length,
    at(index),
    top,
    at(index + length),
    bottom,
  ])
  return { kind: 'paragraph', text, words }
}

async function load(set, mimeType) {
  if (!SLOTWISE_DATA) throw new Error('Set SLOTWISE_DATA to the folder of the public data sets.')
  const folder = join(SLOTWISE_DATA, 'documents', set)
  if (LAYOUTS) mkdirSync(LAYOUTS, { recursive: true })
  const cases = []
  for (const line of readFileSync(join(folder, 'labels.jsonl'), 'utf8').trim().split('\n')) {
    const label = JSON.parse(line)
    const kept = LAYOUTS && join(LAYOUTS, `${label.file}.json`)
    let layout
    if (READ === 'labels' && label.lines)
      layout = {
        formatVersion: 1,
        pages: [{ number: 1, width: 1, height: 2, blocks: label.lines.map(({ text, box }) => lineOf(text, box)) }],
      }
    else if (kept && existsSync(kept)) layout = JSON.parse(readFileSync(kept, 'utf8'))
    else if (READ === 'kept') continue
    else {
      const reading = converter.convert(readFileSync(join(folder, label.file)), mimeType, LAYOUT)
      // An illegible document counts against every figure.
      layout = await reading.catch(() => ({ formatVersion: 1, pages: [] }))
      if (kept) writeFileSync(kept, JSON.stringify(layout))
    }
    cases.push({ ...label, document: asFile(layout, label.file) })
  }
  return cases
}

/** A PDF is read first, as by an earlier step. What is timed is a run of `grounder` that is given the same file. */
async function speed() {
  const { line, pdfOf } = await createJiti(import.meta.url).import('../src/convert/pdf/pdf.fixture.ts')
  const prose = 'The parties agree that clause 4 of the schedule applies to every delivery made under it'
  const times = []
  // The first size only warms the process up.
  for (const length of [50, 200, 400, 800]) {
    const data = {}
    const pages = Array.from({ length }, (_, page) => {
      const field = page % (length / 50) === 0 ? page / (length / 50) : undefined
      const [value, written] = [
        [1250.5 + field, `EUR ${(1250.5 + field).toLocaleString('en-US', { minimumFractionDigits: 2 })}`],
        [`${1970 + field}-05-20`, `the 20th day of May, ${1970 + field}`],
        [`Holding Number ${field} Limited`, `HOLDING NUMBER ${field} LTD`],
      ][field % 3] ?? [undefined, 'none']
      if (field !== undefined) data[`entry${field}`] = value
      const lines = [...Array(30).fill(prose), `Entry: ${written}`]
      return lines.map((text, row) => line(text, 780 - 20 * row)).join('')
    })
    const source = file(pdfOf(pages), { name: 'agreement.pdf' })
    await converter.convert(source.read(), 'application/pdf', LAYOUT)
    const [start, cpu] = [performance.now(), process.cpuUsage()]
    const found = Object.values(await evidenceOf(data, source)).filter(({ status }) => status === 'found')
    const { user, system } = process.cpuUsage(cpu)
    times.push(
      `${length} pages: ${found.length} found in ${Math.round(performance.now() - start)} ms (${Math.round((user + system) / 1000)} ms of processor)`,
    )
  }
  return times.slice(1).join('; ')
}

async function agreements() {
  const cases = await load('agreements', 'application/pdf')
  const hits = { dates: [], parties: [], changedDates: [], otherParties: [] }
  for (const [index, { record, document }] of cases.entries()) {
    const dates = [record.effectiveDate ?? []].flat()
    const changedDates = dates.map((date) =>
      date.replace(/\d$/, (digit) => (digit > 1 ? digit - 1 : Number(digit) + 1)),
    )
    const otherParties = cases[(index + 1) % cases.length].record.parties ?? []
    const evidence = await evidenceOf({ dates, parties: record.parties ?? [], changedDates, otherParties }, document)
    for (const [pointer, { status }] of Object.entries(evidence)) hits[pointer.split('/')[1]].push(status === 'found')
  }
  return Object.entries(hits)
    .map(([name, some]) => `${name} found: ${share(some)}`)
    .join('; ')
}

async function boxes() {
  const squeezed = (text) => text.replace(/\s/g, '').toLowerCase()
  const hits = { date: [], total: [] }
  const cases = await load('receipts', 'image/jpeg')
  for (const { record, asWritten, lines, document } of cases) {
    const evidence = await evidenceOf({ date: record.date, total: record.total }, document)
    for (const name of Object.keys(hits)) {
      const best = evidence[`/${name}`]?.sources[0]?.box
      if (!best) continue
      const [x, y] = [(best[0] + best[2]) / 2, (best[1] + best[3]) / 2]
      const written = squeezed(asWritten[name].replace(/^(RM|\$)/, ''))
      hits[name].push(
        lines.some(
          ({ text, box }) =>
            squeezed(text).includes(written) && x >= box[0] && x <= box[2] && y >= box[1] && y <= box[3],
        ),
      )
    }
  }
  return `in ${cases.length} receipts, the best box lies on a line that holds it for ${share(hits.date)} dates and ${share(hits.total)} totals that were found`
}

const receipts = async () =>
  (await load('receipts', 'image/jpeg')).filter(({ record }) => record.date && record.total !== undefined)
const outputs = {
  receipt: defineType({ id: 'bench/receipt', schema: z.object({ date: z.iso.date(), total: z.number() }) }),
}

/** A receipt that gives no record is wrong, and has no confidence. */
async function tryOn(reader, { document, record }) {
  const { content, quality, evidence } = (await run(reader, { document })).outputs.receipt ?? {}
  const [date, total] = ['date', 'total'].map((name) => content?.[name] === record[name])
  return { date, total, confidence: quality?.confidence, evidence }
}

function aurocOf(results) {
  const [right, wrong] = [true, false].map((is) => results.filter(({ date, total }) => (date && total) === is))
  const wins = right.flatMap((a) => wrong.map((b) => (Math.sign((a.confidence ?? 0) - (b.confidence ?? 0)) + 1) / 2))
  return (wins.reduce((a, b) => a + b, 0) / wins.length).toFixed(3)
}

function summaryOf(results) {
  const answered = results.filter(({ confidence }) => confidence !== undefined)
  return `dates ${share(results.map(({ date }) => date))}; totals ${share(results.map(({ total }) => total))}; AUROC ${aurocOf(results)}, and ${aurocOf(answered)} among the ${answered.length} that gave a record`
}

async function model() {
  const { MODEL, BASE_URL } = process.env
  const settings = { model: MODEL, baseUrl: BASE_URL, temperature: 0, maxTokens: 200, repairs: 1 }
  const reader = defineExtractor({ id: 'receipt-reader', outputs, ...settings })
  const results = []
  for (const each of (await receipts()).filter((_, index) => index % 13 === 0).slice(0, 30))
    results.push(await tryOn(reader, each))
  const wrongFields = results.flatMap((result) =>
    ['date', 'total'].flatMap((name) => (result[name] ? [] : (result.evidence?.[`/${name}`] ?? []))),
  )
  return `${summaryOf(results)}; wrong fields with a confidence under 0.5: ${share(wrongFields.map(({ confidence }) => confidence < 0.5))}`
}

async function finder() {
  const cases = await receipts()
  const results = []
  // Four folds: of 413 receipts, each is tried after learning from about 300 others.
  for (let fold = 0; fold < 4; fold++) {
    const examples = cases
      .filter((_, index) => index % 4 !== fold)
      .map(({ document, record }) => ({ inputs: { document }, outputs: { receipt: record } }))
    const reader = defineExtractor({ id: 'receipt-reader', outputs, examples: process.env.UNTAUGHT ? [] : examples })
    for (const each of cases.filter((_, index) => index % 4 === fold)) results.push(await tryOn(reader, each))
  }
  return summaryOf(results)
}

const all = { speed, agreements, boxes, finder }
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(all))
  console.log(`${name}: ${await { ...all, model }[name]()} [load ${loadavg()[0].toFixed(1)}]`)
