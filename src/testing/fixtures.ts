import { z } from 'zod'
import type { RunContext } from '../define/index.js'
import { type AgentDefinition, defineAgent, defineType, Text } from '../define/index.js'

export const Count = defineType({ id: 'conformance/count', schema: z.object({ n: z.int() }) })

type TextSlots<Name extends string> = { readonly [Key in Name]: typeof Text }

/** An agent from `text` to `text`, with a list of the inputs that it was called with. */
export function textAgent(
  id: string,
  work: (text: string, context: RunContext<undefined>) => string | Promise<string> = (text) => `${id}(${text})`,
): { agent: AgentDefinition<TextSlots<'text'>, TextSlots<'text'>, undefined>; calls: string[] } {
  const calls: string[] = []
  const agent = defineAgent({
    id,
    version: '1.2.3',
    inputs: { text: Text },
    outputs: { text: Text },
    async run({ text }, context) {
      calls.push(text)
      return { text: await work(text, context) }
    },
  })
  return { agent, calls }
}

/** Hands its text on with the score that `scoreOf` gives it, or with none. */
export function scoring(id: string, scoreOf: (text: string) => number | undefined): ReturnType<typeof textAgent> {
  return textAgent(id, (text, context) => {
    const confidence = scoreOf(text)
    if (confidence !== undefined) context.quality({ confidence })
    return text
  })
}
