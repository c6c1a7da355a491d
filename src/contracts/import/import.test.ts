import { cpSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { outsideData } from '../../../test/support/outside-data.js'
import { scratch } from '../../../test/support/scratch.js'
import { importPage, initRegistry, loadRegistry } from '../index.js'
import { check, errors, petsApi } from '../registry/registry.fixture.js'

const PAGE = `# Shop contracts

| Contract | Producer | Consumers | Status | Governing ADR | Test | Chat |
|:--|---|---|---|---|---|---|
| **Pets API** (\`pets.openapi.yaml\`, \`/v1\`) | shop (gateway, v2) | web (copy; client → cache), shop worker | **shipped** — since May | [ADR-1](adr/1%20a.md), ADR-2 | \`npm test\`, \`pets.test.ts\` | #pets |
| Stock (\`stock.asyncapi.yaml\`) | depot (\`specs/\`) | shop<br>the tills | drafted | — | _to wire_ | |

## Upstream

Contract | Vendor | Used by
--- | --- | ---
Maps \`a|b\` | Atlas (SaaS) | web

## Backlog

### Web

| # | Contract | Producer → Consumers | Type | Horizon | Notes |
|---|---|---|---|---|---|
| W-1 | Tokens (\`tokens.json\`) |
web → app + site | JSON | near | Colours \\| sizes |
| W-2 | Too | many | cells | in | this | row |

| Team | Room |
|---|---|
| web | 4 |

## Who is waiting

- **web ← depot (stock):** needs the
  event names.
- All is well elsewhere.

\`\`\`
| Contract | Producer |
|---|---|
| Sample | nobody |
\`\`\`
`
const FILES = {
  'hub/docs/adr/1 a.md': '',
  'shop/api/pets.openapi.yaml': petsApi(),
  'shop/pets.test.ts': '',
  'web/lib/pets.openapi.yaml': petsApi(),
}
const imported = (page) => {
  const directory = join(scratch({ ...FILES, 'hub/docs/page.md': page }), 'hub')
  return { directory, ...importPage('docs/page.md', { directory }) }
}

it('reads rows as people write them, and finds their files', async () => {
  const { registry, directory } = imported(PAGE)
  expect(registry).toEqual({
    title: 'Shop contracts',
    layers: { shop: '../shop', web: '../web', depot: '../depot' },
    contracts: [
      {
        id: 'pets-api',
        title: 'Pets API',
        spec: 'shop/api/pets.openapi.yaml',
        producer: 'shop',
        consumers: [
          { name: 'web', copy: 'web/lib/pets.openapi.yaml', notes: 'copy; client → cache' },
          { name: 'shop', notes: 'worker' },
        ],
        status: 'shipped',
        adr: ['docs/adr/1 a.md', 'ADR-2'],
        test: [{ run: 'npm test' }, { file: 'shop/pets.test.ts' }],
        notes: 'pets.openapi.yaml, /v1\nProducer: gateway, v2\nChat: #pets\nStatus: since May',
      },
      {
        id: 'stock',
        title: 'Stock',
        spec: 'depot/specs/stock.asyncapi.yaml',
        producer: 'depot',
        consumers: ['shop', 'the tills'],
        status: 'drafted',
        test: { todo: 'to wire' },
        notes: 'Producer: specs/',
      },
    ],
    upstream: [{ id: 'maps-a-b', title: 'Maps a|b', producer: 'Atlas', consumers: ['web'], notes: 'Producer: SaaS' }],
    backlog: [
      {
        id: 'W-1',
        title: 'Tokens',
        spec: 'web/tokens.json',
        producer: 'web',
        consumers: ['app', 'site'],
        type: 'JSON',
        horizon: 'near',
        group: 'Web',
        notes: 'Colours | sizes',
      },
    ],
    waiting: [{ who: 'web', on: 'depot', notes: 'web ← depot (stock): needs the event names.' }],
  })
  expect(errors(await check(directory))).toEqual([])
})

it('lists what it could not read, at its line', () => {
  expect(imported(PAGE).diagnostics.map(({ line, message }) => `${line} ${message}`)).toEqual([
    `3 The column "Chat" is kept in each row's notes.`,
    '6 stock: stock.asyncapi.yaml was not found, and is entered as depot/specs/stock.asyncapi.yaml.',
    '12 maps-a-b: it names no spec file.',
    '22 This row has 7 cells for 6 columns, and is left out.',
    '24 The table of "Team, Room" does not list contracts, and is left out.',
    '32 "All is well elsewhere." does not say who waits on whom, and is left out.',
    '34 The prose under "Who is waiting" is not imported.',
  ])
})

describe('a row', () => {
  const rowOf = (cells, rest = '') => {
    const [heads, texts] = [Object.keys(cells), Object.values(cells)]
    const table = [
      ['Contract', 'Producer', ...heads],
      ['-', '-', ...heads.map(() => '-')],
      ['Pets', 'hub', ...texts],
    ]
    const { registry } = imported(`${table.map((row) => `| ${row.join(' | ')} |`).join('\n')}\n\n${rest}`)
    return registry.contracts[0] ?? registry.backlog[0]
  }
  const API = '../../shop/api/pets.openapi.yaml'

  it.each([
    [{ Spec: '[the spec][pets]' }, { spec: '../shop/api/pets.openapi.yaml' }],
    [
      { Spec: `[spec](${API}?raw=1#/paths)` },
      { spec: '../shop/api/pets.openapi.yaml', notes: expect.stringContaining('#/paths') },
    ],
    [{ Spec: '[spec](https://example.com/a.json)' }, { notes: expect.stringContaining('https://example.com/a.json') }],
    [{ Chat: '[room](https://example.com/room)' }, { notes: 'Chat: room\nroom: https://example.com/room' }],
    [{ ADR: '[why](adr/1%20a.md?plain=1#costs)' }, { adr: 'docs/adr/1 a.md#costs' }],
    [{ Test: '[its test](../../shop/pets.test.ts)' }, { test: { file: '../shop/pets.test.ts' } }],
    [{ Test: '`./check.sh --all`, `pytest`' }, { test: [{ run: './check.sh --all' }, { run: 'pytest' }] }],
    [{ Consumers: 'web, ios and tv / watch & car' }, { consumers: ['web', 'ios', 'tv', 'watch', 'car'] }],
    [{ Consumers: 'Sales and Support' }, { consumers: ['Sales and Support'] }],
    [{ Consumers: '~~fax~~, web' }, { consumers: ['web'], notes: 'Struck out under Consumers: fax' }],
    [{ Status: '~~draft~~ shipped' }, { status: 'shipped' }],
    [
      { Notes: 'Opens with `<!--`', Status: 'shipped' },
      { status: 'shipped', notes: 'Opens with <!--' },
    ],
    [
      { Horizon: 'near', Status: '✅ done' },
      { horizon: '✅ done', notes: 'Horizon: near' },
    ],
  ])('with %j', (cells, expected) => {
    expect(rowOf(cells, `[pets]: ${API} "Pets"`)).toMatchObject(expected)
  })
})

it('takes a heading for the title only where all else stands under it, and passes over front matter', () => {
  const table = '| Contract | Producer |\n|-|-|\n| Maps | Atlas |\n'
  expect(imported(`---\nlayout: wide\n---\n${PAGE}`).yaml).toBe(imported(PAGE).yaml)
  expect(imported(`## Ours\n${table}\n## Vendors\n### Travel\n${table}`).registry.upstream).toHaveLength(1)
})

it('says which tables and rows it leaves out or renames', () => {
  const page = `Some prose.

<table><tr><td>Pets</td></tr></table>

> | Contract | Producer |
> |---|---|

| ID | Contract | Horizon |
|-|-|-|
| A | One | near |
| A | Two | near |
| B | ~~Three~~ | near |`
  expect(
    imported(page)
      .diagnostics.slice(1)
      .map(({ line, message }) => `${line} ${message}`),
  ).toEqual([
    '3 This table is written in HTML, and is left out.',
    '5 This table is inside a quote, and is left out.',
    '11 A-2: an earlier row is called A too.',
    '12 This row is struck out, and is left out.',
  ])
})

it('finds a file among very many of its name', () => {
  const services = Array.from({ length: 120 }, (_, index) => `s${index}/api.yaml`)
  const directory = scratch({
    ...Object.fromEntries(services.map((path) => [`apis/${path}`, ''])),
    'page.md': `| Contract | Spec |\n|-|-|\n${services.map((path) => `| It | ${path} |`).join('\n')}`,
  })
  const { contracts } = importPage('page.md', { directory }).registry
  expect(contracts.map(({ spec }) => spec)).toEqual(services.map((path) => `apis/${path}`))
})

it('reads the page as Windows saves it', () => {
  expect(imported(Buffer.from(`\uFEFF${PAGE.replaceAll('\n', '\r\n')}`, 'utf16le')).yaml).toBe(imported(PAGE).yaml)
})

it('overwrites no registry unless forced, and refuses a page without contracts', () => {
  const { directory } = imported(PAGE)
  expect(() => importPage('docs/page.md', { directory })).toThrow(/already there/)
  expect(importPage('docs/page.md', { directory, force: true }).ok).toBe(true)
  expect(() => imported('# Notes\n\nNothing here.')).toThrow(/no table of contracts/)
})

const data = outsideData('contracts')

describe.skipIf(data.missing)('real contracts', () => {
  const copyOf = (name) => {
    const directory = join(scratch(), name)
    cpSync(join(data.path, name), directory, { recursive: true })
    return directory
  }
  const states = ({ contracts }) => contracts.flatMap(({ specs }) => specs).filter(({ state }) => state !== 'absent')

  it("imports AgentArmy's page, and checks every contract beside it", async () => {
    const directory = copyOf('agentarmy')
    importPage('docs/contracts.md', { directory })
    expect(loadRegistry(directory).contracts.map(({ origin }) => origin)).toEqual([
      ...Array(11).fill('own'),
      'upstream',
    ])
    const unregistered = (await check(directory)).diagnostics.filter(({ code }) => code === 'contracts/unregistered')
    expect(unregistered).toHaveLength(7)
    await initRegistry(directory)
    const report = await check(directory)
    expect(errors(report)).toEqual([])
    expect(states(report).map(({ state }) => state)).toEqual(Array(9).fill('ok'))
  })

  it("registers and checks AsyncAPI's example, which spans files", async () => {
    const directory = copyOf('asyncapi')
    await initRegistry(directory)
    const report = await check(directory)
    expect(errors(report)).toEqual([])
    expect(states(report).map(({ kind }) => kind)).toEqual(['asyncapi', 'asyncapi'])
  })
})
