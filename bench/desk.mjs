// How long a reviewer waits for the next item in a queue of 5,000, and how long one answer takes by other ways.
import { execFile } from 'node:child_process'
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { file, loadProject } from '../dist/index.js'
import { serveUi } from '../dist/server.js'
import { launchChromium } from '../test/support/chromium.mjs'

const ITEMS = Number(process.env.ITEMS ?? 5000)
const ANSWERS = 12
/** How long the reviewer looks at each item. */
const READING_MS = 1500
const TEMPLATE = fileURLToPath(new URL('../templates/invoices', import.meta.url))
const CLI = fileURLToPath(new URL('../dist/cli.js', import.meta.url))
const SAMPLES = ['bakery-photo.jpg', 'garden.pdf', 'tools-scan.pdf']

/** Those that come on screen are photos, scans and PDFs, no two with the same bytes. The rest are letters. */
function documentOf(n) {
  const name = SAMPLES[n % SAMPLES.length]
  if (n > ANSWERS + 2) {
    const letter = `Fernhill Nurseries Ltd\n\nInvoice number: FN-${n}\nDate: 3 May 2026\n\nTotal: ${n}.50 GBP\n`
    return file(Buffer.from(letter), { name: `${n}.txt` })
  }
  const bytes = Buffer.concat([readFileSync(join(TEMPLATE, 'inbox', name)), Buffer.from('\n'.repeat(n))])
  return file(bytes, { name: `${n}-${name}` })
}

const documents = Array.from({ length: ITEMS }, (_, n) => documentOf(n))
const SHAPES = { 'one run': [documents], [`${ITEMS} runs`]: documents.map((each) => [each]) }

/** From the key to the frame after the one in which the next item's picture is drawn and its field has the focus. */
function timeNextItem() {
  const title = document.querySelector('h1').textContent
  const isThere = () =>
    document.querySelector('h1').textContent !== title &&
    document.querySelector('.leaf img')?.complete &&
    document.querySelector('.leaf img').alt.endsWith(document.querySelector('h1').textContent) &&
    document.activeElement.closest('.entry')
  window.shown = new Promise((resolve) => {
    const time = ({ timeStamp }) => {
      const look = () => requestAnimationFrame(isThere() ? () => resolve(performance.now() - timeStamp) : look)
      look()
    }
    const onKey = (event) => event.key === 'Enter' && time(event)
    addEventListener('keydown', onKey, true)
  })
}

const median = (times) => Math.round(times.toSorted((a, b) => a - b)[times.length >> 1])
async function timed(work) {
  const began = performance.now()
  await work()
  return Math.round(performance.now() - began)
}

async function measure(root, batches, browser) {
  cpSync(TEMPLATE, root, { recursive: true, filter: (path) => !path.includes('.slotwise') })
  const pipeline = join(root, 'pipelines/inbox.yaml')
  writeFileSync(pipeline, readFileSync(pipeline, 'utf8').replace('confidence: 0.7', 'confidence: 0.99'))
  const maker = await loadProject(root)
  for (const batch of batches) await maker.run('inbox', { documents: batch })

  const server = await serveUi(await loadProject(root), { port: 0 })
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } })
  try {
    const row = {}
    row['the queue opens'] = await timed(async () => {
      await page.goto(`${server.url}/review`)
      await page
        .getByText(`${ITEMS.toLocaleString('en')} waiting`)
        .first()
        .waitFor({ timeout: 120_000 })
    })
    await page.getByLabel('Your name').fill('Clerk')
    await page.keyboard.press('Enter')
    await page.locator('.leaf img').waitFor()
    // On a busy machine, the time that the page's thread and the server were at work says more than the clock.
    const devtools = await page.context().newCDPSession(page)
    await devtools.send('Performance.enable', { timeDomain: 'threadTicks' })
    const worked = async () => {
      const { metrics } = await devtools.send('Performance.getMetrics')
      const { user, system } = process.cpuUsage()
      return metrics.find(({ name }) => name === 'TaskDuration').value * 1000 + (user + system) / 1000
    }
    const [times, work] = [[], []]
    for (let n = 0; n < ANSWERS; n++) {
      await page.waitForTimeout(READING_MS)
      // Every second answer has a correction.
      if (n % 2) await page.getByRole('textbox', { name: 'Supplier' }).fill('Corrected Ltd')
      await page.evaluate(timeNextItem)
      const before = await worked()
      await page.keyboard.press('Control+Enter')
      times.push(await page.evaluate(() => window.shown))
      work.push((await worked()) - before)
    }
    Object.assign(row, {
      'next item, median': median(times),
      slowest: Math.round(Math.max(...times)),
      'its CPU, median': median(work),
    })
    await page.close()

    const { entries } = await (await fetch(`${server.url}/ui/reviews`)).json()
    const overHttp = async (prefer) => {
      const own = []
      for (const { runId, step } of entries.splice(0, 9)) {
        const headers = { 'content-type': 'application/json', prefer }
        const request = { method: 'POST', headers, body: JSON.stringify({ step, approved: true }) }
        own.push(
          await timed(async () => (await fetch(`${server.url}/v1/runs/${runId}/approvals`, request)).arrayBuffer()),
        )
      }
      return median(own)
    }
    row['HTTP, minimal'] = await overHttp('return=minimal')
    row['HTTP, whole run'] = await overHttp('')
    const [{ runId, step }] = entries
    row.command = await timed(
      () => new Promise((done) => execFile(process.execPath, [CLI, '-C', root, 'approve', runId, step], done)),
    )
    return row
  } finally {
    await server.close()
  }
}

const browser = await launchChromium()
const rows = {}
try {
  for (const [name, batches] of Object.entries(SHAPES)) {
    if (process.argv[2] && !name.includes(process.argv[2])) continue
    const root = mkdtempSync(join(tmpdir(), 'slotwise-bench-'))
    rows[name] = await measure(root, batches, browser).finally(() => rmSync(root, { recursive: true }))
  }
  console.log(`Chromium ${browser.version()}, ${ITEMS} items, in milliseconds (target for the next item: 300)`)
  console.table(rows)
} finally {
  await browser.close()
}
