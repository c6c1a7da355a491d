import { basename, dirname } from 'node:path'
import {
  infoDiagnostic,
  normalizeNewlines,
  readFrontMatter,
  readText,
  SlotwiseError,
  warningDiagnostic,
} from '../../../base/index.js'
import type { Gathering } from './draft.js'

/** What Claude Code's short names stand for. With `inherit`, or no model, an agent gets Sonnet. */
const MODELS = new Map([
  ['haiku', 'claude-haiku-5-5'],
  ['sonnet', 'claude-sonnet-5-5'],
  ['inherit', 'claude-sonnet-5-5'],
  ['opus', 'claude-opus-5-5'],
])
const CARRIED = new Set(['name', 'description', 'model'])

/** A Claude Code subagent: Markdown whose body is a system prompt. */
export function fromSubagent(gathering: Gathering, path: string, file: string): void {
  const text = normalizeNewlines(readText(path))
  const { fields, body, diagnostics: findings } = readFrontMatter(text, file, 'import/front-matter')
  if (!fields) throw new SlotwiseError('import/not-an-agent', 'It has no front matter, so it is not a subagent.')
  const warn = (code: string, key: string, message: string, hint?: string): unknown => {
    const line = text.split('\n').findIndex((each) => each.startsWith(`${key}:`)) + 1 || 1
    return findings.push(warningDiagnostic(code, message, { file, line, hint }))
  }
  const textOf = (key: string): string | undefined =>
    ['string', 'number'].includes(typeof fields[key]) ? String(fields[key]).trim() || undefined : undefined
  const stem = basename(path).replace(/\.\w+$/, '')
  const name = textOf('name') ?? (/^skill$/i.test(stem) ? basename(dirname(path)) : stem)

  gathering.add(
    name,
    '',
    (id) => {
      if (!body.trim()) throw new SlotwiseError('import/not-an-agent', 'It has no prompt below its front matter.')
      if (!textOf('description'))
        warn(
          'import/no-description',
          'description',
          `${id} has no description.`,
          'Add one, or discovery cannot find it.',
        )
      const dropped = Object.keys(fields).filter((key) => !CARRIED.has(key))
      const hint = dropped.includes('tools')
        ? "Claude Code's own tools do not exist here. List agents under llm.tools."
        : undefined
      if (dropped[0]) warn('import/dropped', dropped[0], `${id} is imported without: ${dropped.join(', ')}.`, hint)
      const stated = textOf('model') ?? 'inherit'
      const known = MODELS.get(stated.toLowerCase()) ?? (stated.startsWith('claude-') ? stated : undefined)
      if (!known && !gathering.options.model)
        warn(
          'import/model',
          'model',
          `The model "${stated}" is not known, so ${id} gets Sonnet.`,
          'Choose one with --model.',
        )
      gathering.diagnostics.push(...findings)
      const model = gathering.options.model ?? announced(`anthropic/${known ?? MODELS.get('sonnet')}`, gathering)
      const config = {
        name,
        description: textOf('description'),
        kind: 'llm',
        inputs: [{ name: 'task', types: ['document/text', 'document/markdown'], convert: false }],
        outputs: [{ name: 'result', type: 'document/markdown' }],
        // Not `.md`: its links are examples, or lead into the project that it was written for.
        resources: [{ uri: 'system.txt', resourceType: 'vat:prompt/system' }],
        llm: { model, prompt: '{{task}}' },
      }
      return { config, files: { 'system.txt': `${body.trim()}\n` } }
    },
    file,
  )
}

/** A model that the import chose costs money, so it is told, once. */
function announced(model: string, { diagnostics }: Gathering): string {
  const message = `The model ${model} was chosen, which needs ANTHROPIC_API_KEY.`
  if (!diagnostics.some((found) => found.message === message))
    diagnostics.push(infoDiagnostic('import/model', message, { hint: '--model sets another.' }))
  return model
}
