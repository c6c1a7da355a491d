import { type Diagnostic, type Json, SlotwiseError } from '../../base/index.js'
import { shortfallOf } from '../../define/index.js'
import type { Constant, Plan, PlannedSlot } from '../../pipeline/index.js'
import type { Pointers, Request, RequestOf, ValueIds } from '../scheduler/index.js'
import type { ValueRecord } from '../values/record.js'
import type { Report } from '../values/value-table.js'
import { materialize, type WireValue } from '../values/wire-value.js'
import { performCall } from './call.js'
import { slotsToApprove } from './corrections.js'
import { type Cancellation, type Environment, findStep, type Performed } from './environment.js'
import { failed, handedTo, thrownAt } from './failure.js'
import { performGather } from './gather.js'
import { deliverAll } from './inputs.js'
import { testRiskGate } from './risk-gate.js'
import { performGiveUp } from './setbacks.js'
import { performTest } from './test-condition.js'

/** The requests that need neither a clock nor a person. */
export type Work = Exclude<Request, { kind: 'sleep' | 'ask' }>

/** Does one piece of the scheduler's work, the same on every backend. Throws only where the store fails. */
export async function perform(environment: Environment, given: Work, cancellation: Cancellation): Promise<Performed> {
  const { secrets } = environment
  // What a turn spends, emits and gives belongs to its task.
  const work = given.kind === 'call' && given.turn ? { ...given, key: given.turn.task } : given
  const notices: Diagnostic[] = []
  let performed: Performed
  try {
    performed = await dispatch(environment, work, cancellation, (notice) => void notices.push(notice))
  } catch (thrown) {
    performed = failed(thrown, work.key.replace(/:\w+$/, ''), false)
  }
  const { reply } = performed
  const usage = work.kind === 'call' ? environment.ledger.take(work.key) : undefined
  if (usage && (reply.kind === 'values' || reply.kind === 'failed')) reply.usage = usage
  if (reply.kind === 'failed') {
    const { values } = environment
    const inputs = work.kind === 'call' || work.kind === 'enter' ? handedTo(values, work.inputs) : []
    const place = thrownAt(performed.cause, values.catalog.root)
    reply.failure = { ...secrets.redactFinding(reply.failure), ...place, ...(inputs.length > 0 && { inputs }) }
  }
  if (notices.length > 0) performed.notices = notices.map((notice) => secrets.redactFinding(notice))
  const secretNames = secrets.names()
  if (secretNames.length > 0) performed.secretNames = secretNames
  return performed
}

async function dispatch(
  environment: Environment,
  work: Work,
  cancellation: Cancellation,
  report: Report,
): Promise<Performed> {
  switch (work.kind) {
    case 'call':
      return performCall(environment, work, cancellation, report)
    case 'test':
      return performTest(environment, work)
    case 'spread':
      return spread(environment, work, report)
    case 'gather':
      return performGather(environment, work)
    case 'enter':
      return bind(
        environment,
        findStep(environment.plan, work.step).step.inputs,
        work.inputs,
        `${work.scope}inputs.`,
        report,
      )
    case 'show':
      return show(environment, work, report)
    case 'leave':
      return bind(
        environment,
        planAt(environment.plan, work.step).outputs,
        work.outputs,
        `${work.scope}outputs.`,
        report,
        work.partial,
      )
    case 'keep':
      return { reply: work.reply }
    case 'gate':
      return (await testRiskGate(environment, work)) ?? gate(environment, work)
    case 'giveUp':
      return performGiveUp(environment, work)
  }
}

function planAt(root: Plan, path: string): Plan {
  return (path && findStep(root, path).step.nested) || root
}

/** Makes the records and lists that a step is about to get values of the run, for an approver to look at. */
function show(environment: Environment, { task, step, inputs }: RequestOf<'show'>, report: Report): Promise<Performed> {
  const slots = slotsToApprove(findStep(environment.plan, step).step)
  const built = new Map([...slots].filter(([name, slot]) => slot.built && Object.hasOwn(inputs, name)))
  return bind(environment, built, inputs, `${task}:show.`, report)
}

async function spread(
  environment: Environment,
  { key, step, list }: RequestOf<'spread'>,
  report: Report,
): Promise<Performed> {
  const { each } = findStep(environment.plan, step).step
  if (!each) throw new Error(`${step} has no each.`)
  const bound = await bind(
    environment,
    new Map([[each.name, each]]),
    { each: list },
    key.slice(0, -each.name.length),
    report,
  )
  const value = bound.reply.kind === 'values' ? (bound.reply.values.each ?? key) : key
  const record = bound.values?.at(-1) ?? environment.values.get(value)
  return { reply: { kind: 'list', value, length: record.items?.length ?? 0 }, values: bound.values }
}

/** Carries values across the edge of a pipeline. One that needs no change keeps its id. */
async function bind(
  { values, secrets }: Environment,
  slots: ReadonlyMap<string, PlannedSlot>,
  pointers: Pointers,
  prefix: string,
  report: Report,
  isPartial = false,
): Promise<Performed> {
  const made: ValueRecord[] = []
  const ids: ValueIds = {}
  for (const [name, wireValue] of await deliverAll(values, slots, pointers, prefix, report, isPartial)) {
    for (const constant of constantsIn(slots.get(name), wireValue))
      secrets.refuseIn(constant, `The constant for ${prefix}${name}`)
    ids[name] = (await materialize(values, wireValue, prefix + name, made)).id
  }
  return { reply: { kind: 'values', values: ids }, values: made.length > 0 ? made : undefined }
}

function constantsIn(slot: PlannedSlot | undefined, { isConstant, isBuilt }: WireValue): Json[] {
  const contents = ({ content, items }: Constant): Json[] => items?.flatMap(contents) ?? [content ?? null]
  const written = ({ constant, built }: PlannedSlot): Json[] =>
    constant ? contents(constant) : (built?.parts.flatMap(written) ?? [])
  return slot && (isConstant || isBuilt) ? written(slot) : []
}

function gate({ plan, values }: Environment, request: RequestOf<'gate'>): Performed {
  const thresholds = findStep(plan, request.step).step.gate ?? {}
  for (const id of Object.values(request.values)) {
    const { quality, scoredBy } = values.get(id)
    const shortfall = shortfallOf(quality, thresholds, scoredBy)
    if (shortfall === undefined) continue
    if (request.onFail === 'fail') throw new SlotwiseError('quality/below-threshold', `${id} ${shortfall} by its gate.`)
    return { reply: { kind: 'answer', holds: false, reason: `${id} ${shortfall}` } }
  }
  return { reply: { kind: 'answer', holds: true } }
}
