import { getOwn, SlotwiseError, setOwn, toPointer, valueAt } from '../../base/index.js'
import { type QualityMetadata, shortfallOf } from '../../define/index.js'
import type { Plan, PlannedStep, StepData } from '../../pipeline/index.js'
import { resolveField, type Slots } from '../cases/labels.js'
import type { EvalDefinition } from '../definition.js'
import { CERTIFICATES_FOLDER, type EvalHost } from '../host.js'
import type { Basis } from '../running/basis.js'
import { basisOfReaders, basisOfRules, basisOfStep, checksumOfFacts } from '../running/basis.js'

const DEFAULT_LEVEL = 0.9

/** A step with `gate: { risk }`. */
export interface RiskGate {
  /** `<pipeline>.<step>`. */
  name: string
  plan: Plan
  step: PlannedStep
  data: StepData
  risk: number
  level: number
  /** The step with each of its agents, in turn. */
  chain: PlannedStep[]
}

export function riskGateAt(plan: Plan, id: string): RiskGate | undefined {
  const [step, data] = [plan.steps.get(id), getOwn(plan.data.steps, id)]
  if (!step || data?.gate?.risk === undefined) return undefined
  const { risk, level = DEFAULT_LEVEL } = data.gate
  return { name: `${plan.id}.${id}`, plan, step, data, risk, level, chain: [step, ...(step.escalate ?? [])] }
}

export const riskGatesOf = (plan: Plan): RiskGate[] =>
  [...plan.steps.keys()].flatMap((id) => riskGateAt(plan, id) ?? [])

export const certificateFileOf = ({ name }: RiskGate): string =>
  `${CERTIFICATES_FOLDER}/${name.replaceAll('/', '%2F')}.json`

export const slotsOf = ({ agentId, inputs, outputs }: PlannedStep): Slots => ({ id: agentId, inputs, outputs })

/** The fields that the promise is about, as paths. */
export function fieldsOfGate({ data, step }: RiskGate): string[][] {
  const named = data.gate?.fields?.map((field) => resolveField(field, slotsOf(step)))
  const inList = named?.find((path) => path.some((segment) => /^(\*|\d+)$/.test(segment)))
  if (inList)
    throw new SlotwiseError('eval/unknown-field', `A gate names a whole list, and ${inList.join('/')} is inside one.`)
  return named ?? [...step.outputs.keys()].map((name) => [name])
}

interface ScoredOutput {
  quality?: QualityMetadata
  evidence?: Readonly<Record<string, unknown>>
}

/** An extractor scores each field, so a field that the gate is not about need not pull the item down. */
function scoreOfFields(paths: readonly string[][], { quality, evidence = {} }: ScoredOutput): number | undefined {
  if (quality?.completeness !== undefined || paths.some((path) => path.length === 0)) return undefined
  const scores = paths.map((path) =>
    Object.entries(evidence)
      .filter(([pointer]) => `${pointer}/`.startsWith(`${toPointer(path)}/`))
      .map(([, field]) => Number(valueAt(field, ['confidence']))),
  )
  return scores.every(({ length }) => length > 0) ? scores.flat().reduce((a, b) => Math.min(a, b)) : undefined
}

/** The one confidence of an item, the same when certifying and in a run. Undefined where the item cannot pass. */
export function scoreOfItem(gate: RiskGate, outputs: Readonly<Record<string, ScoredOutput>>): number | undefined {
  const fields = fieldsOfGate(gate)
  const extracts = gate.chain.every(({ agent }) => agent?.config.kind === 'extract')
  const scores: number[] = []
  for (const [name, output] of Object.entries(outputs)) {
    const { quality } = output
    const paths = fields.filter(([slot]) => slot === name).map((path) => path.slice(1))
    if (shortfallOf(quality, gate.step.gate ?? {}) !== undefined) return undefined
    if (paths.length === 0) continue
    const score = (extracts ? scoreOfFields(paths, output) : undefined) ?? quality?.confidence
    if (!score || quality?.unscored) return undefined
    scores.push(score)
  }
  return scores.length > 0 ? Math.min(...scores) : undefined
}

export async function basisOfGate(host: EvalHost, gate: RiskGate, definition: EvalDefinition): Promise<Basis> {
  const { plan, step, data, chain, risk, level } = gate
  const basis: Basis = {
    'the gate': checksumOfFacts([risk, level, fieldsOfGate(gate), step.gate]),
    "the step's agents, params or wires": checksumOfFacts([
      chain.map(({ agentId, params }) => [agentId, params]),
      data.in,
      data.each,
    ]),
    ...(await basisOfReaders(host)),
    ...(await basisOfRules(host, definition)),
  }
  for (const each of chain) await basisOfStep(host, each, basis)
  // The steps before it decide what it is given.
  const needsOf = (id: string): readonly string[] => plan.flow.steps.find((each) => each.id === id)?.needs ?? []
  const before = new Set(needsOf(step.id))
  for (const id of before) {
    for (const need of needsOf(id)) before.add(need)
    const first = plan.steps.get(id)
    if (!first) continue
    const own: Basis = {}
    for (const each of [first, ...(first.escalate ?? [])]) await basisOfStep(host, each, own)
    setOwn(basis, `the earlier step ${id}`, checksumOfFacts([own, first.params, plan.data.steps[id]?.in]))
  }
  return basis
}
