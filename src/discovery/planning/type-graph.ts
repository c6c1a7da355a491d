import { appendTo, type Diagnostic, messageOf, warningDiagnostic } from '../../base/index.js'
import { type AgentConfig, ANY_TYPE, baseTypeOf, type TypeSchema } from '../../define/index.js'
import { Acceptor, type Catalog, type Fit, ResolvedType } from '../../pipeline/index.js'
import { runnableConfigs } from '../sources/project.js'
import { isGuess } from '../type-fit.js'
import { marksGiven, marksNeeded, mayFit } from './marks.js'

/** All the slots that take the same types. */
export interface Socket {
  acceptor: Acceptor
  slots: Slot[]
}

export interface Slot {
  agent: Step
  name: string
  required: boolean
  socket: Socket
}

/** An agent or a pipeline that a plan may use. */
export interface Step {
  id: string
  /** 1 for an agent. A pipeline costs a little more than its steps would. */
  cost: number
  inputs: Slot[]
  outputs: { name: string; type: ResolvedType; required: boolean }[]
}

/** A way for a type into a socket. */
export interface Link {
  cost: number
  /** Set where the type is a list, and the socket takes its items. */
  each: boolean
  /** Set where only a check at run time can say that the value is of the socket's type. */
  isCast?: boolean
  /** Set where it fits this schema only if fields are renamed. */
  renamedFor?: TypeSchema
}

/** In steps. A guess costs more than two agents, so that a real producer is preferred to it. */
const COSTS = { conversion: 0.2, otherType: 0.1, structural: 0.3, checked: 0.3, each: 0.3, any: 1, guess: 2.5 }

function costOf(fit: Fit, source: ResolvedType): number {
  if (fit.status === 'broken') return Number.POSITIVE_INFINITY
  if (isGuess(fit)) return COSTS.guess
  if (fit.rule === 'any') return COSTS.any
  const items = fit.items && source.itemTypes()
  if (fit.items && items) return Math.max(0, ...fit.items.map((item, at) => costOf(item, items[at] ?? source)))
  return (
    (fit.route ? COSTS.conversion : 0) +
    (fit.rule === 'structural' ? COSTS.structural : fit.rule === 'same' ? 0 : COSTS.otherType) +
    (fit.status === 'checked' ? COSTS.checked : 0)
  )
}

/** Reading a document can always fail, and no plan from one does without that. */
function isCast(fit: Fit, source: ResolvedType): boolean {
  const isDocument = ({ items, kind }: ResolvedType): boolean => items?.every(isDocument) ?? kind === 'binary'
  return isGuess(fit) || (fit.status === 'checked' && !isDocument(source))
}

/** Which agents a value of each type can be handed to. Fits are decided by `Acceptor`, each once, when first needed. */
export class TypeGraph {
  readonly steps: Step[] = []
  /** Agents that cannot run without params, which a plan has no way to choose. */
  readonly needingParams: Step[] = []
  /** Why other agents are left out. */
  readonly diagnostics: Diagnostic[] = []
  readonly #catalog: Catalog
  readonly #sockets = new Map<string, Socket>()
  readonly #byId = new Map<string, Socket[]>()
  readonly #byMark = new Map<string, { socket: Socket; all: readonly string[] }[]>()
  /** Those that take a general type, a list or anything. */
  readonly #open: Socket[] = []
  readonly #withSchema: Socket[] = []
  /** Those with a schema that is not a plain record. */
  readonly #unmarked: Socket[] = []
  readonly #candidates = new Map<ResolvedType, readonly Socket[]>()

  constructor(catalog: Catalog) {
    this.#catalog = catalog
    for (const config of runnableConfigs(catalog)) {
      try {
        this.#add(config)
      } catch (thrown) {
        this.diagnostics.push(warningDiagnostic('plan/left-out', `No plan can use ${config.id}. ${messageOf(thrown)}`))
      }
    }
    this.#file()
  }

