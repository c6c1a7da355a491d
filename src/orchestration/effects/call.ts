import type { Plan } from '../../pipeline/index.js'
import { isRemoteKind } from '../../schema/index.js'
import type { RequestOf, ValueIds } from '../scheduler/index.js'
import { type Awaitable, after, attempt, eachInTurn } from '../values/awaitable.js'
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
  return after(deliverAll(environment.values, step.inputs, request.inputs, `${request.key}.`, report), (inputs) => {
    const call = { environment, request, step, agent, inputs, cancellation, report }
    return attempt(
      () => (step.cache ? executeCached(call, step.cache.ttlMs) : after(execute(call), asFresh)),
      (result) => recordCall(call, plan, result),
      (thrown) => failed(thrown, request.key, true),
    )
  })
}

type CallResult = Awaited<ReturnType<typeof executeCached>>

const asFresh = (outputs: WrittenOutput[]): CallResult => ({ outputs })

function recordCall(call: Call, plan: Plan, { outputs, reusedFrom }: CallResult): Awaitable<Performed> {
  const { environment, request, step, agent, inputs } = call
  const { id: agentId, version = UNVERSIONED, kind } = agent.config
  const { instanceId, confidenceRule } = environment
  const facts: CallFacts = {
    task: request.key,
    producer: instanceId
      ? { agentId, instanceId, version, timestamp: timestamp() }
      : { agentId, version, timestamp: timestamp() },
    basis: basisOf(inputs),
    rule: confidenceRule ?? plan.data.confidenceRule ?? environment.plan.data.confidenceRule,
    opaque: kind === 'llm' || isRemoteKind(kind),
    note: reusedFrom && `reused from the cache of run ${reusedFrom}`,
  }
  let made: ValueRecord[] | undefined
  const values: ValueIds = {}
  const record = (output: WrittenOutput, originals?: Originals): void => {
    const records = recordOutput(output, facts, originals)
    values[output.slot] = records.at(-1)?.id ?? ''
    made = made ? made.concat(records) : records
  }
  const recorded = eachInTurn(outputs.values(), (output) => {
    const passes = step.outputs.get(output.slot)?.passes
    if (!passes) return record(output)
    return originalsOf(environment.values, inputs.get(passes.input)).then((originals) => record(output, originals))
  })
  return after(recorded, () => ({
    reply: reusedFrom ? { kind: 'values', values, cached: true } : { kind: 'values', values },
    values: made ?? [],
  }))
}
