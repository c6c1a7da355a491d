import { z } from 'zod'
import { DURATION_PATTERN, once, toJson } from '../base/index.js'
import { nameSchemas } from '../define/index.js'

export const OPERATORS = ['eq', 'ne', 'gt', 'gte', 'lt', 'lte', 'in', 'notIn', 'contains', 'exists', 'empty'] as const
export const OPERATOR_SYMBOLS = { '==': 'eq', '!=': 'ne', '>': 'gt', '>=': 'gte', '<': 'lt', '<=': 'lte' } as const

export const OperatorSchema = z.enum([...OPERATORS, '==', '!=', '>', '>=', '<', '<='])

/** A wire in its long form. It has one source: `ref`, `firstOf`, `list`, `value`, or a record of `from` and `fields`. */
export interface WireObject {
  ref?: string
  firstOf?: string[]
  from?: string
  fields?: Record<string, WireData>
  drop?: string[]
  list?: WireData[]
  value?: unknown
  as?: string
}

export type WireData = string | WireObject

export interface ComparisonData {
  ref: string
  /** Compares this quality score of the value, in place of its content. */
  score?: string
  op: z.infer<typeof OperatorSchema>
  value?: unknown
}

export type ConditionData =
  ComparisonData | { all: readonly ConditionData[] } | { any: readonly ConditionData[] } | { not: ConditionData }

