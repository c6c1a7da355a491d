import { describe, expect, test } from 'vitest'
import { browserForTests, noBrowser } from './browser.fixture.js'

const open = browserForTests()
const FILES = {
  'agents/pay.ts': `import { defineAgent, defineType, JsonData, z } from 'slotwise'
    const ways = z.array(z.union([z.object({ iban: z.string() }), z.object({ card: z.string() })]))
    const Ways = defineType({ id: 'a/ways', schema: z.object({ ways, id: z.number().optional() }) })
    export default defineAgent({ id: 'pay', inputs: { it: Ways }, outputs: { it: JsonData }, run: ({ it }) => ({ it }) })`,
  'agents/note.ts': "import { defineAgent } from 'slotwise'; export default defineAgent({ id: 'note', run() {} })",
  'pipelines/both.yaml': 'steps: { a: { agent: note, approve: true }, b: { agent: note, approve: true } }',
}

/** As a slow double click does it: the second press comes when the page has changed. */
async function pressTwice(page, button, changed) {
  await button.click({ trial: true })
  const { x, y } = await button.boundingBox()
  await page.mouse.click(x + 5, y + 5)
  await changed()
  await page.mouse.down({ clickCount: 2 })
  await page.mouse.up({ clickCount: 2 })
}

describe.skipIf(noBrowser)('on the page', () => {
  test('a double click answers one question, and does not resume what it cancelled', async () => {
    const { page, button, shows, hasStatus, server } = await open(FILES)
    const { runId } = await (await fetch(`${server.url}/v1/agents/both/runs`, { method: 'POST' })).json()
    const stored = async () => (await fetch(`${server.url}/v1/runs/${runId}`)).json()
    await page.goto(`/review/${runId}?step=a`)
    await page.getByLabel('Your name').fill('clerk')
    await pressTwice(page, button('Approve'), async () => {
      await shows('b runs once you approve')
      await button('Approve').click({ trial: true })
    })
    await button('Approve').click({ trial: true })
    expect((await stored()).waiting).toMatchObject([{ step: 'b' }])
    await page.goto(`/runs/${runId}`)
    await pressTwice(page, button('Cancel'), () => hasStatus('Cancelled'))
    await page.goto(`/runs/${runId}`)
    expect((await stored()).status).toBe('cancelled')
  })

  test('a form sends the case that it shows, and no number with other digits', async () => {
    const { page, button, hasStatus, server } = await open(FILES)
    await page.goto('/start/pay')
    for (const [index, name] of ['iban', 'card'].entries()) {
      await button('Add to ways').click()
      await page.getByLabel(`The case of ways ${index + 1}`).selectOption({ label: name })
      await page.getByRole('textbox', { name }).fill(`my ${name}`)
    }
    await button('Remove ways 1').click()
    expect(await page.getByRole('textbox', { name: 'card' }).inputValue()).toBe('my card')
    await page.getByLabel('id optional').fill('7312345678901234567')
    await button('Start the run').click()
    await page.locator('[data-path="/id"]').getByText('Use a string').waitFor()
    await page.getByLabel('id optional').fill('7')
    await button('Start the run').click()
    await hasStatus('Completed')
    const { outputs } = await (await fetch(`${server.url}/v1/runs/${page.url().split('/').at(-1)}`)).json()
    expect(outputs.it.content).toEqual({ ways: [{ card: 'my card' }], id: 7 })
  })
})
