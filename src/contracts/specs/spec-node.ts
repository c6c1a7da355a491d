import {
  type Diagnostic,
  errorDiagnostic,
  getOwn,
  isJsonObject,
  type Json,
  type Locator,
  type PathSegment,
  preview,
  SlotwiseError,
  type SourceLocation,
} from '../../base/index.js'

/** One parsed file of a contract. */
export interface SpecDocument {
  uri: string
  locate: Locator
  /** What a reference that is written at `from` points to. Throws if that is nothing. */
  follow(reference: string, from: SpecNode): SpecNode
  /** The contract's file of this address, if it has one. */
  sibling(uri: string): SpecDocument | undefined
}

/** A place in a contract's files, with the value that is written there, if any. */
export class SpecNode {
  constructor(
    readonly value: Json | undefined,
    readonly document: SpecDocument,
    readonly parent?: SpecNode,
    readonly key: PathSegment = '',
    /** True for a schema that is embedded in a file, but in which `#` means the schema itself. */
    readonly isScope = false,
  ) {}

  get exists(): boolean {
    return this.value !== undefined && this.value !== null
  }

  get path(): PathSegment[] {
    return this.parent ? [...this.parent.path, this.key] : []
  }

  /** The value, if it is text or a number: YAML reads `version: 1.5` as one. */
  get text(): string | undefined {
    return typeof this.value === 'string' || typeof this.value === 'number' ? String(this.value) : undefined
  }

  get reference(): string | undefined {
    return isJsonObject(this.value) && typeof this.value.$ref === 'string' ? this.value.$ref : undefined
  }

  get(key: PathSegment): SpecNode {
    const { value } = this
    const member = Array.isArray(value)
      ? value[Number(key)]
      : isJsonObject(value)
        ? getOwn(value, String(key))
        : undefined
    return new SpecNode(member, this.document, this, key)
  }

  /** The members of a map. Throws for anything else but an absent value. */
  entries(): [string, SpecNode][] {
    if (this.exists && !isJsonObject(this.value)) throw this.wrong('a map')
    return Object.keys(this.value ?? {}).map((key) => [key, this.get(key)])
  }

  /** The items of a list. Throws for anything else but an absent value. */
  items(): SpecNode[] {
    if (Array.isArray(this.value)) return this.value.map((_, index) => this.get(index))
    if (this.exists) throw this.wrong('a list')
    return []
  }

  texts(): string[] {
    return this.items().flatMap((item) => item.text ?? [])
  }

  requiredText(): string {
    if (this.text === undefined) throw this.wrong('text')
    return this.text
  }

  /** One step along `$ref`. */
  target(): SpecNode | undefined {
    return this.reference === undefined ? undefined : this.document.follow(this.reference, this)
  }

  /** The end of a chain of references, or the node itself. */
  resolved(): SpecNode {
    if (this.reference === undefined) return this
    const seen = new Set<unknown>()
    let node: SpecNode = this
    for (let next = node.target(); next; next = node.target()) {
      if (seen.has(next.value)) throw this.get('$ref').fault('spec/circular-ref', 'This reference leads to itself.')
      seen.add(next.value)
      node = next
    }
    return node
  }

  asScope(): SpecNode {
    return new SpecNode(this.value, this.document, this.parent, this.key, true)
  }

  location(): SourceLocation {
    return this.document.locate(this.path, 'key')
  }

  diagnostic(code: string, message: string, hint?: string): Diagnostic {
    return errorDiagnostic(code, message, { ...this.location(), ...(hint && { hint }) })
  }

  fault(code: string, message: string, hint?: string): SlotwiseError {
    return new SlotwiseError(code, message, { ...this.location(), ...(hint && { hint }) })
  }

  wrong(expected: string): SlotwiseError {
    const name = typeof this.key === 'number' ? `Item ${this.key + 1} of "${this.parent?.key}"` : `"${this.key}"`
    const found = this.value === undefined ? 'is missing' : `is ${preview(this.value, 40)}`
    return this.fault('spec/invalid', `${name} must be ${expected}, but ${found}.`)
  }
}
