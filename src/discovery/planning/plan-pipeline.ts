import { z } from 'zod'
import { type Diagnostic, parseShape, SlotwiseError, warningDiagnostic } from '../../base/index.js'
import { IdSchema } from '../../define/index.js'
import {
  Acceptor,
  type Catalog,
  type HandOff,
  type PipelineData,
  type ResolvedType,
  wireAsText,
} from '../../pipeline/index.js'
import type { Project } from '../../project/index.js'
import { CapabilityIndex } from '../capability-index.js'
import { findType } from '../type-fit.js'
import { type Chain, ChainSearch, provedFirst, type Quest, type Value } from './chains.js'
import { type Goal, weighGoal } from './goal.js'
import { explainMissing, type MissingLink, missingLinks } from './missing-link.js'
import { RenamingGraph } from './renaming.js'
import { TypeGraph } from './type-graph.js'
import { checkOnTrial, nameOfType, namer, pipelineFor } from './write-pipeline.js'

/** The search keeps a value for each set of inputs, so it doubles with each. */
const MOST_INPUTS = 8

const RequestSchema = z.object({
  /** The types at hand. Name one twice for two values of it. */
  from: z.union([z.string(), z.array(z.string()).min(1).max(MOST_INPUTS)]),
  to: z.string(),
  /** In words: what should happen on the way. */
  goal: z.string().trim().optional(),
  /** The pipeline's id. */
  id: IdSchema.optional(),
  /** How many plans to give. */
  top: z.int().min(1).max(20).default(3),
})

export interface PlanRequest extends z.input<typeof RequestSchema> {
  /** Gives the agents' records, and reads the goal. One is built where there is a goal and this is unset. */
  index?: CapabilityIndex
}

export interface PlannedPipeline {
  /** It passes `check`. */
  pipeline: PipelineData
  /** In the order of its steps. */
  agents: string[]
  /** About one for each step, and more for each conversion, unproved hand-off and unused input. */
  cost: number
  handOffs: HandOff[]
  /** The wires that are guesses, the inputs that it does not use, and the parts of the goal that it does not serve. */
  diagnostics: Diagnostic[]
}

export interface PlanResult {
  ok: boolean
  /** The best first. */
  plans: PlannedPipeline[]
  /** Where there is no plan: what would make one. */
  missing: MissingLink[]
  diagnostics: Diagnostic[]
}

const graphs = new WeakMap<Catalog, { revision: number; graph: TypeGraph }>()

/**
 * The best chains of agents and conversions from some types to another.
 *
 * @example
 * const { plans } = await planPipeline(await loadProject(), { from: 'document/pdf', to: 'data/word-count' })
 */
export async function planPipeline(project: Project, { index, ...given }: PlanRequest): Promise<PlanResult> {
  const { catalog } = project
  const request = parseShape(RequestSchema, { value: given }, 'usage/plan', 'The request for a plan')
  const nameInput = namer()
  const inputs = [request.from].flat().map((name, place): Value => {
    const type = typeNamed(catalog, name)
    return { type, name: nameInput(nameOfType(type)), covers: 2 ** place, cost: 0, mayBeMissing: false }
  })
  const target = typeNamed(catalog, request.to)
  const id = request.id ?? unusedId(catalog, `${inputs.map(({ name }) => name).join('-')}-to-${nameOfType(target)}`)
  const goal = await goalOf(project, index, request.goal, inputs.length)

  const graph = graphOf(catalog)
  const quest: Quest = {
    inputs,
    target: { acceptor: new Acceptor([target], catalog.converter), slots: [] },
    wanted: 2 ** (inputs.length + goal.parts.length) - 1,
    merits: goal.merits,
    without: catalog.pipeline(id) ? id : '',
    breadth: request.top,
  }
  const search = new ChainSearch(graph, quest)
  const plans: PlannedPipeline[] = []
  const refusals: Diagnostic[] = []
  const route = `From ${inputs.map(({ type }) => type.id).join(' and ')} to ${target.id}`
  const chains = provedFirst(search.run(), graph, quest)
  for (const chain of chains.length > 0 ? chains : new ChainSearch(new RenamingGraph(graph), quest).run()) {
    const pipeline = pipelineFor(chain, inputs, target, { id, description: request.goal || route })
    const agents = Object.values(pipeline.steps).map(({ agent }) => agent)
    // A better plan with steps added, or with its wires swapped, is no alternative to it.
    if (plans.some((better) => better.agents.length > 0 && better.agents.every((agent) => agents.includes(agent))))
      continue
    const { ok, handOffs, diagnostics } = checkOnTrial(catalog, pipeline)
    if (!ok) refusals.push(...diagnostics.filter(({ severity }) => severity === 'error'))
    const notes = [
      ...guessesIn(pipeline),
      ...shortfallsOf(chain, inputs, goal),
      ...diagnostics.filter(({ severity }) => severity === 'warning'),
    ]
    if (ok) plans.push({ pipeline, agents, cost: Number(chain.cost.toFixed(2)), handOffs, diagnostics: notes })
    if (plans.length === request.top) break
  }

  const diagnostics = [...graph.diagnostics, ...goal.diagnostics]
  if (plans.length > 0) return { ok: true, plans, missing: [], diagnostics }
  const missing = refusals.length > 0 ? [] : missingLinks(graph, search, quest)
  return {
    ok: false,
    plans,
    missing,
    diagnostics: [...diagnostics, ...refusals, ...explainMissing(missing, graph, quest)],
  }
}

