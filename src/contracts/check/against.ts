import { type Diagnostic, errorDiagnostic, messageOf, portablePath, SlotwiseError } from '../../base/index.js'
import { type Bump, type Change, checkVersionBump, compareSpecs, type Slice } from '../changes/index.js'
import { stageOf } from '../planning/stage.js'
import type { Consumer, FileRef, RegisteredContract, Registry } from '../registry/index.js'
import { loadSpec, type Spec } from '../specs/index.js'
import { type EarlierContract, earlierContracts, pairSpecs } from './earlier.js'
import type { Findings } from './findings.js'
import { judge, REMOVED } from './reach.js'
import type { ContractReport } from './report.js'
import { Revision } from './revision.js'

export interface AgainstOptions {
  /** Also wants the version bump that the changes call for, and fails where something could not be compared. */
  strict?: boolean
  /** The ids of contracts whose breaking changes are meant. They become warnings. */
  allowBreaking?: readonly string[]
  allowRemote?: boolean
}

/** A contract with its specs as they are now, and the slice of each consumer that has one. */
export interface LoadedContract {
  contract: RegisteredContract
  specs: Map<FileRef, Spec>
  slices: Map<Consumer, Slice | undefined>
}

export interface ContractChange {
  state: 'unchanged' | 'new' | 'compatible' | 'breaking' | 'not-compared'
  bump: Bump
  /** The consumers that a breaking change reaches. */
  affected: string[]
}

const BUMPS: readonly Bump[] = ['none', 'patch', 'minor', 'major']

export function removedReport(id: string, origin: ContractReport['origin'], affected: string[]): ContractReport {
  const consumers = affected.map((name) => ({ name, uses: [], copies: [], isBroken: true }))
  return { id, origin, producers: [], consumers, specs: [], change: { state: 'breaking', bump: 'major', affected } }
}

/** Compares contracts with what they were at a git revision. */
export class RevisionComparer {
  private constructor(
    private readonly registry: Registry,
    private readonly revision: Revision,
    private readonly earlier: ReadonlyMap<string, EarlierContract>,
    private readonly options: AgainstOptions,
    private readonly findings: Findings,
    /** Every spec that is registered now. */
    private readonly registered: ReadonlySet<string>,
  ) {}

  static async open(
    registry: Registry,
    ref: string,
    options: AgainstOptions,
    findings: Findings,
  ): Promise<RevisionComparer> {
    const revision = await Revision.open(registry, ref)
    const present = registry.contracts.flatMap(({ specs }) => specs).filter(({ absentLayer }) => !absentLayer)
    const registered = new Set(registry.contracts.flatMap(({ specs }) => specs.map(({ path }) => path)))
    await revision.readAhead([registry.path, ...present.map(({ path }) => path)])
    const earlier = await earlierContracts(registry, revision, findings)
    return new RevisionComparer(registry, revision, earlier, options, findings, registered)
  }

  get earlierIds(): string[] {
    return [...this.earlier.keys()]
  }

  async compare(loaded: LoadedContract): Promise<ContractChange> {
    const { contract, specs } = loaded
    const findings = this.findings.about(contract.id)
    const was = this.earlier.get(contract.id)
    const { moved, gone } = pairSpecs(contract.specs, was?.paths ?? [])
    const states = new Set<ContractChange['state']>()
    const affected = new Set<string>()
    let bump: Bump = 'none'
    const report = (changes: readonly Change[], newVersion: string | undefined): void => {
      for (const change of changes) {
        const { finding, isBreak } = judge(change, loaded, newVersion, this.options)
        findings.add(finding)
        if (isBreak) for (const name of finding.consumers ?? []) affected.add(name)
        states.add(isBreak ? 'breaking' : 'compatible')
      }
    }

    for (const ref of contract.specs) {
      const current = specs.get(ref)
      const before = current
        ? await this.#before(moved.get(ref) ?? ref.path, was?.contract ?? contract, findings)
        : 'not-compared'
      if (typeof before === 'string' || !current) {
        states.add(typeof before === 'string' ? before : 'not-compared')
        continue
      }
      const older = { ...before, version: was?.contract.version ?? before.version }
      const newer = { ...current, version: contract.version ?? current.version }
      const comparison = compareSpecs(older, newer, { mode: newer.kind === 'json-schema' ? contract.mode : 'backward' })
      states.add('unchanged')
      report(comparison.diagnostics, newer.version === older.version ? undefined : newer.version)
      if (BUMPS.indexOf(comparison.bump) > BUMPS.indexOf(bump)) bump = comparison.bump
      // A vendor's version numbers are not ours to set.
      if (this.options.strict && contract.origin === 'own')
        findings.addAll(checkVersionBump(older, newer, comparison.bump))
    }
    const dropped = gone.filter((path) => !this.registered.has(path))
    if (dropped.length > 0) bump = 'major'
    report(
      dropped.map((path) => this.#removal(`Its spec ${this.#named(path)} is gone.`, contract.at)),
      undefined,
    )

    const order = ['breaking', 'not-compared', 'compatible', 'unchanged', 'new'] as const
    return { state: order.find((state) => states.has(state)) ?? 'not-compared', bump, affected: [...affected] }
  }

  /** Reports the contracts that left the registry, which it gives, and the repositories in which the revision is unknown. */
  finish(): ContractReport[] {
    const removed: ContractReport[] = []
    const ids = new Set(this.registry.contracts.map(({ id }) => id))
    for (const [id, { contract, paths }] of this.earlier) {
      const isRenamed = paths.length > 0 && paths.every((path) => this.registered.has(path))
      if (ids.has(id) || isRenamed || contract.origin === 'upstream' || stageOf(contract.status) === 'planned') continue
      const removal = this.#removal('The contract is gone from the registry.', {
        file: this.#named(this.registry.path),
      })
      this.findings.about(id).add(judge(removal, { contract, slices: new Map() }, undefined, this.options).finding)
      const { title, producer, consumers } = contract
      const names = consumers.map(({ name }) => name)
      removed.push({ ...removedReport(id, 'own', names), title, producers: producer === undefined ? [] : [producer] })
    }
    for (const cause of new Set(this.revision.unknown.values())) {
      const hint = 'Fetch it there, or give the layer a revision of its own with "against".'
      this.findings.add(this.#notCompared(`Some contracts were not compared: ${cause}.`, { hint }))
    }
    return removed
  }

  async #before(
    path: string,
    { kind }: RegisteredContract,
    findings: Findings,
  ): Promise<Spec | 'new' | 'not-compared'> {
    const { revision, registry, options } = this
    if (!(await revision.covers(path))) return 'not-compared'
    if (!(await revision.read(path))) return 'new'
    const read = revision.read.bind(revision)
    try {
      return await loadSpec(path, {
        read,
        kind,
        root: registry.directory,
        allowRemote: options.allowRemote,
        tolerateSchemas: true,
      })
    } catch (thrown) {
      if (!(thrown instanceof SlotwiseError)) throw thrown
      const message = `At ${revision.ref} it did not load, so it is not compared: ${messageOf(thrown)}`
      findings.add(this.#notCompared(message, { file: this.#named(path) }))
      return 'not-compared'
    }
  }

  #removal(message: string, at: Pick<Diagnostic, 'file' | 'line' | 'column'>): Change {
    return { ...errorDiagnostic(REMOVED, message, at), affects: [] }
  }

  #notCompared(message: string, details: Partial<Diagnostic>): Diagnostic {
    return { severity: this.options.strict ? 'error' : 'warning', code: 'contracts/not-compared', message, ...details }
  }

  #named(path: string): string {
    return portablePath(this.registry.directory, path)
  }
}
