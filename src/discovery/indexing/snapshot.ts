import type { Capability, Profile } from '../capability.js'
import type { Standing } from '../track-record/standing.js'
import type { TypeFit } from '../type-fit.js'
import type { WordIndex } from '../words/word-index.js'

/** The index at one moment. The lists run in step. */
export interface Snapshot {
  agents: readonly Capability[]
  profiles: readonly Profile[]
  standings: readonly Standing[]
  /** Requests that each agent served well, newest first. */
  served: readonly (readonly string[])[]
  /** The quality of each standing, side by side in memory, since every query reads them all. */
  qualities: Float64Array
  /** The places of the agents of each name, in order, by that name in lower case. */
  byName: ReadonlyMap<string, readonly number[]>
  words: WordIndex
  types: TypeFit
  /** Changes with any agent, type or record. */
  fingerprint: string
}
