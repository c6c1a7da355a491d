// The requests that set a stored run going, or stop it.

import {
  ApprovalRequestSchema,
  mergeParts,
  ResumeRequestSchema,
  RunRequestSchema,
  RunViewSchema,
  runPath,
  signatureChecksumOf,
} from '../../backends/http/index.js'
import { RerunRequestSchema } from '../../backends/index.js'
import { SlotwiseError, sha256Hex } from '../../base/index.js'
import type { RunHooks } from '../../engine/index.js'
import { Planner } from '../../pipeline/index.js'
import { type Exchange, leavingOf, readJson, sendJson, shaped } from '../http/exchange.js'
import { type Form, isForm, readForm } from '../http/form.js'
import { type LiveRun, resultIfOurs } from '../runs/live-run.js'
import type { ControlledRun } from '../runs/runs.js'
import type { Callable } from '../tools/callable.js'
import { decodeInputs } from '../tools/values.js'
import { calleeOf } from './catalog.js'
import { sendFeed, sendRunEvents } from './events.js'
import { type Operation, paramOf } from './operation.js'

const readRequest = async (exchange: Exchange): Promise<Form> =>
  isForm(exchange) ? readForm(exchange) : { ...(await readJson(exchange)), files: {} }

function withFiles(values: Record<string, unknown>, { files }: Form): Record<string, unknown> {
  const twice = Object.keys(files).find((name) => Object.hasOwn(values, name))
  if (twice === undefined) return { ...values, ...files }
  throw new SlotwiseError('usage/request', `"${twice}" is given twice.`)
}

const wantsEvents = ({ req }: Exchange): boolean => req.header('accept')?.includes('text/event-stream') === true

/** With the run's events, with the run as it stands, or with the run once it has stopped: as the caller prefers. */
async function respond(
  exchange: Exchange,
  { runId, liveRun, after }: ControlledRun,
  doneStatus = 200,
): Promise<Response> {
  const { outgoing, service } = exchange.env
  outgoing.setHeader('location', runPath(runId))
  if (wantsEvents(exchange)) {
    return liveRun ? sendFeed(exchange, liveRun.feed, after) : sendRunEvents(exchange, runId)
  }
  const prefer = exchange.req.header('prefer') ?? ''
  const seconds = /\bwait=(\d{1,6})\b/.exec(prefer)?.[1] ?? (/\brespond-async\b/.test(prefer) ? '0' : undefined)
  const left = leavingOf(exchange)
  const stopped = async (): Promise<void> => {
    if (!(await resultIfOurs(liveRun))) await service.runs.untilStopped(runId, left)
  }
  if (seconds !== '0') await within(stopped(), seconds === undefined ? undefined : Number(seconds) * 1000)
  const view = /\breturn=minimal\b/.test(prefer)
    ? await service.runs.summaryOf(runId)
    : (await service.views.open(runId)).view
  return sendJson(exchange, view, view.stoppedAt === undefined ? 202 : doneStatus)
}

function within(work: Promise<unknown>, milliseconds: number | undefined): Promise<unknown> {
  if (milliseconds === undefined) return work
  return new Promise((resolve, reject) => {
    const timer = setTimeout(resolve, milliseconds)
    work.then(resolve, reject).finally(() => clearTimeout(timer))
  })
}

function assertSignature({ id, plan, catalog }: Callable, expected: string | undefined, params: unknown): void {
  if (expected === undefined) return
  const own = params === undefined ? plan : new Planner(catalog).plan(id, params)
  if (!own.ok || signatureChecksumOf(own) === expected) return
  throw new SlotwiseError('run/contract-changed', `The server's ${id} has other wiring or types than the caller's.`, {
    hint: "Deploy the same definition, or run it by its id to take the server's.",
  })
}

async function startRun(exchange: Exchange): Promise<Response> {
  const { service, traceparent } = exchange.env
  const callable = calleeOf(exchange)
  const body = await readRequest(exchange)

  const { inputs = {}, parts, notices = [], signature, ...options } = shaped(RunRequestSchema, body.value)
  assertSignature(callable, signature, options.params)
  const given = withFiles(mergeParts(decodeInputs(callable, inputs), parts), body)

  const start = (hooks?: RunHooks): Promise<LiveRun> =>
    service.runs.start(callable.id, given, { ...options, notices: [...notices, ...body.warnings], traceparent }, hooks)
  const key = exchange.req.header('idempotency-key')
  if (key)
    return respond(exchange, await service.requests.once(`run ${callable.id} ${key}`, fingerprintOf(body), start), 201)
  const liveRun = await start()
  return respond(exchange, { runId: liveRun.runId, liveRun }, 201)
}

/** By content, since every sending of a form has a new boundary. */
function fingerprintOf({ text, files }: Form): string {
  const uploads = Object.entries(files).map(([name, list]) => [
    name,
    [list].flat().map((each) => sha256Hex(each.read())),
  ])
  return text + JSON.stringify(uploads)
}

export const CONTROL_OPERATIONS: Operation[] = [
  {
    method: 'post',
    path: '/v1/agents/{id}/runs',
    id: 'startRun',
    summary: 'Start a stored run of an agent or a pipeline',
    request: RunRequestSchema,
    response: RunViewSchema,
    gives: 'run',
    handle: startRun,
  },
  {
    method: 'post',
    path: '/v1/runs/{runId}/resume',
    id: 'resumeRun',
    summary: 'Go on with a run that failed, was cancelled or was interrupted',
    request: ResumeRequestSchema,
    response: RunViewSchema,
    gives: 'run',
    async handle(exchange) {
      const { service, traceparent } = exchange.env
      const request = shaped(ResumeRequestSchema, (await readJson(exchange)).value)
      return respond(exchange, await service.runs.resume(paramOf(exchange, 'runId'), { ...request, traceparent }))
    },
  },
  {
    method: 'post',
    path: '/v1/runs/{runId}/rerun',
    id: 'rerun',
    summary: 'Start a new run that reuses all that does not depend on one step',
    request: RerunRequestSchema,
    response: RunViewSchema,
    gives: 'run',
    async handle(exchange) {
      const { service, traceparent } = exchange.env
      const { from, ...control } = shaped(RerunRequestSchema, (await readJson(exchange)).value)
      return respond(
        exchange,
        await service.runs.rerun(paramOf(exchange, 'runId'), from, { ...control, traceparent }),
        201,
      )
    },
  },
  {
    method: 'post',
    path: '/v1/runs/{runId}/approvals',
    id: 'approve',
    summary: 'Answer an approval or a review, and go on with the run',
    request: ApprovalRequestSchema,
    response: RunViewSchema,
    gives: 'run',
    async handle(exchange) {
      const { service, traceparent } = exchange.env
      const body = await readRequest(exchange)
      const { step, values = {}, parts, budget, secrets, ...verdict } = shaped(ApprovalRequestSchema, body.value)
      const decision = { ...verdict, values: withFiles(mergeParts(values, parts), body) }
      const control = { budget, secrets, traceparent, needsNoReplay: !wantsEvents(exchange) }
      return respond(exchange, await service.runs.approve(paramOf(exchange, 'runId'), step, decision, control))
    },
  },
  {
    method: 'post',
    path: '/v1/runs/{runId}/cancel',
    id: 'cancelRun',
    summary: 'Cancel a run that is running or waiting. It can be resumed',
    response: RunViewSchema,
    gives: 'run',
    handle: async (exchange) => respond(exchange, await exchange.env.service.runs.cancel(paramOf(exchange, 'runId'))),
  },
]
