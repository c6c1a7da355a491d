import type { Plan } from '../../pipeline/index.js'
import { isRemoteKind } from '../../schema/index.js'
import type { RequestOf, ValueIds } from '../scheduler/index.js'
import { type Awaitable, after, isPending } from '../values/awaitable.js'
import { timestamp, type ValueRecord } from '../values/record.js'
import type { Report } from '../values/value-table.js'
import { executeCached } from './cached-call.js'
import { type Call, type Cancellation, type Environment, findStep, type Performed } from './environment.js'
import { execute } from './execute.js'
import { failed } from './failure.js'
import { deliverAll } from './inputs.js'
import { type Originals, originalsOf, type WrittenOutput } from './outputs.js'
import { basisOf, type CallFacts, recordOutput } from './record-output.js'

const UNVERSIONED = '0.0.0'

/** Hands an agent its inputs, runs it or reuses its result, and records what it gave. */
export function performCall(
  environment: Environment,
  request: RequestOf<'call'>,
  cancellation: Cancellation,
  report: Report,
): Awaitable<Performed> {
  const { plan, step } = findStep(environment.plan, request.step)
  const { agent } = step
  if (!agent) throw new Error(`${request.step} is not an agent.`)
  const start = (inputs: Call['inputs']): Awaitable<Performed> =>
    callAgent({ environment, request, step, agent, inputs, cancellation, report }, plan)
  return after(deliverAll(environment.values, step.inputs, request.inputs, `${request.key}.`, report), start)
}

function callAgent(call: Call, plan: Plan): Awaitable<Performed> {
  const { step, request } = call
  if (step.cache) {
    return executeCached(call, step.cache.ttlMs).then(
      ({ outputs, reusedFrom }) => recordCall(call, plan, outputs, reusedFrom),
      (thrown) => failed(thrown, request.key, true),
    )
  }
  let outputs: Awaitable<WrittenOutput[]>
  try {
    outputs = execute(call)
  } catch (thrown) {
    return failed(thrown, request.key, true)
  }
  if (!isPending(outputs)) return recordCall(call, plan, outputs)
  return outputs.then(
    (written) => recordCall(call, plan, written),
    (thrown) => failed(thrown, request.key, true),
  )
}

function recordCall(call: Call, plan: Plan, outputs: WrittenOutput[], reusedFrom?: string): Awaitable<Performed> {
  const facts = factsOf(call, plan, reusedFrom)
  for (const { slot } of outputs) {
    if (call.step.outputs.get(slot)?.passes)
      return originalsFor(call, outputs).then((originals) => recordOutputs(outputs, facts, originals))
  }
  return recordOutputs(outputs, facts)
}

function factsOf({ environment, request, agent, inputs }: Call, plan: Plan, reusedFrom: string | undefined): CallFacts {
  const { id: agentId, version = UNVERSIONED, kind } = agent.config
  const { instanceId, confidenceRule } = environment
  return {
    task: request.key,
    producer: instanceId
      ? { agentId, instanceId, version, timestamp: timestamp() }
      : { agentId, version, timestamp: timestamp() },
    basis: basisOf(inputs),
    rule: confidenceRule ?? plan.data.confidenceRule ?? environment.plan.data.confidenceRule,
    opaque: kind === 'llm' || isRemoteKind(kind),
    reusedFrom,
  }
}

/** For each output that hands an input on, the values inside that input. */
async function originalsFor(
  { environment, step, inputs }: Call,
  outputs: WrittenOutput[],
): Promise<Map<string, Originals>> {
  const originals = new Map<string, Originals>()
  for (const { slot } of outputs) {
    const passes = step.outputs.get(slot)?.passes
    if (passes) originals.set(slot, await originalsOf(environment.values, inputs.get(passes.input)))
  }
  return originals
}

function recordOutputs(outputs: WrittenOutput[], facts: CallFacts, originals?: Map<string, Originals>): Performed {
  let made: ValueRecord[] | undefined
  const values: ValueIds = {}
  for (const output of outputs) {
    const records = recordOutput(output, facts, originals?.get(output.slot))
    values[output.slot] = records[records.length - 1]?.id ?? ''
    made = made ? made.concat(records) : records
  }
  return {
    reply: facts.reusedFrom ? { kind: 'values', values, cached: true } : { kind: 'values', values },
    values: made ?? [],
  }
}
