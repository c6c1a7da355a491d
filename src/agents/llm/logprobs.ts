// How sure a model was of each value that it wrote, by the log-probabilities of its tokens.

import { visit } from 'jsonc-parser'
import * as z from 'zod'
import { firstIndex, toPointer, valueAt } from '../../base/index.js'
import type { Question, Reply } from './turn.js'

export type Doubt = NonNullable<Reply['doubts']>[number]

/** A token that is likelier than this is not kept. */
const SURE = 0.99

const TokensSchema = z.array(z.object({ token: z.string(), logprob: z.number() }))
type Token = z.infer<typeof TokensSchema>[number]

/** Of OpenAI's models, only those that do not reason give them. Anthropic, Gemini and Bedrock give none. */
export const offersLogprobs = (model: string): boolean =>
  /^((ollama|openai-compatible)\/|(openai|azure)[^/]*\/gpt-[34])/.test(model)

/** Each provider's way to ask for them, merged under the user's own options. */
export function withLogprobs(own: NonNullable<Question['providerOptions']>): typeof own {
  const asking = ['openai', 'azure', 'ollama', 'openaiCompatible'].map((name) => [
    name,
    // The SDK takes OpenAI's `true` for twenty alternatives to every token.
    { logprobs: name === 'openai' || name === 'azure' ? 1 : true, ...own[name] },
  ])
  return { ...own, ...Object.fromEntries(asking) }
}

/** The tokens in one event of Chat Completions, the Responses API or Ollama. */
export function tokensIn(event: unknown): Token[] {
  const listed = valueAt(event, ['choices', '0', 'logprobs', 'content']) ?? valueAt(event, ['logprobs'])
  return TokensSchema.safeParse(listed).data ?? []
}

/** The doubtful ones among the tokens of a piece of text that starts at `start`. */
export function doubtsIn(text: string, start: number, tokens: readonly Token[]): Doubt[] {
  // A token that is part of a character has no text of its own, so its doubt is that of the whole piece.
  const isAligned = tokens.map(({ token }) => token).join('') === text
  let end = start
  return tokens
    .map(({ token, logprob }): Doubt => {
      const probability = Number(Math.exp(logprob).toFixed(4))
      end += token.length
      return isAligned ? [end - token.length, end, probability] : [start, start + text.length, probability]
    })
    .filter(([, , probability]) => probability < SURE)
}

/**
 * Gives the probability of the least likely token of a value in a JSON answer, which does not fall with its length.
 * A provider's form of the schema may have moved a value, which is then found by what it says.
 */
export function likelihoodsIn({ text, doubts = [] }: Reply): (pointer: string, value: unknown) => number {
  const byPointer = new Map<string, { value: unknown; probability: number }>()
  const byValue = new Map<unknown, number>()
  const start = doubts.length > 0 ? text.indexOf('{', text.lastIndexOf('</think>')) : -1
  visit(start < 0 ? '' : text.slice(start), {
    onLiteralValue(value: unknown, offset, length, _line, _column, pathOf) {
      const [from, to] = [start + offset, start + offset + length]
      const within = doubts.slice(
        firstIndex(doubts, ([, end]) => end > from),
        firstIndex(doubts, ([begin]) => begin >= to),
      )
      const probability = within.reduce((least, [, , each]) => Math.min(least, each), 1)
      byPointer.set(toPointer(pathOf()), { value, probability })
      byValue.set(value, Math.min(probability, byValue.get(value) ?? 1))
    },
  })
  return (pointer, value) => {
    const found = byPointer.get(pointer)
    return found && found.value === value ? found.probability : (byValue.get(value) ?? 1)
  }
}
