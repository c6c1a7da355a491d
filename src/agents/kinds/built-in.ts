// The kinds that every project has, made as any other is.

import { z } from 'zod'
import { SlotwiseError } from '../../base/index.js'
import { AnyDocument } from '../../define/index.js'
import { ExtractAdapter } from '../extract/adapter.js'
import { type ExtractSettings, ExtractSettingsSchema } from '../extract/settings.js'
import { LlmAdapter } from '../llm/adapter.js'
import { JUDGE_SLOTS, JUDGE_TAGS } from '../llm/judging.js'
import { type LlmSettings, LlmSettingsSchema } from '../llm/settings.js'
import { ProcessAdapter } from '../process/adapter.js'
import { ProcessSettingsSchema } from '../process/settings.js'
import { A2aRemote } from '../remote/a2a/index.js'
import { RemoteAdapter } from '../remote/adapter.js'
import { PlainHttpAdapter } from '../remote/http/plain.js'
import { HttpRemote } from '../remote/http/remote.js'
import { McpRemote } from '../remote/mcp/index.js'
import { adopt } from '../remote/pinned.js'
import { A2aSettingsSchema, HttpSettingsSchema, McpSettingsSchema } from '../remote/settings.js'
import { type AgentKind, agentFileSchemaOf, defineKind, type ImpliedConfig, type KindContext } from './define-kind.js'

export const llmKind = defineKind<LlmSettings, z.input<typeof LlmSettingsSchema>>({
  name: 'llm',
  nature: 'model',
  settings: LlmSettingsSchema,
  create: ({ config, settings, host }) => new LlmAdapter(config, settings, host),
  imply({ config, settings, locate }) {
    if (!settings.criteria) return undefined
    if (!config.inputs && !config.outputs) return { ...JUDGE_SLOTS, tags: [...JUDGE_TAGS, ...(config.tags ?? [])] }
    throw new SlotwiseError('agent/invalid', 'An agent with criteria is a judge, and its slots are fixed.', {
      ...locate([config.inputs ? 'inputs' : 'outputs'], 'key'),
      hint: 'Take out inputs and outputs. A judge takes data and source, and gives assessment and judgedData.',
    })
  },
})

export const extractKind = defineKind<ExtractSettings, z.input<typeof ExtractSettingsSchema>>({
  name: 'extract',
  nature: 'model',
  settings: ExtractSettingsSchema,
  create: ({ config, settings, host }) => new ExtractAdapter(config, settings, host),
  imply({ config, locate }) {
    const [input, another] = config.inputs ?? []
    if (!input) return { inputs: [{ name: 'document', types: AnyDocument.map(({ id }) => id) }] }
    if (input.name === 'document' && !another) return undefined
    throw new SlotwiseError('agent/invalid', 'An extractor has one input, named "document".', {
      ...locate(['inputs'], 'key'),
      hint: 'Take out inputs, and it takes any readable document.',
    })
  },
})

export const processKind = defineKind({
  name: 'process',
  nature: 'code',
  settings: ProcessSettingsSchema,
  create: ({ config, settings, host }) => new ProcessAdapter(config, settings, host),
})

export const httpKind = defineKind({
  name: 'http',
  settings: HttpSettingsSchema,
  create: ({ config, settings, host }) =>
    settings.plain
      ? new PlainHttpAdapter(config, settings, host)
      : new RemoteAdapter(config, new HttpRemote(settings), host),
  imply: (context) => (context.settings.plain ? undefined : pinnedSlots(context)),
})

export const mcpKind = defineKind({
  name: 'mcp',
  settings: McpSettingsSchema,
  create: ({ config, settings, host }) => new RemoteAdapter(config, new McpRemote(config.id, settings), host),
  imply: (context) => pinnedSlots(context, Object.keys(context.settings.arguments ?? {})),
})

export const a2aKind = defineKind({
  name: 'a2a',
  settings: A2aSettingsSchema,
  create: ({ config, settings, host }) => new RemoteAdapter(config, new A2aRemote(config.id, settings), host),
  imply: (context) => pinnedSlots(context),
})

export const BUILT_IN_KINDS: readonly AgentKind[] = [llmKind, extractKind, processKind, httpKind, mcpKind, a2aKind]

/** An `agent.yaml` with a built-in `kind`, for editors. */
export const KindAgentFileSchema = z.discriminatedUnion('kind', [
  agentFileSchemaOf(llmKind),
  ...BUILT_IN_KINDS.slice(1).map(agentFileSchemaOf),
])

/** The slots in the lock file, less the inputs that the settings fix. One that the config declares takes the pinned one's place. */
function pinnedSlots({ config, host }: KindContext<unknown>, fixed: readonly string[] = []): ImpliedConfig {
  const pinned = host.pin && adopt(config.id, host.pin, host.catalog)
  // Declared ones come first, to keep their lines.
  const overlay = <Slot extends { name: string }>(theirs: Slot[] = [], declared: Slot[] = []): Slot[] => [
    ...declared,
    ...theirs.filter(({ name }) => !declared.some((slot) => slot.name === name)),
  ]
  return {
    inputs: overlay(
      pinned?.inputs.filter(({ name }) => !fixed.includes(name)),
      config.inputs,
    ),
    outputs: overlay(pinned?.outputs, config.outputs),
    params: config.params ? undefined : pinned?.params,
  }
}
