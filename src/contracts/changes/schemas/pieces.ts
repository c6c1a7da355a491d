// Proves a pair of schemas piece by piece. A definition is then proved once however many schemas use it, and the work
// follows the size of the edit and not that of the API.
import { isJsonObject, type Json, toPointer } from '../../../base/index.js'
import { compileSchema, isSubschema } from '../../../compat/index.js'
import { type Reading, withoutOneOf } from '../../specs/index.js'
import type { CompareSpecsOptions, Direction } from '../change.js'
import { pairedBranches } from './branches.js'
import { kindOfRest, separableMembers, withoutMembers } from './cut.js'
import { ANY_MEMBER, type Description, type Position, type Positions, sidesOf } from './positions.js'
import { type Proof, type ProvedBreak, prove, type Readable } from './proof.js'
import { Routes, type Visit } from './routes.js'
import { dereferenced } from './sameness.js'

interface Piece {
  cut: Set<string>
  /** What is proved apart: the members that are cut, or the alternatives. */
  children: [string, Position][]
  writer: Description
  /** What the writer allows here, with anything for the members that are cut. */
  written: Json
  proof: Proof
  /** Whether each break has been shown in a whole value. Pieces that read alike share a proof, but not this. */
  shown: Map<ProvedBreak, boolean>
}

const NO_CHANGE: Proof = { breaks: [], unknown: [], widened: () => [] }

/** In the place of a member's name, for an alternative: it describes the same value. */
const BRANCH = '\0'
/** A union that reaches this many definitions is proved by its alternatives, and so is one that this budget cannot decide. */
const MANY_DEFINITIONS = 30
const TRIAL_BUDGET = 20_000

const isInBranch = ({ name, parent }: Visit): boolean => name === BRANCH || (parent !== undefined && isInBranch(parent))

export class Pieces {
  readonly #pieces = new Map<Position, Piece>()
  readonly #proofs = new Map<string, Proof>()
  readonly #samples = new Map<unknown, Json | undefined>()
  readonly #toFaults = this.#routesTo(({ breaks, unknown }) => breaks.length + unknown.length > 0)
  readonly #toChanges = this.#routesTo((proof) => proof !== NO_CHANGE)

  constructor(
    private readonly positions: Positions,
    private readonly direction: Direction,
    private readonly options: CompareSpecsOptions,
  ) {}