  /** The sockets that a type may fit. It fits no other. */
  candidates(type: ResolvedType): readonly Socket[] {
    let found = this.#candidates.get(type)
    if (!found) {
      const ofItems = type.items?.flatMap((item) => this.candidates(item)) ?? []
      found = [...new Set((this.#byId.get(type.id) ?? []).concat(this.#bySchema(type), this.#open, ofItems))]
      this.#candidates.set(type, found)
    }
    return found
  }

  mayFit(type: ResolvedType, socket: Pick<Socket, 'acceptor'>): boolean {
    return mayFit(type, socket)
  }

  link(type: ResolvedType, { acceptor }: Pick<Socket, 'acceptor'>): Link | undefined {
    const whole =
      type.items && !mayFit(type, { acceptor }) ? Number.POSITIVE_INFINITY : costOf(acceptor.fit(type), type)
    const [item, other] = type.items ?? []
    const each =
      item && !other && !item.items ? costOf(acceptor.fit(item), item) + COSTS.each : Number.POSITIVE_INFINITY
    if (!Number.isFinite(Math.min(whole, each))) return undefined
    return {
      cost: Math.min(whole, each),
      each: each < whole,
      isCast: isCast(acceptor.fit(item && each < whole ? item : type), type),
    }
  }

  #bySchema(type: ResolvedType): readonly Socket[] {
    if (type.items) return this.#unmarked
    if (!type.schema) return type.general && type.kind === 'structured' ? this.#withSchema : []
    const marks = marksGiven(type)
    if (!marks) return this.#withSchema
    const likely: Socket[] = []
    for (const mark of marks) {
      for (const { socket, all } of this.#byMark.get(mark) ?? [])
        if (all.every((it) => marks.has(it))) likely.push(socket)
    }
    return likely.concat(this.#unmarked)
  }

  #add({ id, inputs = [], outputs = [], params }: AgentConfig): void {
    const catalog = this.#catalog
    // An agent that only hands its input on brings no plan nearer, and conversions need no agent.
    const given = outputs
      .filter(({ type }) => baseTypeOf(type) !== ANY_TYPE)
      .map(({ name, type, required = true }) => ({ name, type: catalog.resolveType(type), required }))
    if (given.length === 0) return
    const pipeline = catalog.pipeline(id)
    const schema = pipeline ? undefined : (catalog.agent(id)?.params ?? (params && catalog.schemaAt(params.schemaUri)))
    const step: Step = {
      id,
      cost: pipeline ? Object.keys(pipeline.data.steps).length + 0.5 : 1,
      inputs: [],
      outputs: given,
    }
    if (schema?.admit({}).ok === false) {
      this.needingParams.push(step)
      return
    }
    step.inputs = inputs.map(({ name, types, required = true, convert }) => {
      const key = `${types.join()} ${convert !== false}`
      const acceptor = (): Acceptor =>
        new Acceptor(
          types.map((type) => catalog.resolveType(type)),
          catalog.converter,
          { convert },
        )
      const socket = this.#sockets.get(key) ?? { acceptor: acceptor(), slots: [] }
      this.#sockets.set(key, socket)
      return { agent: step, name, required, socket }
    })
    for (const slot of step.inputs) slot.socket.slots.push(slot)
    this.steps.push(step)
  }

  /** A record is filed under the rarest mark that it needs, so that a property which all share costs nothing. */
  #file(): void {
    const takers = [...this.#sockets.values()].flatMap((socket) =>
      socket.acceptor.types.map((type) => ({ socket, type, needs: marksNeeded(type) })),
    )
    const demand = new Map<string, number>()
    for (const mark of takers.flatMap(({ needs }) => needs?.all ?? [])) demand.set(mark, (demand.get(mark) ?? 0) + 1)
    for (const { socket, type, needs } of takers) {
      appendTo(this.#byId, type.id, socket)
      if (type === ResolvedType.ANY || type.general || type.items) this.#open.push(socket)
      else if (type.schema) this.#withSchema.push(socket)
      if (type.schema && !type.items && !needs) this.#unmarked.push(socket)
      const [rarest] = needs?.all.toSorted((a, b) => (demand.get(a) ?? 0) - (demand.get(b) ?? 0)) ?? []
      for (const mark of rarest === undefined ? (needs?.some ?? []) : [rarest])
        appendTo(this.#byMark, mark, { socket, all: needs?.all ?? [] })
    }
  }
}