function graphOf(catalog: Catalog): TypeGraph {
  const known = graphs.get(catalog)
  if (known?.revision === catalog.revision) return known.graph
  const graph = new TypeGraph(catalog)
  graphs.set(catalog, { revision: catalog.revision, graph })
  return graph
}

async function goalOf(project: Project, given: CapabilityIndex | undefined, goal = '', firstBit = 0): Promise<Goal> {
  if (given) return weighGoal(given, goal, firstBit)
  if (!goal) return { parts: [], merits: new Map(), diagnostics: [] }
  return weighGoal(await CapabilityIndex.build({ project, refresh_strategy: 'on_startup' }), goal, firstBit)
}

function typeNamed(catalog: Catalog, name: string): ResolvedType {
  try {
    if (!/[*#]/.test(name)) return findType(catalog, name) ?? catalog.resolveType(name)
  } catch (thrown) {
    if (!(thrown instanceof SlotwiseError) || thrown.code !== 'type/unknown') throw thrown
    throw new SlotwiseError('usage/unknown-type', thrown.message, { hint: thrown.hint })
  }
  throw new SlotwiseError('usage/unknown-type', `A plan needs a type's id, and "${name}" is not one.`)
}

function unusedId(catalog: Catalog, wanted: string): string {
  const taken = [...catalog.pipelineIds(), ...(catalog.agent(wanted) ? [wanted] : [])]
  return namer(taken.map((id) => id.toLowerCase()))(wanted)
}

function guessesIn({ steps, outputs = {} }: PipelineData): Diagnostic[] {
  const places = [
    ...Object.entries(steps).map(([id, step]) => [id, step.in ?? {}] as const),
    ['outputs', outputs] as const,
  ]
  return places.flatMap(([owner, wires]) =>
    Object.entries(wires).flatMap(([slot, wire]) => {
      if (typeof wire === 'string' || !wire.fields) return []
      const message = `The wire into ${owner}.${slot} is a guess from the fields' names and types: ${wireAsText(wire.fields)}.`
      return warningDiagnostic('plan/guessed-fields', message, { hint: 'See that each pair of fields means the same.' })
    }),
  )
}

function shortfallsOf({ value }: Chain, inputs: readonly Value[], { parts }: Goal): Diagnostic[] {
  const lacks = (_: unknown, place: number): boolean => (value.covers & (2 ** place)) === 0
  return [
    ...inputs
      .filter(lacks)
      .map(({ type }) => warningDiagnostic('plan/unused-input', `The plan has no use for ${type.id}.`)),
    ...parts
      .filter((part, place) => lacks(part, inputs.length + place))
      .map((part) => warningDiagnostic('plan/goal-unmet', `No agent in the plan matches "${part}".`)),
  ]
}
