import fc from 'fast-check'
import { parse as parseToml } from 'smol-toml'
import { expect, it } from 'vitest'
import { parse, stringify } from 'yaml'
import { editAgentfile } from './definition/edit.js'
import { Findings } from './finding.js'
import { parseAgentfile } from './index.js'
import { substitute } from './library/params.js'
import { parseRulebook } from './library/rulebook.js'
import { markdownParts } from './render/front-matter.js'
import { claudeHook, withoutHook } from './settings/hooks.js'
import { mcpServer } from './settings/mcp.js'
import { CODEX_HOOKS_FEATURE } from './settings/toml.js'

const holds = (property, numRuns = 150) => fc.assert(property, { seed: 1, numRuns })
const textOf = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 8 })
const newline = fc.constantFrom('\n', '\r\n')
const awkward = textOf('a', '1', 'no', ' ', ': ', '#', '"', "'", '\\', '\n', '---', '- ', '*', '$&', '{', ']', ',', 'é')

it('edits an Agentfile in any layout, and keeps its comments', () => {
  const layout = fc.record({
    collectionStyle: fc.constantFrom('block', 'flow'),
    indent: fc.integer({ min: 2, max: 4 }),
    indentSeq: fc.boolean(),
    lineWidth: fc.constantFrom(0, 30),
  })
  const property = fc.property(
    layout,
    newline,
    fc.integer({ min: 1, max: 3 }),
    fc.nat(),
    (style, ending, count, pick) => {
      const fragments = Array.from({ length: count }, (_, n) => ({ id: `f${n}`, version: 1 }))
      const start = { version: 1, project: { name: 'x' }, tools: ['codex'], fragments }
      const text = `# Top\n${stringify(start, style)}# End\n`.replaceAll('\n', ending)
      const [at, added] = [pick % count, { id: 'no', version: 2 }]
      const expected = { ...start, fragments: fragments.toSpliced(at, 1, added, { id: `f${at}`, version: 10 }) }
      const edits = [
        { kind: 'set', at: ['fragments', at, 'version'], value: 10 },
        { kind: 'insert', list: ['fragments'], before: at, entries: [added] },
      ]
      const edited = editAgentfile(text, edits, expected, 'Agentfile')
      expect([parseAgentfile(edited), edited.match(/# \w+/g)]).toEqual([expected, ['# Top', '# End']])
    },
  )
  holds(property, 60)
})

it('keeps a param a value in YAML and in front matter, whatever it holds', () => {
  const source = 'alone: {{ params.p }}\nquoted: "<{{params.p}}>"\nlist: [x {{ params.p }} y] # {{ params.p }}\n'
  const property = fc.property(awkward, fc.constantFrom('---', '--- '), (p, fence) => {
    const fields = { alone: p, quoted: `<${p}>`, list: [`x ${p} y`] }
    expect(parse(substitute(source, { p }, 'yaml', 'a.yaml'))).toEqual(fields)
    const markdown = substitute(`${fence}\n${source}${fence}\nBody`, { p }, 'markdown', 'a.md')
    expect(markdownParts(markdown)).toEqual({ fields, body: 'Body' })
  })
  holds(property)
})

it('finds each rule of a rulebook, and none inside a fence', () => {
  const rule = (id) => `## ${id}\n- trigger: \`file_exists: a\`\n- suggest: fragments/${id}\n- reason: Why.`
  const prose = [
    'Text',
    '## Notes',
    '```a``` is code',
    `\`\`\`md\n${rule('no')}\n\`\`\``,
    `~~~~\n~~~\n${rule('no')}\n~~~~`,
  ]
  const blocks = fc.array(
    fc.constantFrom(rule('one'), rule('two'), ...prose, `\`\`\`\n\`\`\`md\n${rule('no')}\n\`\`\``),
  )
  const property = fc.property(blocks, (parts) => {
    const rules = parseRulebook(parts.join('\n\n'), 'rulebook.md', new Findings())
    expect(rules.map(({ id }) => id)).toEqual(parts.flatMap((part) => /^## (one|two)/.exec(part)?.[1] ?? []))
  })
  holds(property)
})

it("adds to Codex's settings, and changes nothing else that they say", () => {
  const parts = [
    'model = "a" # [features]',
    'note = """\n[features]\n"""',
    '[features]\nx = 1',
    '[mcp_servers.mine]\ncommand = "b"',
  ]
  const property = fc.property(fc.subarray(parts), newline, awkward, (chosen, ending, arg) => {
    const text = chosen.join('\n').replaceAll('\n', ending)
    const server = mcpServer({ name: 'tap', command: 'tap', args: [arg] }, 'codex', '.')
    const before = parseToml(text)
    const edited = server.addTo(CODEX_HOOKS_FEATURE.addTo(text))
    expect(parseToml(edited)).toEqual({
      ...before,
      features: { ...before.features, hooks: true },
      mcp_servers: { ...before.mcp_servers, tap: { command: 'tap', args: [arg] } },
    })
    expect(server.stateIn(server.removeFrom(edited))).toBe('absent')
  })
  holds(property)
})

it("takes out of a tool's settings exactly the hooks that were added", () => {
  const hook = fc.tuple(fc.constantFrom('Stop', 'PreToolUse'), fc.constantFrom(undefined, 'Edit'))
  const script = fc.constantFrom('a.sh', 'a b.sh', "it's.sh").map((name) => `.claude/hooks/${name}`)
  const property = fc.property(
    fc.array(hook, { minLength: 1, maxLength: 3 }),
    fc.array(hook, { maxLength: 3 }),
    script,
    (mine, ours, path) => {
      const add = (text, file, hooks) =>
        hooks.reduce((it, [event, matcher]) => claudeHook(file, event, matcher).addTo(it), text)
      const before = add('', `${path}.old`, mine)
      expect(JSON.parse(withoutHook(add(before, path, ours), 'settings.json', path))).toEqual(JSON.parse(before))
    },
  )
  holds(property)
})
