import { rootCauseOf } from '../../base/index.js'
import type { DataType, RunContext } from '../../define/index.js'
import { type FailureOptions, failure, isTransientStatus } from '../common/adapter.js'
import type { Outgoing } from '../common/exchange.js'
import type { Variables } from '../common/variables.js'
import type { AgentDescription, InvocationResult, TypeDescription } from '../wire/index.js'

/** What it takes to reach a server. */
export interface Access {
  variables: Variables
  /** Where a server that we start runs. */
  root: string
  signal: AbortSignal
}

/** A remote agent as it is at present. */
export interface RemoteView {
  description: AgentDescription
  call(sent: Outgoing, access: Access, context: RunContext): Promise<InvocationResult>
}

/** An agent behind some protocol. */
export interface Remote {
  /** For messages and provenance, with its variables not filled in. */
  readonly address: string
  readonly settings: object
  /** Inputs that its settings fill, and that are therefore no slots. */
  readonly fixed?: readonly string[]
  /** Throws where its settings name something that the project lacks. Gives what they name. */
  verify?(root: string): unknown
  look(access: Access): Promise<RemoteView>
}

/** Marks a description whose server gives no schemas. */
export const UNCHECKED_TAG = 'unchecked'

/** How long a server may take to say what it offers. A call itself is limited only by its step's `timeout`. */
export const LOOK_TIMEOUT_MS = 60_000

export function lookingSignal({ signal }: Access): AbortSignal {
  return AbortSignal.any([signal, AbortSignal.timeout(LOOK_TIMEOUT_MS)])
}

export function urlOf(setting: string, { variables }: Access): URL {
  const text = variables.expand(setting)
  if (/^https?:\/\//i.test(text) && URL.canParse(text)) return new URL(text)
  throw failure('remote/url', `${setting} is not an http or https URL.`, { retryable: false })
}

export function unreachable(address: string, thrown: unknown): Error {
  return failure('remote/unreachable', `${address} cannot be reached: ${rootCauseOf(thrown).replace(/\.$/, '')}.`, {
    retryable: true,
    cause: thrown,
  })
}

export function refused(address: string, status: number, detail: string, stated: Partial<FailureOptions> = {}): Error {
  const isDenied = status === 401 || status === 403
  return failure(
    isDenied ? 'remote/unauthorized' : 'remote/failed',
    `${address} answered ${status}${detail ? `: ${detail}` : '.'}`,
    {
      retryable: stated.retryable ?? isTransientStatus(status),
      retryAfterMs: stated.retryAfterMs,
      hint: isDenied ? `Give it a token in its headers, as Authorization: Bearer \${NAME}.` : stated.hint,
    },
  )
}

export const generalType = ({ id, format }: DataType): TypeDescription => ({ id, mimeType: format.mimeType })
