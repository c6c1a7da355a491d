import { type Diagnostic, parseShape, SlotwiseError, sha256Hex } from '../../base/index.js'
import type { LiveIndex } from '../indexing/live-index.js'
import type { Snapshot } from '../indexing/snapshot.js'
import type { Setup } from '../options.js'
import { logQuery } from '../storage/query-log.js'
import { type Answer, ResultCache } from '../storage/result-cache.js'
import { type DiscoveryQuery, type DiscoveryResult, QuerySchema, queryTypeOf } from './query.js'
import { rank, withoutPreamble } from './rank.js'

/** A query's way from its check to the log: the cache, else its embedding and the ranking. */
export class Searcher {
  readonly #cache: ResultCache

  constructor(
    private readonly live: LiveIndex,
    private readonly setup: Setup,
  ) {
    this.#cache = new ResultCache(setup.settings.cache_ttl_seconds * 1000, setup.locations?.cache)
  }

  async discover(given: DiscoveryQuery, among: ReadonlySet<string> | undefined): Promise<DiscoveryResult> {
    const { settings, locations } = this.setup
    const query = parseShape(QuerySchema, { value: given }, 'usage/query', 'The query')
    if (Object.entries(query).every(([key, value]) => key === 'top_k' || value === undefined)) {
      throw new SlotwiseError('usage/query', 'The query asks for nothing.', {
        hint: 'Give some words, a domain, an operation or a type.',
      })
    }
    const snapshot = await this.live.fresh()
    const startedAt = performance.now()
    const known = among ? undefined : this.#cache.get(this.#cacheKey(snapshot), query)
    const { diagnostics, ...answer } = known ? { ...known, diagnostics: [] } : await this.#answer(query, among)
    const result: DiscoveryResult = {
      query,
      query_type: queryTypeOf(query),
      ...answer,
      ...(answer.results.length === 0 && { message: 'no match' }),
      cached: known !== undefined,
      query_time_ms: Math.round((performance.now() - startedAt) * 100) / 100,
      timestamp: new Date().toISOString(),
      diagnostics,
    }
    const log = settings.query_log ? locations?.log : undefined
    if (log) this.live.indexer.storing(() => logQuery(log, result, settings.performance_target_ms))
    return result
  }

  /** Forgets every answer but those from this snapshot. */
  sweep(kept: Snapshot | undefined): void {
    this.live.indexer.storing(() => this.#cache.sweep(kept && this.#cacheKey(kept)))
  }

  async #answer(query: DiscoveryQuery, among?: ReadonlySet<string>): Promise<Answer & { diagnostics: Diagnostic[] }> {
    const { live, setup } = this
    const diagnostics: Diagnostic[] = []
    const vector = query.query ? await live.meaning?.vectorFor(withoutPreamble(query.query), diagnostics) : undefined
    // From here on nothing waits, so the words and the vectors are those of the same agents.
    const snapshot = live.current()
    const meaning = vector && live.meaning?.score(vector)
    const { results, total_matches, ...found } = rank(snapshot, query, setup.settings.quality_weighting, {
      meaning,
      among,
    })
    const answer = { results, total_matches, ...(meaning && { embedding_model: setup.embedder?.id }) }
    diagnostics.push(...found.diagnostics)
    if (diagnostics.length === 0 && !among)
      live.indexer.storing(() => this.#cache.set(this.#cacheKey(snapshot), query, answer))
    return { ...answer, diagnostics }
  }

  #cacheKey({ fingerprint }: Snapshot): string {
    return sha256Hex(JSON.stringify([fingerprint, this.setup.embedder?.id, this.setup.settings.quality_weighting]))
  }
}
