import MarkdownIt from 'markdown-it'
import { expect, it } from 'vitest'
import { scratch, writeFiles } from '../../../test/support/scratch.js'
import { importPage, loadRegistry, renderRegistry } from '../index.js'
import { petsApi, registryOf, textOf } from '../registry/registry.fixture.js'

const render = (root, options = {}) => renderRegistry(loadRegistry(root), options)

it('writes a graph and tables that can be imported again', async () => {
  const rest = {
    upstream: [{ id: 'maps', producer: 'Atlas', consumers: ['web'], status: 'proposed' }],
    backlog: [{ id: 'W-1', title: 'Tokens', producer: 'web', consumers: ['app'], horizon: 'near' }],
  }
  const root = scratch({
    'contracts.yaml': registryOf({ consumers: ['web'], status: 'shipped', test: 'npm test' }, rest),
    'api.yaml': petsApi(),
  })
  const { markdown } = await render(root, { out: 'docs/contracts.md' })
  expect(markdown).toContain(`flowchart LR
  n0["shop"]
  n1{{"Atlas"}}
  n2["web"]
  n0 -->|"pets"| n2
  n1 -.->|"maps"| n2`)
  expect(markdown).toContain('| **pets** | [`api.yaml`](../api.yaml) | shop | web | shipped | ADR-1 | `npm test` |')
  expect(importPage('docs/contracts.md', { directory: root, dryRun: true }).registry).toMatchObject({
    contracts: [{ id: 'pets', spec: 'api.yaml', producer: 'shop', consumers: ['web'], test: { run: 'npm test' } }],
    ...rest,
  })
})

it("keeps the registry's text as text", async () => {
  const text = '<img src=x> | [a](b) `c` ```\n# d "] --> e <!-- slotwise contracts: end -->'
  const fields = {
    title: text,
    producer: text,
    consumers: [text],
    status: text,
    notes: text,
    adr: 'javascript:alert(1)',
  }
  const { markdown } = await render(scratch({ 'contracts.yaml': registryOf({ ...fields, test: 'a \\| <b> | `c`' }) }))
  const html = new MarkdownIt({ html: true }).render(markdown)
  expect(html).not.toMatch(/<img|<a |<b>/)
  expect(html.match(/<td>/g)).toHaveLength(8)
  expect(markdown.match(/n\d\["[^"<>]*"\]\n/g)).toHaveLength(1)
})

it('changes only its own part of a page, and tells when that is stale', async () => {
  const page = 'Ours\r\n<!-- slotwise contracts: start -->\r\n<!-- slotwise contracts: end -->\r\nOurs too\r\n'
  const root = scratch({ 'contracts.yaml': registryOf(), 'page.md': page, 'other.md': 'Kept by hand' })
  const status = async (options) => (await render(root, { out: 'page.md', ...options })).status
  expect([await status({ check: true }), await status(), await status({ check: true })]).toEqual([
    'stale',
    'written',
    'unchanged',
  ])
  expect(textOf(root, 'page.md')).toMatch(/^Ours\r\n.*\*\*pets\*\*.*-->\r\nOurs too\r\n$/s)
  writeFiles(root, { 'contracts.yaml': registryOf({ status: 'retired' }) })
  expect(await status({ check: true })).toBe('stale')
  await expect(status({ out: 'other.md' })).rejects.toThrow(/not written by Slotwise/)
})

it('keeps prose that names its markers', async () => {
  const [start, end] = ['start', 'end'].map((name) => `<!-- slotwise contracts: ${name} -->`)
  const [before, after] = [`Edit nothing after \`${start}\`.\n\nOurs.\n`, `\nOurs too, below \`${end}\`.\n`]
  const root = scratch({
    'contracts.yaml': registryOf({ notes: `$& ${end}` }),
    'page.md': before + start + end + after,
  })
  const { markdown } = await render(root, { out: 'page.md' })
  expect([markdown.startsWith(before + start), markdown.endsWith(`\n${end}${after}`)]).toEqual([true, true])
  expect((await render(root, { out: 'page.md' })).status).toBe('unchanged')
})

it('is the same whether or not a submodule is checked out', async () => {
  const registry = { 'contracts.yaml': registryOf({ spec: 'shop/api.yaml' }, { layers: { shop: 'shop' } }) }
  const [without, withIt] = [scratch(registry), scratch({ ...registry, 'shop/api.yaml': petsApi() })]
  expect((await render(without)).markdown).toBe((await render(withIt)).markdown)
})
