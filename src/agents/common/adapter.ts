import { type Diagnostic, type PathSegment, SlotwiseError, type SlotwiseErrorOptions } from '../../base/index.js'
import type { RunContext } from '../../define/index.js'
import type { Catalog } from '../../pipeline/index.js'
import type { AgentDescription } from '../wire/index.js'

/** Where an agent that is not code lives. */
export interface Host {
  catalog: Catalog
  /** The folder that holds `.env`. */
  root: string
  /** What the agent's own paths are relative to. */
  directory: string
  /** For a remote agent: what the lock file holds of it. */
  pin?: AgentDescription
  /** Where the agents that it calls are, if not in `catalog`. */
  toolCatalog?: Catalog
}

/** A diagnostic, and the key of the agent's config that it is about. */
export interface ConfigDiagnostic extends Diagnostic {
  at: PathSegment[]
}

/** What a kind makes of one agent's settings. Making it starts nothing and loads no SDK. */
export interface Adapter {
  execute(context: RunContext): Promise<void>
  /** What can be known to be wrong before a run. */
  check(): ConfigDiagnostic[]
  /** The part of that which holds outside a project too, where types and files may yet be registered. */
  checkAlone?(): Diagnostic[]
  /** Changes with all that decides its result, beside its config and its resources. */
  identity(): string
  /** The agents and pipelines that it calls on its own. */
  readonly tools?: { catalog: Catalog; ids: readonly string[] }
}

export interface FailureOptions extends SlotwiseErrorOptions {
  retryable: boolean
  retryAfterMs?: number
}

/** An error that tells the engine whether, and when, another try is worth making. */
export function failure(code: string, message: string, options: FailureOptions): SlotwiseError {
  const { retryable, retryAfterMs, ...details } = options
  return Object.assign(new SlotwiseError(code, message, details), { retryable, retryAfterMs })
}

/** Milliseconds in a `Retry-After` header, which holds seconds or a date. */
export function parseRetryAfter(header: string | null | undefined): number | undefined {
  if (!header?.trim()) return undefined
  const delay = Number.isNaN(Number(header)) ? Date.parse(header) - Date.now() : Number(header) * 1000
  return Number.isFinite(delay) ? Math.max(0, Math.ceil(delay)) : undefined
}

export function isTransientStatus(status: number): boolean {
  return [408, 409, 425, 429].includes(status) || (status >= 500 && status !== 501)
}
