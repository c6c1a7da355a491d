import { leaveAbsent, type PlainFunction, plainFunctionOf, returnedBy } from '../../authoring/define/index.js'
import type { AgentContext, IAgent } from '../../runtime/index.js'
import { type Awaitable, after, eachInTurn, isPending } from '../values/awaitable.js'
import { reveal } from '../values/views.js'
import { CallContext } from './call-context.js'
import { Drafts } from './drafts.js'
import type { Call } from './environment.js'
import type { WrittenOutput } from './outputs.js'

/** Runs an agent, and gives what it wrote. It waits only where the agent or the store does. */
export function execute(call: Call): Awaitable<WrittenOutput[]> {
  const drafts = new Drafts(call)
  try {
    const work = after(call.agent.load(), (implementation) => start(implementation, call, drafts))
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
  const given: Record<string, unknown> = {}
  const read = eachInTurn(plain.inputs.values(), (name) => {
    const held = call.inputs.get(name)
    if (!held) return leaveAbsent(given, name)
    return after(reveal(call.environment.values, held), (content) => {
      given[name] = content
    })
  })
  const write = (returned: unknown): Awaitable<void> => {
    const result = returnedBy(plain, returned)
    return eachInTurn(Object.keys(result).values(), (name) => {
      const content = result[name]
      return content !== undefined && drafts.write(name, content)
    })
  }
  return after(read, () => {
    const returned = plain.run(given, context)
    // What a function has set going through its context gets its turn before the outputs are closed.
    return plain.mayUseContext || isPending(returned) ? Promise.resolve(returned).then(write) : write(returned)
  })
}
