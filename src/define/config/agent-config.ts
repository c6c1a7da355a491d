import { z } from 'zod'
import { once } from '../../base/index.js'
import { ANY_TYPE, baseTypeOf, nameSchemas } from './names.js'
import { resourceSchemas, type VATResourceType } from './resource.js'

/** The least that each named score may be: `{ confidence: 0.8, 'assessment.score': 0.5 }`. */
export type QualityThresholds = Record<string, number>

export interface InputSlot {
  name: string
  /** Best first. A value is converted to the first where that is possible. */
  types: string[]
  description?: string
  /** True unless set. */
  required?: boolean
  /** `false` takes any listed type as it is. */
  convert?: boolean
  /** A bar that binds this consumer alone. */
  quality?: QualityThresholds
}

export interface OutputSlot {
  name: string
  type: string
  description?: string
  /** True unless set. */
  required?: boolean
  /** For a `*` output: the `*` input whose type it takes, where there are several. */
  sameAs?: string
  /** For a `*` output: the format that it changes to. */
  mimeType?: string
}

export interface ResourceReference {
  /** Relative to the agent's own file, or `npm:<package>/<file>`. */
  uri: string
  resourceType: VATResourceType
  mimeType?: string
}

export interface AgentConfig {
  id: string
  name: string
  description?: string
  version?: string
  inputs?: InputSlot[]
  outputs?: OutputSlot[]
  tags?: string[]
  /** What implements the agent. `code` unless set. */
  kind?: string
  /** The schema of the constants that a step may pass. */
  params?: { schemaUri: string }
  resources?: ResourceReference[]
}

export const agentSchemas = once(() => {
  const { IdSchema, NameSchema, TypeReferenceSchema } = nameSchemas()
  const QualityThresholdsSchema = z.record(z.string(), z.number())

  const InputSlotSchema = z.object({
    name: NameSchema,
    types: z.array(TypeReferenceSchema).min(1),
    description: z.string().optional(),
    required: z.boolean().default(true),
    convert: z.boolean().optional(),
    quality: QualityThresholdsSchema.optional(),
  })

  const OutputSlotSchema = z.object({
    name: NameSchema,
    type: TypeReferenceSchema,
    description: z.string().optional(),
    required: z.boolean().default(true),
    sameAs: NameSchema.optional(),
    mimeType: z.string().optional(),
  })

  const ResourceReferenceSchema = z.strictObject({
    uri: z.string().min(1),
    resourceType: resourceSchemas().VATResourceTypeSchema,
    mimeType: z.string().optional(),
  })

  const AgentFields = z.object({
    id: IdSchema,
    name: z.string(),
    description: z.string().optional(),
    version: z.string().optional(),
    inputs: z.array(InputSlotSchema).optional(),
    outputs: z.array(OutputSlotSchema).optional(),
    tags: z.array(z.string()).optional(),
    kind: z.string().optional(),
    params: z.strictObject({ schemaUri: z.string().min(1) }).optional(),
    resources: z.array(ResourceReferenceSchema).optional(),
  })

  // Zod refuses to take keys from a refined object. What is left of a config has no slots to compare.
  const { pick, omit, partial } = AgentFields
  const AgentConfigSchema: typeof AgentFields = Object.assign(AgentFields.superRefine(checkSlots), {
    pick,
    omit,
    partial,
  })

  /** An `agent.yaml`, where a key that we do not know is more likely a slip than an extension. */
  const AgentFileSchema = AgentFields.extend({
    $schema: z.string().optional(),
    inputs: z
      .array(InputSlotSchema.strict(), 'inputs are a list, such as [{ name: a, types: [document/text] }]')
      .optional(),
    outputs: z
      .array(OutputSlotSchema.strict(), 'outputs are a list, such as [{ name: a, type: document/text }]')
      .optional(),
  })
    .strict()
    .superRefine(checkSlots)

  return {
    QualityThresholdsSchema,
    InputSlotSchema,
    OutputSlotSchema,
    ResourceReferenceSchema,
    AgentConfigSchema,
    AgentFileSchema,
  }
})

/** The input whose type a `*` output takes; undefined for any other output, or where none is named. */
export function passThroughInputOf(config: Pick<AgentConfig, 'inputs'>, output: OutputSlot): InputSlot | undefined {
  if (baseTypeOf(output.type) !== ANY_TYPE) return undefined
  const candidates = (config.inputs ?? []).filter(({ types }) => types.some((type) => baseTypeOf(type) === ANY_TYPE))
  if (output.sameAs !== undefined) return candidates.find(({ name }) => name === output.sameAs)
  return candidates.length === 1 ? candidates[0] : undefined
}

function checkSlots(config: Pick<AgentConfig, 'inputs' | 'outputs'>, context: z.RefinementCtx): void {
  for (const side of ['inputs', 'outputs'] as const) {
    const seen = new Set<string>()
    for (const [index, { name }] of (config[side] ?? []).entries()) {
      // Slots become file names, which ignore case on some systems.
      if (seen.has(name.toLowerCase())) {
        context.addIssue({ code: 'custom', path: [side, index, 'name'], message: 'another slot has this name' })
      }
      seen.add(name.toLowerCase())
    }
  }
  for (const [index, output] of (config.outputs ?? []).entries()) {
    const fault = (message: string): void =>
      context.addIssue({ code: 'custom', path: ['outputs', index, 'type'], message })
    if (baseTypeOf(output.type) !== ANY_TYPE) {
      if (output.sameAs ?? output.mimeType) fault('only a * output may have sameAs or mimeType')
    } else if (!passThroughInputOf(config, output)) {
      fault('a * output needs one * input, or sameAs to name which')
    }
  }
}

/** Whether an agent's code lives where we cannot read it. */
export function isRemoteKind(kind: string | undefined): boolean {
  return kind === 'http' || kind === 'mcp' || kind === 'a2a'
}
