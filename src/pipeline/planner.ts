import { hasErrors, type Locator, SlotwiseError, suggestFrom } from '../base/index.js'
import type { AgentConfig } from '../define/index.js'
import { expandTypes } from '../define/index.js'
import type { Catalog } from './catalog.js'
import { type Callee, type Candidate, StepChecker } from './check-step.js'
import type { PipelineData, StepData } from './definition.js'
import { counterexampleTo, oneOf } from './facts.js'
import { Findings } from './findings.js'
import { Acceptor } from './fit.js'
import type { Flow } from './flow.js'
import { orderSteps } from './order.js'
import type { Plan, PlannedOutput, PlannedSlot, PlannedStep } from './plan.js'
import { ResolvedType } from './resolved-type.js'
import { INPUTS, ITEM, type Known, Scope } from './scope.js'
import { addTools, DEEPEST_TOOL, type PlanTool } from './tools.js'
import { WireChecker } from './wires.js'

const MAX_NESTING = 64
const RESERVED = new Set([INPUTS, ITEM, 'outputs'])

/** Turns the pipelines of a catalog into plans, each once. */
export class Planner {
  readonly #catalog: Catalog
  readonly #plans = new Map<string, Plan>()
  readonly #open: string[] = []
  #revision = -1

  readonly #planTool: PlanTool

  /** `depth` counts the tools that the plans are made for. */
  constructor(catalog: Catalog, depth = 0) {
    this.#catalog = catalog
    this.#planTool = depth < DEEPEST_TOOL ? (tools, id) => toolPlanner(tools, depth + 1).plan(id) : undefined
  }

