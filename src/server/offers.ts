import { READY_MADE_AGENTS } from '../agents/index.js'
import { type Diagnostic, infoDiagnostic, SlotwiseError, suggestFrom, warningDiagnostic } from '../base/index.js'
import type { Orchestrator } from '../orchestration/index.js'
import { type AgentEntry, type Catalog, referencesOf } from '../pipeline/index.js'
import { isRemoteKind } from '../schema/index.js'
import { Callable } from './tools/callable.js'

/** In `expose`: all that is served unless `expose` is set. */
const USUAL = '*'
const LISTED_IDS = 5

/** Which agents and pipelines may be called from outside. Those that are held back still work as steps. */
export class Offers {
  readonly catalog: Catalog
  readonly #callables = new Map<string, Callable>()
  readonly #patterns: RegExp[] = []
  #revision = -1

  constructor(
    private readonly orchestrator: Orchestrator,
    private readonly expose: readonly string[] = [USUAL],
  ) {
    this.catalog = orchestrator.catalog
    for (const id of expose.filter((each) => each !== USUAL)) {
      if (id.includes('*')) this.#patterns.push(this.#patternOf(id))
      else if (!this.catalog.whyBroken(id)) orchestrator.check(id)
    }
  }

  /** What its owner should know of what is served. */
  notes(): Diagnostic[] {
    return [...this.#heldBack(), ...this.#ids().flatMap((id) => this.#passedOn(id))]
  }

  /** A pipeline that hands a caller's value to a held-back agent lends the caller that agent's power. */
  #passedOn(id: string): Diagnostic[] {
    return Object.entries(this.catalog.pipeline(id)?.data.steps ?? {}).flatMap(([name, step]) => {
      const agent = this.catalog.agent(step.agent)
      if (!agent || !isRemoteKind(agent.config.kind) || this.allows(step.agent)) return []
      const sources = [...Object.values(step.in ?? {}), step.each ?? []].flat().flatMap(referencesOf)
      const input = sources.find((reference) => reference.startsWith('inputs.'))
      if (input === undefined) return []
      const message = `Callers of ${id} choose what its step ${name} gives to ${step.agent}, through ${input}.`
      const hint = 'If that can name a file, a command or a URL, give the input a type that allows only what is safe.'
      return warningDiagnostic('server/passed-on', message, { hint })
    })
  }

  /** Which of the project's agents are held back without its owner having asked for that. */
  #heldBack(): Diagnostic[] {
    const held = this.#allIds().filter((id) => !this.allows(id) && !isReadyMade(this.catalog.agent(id)))
    if (held.length === 0 || !this.expose.includes(USUAL)) return []
    const more = held.length > LISTED_IDS ? ` and ${held.length - LISTED_IDS} more` : ''
    const message = `Not served, since a remote agent may take a file, a command or a URL: ${held.slice(0, LISTED_IDS).join(', ')}${more}.`
    const hint = `Name those that callers may use, as in --expose '*,${held[0]}'. A name may hold *.`
    return [infoDiagnostic('server/held-back', message, { hint })]
  }

  /** Pipelines first, then the project's agents, then the ready-made ones. */
  all(): Callable[] {
    return this.#ids().map((id) => this.get(id))
  }

  /** Those that can run with nothing but their inputs, as a tool or a skill must. */
  runnable(): Callable[] {
    return this.all().filter(({ plan }) => plan.ok)
  }

  get(id: string): Callable {
    if (this.#revision !== this.catalog.revision) this.#callables.clear()
    this.#revision = this.catalog.revision
    let callable = this.#callables.get(id)
    if (!callable) {
      if (!this.#isKnown(id) || !this.allows(id)) throw this.#unknown(id)
      callable = new Callable(this.catalog, this.orchestrator.check(id))
      this.#callables.set(id, callable)
    }
    return callable
  }

  /** True too of an id that is gone from the project, so that its runs can still be read. */
  allows(id: string): boolean {
    if (this.expose.includes(id) || this.#patterns.some((pattern) => pattern.test(id))) return true
    const agent = this.catalog.pipeline(id) ? undefined : this.catalog.agent(id)
    return this.expose.includes(USUAL) && !(agent && takesInstructions(agent))
  }

  #isKnown(id: string): boolean {
    return Boolean(this.catalog.pipeline(id) ?? this.catalog.agent(id) ?? this.catalog.whyBroken(id))
  }

  #allIds(): string[] {
    return [...new Set([...this.catalog.pipelineIds(), ...this.catalog.agentEntries().map(({ config }) => config.id)])]
  }

  #ids(): string[] {
    return this.#allIds().filter((id) => this.allows(id))
  }

  #patternOf(glob: string): RegExp {
    const pattern = new RegExp(`^${glob.replace(/[.+?^$|\\()[\]{}]/g, '\\$&').replace(/\*+/g, '.*')}$`)
    if (this.#allIds().some((id) => pattern.test(id))) return pattern
    throw new SlotwiseError('usage/unknown-target', `No agent or pipeline matches "${glob}".`)
  }

  #unknown(id: string): SlotwiseError {
    const hint =
      this.#isKnown(id) && this.expose.includes(USUAL)
        ? `It is served only where it is named: --expose '*,${id}'.`
        : suggestFrom(id, this.#ids(), 'ids')
    return new SlotwiseError('usage/unknown-target', `No agent or pipeline "${id}" is served here.`, { hint })
  }
}

export function isReadyMade(entry: AgentEntry | undefined): boolean {
  return READY_MADE_AGENTS.some(({ config }) => config === entry?.config)
}

/**
 * Whether a request to it could name a file, a command or a URL: an imported tool may take any of those,
 * and the ready-made checkers take schemas and patterns as their params.
 */
function takesInstructions(entry: AgentEntry): boolean {
  const { config, params } = entry
  return (
    isRemoteKind(config.kind) ||
    (isReadyMade(entry) && params !== undefined && config.tags?.includes('meta-agent') === true)
  )
}
