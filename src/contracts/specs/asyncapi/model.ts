// An AsyncAPI 2 or 3 document, as the messages that its application sends and receives.
import type { SpecSchema } from '../schemas/spec-schema.js'
import type { SecurityRequirement } from '../security.js'
import type { SpecNode } from '../spec-node.js'

export interface AsyncApi {
  /** The version of the standard, such as `3.0.0`. */
  asyncapi: string
  flows: Flow[]
  servers: Broker[]
}

/** Messages that go one way on one channel: an operation, or the reply to one. */
export interface Flow {
  /** Such as `send user/signedup`. */
  id: string
  /** What the application does. Version 2's `publish` is `receive`, and its `subscribe` is `send`. */
  action: 'send' | 'receive'
  /** The channel's address or, where that is not known beforehand, its name. */
  address: string
  /** The names of the operation and of the channel. */
  aliases: string[]
  parameters: { name: string; schema: SpecSchema; node: SpecNode }[]
  messages: Message[]
  security: SecurityRequirement[]
  /** The names of the servers that have the channel. */
  servers: string[]
  /** For a reply: the places in a request that say where it goes. */
  replyAddresses: string[]
  /** Of the channel and of the operation. */
  bindings: SpecNode[]
  node: SpecNode
}

export interface ForeignSchema {
  format: string
  node: SpecNode
}

export interface Message {
  name: string
  contentType: string | undefined
  payload: SpecSchema | undefined
  /** A payload in another language than JSON Schema, such as Avro. */
  foreignPayload: ForeignSchema | undefined
  headers: SpecSchema | undefined
  foreignHeaders: ForeignSchema | undefined
  /** Where the correlation id is found. */
  correlationId: string | undefined
  bindings: SpecNode
  node: SpecNode
}

export interface Broker {
  name: string
  protocol: string | undefined
  protocolVersion: string | undefined
  /** Without its scheme. */
  address: string
  /** The same, with each value that its variables list. */
  addresses: string[]
  security: SecurityRequirement[]
  node: SpecNode
}
