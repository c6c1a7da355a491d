// The only file that uses the A2A SDK. It is loaded by the first call.
import { setTimeout as sleep } from 'node:timers/promises'
import { type Message, type Part, Role, type Task, TaskState } from '@a2a-js/sdk'
import {
  type Client,
  ClientFactory,
  DefaultAgentCardResolver,
  JsonRpcTransportFactory,
  RestTransportFactory,
  ServiceParameters,
  withA2AExtensions,
} from '@a2a-js/sdk/client'
import { messageOf, SlotwiseError, shorten, valueAt } from '../../../base/index.js'
import type { RunContext } from '../../../define/index.js'
import { failure } from '../../common/adapter.js'

const FIRST_POLL_MS = 20
const SLOWEST_POLL_MS = 2000
const POLL_RETRIES = 5
const LONGEST_WAIT_MS = 60_000
/** JSON-RPC's codes, and A2A's, for a request that would be refused again. */
const LASTING_CODES = [-32700, -32600, -32601, -32602, -32004, -32005, -32008, -32009]
const CANCEL_TIMEOUT_MS = 5000
/** Most servers still speak version 0.3. */
const legacyCompat = { enabled: true }

export type Request = Pick<Message, 'parts' | 'metadata' | 'extensions'>

export interface Answer {
  /** The task's artifacts, or else the agent's one message. */
  pieces: { parts: Part[]; metadata: Message['metadata'] }[]
  taskId?: string
}

/** Sends a message, and follows its task to the end. Cancelling the step cancels the task. */
export async function send(
  card: unknown,
  request: Request,
  fetchImpl: typeof fetch,
  address: string,
  context: RunContext,
): Promise<Answer> {
  const { signal } = context
  try {
    const cardResolver = new DefaultAgentCardResolver({ legacyCompat })
    const transports = [
      new JsonRpcTransportFactory({ fetchImpl, legacyCompat }),
      new RestTransportFactory({ fetchImpl, legacyCompat }),
    ]
    const factory = new ClientFactory({ transports, cardResolver, clientConfig: { polling: true } })
    const client = await factory.createFromAgentCard(cardResolver.normalizeAgentCard(card))
    const message = {
      ...request,
      messageId: context.idempotencyKey,
      role: Role.ROLE_USER,
      contextId: '',
      taskId: '',
      referenceTaskIds: [],
    }
    const configuration = { acceptedOutputModes: [], taskPushNotificationConfig: undefined, returnImmediately: true }
    const serviceParameters =
      request.extensions.length > 0 ? ServiceParameters.create(withA2AExtensions(...request.extensions)) : undefined
    const first = await client.sendMessage(
      { tenant: '', message, configuration, metadata: undefined },
      { signal, serviceParameters },
    )
    if ('parts' in first) return { pieces: [first] }

    let task = first
    const { id } = task
    try {
      for (let delay = FIRST_POLL_MS, said = ''; isUnderWay(task); delay = Math.min(delay * 1.5, SLOWEST_POLL_MS)) {
        if (statusTextOf(task) !== said) context.progress(statusTextOf(task))
        said = statusTextOf(task)
        await sleep(delay, undefined, { signal })
        task = await poll(client, id, signal)
      }
      return answerOf(task, address)
    } finally {
      // Nobody here will come back to a task that is still open. Whether the server agrees changes nothing for us.
      if (isUnderWay(task) || isWaiting(task))
        await client
          .cancelTask({ tenant: '', id, metadata: undefined }, { signal: AbortSignal.timeout(CANCEL_TIMEOUT_MS) })
          .catch(() => {})
    }
  } catch (thrown) {
    signal.throwIfAborted()
    if (thrown instanceof SlotwiseError) throw thrown
    throw failure('remote/failed', `${address} failed: ${shorten(messageOf(thrown), 1000)}`, {
      retryable: !isLasting(thrown),
      cause: thrown,
    })
  }
}

/** The task goes on while its server is busy or out of reach, so that is no reason to give it up at once. */
async function poll(client: Client, id: string, signal: AbortSignal): Promise<Task> {
  for (let retry = 0; ; retry++) {
    try {
      return await client.getTask({ tenant: '', id, historyLength: 0 }, { signal })
    } catch (thrown) {
      const delayMs = Number(valueAt(thrown, ['retryAfterMs']) ?? 100 * 2 ** retry)
      if (valueAt(thrown, ['retryable']) !== true || retry >= POLL_RETRIES || delayMs > LONGEST_WAIT_MS) throw thrown
      await sleep(delayMs, undefined, { signal })
    }
  }
}

function isLasting(thrown: unknown): boolean {
  return LASTING_CODES.includes(Number(valueAt(thrown, ['envelopeCode']))) || valueAt(thrown, ['statusCode']) === 400
}

const isIn = (task: Task, ...states: TaskState[]): boolean => states.some((state) => state === task.status?.state)
const isUnderWay = (task: Task): boolean => isIn(task, TaskState.TASK_STATE_SUBMITTED, TaskState.TASK_STATE_WORKING)
const isWaiting = (task: Task): boolean =>
  isIn(task, TaskState.TASK_STATE_INPUT_REQUIRED, TaskState.TASK_STATE_AUTH_REQUIRED)

function statusTextOf({ status }: Task): string {
  return (status?.message?.parts ?? [])
    .flatMap(({ content }) => (content?.$case === 'text' ? [content.value] : []))
    .join(' ')
}

function answerOf(task: Task, address: string): Answer {
  const { artifacts = [], status, id: taskId } = task
  if (isIn(task, TaskState.TASK_STATE_COMPLETED))
    return { pieces: artifacts.length > 0 ? artifacts : status?.message ? [status.message] : [], taskId }
  const state = (TaskState[status?.state ?? 0] ?? 'unknown').replace('TASK_STATE_', '').toLowerCase().replace('_', ' ')
  const reason = statusTextOf(task)
  const message = `The task of ${address} ended as "${state}"${reason ? `: ${shorten(reason, 1000)}` : '.'}`
  throw failure(isWaiting(task) ? 'remote/needs-input' : 'remote/failed', message, {
    retryable: isIn(task, TaskState.TASK_STATE_FAILED),
  })
}
