// Proves a pair of schemas piece by piece. A definition is then proved once however many schemas use it, and the work
// follows the size of the edit and not that of the API.
import { isJsonObject, type Json, toPointer } from '../../../base/index.js'
import { compileSchema, isSubschema } from '../../../compat/index.js'
import { type Reading, withoutOneOf } from '../../specs/index.js'
import type { CompareSpecsOptions, Direction } from '../change.js'
import { kindOfRest, separableMembers, withoutMembers } from './cut.js'
import { ANY_MEMBER, type Description, type Position, sidesOf } from './positions.js'
import { type Proof, type ProvedBreak, prove, type Readable } from './proof.js'
import { Routes, type Visit } from './routes.js'
import { dereferenced } from './sameness.js'

interface Piece {
  cut: Set<string>
  writer: Description
  /** What the writer allows here, with anything for the members that are cut. */
  written: Json
  proof: Proof
}

const NO_CHANGE: Proof = { breaks: [], unknown: [], widened: () => [] }

export class Pieces {
  readonly #pieces = new Map<Position, Piece>()
  readonly #proofs = new Map<string, Proof>()
  readonly #samples = new Map<unknown, Json | undefined>()
  readonly #confirmed = new Set<ProvedBreak>()
  readonly #toFaults = this.#routesTo(({ breaks, unknown }) => breaks.length + unknown.length > 0)
  readonly #toChanges = this.#routesTo((proof) => proof !== NO_CHANGE)

  constructor(
    private readonly direction: Direction,
    private readonly options: CompareSpecsOptions,
  ) {}

  /** Undefined if a break in a piece could not be shown in a whole value, so that the whole has to be proved. */
  prove(root: Position, writer: Pick<Readable, 'read'>, reader: Pick<Readable, 'read'>): Proof | undefined {
    const faulty = this.#toFaults.from(root)
    const breaks: ProvedBreak[] = []
    for (const visit of faulty) {
      for (const found of this.#at(visit.position).proof.breaks) {
        const example = (): Json | undefined => {
          const whole = this.#lift(visit, found.example())
          return whole !== undefined && separates(whole, writer, reader, this.options) ? whole : undefined
        }
        if (!this.#confirmed.has(found) && example() === undefined) return undefined
        this.#confirmed.add(found)
        breaks.push({ ...found, path: this.#pointerTo(visit) + found.path, example })
      }
    }
    const within = (visit: Visit, path: string): string => this.#pointerTo(visit) + path
    const proofOf = ({ position }: Visit): Proof => this.#at(position).proof
    return {
      breaks,
      unknown: faulty.flatMap((visit) =>
        proofOf(visit).unknown.map((one) => ({ ...one, path: within(visit, one.path) })),
      ),
      widened: () =>
        this.#toChanges.from(root).flatMap((visit) =>
          proofOf(visit)
            .widened()
            .map((path) => within(visit, path)),
        ),
    }
  }

  #routesTo(isWanted: (proof: Proof) => boolean): Routes {
    return new Routes(
      (position) => isWanted(this.#at(position).proof),
      (position, name) => this.#at(position).cut.has(name),
    )
  }

  #at(position: Position): Piece {
    const known = this.#pieces.get(position)
    if (known) return known
    const cut = separableMembers(position)
    const [writer, reader] = sidesOf(position, this.direction)
    const [written = true, read = true] = [writer, reader].map((side) => {
      const [schema = true] = side.schemas
      return side.standalone(cut.size > 0 ? withoutMembers(schema, side, cut) : schema)
    })
    const piece = { cut, writer, written, proof: this.#proofOf(written, read) }
    this.#pieces.set(position, piece)
    return piece
  }

  #proofOf(written: Json, read: Json): Proof {
    const texts = [JSON.stringify(written), JSON.stringify(read)]
    if (texts[0] === texts[1]) return NO_CHANGE
    const proof = this.#proofs.get(texts.join()) ?? prove(readable(written), readable(read), false, this.options)
    this.#proofs.set(texts.join(), proof)
    return proof
  }

  #pointerTo({ parent, name }: Visit): string {
    return parent ? this.#pointerTo(parent) + toPointer([this.#keyIn(parent, name)]) : ''
  }

  #keyIn({ position }: Visit, name: string): string {
    return name !== ANY_MEMBER ? name : kindOfRest(this.#at(position).writer) === 'items' ? '0' : 'x'
  }

  /** A whole value of the writer that holds `value` at a visit's place. */
  #lift(visit: Visit, value: Json | undefined, placed?: string): Json | undefined {
    const filled = value === undefined ? undefined : this.#fill(this.#at(visit.position), value, placed)
    const { parent, name } = visit
    if (filled === undefined || parent === undefined) return filled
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
