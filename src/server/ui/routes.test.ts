import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { CLI } from '../../../test/support/cli.js'
import { scratch, writeFiles } from '../../../test/support/scratch.js'
import { INVOICES, MENDED, ORDER, PAY_INVOICE, SCAN } from './invoices.fixture.js'
import { served } from './served.fixture.js'

const PATIENT = { timeout: 30_000 }

test('every wire that was written is shown, with its mark, its ends and both types', async () => {
  const { get } = await served({
    ...INVOICES,
    'pipelines/p.yaml': `inputs: { scans: 'document/markdown[]', raw: data/json }
steps:
  read: { agent: invoice-reader, each: inputs.scans, in: { text: item } }
  find: { agent: supplier-lookup, in: { order: inputs.raw } }
  count: { agent: word-counter, in: { document: find.supplier.name }, params: { normalize: true } }
  pay: { agent: payer, in: { payment: read.invoice.0, supplier: nowhere.supplier } }
  typo: { agent: payr, in: { supplier: find.supplier } }
`,
  })
  const view = await get('/ui/pipelines/p')
  const idsOf = (keys, side) => keys.map((key) => view[side][key].id)[0]
  const wires = view.handOffs.map((wire) => [
    wire.id,
    wire.mark,
    wire.source,
    idsOf(wire.gives, 'emits'),
    idsOf(wire.takes, 'accepts'),
  ])
  expect(wires).toEqual([
    ['inputs.scans>read.each', 'proved', 'inputs.scans', 'document/markdown[]', '*[]'],
    ['item>read.text', 'converted', 'inputs.scans', 'document/markdown', 'document/plain-text'],
    ['inputs.raw>find.order', 'unproved', 'inputs.raw', 'data/json', 'billing/order'],
    ['find.supplier.name>count.document', 'proved', 'find', 'billing/supplier#/name', 'document/text'],
    ['read.invoice.0>pay.payment', 'broken', 'read', 'billing/invoice', 'billing/payment'],
    ['nowhere.supplier>pay.supplier', 'broken', undefined, undefined, 'billing/supplier'],
    ['find.supplier>typo.supplier', 'unproved', 'find', 'billing/supplier', undefined],
  ])
  expect(view.stepViews.map(({ diagnostics }) => diagnostics.length)).toEqual([0, 0, 0, 2, 1])
  expect(JSON.stringify(view)).not.toContain('normalize')
})

test('edits are followed: to imported code, in a new folder, and through a time when nothing loads', async () => {
  const { root, get } = await served({
    ...INVOICES,
    'lib/words.mjs': "export const about = 'before'",
    'agents/idle.mjs': `import { defineAgent } from 'slotwise'
      import { about } from '../lib/words.mjs'
      export default defineAgent({ id: 'idle', description: about, inputs: {}, outputs: {}, run: () => ({}) })`,
  })
  writeFiles(root, { 'lib/words.mjs': "export const about = 'after'" })
  await expect.poll(async () => (await get('/ui/agents/idle')).description, PATIENT).toBe('after')

  const verdict = async () => {
    const { ok, steps, status } = await get('/ui/pipelines/second')
    return status ?? [ok, steps]
  }
  const file = 'pipelines/new/second.yaml'
  for (const [text, expected] of [
    [PAY_INVOICE, [false, 4]],
    ['steps: [', [false, 0]],
    [MENDED, [true, 4]],
  ]) {
    writeFiles(root, { [file]: text.replace('pay-invoice', 'second') })
    await expect.poll(verdict, PATIENT).toEqual(expected)
  }
  writeFiles(root, { 'slotwise.yaml': 'folders: 3' })
  await expect
    .poll(async () => (await get('/ui/project')).diagnostics.map((found) => found.file), PATIENT)
    .toEqual(['slotwise.yaml'])
  expect(await verdict()).toEqual([true, 4])
  for (const name of ['slotwise.yaml', file]) rmSync(join(root, name))
  await expect.poll(verdict, PATIENT).toBe(404)
})

