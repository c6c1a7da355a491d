// One call as the wire protocol has it: what goes out from a context, and what comes back into it.
import { getOwn, type JsonObject, setOwn, suggestFrom, toJson } from '../../base/index.js'
import type { AgentData, RunContext } from '../../define/index.js'
import { type AgentConfig, passThroughInputOf } from '../../define/index.js'
import type { Catalog } from '../../pipeline/index.js'
import { decodeValue, encodeValue, type InvocationResult, type ValueType, valueTypeOf } from '../wire/index.js'
import { failure } from './adapter.js'

export interface Outgoing {
  inputs: JsonObject
  types: Record<string, ValueType>
  params?: unknown
}

/** The inputs that were given, by slot, in the form in which they travel. */
export async function readInputs(config: AgentConfig, context: RunContext): Promise<Map<string, AgentData>> {
  const given = new Map<string, AgentData>()
  for (const { name } of config.inputs ?? [])
    if (context.hasInput(name)) given.set(name, await context.readInput(name, { stored: true }))
  return given
}

export async function outgoingOf(config: AgentConfig, context: RunContext): Promise<Outgoing> {
  const outgoing: Outgoing = { inputs: {}, types: {} }
  for (const [name, data] of await readInputs(config, context)) {
    setOwn(outgoing.inputs, name, encodeValue(data))
    setOwn(outgoing.types, name, valueTypeOf(data))
  }
  if (context.params !== undefined) outgoing.params = toJson(context.params)
  return outgoing
}

export interface Delivery {
  config: AgentConfig
  catalog: Catalog
  sent: Outgoing
  /** What to put into the provenance of every output. */
  details: JsonObject
  /** A remote agent may gain outputs without breaking its callers. A local program with one too many has a slip in it. */
  onUndeclared: 'warn' | 'fail'
}

export async function deliver(result: InvocationResult, context: RunContext, delivery: Delivery): Promise<void> {
  const { config, catalog, sent, details, onUndeclared } = delivery
  const declared = config.outputs ?? []
  if (result.usage) context.spend(result.usage)
  for (const warning of result.warnings ?? []) context.warn(warning)
  for (const [name, value] of Object.entries(result.outputs)) {
    const slot = declared.find((output) => output.name === name)
    if (!slot) {
      const message = `${config.id} gave "${name}", which is not one of its outputs`
      const names = declared.map((output) => output.name)
      if (onUndeclared === 'fail')
        throw failure('slot/unknown', `${message}.`, { retryable: false, hint: suggestFrom(name, names, 'outputs') })
      context.warn(`${message}, and was left out.`)
      continue
    }
    const type = catalog.resolveType(slot.type)
    // Most languages write "nothing" as null.
    const acceptsNull = type.kind === 'structured' && !type.items && type.schema?.admit(null).ok !== false
    if (value === null && slot.required === false && !acceptsNull) continue
    const passed = passThroughInputOf(config, slot)
    const inherited = passed && (slot.mimeType ? { mimeType: slot.mimeType } : sent.types[passed.name])
    const stated = passed && (getOwn(result.types ?? {}, name) ?? inherited)
    await context.writeOutput(name, decodeValue(value, [type], `The output "${name}" of ${config.id}`, stated), {
      quality: getOwn(result.quality ?? {}, name),
      evidence: getOwn(result.evidence ?? {}, name),
      metadata: getOwn(result.metadata ?? {}, name),
      provenance: { details: { ...details, ...(result.runId && { remoteRunId: result.runId }) } },
    })
  }
}
