import { isRecord, SlotwiseError, suggestFrom } from '../../base/index.js'
import type { AgentContext, IAgent } from '../../runtime/index.js'

/** An agent's code as a function from its inputs' content to its outputs'. */
export interface PlainFunction {
  agentId: string
  inputs: readonly string[]
  outputs: readonly string[]
  /** False only where it names one parameter. */
  mayUseContext: boolean
  run(inputs: Record<string, unknown>, context: AgentContext): unknown
}

const functions = new WeakMap<IAgent['execute'], PlainFunction>()

/** The function as an `IAgent`'s method, which works with any context. */
export function executorOf(plain: PlainFunction): IAgent['execute'] {
  async function execute(context: AgentContext): Promise<void> {
    const values: Record<string, unknown> = {}
    for (const name of plain.inputs) {
      if (context.hasInput(name)) values[name] = (await context.readInput(name)).content
      else leaveAbsent(values, name)
    }
    const result = returnedBy(plain, await plain.run(values, context))
    for (const [name, content] of Object.entries(result))
      if (content !== undefined) await context.writeOutput(name, content)
  }
  functions.set(execute, plain)
  return execute
}

/** Lets the engine call the function itself, and spare the provenance and promises that it would never see. */
export function plainFunctionOf({ execute }: IAgent): PlainFunction | undefined {
  return functions.get(execute)
}

/** Hides what every object inherits, for a slot named `constructor` or the like. */
export function leaveAbsent(values: Record<string, unknown>, name: string): void {
  if (name in values) values[name] = undefined
}

export function returnedBy({ agentId, outputs }: PlainFunction, returned: unknown): Record<string, unknown> {
  if (returned === undefined) return {}
  if (isRecord(returned)) return returned
  throw new SlotwiseError('output/invalid', `${agentId} must return an object with a key for each output.`, {
    hint: suggestFrom('', outputs, 'outputs'),
  })
}
