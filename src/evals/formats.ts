import { z } from 'zod'
import { QualityMetadataSchema, QualityThresholdsSchema } from '../define/index.js'

const BySlot = z.record(z.string(), z.json())
const Version = z.literal(1)

export const FieldRuleSchema = z
  .strictObject({
    tolerance: z.number().min(0).optional().describe('How far a number may be off'),
    exact: z.literal(true).optional().describe('Case, spacing and the order of a list count'),
    function: z.string().optional().describe('A module whose default export is (expected, actual) => boolean'),
    judge: z.string().optional().describe('An agent with the inputs "expected" and "actual"'),
  })
  .refine((rule) => Object.keys(rule).length === 1, 'a field has one of tolerance, exact, function and judge')

const VariantSchema = z
  .object({
    target: z.string().optional().describe('Another agent or pipeline'),
    params: z.json().optional(),
    agent: z.string().optional().describe('Whose settings the other keys change; the target unless set'),
  })
  .catchall(z.json())

/** `evals/<id>.yaml`. */
export const EvalFileSchema = z.strictObject({
  $schema: z.string().optional(),
  formatVersion: Version.optional(),
  description: z.string().optional(),
  target: z.string().min(1).describe('An agent or a pipeline'),
  cases: z.string().min(1).describe('JSON Lines, JSON, YAML or a folder of those, relative to this file'),
  params: z.json().optional(),
  fields: z.record(z.string(), FieldRuleSchema).default({}),
  variants: z.record(z.string(), VariantSchema).default({}),
})

export const EvalCaseSchema = z.strictObject({
  formatVersion: Version.optional(),
  name: z.string().optional(),
  inputs: BySlot.default({}).describe('Content by slot, or { "$file": "path" }'),
  params: z.json().optional(),
  outputs: BySlot.default({}).describe('The right values of some or all outputs and fields'),
  quality: QualityThresholdsSchema.optional().describe('Scores that every output must reach'),
  error: z.string().optional().describe('The run must fail, with this in its code or its message'),
  sampled: z.enum(['all', 'random', 'passed', 'doubtful']).optional().describe('Why a person reviewed it'),
  rejected: z.literal(true).optional().describe('The reviewer gave no right value, so every answer counts as wrong'),
  review: z.string().optional().describe('The run and the task that it was harvested from'),
})

/** `certificates/<pipeline>.<step>.json`. */
export const CertificateSchema = z.strictObject({
  formatVersion: Version,
  pipeline: z.string(),
  step: z.string(),
  eval: z.string(),
  risk: z.number(),
  level: z.number(),
  agents: z.array(z.string()),
  thresholds: z.array(z.number().nullable()).describe('For each agent, the least confidence that passes, or null'),
  passShare: z.number(),
  costUsd: z.number().describe('For one item'),
  cases: z.strictObject({
    counted: z.int(),
    certifying: z.int(),
    passed: z.int(),
    wrong: z.int(),
    checksum: z.string(),
  }),
  moreCases: z.int().nullable().optional().describe('Where nothing passes: how many more would do, or null for none'),
  tradeOffs: z
    .array(z.strictObject({ risk: z.number(), passShare: z.number(), costUsd: z.number() }))
    .optional()
    .describe('What the same cases would certify at other risks'),
  basis: z
    .record(z.string(), z.string())
    .describe('A checksum of each thing that decides the answers and their scores'),
})

const CaseVerdictSchema = z.object({ id: z.string(), name: z.string(), correct: z.boolean() })

const ShareSchema = z.object({ share: z.number(), low: z.number(), high: z.number() })
const TotalsSchema = z.object({
  target: z.string(),
  correct: ShareSchema,
  costUsd: z.number(),
  milliseconds: z.number(),
})

const WrongFieldSchema = z.object({
  field: z.string(),
  expected: z.json().optional(),
  got: z.json().optional(),
  evidence: z.unknown().optional(),
  step: z.string().optional(),
  cause: z.string().optional(),
})

/** `evals/runs/<id>.json` in the store. */
export const EvalRunSchema = z.object({
  formatVersion: Version,
  evalRunId: z.string(),
  eval: z.string(),
  report: TotalsSchema.extend({
    at: z.string(),
    fields: z.record(z.string(), ShareSchema.extend({ cases: z.int() })),
    variants: z.record(z.string(), TotalsSchema),
    stopped: z.string().optional().describe('Why it ended before its last case'),
  }).optional(),
  results: z.array(
    CaseVerdictSchema.extend({
      wrong: z.array(WrongFieldSchema).optional(),
      problem: z.string().optional(),
      confidence: z.number().optional(),
    }),
  ),
})

const AnswerSchema = z.object({
  runId: z.string(),
  basis: z.string(),
  at: z.number(),
  status: z.enum(['completed', 'waiting', 'failed']),
  problem: z.object({ step: z.string().optional(), code: z.string(), message: z.string() }).optional(),
  outputs: z.record(
    z.string(),
    z.object({
      content: z.json(),
      step: z.string().optional(),
      quality: QualityMetadataSchema.optional(),
      evidence: z.record(z.string(), z.unknown()).optional(),
    }),
  ),
  costs: z.record(z.string(), z.number()).describe('US dollars by task, those that were reused among them'),
  milliseconds: z.number(),
  causes: z.record(z.string(), z.object({ step: z.string(), cause: z.string() })),
})

/** `evals/answers/<key>.json` in the store: what the latest versions of a target gave for one case. */
export const EvalAnswersSchema = z.object({ formatVersion: Version, answers: z.array(AnswerSchema) })

export type FieldRule = z.infer<typeof FieldRuleSchema>
export type Certificate = z.infer<typeof CertificateSchema>
export type CaseVerdict = z.infer<typeof CaseVerdictSchema>
export type EvalRun = z.infer<typeof EvalRunSchema>
export type Answer = z.infer<typeof AnswerSchema>
