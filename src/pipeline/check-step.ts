import { getOwn, type PathSegment, parseDuration, suggestFrom } from '../base/index.js'
import { allOf, type Claim, findExample, implies, not, TRUE } from '../json-schema/index.js'
import { type Absence, absenceOfAll, presenceOf } from './absence.js'
import type { AgentEntry } from './agent-entry.js'
import { type CheckedCondition, checkCondition } from './check-condition.js'
import { comparisonsOf, type StepData } from './definition.js'
import { Acceptor } from './fit.js'
import type { FlowBinding, FlowStep } from './flow.js'
import { keepsType, ownReference } from './loop.js'
import type { Plan, PlannedOutput, PlannedSlot, PlannedStep } from './plan.js'
import { ResolvedType } from './resolved-type.js'
import { ITEM, type Known, parseReference, type Resolved, stepOf } from './scope.js'
import { checkCache, checkCompanions, checkGate, checkParams } from './step-control.js'
import { declareOutputs, notAlways } from './step-outputs.js'
import { inputsOf, outputsOf } from './step-slots.js'
import type { CheckedWire, WireChecker } from './wires.js'

const DEFAULT_CONCURRENCY = 4
const DEFAULT_BACKOFF = '250ms'

export type Callee = { agent: AgentEntry; nested?: undefined } | { agent?: undefined; nested: Plan }

/** One of the agents that may do a step: its own, or one that it escalates to. */
export interface Candidate {
  agentId: string
  callee: Callee
  at: readonly PathSegment[]
  params: unknown
  paramsAt: readonly PathSegment[]
}

/** What arrives at one agent's inputs. */
interface Arrivals {
  inputs: Map<string, PlannedSlot>
  bindings: FlowBinding[]
  /** For each input, why it may have another type than those that arrive. */
  doubts: Map<string, string | undefined>
}

type Slots = ReadonlyMap<string, PlannedSlot>

/** Checks one step against the values before it, and declares its outputs for the steps after it. */
export class StepChecker {
  readonly #at: readonly PathSegment[]
  /** What holds whenever the step, or one of its items, gets as far as its agent. */
  #facts: Claim = TRUE
  #item: Known | undefined

  constructor(
    private readonly id: string,
    private readonly data: StepData,
    private readonly wires: WireChecker,
    private readonly needs: string[],
  ) {
    this.#at = ['steps', id]
  }

