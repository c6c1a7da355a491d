import { describe, expect, test } from 'vitest'
import { loadProject } from '../../../../dist/index.js'
import { writeFiles } from '../../../../test/support/scratch.js'
import { browserForTests, noBrowser } from '../browser.fixture.js'
import { SALES, till } from '../review/desk.fixture.mjs'

const open = browserForTests()

describe.skipIf(noBrowser)('evals in the page', () => {
  test('two evals are compared, a wrong case shows its evidence, and a certificate goes stale', async () => {
    const { root, project, page, link, region, shows, audit } = await open(SALES)
    const gate = region('The gate of takings.read')
    await page.goto('/evals')
    await shows('Not run yet')
    await shows('No certificate', gate)

    await project.evaluate('sales')
    const { gates } = await project.certify('sales')
    await page.reload()
    await shows('Certified', gate)
    const percent = (share) => `${Number((share * 100).toFixed(1))}%`
    await shows(`${percent(gates[0].passShare)} of items`, gate)
    const curve = gates[0].tradeOffs
      .map(({ risk, passShare }) => `${percent(passShare)} at ${percent(risk)}`)
      .join(', ')
    await gate.getByRole('img', { name: `Share passed against risk. Certified: ${curve}` }).waitFor()
    await gate.getByRole('img', { name: /^Cost an item against risk.*\$0\.0010 at 10%/ }).waitFor()
    await audit()

    const reloaded = page.waitForResponse('/ui/project')
    writeFiles(root, { 'agents/till.mjs': till(true) })
    await reloaded
    await shows('Stale', gate)
    await (await loadProject(root)).evaluate('sales')
    await link('Compare the last two').click()
    await shows('This run is better, by more than chance.')
    await shows('Of 120 cases that both have, it mended 24 and broke 3')
    const row = page.getByRole('row', { name: /^sale\/total/ }).getByRole('cell')
    expect(await row.allTextContents()).toEqual(['80% 71.7% to 86.7%', '97.5% 92.9% to 99.5%', '', '+17.5'])
    await page
      .getByRole('img', { name: /^Wrong among those passed.*2\.5% at 100%\. Other run:.* 20% at 100%$/ })
      .waitFor()
    await audit()

    await page.getByRole('link', { name: /^sale-47 .*Broken/ }).click()
    const panel = region('Wrong case')
    expect(await panel.locator('.leaf .lit').innerText()).toBe('4')
    await shows('due 57', panel)
    expect((await panel.locator('dd').allInnerTexts()).slice(0, 2)).toEqual(['57', '4'])
    await audit()
    await page.getByRole('link', { name: /^sale-5 .*Mended/ }).click()
    await shows('500', panel.locator('.leaf .lit'))
  }, 120_000)
})
