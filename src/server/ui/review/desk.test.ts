import { readFileSync } from 'node:fs'
import sharp from 'sharp'
import { describe, expect, onTestFinished, test } from 'vitest'
import { file } from '../../../../dist/index.js'
import { BuiltInFormatConverter } from '../../../../dist/orchestration.js'
import { browserForTests, noBrowser } from '../browser.fixture.js'
import { DESK, letter, note, ORDERS, sample } from './desk.fixture.mjs'

const open = browserForTests()
const XLSX = 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet'

function clerkAt(page) {
  const field = (name) => page.getByRole('textbox', { name, exact: true })
  return {
    field,
    sees: (title) => page.getByRole('heading', { level: 1, name: title }).waitFor(),
    isIn: (name) => field(name).and(page.locator(':focus')).waitFor(),
    has: (name, value) => expect.poll(() => field(name).inputValue(), { timeout: 30_000 }).toBe(value),
    async press(...keys) {
      for (const key of keys) await page.keyboard.press(key)
    },
    async approve() {
      await page.getByRole('button', { name: 'Approve', disabled: false }).waitFor()
      await page.keyboard.press('Control+Enter')
    },
  }
}

/** The words of a picture whose middle lies in the box that is lit. */
const litWords = (page) =>
  page.evaluate(() => {
    const box = document.querySelector('.mark.lit')?.getBoundingClientRect()
    const isIn = ({ x, y, width, height }) =>
      x + width / 2 > box?.left && x + width / 2 < box.right && y + height / 2 > box.top && y + height / 2 < box.bottom
    const words = [...document.querySelectorAll('.word')].filter((word) => isIn(word.getBoundingClientRect()))
    return words.map(({ title }) => title).join(' ')
  })
const lights = (page, text) => expect.poll(() => litWords(page), { timeout: 30_000 }).toBe(text)

