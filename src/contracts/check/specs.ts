import { existsSync } from 'node:fs'
import { diagnosticsOf, readBytes } from '../../base/index.js'
import type { FileRef } from '../registry/index.js'
import { openSpec } from '../registry/open-spec.js'
import type { Spec, SpecKind } from '../specs/index.js'
import { lintSpec } from '../specs/lint.js'
import type { Findings } from './findings.js'

/** Loads each spec once, and reports its faults once. A broken one gives nothing, so that the rest can go on. */
export class Specs {
  /** The absolute paths of all the files that were read. */
  readonly files = new Set<string>()
  readonly #loaded = new Map<string, Spec | undefined>()

  constructor(
    readonly directory: string,
    readonly allowRemote: boolean | undefined,
  ) {}

  async load(
    source: FileRef | URL,
    findings: Findings,
    { kind, lint = false }: { kind?: SpecKind; lint?: boolean } = {},
  ): Promise<Spec | undefined> {
    const isRemote = source instanceof URL
    if (!isRemote && !existsSync(source.path)) return undefined
    const key = `${kind} ${isRemote ? source.href : source.path}`
    if (this.#loaded.has(key)) return this.#loaded.get(key)
    this.#loaded.set(key, undefined)
    try {
      const read = isRemote ? undefined : this.#read
      const spec = await openSpec(source, this.directory, { kind, read, allowRemote: this.allowRemote })
      if (lint) findings.addAll(lintSpec(spec))
      this.#loaded.set(key, spec)
      return spec
    } catch (thrown) {
      findings.addAll(diagnosticsOf(thrown, 'contracts/broken-spec', isRemote ? {} : { file: source.file }))
      return undefined
    }
  }

  readonly #read = (path: string): Buffer | undefined => {
    this.files.add(path)
    return existsSync(path) ? readBytes(path) : undefined
  }
}
