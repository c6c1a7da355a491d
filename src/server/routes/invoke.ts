import type { Socket } from 'node:net'
import { type Invocation, InvocationResultSchema, InvocationSchema } from '../../agents/index.js'
import { type Diagnostic, isJsonObject, SlotwiseError, warningDiagnostic } from '../../base/index.js'
import { valuesOf } from '../../orchestration/http/index.js'
import type { RunOptions, RunResult } from '../../orchestration/index.js'
import { type Exchange, type JsonBody, jsonOf, readBody, sendJsonText, shaped } from '../http/exchange.js'
import { HttpProblem } from '../http/problem.js'
import { invocationResultOf } from '../invocation.js'
import type { Callable } from '../tools/callable.js'
import { decodeInputs, errorOfRun } from '../tools/values.js'
import { withinTrace } from '../trace.js'
import { calleeOf } from './catalog.js'
import type { Operation } from './operation.js'

export const INVOKE_OPERATION: Operation = {
  method: 'post',
  path: '/v1/agents/{id}/invoke',
  id: 'invoke',
  summary: 'Call an agent or a pipeline, and get its outputs. Dropping the connection cancels it',
  request: InvocationSchema,
  response: InvocationResultSchema,
  async handle(exchange) {
    const callable = calleeOf(exchange)
    const bytes = await readBody(exchange)
    await exchange.env.service.batches.join(callable.kind === 'agent' ? 'transient' : 'stored')
    const body = jsonOf(exchange, bytes)
    const key = exchange.env.incoming.headers['idempotency-key']
    const work = (): Promise<string> => invoke(exchange, callable, body)
    const text = await (key
      ? exchange.env.service.replays.once(`invoke ${callable.id} ${key}`, body.text, work)
      : work())
    return sendJsonText(exchange, text)
  },
}

async function invoke(exchange: Exchange, callable: Callable, body: JsonBody): Promise<string> {
  const { inputs, types, params }: Invocation = shaped(InvocationSchema, body.value)
  const given = decodeInputs(callable, inputs, types)
  const options = { params, notices: noticesOf(body) }
  const result = await (callable.kind === 'agent' ? runTransient : runStored)(exchange, callable.id, given, options)
  if (result.status === 'completed') return JSON.stringify(await invocationResultOf(result, valuesOf(result)))

  const { runId, status, error } = result
  if (status === 'cancelled' && exchange.env.service.capacity.isDraining)
    throw new SlotwiseError('server/draining', 'The server shut down before the run ended.')
  const retryable = error !== undefined && error.retryable !== false
  const fields = { status: error ? 500 : 409, retryable, retryAfterMs: error?.retryAfterMs, members: { runId } }
  throw new HttpProblem(errorOfRun(result), fields)
}

/** A later caller may send keys that this server does not know, so they are no fault. */
function noticesOf({ value, warnings }: JsonBody): readonly Diagnostic[] {
  const unknown = isJsonObject(value)
    ? Object.keys(value).filter((key) => !Object.hasOwn(InvocationSchema.shape, key))
    : []
  if (unknown.length === 0) return warnings
  return [
    ...warnings,
    warningDiagnostic('usage/unknown-key', `Ignored ${unknown.join(', ')}: inputs go under "inputs".`),
  ]
}

const controllers = new WeakMap<Socket, AbortController>()

/** One for all the calls of a connection, since making one costs as much as a trivial agent does. */
function controllerOf(socket: Socket): AbortController {
  const known = controllers.get(socket)
  if (known) return known
  const controller = new AbortController()
  controllers.set(socket, controller)
  if (socket.destroyed) controller.abort()
  else socket.once('close', () => controller.abort())
  return controller
}

/** The caller keeps the record of this call, and tries again if it is lost, so nothing is stored here. */
async function runTransient(
  { env: { service, incoming, traceparent } }: Exchange,
  id: string,
  inputs: Record<string, unknown>,
  { params, notices }: RunOptions,
): Promise<RunResult> {
  const { capacity, source } = service
  capacity.assertRoom()
  const controller = controllerOf(incoming.socket)
  const stop = (): void => controller.abort()
  capacity.enter(stop)
  try {
    const options = { params, notices, signal: controller.signal }
    const result = await withinTrace(traceparent, () => source.transient.run(id, inputs, options))
    if (result.status !== 'completed') source.transient.forget(result.runId)
    return result
  } finally {
    capacity.leave(stop)
  }
}

/** A pipeline may wait for a person, and so needs its record. */
async function runStored(
  { env: { service, outgoing, traceparent } }: Exchange,
  id: string,
  inputs: Record<string, unknown>,
  options: RunOptions,
): Promise<RunResult> {
  const stretch = await service.runs.start(id, inputs, { ...options, traceparent, isAttached: true })
  if (outgoing.destroyed) stretch.cancel()
  outgoing.once('close', () => stretch.cancel())
  return stretch.result
}
