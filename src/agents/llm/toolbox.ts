import { z } from 'zod'
import { type Json, type JsonObject, SlotwiseError, sha256Hex, suggestFrom } from '../../base/index.js'
import type { AgentData, RunContext, ToolRequest, ToolResult } from '../../define/index.js'
import { type Plan, Planner, type ResolvedType } from '../../pipeline/index.js'
import type { Host } from '../common/adapter.js'
import { encodeValue } from '../wire/index.js'
import { DIALECTS, type Field, type Form, formOf } from './forms/index.js'
import type { Reply, ToolOffer } from './turn.js'

/** A model's call, as its turn keeps it. `name` is the model's name for the tool. */
export const KeptCallSchema = z.object({
  id: z.string(),
  name: z.string(),
  tool: z.string(),
  error: z.string().optional(),
})
type KeptCall = z.infer<typeof KeptCallSchema>

interface Tool {
  id: string
  form: Form
  offer: ToolOffer
}

const isWritable = (type: ResolvedType): boolean =>
  type.items?.every(isWritable) ?? (type.kind !== 'binary' || type.id === '*')

/** The agents and pipelines that a model may call. Each call is a step of the run, checked and validated like any other. */
export class Toolbox {
  readonly #tools = new Map<string, Tool>()

  /** Throws where one of them cannot be a tool. */
  constructor(
    ids: readonly string[],
    private readonly host: Host,
  ) {
    const { catalog } = host
    const planner = new Planner(catalog)
    for (const id of new Set(ids)) {
      const described = catalog.pipeline(id)?.data ?? catalog.agent(id)?.config
      if (!described) {
        const known = [...catalog.agentEntries().map(({ config }) => config.id), ...catalog.pipelineIds()]
        throw new SlotwiseError('llm/tool', `There is no agent "${id}" to be a tool.`, {
          hint: suggestFrom(id, known, 'agents'),
        })
      }
      const form = formOf(this.#argumentsOf(planner.plan(id)), DIALECTS.grammar)
      // Providers take 64 ASCII letters, digits, "_" and "-".
      const name = /^[\w-]{1,64}$/.test(id)
        ? id
        : `${id.replace(/[^\w-]/g, '_').slice(0, 55)}_${sha256Hex(id).slice(0, 8)}`
      this.#tools.set(name, {
        id,
        form,
        offer: { name, description: described.description ?? id, schema: form.schema },
      })
    }
  }

  get offers(): ToolOffer[] {
    return [...this.#tools.values()].map(({ offer }) => offer)
  }

  /** What the run is to do for a model's calls. One that can never run has its error in place of a request. */
  requestsFor(calls: Reply['toolCalls'], context: RunContext): { calls: KeptCall[]; requests: ToolRequest[] } {
    const requests: ToolRequest[] = []
    const kept = calls.map(({ id, name, input }): KeptCall => {
      const tool = this.#tools.get(name)
      context.emit('llm.tool', { tool: tool?.id ?? name, input })
      if (!tool) return { id, name, tool: name, error: `There is no tool "${name}".` }
      const inputs = tool.form.restore(input)
      if (!inputs) return { id, name, tool: tool.id, error: 'The arguments must be a JSON object.' }
      requests.push({ tool: tool.id, inputs })
      return { id, name, tool: tool.id }
    })
    return { calls: kept, requests }
  }

  /** A tool that failed tells the model so. Gives the message with the results, a line of provenance for each call, and each tool's lowest confidence. */
  answer(
    calls: readonly KeptCall[],
    results: readonly ToolResult[],
  ): { message: JsonObject; log: JsonObject[]; scores: Map<string, number> } {
    const scores = new Map<string, number>()
    const log: JsonObject[] = []
    const left = [...results]
    const content = calls.map(({ id: toolCallId, name: toolName, tool, error }): JsonObject => {
      const result = (error === undefined && left.shift()) || { error: error ?? '' }
      const part = { type: 'tool-result', toolCallId, toolName }
      if ('error' in result) {
        log.push({ tool, ...result })
        return { ...part, output: { type: 'error-text', value: result.error } }
      }
      const outputs = Object.entries(result.outputs)
      scores.set(tool, Math.min(scores.get(tool) ?? 1, ...outputs.map(([, { quality }]) => quality?.confidence ?? 1)))
      log.push({ tool, checksums: Object.fromEntries(outputs.map(([name, { checksum }]) => [name, checksum ?? null])) })
      const value = Object.fromEntries(outputs.map(([name, data]) => [name, this.#shown(data)]))
      return { ...part, output: { type: 'json', value } }
    })
    return { message: { role: 'tool', content }, log, scores }
  }

  #shown(data: AgentData): Json {
    if (data.items) return data.items.map((item) => this.#shown(item))
    if (data.content instanceof Uint8Array) return `(${data.content.length} bytes of ${data.type.mimeType})`
    return encodeValue(data)
  }

  #argumentsOf(plan: Plan): Field[] {
    if (!plan.ok) throw SlotwiseError.fromDiagnostics('llm/tool', `${plan.id} cannot be a tool.`, plan.diagnostics)
    const slots = this.host.catalog.agent(plan.id)?.config.inputs ?? []
    return [...plan.inputs.values()].flatMap(({ name, required, acceptor }) => {
      const writable = acceptor.types.filter(isWritable)
      if (writable.length === 0 && required)
        throw new SlotwiseError(
          'llm/tool',
          `${plan.id} cannot be a tool: its input "${name}" takes only bytes, which a model cannot write.`,
        )
      // Every text format is a string to the model, and the first is the one that it will be read as.
      const types = writable.filter(
        (type, index) =>
          type.kind !== 'text' || type.schema || writable.findIndex(({ kind }) => kind === 'text') === index,
      )
      return types.length === 0
        ? []
        : [{ name, required, types, description: slots.find((slot) => slot.name === name)?.description }]
    })
  }
}
