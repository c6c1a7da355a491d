// Two versions of a schema side by side, by the places in a value at which they differ.
import { appendTo, getOwn, isJsonObject, type Json, type JsonObject } from '../../../base/index.js'
import type { SchemaPool, SpecNode } from '../../specs/index.js'
import type { Direction } from '../change.js'
import { dereferenced, Sameness } from './sameness.js'

/** Stands in a path for any item of a list, or any member of a map. */
export const ANY_MEMBER = '*'

const IN_PLACE = ['allOf', 'anyOf', 'oneOf', 'then', 'else']

/** All that one version says about one place in a value. */
export class Description {
  readonly parts: JsonObject[]
  readonly members = new Map<string, Json[]>()

  constructor(
    readonly schemas: readonly Json[],
    readonly pool: SchemaPool | undefined,
  ) {
    this.parts = [...new Set(schemas.flatMap((schema) => pool?.partsOf(schema, IN_PLACE) ?? []))]
    const add = (name: string, schema: Json) => appendTo(this.members, name, schema)
    for (const { properties, items, prefixItems, additionalProperties, patternProperties } of this.parts) {
      for (const [name, schema] of Object.entries(isJsonObject(properties) ? properties : {})) add(name, schema)
      const patterned = isJsonObject(patternProperties) ? Object.values(patternProperties) : []
      for (const schema of [items, prefixItems, additionalProperties, patterned].flat()) {
        if (isJsonObject(schema)) add(ANY_MEMBER, schema)
      }
    }
  }

  get types(): string[] {
    return [...new Set(this.schemas.flatMap((schema) => this.pool?.typesOf(schema) ?? []))]
  }

  /** Whether it declares properties. */
  get isRecord(): boolean {
    return [...this.members.keys()].some((name) => name !== ANY_MEMBER)
  }

  standalone(schema: Json): Json {
    return this.pool?.standalone(schema) ?? schema
  }

  /** The first part that has a keyword: its value, and where it is written. */
  keyword(name: string): { value: Json; node: SpecNode | undefined } | undefined {
    const part = this.parts.find((one) => getOwn(one, name) !== undefined)
    return part && { value: part[name] ?? null, node: this.pool?.originOf(part)?.get(name) }
  }

  /** Where a property is declared. */
  declaration(name: string): SpecNode | undefined {
    const [schema] = this.members.get(name) ?? []
    return isJsonObject(schema) ? this.pool?.originOf(schema) : this.node
  }

  /** Where its rules are written, past any reference. */
  get node(): SpecNode | undefined {
    const schema = dereferenced(this.schemas[0], this.pool)
    return isJsonObject(schema) ? this.pool?.originOf(schema) : undefined
  }
}

export interface Position {
  older: Description
  newer: Description
  /** The members that both versions declare, and not alike. */
  children: Map<string, Position>
  /** How many levels in a row, down to this one, are described by several schemas at once. */
  mergers: number
}

/** Past this, one schema stands for all. Unions within unions would else give a position to every set of definitions. */
const MAX_MERGERS = 2

export class Positions {
  readonly sameness: Sameness
  readonly #known = new Map<string, Position>()
  readonly #numbers = new Map<unknown, number>()

  constructor(
    private readonly olderPool: SchemaPool | undefined,
    private readonly newerPool: SchemaPool | undefined,
  ) {
    this.sameness = new Sameness(olderPool, newerPool)
  }

  rootOf(older: Json, newer: Json): Position {
    const fresh: Position[] = []
    const root = this.#at([older], [newer], 0, fresh)
    for (const { older: before, newer: after, children, mergers } of fresh) {
      for (const [name, was] of before.members) {
        const now = after.members.get(name)
        const differing = now ? this.#firstDifference(was, now) : undefined
        if (now === undefined || differing === undefined) continue
        const kept = (all: Json[]): Json[] => (mergers < MAX_MERGERS ? all : all.slice(differing, differing + 1))
        children.set(name, this.#at(kept(was), kept(now), mergers, fresh))
      }
    }
    return root
  }

  /** The index of a schema that differs, if the two lists do. */
  #firstDifference(older: Json[], newer: Json[]): number | undefined {
    if (older.length !== newer.length) return 0
    const index = older.findIndex((one, at) => !this.sameness.holds(one, newer[at] ?? null))
    return index < 0 ? undefined : index
  }

  #at(older: Json[], newer: Json[], mergersAbove: number, fresh: Position[]): Position {
    const key = `${this.#keyOf(older, this.olderPool)} ${this.#keyOf(newer, this.newerPool)}`
    const known = this.#known.get(key)
    if (known) return known
    const position = {
      older: new Description(older, this.olderPool),
      newer: new Description(newer, this.newerPool),
      children: new Map(),
      mergers: key.includes(',') ? mergersAbove + 1 : 0,
    }
    this.#known.set(key, position)
    fresh.push(position)
    return position
  }

  #keyOf(schemas: Json[], pool: SchemaPool | undefined): string {
    const numberOf = (schema: unknown): number => {
      if (!this.#numbers.has(schema)) this.#numbers.set(schema, this.#numbers.size)
      return this.#numbers.get(schema) ?? 0
    }
    return [...new Set(schemas.map((schema) => numberOf(dereferenced(schema, pool))))].sort().join()
  }
}

export function sidesOf({ older, newer }: Position, direction: Direction): [writer: Description, reader: Description] {
  return direction === 'input' ? [older, newer] : [newer, older]
}

/** Remembers what `work` gives, since many roots may reach one position. */
export function oncePerPosition<T>(work: (position: Position, direction: Direction) => T): typeof work {
  const known = { input: new WeakMap<Position, T>(), output: new WeakMap<Position, T>() }
  return (position, direction) => {
    const result = known[direction].get(position) ?? work(position, direction)
    known[direction].set(position, result)
    return result
  }
}
