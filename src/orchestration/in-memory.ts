import { getOwn } from '../base/index.js'
import type { FormatConverter } from '../formats/index.js'
import type { Plan } from '../pipeline/index.js'
import type { AgentData } from '../runtime/index.js'
import type { InputSlot } from '../schema/index.js'
import { noOutput, Orchestrator, type OrchestratorOptions, optionsOf } from './orchestrator.js'
import { outputOf, type RunResult, valuesBehind } from './run/result.js'
import { MemoryStore } from './storage/memory-store.js'

/** Keeps everything in this process: for tests, and for pipelines inside an application. */
export class InMemoryOrchestrator extends Orchestrator {
  readonly #inputs = new Map<string, Map<string, unknown>>()
  /** For each agent and slot, the run that last gave it. */
  readonly #results = new Map<string, Map<string, RunResult>>()

  constructor(options: OrchestratorOptions | FormatConverter = {}) {
    super(new MemoryStore(), optionsOf(options))
  }

  /** `data` is bare content, a `file(...)`, or `AgentData` such as another agent's output. */
  setInput(agentId: string, slotName: string, data: unknown, instanceId?: string): void {
    const key = keyOf(agentId, instanceId)
    this.#inputs.set(key, (this.#inputs.get(key) ?? new Map()).set(slotName, data))
  }

  override async getOutput(agentId: string, slotName: string, instanceId?: string): Promise<AgentData> {
    const result = this.#results.get(keyOf(agentId, instanceId))?.get(slotName)
    const id = result && getOwn(result.outputs, slotName)?.provenanceRef
    const values = result && valuesBehind(result)
    if (!values || id === undefined) throw noOutput(agentId, slotName)
    return outputOf(values, id)
  }

  /** Where no input was set, it reads back what was written under the same names. */
  override async readInput(agentId: string, slotName: string, slot: InputSlot): Promise<AgentData> {
    const key = keyOf(agentId, undefined)
    const isWritten = !this.#inputs.get(key)?.has(slotName) && this.#results.get(key)?.has(slotName)
    return isWritten ? this.getOutput(agentId, slotName) : super.readInput(agentId, slotName, slot)
  }

  /** An instance's own inputs, over those that all instances share. */
  protected override async inputsFor({ id }: Plan, instanceId: string | undefined): Promise<Record<string, unknown>> {
    return Object.fromEntries(
      [keyOf(id, undefined), keyOf(id, instanceId)].flatMap((key) => [...(this.#inputs.get(key) ?? [])]),
    )
  }

  protected override async publish(
    agentId: string,
    instanceId: string | undefined,
    result: RunResult,
    slots?: string[],
  ): Promise<void> {
    const key = keyOf(agentId, instanceId)
    const results = new Map(slots && this.#results.get(key))
    for (const slot of slots ?? Object.keys(result.outputs)) results.set(slot, result)
    this.#results.set(key, results)
  }
}

const keyOf = (agentId: string, instanceId: string | undefined): string => `${agentId}/${instanceId ?? ''}`
