import { fromPointer, type PathSegment, percentDecoded, sha256Hex, toPointer } from '../base/index.js'
import {
  ANY_DOCUMENT,
  ANY_TYPE,
  type ContentKind,
  compiled,
  contentKindOf,
  DOCUMENT_IDS,
  isShapedByCode,
  listSchema,
  MIME,
  mayLack,
  normalizeMimeType,
  type TypeSchema,
  withoutPaths,
} from '../define/index.js'
import { isSubschema } from '../json-schema/index.js'

/** The path segment that stands for every item of an array. */
export const EVERY_ITEM = '*'

/** In a type's id, begins the list of fields that it is without. No escaped JSON Pointer holds it. */
const DROPPED = '~without:'

/** In a type's id, begins the name of a schema that a plan has worked out: a narrowed type, or a built record. */
const REFINED = '~as:'

interface ResolvedTypeOptions {
  id: string
  mimeType: string
  schema?: TypeSchema
  general?: boolean
  items?: readonly ResolvedType[]
  hasTextCells?: boolean
  wide?: ResolvedType
}

/**
 * A type with its schema resolved: a declared type, a list of types, or a field of one.
 * Derived types are made once and reused, so that what is proved about them can be remembered.
 */
export class ResolvedType {
  /** A field is `<type>#<pointer>`; a list is `<type>[]`. */
  readonly id: string
  readonly mimeType: string
  /** The MIME type in its one spelling. */
  readonly format: string
  readonly kind: ContentKind
  /** Whether it promises a format and nothing more. */
  readonly general: boolean
  /** For a list: the types that its items may have. */
  readonly items: readonly ResolvedType[] | undefined
  /** Whether it is CSV without a schema, or a row or a cell of that: all of its values are still text. */
  readonly hasTextCells: boolean
  /** For a refined type: the one that it is a part of. */
  readonly wide: ResolvedType | undefined
  #schema: TypeSchema | undefined
  /** Shared by all formats of a type. */
  #refinements: Map<string, ResolvedType> | undefined
  readonly #derived = new Map<string, Member | undefined>()
  readonly #lists: ResolvedType[] = []

  /** A value whose type is not known until the run. */
  static readonly ANY: ResolvedType = new ResolvedType({ id: ANY_TYPE, mimeType: MIME.bytes })

  constructor({ id, mimeType, schema, general = false, items, hasTextCells, wide }: ResolvedTypeOptions) {
    this.wide = wide
    this.id = id
    this.mimeType = mimeType
    this.format = normalizeMimeType(mimeType)
    this.kind = contentKindOf(mimeType)
    this.general = general
    this.items = items
    this.hasTextCells = hasTextCells ?? (this.format === MIME.csv && !schema)
    this.#schema = schema
  }

  static listOf(itemTypes: Iterable<ResolvedType>): ResolvedType {
    const items = [...new Set(itemTypes)]
    const lists = (items[0] ?? ResolvedType.ANY).#lists
    const known = lists.find(
      (list) => list.items?.length === items.length && items.every((i) => list.items?.includes(i)),
    )
    if (known) return known
    const named = describeTypes(items)
    const id = items.length === 1 || named === ANY_DOCUMENT ? `${named}[]` : `(${named})[]`
    const list = new ResolvedType({ id, mimeType: MIME.json, items })
    // A list that mixes in another catalog's types would outlive that catalog on the shared ANY.
    if (items[0] !== ResolvedType.ANY || items.length === 1) lists.push(list)
    return list
  }

