import { describe, expect, test } from 'vitest'
import { writeFiles } from '../../../test/support/scratch.js'
import { browserForTests, noBrowser } from './browser.fixture.js'
import { INVOICES, MENDED, PAY_INVOICE, SCAN } from './invoices.fixture.js'

const open = browserForTests()
const faultsOn = (page) =>
  expect.poll(async () => (await page.locator('.faults p').allInnerTexts()).map((text) => text.trim()), {
    timeout: 20_000,
  })

describe.skipIf(noBrowser)('the form', () => {
  test('names every wrong value at its field, and each goes when it is mended', async () => {
    const { page, button, shows, hasStatus, audit } = await open(INVOICES)
    await page.goto('/start/pay-invoice')
    await page.getByLabel('limit').fill('12,5')
    await button('Add to lines').click()
    await page.getByLabel('quantity').fill('1.5')
    await button('Start the run').click()
    await faultsOn(page).toEqual([
      'scan needs a value.',
      'number needs a value.',
      'Write a number in digits, with a point for decimals, such as 1280.50.',
      'currency needs a value.',
      'quantity must be a whole number.',
    ])
    await shows('5 fields need another look.', page.getByRole('alert'))
    await shows('whole number', page.locator('[data-path="/lines/0/quantity"]'))
    await page.getByLabel('scan as text').and(page.locator(':focus')).waitFor()
    await audit()

    await page.getByLabel('scan as text').fill(SCAN)
    await page.getByLabel('number').fill('PO-1')
    await page.getByLabel('limit').fill('-1')
    await page.getByLabel('currency').selectOption('EUR')
    await button('Remove lines 1').click()
    await faultsOn(page).toEqual(['limit must be at least 0.'])
    await page.getByLabel('limit').fill('12.50')
    await faultsOn(page).toEqual([])
    await button('Start the run').click()
    await hasStatus('Waiting')
  })

  test("tells of a type's own rules, of params and of text that cannot be read, together", async () => {
    const { page, button } = await open({
      'agents/book.mjs': `import { defineAgent, defineType, z } from 'slotwise'
        const stay = defineType({ id: 'inn/stay', schema: z.object({ from: z.int(), to: z.int() })
          .refine(({ from, to }) => from < to, { path: ['to'], message: 'The stay ends before it begins' }) })
        export default defineAgent({ id: 'book', params: z.object({ room: z.int().max(9) }), inputs: { stay, other: stay }, run() {} })`,
    })
    await page.goto('/start/book')
    const [stay, other] = ['stay', 'other'].map((name) => page.getByRole('group', { name }).first())
    await stay.getByLabel('from').fill('5')
    await stay.getByLabel('to').fill('2')
    await other.getByRole('button', { name: 'Text' }).click()
    await page.getByLabel('other as text').fill('{\n"from": ')
    await page.getByLabel('room').fill('10')
    await button('Start the run').click()
    await faultsOn(page).toEqual([
      expect.stringContaining('The stay ends before it begins'),
      expect.stringMatching(/^Line 2: /),
      'room must be at most 9.',
    ])
  })

  test('keeps what was typed through another view, Back, edits to the project and a reload', async () => {
    const { root, page, link, button, shows, hasStatus } = await open(INVOICES, { expected: /404|422|500/ })
    const entered = () => Promise.all(['supplier', 'limit'].map((name) => page.getByLabel(name).inputValue()))
    await page.goto('/start/pay-invoice')
    await page.getByRole('group', { name: 'scan' }).getByRole('button', { name: 'File' }).click()
    await page.getByLabel('scan as a file').setInputFiles({ name: 'a.md', mimeType: '', buffer: Buffer.from(SCAN) })
    await page.getByLabel('supplier').fill('Fernhill')
    await page.getByLabel('limit').fill('1 500')
    for (const mode of ['Text', 'Fields'])
      await page.getByRole('group', { name: 'order' }).getByRole('button', { name: mode }).click()
    await link('Back').click()
    await hasStatus('Ready to run')
    await page.goBack()
    expect(await entered()).toEqual(['Fernhill', '1 500'])

    writeFiles(root, { 'pipelines/pay-invoice.yaml': PAY_INVOICE })
    await button('Start the run').waitFor({ state: 'detached' })
    writeFiles(root, { 'pipelines/pay-invoice.yaml': MENDED })
    await shows('a.md')
    await page.reload()
    expect(await entered()).toEqual(['Fernhill', '1 500'])
    await button('Clear the form').click()
    expect(await entered()).toEqual(['', ''])
  })
})