  /** The plan of a pipeline, or of one agent run on its own. */
  plan(id: string, params?: unknown): Plan {
    if (this.#revision !== this.#catalog.revision) this.#plans.clear()
    this.#revision = this.#catalog.revision
    const known = params === undefined ? this.#plans.get(id) : undefined
    if (known) return known

    const agent = this.#catalog.pipeline(id) || this.#catalog.whyBroken(id) ? undefined : this.#catalog.agent(id)
    const pipeline = agent ? { data: soloPipeline(agent.config, params) } : this.#catalog.pipeline(id)
    if (!pipeline) throw this.#unknown('usage/unknown-target', id)
    if (!agent && params !== undefined) throw new SlotwiseError('usage/params', `The pipeline ${id} takes no params.`)
    this.#open.push(id)
    try {
      const plan = this.#check(pipeline.data, 'locate' in pipeline ? pipeline.locate : undefined)
      // A failed plan is made again, since its registries may have been filled in since.
      if (plan.ok && params === undefined) this.#plans.set(id, plan)
      return plan
    } finally {
      this.#open.pop()
    }
  }

  #check(data: PipelineData, locate: Locator | undefined): Plan {
    const stepData = new Map(Object.entries(data.steps))
    const findings = new Findings(locate)
    const wires = new WireChecker(this.#catalog, new Scope([...stepData.keys()]), findings)
    const { sorted, needs, cycle } = orderSteps(stepData)
    if (cycle) {
      const message = `These steps wait for each other: ${[...cycle, cycle[0]].join(' → ')}.`
      findings.errorAtKey(
        ['steps', cycle[0] ?? ''],
        'pipeline/cycle',
        message,
        'To repeat a step, use "until" and "carry".',
      )
    }
    for (const id of stepData.keys()) wires.scope.declare(id, undefined)
    const inputs = checkInputs(data, wires)

    const steps = new Map<string, PlannedStep>()
    const flow: Flow = { steps: [], outputs: [] }
    for (const id of sorted) {
      const step = stepData.get(id)
      if (RESERVED.has(id)) {
        findings.errorAtKey(
          ['steps', id],
          'step/name-taken',
          `"${id}" has a meaning of its own, and cannot name a step.`,
        )
        continue
      }
      const candidates = step && this.#candidates(id, step, findings)
      const checked = candidates && new StepChecker(id, step, wires, needs.get(id) ?? []).check(candidates)
      if (!checked) continue
      addTools(checked.step, checked.flow, findings, this.#planTool)
      steps.set(id, checked.step)
      flow.steps.push(checked.flow)
    }
    const outputs = checkOutputs(data, wires, flow)
    const { diagnostics } = findings
    return {
      id: data.id,
      ok: !hasErrors(diagnostics),
      data,
      diagnostics,
      handOffs: wires.handOffs,
      inputs,
      steps,
      outputs,
      flow,
    }
  }

  /** A step's agent, and those that it escalates to. Undefined where one of them cannot be had. */
  #candidates(id: string, { agent, params, escalate = [] }: StepData, findings: Findings): Candidate[] | undefined {
    const further = new Set<string>()
    const found = [agent, ...escalate].flatMap((written, index): Candidate[] => {
      const at = index === 0 ? ['steps', id, 'agent'] : ['steps', id, 'escalate', index - 1]
      const agentId = typeof written === 'string' ? written : written.agent
      if (further.has(agentId)) {
        const hint = 'To try an agent again, use "retry".'
        findings.add('error', at, 'step/escalate', `"escalate" names ${agentId} twice.`, { hint })
      }
      if (index > 0) further.add(agentId)
      const callee = findings.attempt(at, () => this.#callee(agentId))
      if (!callee) return []
      if (typeof written === 'object')
        return [{ agentId, callee, at, params: written.params, paramsAt: [...at, 'params'] }]
      return [{ agentId, callee, at, params, paramsAt: ['steps', id, 'params'] }]
    })
    return found.length > escalate.length ? found : undefined
  }

  #callee(id: string): Callee {
    const agent = this.#catalog.agent(id)
    const isPipeline = this.#catalog.pipeline(id) || this.#catalog.whyBroken(id)
    if (agent && (!isPipeline || this.#open.at(-1) === id)) return { agent }
    if (!this.#catalog.pipeline(id)) throw this.#unknown('agent/unknown', id)
    if (this.#open.includes(id)) {
      throw new SlotwiseError('pipeline/cycle', `A pipeline cannot hold itself: ${[...this.#open, id].join(' → ')}.`)
    }
    if (this.#open.length >= MAX_NESTING) {
      throw new SlotwiseError('pipeline/too-deep', `Pipelines are nested more than ${MAX_NESTING} deep.`)
    }
    const nested = this.plan(id)
    if (nested.ok) return { nested }
    const diagnostics = nested.diagnostics.filter(({ severity }) => severity === 'error')
    throw new SlotwiseError('pipeline/broken', `The pipeline ${id} has errors.`, { diagnostics })
  }

  #unknown(code: string, id: string): SlotwiseError {
    const causes = this.#catalog.whyBroken(id)
    if (causes) return SlotwiseError.fromDiagnostics('agent/broken', `${id} could not be loaded.`, causes)
    if (this.#catalog.agents.has(id)) {
      return new SlotwiseError('agent/no-code', `${id} is in the agent registry, and has no implementation.`, {
        hint: 'Give it one with registerAgent(config, implementation).',
      })
    }
    // A shell completes a file's path, where its id is wanted.
    const stem = String(id).replace(/^.*[/\\](?=.)|\.(ya?ml|json|m?[jt]s)$/g, '')
    const known = [...this.#catalog.pipelineIds(), ...this.#catalog.agentEntries().map(({ config }) => config.id)]
    return new SlotwiseError(code, `There is no agent or pipeline "${id}".`, { hint: suggestFrom(stem, known, 'ids') })
  }
}

const toolPlanners = new WeakMap<Catalog, Planner[]>()

/** One for each level, so that a tool which many agents share is planned once there. */
function toolPlanner(catalog: Catalog, depth: number): Planner {
  const planners = toolPlanners.get(catalog) ?? []
  toolPlanners.set(catalog, planners)
  planners[depth] ??= new Planner(catalog, depth)
  return planners[depth]
}

/** A plan together with those nested in it, each once. */
export function withNested(plan: Plan, found = new Set<Plan>()): Set<Plan> {
  if (found.has(plan)) return found
  found.add(plan)
  for (const { nested } of stepsWithEscalations(plan)) if (nested) withNested(nested, found)
  return found
}

/** A plan's steps, each once for every agent that may do it. */
export function stepsWithEscalations({ steps }: Plan): PlannedStep[] {
  return [...steps.values()].flatMap((step) => [step, ...(step.escalate ?? [])])
}

function checkInputs(data: PipelineData, wires: WireChecker): Map<string, PlannedSlot> {
  const slots = new Map<string, PlannedSlot>()
  const known = new Map<string, Known>()
  for (const [name, written] of Object.entries(data.inputs ?? {})) {
    const input = typeof written === 'string' || Array.isArray(written) ? { types: written } : written
    const required = input.required ?? true
    const acceptor = wires.acceptor(expandTypes([input.types ?? input.type ?? []].flat()), ['inputs', name], {
      convert: false,
    })
    const absence = required
      ? undefined
      : { reason: `the input ${name} is optional`, unless: oneOf(['given', 'not'])('given') }
    known.set(name, { types: acceptor?.types ?? [], absence, maker: 'the caller' })
    if (acceptor) slots.set(name, { name, required, acceptor })
  }
  wires.scope.declare(INPUTS, known)
  return slots
}

function checkOutputs(data: PipelineData, wires: WireChecker, flow: Flow): Map<string, PlannedSlot & PlannedOutput> {
  const outputs = new Map<string, PlannedSlot & PlannedOutput>()
  const byFoldedName = new Map<string, string>()
  for (const [name, wire] of Object.entries(data.outputs ?? {})) {
    const at = ['outputs', name]
    const { type, required = true } = typeof wire === 'string' ? { type: undefined } : wire
    const acceptor = type
      ? wires.acceptor([type], [...at, 'type'])
      : new Acceptor([ResolvedType.ANY], wires.catalog.converter)
    if (!acceptor) continue
    const checked = wires.check({ wire, at, to: `outputs.${name}`, taker: data.id, acceptor })
    const { slot, types, optionalField, doubt } = checked
    const absence = required ? wires.absenceOf(wire, acceptor) : undefined

    const hint = 'Add "required: false", or a branch that always runs with "firstOf".'
    if (required && optionalField) wires.refuseOptional(optionalField, at, hint)
    else if (required && absence) {
      const [severity, code] = absence.joined
        ? (['warning', 'output/unproved'] as const)
        : (['error', 'output/may-be-missing'] as const)
      const example = absence.joined ? counterexampleTo(absence.unless) : undefined
      const why = example ? `no branch runs where ${example.text}` : absence.reason
      const details = example
        ? { hint: 'Add a step for that case to "firstOf", or add "required: false".', counterexample: example.value }
        : { hint }
      wires.findings.add(severity, at, code, `The required output "${name}" may be missing: ${why}.`, details)
    }
    const twin = byFoldedName.get(name.toLowerCase())
    if (twin) {
      const message = `The outputs "${twin}" and "${name}" would be one file on a disk that ignores case.`
      wires.findings.add('error', at, 'output/name-clash', message, { hint: 'Rename one.' })
    }
    byFoldedName.set(name.toLowerCase(), name)
    outputs.set(name, { name, required, acceptor, ...slot, types, doubt: type ? undefined : doubt })
    flow.outputs.push({ slot: name, required, ...wires.bindingOf(wire, checked, acceptor) })
  }
  return outputs
}

/** One agent as a pipeline, so that there is one way to run anything. */
function soloPipeline({ id, inputs = [], outputs = [], version }: AgentConfig, params: unknown): PipelineData {
  const step = RESERVED.has(id) ? 'agent' : id.replaceAll('.', '-')
  const wires = Object.fromEntries(inputs.map(({ name }) => [name, `${INPUTS}.${name}`]))
  return {
    id,
    version,
    inputs: Object.fromEntries(inputs.map(({ name, types, required }) => [name, { types, required }])),
    steps: { [step]: { agent: id, in: wires, params } },
    outputs: Object.fromEntries(outputs.map(({ name, required }) => [name, { ref: `${step}.${name}`, required }])),
  }
}
