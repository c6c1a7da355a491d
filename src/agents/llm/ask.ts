// Sends a request until it is answered. With the files that it imports, it is loaded by the first live request.
import { setTimeout as sleep } from 'node:timers/promises'
import { formatDuration, SlotwiseError } from '../../base/index.js'
import type { RunContext } from '../../define/index.js'
import { failure } from '../common/adapter.js'
import { diagnose } from './diagnose.js'
import { Limiter } from './limits/limiter.js'
import type { Connection } from './providers/connect.js'
import { type Listener, send } from './send.js'
import type { LlmSettings } from './settings.js'
import { estimateTokens, textOf, wordsIfCut } from './tokens.js'
import type { Question, Reply } from './turn.js'

const FIRST_BACKOFF_MS = 500
/** A longer wait is left to the step's own `retry`, or to a resume. */
const LONGEST_WAIT_MS = 60_000
/** A request that is refused this often while others get through is itself at fault. */
const MOST_REFUSALS = 30

/** Models whose server has refused to give log-probabilities. An answer does without them. */
const withoutLogprobs = new Set<string>()

/** Waits for its turn at the account, and sends the request again where the provider is busy or the answer breaks off. */
export async function ask(
  { model, account }: Connection,
  question: Question,
  context: RunContext,
  { retries, limits }: LlmSettings,
  listener: Omit<Listener, 'onAccepted'>,
): Promise<Reply> {
  const { signal } = context
  const limiter = Limiter.of(account)
  const text = textOf(question)
  const tokens = estimateTokens(text) + (question.maxTokens ?? 0)
  for (let [retry, refusals] = [0, 0]; ; ) {
    limiter.restrict(limits)
    const permit = await limiter.acquire(tokens, signal, retry + refusals > 0)
    let used: number | undefined = 0
    const server = `${account} ${question.model}`
    const logprobs = withoutLogprobs.has(server) ? undefined : question.logprobs
    let waitForRetry: () => Promise<void>
    try {
      // Others may have spent the budget during the wait.
      context.spend()
      const reply = await send(model, { ...question, logprobs }, context, {
        ...listener,
        onAccepted: permit.accepted,
        onUsage(usage, isEstimate) {
          used = usage.inputTokens === undefined ? undefined : usage.inputTokens + (usage.outputTokens ?? 0)
          listener.onUsage(usage, isEstimate)
        },
      })
      refuseCutPrompt(text, reply, question.model)
      return reply
    } catch (thrown) {
      signal.throwIfAborted()
      if (thrown instanceof SlotwiseError) throw thrown
      const { code, message, retryable, retryAfterMs, hint, headers = {} } = diagnose(thrown, question.model)
      if (logprobs && !retryable && /logprob/i.test(message)) {
        withoutLogprobs.add(server)
        continue
      }
      const error = failure(code, message, { retryable, retryAfterMs, hint, cause: thrown })
      if (!retryable || (retryAfterMs ?? 0) > LONGEST_WAIT_MS) throw error
      const isLimit = code === 'llm/rate-limited'
      if (!isLimit && retry >= retries) throw error
      const delayMs = isLimit
        ? permit.refused(headers, retryAfterMs)
        : (retryAfterMs ?? Math.round(FIRST_BACKOFF_MS * 2 ** retry * (0.5 + Math.random() / 2)))
      context.emit('llm.retry', { code, delayMs })
      context.progress(`${message} Trying again in ${formatDuration(delayMs)}.`)
      waitForRetry = async () => {
        if (!isLimit) await sleep(delayMs, undefined, { signal })
        // Requests that went out with this one may yet be answered.
        else if (!limiter.isServing) await limiter.afterPause(signal)
        const isFree = isLimit && limiter.isServing && ++refusals <= MOST_REFUSALS
        if (!isFree && retry++ >= retries) throw error
      }
    } finally {
      permit.release(used)
    }
    await waitForRetry()
  }
}

function refuseCutPrompt(text: string, { usage }: Reply, model: string): void {
  const words = wordsIfCut(text, usage.inputTokens)
  if (words === undefined) return
  const message = `The server of ${model} cut the prompt: it read ${usage.inputTokens} tokens of ${words} words.`
  throw failure('llm/prompt-too-long', message, {
    retryable: false,
    hint: 'Give the server a longer context, or send less.',
  })
}