describe.skipIf(noBrowser)('the review desk', () => {
  test('two reviewers take scans by keyboard from the queue to the workbook, and a cell leads back to its page', async () => {
    const { server, project, page, shows, region, button, audit } = await open(DESK)
    const documents = ['bakery-photo.jpg', 'tools-scan.pdf', 'freight.xlsx', 'printer.eml'].map((name) => sample(name))
    const { runId } = await project.run('strict', { documents })
    const other = await page.context().browser().newPage({ baseURL: server.url })
    const faults = []
    other.on('console', (message) => message.type() === 'error' && faults.push(message.text()))
    other.on('pageerror', (error) => faults.push(error.message))
    onTestFinished(() => other.close())
    const [first, second] = [clerkAt(page), clerkAt(other)]

    await page.goto('/review')
    await first.isIn('Your name')
    await shows('4 waiting')
    await audit()
    await page.keyboard.type('First')
    await first.press('Enter')
    await first.isIn('Date')
    expect(await page.locator('.entry label').allInnerTexts()).toEqual([
      'Date',
      'Supplier',
      'Total',
      'Invoice number',
      'Currency',
    ])
    await lights(page, '09/10/2026')
    await expect.poll(() => page.locator('.leaf img').evaluate((image) => image.naturalWidth)).toBeGreaterThan(500)
    await audit()

    // The second starts at the first item that is free.
    await other.goto('/review')
    await shows('First has it open', other)
    await second.isIn('Your name')
    await other.keyboard.type('Second')
    await second.press('Enter')
    await second.sees('tools-scan.pdf')
    await shows('Second has it open')

    await first.press('Alt+p', 'Enter')
    await shows('Which is meant?')
    await first.press('Tab', 'Enter')
    await first.has('Date', '2026-09-10')
    await first.press('Enter')
    await lights(page, 'Larkfield Bakery Inc')
    await first.press('Enter', 'Alt+p', 'ArrowDown', 'ArrowDown', 'Enter')
    await first.has('Total', '312.8')
    await lights(page, '312.80')
    await first.press('Enter', 'Enter')
    await page.keyboard.type('dollars')
    await first.approve()
    await shows('Currency must')
    await audit()
    await first.press('Control+a')
    await page.keyboard.type('USD')
    await first.approve()

    // The item that the second has is passed over.
    await first.sees('freight.xlsx')
    await shows('A-0937', page.locator('.leaf .lit'))
    await audit()
    await first.press('Alt+ArrowUp')
    await shows('Second has this item open.')
    await first.isIn('Supplier')
    await page.keyboard.type('Riverside')
    await second.isIn('Supplier')
    await second.press('Alt+p', 'Shift+ArrowRight', 'Enter')
    await second.has('Supplier', 'Riverside Tools')
    await second.approve()
    await shows('Second has approved this item.')
    await shows('Second saved Riverside Tools')
    await page.reload()
    await shows('What you typed is kept below')
    await first.has('Supplier', 'Riverside')
    expect(await button('Approve').count()).toBe(0)
    await audit()

    await second.sees('freight.xlsx')
    await first.press('Alt+ArrowDown')
    await first.sees('printer.eml')
    await lights(page, 'Imprimerie Valcourt SARL')
    await first.press('Alt+r')
    await page.getByRole('dialog', { name: 'Reject printer.eml?' }).waitFor()
    await audit()
    await first.press('Escape')
    await first.isIn('Supplier')
    await second.approve()
    await shows('1 waiting', other)
    await first.press('Alt+r')
    await page.getByRole('dialog').waitFor()
    await page.keyboard.type('Paid last week')
    await first.press('Enter')

    await shows('Nothing waits')
    await button('invoices.xlsx').and(page.locator(':focus')).waitFor()
    await audit()
    const [download] = await Promise.all([page.waitForEvent('download'), first.press('Enter')])
    const rows = await new BuiltInFormatConverter().convert(
      readFileSync(await download.path()),
      XLSX,
      'application/json',
    )
    expect(rows).toMatchObject([
      { supplier: 'Larkfield Bakery Inc', date: '2026-09-10', currency: 'USD', total: 312.8 },
      { supplier: 'Riverside Tools', total: 297.6 },
      { supplier: 'Transportes Almenara S.L.', total: 774.4 },
    ])
    const { diagnostics } = await project.archive.inspect(runId)
    expect(diagnostics.filter(({ code }) => code === 'approval/decided').map(({ message }) => message)).toEqual([
      'read[0] was approved by First.',
      'read[1] was approved by Second.',
      'read[2] was approved by Second.',
      'read[3] was rejected by First: Paid last week',
    ])

    await page.goto(`/runs/${runId}/lineage`)
    await page.getByLabel('Find a field').fill('tools')
    await region('Value')
      .getByRole('link', { name: /^2 › Total/ })
      .click()
    await shows('tools-scan.pdf', region('Document'))
    await page.locator('.mark.lit').waitFor()
    await shows('297.60', region('Document'))
    await audit()
    await page.getByLabel('Find a field').fill('1 › Total')
    await region('Value')
      .getByRole('link', { name: /^1 › Total/ })
      .click()
    await shows('Set by a person')
    expect(faults).toEqual([])
  }, 180_000)

  test('a form has nested groups, nulls and rows, and a page that was scanned on its side is turned upright', async () => {
    const { project, page, shows, button, audit } = await open(ORDERS)
    const upright = sample('bakery-photo.jpg').read()
    const document = file(await sharp(upright).rotate(90).jpeg().toBuffer(), { name: 'turned.jpg' })
    const { runId } = await project.run('orders', { document })
    const clerk = clerkAt(page)
    await page.goto(`/review/${runId}?step=ground`)
    await page.getByLabel('Your name').fill('Clerk')
    expect(await page.locator('.entry label').allInnerTexts()).toEqual([
      'Town',
      'Name',
      'Item',
      'Amount',
      'Item',
      'Amount',
      'Reference',
      'Paid',
    ])
    await shows('Not found')
    await clerk.field('Name').click()
    await lights(page, 'Larkfield Bakery Inc')
    const [box, leaf] = [await page.locator('.mark.lit').boundingBox(), await page.locator('.leaf').boundingBox()]
    expect([box.width > 3 * box.height, box.y < leaf.y + leaf.height / 4]).toEqual([true, true])
    await audit()

    await clerk.field('Town').click()
    await page.getByTitle('Portland').click()
    await clerk.has('Town', 'Portland')
    await clerk.field('Reference').fill('')
    await button('Remove Lines 2').click()
    await button('Add to Lines').click()
    await clerk.field('Item').last().fill('Deposit')
    await button('Approve').click()
    await shows('Amount needs a value.')
    await page.getByTitle('100.00').click()
    await expect.poll(() => clerk.field('Amount').last().inputValue()).toBe('100')
    await button('Approve').click()
    await shows('Completed')
    expect((await project.archive.inspect(runId)).outputs.order.content).toEqual({
      reference: null,
      seller: { name: 'Larkfield Bakery Inc', town: 'Portland' },
      lines: [
        { item: 'Lunch boxes', amount: 412.8 },
        { item: 'Deposit', amount: 100 },
      ],
    })
  }, 120_000)

  test('an approval names what was left out, and its lists and picked fields can be corrected', async () => {
    const { project, page, shows, region, button, hasStatus, audit } = await open(DESK)
    const documents = [
      note('a.txt', letter(1, '1 May 2026')),
      note('torn.pdf', '%PDF-1.4'),
      note('b.txt', letter(2, '2 May 2026')),
    ]
    const notices = [
      {
        severity: 'warning',
        code: 'input/skipped',
        message: 'Skipped song.mp3: "documents" does not take its format.',
      },
    ]
    const books = await project.run('books', { documents }, { notices })
    const pay = await project.run('pay', { document: note('<b>c</b>.txt', letter(3, '3 May 2026')) })
    const clerk = clerkAt(page)
    await page.setViewportSize({ width: 390, height: 800 })
    await page.goto(`/runs/${books.runId}`)
    await page.getByRole('link', { name: 'Answer' }).click()
    await shows('2 items were left out')
    expect(await region('Left out').locator('p strong').allInnerTexts()).toEqual(['song.mp3:', 'torn.pdf:'])
    await audit()
    await button('Remove Invoices 1').click()
    await clerk.field('Invoice number').click()
    expect(await region('Document').locator('option:checked').textContent()).toBe('b.txt')
    await shows('FN-2', page.locator('.leaf .lit'))
    await button('Approve').click()
    await clerk.isIn('Your name')
    await page.keyboard.type('Clerk')
    await button('Approve').click()
    await shows('Completed')
    expect((await project.archive.inspect(books.runId)).outputs.booked.content).toMatchObject([
      { invoiceNumber: 'FN-2' },
    ])

    await page.setViewportSize({ width: 1440, height: 900 })
    await page.goto('/review')
    await page.getByRole('link', { name: 'pay', exact: true }).last().click()
    await shows('<b>c</b>.txt', region('Document'))
    const word = (text) => page.locator('.word').getByText(text, { exact: true })
    await word('Fernhill').dragTo(word('Nurseries'))
    await clerk.has('To', 'Fernhill Nurseries')
    await clerk.field('Amount').click()
    await word('apple').click()
    await shows('“apple” is not a number.')
    await word('40').click()
    await clerk.has('Amount', '40')
    await button('Undo: Amount was 1280.5').click()
    await clerk.has('Amount', '1280.5')
    await clerk.field('Amount').fill('1280')
    await button('Approve').click()
    await shows('Nothing waits')
    await page.goto(`/runs/${pay.runId}`)
    await hasStatus('Completed')
    await shows('1280 to Fernhill Nurseries')
    await page.goto(`/runs/${pay.runId}/lineage`)
    await shows('without passing on the evidence', region('Value'))
  })
})
