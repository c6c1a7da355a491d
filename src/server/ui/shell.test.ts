import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { slotwise } from '../../../test/support/cli.js'
import { writeFiles } from '../../../test/support/scratch.js'
import { browserForTests, noBrowser } from './browser.fixture.js'
import { BOARD, INVOICES, PAY_INVOICE, SCAN, task } from './invoices.fixture.js'
import { servedAt } from './served.fixture.js'

const open = browserForTests()
const PATIENT = { timeout: 20_000 }
const BANKER = `import { Csv, defineAgent, listOf } from 'slotwise'
import { Payment } from '../types/billing.mjs'
export default defineAgent({ id: 'banker', inputs: { payments: listOf(Payment) }, outputs: { file: Csv }, run: ({ payments }) => ({ file: payments }) })`

describe.skipIf(noBrowser)('the page', () => {
  test('the catalogue takes lists and beginnings of words, names what does not load, and follows subagents', async () => {
    const { root, page, link, region, shows, audit } = await open({
      ...INVOICES,
      'agents/banker.mjs': BANKER,
      'agents/auditor.mjs': 'export default {{',
    })
    const found = () => expect.poll(() => page.locator('.listing strong').allInnerTexts(), PATIENT)
    await page.goto('/catalogue')
    await shows('auditor is left out, since it does not load.')
    await page.getByLabel('Takes').selectOption('billing/payment[]')
    await expect.poll(() => page.locator('.listing strong').first().innerText(), PATIENT).toBe('banker')
    await audit()
    await page.getByLabel('Takes').selectOption('')
    await page.getByLabel('Search the agents').fill('matc')
    await found().toContain('order-matcher')
    await page.getByLabel('Search the agents').fill('prun')
    await shows('No agent matches')
    await shows('auditor is left out')
    writeFiles(root, {
      '.claude/agents/gardener.md': '---\nname: gardener\ndescription: Prunes apple trees\n---\nPrune.',
    })
    await found().toEqual(['gardener'])
    rmSync(join(root, '.claude'), { recursive: true })
    await found().toEqual([])

    await link('Plan').click()
    await page.getByLabel('From', { exact: true }).selectOption('billing/payment[]')
    await page.getByLabel('To', { exact: true }).selectOption('data/csv')
    await shows('agent: banker', region('Best plan'))
    await shows('1 unproved', region('Alternative 1'))
    const { stdout } = await slotwise(root, ['plan', '--from', 'billing/payment[]', '--to', 'data/csv'])
    expect(stdout).toContain('agent: banker')
    await audit()
  })

  test('a changed token asks for sign-in, and an unknown address gets a page', async () => {
    const { root, server, page, link, button, shows, audit } = await open(INVOICES, {
      token: 'sesame',
      expected: /401|404|net::ERR_/,
    })
    const signIn = async (token) => {
      await page.getByLabel('Token').fill(token)
      await button('Open').click()
    }
    expect((await page.goto('/no/such/view')).status()).toBe(404)
    await signIn('sesame')
    await shows('There is no view at this address')
    await audit()
    await page.goto('/catalogue/nothing')
    await shows('There is no view at this address')
    await page.goto('/start/pay-invoice')
    await page.getByLabel('supplier').fill('Fernhill')
    await server.close()
    const extend = (app) => app.get('/private', (exchange) => exchange.text('ours'))
    const next = await servedAt(root, { port: server.port, token: 'barley', extend })
    await shows('This server has another token now')
    await audit()
    await signIn('barley')
    await link('Back').waitFor()
    expect(await page.getByLabel('supplier').inputValue()).toBe('Fernhill')
    for (const path of ['/private', '/v1/nothing', '/openapi.json'])
      expect((await fetch(next.server.url + path, { headers: { accept: 'text/html' } })).status, path).toBe(401)
  })

  test('with --expose, nothing of a hidden pipeline is shown', async () => {
    const files = {
      ...INVOICES,
      ...BOARD,
      'pipelines/pay-invoice.yaml': PAY_INVOICE,
      'pipelines/pay-bonus.yaml': 'steps: [',
      '.gnap/tasks/AP-3.json': task('AP-3', 'Run pay-invoice', 'ready', 'reader', { slotwise: { run: 'pay-invoice' } }),
    }
    const { page, shows } = await open(files, { expose: ['read-invoices'], expected: /404/ })
    const told = []
    page.on(
      'response',
      (response) => /\/ui\/(?!revisions)/.test(response.url()) && told.push(response.text().catch(() => '')),
    )
    for (const [path, text] of [
      ['/', 'Reads a batch'],
      ['/catalogue', '1 agent'],
      ['/catalogue?q=pay&takes=billing/paymen', 'No agent matches'],
      ['/catalogue?agent=pay-invoic', 'is served here'],
      ['/catalogue/types', 'billing/invoice'],
      ['/catalogue/plan?from=billing/invoice&to=billing/paymen', 'There is no type'],
      ['/board', '2 tasks'],
    ]) {
      await page.goto(path)
      await shows(text, page.locator('main'))
      expect((await Promise.all(told.splice(0))).join(), path).not.toMatch(
        /pay-invoice|pay-bonus|payer|billing\/(payment|order)/,
      )
    }
  })

  test('on a phone, a table is readable and a chosen panel is in view', async () => {
    const { project, page, region, audit } = await open({ ...INVOICES, ...BOARD })
    const { runId } = await project.run('read-invoices', { scans: [SCAN] })
    await page.setViewportSize({ width: 375, height: 700 })
    await page.goto('/runs')
    await page.locator('tbody tr').waitFor()
    for (const cell of await page.locator('tbody td').all()) {
      const { x, width, height } = await cell.boundingBox()
      expect([height < 30, x + width <= 375], await cell.innerText()).toEqual([true, true])
    }
    await audit()
    for (const [path, choice, panel] of [
      [`/runs/${runId}`, 'a.lane', 'Step'],
      ['/catalogue', '.listing', 'Agent'],
      ['/pipelines/pay-invoice', 'a.node:has-text("extract")', 'Step'],
      ['/board', '.task', 'Task'],
    ]) {
      await page.goto(path)
      await page.locator(choice).first().click()
      const { y, height } = await region(panel).getByRole('heading').first().boundingBox()
      expect([y > 0, y + height < 600], path).toEqual([true, true])
      const view = await page.locator('nav[aria-label="Views"] [aria-current]').boundingBox()
      expect([view.x >= 0, view.x + view.width <= 375], path).toEqual([true, true])
    }
    await audit()
    await page.goto('/catalogue/types')
    const description = page.getByText('The purchase order that an invoice answers')
    expect(await description.evaluate((text) => text.scrollWidth <= text.clientWidth)).toBe(true)
  })
})