/** Built on first use, so that importing `slotwise` does not pay for it. */
export const pipelineSchemas = once(() => {
  const { IdSchema, NameSchema, TypeReferenceSchema } = nameSchemas()
  const ReferenceSchema = z.string().regex(/^[^.]+(\.[^.]+)*$/, 'a reference looks like inputs.name or step.slot')
  const DurationSchema = z.string().regex(DURATION_PATTERN, 'a duration looks like 250ms, 30s, 5m, 2h or 7d')
  const TypesSchema = z.union([TypeReferenceSchema, z.array(TypeReferenceSchema).min(1)])
  // Not z.json(), which would drop a `__proto__` key.
  const DataSchema = z.unknown().overwrite((value) => (value === undefined ? undefined : toJson(value)))

  const InWireSchema: z.ZodType<WireData> = z.lazy(() => z.union([ReferenceSchema, InWireObjectSchema]))
  const wireFields = {
    ref: ReferenceSchema.optional(),
    firstOf: z.array(ReferenceSchema).min(1).optional(),
    from: ReferenceSchema.optional().describe('A record to hand on, with fields set and those in drop left out'),
    fields: z.record(z.string(), InWireSchema).optional().describe('The fields of a record, each a wire'),
    drop: z
      .array(z.string().regex(/^[^.]+(\.[^.]+)*$/, 'a field looks like note or address.zip'))
      .min(1)
      .optional(),
    list: z.array(InWireSchema).optional().describe('The items of a list, each a wire'),
  }
  const sourcesOf = ({ ref, firstOf, from, fields, list }: WireObject): number =>
    [ref, firstOf, from ?? fields, list].filter(Boolean).length
  const hasOneSource = (wire: WireObject): boolean => sourcesOf(wire) === 1 && (!wire.drop || !!wire.from)
  const ONE_SOURCE = 'give one of ref, firstOf, list, and from or fields; drop goes with from'

  const WireSchema = z.union([
    ReferenceSchema,
    z.strictObject({ ...wireFields, as: TypeReferenceSchema.optional() }).refine(hasOneSource, ONE_SOURCE),
  ])

  const InWireObjectSchema = z
    .strictObject({ ...wireFields, as: TypeReferenceSchema.optional(), value: DataSchema.optional() })
    .refine(
      (wire) => (wire.value === undefined ? hasOneSource(wire) : sourcesOf(wire) === 0 && !wire.as && !wire.drop),
      'give ref, firstOf, list, fields, from with its fields or drop, or value alone',
    )

  const OutputSchema = z.union([
    ReferenceSchema,
    z
      .strictObject({
        ...wireFields,
        as: TypeReferenceSchema.optional(),
        type: TypeReferenceSchema.optional(),
        required: z.boolean().optional(),
        description: z.string().optional(),
      })
      .refine(hasOneSource, ONE_SOURCE),
  ])

  const InputSchema = z.union([
    TypeReferenceSchema,
    z.array(TypeReferenceSchema).min(1),
    z
      .strictObject({
        type: TypesSchema.optional(),
        types: TypesSchema.optional(),
        required: z.boolean().optional(),
        description: z.string().optional(),
      })
      .refine(({ type, types }) => !type !== !types, 'give either type or types'),
  ])

  const ConditionSchema: z.ZodType<ConditionData> = z.lazy(() =>
    z.union(
      [
        z.strictObject({
          ref: ReferenceSchema,
          score: z.string().optional(),
          op: OperatorSchema,
          value: DataSchema.optional(),
        }),
        z.strictObject({ all: z.array(ConditionSchema).min(1) }),
        z.strictObject({ any: z.array(ConditionSchema).min(1) }),
        z.strictObject({ not: ConditionSchema }),
      ],
      'a condition is data, such as { ref: read.invoice.total, op: gt, value: 100 }',
    ),
  )

  const GateSchema = z
    .object({
      onFail: z.enum(['fail', 'skip', 'review']).optional(),
      risk: z
        .number()
        .gt(0)
        .lt(1)
        .optional()
        .describe('The most that may be wrong of what passes, as a certificate shows'),
      level: z.number().min(0.5).lt(1).optional().describe('The probability that the risk is kept; 0.9 unless set'),
      fields: z
        .array(z.string().min(1))
        .min(1)
        .optional()
        .describe('The fields that the risk is about; all unless set'),
      audit: z.number().min(0).max(1).optional().describe('The share of passed items that a person reviews'),
    })
    .catchall(z.number())

  const StepSchema = z.strictObject({
    agent: IdSchema,
    escalate: z
      .array(z.union([IdSchema, z.strictObject({ agent: IdSchema, params: DataSchema.optional() })]))
      .min(1)
      .optional()
      .describe('The agents that try next, in order, where one fails or misses the gate'),
    description: z.string().optional(),
    in: z.record(NameSchema, InWireSchema).optional(),
    params: DataSchema.optional(),
    each: WireSchema.optional(),
    concurrency: z.int().min(1).optional(),
    onError: z.enum(['fail', 'collect']).optional(),
    when: ConditionSchema.optional(),
    until: ConditionSchema.optional(),
    max: z.int().min(1).optional(),
    carry: z.record(NameSchema, ReferenceSchema).optional(),
    retry: z.int().min(0).optional(),
    backoff: DurationSchema.optional(),
    timeout: DurationSchema.optional(),
    gate: GateSchema.optional(),
    approve: z.boolean().optional(),
    onReject: z.enum(['fail', 'skip']).optional(),
    cache: z.union([z.boolean(), z.strictObject({ ttl: DurationSchema })]).optional(),
    queue: z.string().min(1).max(200).optional().describe('On Temporal: the task queue whose workers run the agent'),
  })

  const PipelineSchema = z.strictObject({
    $schema: z.string().optional(),
    /** The version of this file format. */
    formatVersion: z.literal(1).optional(),
    id: IdSchema,
    name: z.string().optional(),
    description: z.string().optional(),
    version: z.string().optional(),
    tags: z.array(z.string()).optional(),
    confidenceRule: z.enum(['weakest', 'product', 'min', 'mean']).optional(),
    inputs: z.record(NameSchema, InputSchema).optional(),
    steps: z.record(NameSchema, StepSchema, {
      error: ({ code }) =>
        code === 'invalid_type' ? 'each step goes under a name, such as read: { agent: … }' : undefined,
    }),
    outputs: z.record(NameSchema, OutputSchema).optional(),
  })

  return { WireSchema, ConditionSchema, StepSchema, PipelineSchema }
})

type Schemas = ReturnType<typeof pipelineSchemas>

/** A pipeline as plain data: what a YAML file holds, and what `definePipeline` builds. */
export type PipelineData = z.infer<Schemas['PipelineSchema']>
export type StepData = z.infer<Schemas['StepSchema']>

/** Every reference in a wire, those of its fields and items too. */
export function referencesOf(wire: WireData): string[] {
  if (typeof wire === 'string') return [wire]
  const parts = [...Object.values(wire.fields ?? {}), ...(wire.list ?? [])]
  return [...(wire.firstOf ?? [wire.ref ?? wire.from ?? []].flat()), ...parts.flatMap(referencesOf)]
}

export function comparisonsOf(condition: ConditionData): ComparisonData[] {
  if ('ref' in condition) return [condition]
  return ('not' in condition ? [condition.not] : 'all' in condition ? condition.all : condition.any).flatMap(
    comparisonsOf,
  )
}

/** The ids of a step's agent and of those that it escalates to. */
export function agentsOf({ agent, escalate = [] }: StepData): string[] {
  return [agent, ...escalate.map((next) => (typeof next === 'string' ? next : next.agent))]
}
