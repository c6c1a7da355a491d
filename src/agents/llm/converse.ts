import { z } from 'zod'
import { type Json, type JsonObject, SlotwiseError, shorten } from '../../base/index.js'
import type { RunContext } from '../../define/index.js'
import { DEEPEST_TOOL } from '../../pipeline/index.js'
import { failure } from '../common/adapter.js'
import { JsonSchema } from '../wire/description.js'
import type { AnswerFormat } from './answer.js'
import type { ModelSession } from './session.js'
import { ChargeSchema } from './session.js'
import type { LlmSettings } from './settings.js'
import type { Toolbox } from './toolbox.js'
import { KeptCallSchema } from './toolbox.js'
import type { Reply } from './turn.js'

const KEPT_OF_AN_ANSWER = 2000

interface Setup {
  session: ModelSession
  context: RunContext
  settings: LlmSettings
  system: string
  opening: JsonObject[]
  format: AnswerFormat
  toolbox: Toolbox
  /** Writes the values of a valid answer. A `value/invalid` from it is repaired like any other fault. */
  accept(values: JsonObject, details: JsonObject, reply: Reply): Promise<void>
}

const AttemptSchema = z.object({ answer: z.string(), faults: z.array(z.string()) })
type Attempt = z.infer<typeof AttemptSchema>

/** What a turn that calls tools leaves for the next: all that it added to the conversation. */
const TurnStateSchema = z.object({
  messages: z.array(JsonSchema),
  calls: z.array(KeptCallSchema),
  attempts: z.array(AttemptSchema),
  charges: z.array(ChargeSchema),
})

/**
 * Takes one turn: talks to a model until it gives a valid answer or calls tools, and sends a wrong answer back with its
 * faults. The run does the calls, and comes back for the next turn.
 */
export async function converse({
  session,
  context,
  settings,
  system,
  opening,
  format,
  toolbox,
  accept,
}: Setup): Promise<void> {
  const messages: Json[] = [...opening]
  const attempts: Attempt[] = []
  const toolCalls: JsonObject[] = []
  const toolScores = new Map<string, number>()
  const { conversation } = context
  const turns = (await conversation?.turns()) ?? []
  for (const turn of turns) {
    const state = TurnStateSchema.parse(turn.state)
    const { message, log, scores } = toolbox.answer(state.calls, turn.results)
    // The answer is made from what the tools gave. A later round with the same tool is a new try.
    for (const [tool, confidence] of scores) toolScores.set(tool, confidence)
    messages.push(...state.messages, message)
    toolCalls.push(...log)
    attempts.push(...state.attempts)
    session.charges.push(...state.charges)
  }
  const before = { messages: messages.length, attempts: attempts.length, charges: session.charges.length }
  for (;;) {
    // A grammar leaves a model no way to call a tool, so with tools it binds only a repair.
    const isFree =
      ['grammar', 'gemini'].includes(session.model.schemaForm) && toolbox.offers.length > 0 && attempts.length === 0
    // Gemini before version 3 refuses a request that has both.
    const hidesTools = session.model.schemaForm === 'gemini' && !isFree && format.schema !== undefined
    const reply = await session.ask(
      {
        system,
        messages,
        schema: isFree ? undefined : format.schema,
        tools: hidesTools ? [] : toolbox.offers,
      },
      format,
    )
    refuseUnfinished(reply, session.model.name)
    messages.push(...reply.messages)
    if (reply.toolCalls.length > 0) {
      if (turns.length >= settings.maxToolRounds) {
        const message = `${context.agentId} still calls tools after ${settings.maxToolRounds} rounds.`
        throw failure('llm/tool-limit', message, {
          retryable: false,
          hint: 'Raise maxToolRounds, or say in the prompt when to stop.',
        })
      }
      if (!conversation) throw cannotCallTools(context.agentId, toolbox)
      const { calls, requests } = toolbox.requestsFor(reply.toolCalls, context)
      return conversation.callTools(requests, {
        messages: messages.slice(before.messages),
        calls,
        attempts: attempts.slice(before.attempts),
        charges: session.charges.slice(before.charges),
      } satisfies z.infer<typeof TurnStateSchema>)
    }
    const attempt: Attempt = { answer: shorten(reply.text, KEPT_OF_AN_ANSWER), faults: [] }
    attempts.push(attempt)
    const reading = format.read(reply.text)
    const details = {
      ...session.details(),
      ...(attempts.length > 1 && { attempts }),
      ...(toolCalls.length > 0 && { toolCalls }),
    }
    attempt.faults = 'faults' in reading ? reading.faults : await faultsOf(accept(reading.values, details, reply))
    if (attempt.faults.length === 0) {
      const confidence = Math.min(...toolScores.values())
      if (confidence < 1 && !settings.criteria && !settings.evidence) context.quality({ confidence, unscored: true })
      return
    }
    context.emit('llm.rejected', attempt)
    if (attempts.length > settings.repairs) throw neverValid(attempts, session.model.name)
    const list = attempt.faults.map((fault) => `- ${fault}`).join('\n')
    messages.push({
      role: 'user',
      content: `That answer is not valid:\n${list}\nGive the whole answer again, corrected.`,
    })
  }
}

function cannotCallTools(agentId: string, { offers }: Toolbox): Error {
  if (offers.length === 0)
    return failure('llm/tool', `The model of ${agentId} called a tool, and has none.`, { retryable: true })
  return failure('llm/tool-limit', `${agentId} cannot call its tools here.`, {
    retryable: false,
    hint: `Tools call tools at most ${DEEPEST_TOOL} levels deep. A Temporal workflow that began before tools were steps must be resumed.`,
  })
}

async function faultsOf(write: Promise<void>): Promise<string[]> {
  try {
    await write
    return []
  } catch (thrown) {
    if (thrown instanceof SlotwiseError && /^(value|input|format)\//.test(thrown.code)) return [thrown.message]
    throw thrown
  }
}

/** The same request would end the same way, so neither is tried again. */
function refuseUnfinished({ finish, text, usage }: Reply, model: string): void {
  const said = text.trim() ? `: ${shorten(text.trim(), 300)}` : '.'
  if (finish === 'content-filter')
    throw failure('llm/refused', `${model} refused to answer${said}`, { retryable: false })
  if (finish !== 'length') return
  const after = usage.outputTokens === undefined ? '' : ` after ${usage.outputTokens} tokens`
  throw failure('llm/cut-off', `The answer of ${model} was cut off${after}${said}`, {
    retryable: false,
    hint: 'Raise maxTokens, or ask for less at a time.',
  })
}

function neverValid(attempts: readonly Attempt[], model: string): Error {
  const lines = attempts.map(
    ({ answer, faults }, index) =>
      `  ${index + 1}. ${shorten(answer.replace(/\s+/g, ' '), 300)}\n     ${faults.join('; ')}`,
  )
  const path = /^\/\S*/.exec(attempts.at(-1)?.faults[0] ?? '')?.[0]
  const tries = attempts.length === 1 ? 'one try' : `${attempts.length} tries`
  return failure('llm/invalid-answer', [`${model} gave no valid answer in ${tries}:`, ...lines].join('\n'), {
    retryable: true,
    path,
  })
}