  check(candidates: readonly Candidate[]): { step: PlannedStep; flow: FlowStep } | undefined {
    const { id, data, wires } = this
    const { findings } = wires
    const agents = candidates.flatMap((candidate) => {
      const { agent, nested } = candidate.callee
      const slots = nested ? nested.inputs : inputsOf(agent.config, candidate.at, wires)
      return slots ? [{ ...candidate, slots }] : []
    })
    if (agents.length < candidates.length) return undefined
    checkCompanions(data, this.#at, findings)

    const lists = new Acceptor([ResolvedType.listOf([ResolvedType.ANY])], wires.catalog.converter)
    const lacking = this.#checkNeeds(
      agents.map(({ slots }) => slots),
      lists,
    )
    const filtersItems = data.when && comparisonsOf(data.when).some(({ ref }) => parseReference(ref).name === ITEM)
    const ofStep = filtersItems ? undefined : this.#checkWhen()
    const each = this.#checkEach(lists)
    const when = filtersItems ? this.#checkWhen() : ofStep
    const gate = checkGate(data, this.#at, findings)

    const checked = agents.map(({ agentId, callee: { agent, nested }, slots, at, params, paramsAt }, index) => {
      const further = index > 0 ? agentId : undefined
      const arrivals = this.#checkInputs(agentId, slots, further)
      const arriving = new Map(
        [...arrivals.inputs].flatMap(([name, slot]) => (slot.arriving ? [[name, slot.arriving] as const] : [])),
      )
      const outputs = nested ? nested.outputs : outputsOf(agent.config, arriving, at, wires)
      const made = (): PlannedOutput[] =>
        [...outputs.values()].map((output) => ({
          ...output,
          doubt: output.passes ? arrivals.doubts.get(output.passes.input) : output.doubt,
        }))
      const loop = this.#checkLoop(agentId, arrivals, made, further)
      const own = { ...data, agent: agentId, params }
      const step: PlannedStep = {
        id,
        agentId,
        agent,
        nested,
        inputs: arrivals.inputs,
        outputs,
        cache: checkCache(own, agent, this.#at, findings),
        params: findings.attempt(paramsAt, () => checkParams(own, agent, wires, paramsAt)),
        each: each?.slot,
        when: when?.condition,
        until: loop?.condition,
        gate,
        skipsOnReject: data.onReject === 'skip',
      }
      const flow: FlowStep = {
        ...this.#control(),
        agent: agentId,
        inputs: arrivals.bindings,
        nested: nested?.flow,
        each: each?.flow,
        when: when?.flow,
        until: loop?.flow,
      }
      return { step, flow, agentId, at, outputs: made() }
    })

    const unmet = ofStep && { reason: `${id} runs only when ${ofStep.flow.text}`, unless: ofStep.claim }
    const skipped = absenceOfAll([unmet && !implies(presenceOf(lacking), unmet.unless) ? unmet : undefined, lacking])
    declareOutputs(id, data, checked, skipped, wires)
    const [first, ...further] = checked
    if (!first || further.length === 0) return first
    return {
      step: { ...first.step, escalate: further.map(({ step }) => step) },
      flow: { ...first.flow, escalate: further.map(({ flow }) => flow) },
    }
  }

  #control(): Omit<FlowStep, 'agent' | 'inputs'> {
    const { queue, retry = 0, backoff = DEFAULT_BACKOFF, timeout, gate, approve = false, onError, each } = this.data
    return {
      id: this.id,
      queue,
      needs: this.needs,
      retry,
      backoffMs: parseDuration(backoff),
      timeoutMs: timeout === undefined ? undefined : parseDuration(timeout),
      gate: gate && (gate.onFail ?? 'fail'),
      approve,
      ...(onError === 'collect' && each === undefined && { collect: true }),
    }
  }

  /** Why the step may be skipped for want of a value that one of its agents requires. */
  #checkNeeds(slotsOfAgents: readonly Slots[], lists: Acceptor): Absence | undefined {
    const { id, data, wires } = this
    const absences = slotsOfAgents.flatMap((slots) =>
      [...slots.values()].map(({ name, required, acceptor }) => {
        const wire = getOwn(data.in ?? {}, name)
        return required && wire !== undefined ? wires.absenceOf(wire, acceptor) : undefined
      }),
    )
    if (data.each !== undefined) absences.unshift(wires.absenceOf(data.each, lists))
    const lacking = absenceOfAll(absences)
    this.#facts = presenceOf(lacking)
    if (new Set(absences.filter(Boolean).map(presenceOf)).size > 1 && findExample(this.#facts) === 'none') {
      const message = `The step "${id}" never runs, since the values that it requires are never all there.`
      wires.findings.add('warning', this.#at, 'step/never-runs', message, { hint: 'Join the branches with "firstOf".' })
      this.#facts = TRUE
    }
    return lacking
  }

  #checkWhen(): CheckedCondition | undefined {
    const { findings, scope } = this.wires
    const resolve = (text: string, at: readonly PathSegment[]): Resolved | undefined =>
      findings.attempt(at, () => scope.resolve(text, this.#item))
    const when =
      this.data.when && checkCondition(this.data.when, [...this.#at, 'when'], this.#facts, { findings, resolve })
    if (when) this.#facts = allOf([this.#facts, when.claim])
    return when
  }

  #checkEach(acceptor: Acceptor): { slot: PlannedSlot; flow: FlowStep['each'] } | undefined {
    const { each, concurrency = DEFAULT_CONCURRENCY, onError, agent: taker } = this.data
    if (each === undefined) return undefined
    const at = [...this.#at, 'each']
    const wire = this.wires.check({
      wire: each,
      at,
      to: `${this.id}.each`,
      taker,
      acceptor,
      facts: this.#facts,
      isMapped: true,
    })
    this.#require(wire, at)
    this.#item = { types: wire.types.flatMap((list) => list.items ?? []), doubt: wire.doubt, maker: 'the list' }
    return {
      slot: { name: 'each', required: true, acceptor, ...wire.slot, arriving: wire.types },
      flow: {
        ...this.wires.bindingOf(each, wire, acceptor),
        concurrency,
        collect: onError === 'collect',
        stopsAtBudget: true,
      },
    }
  }

  #checkInputs(taker: string, slots: Slots, further: string | undefined): Arrivals {
    const { wires } = this
    const { in: wired = {} } = this.data
    for (const name of Object.keys(wired)) this.#slotAt([...this.#at, 'in', name], taker, name, slots)
    const arrivals: Arrivals = { inputs: new Map(slots), bindings: [], doubts: new Map() }
    for (const slot of slots.values()) {
      const { name, required, acceptor } = slot
      const written = getOwn(wired, name)
      if (written === undefined) {
        const message = `The step "${this.id}" gives nothing to the required input "${name}" of ${taker}.`
        if (required) wires.findings.errorAtKey(this.#at, 'step/missing-input', message, `Add "${name}" under "in".`)
        continue
      }
      const [at, to] = [[...this.#at, 'in', name], `${this.id}.${name}`]
      const labels = further === undefined ? undefined : { agent: further }
      const wire = wires.check({ wire: written, at, to, taker, acceptor, item: this.#item, facts: this.#facts, labels })
      if (required) this.#require(wire, at)
      const mayLack = !required && !implies(this.#facts, wire.arrives)
      arrivals.doubts.set(name, mayLack ? `${to} may be absent, and then has no type to pass on` : wire.doubt)
      arrivals.inputs.set(name, { ...slot, ...wire.slot, arriving: wire.types })
      if (!wire.slot.constant)
        arrivals.bindings.push({ slot: name, required, ...wires.bindingOf(written, wire, acceptor) })
    }
    return arrivals
  }

  /** A skipped step skips those that need it, but a missing field would fail them, unless a condition rules that out. */
  #require({ optionalField }: CheckedWire, at: readonly PathSegment[]): void {
    if (!optionalField) return
    const hint = `Add "when: { ref: ${optionalField.text}, op: exists }", or a second choice with "firstOf".`
    this.wires.refuseOptional(optionalField, at, hint)
  }

  #checkLoop(
    taker: string,
    { inputs, doubts }: Arrivals,
    made: () => PlannedOutput[],
    further: string | undefined,
  ): { condition: CheckedCondition['condition']; flow: FlowStep['until'] } | undefined {
    const { until, max = 1, carry = {} } = this.data
    if (!until) return undefined
    const { wires, id } = this
    const { findings, scope } = wires
    // Inside the loop, the step's name stands for the outputs of the round just ended.
    const declareRound = (): void =>
      scope.declare(
        id,
        new Map(
          made().map(({ name, types, doubt, required }) => [
            name,
            { types, doubt, maker: taker, absence: required ? undefined : notAlways(taker, name) },
          ]),
        ),
      )
    const outputs: ReadonlyMap<string, PlannedOutput> = new Map(made().map((output) => [output.name, output]))
    const carried = Object.entries(carry).map(([name, text]) => ({ name, wire: ownReference(text, id, outputs) }))
    declareRound()
    for (const { name, wire } of carried) {
      if (!keepsType(wire, inputs.get(name)?.arriving ?? [], scope))
        doubts.set(name, `"carry" may give ${id}.${name} another type`)
    }
    declareRound()

    const resolve = (text: string, at: readonly PathSegment[]): Resolved | undefined => {
      const subject = findings.attempt(at, () => scope.resolve(ownReference(text, id, outputs), this.#item))
      if (subject && stepOf(subject.text) !== id)
        findings.add(
          'error',
          at,
          'step/loop',
          `"until" must test an output of "${id}": nothing else changes between rounds.`,
        )
      return subject
    }
    const checked = checkCondition(until, [...this.#at, 'until'], TRUE, { findings, resolve })
    const bindings = carried.flatMap(({ name, wire }): FlowBinding[] => {
      const at = [...this.#at, 'carry', name]
      const slot = this.#slotAt(at, taker, name, inputs)
      if (!slot) return []
      const { acceptor, required } = slot
      // A value is carried only out of a round that did not end the loop.
      const facts = checked && not(checked.claim)
      const labels = further === undefined ? undefined : { agent: further }
      const fed = wires.check({ wire, at, to: `${id}.${name}`, taker, acceptor, facts, labels })
      if (fed.types.length > 0 && stepOf(wire) !== id) {
        const message = `${wire} is no output of "${id}", so it cannot be carried.`
        findings.add('error', at, 'step/loop', message, { hint: 'Give it under "in".' })
      }
      if (required && fed.optionalField)
        wires.refuseOptional(fed.optionalField, at, 'Carry a field that is always there.')
      if (fed.slot.narrowed)
        inputs.set(name, { ...slot, narrowed: new Map([...(slot.narrowed ?? []), ...fed.slot.narrowed]) })
      return [{ slot: name, required, ...wires.bindingOf(wire, fed, acceptor) }]
    })
    return checked && { condition: checked.condition, flow: { ...checked.flow, max, carry: bindings } }
  }

  #slotAt(at: readonly PathSegment[], taker: string, name: string, slots: Slots): PlannedSlot | undefined {
    if (!slots.has(name)) {
      const message = `${taker} has no input "${name}".`
      this.wires.findings.errorAtKey(at, 'step/unknown-input', message, suggestFrom(name, slots.keys(), 'inputs'))
    }
    return slots.get(name)
  }
}
