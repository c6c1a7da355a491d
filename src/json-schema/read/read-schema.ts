import { isRecord, preview } from '../../base/index.js'
import { ANYTHING, createNode, inPlaceChildren, NOTHING, type SchemaNode } from '../graph/node.js'
import { type Dialect, dialectNamed, isLegacy } from './dialect.js'
import { Keywords } from './keywords.js'
import { below, invalidSchema, type Place, schemaError } from './place.js'
import { type Located, RECURSIVE_ANCHOR, type Resource, Resources, type SchemaOptions } from './resources.js'
import { readRules } from './rules.js'
import { fragmentOf, resolveUri } from './uri.js'

const MAX_NODES = 500_000
/** Schemas applied to one value, each through the one before. */
const MAX_CHAIN = 500
const REFERENCES = ['$ref', '$dynamicRef', '$recursiveRef']

export interface SchemaGraph {
  root: SchemaNode
  dialect: Dialect
  selfContained: boolean
}

/** `definitions: 'all'` also reads those that nothing refers to, for the sake of their errors. */
export function readSchema(schema: unknown, options: SchemaOptions, definitions: 'all' | 'used'): SchemaGraph {
  return new Reader(options).read(schema, definitions)
}

/**
 * The outermost holder of each dynamic anchor on the way to a schema. A schema is read once for each
 * scope that reaches it, which turns every dynamic reference into a plain one.
 */
class Scope {
  readonly #nodes = new Map<Resource, Map<unknown, SchemaNode>>()
  readonly #entered = new Map<Resource, Scope>()

  constructor(readonly anchors: ReadonlyMap<string, Located>) {}

  /** Code and YAML aliases can put one object into two resources, and its references then lead to different places. */
  nodesIn(resource: Resource): Map<unknown, SchemaNode> {
    let nodes = this.#nodes.get(resource)
    if (nodes === undefined) {
      nodes = new Map()
      this.#nodes.set(resource, nodes)
    }
    return nodes
  }

  enter(resource: Resource): Scope {
    if (resource.dynamicAnchors.size === 0) return this
    let scope = this.#entered.get(resource)
    if (scope === undefined) {
      const anchors = new Map([...resource.dynamicAnchors, ...this.anchors])
      scope = anchors.size === this.anchors.size ? this : new Scope(anchors)
      this.#entered.set(resource, scope)
    }
    return scope
  }
}

interface Task {
  node: SchemaNode
  schema: Record<string, unknown>
  resource: Resource
  place: Place
  scope: Scope
}

class Reader {
  readonly #resources: Resources
  /** A queue, since a chain of references can be longer than the stack is deep. */
  readonly #tasks: Task[] = []

  constructor(private readonly options: SchemaOptions) {
    this.#resources = new Resources(options)
  }

  read(schema: unknown, definitions: 'all' | 'used'): SchemaGraph {
    const { baseUri, draft } = this.options
    const start = this.#resources.addDocument(schema, baseUri ? resolveUri(baseUri, '') : '', dialectNamed(draft), '')
    const scope = new Scope(start.resource.dynamicAnchors)
    const root = this.#nodeOf(start, scope)
    if (definitions === 'all') this.#readDefinitions(start, scope)
    for (const task of this.#tasks) this.#fill(task)
    this.#refuseLoops()
    return { root, dialect: start.resource.dialect, selfContained: this.#resources.selfContained }
  }

  #readDefinitions({ schema, resource, place }: Located, scope: Scope): void {
    for (const keyword of ['$defs', 'definitions']) {
      const held = isRecord(schema) ? schema[keyword] : undefined
      for (const [name, definition] of Object.entries(isRecord(held) ? held : {})) {
        if (isRecord(definition)) this.#childOf(resource, scope, definition, below(below(place, keyword), name))
      }
    }
  }

  #childOf(outer: Resource, scope: Scope, schema: unknown, place: Place): SchemaNode {
    return this.#nodeOf({ schema, resource: this.#resources.resourceOf(schema, outer), place }, scope)
  }

  #nodeOf({ schema, resource, place }: Located, outer: Scope): SchemaNode {
    if (typeof schema === 'boolean') return schema ? ANYTHING : NOTHING
    if (!isRecord(schema)) {
      throw invalidSchema(place, `must be an object, true or false, but is ${preview(schema, 40)}`)
    }
    const scope = outer.enter(resource)
    const nodes = scope.nodesIn(resource)
    const known = nodes.get(schema)
    if (known) {
      known.shared = true
      return known
    }
    if (this.#tasks.length >= MAX_NODES) throw invalidSchema(resource.place, `has over ${MAX_NODES} subschemas`)
    const node = createNode()
    node.source = schema
    nodes.set(schema, node)
    this.#tasks.push({ node, schema, resource, place, scope })
    return node
  }

  #fill(task: Task): void {
    const { node, schema, resource, place, scope } = task
    const { dialect } = resource
    const keywords = new Keywords(schema, dialect, place, (child, at) => this.#childOf(resource, scope, child, at))
    const targets: SchemaNode[] = []
    for (const keyword of REFERENCES) {
      const reference = keywords.text(keyword)
      if (reference !== undefined) targets.push(this.#nodeOf(this.#follow(keyword, reference, task), scope))
    }
    if (targets.length > 0 && isLegacy(dialect)) node.logic = { allOf: targets }
    else readRules(node, keywords, targets, this.options)
  }

  #follow(keyword: string, reference: string, { resource, place, scope }: Task): Located {
    const target = this.#resources.resolve(reference, resource)
    if (target === undefined) {
      const hint = /^https?:/.test(reference) ? 'Schemas are never fetched. Keep a copy, and refer to that.' : undefined
      const problem = `refers to "${reference}", which cannot be found`
      throw schemaError('schema/dangling-ref', below(place, keyword), problem, hint)
    }
    if (keyword === '$ref' || (keyword === '$dynamicRef' && fragmentOf(reference) === '')) return target
    const anchor = keyword === '$recursiveRef' ? RECURSIVE_ANCHOR : fragmentOf(reference)
    const isDynamic = target.resource.dynamicAnchors.get(anchor)?.schema === target.schema
    return (isDynamic && scope.anchors.get(anchor)) || target
  }

  /** A schema that applies itself to the same value has no meaning. */
  #refuseLoops(): void {
    const heights = new Map<SchemaNode, number>()
    const fail = (node: SchemaNode, problem: string): never => {
      const place = this.#tasks.find((task) => task.node === node)?.place ?? { parent: undefined, segment: '' }
      throw invalidSchema(place, problem)
    }
    const heightOf = (node: SchemaNode, depth: number): number => {
      if (node.logic === undefined) return 0
      let height = heights.get(node)
      if (height === -1) fail(node, 'refers to itself without passing through a property or an item')
      if (depth + (height ?? 0) > MAX_CHAIN) fail(node, `is in a chain of over ${MAX_CHAIN} schemas for one value`)
      if (height !== undefined) return height
      heights.set(node, -1)
      height = inPlaceChildren(node).reduce((most, child) => Math.max(most, 1 + heightOf(child, depth + 1)), 0)
      heights.set(node, height)
      return height
    }
    for (const { node } of this.#tasks) heightOf(node, 0)
  }
}
