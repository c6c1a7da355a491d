import type { Diagnostic, Locator } from '../base/index.js'
import type { AgentConfig, AgentDefinition, IAgent, TypeDefinition, TypeSchema } from '../define/index.js'
import { isRemoteKind, isStandardSchema, schemaFromJson, schemaFromStandard } from '../define/index.js'
import type { Catalog } from './catalog.js'

/** An agent as a catalog holds it. Its code is loaded when it first runs. */
export interface AgentEntry {
  config: AgentConfig
  load(): IAgent | Promise<IAgent>
  params?: TypeSchema
  /** From its config's `kind` unless set. */
  nature?: AgentNature
  /** The file that holds its code. It and all that it imports decide whether a cached result is still good. */
  file?: string

  /** Whatever else decides that: a function's text, a model's name. Read at each call, since it may change. */
  readonly identity?: string
  /** The agents and pipelines that it calls on its own, as a model calls its tools. */
  tools?: () => { catalog: Catalog; ids: readonly string[] } | undefined
  /** What it knows to be wrong with itself, where no project's check reports that. */
  check?: () => Diagnostic[]
  /** The folder that its resources are relative to; that of `file` unless set. */
  directory?: string
  /** Where the config was written. */
  locate?: Locator
}

/**
 * What may be assumed of an agent. What a `model` or a `remote` service gives is unscored until somebody scores it.
 * A `remote` one is also cached only for a stated time, and is not served by default.
 */
export type AgentNature = 'code' | 'model' | 'remote'

export function natureOf({ nature, config: { kind } }: AgentEntry): AgentNature {
  return nature ?? (kind === 'llm' ? 'model' : isRemoteKind(kind) ? 'remote' : 'code')
}

export function entryOf(agent: AgentDefinition & Pick<AgentEntry, 'tools' | 'nature' | 'check'>): AgentEntry {
  const params = agent.params && readSchema(agent.params, `the params of ${agent.id}`)
  const { config, file, tools, nature, check } = agent
  return {
    config,
    load: () => agent,
    params,
    file,
    tools,
    nature,
    check,
    get identity() {
      return agent.code
    },
  }
}

export function readSchema(schema: NonNullable<TypeDefinition['schema']>, name: string): TypeSchema {
  return isStandardSchema(schema) ? schemaFromStandard(schema, name) : schemaFromJson(schema, { name })
}
