import { once } from '../../base/index.js'
import type { IAgent, RunContext } from '../../define/index.js'
import type { Plan } from '../../pipeline/index.js'
import type { WrittenOutput } from '../values/record.js'
import { CallContext } from './call-context.js'
import type { Call } from './environment.js'
import { findStep } from './environment.js'
import { OutputBuffer } from './output-buffer.js'

/** Runs an agent, and gives what it wrote. */
export async function execute(call: Call): Promise<WrittenOutput[]> {
  const { environment, request, step, cancellation } = call
  const buffer = new OutputBuffer(call)
  try {
    const agent = await call.agent.load()
    cancellation.throwIfAborted()
    const work = (): Promise<void> =>
      runGuardedAgent(agent, Object.assign(new CallContext(call, buffer), call.turn && { conversation: call.turn }))
    await (environment.trace
      ? environment.trace(request.key, step.agentId, work, isToolAt(environment.plan, request.step))
      : work())
  } finally {
    buffer.isClosed = true
  }
  return call.turn?.hasCalledTools ? [] : buffer.collect()
}

async function runGuardedAgent(agent: IAgent, context: RunContext): Promise<void> {
  watchForExit()
  await agent.execute(context)
}

/** An agent that calls `process.exit(0)` must not make its unfinished run look like a success. The application itself may. */
const watchForExit = once(() => {
  process.on('exit', (code) => {
    if (code !== 0 || process.exitCode) return
    Error.stackTraceLimit = Number.POSITIVE_INFINITY
    if (!new Error().stack?.includes(runGuardedAgent.name)) return
    process.stderr.write('An agent called process.exit before its run had ended.\n')
    process.exitCode = 1
  })
})

function isToolAt(plan: Plan, path: string): boolean {
  return path.includes('/') && findStep(plan, path.slice(0, path.lastIndexOf('/'))).step.tools !== undefined
}
