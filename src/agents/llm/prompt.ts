import { checksumOf, isJsonObject, type Json, type JsonObject, toJson, valueAt } from '../../base/index.js'
import type { AgentData, RunContext } from '../../define/index.js'
import {
  type AgentConfig,
  ChatMessages,
  extensionOf,
  MIME,
  normalizeMimeType,
  type Resource,
  type ResourceReference,
} from '../../define/index.js'
import { listAt, recordAt } from '../common/json-schema.js'
import { encodeValue } from '../wire/index.js'
import type { ModelChoice } from './providers/choose.js'
import type { LlmSettings } from './settings.js'
import { Template } from './template.js'

/** What an agent says to its model, before any input is put in. */
export interface Prompt {
  system: string
  user: string
  template: Template
  /** Knowledge that is not text, such as a PDF. */
  files: Resource[]
  /** Changes with any of these. */
  checksum: string
}

export function promptOf(
  config: AgentConfig,
  settings: LlmSettings,
  read: (reference: ResourceReference) => Resource,
): Prompt {
  const ofType = (prefix: string): Resource[] =>
    (config.resources ?? []).filter(({ resourceType }) => resourceType.startsWith(prefix)).map(read)
  const textsOf = (prefix: string): string[] => ofType(prefix).map(({ content }) => withoutFrontMatter(String(content)))
  const background = [...ofType('vat:knowledge/'), ...ofType('vat:example/')]
  const files = background.filter(({ content }) => typeof content !== 'string')
  const quoted = background.flatMap(({ content, resourceType }) =>
    typeof content === 'string' ? [tagged(resourceType.replace('vat:', '').replace('/', '-'), content.trim())] : [],
  )
  const system = paragraphs([
    settings.system,
    ...textsOf('vat:prompt/system'),
    ...textsOf('vat:prompt/tool'),
    ...quoted,
  ])
  const user = paragraphs([settings.prompt, ...textsOf('vat:prompt/user')])
  const checksum = checksumOf(JSON.stringify([system, user, ...files.map(({ content }) => checksumOf(content))]))
  return { system, user, template: new Template(user), files, checksum }
}

/** The input that a template's path leads into, and the way on from there. With one input, its fields need no prefix. */
export function targetOf(
  path: readonly string[],
  { inputs = [] }: AgentConfig,
): { slot: string; rest: string[] } | undefined {
  const [first = '', ...rest] = path
  if (first === 'params' || inputs.some(({ name }) => name === first)) return { slot: first, rest }
  return inputs[0] && inputs.length === 1 ? { slot: inputs[0].name, rest: [...path] } : undefined
}

/** Files that no provider takes as they are. */
const SENT_AS_MARKDOWN: readonly string[] = [MIME.docx, MIME.xlsx, MIME.pptx, MIME.email, MIME.msg, MIME.tiff]

interface MessageSources {
  config: AgentConfig
  inputs: ReadonlyMap<string, AgentData>
  context: RunContext
  model: ModelChoice
}

/**
 * The messages that open a conversation: the turns of a chat among the inputs, and the prompt.
 * Any other input that the template does not print follows the prompt, under its slot's name.
 */
export async function openingMessages(
  prompt: Prompt,
  { config, inputs, context, model }: MessageSources,
): Promise<JsonObject[]> {
  const attachments: JsonObject[] = []
  const present = async (label: string, data: AgentData): Promise<Json> => {
    const { content, items, type } = data
    if (items) {
      const presented: Json[] = []
      for (const [index, item] of items.entries()) presented.push(await present(`${label}-${index + 1}`, item))
      return presented
    }
    if (!(content instanceof Uint8Array)) return encodeValue(data)
    const mediaType = normalizeMimeType(type.mimeType)
    if (SENT_AS_MARKDOWN.includes(mediaType) || (mediaType === MIME.pdf && model.pdf === 'text'))
      return toJson(
        await context.convert(content, mediaType, mediaType === MIME.pdf ? MIME.text : MIME.markdown, label),
      )
    const filename = `${label}.${extensionOf(mediaType)}`
    attachments.push(
      { type: 'text', text: `${filename}:` },
      { type: 'file', mediaType, filename, data: encodeValue(data) },
    )
    return `(attached as ${filename})`
  }

  const values = new Map<string, Json>(context.params === undefined ? [] : [['params', toJson(context.params)]])
  for (const [name, data] of inputs) values.set(name, await present(name, data))
  for (const [index, { content, mimeType }] of prompt.files.entries()) {
    const label = `knowledge-${index + 1}`
    values.set(label, await present(label, { content, type: { id: label, mimeType } }))
  }
  const lookUp = (path: string[]): unknown => {
    const target = targetOf(path, config)
    return target && valueAt(values.get(target.slot), target.rest)
  }
  const text = prompt.template.render(lookUp, asText)
  const printed = new Set(
    prompt.template.references.flatMap(({ paths, printed }) =>
      printed ? paths.map((path) => targetOf(path, config)?.slot) : [],
    ),
  )
  const [chat] = [...inputs].find(([name, { type }]) => type.id === ChatMessages.id && !printed.has(name)) ?? []
  const rest = [...values].filter(
    ([name, value]) => name !== chat && !printed.has(name) && !(name === 'params' && isEmpty(value)),
  )
  const body = paragraphs([text, ...rest.map(([name, value]) => tagged(name, asText(value)))])
  // Providers refuse an empty message.
  const turns = listAt(chat === undefined ? [] : values.get(chat))
    .map(recordAt)
    .filter(({ content }) => asText(content).trim())
  // Some models take only turns that alternate, so the prompt joins the user's last one.
  const last = turns.at(-1)?.role === 'user' ? asText(turns.pop()?.content) : undefined
  const closing = [body, last].filter(Boolean).join('\n\n') || (turns.length > 0 ? 'Go on.' : 'Begin.')
  return [...turns, { role: 'user', content: [...attachments, { type: 'text', text: closing }] }]
}

export function paragraphs(texts: readonly (string | undefined)[]): string {
  return texts.flatMap((text) => text?.trim() || []).join('\n\n')
}

const isEmpty = (value: Json): boolean => isJsonObject(value) && Object.keys(value).length === 0

function asText(value: unknown): string {
  return typeof value === 'string' ? value : (JSON.stringify(value) ?? '')
}

/** The tag is one that the text cannot close. */
function tagged(name: string, text: string): string {
  const tag = text.includes(`</${name}`) ? `${name}-${checksumOf(text).replace(/\W/g, '').slice(6, 14)}` : name
  return `<${tag}>\n${text}\n</${tag}>`
}

/** Only what is plainly front matter: a prompt may open with a placeholder, a sample or a heading between rules. */
function withoutFrontMatter(text: string): string {
  return text.replace(/^---\n[\w-]+:.*?\n---(?:\n|$)/s, '')
}
