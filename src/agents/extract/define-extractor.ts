import { z } from 'zod'
import { isRecord } from '../../base/index.js'
import { type AgentDefinition, AnyDocument, callerFile, type OutputSpecs } from '../../define/index.js'
import { agentOfKind } from '../hosted.js'
import { extractKind } from '../kinds/built-in.js'
import { type Declared, parseSettings, splitOptions } from '../kinds/define-kind.js'
import { ModelNameSchema, type SdkModel } from '../llm/settings.js'
import { ExtractSettingsSchema } from './settings.js'

const INPUTS = { document: AnyDocument } as const

const CodeSettingsSchema = ExtractSettingsSchema.unwrap().extend({
  model: z
    .union([
      ModelNameSchema,
      z.custom<SdkModel>(
        (model) => isRecord(model) && typeof model.modelId === 'string',
        'expected a name or a model of the AI SDK',
      ),
    ])
    .optional(),
})

export type ExtractorOptions<Outputs> = Omit<Declared<unknown, Outputs, undefined>, 'inputs' | 'params'> &
  z.input<typeof CodeSettingsSchema> & { outputs: Outputs }

/**
 * Declares an agent that fills its one output from its one input, `document`, and shows where each field stands.
 * Without a `model` it works offline.
 *
 * @example
 * const reader = defineExtractor({ id: 'invoice-reader', outputs: { invoice: Invoice } })
 */
export function defineExtractor<const Outputs extends OutputSpecs>(
  options: ExtractorOptions<Outputs>,
): AgentDefinition<typeof INPUTS, Outputs, undefined> {
  const { declared, settings } = splitOptions<typeof INPUTS, Outputs, undefined>({ ...options, inputs: INPUTS })
  const parsed = parseSettings(CodeSettingsSchema, settings, declared.id)
  return agentOfKind(extractKind, declared, parsed, { file: callerFile(defineExtractor) })
}
