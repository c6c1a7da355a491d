// Finds what a reference points to: documents, the resources inside them, and their anchors.

import { isDeepStrictEqual } from 'node:util'
import { fromPointer, isRecord, type Json, LIMITS, valueAt } from '../../base/index.js'
import { asWritten } from '../nullable.js'
import { visitSubschemas } from '../subschemas.js'
import { type Dialect, type DraftName, dialectOf, dialectOfMetaSchema, draftNamed, isLegacy } from './dialect.js'
import { standardSchema } from './meta-schemas.js'
import { below, invalidSchema, type Place } from './place.js'
import { fragmentOf, resolveUri } from './uri.js'

export interface SchemaOptions {
  /** For schemas without a `$schema` of their own. By default 2020-12, with the keywords of older drafts read too. */
  draft?: DraftName | undefined
  /** Makes the standard values of `format` rules, where they are otherwise annotations. */
  assertFormats?: boolean | undefined
  /** Rules out what cannot travel between programs: an `integer` past ±(2^53 − 1), and a time that no Date holds. */
  portable?: boolean | undefined
  /** What the schema's relative references are resolved against. */
  baseUri?: string | undefined
  /** Other schemas that references may point to, by URI. */
  schemas?: Readonly<Record<string, unknown>> | undefined
  /** Gives a schema that `schemas` lacks, by its resolved URI without a fragment. Slotwise itself fetches nothing. */
  load?: ((uri: string) => Json | undefined) | undefined
}

export interface Located {
  readonly schema: unknown
  readonly resource: Resource
  readonly place: Place
}

/** A schema with a URI of its own. */
export interface Resource {
  readonly uri: string
  readonly root: unknown
  readonly place: Place
  readonly dialect: Dialect
  readonly anchors: Map<string, Located>
  readonly dynamicAnchors: Map<string, Located>
}

/** `$recursiveAnchor` is a dynamic anchor, under a name that no other can have. */
export const RECURSIVE_ANCHOR = ''

/** A value at the nesting limit takes about two levels of schema for each of its own. */
const MAX_DEPTH = 2 * LIMITS.nesting

export class Resources {
  /** False once a second document is opened, or where the first could not be read again from its JSON. */
  selfContained = true
  readonly #options: SchemaOptions
  readonly #byUri = new Map<string, Resource>()
  readonly #byRoot = new Map<unknown, Resource>()
  /** The resource in which each schema was last indexed. One object may stand in several. */
  readonly #indexed = new Map<unknown, Resource | 'open'>()
  #registered: Map<string, unknown> | undefined

  constructor(options: SchemaOptions) {
    this.#options = options
  }

  addDocument(schema: unknown, uri: string, fallback: Dialect, name = uri): Located {
    const place = { parent: undefined, segment: name }
    const dialect = this.#dialectOf(schema, fallback, place)
    const resource = this.#addResource(schema, resolveUri(idOf(schema, dialect) ?? '', uri), dialect, place)
    this.#byUri.set(uri, resource)
    this.#index(schema, resource, place, 0)
    return { schema, resource, place }
  }

  /** The resource that a subschema of `outer` belongs to. */
  resourceOf(schema: unknown, outer: Resource): Resource {
    return this.#byRoot.get(schema) ?? outer
  }

  resolve(reference: string, from: Resource): Located | undefined {
    const start = reference.startsWith('#') ? from : this.#find(resolveUri(reference, from.uri), from.dialect)
    if (start === undefined) return undefined
    const fragment = fragmentOf(reference)
    if (fragment !== '' && !fragment.startsWith('/')) return start.anchors.get(fragment)
    let found: Located = { schema: start.root, resource: start, place: start.place }
    for (const segment of fromPointer(fragment)) {
      const holder = asWritten(found.schema)
      if (holder !== found.schema) this.selfContained = false
      const schema = valueAt(holder, [segment])
      if (schema === undefined) return undefined
      found = { schema, resource: this.resourceOf(schema, found.resource), place: below(found.place, segment) }
    }
    return found
  }

