import { type Json, SlotwiseError, sha256Hex, toJson, warningDiagnostic } from '../../base/index.js'
import type {
  AgentData,
  Evidence,
  OutputMetadata,
  QualityMetadata,
  Resource,
  RunContext,
  Usage,
} from '../../define/index.js'
import { isWithin } from '../journal/task-keys.js'
import { originalOf } from '../values/original.js'
import { describe, ProvenanceViews, reveal } from '../values/views.js'
import type { WireValue } from '../values/wire-value.js'
import type { Call } from './environment.js'
import { type OutputBuffer, unknownSlot } from './output-buffer.js'
import { noteRefusal } from './refused-output.js'
import { watchOf } from './watch.js'

const ignore = (): void => {}

/** What an agent is handed. */
export class CallContext implements RunContext {
  readonly agentId: string
  readonly instanceId: string | undefined
  readonly runId: string
  readonly attempt: number
  readonly #call: Call
  readonly #buffer: OutputBuffer
  #views: ProvenanceViews | undefined
  #params: { value: unknown } | undefined

  constructor(call: Call, buffer: OutputBuffer) {
    this.agentId = call.step.agentId
    this.instanceId = call.environment.instanceId
    this.runId = call.environment.runId
    this.attempt = call.request.attempt
    this.#call = call
    this.#buffer = buffer
  }

  get signal(): AbortSignal {
    return this.#call.cancellation.signal
  }

  get documentCache(): RunContext['documentCache'] {
    return this.#call.environment.values.content.documents
  }

  get idempotencyKey(): string {
    const { request, environment } = this.#call
    const again = environment.redone?.filter((task) => isWithin(request.key, task)).length
    return sha256Hex(`${this.runId} ${request.key}${again ? ` ${again}` : ''}`).slice(0, 32)
  }

  get params(): unknown {
    const { step, agent } = this.#call
    this.#params ??= {
      value: step.params === undefined ? undefined : (agent.params?.reveal(step.params) ?? toJson(step.params)),
    }
    return this.#params.value
  }

  // Arrow functions, so that an agent may destructure its context.
  readonly hasInput = (slotName: string): boolean => this.#call.inputs.has(slotName)

  readonly readInput = async (
    slotName: string,
    options?: { stored?: boolean; original?: boolean },
  ): Promise<AgentData> => {
    const { values } = this.#call.environment
    const wireValue = options?.original ? await originalOf(values, this.#input(slotName)) : this.#input(slotName)
    this.#views ??= new ProvenanceViews((id) => values.records.get(id))
    return describe(values, wireValue, await reveal(values, wireValue, options?.stored), this.#views)
  }

  readonly inputSchema = (slotName: string): Json | undefined =>
    structuredClone(this.#input(slotName).resolvedType.schema?.emits)

  readonly evidence = (evidence: Evidence, slotName?: string): void => this.#buffer.addExtras({ evidence }, slotName)

  readonly passEvidence = (inputName: string, fields?: Readonly<Record<string, string>>, slot?: string): void =>
    this.#buffer.addPassing({ input: this.#input(inputName), fields, slot })

  #input(slotName: string): WireValue {
    const { inputs, step } = this.#call
    const wireValue = inputs.get(slotName)
    if (wireValue) return wireValue
    if (!step.inputs.has(slotName)) throw unknownSlot(step, 'input', slotName)
    throw new SlotwiseError('slot/absent', `The optional input "${slotName}" was not given.`, {
      hint: 'Ask hasInput first.',
    })
  }

  readonly writeOutput = (slotName: string, content: unknown, extras?: OutputMetadata): Promise<void> => {
    const done = this.#buffer.write(slotName, content, extras).then(ignore)
    // An agent need not await it. The failure is met again when its outputs are collected.
    done.catch((thrown: unknown) => noteRefusal(thrown, slotName, content))
    return done
  }

  readonly quality = (quality: QualityMetadata, slotName?: string): void =>
    this.#buffer.addExtras({ quality }, slotName)

  readonly metadata = (metadata: Record<string, unknown>, slotName?: string): void =>
    this.#buffer.addExtras({ metadata }, slotName)

  readonly progress = (message: string, fraction?: number): void => {
    const { environment, request } = this.#call
    if (!this.#buffer.isClosed)
      environment.emit({ type: 'agent.progress', step: request.key, message: String(message), fraction })
  }

  readonly emit = (name: string, data?: unknown): void => {
    const { environment, request } = this.#call
    if (!this.#buffer.isClosed)
      environment.emit({ type: 'agent.event', step: request.key, name, data: toJson(data ?? null) })
  }

  readonly spend = (usage?: Usage): void => {
    const { environment, request, report } = this.#call
    if (!usage) environment.ledger.assertFundsLeft()
    const warning = usage && environment.ledger.add(request.key, this.agentId, usage)
    if (warning) report(warning)
  }

  readonly warn = (message: string): void => {
    const { environment, request, report } = this.#call
    report(warningDiagnostic('agent/warning', `${request.key}: ${environment.secrets.redactText(String(message))}`))
  }

  readonly convert = (content: unknown, from: string, to: string, file?: string): Promise<unknown> => {
    const { environment, request, cancellation, report, conversions } = this.#call
    const { catalog, content: store } = environment.values
    conversions?.push([from, to])
    return catalog.converter.convert(content, from, to, {
      ...watchOf(environment, request.key, cancellation),
      file,
      report,
      parsed: true,
      cache: store.documents,
      score: (reading) => this.#buffer.addReading(reading),
    })
  }

  readonly secret = (name: string): string => this.#call.environment.secrets.read(name)

  readonly resource = (uri: string): Resource => this.#call.environment.resourceOf(this.#call.agent, uri)
}
