import { z } from 'zod'
import type { Diagnostic } from '../../base/index.js'
import { CapabilitySchema } from '../capability.js'

const Score = z.number().min(0).max(1)
const Text = z.string().trim().min(1, 'expected some text').max(20_000)

export const QuerySchema = z.strictObject({
  query: Text.optional().describe('What needs doing, in plain words'),
  domain: Text.optional().describe('Only agents of this domain, such as security or testing'),
  operation: Text.optional().describe('Only agents that do this, such as review or generate'),
  input_type: Text.optional().describe('Only agents that take this type, such as image/png'),
  output_type: Text.optional().describe('Only agents that give this type'),
  min_quality: Score.optional().describe('Only agents whose quality score is at least this'),
  runnable: z.boolean().optional().describe('Only agents and pipelines that the project itself can run'),
  top_k: z.int().min(1).optional().describe('How many to list; 5 unless set'),
})

/** Every part that is given must hold. */
export type DiscoveryQuery = z.infer<typeof QuerySchema>

const MethodSchema = z.enum(['bm25', 'embeddings', 'domain', 'operation', 'types'])

export const MatchSchema = CapabilitySchema.pick({
  agent_name: true,
  id: true,
  kind: true,
  description: true,
  manifest_path: true,
  server: true,
}).extend({
  relevance_score: Score,
  /** Success rate and efficiency together. */
  quality_score: Score,
  /** Relevance and quality together, which the results are in order of. */
  score: Score,
  match_explanation: z.string(),
  capabilities_matched: z.array(z.string()),
  /** What found and ranked it. */
  methods: z.array(MethodSchema),
})

export type Method = z.infer<typeof MethodSchema>
export type Match = z.infer<typeof MatchSchema>

export interface DiscoveryResult {
  query: DiscoveryQuery
  query_type: 'semantic' | 'domain' | 'operation' | 'artifact_transform'
  /** Empty where nothing is relevant. */
  results: Match[]
  total_matches: number
  /** "no match", where that is so. */
  message?: string
  /** The model that was used, if any. */
  embedding_model?: string
  cached: boolean
  query_time_ms: number
  timestamp: string
  /** What this query could not do, such as use the model. */
  diagnostics: Diagnostic[]
}

export function queryTypeOf({ query, operation, domain }: DiscoveryQuery): DiscoveryResult['query_type'] {
  return query ? 'semantic' : operation ? 'operation' : domain ? 'domain' : 'artifact_transform'
}
