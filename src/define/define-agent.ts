import { fileURLToPath } from 'node:url'
import { isRecord, type JsonObject, parseShape, SlotwiseError, suggestFrom } from '../base/index.js'
import { type AgentConfig, agentSchemas, type ResourceReference } from './config/index.js'
import type { TypeDefinition } from './define-type.js'
import type { IAgent, RunContext } from './runtime/index.js'
import { type AnySchema, schemaFromStandard } from './schemas/index.js'
import { type DraftsOf, type InputSpecs, type OutputSpecs, SlotReader, type ValuesOf } from './slot-specs.js'

type NoSlots = Record<never, never>
type Result<Outputs> =
  NoSlots extends DraftsOf<Outputs> ? DraftsOf<Outputs> | undefined | VoidResult : DraftsOf<Outputs>
type VoidResult = ReturnType<() => void>
type Literals = '' | 0 | boolean | [] | Literals[] | { [key: string]: Literals }
/**
 * The compiler types what `run` returns before it knows the outputs, and would widen `{ kind: 'spam' }` to a string.
 * Until it knows them, this asks it to keep literals and tuples. After that it is `never`.
 */
type KeepLiterals<Outputs> = [Outputs] extends [never] ? Literals | Promise<Literals> : never

export interface AgentOptions<Inputs, Outputs, ParamsInput, Params> {
  id: string
  name?: string
  description?: string
  version?: string
  tags?: string[]
  /** Set `llm` where `run` calls a model, so that an output without a score counts as unscored. */
  kind?: string
  inputs?: Inputs
  outputs?: Outputs
  /** The schema of the constants that a step may pass. */
  params?: AnySchema<ParamsInput, Params>
  resources?: ResourceReference[]
  run(
    inputs: ValuesOf<Inputs>,
    context: RunContext<Params>,
  ): NoInfer<Result<Outputs> | Promise<Result<Outputs>>> | KeepLiterals<Outputs>
}

/** An agent together with its config and the types that it uses. */
export interface AgentDefinition<Inputs = unknown, Outputs = unknown, ParamsInput = unknown> extends IAgent {
  readonly id: string
  readonly config: AgentConfig
  readonly types: readonly TypeDefinition[]
  readonly params?: AnySchema | JsonObject
  /** The file that defined it, from which its resources are found and its code is fingerprinted. */
  readonly file?: string
  /** The text of its `run`, which tells apart agents that one file defines. */
  readonly code?: string
  /** Set by a bundle, whose types are copies of those that it was built from. */
  readonly published?: boolean
  /** For the compiler only. */
  readonly '~slots'?: { inputs: Inputs; outputs: Outputs; params: ParamsInput }
}

/**
 * Declares an agent. The arguments and the result of `run` are inferred from the slots.
 *
 * @example
 * const shout = defineAgent({
 *   id: 'shout',
 *   inputs: { text: Text },
 *   outputs: { loud: Text },
 *   run: ({ text }) => ({ loud: text.toUpperCase() }),
 * })
 */
export function defineAgent<
  const Inputs extends InputSpecs = NoSlots,
  const Outputs extends OutputSpecs = NoSlots,
  ParamsInput = undefined,
  Params = undefined,
>(options: AgentOptions<Inputs, Outputs, ParamsInput, Params>): AgentDefinition<Inputs, Outputs, ParamsInput>
export function defineAgent(options: AgentOptions<InputSpecs, OutputSpecs, unknown, unknown>): AgentDefinition {
  const { inputs = {}, outputs = {}, params, run, ...fields } = options
  const reader = new SlotReader()
  const value = {
    ...fields,
    name: fields.name ?? fields.id,
    inputs: Object.entries(inputs).map(([name, spec]) => ({ name, ...reader.input(spec) })),
    outputs: Object.entries(outputs).map(([name, spec]) => ({ name, ...reader.output(spec) })),
  }
  // As strict as a file: a project's code is loaded without its types being checked.
  const config = parseShape(
    agentSchemas().AgentFileSchema,
    { value, jitless: true },
    'agent/invalid',
    `The agent "${fields.id}"`,
  )
  if (typeof run !== 'function')
    throw new SlotwiseError('agent/invalid', `The agent "${config.id}" has no run function.`)
  if (params) schemaFromStandard(params, `the params of ${config.id}`)

  const execute = executorOf(config, (values, context) => options.run(values, context))
  const file = callerFile(defineAgent)
  return Object.freeze({ id: config.id, config, types: [...reader.types], params, file, code: String(run), execute })
}

/** Makes an `execute` method of a function from the inputs' content to the outputs'. */
export function executorOf(
  { id, inputs = [], outputs = [] }: AgentConfig,
  run: (values: Record<string, unknown>, context: RunContext) => unknown,
): IAgent['execute'] {
  return async (context) => {
    const values: Record<string, unknown> = {}
    for (const { name } of inputs) {
      if (context.hasInput(name)) values[name] = (await context.readInput(name)).content
      // Hides what every object inherits, for a slot named `constructor` or the like.
      else if (name in values) values[name] = undefined
    }
    const returned = await run(values, context)
    if (returned !== undefined && !isRecord(returned)) {
      throw new SlotwiseError('output/invalid', `${id} must return an object with a key for each output.`, {
        hint: suggestFrom(
          '',
          outputs.map(({ name }) => name),
          'outputs',
        ),
      })
    }
    for (const [name, content] of Object.entries(returned ?? {}))
      if (content !== undefined) await context.writeOutput(name, content)
  }
}

export function isAgentDefinition(value: unknown): value is AgentDefinition {
  return isRecord(value) && typeof value.execute === 'function' && isRecord(value.config) && Array.isArray(value.types)
}

/** The file from which `callee` was called. */
export function callerFile(callee: (...args: never[]) => unknown): string | undefined {
  const trace: { stack?: unknown } = {}
  const { stackTraceLimit } = Error
  Error.stackTraceLimit = 1
  Error.captureStackTrace(trace, callee)
  Error.stackTraceLimit = stackTraceLimit
  const frame = String(trace.stack).split('\n')[1] ?? ''
  const location = /(?:\(|at (?:async )?)((?:file:\/\/|\/|[A-Za-z]:[\\/]).*?):\d+:\d+\)?$/.exec(frame)?.[1]
  return location?.startsWith('file:') ? fileURLToPath(location) : location
}