  #find(uri: string, dialect: Dialect): Resource | undefined {
    const known = this.#byUri.get(uri)
    if (known) return known
    this.selfContained = false
    const document = this.#document(uri)
    if (document !== undefined) return this.addDocument(document, uri, dialect).resource
    // A registered document may hold the URI as an `$id`.
    for (const [other, schema] of this.#registered ?? []) {
      if (!this.#byUri.has(other)) this.addDocument(schema, other, dialect)
      if (this.#byUri.has(uri)) break
    }
    return this.#byUri.get(uri)
  }

  #document(uri: string): unknown {
    const { schemas = {}, load } = this.#options
    this.#registered ??= new Map(Object.entries(schemas).map(([key, schema]) => [resolveUri(key, ''), schema]))
    return this.#registered.get(uri) ?? standardSchema(uri) ?? load?.(uri)
  }

  #dialectOf(schema: unknown, fallback: Dialect, place: Place): Dialect {
    if (!isRecord(schema) || typeof schema.$schema !== 'string') return fallback
    const draft = draftNamed(schema.$schema)
    if (draft) return dialectOf(draft)
    if (/json-schema\.org\/draft-0[0-3]\//.test(schema.$schema)) {
      throw invalidSchema(below(place, '$schema'), 'names a draft before 4, which is not supported')
    }
    const metaSchema = this.#document(resolveUri(schema.$schema, ''))
    if (metaSchema !== undefined) this.selfContained = false
    const dialect = dialectOfMetaSchema(metaSchema, fallback)
    if (!('unsupported' in dialect)) return dialect
    throw invalidSchema(
      below(place, '$schema'),
      `requires the vocabulary ${dialect.unsupported}, which is not supported`,
    )
  }

  #addResource(root: unknown, uri: string, dialect: Dialect, place: Place): Resource {
    const resource: Resource = { uri, root, place, dialect, anchors: new Map(), dynamicAnchors: new Map() }
    const twin = this.#byUri.get(uri)
    if (!twin) this.#byUri.set(uri, resource)
    else if (!isDeepStrictEqual(twin.root, root))
      throw invalidSchema(place, `has the $id "${uri}", and so has a different schema`)
    if (isRecord(root)) this.#byRoot.set(root, resource)
    return resource
  }

  #index(schema: unknown, outer: Resource, place: Place, depth: number): void {
    if (!isRecord(schema)) return
    const indexed = this.#indexed.get(schema)
    if (indexed === 'open') this.selfContained = false
    if (indexed === 'open' || indexed === this.resourceOf(schema, outer)) return
    if (depth > MAX_DEPTH) throw invalidSchema(outer.place, `is nested over ${MAX_DEPTH} levels deep`)
    this.#indexed.set(schema, 'open')
    const resource = depth === 0 ? outer : this.#embeddedResource(schema, outer, place)
    addAnchors(schema, resource, place)
    visitSubschemas(schema, (child, keyword, key) => {
      const inner = below(place, keyword)
      this.#index(child, resource, key === undefined ? inner : below(inner, key), depth + 1)
    })
    this.#indexed.set(schema, resource)
  }

  #embeddedResource(schema: Record<string, unknown>, outer: Resource, place: Place): Resource {
    if (schema.$id === undefined && schema.id === undefined) return outer
    const dialect = this.#dialectOf(schema, outer.dialect, place)
    const id = idOf(schema, dialect)
    const uri = id === undefined ? outer.uri : resolveUri(id, outer.uri)
    return uri === outer.uri ? outer : this.#addResource(schema, uri, dialect, place)
  }
}

function idOf(schema: unknown, dialect: Dialect): string | undefined {
  if (!isRecord(schema) || (isLegacy(dialect) && schema.$ref !== undefined)) return undefined
  const id = dialect.draft === '4' ? schema.id : schema.$id
  return typeof id === 'string' ? id : undefined
}

function addAnchors(schema: Record<string, unknown>, resource: Resource, place: Place): void {
  const { dialect, anchors, dynamicAnchors } = resource
  const located = { schema, resource, place }
  const id = idOf(schema, dialect)
  if (id?.includes('#')) anchors.set(fragmentOf(id), located)
  if (isLegacy(dialect)) return
  if (typeof schema.$anchor === 'string') anchors.set(schema.$anchor, located)
  if (typeof schema.$dynamicAnchor === 'string' && dialect.keywords.has('$dynamicRef')) {
    anchors.set(schema.$dynamicAnchor, located)
    dynamicAnchors.set(schema.$dynamicAnchor, located)
  }
  const isRecursive = schema.$recursiveAnchor === true && dialect.keywords.has('$recursiveRef')
  if (isRecursive && schema === resource.root) dynamicAnchors.set(RECURSIVE_ANCHOR, located)
}
