// What each release offered and stored still works.
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { describe, expect, test } from 'vitest'
import { surface } from '../scripts/surface.mjs'
import { command } from '../src/cli/command.fixture.js'
import { CertificateSchema } from '../src/evals/index.js'
import { execute, slotwise } from './support/cli.js'
import { linkPackage } from './support/linked.js'
import { scratch } from './support/scratch.js'

const RELEASES = 'test/fixtures/releases'
const today = await surface()

describe.each(readdirSync(RELEASES))('release %s', (version) => {
  const recorded = JSON.parse(readFileSync(join(RELEASES, version, 'recorded.json'), 'utf8'))
  function copy() {
    const dir = scratch({ 'package.json': '{ "type": "module" }' })
    cpSync(join(RELEASES, version), dir, { recursive: true })
    return linkPackage(dir)
  }

  test('no documented export, command or flag is gone, and no command demands more', () => {
    const { demands } = recorded.surface
    const documented = JSON.parse(readFileSync(join(RELEASES, version, 'documented.json'), 'utf8'))
    const offers = [...documented, ...recorded.surface.offers.filter((offer) => !offer.includes(' exports '))]
    expect(offers.filter((offer) => !today.offers.includes(offer))).toEqual([])
    expect(
      today.demands.filter((demand) => offers.includes(demand.split(':')[0]) && !demands.includes(demand)),
    ).toEqual([])
  })

  test('its program compiles, and prints the same', async () => {
    const cwd = copy()
    const compilerOptions = { strict: true, noEmit: true, skipLibCheck: true, module: 'nodenext', target: 'es2023' }
    writeFileSync(join(cwd, 'tsconfig.json'), JSON.stringify({ compilerOptions, files: ['program.ts'] }))
    expect(await execute(resolve('node_modules/.bin/tsc'), [], { cwd })).toMatchObject({ code: 0, stdout: '' })
    expect((await execute(resolve('node_modules/.bin/jiti'), ['program.ts'], { cwd })).json).toEqual(recorded.printed)
  })

  test('its finished run opens whole, and its waiting run can be answered', async () => {
    const dir = copy()
    const json = async (...args) => (await command(dir, [...args, '--json'])).json
    const { runId, outputs, lineage } = recorded.completed
    expect(await json('verify', runId)).toMatchObject({ ok: true })
    expect(await json('resume', runId)).toMatchObject({ status: 'completed', outputs })
    expect(await json('lineage', runId, 'labels')).toMatchObject(lineage)
    const answered = await json('approve', recorded.waiting, 'label[2]')
    expect(answered.outputs.labels.content.map(({ name }) => name)).toEqual(['Pea', 'Bean?'])
  })

  if (recorded.measured)
    test('its eval, its certificate and its evidence open', async () => {
      const dir = copy()
      const json = async (...args) => (await slotwise(dir, [...args, '--json'])).json
      const { evalRunId, thresholds, audited } = recorded.measured
      expect((await json('eval', 'counts', '--against', evalRunId)).against).toMatchObject({ compared: 6, broken: [] })
      const certificate = JSON.parse(readFileSync(join(dir, 'certificates/stock.count.json'), 'utf8'))
      expect(CertificateSchema.parse(certificate).thresholds).toEqual(thresholds)
      const { evidence } = (await json('approve', audited, 'count')).outputs.count
      expect(evidence['/seeds'].sources[0]).toMatchObject({ quote: '7', range: [7, 8] })
    })

  test('its index opens, and is not built again', async () => {
    const { json } = await slotwise(copy(), ['agent', 'index', '--json'])
    expect(json).toMatchObject({ ok: true, diagnostics: [] })
    expect(json.unchanged).toBeGreaterThan(0)
  })
})
