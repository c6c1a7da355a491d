import { APICallError, InvalidResponseDataError, JSONParseError, NoOutputGeneratedError } from 'ai'
import { isRecord, messageOf, rootCauseOf, SlotwiseError, shorten } from '../../base/index.js'
import { isTransientStatus, parseRetryAfter } from '../common/adapter.js'

const isGarbled = (thrown: unknown): boolean =>
  [InvalidResponseDataError, JSONParseError, NoOutputGeneratedError].some((kind) => kind.isInstance(thrown))

/** OpenAI and Anthropic name the kind of an error in mid-stream, and llama.cpp gives a status as its code. */
const blamesRequest = ({ type, code }: Record<string, unknown>): boolean =>
  type === 'invalid_request_error' || code === 400

interface Diagnosis {
  code: string
  message: string
  retryable: boolean
  retryAfterMs?: number
  hint?: string
}

/** What a failed request means, and whether another is worth sending. */
export function diagnose(thrown: unknown, model: string): Diagnosis {
  if (thrown instanceof SlotwiseError) throw thrown
  const said = shorten(messageOf(thrown), 500).replace(/\.?\s*$/, '.')
  const call = APICallError.isInstance(thrown) ? thrown : undefined
  const status = call?.statusCode
  if (status === undefined || status < 400) {
    // A network fault is a TypeError, and an error in mid-stream is the provider's own object.
    const isOutage =
      call !== undefined ||
      isGarbled(thrown) ||
      thrown instanceof TypeError ||
      (isRecord(thrown) && !(thrown instanceof Error) && !blamesRequest(thrown))
    if (!isOutage)
      return { code: 'llm/rejected', message: `${model} cannot take this request: ${said}`, retryable: false }
    const cause = thrown instanceof Error ? `${rootCauseOf(thrown)}.` : said
    return { code: 'llm/unavailable', message: `${model} gave no whole answer: ${cause}`, retryable: true }
  }
  const message = `${model} answered ${status}: ${said}`
  if (status === 401 || status === 403)
    return { code: 'llm/unauthorized', message, retryable: false, hint: 'Check its API key.' }
  // OpenAI reports an empty account as 429 too, and no wait helps with that.
  if (call?.responseBody?.includes('insufficient_quota')) return { code: 'llm/no-quota', message, retryable: false }
  if (status === 404) {
    const hint = "Check the model's name, and the base URL, which usually ends in /v1."
    return { code: 'llm/rejected', message, retryable: false, hint }
  }
  if (!isTransientStatus(status)) return { code: 'llm/rejected', message, retryable: false }
  const headers = call?.responseHeaders ?? {}
  const retryAfterMs = Number(headers['retry-after-ms']) || parseRetryAfter(headers['retry-after'])
  return { code: status === 429 ? 'llm/rate-limited' : 'llm/unavailable', message, retryable: true, retryAfterMs }
}
