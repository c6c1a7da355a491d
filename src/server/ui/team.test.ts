import { execSync } from 'node:child_process'
import { readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { slotwise } from '../../../test/support/cli.js'
import { writeFiles } from '../../../test/support/scratch.js'
import { browserForTests, noBrowser } from './browser.fixture.js'
import { BOARD, CONTRACTS, INVOICES, LEDGER_CHANGE, SCAN, task } from './invoices.fixture.js'

const open = browserForTests()
const PATIENT = { timeout: 20_000 }
const commit = (cwd) =>
  execSync('git init -q && git add -A && git -c user.name=t -c user.email=t@example.com commit -qm next', { cwd })
const consumersOn = (page) =>
  expect.poll(
    () => page.getByRole('region', { name: 'Contract', exact: true }).locator('.rows .between').allTextContents(),
    PATIENT,
  )

describe.skipIf(noBrowser)('contracts on the page', () => {
  test('a consumer of a field that is gone is broken, before and after the commit, with no reload', async () => {
    const registry = CONTRACTS['contracts.yaml'].replace('[GET /payments]', '[{ name: GET /payments, reads: [total] }]')
    const { root, page, shows, audit } = await open({ ...CONTRACTS, 'contracts.yaml': registry })
    commit(root)
    await page.goto('/contracts?contract=ledger-api')
    await consumersOn(page).toEqual(['reportsSound', 'portalSound'])
    writeFiles(root, { 'ledger/openapi.json': CONTRACTS['ledger/openapi.json'].replaceAll('total', 'sum') })
    await consumersOn(page).toEqual(['reportsBreaks', 'portalSound'])
    commit(root)
    await shows('unchanged')
    await shows('reports uses the field total of GET /payments')
    await consumersOn(page).toEqual(['reportsBreaks', 'portalSound'])
    await audit()
  })

  test('a removed contract is counted, and the box holds the revision that is compared', async () => {
    const { root, page, button, region, shows, audit } = await open(CONTRACTS)
    commit(root)
    const registry = CONTRACTS['contracts.yaml'].replace(/ {2}- id: rates-api.*ledger\]\n/s, '')
    writeFiles(root, { ...LEDGER_CHANGE, 'contracts.yaml': registry })
    commit(root)
    const compared = async (revision) => {
      await shows(`changed since ${revision}.`)
      await expect.poll(() => page.getByLabel('Git revision').inputValue(), PATIENT).toBe(revision)
    }
    await page.goto('/contracts?against=HEAD~1')
    await compared('HEAD')
    await audit()
    await button('Compare with HEAD~1').click()
    await compared('HEAD~1')
    for (const text of ['3 contracts', '1 removed', '1 breaking']) await shows(text, region('Overview'))
    await region('Overview')
      .getByRole('link', { name: /^Removed rates-api/ })
      .click()
    await consumersOn(page).toEqual(['portalBreaks', 'ledgerBreaks'])
    await audit()
    await page.getByLabel('Git revision').fill('HEAD')
    await button('Compare').click()
    await compared('HEAD')
    await page.goBack()
    await compared('HEAD~1')
    await page.getByLabel('Git revision').fill('never pressed')
    await page.getByRole('heading', { level: 1 }).click()
    await compared('HEAD~1')
    const { stdout } = await slotwise(root, ['contracts', 'check', '--against', 'HEAD~1'])
    expect(stdout).toContain('rates-api: removed since HEAD~1.')
  })

  test('a change of a type that breaks a pipeline is never sound, before or after the commit', async () => {
    const { root, page, shows } = await open({ ...INVOICES, '.gitignore': '.slotwise' })
    commit(root)
    await page.goto('/contracts?contract=type:billing/invoice')
    await consumersOn(page).toContain('order-matcherSound')
    const matcher = INVOICES['agents/order-matcher.mjs']
      .replace(
        'invoice: Invoice',
        "invoice: defineType({ id: 'billing/sum', schema: z.object({ total: z.number() }) })",
      )
      .replace('defineAgent,', 'defineAgent, defineType, z,')
    writeFiles(root, { 'agents/order-matcher.mjs': matcher })
    commit(root)
    // Old values still fit the type, and yet the matcher may now be handed no total.
    writeFiles(root, {
      'types/billing.mjs': INVOICES['types/billing.mjs'].replace('.min(0), currency: ', '.optional(), currency: '),
    })
    await consumersOn(page).toEqual(expect.arrayContaining(['pay-invoiceBreaks', 'order-matcherBreaks']))
    commit(root)
    await shows('A hand-off of it does not fit, which breaks pay-invoice, order-matcher.')
    await page.goto('/contracts?contract=agent:order-matcher')
    await consumersOn(page).toEqual(['pay-invoiceBreaks'])
    await page.goto('/contracts?contract=agent:payer')
    await consumersOn(page).toEqual(['pay-invoiceUnchecked'])
  })
})

