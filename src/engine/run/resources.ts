import { existsSync } from 'node:fs'
import { dirname } from 'node:path'
import {
  checksumOf,
  decodeText,
  fromPointer,
  normalizeNewlines,
  parseJson,
  portablePath,
  readBytes,
  readDocument,
  SlotwiseError,
  suggestFrom,
} from '../../base/index.js'
import {
  contentKindOf,
  defaultMimeTypeOf,
  MIME,
  mimeTypeOfFile,
  type Resource,
  type ResourceReference,
  type ResourceRegistry,
  readSchemaPart,
  resolveSchemaUri,
  schemaFromJson,
  type TypeSchema,
} from '../../define/index.js'
import type { AgentEntry } from '../../pipeline/index.js'

/** Finds what a URI names: in the registry if it is there, else as a file. */
export class ResourceLoader {
  readonly #schemas = new Map<string, TypeSchema>()
  readonly #files = new Map<string, Resource>()

  constructor(
    private readonly registry: ResourceRegistry,
    private readonly root: string,
  ) {}

  readonly schemaAt = (uri: string): TypeSchema => {
    let schema = this.#schemas.get(uri)
    if (!schema) {
      schema = this.#readSchema(uri)
      this.#schemas.set(uri, schema)
    }
    return schema
  }

  /** Read once, so that what the cache key saw is what the agent gets. */
  readonly resourceOf = (agent: AgentEntry, uri: string): Resource => {
    const declared = agent.config.resources ?? []
    const reference = declared.find((resource) => resource.uri === uri)
    if (!reference) {
      const hint = suggestFrom(
        uri,
        declared.map((resource) => resource.uri),
        'resources',
      )
      throw new SlotwiseError('resource/undeclared', `${agent.config.id} does not list ${uri} among its resources.`, {
        hint,
      })
    }
    const directory = agent.directory ?? (agent.file && dirname(agent.file)) ?? this.root
    const key = `${directory} ${uri}`
    const resource = this.registry.get(uri) ?? this.#files.get(key) ?? loadResource(reference, directory)
    this.#files.set(key, resource)
    const { content, metadata } = resource
    // Not cloned whole, which would turn a Buffer into plain bytes.
    return {
      ...resource,
      content: typeof content === 'string' ? content : Buffer.from(content),
      metadata: structuredClone(metadata),
    }
  }

  #readSchema(uri: string): TypeSchema {
    const registered = this.registry.get(uri)?.content
    const part = registered === undefined ? readSchemaPart(uri, this.root) : undefined
    if (part !== undefined) return schemaFromJson(part, { name: uri })
    const path = registered !== undefined && uri.startsWith('npm:') ? undefined : resolveSchemaUri(uri, this.root)
    const file = path && portablePath(this.root, path)
    if (registered === undefined && !existsSync(path ?? uri)) {
      throw new SlotwiseError(
        'schema/not-found',
        `The schema ${uri} is neither a registered resource nor a file at ${path}.`,
        { hint: "A schemaUri starts at the project's folder, wherever the file that names it is." },
      )
    }
    const text = typeof registered === 'object' ? decodeText(registered, uri).text : registered
    const { value, locate } = text === undefined ? readDocument(path ?? uri, { file }) : parseJson(text, { file })
    try {
      return schemaFromJson(value, { name: uri, file, root: this.root })
    } catch (thrown) {
      if (!(thrown instanceof SlotwiseError)) throw thrown
      const diagnostics = thrown.diagnostics.map((found) =>
        found.file === file && found.path && !found.line ? { ...found, ...locate(fromPointer(found.path)) } : found,
      )
      throw new SlotwiseError(thrown.code, thrown.message, { diagnostics, hint: thrown.hint })
    }
  }
}

/** Reads a declared resource. Text comes as a string with LF line endings, so a checkout's settings do not change it. */
export function loadResource(
  { uri, resourceType, mimeType: declared }: ResourceReference,
  directory: string,
): Resource {
  const mimeType = declared ?? mimeTypeOfFile(uri) ?? defaultMimeTypeOf(resourceType) ?? MIME.text
  const bytes = readBytes(resolveSchemaUri(uri, directory))
  const content = contentKindOf(mimeType) === 'binary' ? bytes : normalizeNewlines(decodeText(bytes, uri).text)
  return { uri, resourceType, mimeType, content, metadata: { checksum: checksumOf(content) } }
}
