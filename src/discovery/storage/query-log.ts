import { renameSync } from 'node:fs'
import { z } from 'zod'
import { appendJsonLine } from '../../base/index.js'
import { type DiscoveryResult, QuerySchema } from '../search/query.js'

const ROTATE_BYTES = 8 * 1024 * 1024

export const QueryLogLineSchema = z.object({
  version: z.literal(1),
  timestamp: z.string(),
  query: QuerySchema,
  /** The ids that were listed, best first. */
  results: z.array(z.string()),
  total_matches: z.number(),
  query_time_ms: z.number(),
  cached: z.boolean(),
  /** Whether it took longer than `performance_target_ms`. */
  slow: z.boolean(),
})

export type QueryLogLine = z.infer<typeof QueryLogLineSchema>

export function logQuery(path: string, result: DiscoveryResult, targetMs: number): void {
  const { timestamp, query, results, total_matches, query_time_ms, cached } = result
  const line: QueryLogLine = {
    version: 1,
    timestamp,
    query,
    results: results.map(({ id }) => id),
    total_matches,
    query_time_ms,
    cached,
    slow: query_time_ms > targetMs,
  }
  if (appendJsonLine(path, line) > ROTATE_BYTES) renameSync(path, `${path}.1`)
}
