// A Pact file of version 2, 3 or 4, with the differences between them read away.
import type { Diagnostic, Json, JsonObject, Locator, SourceLocation } from '../../base/index.js'
import type { HeaderMap } from '../traffic/message.js'
import type { Pair } from '../traffic/parameters.js'
import type { Generator } from './generators.js'
import type { Spellings } from './numbers.js'
import type { RuleList, RuleSet } from './rules.js'

export interface Pact {
  /** Its name in messages. */
  file: string
  consumer: string
  provider: string
  interactions: Interaction[]
  /** Those that are not HTTP. */
  others: { description: string; at: SourceLocation }[]
  warnings: Diagnostic[]
}

export interface ProviderState {
  name: string
  params: JsonObject
}

export interface Interaction {
  description: string
  states: ProviderState[]
  /** The provider has not agreed to it yet, so it cannot fail a build. */
  pending: boolean
  request: PactRequest
  response: PactResponse
  /** For paths within the interaction. */
  locate: Locator
}

export type PactBody = { json: Json; spellings?: Spellings | undefined } | { bytes: Buffer }

export interface PactPart {
  headers: HeaderMap
  /** Undefined where it says nothing of a body. */
  body: PactBody | undefined
  /** From its header, else from its body. */
  mediaType: string | undefined
  rules: {
    body: RuleSet
    /** By `header accept`, `query limit`, `path` and `status`. */
    named: ReadonlyMap<string, RuleList>
  }
  generators: { category: string; key: string; generator: Generator }[]
}

export interface PactRequest extends PactPart {
  method: string
  path: string
  query: Pair[]
}

export interface PactResponse extends PactPart {
  status: number
}