describe.skipIf(noBrowser)('the board', () => {
  test('shows what a task took and gave, its attempts in order and its block; it is searched, the newest done first', async () => {
    const { root, project, page, link, button, region, shows, audit } = await open(
      { ...INVOICES, ...BOARD, '.gitignore': '.slotwise\n.env', '.env': 'A=1' },
      { expected: /404/ },
    )
    const { runId } = await project.run('read-invoices', { scans: [SCAN] })
    const path = '.gnap/artifacts/AP-3-10/invoices.json'
    const attempt = (number, more) => [
      `.gnap/runs/AP-3-${number}.json`,
      JSON.stringify({
        id: `AP-3-${number}`,
        task: 'AP-3',
        agent: 'reader',
        attempt: number,
        state: 'failed',
        started_at: `2026-03-${10 + number}`,
        ...more,
      }),
    ]
    const work = { run: 'read-invoices', inputs: { scans: ['inbox/a.txt', 'inbox/b.txt'] } }
    const delivered = { formatVersion: 1, run_id: runId, deliverable: { type: 'billing/invoice[]', path } }
    writeFiles(root, {
      '.gnap/tasks/AP-3.json': task('AP-3', 'Read the March batch', 'done', 'reader', {
        slotwise: work,
        updated_at: '2026-03-25',
      }),
      '.gnap/tasks/AP-4.json': task('AP-4', 'Close February', 'done', 'lead', {
        priority: 0,
        blocked_reason: 'Long over',
      }),
      '.gnap/tasks/AP-5.json': task('AP-5', 'Renew the lease', 'ready', 'lead', { blocked: true }),
      ...Object.fromEntries([
        attempt(10, { state: 'completed', artifacts: ['.env', path], slotwise: delivered }),
        attempt(9, { slotwise: { formatVersion: 1, run_id: '20260319T093000Z-00000000' } }),
        attempt(2),
      ]),
      [path]: '[]',
    })
    commit(root)
    const ids = (within = page) => expect.poll(() => within.locator('.task code').allInnerTexts(), PATIENT)
    await page.goto('/board')
    await ids(region('Done')).toEqual(['AP-3', 'AP-4'])
    expect(await page.locator('.task .toned').allInnerTexts()).toEqual(['Blocked', 'Blocked: No answer yet'])
    await page.getByLabel('Search the board').fill('march READ')
    await ids().toEqual(['AP-3'])
    await page.locator('.task').click()
    await shows('inbox/a.txt, inbox/b.txt', region('Task'))
    expect(await page.locator('.attempts strong').allInnerTexts()).toEqual(['2', '9', '10'])
    await shows('is not stored here')
    const [download] = await Promise.all([page.waitForEvent('download'), button('Download invoices.json').click()])
    expect(readFileSync(await download.path(), 'utf8')).toBe('[]')
    await button('Download .env').click()
    await shows('no committed file .env', page.getByRole('alert'))
    await audit()
    rmSync(join(root, path))
    await link('Open its run').click()
    await page.waitForURL(`/runs/${runId}`)
  })
})
