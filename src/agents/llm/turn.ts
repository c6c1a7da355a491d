// One request to a model and its reply, as plain data, so that both can be hashed and recorded.
import { z } from 'zod'
import type { Json, JsonObject } from '../../base/index.js'
import { JsonSchema } from '../wire/index.js'
import type { LlmSettings } from './settings.js'

export interface ToolOffer {
  name: string
  description: string
  schema: JsonObject
}

export interface Question extends Pick<LlmSettings, 'temperature' | 'topP' | 'seed' | 'maxTokens' | 'providerOptions'> {
  model: string
  system: string
  /** In the AI SDK's message format. */
  messages: Json[]
  /** The schema that the provider is to hold the answer to. */
  schema?: JsonObject
  /** Whether that schema meets the rules of OpenAI's strict mode. */
  strict: boolean
  tools: ToolOffer[]
  /** Set where the log-probabilities of the answer's tokens are asked for. */
  logprobs?: true
}

export const ReplySchema = z.object({
  text: z.string(),
  finish: z.enum(['stop', 'length', 'content-filter', 'tool-calls']),
  toolCalls: z.array(z.object({ id: z.string(), name: z.string(), input: JsonSchema })),
  /** The reply as it goes into the next request, with whatever the provider needs back. */
  messages: z.array(JsonSchema),
  /** The tokens of `text` that the model was not sure of: start, end and probability. */
  doubts: z.array(z.tuple([z.int(), z.int(), z.number()])).optional(),
  /** The model that the provider says answered. */
  model: z.string().optional(),
  usage: z.object({
    inputTokens: z.number().optional(),
    outputTokens: z.number().optional(),
    cachedInputTokens: z.number().optional(),
    cacheWriteTokens: z.number().optional(),
    /** Those of the writes that are kept for an hour, which cost more. */
    longCacheWriteTokens: z.number().optional(),
  }),
})

export type Reply = z.infer<typeof ReplySchema>
export type TokenCounts = Reply['usage']
