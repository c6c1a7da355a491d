import {
  formatYaml,
  isJsonObject,
  type JsonObject,
  parseYaml,
  readFrontMatter,
  splitFrontMatter,
} from '../../base/index.js'

interface MarkdownParts {
  fields: JsonObject
  /** Trimmed. */
  body: string
}

export function markdownParts(text: string): MarkdownParts {
  const { header, body = text } = splitFrontMatter(text) ?? {}
  return { fields: header === undefined ? {} : fieldsOf(header, text), body: body.trim() }
}

export function formatMarkdown({ fields, body }: MarkdownParts): string {
  return `---\n${formatYaml(fields)}---\n\n${body}\n`
}

function fieldsOf(header: string, text: string): JsonObject {
  try {
    const { value } = parseYaml(header)
    return isJsonObject(value) ? value : {}
  } catch {
    // People leave colons and stars unquoted, and the tools accept that, so it is nothing to warn of.
    return readFrontMatter(text, '', '').fields ?? {}
  }
}
