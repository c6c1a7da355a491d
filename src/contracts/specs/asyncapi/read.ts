import { isJsonObject } from '../../../base/index.js'
import type { Problems } from '../problems.js'
import { SchemaPool } from '../schemas/pool.js'
import { readRequirements, readSecurityScheme, type SecurityRequirement } from '../security.js'
import { addressesOf } from '../servers.js'
import type { SpecNode } from '../spec-node.js'
import { bindingsOf, layersOf, MessageReader } from './messages.js'
import type { AsyncApi, Broker, Flow } from './model.js'

export function readAsyncApi(root: SpecNode, problems: Problems): AsyncApi {
  const asyncapi = root.get('asyncapi').requiredText()
  if (!/^[23](\.|$)/.test(asyncapi)) {
    throw root.get('asyncapi').fault('spec/unsupported', `AsyncAPI ${asyncapi} is not supported, only 2 and 3.`)
  }
  const pool = new SchemaPool('json-schema', problems)
  const reader = new FlowReader(root, pool, problems, asyncapi.startsWith('2'))
  const api = { asyncapi, flows: reader.flows(), servers: reader.servers() }
  pool.close()
  return api
}

const membersOf = (node: SpecNode): [string, SpecNode][] => node.resolved().entries()

class FlowReader {
  readonly #messages: MessageReader

  constructor(
    private readonly root: SpecNode,
    private readonly pool: SchemaPool,
    private readonly problems: Problems,
    private readonly isVersion2: boolean,
  ) {
    this.#messages = new MessageReader(root, pool, isVersion2)
  }

  flows(): Flow[] {
    const { root, problems } = this
    const flows = this.isVersion2
      ? problems.each(membersOf(root.get('channels')), ([address, node]) => this.#version2(address, node.resolved()))
      : problems.each(membersOf(root.get('operations')), ([name, node]) => this.#version3(name, node.resolved()))
    if (this.isVersion2 || root.get('operations').exists) return flows.flat()
    // A list of channels alone does not say which way their messages go, so they may go either.
    const bothWays = ([, written]: [string, SpecNode]): Flow[] =>
      (['send', 'receive'] as const).map((action) => this.#onChannel(action, written, written.resolved().get('')))
    return problems.each(membersOf(root.get('channels')), bothWays).flat()
  }

  servers(): Broker[] {
    return this.problems.each(membersOf(this.root.get('servers')), ([name, written]) => {
      const node = written.resolved()
      const template = node.get('url').text ?? `${node.get('host').text ?? ''}${node.get('pathname').text ?? ''}`
      const addresses = addressesOf(template.replace(/^[\w+-]+:\/\//, ''), node)
      return {
        name,
        protocol: node.get('protocol').text,
        protocolVersion: node.get('protocolVersion').text,
        address: addresses[0],
        addresses,
        security: this.#security(node.get('security')),
        node,
      }
    })
  }

  #version2(address: string, channel: SpecNode): Flow[] {
    const operations = channel.entries().filter(([key]) => key === 'publish' || key === 'subscribe')
    return operations.map(([key, written]) => {
      const operation = written.resolved()
      const message = operation.get('message')
      const alternatives = message.resolved().get('oneOf')
      const messages = alternatives.exists ? alternatives.items() : message.exists ? [message] : []
      const aliases = layersOf(operation, 'operationId', true).flatMap(({ text }) => text ?? [])
      return this.#flow(key === 'publish' ? 'receive' : 'send', address, channel, operation, messages, aliases)
    })
  }

  #version3(name: string, operation: SpecNode): Flow[] {
    const action = operation.get('action').value
    if (action !== 'send' && action !== 'receive') throw operation.get('action').wrong('send or receive')
    const channel = operation.get('channel')
    if (!channel.exists) throw channel.wrong('a reference to a channel')
    const flow = this.#onChannel(action, channel, operation, name)
    const reply = operation.get('reply').resolved()
    if (!reply.exists) return [flow]
    const back = reply.get('channel').exists ? reply.get('channel') : channel
    const answer = this.#onChannel(action === 'send' ? 'receive' : 'send', back, reply, name)
    // A channel without an address is known only by the request that it answers.
    const address = back.resolved().get('address').exists ? answer.address : `reply to ${flow.address}`
    const location = reply.get('address').resolved().get('location').text
    const replyAddresses = location === undefined ? [] : [location]
    return [flow, { ...answer, address, id: `${answer.action} ${address}`, security: flow.security, replyAddresses }]
  }

  #onChannel(action: Flow['action'], written: SpecNode, operation: SpecNode, name?: string): Flow {
    const channel = written.resolved()
    const key = String((written.key === 'channel' ? (written.target() ?? written) : written).key)
    const listed = operation.get('messages')
    const messages = listed.exists ? listed.items() : membersOf(channel.get('messages')).map(([, node]) => node)
    const address = channel.get('address').text ?? key
    return this.#flow(action, address, channel, operation, messages, name === undefined ? [key] : [name, key])
  }

  #flow(
    action: Flow['action'],
    address: string,
    channel: SpecNode,
    operation: SpecNode,
    messages: SpecNode[],
    aliases: string[],
  ): Flow {
    const { problems, isVersion2 } = this
    const member = (key: string): SpecNode => layersOf(operation, key, isVersion2)[0] ?? operation.get(key)
    const named = channel
      .get('servers')
      .items()
      .map((server) => server.text ?? String(server.target()?.key))
    return {
      id: `${action} ${address}`,
      action,
      address,
      aliases,
      parameters: problems.each(membersOf(channel.get('parameters')), ([name, written]) => {
        const node = written.resolved()
        // In version 3, the parameter itself holds `enum` and `default`.
        const schema = this.pool.add(isVersion2 ? node.get('schema') : node)
        const rules = isJsonObject(schema.json) ? schema.json : {}
        const isUntyped = schema.types.length === 0 && rules.$ref === undefined
        return { name, schema: isUntyped ? schema.standIn({ ...rules, type: 'string' }) : schema, node }
      }),
      messages: problems.each(messages, (message) => this.#messages.read(message)),
      security: this.#security(member('security')),
      servers: named.length > 0 ? named : membersOf(this.root.get('servers')).map(([name]) => name),
      replyAddresses: [],
      bindings: [channel.get('bindings').resolved(), bindingsOf(operation, isVersion2)],
      node: operation.exists ? operation : channel,
    }
  }

  #security(list: SpecNode): SecurityRequirement[] {
    if (this.isVersion2) return readRequirements(list, this.root)
    return list.items().map((node) => {
      const scheme = readSecurityScheme(node)
      const name = node.reference ? String(scheme.node.key) : scheme.type
      return [{ name, scheme, scopes: scheme.node.get('scopes').texts(), node }]
    })
  }
}
