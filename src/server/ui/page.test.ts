import { execSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { writeFiles } from '../../../test/support/scratch.js'
import { browserForTests, noBrowser } from './browser.fixture.js'
import { BOARD, CONTRACTS, INVOICES, LEDGER_CHANGE, MENDED, ORDER, PAY_INVOICE, SCAN } from './invoices.fixture.js'

import { servedAt } from './served.fixture.js'

const open = browserForTests()
const scanOf = (text) => ({ content: text, type: { id: 'document/markdown', mimeType: 'text/markdown' } })
const upload = (name, text) => ({ name, mimeType: 'text/plain', buffer: Buffer.from(text) })

describe.skipIf(noBrowser)('the page', () => {
  test('a broken hand-off is mended, and a run is started, approved and traced to its source', async () => {
    const files = { ...INVOICES, 'pipelines/pay-invoice.yaml': PAY_INVOICE }
    const { root, page, link, button, region, shows, hasStatus, audit } = await open(files)
    await page.goto('/')
    await shows('1 broken')
    await audit()
    await page.locator('.tile', { hasText: 'pay-invoice' }).click()
    await hasStatus('Cannot run')
    await page.getByRole('link', { name: /^Broken billing\/invoice/ }).click()
    const handOff = region('Hand-off')
    const counterexample = JSON.parse(await handOff.getByRole('figure', { name: 'Counterexample' }).innerText())
    expect(Object.keys(counterexample)).toEqual(['number', 'total'])
    expect(await handOff.locator('.type').allInnerTexts()).toEqual(['billing/invoice', 'billing/payment'])
    expect(await handOff.locator('mark code:first-child').allInnerTexts()).toEqual(['currency?', 'currency'])
    await audit()

    writeFiles(root, { 'pipelines/pay-invoice.yaml': MENDED })
    await hasStatus('Ready to run')
    await shows('Proved.', handOff)
    await link('Run').click()
    await page.getByRole('group', { name: 'scan' }).getByRole('button', { name: 'File' }).click()
    await page.getByLabel('scan as a file').setInputFiles(upload('2041.md', SCAN))
    for (const name of ['number', 'supplier', 'limit']) await page.getByLabel(name).fill(String(ORDER[name]))
    await page.getByLabel('currency').selectOption('EUR')
    await button('Add to lines').click()
    await page.getByLabel('item').fill('apple tree')
    await page.getByLabel('quantity').fill('40')
    await audit()
    await button('Start the run').click()

    await hasStatus('Waiting')
    await shows('"total": 1280.5', region('The approval of pay'))
    await shows('The heading gives the number 2041, and the last line a total of 1280.50. No currency is named.')
    await audit()
    await link('Answer').click()
    await page.getByLabel('Your name').fill('clerk')
    await button('Approve').click()
    await page.locator('.outcome a').click()
    await hasStatus('Completed')
    await shows('pay was approved by clerk')

    // What follows comes from the record alone.
    await page.reload()
    await shows('Paid 1280.5 EUR to Fernhill Nurseries for invoice 2041.')
    await shows('1 retry', region('Timeline'))
    await shows('908 tokens', region('Timeline'))
    expect(await page.locator('.bar').count()).toBe(4)
    await region('Timeline')
      .getByRole('link', { name: /supplier/ })
      .click()
    await region('Step').getByRole('button', { name: 'order', exact: true }).click()
    expect(JSON.parse(await region('Step').getByRole('figure', { name: 'order' }).innerText())).toEqual({
      ...ORDER,
      lines: [{ item: 'apple tree', quantity: 40 }],
    })
    await audit()

    await link('Lineage of receipt').click()
    await shows('Most was lost at match.payment, by order-matcher.')
    const columns = await region('Confidence').getByRole('link').allTextContents()
    expect(columns).toEqual([
      'no scoreinputs.scan',
      '0.92 −0.08extract.invoice',
      '0.69 −0.23match.payment',
      '0.69pay.receipt',
    ])
    for (const source of ['match.payment as payment', 'extract.invoice as invoice', 'inputs.scan as text'])
      await link(source).click()
    await shows('2041.md', region('Value'))
    await audit()
    const [download] = await Promise.all([page.waitForEvent('download'), button('Download scan').click()])
    expect([download.suggestedFilename(), readFileSync(await download.path(), 'utf8')]).toEqual(['scan.md', SCAN])
  })

  test('a run is watched, cancelled and resumed; a review is corrected, and an approval rejected', async () => {
    const { root, page, link, button, region, shows, hasStatus, audit } = await open(INVOICES, { expected: /422/ })
    await page.goto('/start/pay-invoice')
    await page.getByLabel('scan as text').fill('Invoice 7')
    await page.getByRole('group', { name: 'order' }).getByRole('button', { name: 'Text' }).click()
    await page.getByLabel('order as text').fill(JSON.stringify({ ...ORDER, limit: -1 }))
    await button('Start the run').click()
    await shows('limit must be at least 0.', page.getByRole('group', { name: 'order' }))
    await page.getByLabel('order as text').fill(JSON.stringify({ ...ORDER, supplier: 'slow' }))
    await button('Start the run').click()
    await shows('Asking the register', region('Timeline'))
    await shows('The result of extract needs your review')
    await hasStatus('Running')
    expect(await page.locator('.lane strong').allInnerTexts()).toEqual(['extract', 'supplier', 'match', 'pay'])
    await button('Cancel').click()
    await hasStatus('Cancelled')

    const lookup = 'agents/supplier-lookup.mjs'
    const reloaded = page.waitForResponse('/ui/project')
    writeFiles(root, { [lookup]: INVOICES[lookup].replace("'slow'", "'never'") })
    await reloaded
    await button('Resume').click()
    await hasStatus('Waiting')
    await link('Answer').click()
    await page.getByLabel('Your name').fill('clerk')
    await page.getByRole('textbox', { name: 'Total' }).fill('-5')
    await button('Approve').click()
    await shows('Total must')
    await page.getByRole('textbox', { name: 'Total' }).fill('55')
    await button('Approve').click()
    await page.locator('.queue').getByRole('link', { name: 'pay' }).or(region('The approval of pay')).waitFor()
    await page.goto('/review')
    await button('Start reviewing').click()
    expect(await region('The approval of pay').getByRole('textbox', { name: 'Total' }).inputValue()).toBe('55')
    await page.getByLabel('Note').fill('Paid last week')
    await button('Reject').click()
    await button('Reject it').click()
    await page.locator('.outcome a').click()
    await hasStatus('Failed')
    await shows('Paid last week')
    await link('Graph').click()
    await page.getByRole('link', { name: /^Failed pay/ }).waitFor()
    await audit()
  })

  test('lists of files, cache hits and the list of runs', async () => {
    const { project, page, link, button, region, shows, hasStatus, audit } = await open(INVOICES)
    await page.goto('/runs')
    await shows('Nothing has run yet')
    const inputs = { scan: scanOf(SCAN), order: ORDER }
    await project.run('pay-invoice', inputs)
    const { runId } = await project.run('pay-invoice', inputs)
    await page.goto('/start/read-invoices')
    await page.getByLabel('scans as a file').setInputFiles([upload('a.txt', SCAN), upload('b.txt', 'A letter')])
    await button('Start the run').click()
    await hasStatus('Completed')
    await region('Timeline')
      .getByRole('link', { name: /read 1 of 2/ })
      .click()
    await region('Step')
      .getByRole('link', { name: /b.txt.*This is no invoice/ })
      .waitFor()

    await page.goto('/runs')
    await shows('read-invoices', page.locator('tbody'))
    await audit()
    await link('Waiting').click()
    await expect.poll(() => page.locator('tbody tr').count(), { timeout: 30_000 }).toBe(2)
    await link(runId).click()
    await region('Timeline')
      .getByRole('link', { name: /supplier cached/ })
      .waitFor()
  })

  test('a form gives unions, defaults, params, a chosen type and a list of one, as they were entered', async () => {
    const { project, page, button, hasStatus } = await open({
      'agents/desk.mjs': `import { defineAgent, defineType, z } from 'slotwise'
        const [poem, letter] = ['poem', 'letter'].map((id) => defineType({ id: 'library/' + id, mimeType: 'text/markdown' }))
        const loan = defineType({ id: 'library/loan', schema: z.discriminatedUnion('op', [
          z.object({ op: z.literal('return'), damaged: z.boolean() }),
          z.object({ op: z.literal('lend'), days: z.int().default(14), note: z.string().nullable(), more: z.record(z.string(), z.int()) }),
        ]) })
        export default defineAgent({
          id: 'desk', params: z.object({ desk: z.int() }), outputs: { seen: 'data/json' },
          inputs: { loan, work: { types: [poem, letter], convert: false }, slips: 'document/plain-text[]' },
          run: async ({ loan, slips }, context) => ({ seen: { loan, slips, work: (await context.readInput('work')).type.id, ...context.params } }),
        })`,
    })
    await page.goto('/start/desk')
    await page.getByLabel('The case of loan').selectOption({ label: 'lend' })
    await page.getByLabel('The case of note').selectOption({ label: 'null' })
    await page.getByLabel('more').fill('{ "shelf": 4 }')
    await page.getByLabel('The type of work').selectOption('library/letter')
    await page.getByLabel('work as text').fill('Dear reader')
    await page.getByLabel('slips as a file').setInputFiles(upload('only.txt', 'Grüße'))
    await page.getByLabel('desk').fill('3')
    await button('Start the run').click()
    await hasStatus('Completed')
    const { outputs } = await project.archive.inspect(await project.archive.resolve('last'))
    const loan = { op: 'lend', days: 14, note: null, more: { shelf: 4 } }
    expect(outputs.seen.content).toEqual({ loan, slips: ['Grüße'], work: 'library/letter', desk: 3 })
  })

  test('the page says when its server is gone, and picks up with the next', async () => {
    const { root, server, page, shows, hasStatus } = await open(INVOICES, { expected: /net::ERR_/ })
    await page.goto('/pipelines/pay-invoice')
    await hasStatus('Ready to run')
    await server.close()
    await shows('Offline')
    writeFiles(root, { 'pipelines/pay-invoice.yaml': PAY_INVOICE })
    await servedAt(root, { port: server.port })
    await hasStatus('Cannot run')
    await shows('Live')
  })

  test('the catalogue finds agents by words and by type, shows a type, and plans', async () => {
    const { page, link, region, shows, audit } = await open(INVOICES)
    const found = () => page.locator('.listing strong').allInnerTexts()
    await page.goto('/catalogue')
    await page.getByLabel('Search the agents').fill('find a bank account')
    await shows('% match')
    expect((await found())[0]).toBe('supplier-lookup')
    await page.goto('/catalogue?gives=billing/supplier&agent=payer')
    await shows('agents/payer.mjs')
    await expect.poll(found, { timeout: 30_000 }).toEqual(['supplier-lookup'])
    await audit()
    await link('billing/payment').click()
    await shows('"EUR" | "GBP" | "USD"', region('Type'))
    expect(await region('Type').locator('.rows').allInnerTexts()).toEqual(['order-matcher', 'payer'])
    await audit()
    await link('Plan towards it').click()
    await page.getByLabel('From', { exact: true }).selectOption('document/markdown')
    await shows('No chain of agents leads there')
    await page.getByLabel('And from').selectOption('billing/order')
    await shows('agent: order-matcher', region('Best plan'))
    await audit()
  })

  test('the board shows tasks by state, and empty views say what would fill them', async () => {
    const { root, page, region, shows, audit } = await open({}, { expected: /404/ })
    await page.goto('/')
    await shows('This project has no pipelines yet')
    await page.goto('/runs/none')
    await shows('There is no run "none".', page.getByRole('alert'))
    await audit()
    await page.goto('/contracts')
    await shows('slotwise contracts init')
    await page.goto('/board')
    await shows('slotwise gnap init')
    writeFiles(root, BOARD)
    await page.reload()
    await region('Review')
      .getByRole('link', { name: /Pay Fernhill/ })
      .click()
    await shows('Check the currency first.', region('Task'))
    await audit()
    await page.getByLabel('Assigned to').selectOption('Accounts lead')
    await expect.poll(() => page.locator('.task code').allInnerTexts(), { timeout: 30_000 }).toEqual(['AP-2'])
  })

  test('contracts show who has drifted, and whom a change breaks', async () => {
    const { root, page, button, region, shows, audit } = await open(CONTRACTS, { expected: /422/ })
    const commit = () =>
      execSync('git init -q && git add -A && git -c user.name=t -c user.email=t@example.com commit -qm next', {
        cwd: root,
      })
    commit()
    writeFiles(root, LEDGER_CHANGE)
    commit()
    await page.goto('/contracts?against=HEAD~1')
    for (const tally of ['1 drifted', '1 unchecked', '1 sound']) await shows(tally)
    expect(await page.locator('.pill').allInnerTexts()).toEqual(['drifted'])
    await button('Compare with HEAD~1').click()
    await region('Overview')
      .getByRole('link', { name: /^Breaking ledger-api/ })
      .click()
    expect(await region('Contract').locator('.rows .between').allTextContents()).toEqual([
      'reportsBreaks',
      'portalSound',
    ])
    await shows('"total"', page.getByRole('figure', { name: 'Counterexample' }))
    await audit()
    await page.getByLabel('Git revision').fill('--all')
    await button('Compare').click()
    await shows('Nothing can be compared with "--all"', page.getByRole('alert'))
  })

  test('a large graph is explored by keyboard alone, and draws only what is in view', async () => {
    const steps = Array.from(
      { length: 500 },
      (_, n) => `  s${n}: { agent: echo, in: { text: ${n ? `s${n - 1}` : 'inputs'}.text } }\n`,
    )
    const { page, region, shows, link } = await open({
      'agents/echo.mjs': ECHO,
      'pipelines/long.yaml': `inputs: { text: document/html }\nsteps:\n${steps.join('')}`,
    })
    await page.goto('/pipelines/long')
    await link('s0 echo').waitFor()
    expect(await page.locator('.node').count()).toBeLessThan(20)
    await region('The graph of long').focus()
    for (const key of ['Tab', 'Tab', 'Tab', 'Enter']) await page.keyboard.press(key)
    await shows('s0', region('Step'))
    await page.keyboard.press('Escape')
    await page.waitForURL('/pipelines/long')
    await link('s0 echo').and(page.locator(':focus')).waitFor()

    await page.getByLabel('Filter the hand-offs').pressSequentially('>s499')
    for (const key of ['Tab', 'Enter']) await page.keyboard.press(key)
    await link('s499 echo').waitFor()
    await region('Hand-off').and(page.locator(':focus')).waitFor()
  })

  test('behind a token, markup stays text in every view and in a download', async () => {
    const markup = '<img src=x onerror="document.title=1"><script>document.title=1</script>'
    const files = {
      'agents/echo.mjs': ECHO,
      'pipelines/p.json': JSON.stringify({
        description: markup,
        inputs: { text: 'document/html' },
        steps: { constructor: { agent: 'echo', in: { text: 'inputs.text' } } },
        outputs: { page: 'constructor.text' },
      }),
    }
    const { page, link, button, region, shows } = await open(files, { token: 'sesame', expected: /401|TrustedHTML/ })
    await page.goto('/pipelines/p')
    for (const token of ['wrong', 'sesame']) {
      if (token === 'sesame') await shows('That is not its token.')
      await page.getByLabel('Token').fill(token)
      await button('Open').click()
    }
    await shows(markup)
    await link('Run').click()
    await page.getByLabel('text as text').fill(markup)
    await button('Start the run').click()
    await shows(markup, page.getByRole('figure', { name: 'page' }))
    await region('Timeline').getByRole('link').click()
    await shows(markup, region('Step').locator('.stream'))
    const [download] = await Promise.all([page.waitForEvent('download'), button('Download page').click()])
    expect(readFileSync(await download.path(), 'utf8')).toBe(markup)
    expect([await page.locator('main img, main script').count(), await page.title()]).toEqual([0, 'p · Slotwise'])
    const write = page.evaluate((html) => Object.assign(document.body, { innerHTML: html }), markup)
    await expect(write).rejects.toThrow('TrustedHTML')
  })
})

const ECHO = `import { defineAgent } from 'slotwise'
export default defineAgent({ id: 'echo', inputs: { text: 'document/html' }, outputs: { text: 'document/html' },
  run({ text }, context) { context.emit('llm.text', text); return { text } } })`
