import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { file } from '../../../dist/index.js'
import { slotwise } from '../../../test/support/cli.js'
import { writeFiles } from '../../../test/support/scratch.js'
import { browserForTests, noBrowser } from './browser.fixture.js'
import { servedAt } from './served.fixture.js'
import { SUPPORT } from './support.fixture.js'

const open = browserForTests()
const PATIENT = { timeout: 20_000 }
const letter = (name, text) => file(Buffer.from(text), { name })
const THROWN_AT = `agents/sorter.ts:${SUPPORT['agents/sorter.ts'].split('\n').findIndex((line) => line.includes('throw')) + 1}`

describe.skipIf(noBrowser)('a run on the page', () => {
  test('a failure shows what was given, what was refused and where it was thrown; an item leads to its file', async () => {
    const { root, project, page, link, button, region, shows, audit } = await open(SUPPORT)
    const thrown = await project.run('one', { message: 'A garbled line' })
    await page.goto(`/runs/${thrown.runId}`)
    await link('Inspect').click()
    await shows(THROWN_AT, region('Step'))
    await shows('A garbled line', region('Step').getByRole('figure', { name: 'message' }))
    await button('Resume').waitFor()
    await audit()
    expect((await slotwise(root, ['resume', thrown.runId])).stderr).toContain(THROWN_AT)

    await page.goto(`/runs/${(await project.run('one', { message: 'minus' })).runId}?step=sort`)
    await shows('"amount": -40', page.getByRole('figure', { name: 'The refused ticket' }))
    await shows('minus', region('Step').getByRole('figure', { name: 'message' }))

    const messages = [letter('fine.txt', 'Hello'), letter('torn.txt', 'garbled'), letter('odd.txt', 'minus')]
    await page.goto(`/runs/${(await project.run('batch', { messages })).runId}`)
    await page.getByRole('link', { name: /odd.txt/ }).click()
    await shows('"amount": -40', region('Item'))
    await page.getByRole('link', { name: /torn.txt.*cannot be read/ }).click()
    await shows(THROWN_AT, region('Item'))
    await audit()
    const [download] = await Promise.all([page.waitForEvent('download'), button('Download torn.txt').click()])
    expect(download.suggestedFilename()).toBe('torn.txt')

    const reloaded = page.waitForResponse('/ui/project')
    writeFiles(root, { 'agents/sorter.ts': SUPPORT['agents/sorter.ts'].replace(/garbled|minus/g, 'never') })
    await reloaded
    await button('Retry what failed').click()
    await shows('3 of 3', region('Timeline'))
    await button('Retry what failed').waitFor({ state: 'detached' })
  })

  test('Resume is offered only where it can do something', async () => {
    const signed = SUPPORT['pipelines/one.yaml'].replace('gate:', 'approve: true, gate:')
    const { root, project, page, button, shows, hasStatus } = await open({
      ...SUPPORT,
      'pipelines/signed.yaml': signed,
    })
    const rejected = await project.run('signed', { message: 'Hello' }, { decide: async () => ({ approved: false }) })
    await page.goto(`/runs/${rejected.runId}`)
    await shows('A rejection is final.')
    expect(await button('Resume').count()).toBe(0)

    await page.goto(`/runs/${(await project.run('one', { message: 'perhaps' })).runId}`)
    await shows('Another try would fail in the same way.')
    expect(await button('Resume').count()).toBe(0)
    writeFiles(root, { 'pipelines/one.yaml': SUPPORT['pipelines/one.yaml'].replace('agent: sorter', 'agent: nobody') })
    await shows('It cannot be resumed while one is as it is now.')
    expect(await button('Resume').count()).toBe(0)
    writeFiles(root, { 'pipelines/one.yaml': SUPPORT['pipelines/one.yaml'].replace('0.8', '0.3') })
    await button('Resume').click()
    await hasStatus('Completed')
  })

  test('counts are true of a run from the command line, and go on after the server restarts', async () => {
    const { root, server, project, get, page, region, shows, hasStatus } = await open(SUPPORT, {
      expected: /net::ERR_/,
    })
    const flags = (...names) => names.map((name) => join(root, name))
    const raise = (name) => writeFiles(root, { [name]: '' })
    writeFiles(root, { 'open.txt': root, 'in/1.txt': root, 'in/2.txt': join(root, 'go') })
    const command = slotwise(root, ['run', 'three', '--input', 'open=open.txt', '--input', 'flags=in'])
    try {
      await expect.poll(async () => (await get('/v1/runs?status=running')).runs.length, PATIENT).toBe(1)
      await page.goto(`/runs/${await project.archive.resolve('last')}`)
      await shows('1 of 3', page.locator('.stats'))
      await region('Timeline')
        .getByRole('link', { name: /^Running b 1 of 2/ })
        .waitFor()
      await region('Timeline')
        .getByRole('link', { name: /^Pending c/ })
        .waitFor()
    } finally {
      raise('go')
      await command
    }
    await shows('3 of 3', page.locator('.stats'))

    const body = JSON.stringify({ inputs: { open: root, flags: flags('go', 'x', 'y', 'z') } })
    const headers = { 'content-type': 'application/json', prefer: 'respond-async' }
    const { runId } = await (
      await fetch(`${server.url}/v1/agents/three/runs`, { method: 'POST', headers, body })
    ).json()
    await page.goto(`/runs/${runId}`)
    await shows('1 of 4', region('Timeline'))
    // Away for so short a time that the page never sees the run stand still.
    await page.route(`/v1/runs/${runId}`, (route) => route.abort())
    await server.close({ drainMs: 0 })
    await servedAt(root, { port: server.port })
    await page.unrouteAll()
    for (const [name, count] of [
      ['x', 2],
      ['y', 3],
    ]) {
      raise(name)
      await shows(`${count} of 4`, region('Timeline'))
    }
    raise('z')
    await hasStatus('Completed')
  })

  test('built wires, joined conditions, an escalation and what is skipped or collected are all shown', async () => {
    const { project, page, link, region, shows, audit } = await open(SUPPORT)
    const select = (id) => page.goto(`/pipelines/triage?select=${encodeURIComponent(id)}`)
    await select('refund')
    await shows('sort.ticket.kind is "refund" and not (sort.ticket.amount > 500 or inputs.message contains "lawyer")')
    await shows('skips it, and the run goes on', region('Step'))
    await audit()
    await region('Step')
      .getByRole('link', { name: /sort.ticket.amount/ })
      .click()
    expect(await region('Hand-off').locator('.rows code').allInnerTexts()).toEqual([
      ...['/reference', 'sort.ticket.order', '/total', 'sort.ticket.amount', '/currency', '"EUR"'],
    ])
    await audit()
    await select('sort.ticket.order>log.lines')
    await shows('/1', region('Hand-off'))
    for (const [id, type] of [
      ['refund.rejection>refuse.rejection', 'meta/rejection'],
      ['log.failure>warn.failure', 'meta/failure'],
    ]) {
      await select(id)
      await shows('Proved.', region('Hand-off'))
      expect(await region('Hand-off').locator('.type').allInnerTexts()).toEqual([type, type])
    }

    const { runId } = await project.run('triage', { message: 'perhaps' }, { decide: async () => ({ approved: false }) })
    await page.goto(`/runs/${runId}`)
    await region('Timeline')
      .getByRole('link', { name: /sort to expert/ })
      .click()
    await shows('Who tried')
    expect(await region('Step').locator('.rows .between').allTextContents()).toEqual([
      'sorter missed the gate100 tokens · $0.0002',
      'expert passed1,000 tokens · $0.0120',
    ])
    await audit()
    await link('Graph').click()
    for (const name of [/^Skipped refund/, /^Completed refuse/, /^Failed log/, /^Completed warn/])
      await page.getByRole('link', { name }).waitFor()
    await audit()
  })

  test("the timeline has a row for each of a model's turns and calls, in a map's items too", async () => {
    const { project, page, region, shows, audit } = await open(SUPPORT)
    const messages = [letter('a.txt', 'Where is it?'), letter('b.txt', 'It is lost')]
    await page.goto(`/runs/${(await project.run('answer', { messages })).runId}`)
    const talk = ['turn 1', 'orders', 'turn 2']
    await expect
      .poll(() => page.locator('.lane strong').allInnerTexts(), PATIENT)
      .toEqual(['first', ...talk, 'help', 'help[0]', ...talk, 'help[1]', ...talk])
    await region('Timeline')
      .getByRole('link', { name: /^Failed orders/ })
      .click()
    await shows('No such order.', region('Tool call'))
    await shows('lost', region('Tool call').getByRole('figure', { name: 'order' }))
    await shows('b.txt', region('Tool call'))
    await audit()
  })
})