test('a timeline keeps the times and retries of steps that a resume replayed', async () => {
  const { project, get } = await served(INVOICES)
  const scan = { content: SCAN, type: { id: 'document/markdown', mimeType: 'text/markdown' } }
  const { runId } = await project.run('pay-invoice', { scan, order: ORDER })
  const before = await get(`/ui/timelines/${runId}`)
  await project.approve(runId, 'pay')
  const { spans, retries, pauses } = await get(`/ui/timelines/${runId}`)
  expect(Object.keys(before.spans)).toEqual(['extract', 'supplier', 'match'])
  expect(spans).toEqual({ ...before.spans, pay: expect.anything() })
  expect([retries, pauses.length]).toEqual([{ supplier: 1 }, 1])
  expect(spans.pay.end).toBeGreaterThanOrEqual(pauses[0].end)
})

test('a filter sees a run complete, however often the list was read before', async () => {
  const { project, get } = await served(INVOICES)
  const listed = async (status) => (await get(`/v1/runs?status=${status}`)).runs.length
  const scan = { content: SCAN, type: { id: 'document/markdown', mimeType: 'text/markdown' } }
  const { runId } = await project.run('pay-invoice', { scan, order: ORDER })
  expect([await listed('completed'), await listed('waiting')]).toEqual([0, 1])
  await project.approve(runId, 'pay')
  expect([await listed('completed'), await listed('waiting'), await listed('completed')]).toEqual([1, 0, 1])
})

test('with a token, only the page itself is public', async () => {
  const { server } = await served(INVOICES, { token: 'sesame' })
  const statusOf = async (path, headers = {}) => (await fetch(server.url + path, { headers })).status
  const page = await fetch(`${server.url}/runs/any/lineage`)
  expect(page.headers.get('content-security-policy')).toMatch(
    /^default-src 'none'; script-src 'self'; style-src 'self';/,
  )
  const assets = (await page.text()).match(/\/assets\/[^"]+/g)
  expect(await Promise.all(assets.map((path) => statusOf(path)))).toEqual([200, 200, 200])
  for (const path of [
    '/ui/project',
    '/ui/revisions',
    '/ui/board',
    '/ui/contracts',
    '/v1/runs',
    '/assets/..%2f..%2fpackage.json',
  ])
    expect(await statusOf(path), path).toBe(401)
  expect(await statusOf('/ui/project', { authorization: 'Bearer sesame' })).toBe(200)
  expect(await statusOf('/ui/project', { authorization: 'Bearer sesame', origin: 'https://other.example' })).toBe(403)
})

test('what is not exposed is not listed, described or planned with', async () => {
  const { get } = await served(INVOICES, { expose: ['read-invoices'] })
  expect((await get('/ui/project')).pipelines.map(({ id }) => id)).toEqual(['read-invoices'])
  expect((await get('/ui/agents')).agents.map(({ id }) => id)).toEqual(['read-invoices'])
  expect((await get('/ui/types/billing/invoice')).consumers).toEqual([])
  expect((await get('/ui/plan?from=document/plain-text&to=billing/invoice')).plans).toEqual([])
  for (const path of ['pipelines/pay-invoice', 'forms/payer', 'agents/payer', 'types/billing/payment'])
    expect((await get(`/ui/${path}`)).status).toBe(404)
})

test('the command serves the page, and stops cleanly while a tab is open', async () => {
  const child = spawn(process.execPath, [CLI, 'ui', '--port', '0', '--json'], { cwd: scratch() })
  onTestFinished(() => void child.kill('SIGKILL'))
  const { url } = JSON.parse(String((await once(child.stdout, 'data'))[0]))
  expect(await (await fetch(url)).text()).toContain('<title>Slotwise</title>')
  const revisions = await fetch(`${url}/ui/revisions`)
  child.kill('SIGTERM')
  expect(await Promise.all([revisions.text(), once(child, 'exit')])).toEqual(['data: 0\n\n', [0, null]])
})
