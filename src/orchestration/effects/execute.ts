import { leaveAbsent, type PlainFunction, plainFunctionOf, returnedBy } from '../../authoring/define/index.js'
import type { AgentContext, IAgent } from '../../runtime/index.js'
import { type Awaitable, isPending } from '../values/awaitable.js'
import { reveal } from '../values/views.js'
import { CallContext } from './call-context.js'
import { Drafts } from './drafts.js'
import type { Call } from './environment.js'
import type { WrittenOutput } from './outputs.js'

/** Runs an agent, and gives what it wrote. It waits only where the agent or the store does. */
export function execute(call: Call): Awaitable<WrittenOutput[]> {
  const drafts = new Drafts(call)
  try {
    const agent = call.agent.load()
    const work = isPending(agent) ? agent.then((loaded) => start(loaded, call, drafts)) : start(agent, call, drafts)
    if (isPending(work)) return finish(work, drafts)
  } catch (thrown) {
    drafts.isClosed = true
    throw thrown
  }
  drafts.isClosed = true
  return drafts.collect()
}

async function finish(work: Promise<void>, drafts: Drafts): Promise<WrittenOutput[]> {
  try {
    await work
  } finally {
    drafts.isClosed = true
  }
  return drafts.collect()
}

function start(implementation: IAgent, call: Call, drafts: Drafts): Awaitable<void> {
  const { environment, request, step, cancellation } = call
  cancellation.throwIfAborted()
  const context = new CallContext(call, drafts)
  if (environment.trace) return environment.trace(request.key, step.agentId, () => implementation.execute(context))
  const plain = plainFunctionOf(implementation)
  return plain ? callPlain(plain, call, context, drafts) : Promise.resolve(implementation.execute(context))
}

function callPlain(plain: PlainFunction, call: Call, context: AgentContext, drafts: Drafts): Awaitable<void> {
  const given = readInputs(plain.inputs.values(), call, {})
  return isPending(given)
    ? given.then((read) => runPlain(plain, read, context, drafts))
    : runPlain(plain, given, context, drafts)
}

function readInputs(
  names: IterableIterator<string>,
  call: Call,
  inputs: Record<string, unknown>,
): Awaitable<Record<string, unknown>> {
  for (const name of names) {
    const held = call.inputs.get(name)
    const content = held && reveal(call.environment.values, held)
    if (isPending(content)) {
      return content.then((read) => {
        inputs[name] = read
        return readInputs(names, call, inputs)
      })
    }
    if (held) inputs[name] = content
    else leaveAbsent(inputs, name)
  }
  return inputs
}

function runPlain(
  plain: PlainFunction,
  inputs: Record<string, unknown>,
  context: AgentContext,
  drafts: Drafts,
): Awaitable<void> {
  const returned = plain.run(inputs, context)
  // What a function has set going through its context gets its turn before the outputs are closed.
  if (plain.mayUseContext || isPending(returned))
    return Promise.resolve(returned).then((result) => drafts.writeAll(returnedBy(plain, result)))
  return drafts.writeAll(returnedBy(plain, returned))
}