  /** A list has a schema where all of its item types do, so an empty one has. */
  get schema(): TypeSchema | undefined {
    if (this.#schema || !this.items) return this.#schema
    const schemas = this.items.flatMap((item) => item.schema ?? [])
    if (schemas.length === this.items.length) this.#schema = listSchema(schemas)
    return this.#schema
  }

  get isField(): boolean {
    return this.id.includes('#')
  }

  /** The same type in another format. */
  inFormat(mimeType: string): ResolvedType {
    if (mimeType === this.mimeType || this.items || this === ResolvedType.ANY) return this
    const make = (): Member => {
      const resolvedType = new ResolvedType({ id: this.id, mimeType, schema: this.schema, general: this.general })
      this.#refinements ??= new Map()
      resolvedType.#refinements = this.#refinements
      return { resolvedType, presence: 'always' }
    }
    return this.#remember(`format ${mimeType}`, make)?.resolvedType ?? this
  }

  /** A property or an item of this type's values; undefined where they can have no such member. */
  member(segment: PathSegment): Member | undefined {
    return this.#remember(`member ${segment}`, () => {
      if (this === ResolvedType.ANY) return { resolvedType: this, presence: 'unknown' }
      if (this.kind !== 'structured') return undefined
      const id = `${this.id}${this.isField ? '' : '#'}${toPointer([segment])}`
      if (!this.schema || isShapedByCode(this.schema))
        return {
          resolvedType: new ResolvedType({ id, mimeType: MIME.json, general: true, hasTextCells: this.hasTextCells }),
          presence: 'unknown',
        }
      const items = segment === EVERY_ITEM ? this.schema.items() : undefined
      const found = items ? { schema: items, optional: false } : segment !== EVERY_ITEM && this.schema.member(segment)
      if (!found) return undefined
      const isPick = /^\d+$/.test(String(segment)) && this.schema.items() !== undefined
      // A transform's result is never required, since it might be undefined.
      const isUpToCode = found.optional && isShapedByCode(found.schema) && !mayLack(this.schema, String(segment))
      const presence = !found.optional ? 'always' : isPick || isUpToCode ? 'unknown' : 'optional'
      const unrefined = this.wide?.member(segment)?.resolvedType
      if (unrefined?.schema && isWithin(unrefined.schema, found.schema)) return { resolvedType: unrefined, presence }
      return { resolvedType: new ResolvedType({ id, mimeType: MIME.json, schema: found.schema }), presence }
    })
  }

  /** This type less some fields, each a dotted path. */
  without(paths: readonly string[]): ResolvedType {
    if (this.items) return ResolvedType.listOf(this.items.map((item) => item.without(paths)))
    if (this === ResolvedType.ANY || !this.schema) return this
    const { schema, mimeType } = this
    const id = `${this.id}${this.isField ? '' : '#'}/${DROPPED}${paths.map(encodeURIComponent).join(',')}`
    const make = (): Member => ({
      resolvedType: new ResolvedType({ id, mimeType, schema: withoutPaths(schema, paths) }),
      presence: 'always',
    })
    return this.#remember(id, make)?.resolvedType ?? this
  }

  /** Those of this type's values that a schema takes. Its id can be resolved in any process that has made the plan. */
  refined(schema: TypeSchema, hasTextCells = false): ResolvedType {
    const name = REFINED + sha256Hex(`${schema.checksum} ${this.format} ${hasTextCells}`).slice(0, 12)
    const id = `${this.id}${this.isField ? '' : '#'}/${name}`
    this.#refinements ??= new Map()
    const type =
      this.#refinements.get(name) ?? new ResolvedType({ id, mimeType: this.mimeType, schema, hasTextCells, wide: this })
    this.#refinements.set(name, type)
    return type
  }

  /** Follows the part of a derived type's id after its `#`. Undefined where it names no member. */
  at(pointer: string): ResolvedType | undefined {
    const follow = (parent: ResolvedType | undefined, segment: string): ResolvedType | undefined =>
      segment.startsWith(DROPPED)
        ? parent?.without(segment.slice(DROPPED.length).split(',').map(percentDecoded))
        : segment.startsWith(REFINED)
          ? (parent ?? ResolvedType.ANY).#refinements?.get(segment)
          : parent?.member(fromPointer(`/${segment}`)[0] ?? '')?.resolvedType
    return pointer.split('/').slice(1).reduce(follow, this)
  }

  /** The types of the items, where this is a list or its values are arrays. */
  itemTypes(): readonly ResolvedType[] | undefined {
    const item = this.items ? undefined : this.member(EVERY_ITEM)
    return this.items ?? (item && [item.resolvedType])
  }

  #remember(key: string, make: () => Member | undefined): Member | undefined {
    if (!this.#derived.has(key)) this.#derived.set(key, make())
    return this.#derived.get(key)
  }
}

export interface Member {
  resolvedType: ResolvedType
  /** `optional` where the schema says that it may be missing; `unknown` where only the run can tell. */
  presence: 'always' | 'optional' | 'unknown'
}

export function describeTypes(types: readonly ResolvedType[]): string {
  const ids = types.map(({ id }) => id)
  const isAnyDocument = DOCUMENT_IDS.every((id) => ids.includes(id))
  return [...new Set(ids.map((id) => (isAnyDocument && DOCUMENT_IDS.includes(id) ? ANY_DOCUMENT : id)))].join(' | ')
}

export function isWithin(narrow: TypeSchema, wide: TypeSchema): boolean {
  return isSubschema(compiled(narrow, 'emits'), compiled(wide, 'emits')).verdict === 'yes'
}
