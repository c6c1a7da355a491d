import { readdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { outsideData } from '../../../test/support/outside-data.js'
import { A2A_EXTENSION_URI } from '../../agents/index.js'
import { found, indexOf, subagent } from '../discovery.fixture.js'
import { CapabilityIndex } from '../index.js'

const only = async (text, name = 'a.md') => {
  const { index } = await indexOf({ [`agents/${name}`]: text })
  return { ...index.agents[0], all: index.agents, diagnostics: index.diagnostics }
}

describe('front matter', () => {
  const clean = subagent('café', 'Brews coffee', 'Grinds beans.')

  it.each([
    ['CRLF', clean.replaceAll('\n', '\r\n')],
    ['a byte-order mark', `\uFEFF${clean}`],
    ['UTF-16', Buffer.from(`\uFEFF${clean}`, 'utf16le')],
    ['Windows-1252', Buffer.from(clean, 'latin1')],
    ['leading empty lines', `\n\n${clean}`],
    ['spaces after the fences', clean.replaceAll('---', '---  ')],
    ['a bare star', clean.replace('name', 'tools: *\nname')],
    ['a comment', clean.replace('coffee', 'coffee # for now')],
    ['a folded description', clean.replace('Brews coffee', '>\n  Brews\n  coffee')],
    ['capital keys', clean.replace('name:', 'Name:').replace('description', 'Description')],
    ['an alias', clean.replace('description: Brews coffee', 'x: &text Brews coffee\ndescription: *text')],
    ['indented keys', clean.replace('name', '  name').replace('description', '  description')],
  ])('reads a file with %s as the clean one', async (_, text) => {
    expect(await only(text)).toMatchObject({ agent_name: 'café', description: 'Brews coffee', diagnostics: [] })
  })

  it.each([
    'Use when: it rains',
    'Brews blend #12 fast',
    '[beta] Brews tea',
    '"Quoted" and then not',
    '@mentions people',
    'Brews tea:',
  ])('keeps all of the unquoted description %s, and warns at its line', async (description) => {
    const agent = await only(subagent('a', description))
    expect(agent.description).toBe(description)
    expect(agent.diagnostics).toMatchObject([{ severity: 'warning', line: 3, hint: expect.stringContaining('quotes') }])
  })

  it.each([
    'Brews tea. Examples:\\n<example>Context: dawn\\nuser: "I am thirsty"\\nassistant: "Here"</example>',
    'Brews tea. Examples:\n<example>\nContext: dawn\nuser: "I am thirsty"\nassistant: "Here"\n</example>\nmodel: x',
  ])('takes the requests out of a description', async (description) => {
    expect(await only(subagent('a', description))).toMatchObject({
      description: 'Brews tea.',
      examples: ['I am thirsty'],
    })
  })

  it('names an agent after its file, and a skill after its folder', async () => {
    expect((await only('---\ndescription: x\n---', 'tea.md')).agent_name).toBe('tea')
    expect(await only('---\ndescription: x\n---', 'brew/SKILL.md')).toMatchObject({ agent_name: 'brew', kind: 'skill' })
  })

  it("searches a skill's when_to_use", async () => {
    const { index } = await indexOf({
      'agents/tea/SKILL.md': subagent('tea', 'Brews\nwhen_to_use: For thirsty guests'),
    })
    expect(await found(index, 'thirsty guests')).toEqual(['tea'])
  })

  it('loads a file whose front matter never ends', async () => {
    const agent = await only('---\nname: a\ndescription: Brews tea\n\nBody')
    expect(agent).toMatchObject({ description: 'Brews tea', diagnostics: [{ line: 1 }] })
  })
})

describe('documents', () => {
  it('reads a metric that is written as text, and names one that is no number', async () => {
    const { index } = await indexOf({
      'agents/a.yaml': 'agent_name: a\ndescription: A\nquality_metrics: { x: "0.5", y: high }',
    })
    expect(index.agents[0].quality_metrics).toEqual({ x: 0.5 })
    expect(index.diagnostics).toMatchObject([{ code: 'discovery/metric', line: 3 }])
  })

  it('reads a capability manifest, and prefers what it declares', async () => {
    const { index } = await indexOf({
      'agents/a.yaml': `agent_name: planner
description: Thinks about security
capabilities:
  domains: [Architecture]
  operations: [{ name: design, description: Lays out a system, synonyms: [blueprint], examples: [sketch my shop] }]
  inputs: [{ type: PRD }]
  outputs: [{ type: SystemDesign }]`,
    })
    expect(index.agents[0]).toMatchObject({ domains: ['architecture'], inferred: [] })
    for (const query of [
      'sketch a shop',
      { operation: 'blueprint' },
      { input_type: 'prd', output_type: 'SystemDesign' },
    ])
      expect(await found(index, query)).toEqual(['planner'])
    expect(await found(index, { operation: 'design', output_type: 'PRD' })).toEqual([])
  })

  it('keeps tools of one name apart, and finds them by their parameters', async () => {
    const tool = (property) => ({
      name: 'search',
      description: 'Looks up',
      inputSchema: { properties: { [property]: {} } },
    })
    const { index } = await indexOf({
      'agents/a.json': JSON.stringify({ result: { tools: [tool('isbn'), { description: 'nameless' }] } }),
      'agents/b.json': JSON.stringify([{ server: 'maps', tools: [tool('postcode'), tool('latitude')] }]),
    })
    expect(index.agents.map(({ agent_name }) => agent_name)).toEqual(['search', 'search', 'search'])
    expect(await found(index, 'postcode')).toEqual(['search@maps'])
    expect(await found(index, 'latitude')).toEqual(['search@maps#2'])
    expect(index.diagnostics.filter(({ code }) => code === 'discovery/skipped')).toHaveLength(1)
    await expect(index.recordOutcome({ agent: 'search', success: true })).rejects.toThrow('search@maps')
  })

  it('says that a list of tools is only its first page', async () => {
    const page = { result: { tools: [{ name: 'dig', description: 'Digs' }], nextCursor: 'abc' } }
    expect(await only(JSON.stringify(page), 'a.json')).toMatchObject({
      agent_name: 'dig',
      diagnostics: [{ severity: 'warning', message: expect.stringContaining('one page') }],
    })
  })

  it("reads an A2A card's modes, and the slots of our extension", async () => {
    const typed = { protocol: 1, id: 'geo', inputs: [{ name: 'at', types: ['geo/postcode'] }] }
    const { index } = await indexOf({
      'agents/card.json': JSON.stringify({
        name: 'Office',
        defaultInputModes: ['text/plain'],
        capabilities: { extensions: [{ uri: A2A_EXTENSION_URI, params: { skills: { geo: typed } } }] },
        skills: [
          { id: 'ocr', name: 'OCR', description: 'Reads scans', inputModes: ['image/*'], examples: ['digitise it'] },
          { id: 'chat', description: 'Talks' },
          { id: 'geo', description: 'Locates' },
        ],
      }),
    })
    expect(await found(index, { query: 'digitise', input_type: 'image/jpeg' })).toEqual(['ocr'])
    expect(await found(index, { input_type: 'document/markdown' })).toEqual(['chat'])
    expect(await found(index, { input_type: 'geo/postcode' })).toEqual(['geo'])
  })

  it('says so of everything that it leaves out, and reads the rest once', async () => {
    const { root, open } = await indexOf({
      'agents/good.md': subagent('good', 'Works'),
      'agents/broken.json': '{"tools": [',
      'agents/other.yaml': 'port: 80',
      'agents/empty.md': '',
      'agents/binary.md': Buffer.from([1, 0, 0, 0, 2, 0, 0, 0, 3]),
      'agents/README.md': '# About',
      'agents/notes.txt': 'x',
      'agents/pdf/SKILL.md': subagent('pdf', 'Fills forms'),
      'agents/pdf/reference/forms.md': '# Forms',
    })
    symlinkSync(join(root, 'agents'), join(root, 'agents/loop'))
    symlinkSync(join(root, 'gone'), join(root, 'agents/dangling.md'))
    const index = await open({ sources: ['agents', 'agents/good.md', 'absent'].map((name) => join(root, name)) })
    expect(index.agents.map(({ id }) => id)).toEqual(['good', 'pdf'])
    const said = JSON.stringify(index.diagnostics)
    for (const name of [
      'broken.json',
      'other.yaml',
      'empty.md',
      'binary.md',
      'README',
      'notes.txt',
      'forms.md',
      'dangling',
      'absent',
    ])
      expect(said).toContain(name)
  })

  it('infers domains and operations where none are declared', async () => {
    const agent = await only(subagent('a', 'Audits and inspects code for vulnerabilities in documents'))
    expect(agent).toMatchObject({ domains: ['security'], inferred: ['domains', 'operations'] })
    expect(agent.operations.map(({ name }) => name)).toEqual(['audit', 'review'])
  })
})

const real = outsideData('discovery')

describe.skipIf(real.missing)('files as people wrote them', () => {
  it('indexes or reports each one, under distinct ids', async () => {
    const folder = join(real.path, 'manifests')
    const { agents, diagnostics } = await CapabilityIndex.build({ sources: [folder] })
    const files = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.md'))
    const left = files.filter((file) => !agents.some(({ manifest_path }) => manifest_path.endsWith(file)))
    expect(left).toEqual([expect.stringContaining('README.md')])
    expect(diagnostics.some(({ file }) => file.endsWith(left[0]))).toBe(true)
    expect(new Set(agents.map(({ id }) => id)).size).toBe(files.length - 1)
    expect(agents.filter(({ description }) => description.length < 10 || description.includes('<example>'))).toEqual([])
  })

  it('finds MCP tools in Chinese', async () => {
    const index = await CapabilityIndex.build({ sources: [join(real.path, 'mcp')] })
    expect(await found(index, { query: '帮我用必应搜索一个关键词', top_k: 1 })).toEqual(['bing_search'])
  })
})
