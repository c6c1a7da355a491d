// What passes between the scheduler and a backend. All of it is JSON, and none of it is content.

import type { Usage } from '../../define/index.js'
import type { GateVerdict } from '../../pipeline/index.js'

/** A value by its id, and a path into it. */
export interface Pointer {
  value: string
  path: readonly string[]
  /** Set where it was fed back by a loop, and so does not pass through the wire's `as`. */
  carried?: boolean
  /** With `carried`: the inputs of the loop's first round, whose scores it takes. */
  firstInputs?: readonly Pointer[]
  /** The reference that it came by, where its wire has to know. */
  part?: string
  /** Set where an approver put it in place of what the wire brought. */
  corrected?: boolean
}

/** For each slot, its candidates: the first that has a value is used. */
export type Pointers = Record<string, readonly Pointer[]>
/** For each slot, the id of its value. */
export type ValueIds = Record<string, string>

export interface Failure {
  code: string
  message: string
  /** The task that failed, such as `order/ship` or `extract[3]`. */
  step: string
  hint?: string
  path?: string
  /** False where another try cannot help. */
  retryable?: boolean
  retryAfterMs?: number
  /** In a project: the line of its own code that is nearest to where the error was thrown. */
  file?: string
  line?: number
  /** What the task was handed: for each wire, the id of a value, and a JSON Pointer where it took only a field. */
  inputs?: { slot: string; ref: string; field?: string }[]
}

export interface ItemFault {
  index: number
  failure: Failure
}

/** One call of a tool. `task` names its work. */
export interface ToolCall {
  task: string
  tool: string
  inputs: ValueIds
}

export type ToolOutcome = { outputs: ValueIds } | { error: string }

/** A turn in which an agent called tools: the value that records it, and what came of each call. */
export interface Turn {
  value: string
  results: readonly ToolOutcome[]
}

/** Makes a call one turn of a task. */
export interface TurnOfTask {
  task: string
  earlier: readonly Turn[]
}

interface RequestBase {
  /** Names this piece of work, the same in every replay. */
  key: string
  /** The step's path in the plan: `ship`, `order/ship`, or empty for the pipeline itself. */
  step: string
}

/** Work for the backend. Each gets one reply. */
export type Request = RequestBase &
  (
    | { kind: 'call'; inputs: Pointers; attempt: number; earlierTries?: readonly string[]; turn?: TurnOfTask }
    | { kind: 'keep'; reply: Reply }
    | { kind: 'test'; condition: 'when' | 'until'; subject: Pointer | undefined; subjects?: readonly Pointer[] }
    | { kind: 'spread'; list: readonly Pointer[] }
    | { kind: 'gather'; list: string; items: readonly (ValueIds | null)[]; faults?: readonly ItemFault[] }
    | { kind: 'enter'; scope: string; inputs: Pointers }
    | { kind: 'show'; task: string; inputs: Pointers }
    | { kind: 'leave'; scope: string; outputs: Pointers; partial: boolean }
    | { kind: 'gate'; values: ValueIds; onFail: 'fail' | 'skip' | 'review' }
    | { kind: 'ask'; task: string; about: 'approval' | 'review'; values: ValueIds; reason?: string; inputs?: Pointers }
    | { kind: 'giveUp'; failure: Failure; asValue?: boolean; usage?: Usage; inputs?: Pointers }
    | { kind: 'sleep'; milliseconds: number; isDeadline: boolean }
  )

export type RequestOf<Kind extends Request['kind']> = Extract<Request, { kind: Kind }>

export type Reply =
  | { kind: 'values'; values: ValueIds; cached?: boolean; usage?: Usage; turn?: { value: string; calls: ToolCall[] } }
  | { kind: 'list'; value: string; length: number }
  | { kind: 'answer'; holds: boolean; reason?: string; values?: ValueIds; sampled?: GateVerdict['sampled'] }
  | { kind: 'gaveUp'; failure: Failure; values?: ValueIds; usage?: Usage }
  | { kind: 'failed'; failure: Failure; usage?: Usage }

export type Outcome =
  | { status: 'completed'; values: ValueIds }
  | { status: 'skipped' | 'blocked'; reason: string; values?: ValueIds }
  | { status: 'failed'; failure: Failure; values?: ValueIds }

/** What a step did, counted over its items, rounds and tries. */
export interface Tally {
  calls: number
  cached: number
  rounds?: number
  total?: number
}

/** What one agent made of a task, in a step with `escalate`. */
export interface Try {
  /** `read`, or `read[3]` for an item. */
  task: string
  agent: string
  status: 'passed' | 'failed' | 'below-gate'
  reason?: string
  usage?: Usage
}

/** Tells the backend what happened. None is answered. */
export type Notice =
  | { kind: 'started'; task: string; step: string }
  | { kind: 'ended'; task: string; step: string; outcome: Outcome; tally: Tally }
  | { kind: 'itemEnded'; task: string; step: string; index: number; total: number; outcome: Outcome }
  | { kind: 'retrying'; task: string; attempt: number; delayMs: number; failure: Failure }
  | { kind: 'tried'; task: string; step: string; tried: Try }
  | { kind: 'abort'; key: string; reason: string }
  | { kind: 'finished'; outcome: Outcome }

export type Command = Request | Notice

/** Whether a reply is part of a run's state. Failures are not, so a resumed run tries that work again. */
export function isLasting(request: Request, reply: Reply): boolean {
  return reply.kind !== 'failed' && request.kind !== 'sleep' && !(request.kind === 'leave' && request.partial)
}