  /** Undefined if a break in a piece could not be shown in a whole value, so that the whole has to be proved. */
  prove(root: Position, writer: Pick<Readable, 'read'>, reader: Pick<Readable, 'read'>): Proof | undefined {
    const faulty = this.#toFaults.from(root)
    const breaks: ProvedBreak[] = []
    const unknown: Proof['unknown'] = []
    for (const visit of faulty) {
      const { proof, shown } = this.#at(visit.position)
      const pointer = this.#pointerTo(visit)
      for (const one of proof.unknown) unknown.push({ ...one, path: pointer + one.path })
      for (const found of proof.breaks) {
        const example = (): Json | undefined => {
          const whole = this.#lift(visit, found.example())
          return whole !== undefined && separates(whole, writer, reader, this.options) ? whole : undefined
        }
        const path = pointer + found.path
        const isDoubted = isInBranch(visit) && shown.get(found) === false
        if (shown.get(found) || (!isDoubted && example() !== undefined)) {
          shown.set(found, true)
          breaks.push({ ...found, path, example })
        } else if (isInBranch(visit)) {
          shown.set(found, false)
          const message = `could not be decided: in its own alternative it ${found.message}, but another may take it`
          if (!found.undeclared) unknown.push({ path, keyword: 'unknown', message })
        } else return undefined
      }
    }
    const widened = (): string[] =>
      this.#toChanges.from(root).flatMap((visit) => {
        const paths = this.#at(visit.position).proof.widened()
        return paths.map((path) => this.#pointerTo(visit) + path)
      })
    return { breaks, unknown, widened }
  }

  #routesTo(isWanted: (proof: Proof) => boolean): Routes {
    return new Routes(
      (position) => isWanted(this.#at(position).proof),
      (position) => this.#at(position).children,
    )
  }

  #at(position: Position): Piece {
    const piece = this.#pieces.get(position) ?? this.#cutOut(position)
    this.#pieces.set(position, piece)
    return piece
  }

  #cutOut(position: Position): Piece {
    const cut = separableMembers(position)
    const [writer, reader] = sidesOf(position, this.direction)
    const [own = true, theirs = true] = [writer, reader].map((side) => {
      const [schema = true] = side.schemas
      return cut.size > 0 ? withoutMembers(schema, side, cut) : schema
    })
    const whole = (options: CompareSpecsOptions): Piece => {
      const written = writer.standalone(own)
      const children = [...position.children].filter(([name]) => cut.has(name))
      const proof = this.#proofOf(written, reader.standalone(theirs), options)
      return { cut, children, writer, written, proof, shown: new Map() }
    }
    const reach = writer.pool?.definitionsUsedBy(own, MANY_DEFINITIONS).size ?? 0
    const branches = reach > 0 ? pairedBranches(position, this.direction) : undefined
    const isEasy = (): boolean =>
      reach < MANY_DEFINITIONS && whole({ ...this.options, budget: TRIAL_BUDGET }).proof.unknown.length === 0
    if (branches === undefined || isEasy()) return whole(this.options)
    const children = branches
      .filter((pair) => !this.positions.sameness.holds(...pair))
      .map((pair): [string, Position] => [BRANCH, this.positions.rootOf(...pair)])
    return { cut: new Set(), children, writer, written: true, proof: NO_CHANGE, shown: new Map() }
  }

  #proofOf(written: Json, read: Json, options: CompareSpecsOptions): Proof {
    const texts = [JSON.stringify(written), JSON.stringify(read)]
    if (texts[0] === texts[1]) return NO_CHANGE
    const key = [...texts, options.budget].join()
    const proof = this.#proofs.get(key) ?? prove(readable(written), readable(read), false, options)
    this.#proofs.set(key, proof)
    return proof
  }

  #pointerTo({ parent, name }: Visit): string {
    return parent ? this.#pointerTo(parent) + (name === BRANCH ? '' : toPointer([this.#keyIn(parent, name)])) : ''
  }

  #keyIn({ position }: Visit, name: string): string {
    return name !== ANY_MEMBER ? name : kindOfRest(this.#at(position).writer) === 'items' ? '0' : 'x'
  }

  /** A whole value of the writer that holds `value` at a visit's place. */
  #lift(visit: Visit, value: Json | undefined, placed?: string): Json | undefined {
    const filled = value === undefined ? undefined : this.#fill(this.#at(visit.position), value, placed)
    const { parent, name } = visit
    if (filled === undefined || parent === undefined) return filled
    if (name === BRANCH) return this.#lift(parent, filled)
    const { writer, written, cut } = this.#at(parent.position)
    const key = this.#keyIn(parent, name)
    const holding: Json =
      name === ANY_MEMBER && kindOfRest(writer) === 'items'
        ? { type: 'array', minItems: 1, prefixItems: [{ const: filled }] }
        : { type: 'object', required: [key], properties: { [key]: { const: filled } } }
    // In a union, it has to be a value of the alternative that declares the member.
    const owner = writer.parts.find(({ properties }) => isJsonObject(properties) && Object.hasOwn(properties, name))
    const branch = owner ? [writer.standalone(withoutMembers(owner, writer, cut))] : []
    return this.#lift(parent, this.#smallest([written, holding, ...branch]), key)
  }

  /** Puts real values where the proof was free to put any. */
  #fill({ cut, writer }: Piece, value: Json, placed: string | undefined): Json | undefined {
    const entries: [string, Json | undefined][] = Object.entries(
      isJsonObject(value) || Array.isArray(value) ? value : {},
    )
    const isRest = kindOfRest(writer) === (Array.isArray(value) ? 'items' : 'additionalProperties')
    const members: [string, Json][] = []
    for (const [key, held] of entries) {
      const name = isRest ? ANY_MEMBER : key
      const member = key === placed || !cut.has(name) ? held : this.#sampleOf(writer, name)
      if (member === undefined) return undefined
      members.push([key, member])
    }
    if (Array.isArray(value)) return members.map(([, item]) => item)
    return isJsonObject(value) ? Object.fromEntries(members) : value
  }

  #sampleOf(writer: Description, name: string): Json | undefined {
    const schema = dereferenced(writer.members.get(name)?.[0], writer.pool) ?? true
    if (!this.#samples.has(schema)) this.#samples.set(schema, this.#smallest([writer.standalone(schema)]))
    return this.#samples.get(schema)
  }

  #smallest(all: Json[]): Json | undefined {
    const { assertFormats = true, budget } = this.options
    const schemas = Object.fromEntries(all.map((schema, index) => [`urn:piece:${index}`, schema]))
    const allOf = Object.keys(schemas).map(($ref) => ({ $ref }))
    return isSubschema({ allOf }, false, { schemas, assertFormats, budget }).counterexample
  }
}

export function readable(schema: Json): Readable {
  const read = ({ assertFormats, lenientUnions }: Reading) =>
    compileSchema(lenientUnions ? withoutOneOf(schema) : schema, { assertFormats })
  return { read, toJSON: () => schema, hasOneOf: JSON.stringify(schema).includes('"oneOf":') }
}

function separates(
  value: Json,
  writer: Pick<Readable, 'read'>,
  reader: Pick<Readable, 'read'>,
  { assertFormats }: CompareSpecsOptions,
): boolean {
  const accepts = (schema: typeof writer, lenientUnions: boolean): boolean =>
    schema.read({ assertFormats, lenientUnions }).validate(value).length === 0
  return [false, true].some((isLenient) => accepts(writer, isLenient) && !accepts(reader, isLenient))
}
