import { z } from 'zod'
import { DURATION_PATTERN } from '../../base/index.js'

export const REGISTRY_FILE = 'contracts.yaml'

/** The findings whose severity a registry may change. */
const RULES = [
  'missing-spec',
  'missing-adr',
  'missing-test',
  'missing-copy',
  'no-spec',
  'no-adr',
  'no-test',
  'unregistered',
  'copy-drift',
  'copy-layout',
  'absent-layer',
  'not-run',
] as const
export type Rule = (typeof RULES)[number]

const text = z.string().regex(/\S/, 'must not be empty')
/** YAML reads `id: 7` as a number. */
const name = z.union([text, z.int()])
const path = text.describe("Relative to this file, or beginning with a layer's name")
const duration = z.string().regex(DURATION_PATTERN, 'must be a duration, such as 90s or 5m')
const version = z.union([text, z.int()], 'must be text: put it in quotes')

function oneOrMany<Item extends z.ZodType>(
  item: Item,
): z.ZodOptional<z.ZodNullable<z.ZodUnion<readonly [Item, z.ZodArray<Item>]>>> {
  return z.union([item, z.array(item)]).nullish()
}

const UseSchema = z.union([
  text,
  z.strictObject({
    name: text.optional(),
    reads: z.array(text).optional().describe('The fields that it reads, such as owner.name'),
    sends: z.array(text).optional().describe('The fields that it sends'),
  }),
])

const ConsumerSchema = z.union([
  text,
  z.strictObject({
    name: text,
    copy: oneOrMany(path).describe('Its copy of the spec'),
    uses: oneOrMany(UseSchema).describe('The operations, channels, tools or fields that it uses; all unless set'),
    slice: path.optional().describe('A cut of the spec that holds what it uses'),
    pact: oneOrMany(path).describe('Pact files that hold its expectations'),
    ready: version.optional().describe('The version whose breaking changes it has agreed to'),
    notes: text.optional(),
  }),
])

const TestSchema = z.union([
  text.describe('A command, or the path of a test file'),
  z.strictObject({ run: text, cwd: path.optional(), timeout: duration.optional() }),
  z.strictObject({ file: path }),
  z.strictObject({ todo: text.describe('A test that is still to be written') }),
  z.strictObject({ note: text.describe('A test that can be neither found nor run from here') }),
])

const described = {
  id: name,
  title: text.optional(),
  spec: oneOrMany(path).describe('Files, folders or glob patterns'),
  producer: text.optional(),
  consumers: oneOrMany(ConsumerSchema),
  adr: oneOrMany(text).describe('The decision records that govern it: paths, URLs or labels'),
  notes: text.optional(),
}

const enforced = {
  ...described,
  kind: z.enum(['json-schema', 'openapi', 'asyncapi', 'graphql', 'mcp', 'file']).optional(),
  version: version.optional().describe('For a spec that states none of its own'),
  mode: z
    .enum(['backward', 'forward', 'full'])
    .optional()
    .describe('For JSON Schema: old data fits the new schema, new data fits the old one, or both'),
  status: text.optional(),
  test: oneOrMany(TestSchema),
  url: text.optional().describe('Where a running provider answers'),
}

const ContractSchema = z.strictObject(enforced)

const UpstreamSchema = z.strictObject({
  ...enforced,
  source: text.optional().describe("The vendor's whole spec: a path or a URL"),
  uses: oneOrMany(text).describe('The operations to cut from it'),
})

const BacklogSchema = z.strictObject({
  ...described,
  type: text.optional(),
  horizon: text.optional().describe('Usually near, mid or later'),
  group: text.optional(),
  after: oneOrMany(name).describe('The ids of rows that must come first'),
})

const GeneratedSchema = z.strictObject({
  path: path.describe('A file or a folder'),
  command: text.describe('Writes to {out}, or else in place'),
  cwd: path.optional(),
  timeout: duration.optional(),
  from: name.optional().describe('The id of the contract that it is made from'),
})

const WaitSchema = z.strictObject({ who: text, on: text, for: name.optional(), notes: text.optional() })

const LayerSchema = z.union([
  text,
  z.strictObject({
    path: text.describe('Its folder, relative to this file'),
    against: text.optional().describe('The git revision to compare its repository with, where that is another one'),
  }),
])

export const ContractRegistrySchema = z.strictObject({
  $schema: z.string().optional(),
  formatVersion: z.literal(1).optional().describe('The version of this file format; 1 unless set'),
  title: text.optional(),
  layers: z.record(text, LayerSchema).nullish(),
  contracts: z.array(ContractSchema).nullish(),
  upstream: z.array(UpstreamSchema).nullish(),
  backlog: z.array(BacklogSchema).nullish(),
  generated: z.array(GeneratedSchema).nullish(),
  waiting: z.array(WaitSchema).nullish(),
  scan: z
    .strictObject({
      include: oneOrMany(text).describe('Further glob patterns of files that must be registered'),
      exclude: oneOrMany(text).describe('Glob patterns of files that need not be'),
    })
    .optional(),
  rules: z.partialRecord(z.enum(RULES), z.enum(['error', 'warning', 'info', 'off'])).optional(),
  project: z.boolean().optional().describe("Whether the Slotwise project's types and agents are contracts too"),
})

export type RegistryData = z.infer<typeof ContractRegistrySchema>
export type ContractData = z.infer<typeof UpstreamSchema>
export type BacklogData = z.infer<typeof BacklogSchema>
export type ConsumerData = z.infer<typeof ConsumerSchema>
export type TestData = z.infer<typeof TestSchema>
export type WaitData = z.infer<typeof WaitSchema>
export type Use = z.infer<typeof UseSchema>
