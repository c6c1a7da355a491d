// Opens a file and all that it refers to, and then resolves references among them.
import { fileURLToPath } from 'node:url'
import {
  checksumOf,
  type Diagnostic,
  decodeText,
  fromPointer,
  isJsonObject,
  type Json,
  type ParsedDocument,
  parseJson,
  parseYaml,
  percentDecoded,
  SlotwiseError,
} from '../../base/index.js'
import { bytesOf, type FileReader, fetchRemote, isRemote } from './files.js'
import { SpecNode } from './spec-node.js'

export interface DocumentOptions {
  read: FileReader
  allowRemote: boolean
  /** A file's name in messages. */
  nameOf(path: string): string
}

const MAX_DOCUMENTS = 10_000

export function parseData(bytes: Uint8Array, file: string): ParsedDocument {
  const { text } = decodeText(bytes, file)
  const isJson = /\.json$/i.test(file) || (!/\.ya?ml$/i.test(file) && /^\s*[{[]/.test(text))
  return isJson ? parseJson(text, { file }) : parseYaml(text, { file })
}

export class Documents {
  /** The absolute paths of the files that were read. */
  readonly files: string[] = []
  /** Of each document that the first refers to. */
  readonly checksums: string[] = []
  readonly warnings: Diagnostic[] = []
  /** Files, schemas with an `$id`, and anchors, by URI. */
  readonly #known = new Map<string, SpecNode>()
  /** A `$ref` may be a mere example, so a failure counts only once its reference is followed. */
  readonly #failures = new Map<string, SlotwiseError>()
  readonly #wanted = new Set<string>()
  readonly #followed = new Map<unknown, Map<string, SpecNode>>()

  constructor(private readonly options: DocumentOptions) {}

  async open(uri: string, parsed: ParsedDocument): Promise<SpecNode> {
    const root = this.#add(uri, parsed)
    for (const wanted of this.#wanted) {
      if (this.#known.has(wanted)) continue
      if (this.#wanted.size > MAX_DOCUMENTS) {
        throw root.fault('input/too-large', `The contract refers to more than ${MAX_DOCUMENTS} files.`)
      }
      await this.#fetch(wanted).catch((thrown: unknown) => {
        if (!(thrown instanceof SlotwiseError)) throw thrown
        this.#failures.set(wanted, thrown)
      })
    }
    return root
  }

  /** A whole document. Throws if it is there but could not be read. */
  at(uri: string): SpecNode | undefined {
    const failure = this.#known.has(uri) ? undefined : this.#failures.get(uri)
    if (failure) throw failure
    return this.#known.get(uri)
  }

  async #fetch(uri: string): Promise<void> {
    const { read, allowRemote, nameOf } = this.options
    const path = localPath(uri)
    const content =
      path !== undefined ? await read(path) : allowRemote && isRemote(uri) ? await fetchRemote(uri) : undefined
    if (content === undefined) return
    this.checksums.push(checksumOf(content))
    this.#add(uri, parseData(bytesOf(content), path === undefined ? uri : nameOf(path)))
  }

  #add(uri: string, { value, locate, warnings }: ParsedDocument): SpecNode {
    const sibling = (other: string) => this.#known.get(other)?.document
    const root = new SpecNode(value, { uri, locate, follow: this.#follow, sibling })
    this.#known.set(uri, root)
    this.warnings.push(...warnings)
    if (!isRemote(uri)) this.files.push(fileURLToPath(uri))
    this.#scan(root, uri)
    return root
  }

  /** Notes the files that are referred to, and the schemas that can be referred to by name. */
  #scan(node: SpecNode, outerBase: string): void {
    const { value, reference } = node
    const base = baseOf(node, outerBase)
    if (base !== outerBase && !this.#known.has(base)) this.#known.set(base, node)
    if (isJsonObject(value) && (value.$anchor ?? value.$dynamicAnchor ?? value.$id) !== undefined) {
      for (const anchor of [
        value.$anchor,
        value.$dynamicAnchor,
        typeof value.$id === 'string' && value.$id.split('#')[1],
      ]) {
        if (typeof anchor === 'string') this.#known.set(`${base}#${anchor}`, node)
      }
    }
    if (reference !== undefined && !reference.startsWith('#')) {
      for (const uri of candidates(reference, base, node)) this.#wanted.add(uri)
    }
    const members: Record<string, Json> = Object(value)
    for (const key in typeof value === 'object' ? members : {}) {
      if (typeof members[key] === 'object') this.#scan(node.get(key), base)
    }
  }

  readonly #follow = (reference: string, from: SpecNode): SpecNode => {
    const scopes = scopesOf(from)
    const followed = this.#followed.get(scopes[0]?.value) ?? new Map<string, SpecNode>()
    this.#followed.set(scopes[0]?.value, followed)
    const target = followed.get(reference) ?? this.#find(reference, from, scopes)
    followed.set(reference, target)
    return target
  }

  #find(reference: string, from: SpecNode, scopes: SpecNode[]): SpecNode {
    const [address = '', fragment = ''] = reference.split(/#(.*)/s)
    const base = scopes.reduceRight((outer, scope) => baseOf(scope, outer), from.document.uri)
    const uris = address === '' ? [base] : candidates(address, base, from)
    const roots = address === '' ? scopes : uris.flatMap((uri) => this.#known.get(uri) ?? [])
    const pointer = percentDecoded(fragment)
    const found =
      pointer === '' || pointer.startsWith('/')
        ? roots.map((root) => descend(root, fromPointer(pointer)))
        : uris.map((uri) => this.#known.get(`${uri}#${pointer}`))
    const target = found.find((node) => node?.value !== undefined)
    if (target) return target

    const written = from.get('$ref')
    const failure = roots.length > 0 ? undefined : uris.map((uri) => this.#failures.get(uri)).find(Boolean)
    if (failure) throw failure.diagnostics[0]?.line ? failure : written.fault(failure.code, failure.message)
    if (roots.length === 0 && isRemote(address)) {
      const hint = 'Keep a copy and refer to that, or allow remote references.'
      throw written.fault('spec/remote-ref', `"${reference}" is a remote reference, which is not fetched.`, hint)
    }
    const lacking = roots.length === 0 ? 'there is no such file' : 'nothing is at that place'
    throw written.fault('spec/dangling-ref', `"${reference}" cannot be found: ${lacking}.`)
  }
}

/** A pointer may lead through another reference. */
function descend(root: SpecNode, path: string[]): SpecNode {
  return path.reduce((node, key) => (node.get(key).value === undefined ? passed(node) : node).get(key), root)
}

const passing = new Set<unknown>()

function passed(node: SpecNode): SpecNode {
  if (passing.has(node.value)) return node
  passing.add(node.value)
  try {
    return node.resolved()
  } finally {
    passing.delete(node.value)
  }
}

/** What `#` can mean at a node, nearest first. Many who give a schema an `$id` still mean the whole file. */
function scopesOf(from: SpecNode): SpecNode[] {
  const scopes: SpecNode[] = []
  for (let node: SpecNode | undefined = from; node; node = node.parent) {
    if (node.isScope || !node.parent || idOf(node)) scopes.push(node)
  }
  return scopes
}

function idOf({ value }: SpecNode): string | undefined {
  return isJsonObject(value) && typeof value.$id === 'string' && !value.$id.startsWith('#') ? value.$id : undefined
}

function baseOf(node: SpecNode, outer: string): string {
  const id = idOf(node)
  return (id && absolute(id, outer)) || outer
}

/** By the nearest `$id`, as the standard has it, and else beside the file. A remote document never reaches a file. */
function candidates(reference: string, base: string, { document }: SpecNode): string[] {
  const uris = new Set([absolute(reference, base), absolute(reference, document.uri)])
  return [...uris].flatMap((uri) => (uri === undefined || (isRemote(document.uri) && !isRemote(uri)) ? [] : uri))
}

function absolute(reference: string, base: string): string | undefined {
  return URL.canParse(reference, base) ? new URL(reference, base).href.replace(/#.*/s, '') : undefined
}

function localPath(uri: string): string | undefined {
  try {
    return uri.startsWith('file:///') ? fileURLToPath(uri) : undefined
  } catch {
    return undefined
  }
}
