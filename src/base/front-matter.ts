import { type Diagnostic, warningDiagnostic } from './diagnostic.js'
import { SlotwiseError } from './error.js'
import { isJsonObject, type Json, type JsonObject, setOwn } from './json.js'
import { parseYaml } from './parse-yaml.js'

interface FrontMatter {
  /** Undefined where the file has none. */
  fields: JsonObject | undefined
  body: string
  diagnostics: Diagnostic[]
}

interface Block {
  key: string
  line: number
  lines: string[]
}

const KEY = /^([A-Za-z_][\w-]*)[ \t]*:(?:[ \t]|$)/
const TEXT_KEYS = new Set(['name', 'description'])
/** A description that runs over several lines often holds a dialogue, whose speakers are no keys. */
const SPEAKER = /^(user|assistant):/i
/** A key that we read may lack its space, as in `name:reviewer`. */
const TIGHT_KEY = /^(name|description):/i

/** Reads each field on its own, so that one which is not valid YAML costs a warning, and never the whole agent. */
export function readFrontMatter(text: string, file: string, code: string): FrontMatter {
  const lines = text.split('\n')
  const open = lines.findIndex((line) => line.trim() !== '')
  if (!/^\s*---\s*$/.test(lines[open] ?? '')) return { fields: undefined, body: text, diagnostics: [] }

  const diagnostics: Diagnostic[] = []
  const warn = (line: number, message: string, hint: string): void => {
    diagnostics.push(warningDiagnostic(code, message, { file, line, hint }))
  }
  let close = lines.findIndex((line, index) => index > open && /^(---|\.\.\.)\s*$/.test(line))
  if (close < 0) {
    const blank = lines.findIndex((line, index) => index > open && line.trim() === '')
    close = blank < 0 ? lines.length : blank
    warn(open + 1, 'The front matter never ends, so it was read up to the first empty line.', 'End it with "---".')
  }

  const header = lines.slice(open + 1, close)
  const body = lines.slice(close + 1).join('\n')
  const blocks = blocksOf(header, open + 2)
  if (blocks.length === 0) {
    const whole = tryYaml(header.join('\n'))
    return { fields: isJsonObject(whole) ? whole : {}, body, diagnostics }
  }
  const fields: JsonObject = {}
  // Only the whole can resolve an alias from one field to another.
  const whole = header.some((line) => /:\s+&\w/.test(line)) ? tryYaml(header.join('\n')) : undefined
  for (const block of blocks) {
    const { key, line } = block
    const parsed = isJsonObject(whole) ? whole : tryYaml(block.lines.join('\n'))
    const value = isJsonObject(parsed) && (whole || Object.keys(parsed).length === 1) ? parsed[key] : undefined
    const written = writtenText(block)
    const name = TEXT_KEYS.has(key.toLowerCase()) ? key.toLowerCase() : key
    const fault = faultOf(name, value, written)
    if (fault) warn(line, `"${key}" ${fault}, so it was read as plain text.`, hintFor(key))
    if (Object.hasOwn(fields, name)) warn(line, `"${key}" appears twice, and the last was used.`, 'Remove one.')
    // A name is one line, whatever stray text follows it.
    const text = unquoted(name === 'name' ? written.replace(/\n.*/s, '') : written)
    setOwn(fields, name, fault || value === undefined ? text : value)
  }
  return { fields, body, diagnostics }
}

function blocksOf(lines: readonly string[], firstLine: number): Block[] {
  const blocks: Block[] = []
  let isInExample = false
  const lastClose = lines.findLastIndex((line) => line.includes('</example>'))
  for (const [index, line] of lines.entries()) {
    // Lines such as `user: …` inside an example are the description's, though they look like keys.
    const isSpoken = blocks.at(-1)?.key === 'description' && SPEAKER.test(line)
    const key =
      isSpoken || (isInExample && index <= lastClose) ? undefined : (KEY.exec(line) ?? TIGHT_KEY.exec(line))?.[1]
    if (key) blocks.push({ key, line: firstLine + index, lines: [line] })
    else blocks.at(-1)?.lines.push(line)
    if (/<\/?example>/.test(line)) isInExample = line.lastIndexOf('<example>') > line.lastIndexOf('</example>')
  }
  return blocks
}

function faultOf(key: string, value: Json | undefined, written: string): string | undefined {
  if (value === undefined) return written === '*' ? undefined : 'is not valid YAML'
  if (!TEXT_KEYS.has(key) || /^["'|>]/.test(written)) return undefined
  if (typeof value === 'object' && value !== null) return 'reads as a list or a map in YAML'
  return /^[^#\n]+ #[^\s#]/.test(written) ? 'holds " #", where YAML would cut it short' : undefined
}

const hintFor = (key: string): string => `Put the value in double quotes, or write "${key}: >-" and indent it below.`

function writtenText({ lines }: Block): string {
  const text = lines.map((line) => line.trim()).join('\n')
  return text.slice(text.indexOf(':') + 1).trim()
}

function unquoted(text: string): string {
  return text.replace(/^[|>][+-]?\n/, '').replace(/^(["'])(.*)\1$/s, '$2')
}

function tryYaml(text: string): Json | undefined {
  try {
    return parseYaml(text).value
  } catch (thrown) {
    if (thrown instanceof SlotwiseError) return undefined
    throw thrown
  }
}
