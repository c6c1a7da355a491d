// What a check gives: plain data, the same in the library, under --json and in the UI.
import type { Dependency } from '../page/graph.js'
import type { Wait } from '../planning/waiting.js'
import type { Use } from '../registry/format.js'
import type { SpecKind } from '../specs/index.js'
import type { ContractChange } from './against.js'
import type { CopyReport } from './copies.js'
import type { ContractDiagnostic } from './findings.js'
import type { GeneratedReport } from './generated.js'

export interface SpecReport {
  file: string
  /** `absent`: in a layer that is not checked out. */
  state: 'ok' | 'broken' | 'missing' | 'absent'
  kind?: SpecKind | 'type' | 'agent'
  version?: string
  checksum?: string
}

export interface ConsumerReport {
  name: string
  uses: Use[]
  copies: CopyReport[]
  /** Whether the contract, as it is now, breaks it. Set only where it does. */
  isBroken?: boolean
  /** Set for a pipeline with errors that are no fault of this contract's, and which may hide one that is. */
  cannotRun?: boolean
}

export interface ContractReport {
  id: string
  title?: string
  /** `project` for a type or an agent of the Slotwise project. */
  origin: 'own' | 'upstream' | 'project'
  status?: string
  producers: string[]
  consumers: ConsumerReport[]
  specs: SpecReport[]
  /** Only where there is a revision to compare with. */
  change?: ContractChange
}

export interface RegistryReport {
  ok: boolean
  title?: string
  against?: string
  /** Errors first. */
  diagnostics: ContractDiagnostic[]
  contracts: ContractReport[]
  /** Those that were there at the revision, and are gone. */
  removed: ContractReport[]
  dependencies: Dependency[]
  generated: GeneratedReport[]
  waiting: Wait[]
}
