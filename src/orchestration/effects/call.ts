import { isRemoteKind } from '../../schema/index.js'
import type { RequestOf, ValueIds } from '../scheduler/index.js'
import { after, isPending } from '../values/awaitable.js'
import { timestamp, type ValueRecord } from '../values/record.js'
import type { Report } from '../values/value-table.js'
import { executeCached } from './cached-call.js'
import { type Cancellation, type Environment, findStep, type Performed } from './environment.js'
import { execute } from './execute.js'
import { failed } from './failure.js'
import { deliverAll } from './inputs.js'
import { originalsOf } from './outputs.js'
import { basisOf, type CallFacts, recordOutput } from './record-output.js'

const UNVERSIONED = '0.0.0'

/** Hands an agent its inputs, runs it or reuses its result, and records what it gave. */
export async function performCall(
  environment: Environment,
  request: RequestOf<'call'>,
  cancellation: Cancellation,
  report: Report,
): Promise<Performed> {
  const { plan, step } = findStep(environment.plan, request.step)
  const { agent } = step
  if (!agent) throw new Error(`${request.step} is not an agent.`)
  // Always awaited, so that no agent's code runs inside the driver's own.
  const inputs = await deliverAll(environment.values, step.inputs, request.inputs, `${request.key}.`, report)

  const call = { environment, request, step, agent, inputs, cancellation, report }
  let result: Awaited<ReturnType<typeof executeCached>>
  try {
    const work = step.cache ? executeCached(call, step.cache.ttlMs) : after(execute(call), (outputs) => ({ outputs }))
    result = isPending(work) ? await work : work
  } catch (thrown) {
    return failed(thrown, request.key, true)
  }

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
    note: result.reusedFrom && `reused from the cache of run ${result.reusedFrom}`,
  }
  let made: ValueRecord[] | undefined
  const values: ValueIds = {}
  for (const output of result.outputs) {
    const passes = step.outputs.get(output.slot)?.passes
    const originals = passes && (await originalsOf(environment.values, inputs.get(passes.input)))
    const records = recordOutput(output, facts, originals)
    values[output.slot] = records.at(-1)?.id ?? ''
    made = made ? made.concat(records) : records
  }
  return {
    reply: result.reusedFrom ? { kind: 'values', values, cached: true } : { kind: 'values', values },
    values: made ?? [],
  }
}
