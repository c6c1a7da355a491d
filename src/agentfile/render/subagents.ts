import { stringify as formatToml } from 'smol-toml'
import { isJsonObject, type JsonObject } from '../../base/index.js'
import { TOOLS, type Tool } from '../definition/schema.js'
import type { Canvas } from './canvas.js'
import { formatMarkdown } from './front-matter.js'
import { SUBAGENT_FOLDERS } from './layout.js'
import type { Subagent } from './pieces.js'
import { oneLine } from './prose.js'

/** Fields whose values only Claude Code understands. */
const CLAUDE_CODE_FIELDS = ['tools', 'disallowedTools', 'model', 'permissionMode', 'hooks', 'mcpServers', 'skills']

/** Front matter is shared by the tools, except for a map under a tool's name, which only that tool gets. */
export function renderSubagent({ name, fields, prompt }: Subagent, tool: Tool, canvas: Canvas): void {
  const { name: _, description: written, ...rest } = fields
  const description = typeof written === 'string' && written.trim() ? oneLine(written) : `The ${name} agent.`
  const section = fields[tool]
  const own = isJsonObject(section) ? section : {}
  const shared = Object.entries(rest).filter(([key]) => !TOOLS.some((other) => other === key))
  // Codex reads the file as its own configuration, where a key that it does not know is an error.
  const isCarried = (key: string): boolean =>
    tool === 'claude-code' || (tool === 'cursor' && !CLAUDE_CODE_FIELDS.includes(key))
  const lost = shared.map(([key]) => key).filter((key) => !isCarried(key) && !Object.hasOwn(own, key))
  canvas.lose(`the subagent "${name}"`, lost, tool === 'codex' ? 'Codex' : 'Cursor')

  const kept: JsonObject = {
    name,
    description,
    ...Object.fromEntries(shared.filter(([key]) => isCarried(key))),
    ...own,
  }
  const path = `${SUBAGENT_FOLDERS[tool]}/${name}`
  if (tool === 'codex') canvas.file(`${path}.toml`, codexAgent(kept, prompt))
  else canvas.file(`${path}.md`, formatMarkdown({ fields: kept, body: prompt }))
}

/** The prompt keeps its lines, so that a change to it reads well in a diff. */
function codexAgent(fields: JsonObject, prompt: string): string {
  const lines = prompt.split('\n').map((line) => JSON.stringify(line).slice(1, -1).replaceAll('\x7f', '\\u007f'))
  const { name, description, developer_instructions: _, ...settings } = fields
  const rest = Object.keys(settings).length > 0 ? formatToml(settings) : ''
  return `${formatToml({ name, description })}developer_instructions = """\n${lines.join('\n')}\n"""\n${rest}`
}
