import { isJsonObject } from '../../../base/index.js'
import { tidyMediaType } from '../openapi/lookup.js'
import type { SchemaPool } from '../schemas/pool.js'
import { SpecNode } from '../spec-node.js'
import type { ForeignSchema, Message } from './model.js'

const JSON_SCHEMA_FORMAT = /asyncapi|openapi|^application\/schema\+(json|yaml)/

/** A member of an operation or a message, and of its traits, with the one that wins first. */
export function layersOf(owner: SpecNode, key: string, isVersion2: boolean): SpecNode[] {
  const traits = owner
    .get('traits')
    .items()
    .map((trait) => trait.resolved())
    .reverse()
  const layers = (isVersion2 ? [...traits, owner] : [owner, ...traits]).map((layer) => layer.get(key))
  return layers.filter(({ exists }) => exists)
}

/** Traits add to the bindings of an operation or a message. */
export const bindingsOf = (owner: SpecNode, isVersion2: boolean): SpecNode =>
  (merged(layersOf(owner, 'bindings', isVersion2)) ?? owner.get('bindings')).resolved()

const merged = ([first, ...others]: SpecNode[]): SpecNode | undefined =>
  first && others.length > 0 ? new MergedNode([first, ...others]) : first

export class MessageReader {
  readonly #known = new Map<unknown, Message>()

  constructor(
    private readonly root: SpecNode,
    private readonly pool: SchemaPool,
    private readonly isVersion2: boolean,
  ) {}

  read(written: SpecNode): Message {
    const node = written.resolved()
    if (!isJsonObject(node.value)) throw node.wrong('a message')
    const message = this.#known.get(node.value) ?? this.#message(node)
    this.#known.set(node.value, message)
    return message
  }

  #message(node: SpecNode): Message {
    const member = (key: string): SpecNode => layersOf(node, key, this.isVersion2)[0] ?? node.get(key)
    const payload = unwrapped(member('payload'), member('schemaFormat').text)
    const foreignPayload = foreignOf(payload)
    const headerLayers = layersOf(node, 'headers', this.isVersion2).map((layer) => unwrapped(layer))
    const headers = merged(headerLayers.filter((layer) => !foreignOf(layer)).map((layer) => layer.node))
    const contentType = member('contentType').text ?? this.root.get('defaultContentType').text
    const key = typeof node.key === 'string' && node.key !== 'message' ? node.key : undefined
    return {
      name: member('name').text ?? member('messageId').text ?? (key || 'message'),
      contentType: contentType && tidyMediaType(contentType),
      payload: payload.node.exists && !foreignPayload ? this.pool.add(payload.node) : undefined,
      foreignPayload,
      headers: headers && this.pool.add(headers),
      foreignHeaders: headerLayers.map(foreignOf).find(Boolean),
      correlationId: member('correlationId').resolved().get('location').text,
      bindings: bindingsOf(node, this.isVersion2),
      node,
    }
  }
}

function foreignOf({ node, format }: ReturnType<typeof unwrapped>): ForeignSchema | undefined {
  return format === undefined || JSON_SCHEMA_FORMAT.test(format) ? undefined : { format, node: node.resolved() }
}

/** Version 3 wraps a schema to name its format. */
function unwrapped(written: SpecNode, format?: string): { node: SpecNode; format: string | undefined } {
  const wrapper = written.resolved()
  const named = wrapper.get('schemaFormat').text
  const isWrapper = wrapper.get('schema').exists && (named || Object.keys(wrapper.value ?? {}).length === 1)
  return isWrapper ? { node: wrapper.get('schema'), format: named } : { node: written, format }
}

/** Maps laid over each other as a JSON merge patch does it, in which each member keeps its own place. */
class MergedNode extends SpecNode {
  readonly #layers: SpecNode[]

  constructor(layers: [SpecNode, ...SpecNode[]]) {
    const resolved = layers.map((layer) => layer.resolved())
    const [top] = layers
    super(Object.assign({}, ...resolved.map(({ value }) => value).reverse()), top.document, top.parent, top.key)
    this.#layers = resolved
  }

  override get(key: string | number): SpecNode {
    const [top, ...below] = this.#layers.map((layer) => layer.get(key)).filter(({ value }) => value !== undefined)
    const maps = below.filter(({ value }) => isJsonObject(value))
    return top && isJsonObject(top.value) && maps.length > 0 ? new MergedNode([top, ...maps]) : (top ?? super.get(key))
  }
}
