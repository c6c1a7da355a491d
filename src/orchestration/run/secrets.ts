import { isRecord, type Json, type JsonObject, SlotwiseError, setOwn, toJson } from '../../base/index.js'
import type { Failure } from '../scheduler/index.js'
import type { AgentEvent } from './events.js'

export const REDACTED = '[redacted]'
const SECRET_NAME = /(^|_)(API_?KEY|KEY|TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|AUTH|PAT|DSN)(_|$)/i
const NOT_THE_SECRET = /_(PATH|FILE|DIR|SOCK|NAME|TYPE|MODE)$/i
const URL_PASSWORD = /(\b[a-z][a-z0-9+.-]{0,30}:\/\/[^\s/:@]{0,256}:)[^\s/@]{1,256}@/gi
/** Shorter values would be found in innocent text. */
const SHORTEST_GUESSED = 8

/** Keeps secrets out of a run's records and events. */
export class Secrets {
  /** Those that the caller or an agent named as secrets. */
  readonly #declared: Set<string>
  #all: string[] | undefined
  #inNames: string[] | undefined

  constructor(declared: readonly string[] = []) {
    this.#declared = new Set(declared.filter(Boolean))
  }

  read(name: string): string {
    const value = process.env[name]
    if (!value)
      throw Object.assign(new SlotwiseError('secret/missing', `The environment variable ${name} is not set.`), {
        retryable: false,
      })
    if (this.#declared.has(value)) return value
    this.#all = undefined
    this.#inNames = undefined
    this.#declared.add(value)
    return value
  }

  /** Also hides the values of environment variables whose names say that they are secret, and passwords in URLs. */
  redactText(text: string): string {
    // Reading the environment is slow, so it waits until there is text to clean.
    this.#all ??= longestFirst([...this.#declared, ...guessedSecrets()])
    return without(this.#all, text)
  }

  /** Programs read by name, so a guess, such as `SORT_KEY=timestamp`, or a short secret must not change one. */
  #redactName(name: string): string {
    this.#inNames ??= longestFirst([...this.#declared].filter(({ length }) => length >= SHORTEST_GUESSED))
    return without(this.#inNames, name)
  }

  redact(value: Json): Json {
    if (typeof value === 'string') return this.redactText(value)
    if (value === null || typeof value !== 'object') return value
    if (Array.isArray(value)) return value.map((item) => this.redact(item))
    const cleaned: JsonObject = {}
    let hidden = 0
    for (const [key, member] of Object.entries(value)) {
      const safe = this.#redactName(key)
      // Keys that differed only in their secrets must stay apart.
      const isTaken = safe !== key && (Object.hasOwn(cleaned, safe) || Object.hasOwn(value, safe))
      setOwn(cleaned, isTaken ? `${safe} (${++hidden})` : safe, this.redact(member))
    }
    return cleaned
  }

  redactFailure(failure: Failure): Failure {
    const { message, hint, path } = failure
    return {
      ...failure,
      message: this.redactText(message),
      ...(hint && { hint: this.redactText(hint) }),
      ...(path && { path: this.redactText(path) }),
    }
  }

  redactEvent(event: AgentEvent): AgentEvent {
    return event.type === 'agent.event'
      ? { ...event, name: this.#redactName(String(event.name)), data: this.redact(toJson(event.data)) }
      : { ...event, message: this.redactText(event.message) }
  }

  /** Content is never rewritten, so content that holds a declared secret is refused. */
  refuseIn(content: unknown, subject: string): void {
    if (this.#declared.size === 0 || !this.#isIn(content, new Set())) return
    throw Object.assign(
      new SlotwiseError('secret/in-content', `${subject} holds a secret, and would put it on record.`),
      { retryable: false },
    )
  }

  #isIn(content: unknown, seen: Set<unknown>): boolean {
    const text =
      content instanceof Uint8Array ? Buffer.from(content.buffer, content.byteOffset, content.length) : content
    if (typeof text === 'string' || Buffer.isBuffer(text))
      return [...this.#declared].some((secret) => text.includes(secret))
    if (seen.has(content) || !(isRecord(content) || Array.isArray(content))) return false
    seen.add(content)
    return Object.entries(content).some(([key, member]) => this.#isIn(key, seen) || this.#isIn(member, seen))
  }
}

const longestFirst = (secrets: string[]): string[] => secrets.flatMap(spellingsOf).sort((a, b) => b.length - a.length)

function without(secrets: readonly string[], text: string): string {
  const cleaned = secrets.reduce((rest, secret) => rest.replaceAll(secret, REDACTED), text)
  return cleaned.includes('@') ? cleaned.replace(URL_PASSWORD, `$1${REDACTED}@`) : cleaned
}

function guessedSecrets(): string[] {
  const names = Object.keys(process.env).filter((name) => SECRET_NAME.test(name) && !NOT_THE_SECRET.test(name))
  return names.map((name) => process.env[name] ?? '').filter((value) => value.length >= SHORTEST_GUESSED)
}

/** As it is, and as it looks inside a URL or inside JSON. */
function spellingsOf(secret: string): string[] {
  return [...new Set([secret, encodeURIComponent(secret.toWellFormed()), JSON.stringify(secret).slice(1, -1)])]
}
