export * from './changes/index.js'
export type { ContractChange } from './check/against.js'
export { type CheckRegistryOptions, checkRegistry } from './check/check.js'
export type { CopyReport, CopyState } from './check/copies.js'
export type { ContractDiagnostic } from './check/findings.js'
export type { GeneratedReport } from './check/generated.js'
export type * from './check/report.js'
export { compareFileSince } from './check/since.js'
export { type ImportOptions, type ImportResult, importPage } from './import/import.js'
export * from './mock/index.js'
export { type BrokerSettings, brokerFromEnvironment, checkPact, fetchPacts, loadPact, type Pact } from './pact/index.js'
export type { Dependency } from './page/graph.js'
export { type RenderOptions, type RenderResult, renderRegistry } from './page/page.js'
export * from './planning/tasks.js'
export * from './planning/waiting.js'
export {
  ContractRegistrySchema,
  findContract,
  loadRegistry,
  type RegisteredContract,
  type Registry,
  type RegistryData,
  type RegistryOptions,
} from './registry/index.js'
export * from './report/formats.js'
export { type SliceOptions, type SliceResult, sliceSpec, sliceUpstream } from './slice/slice.js'
export * from './slice/types.js'
export type * from './specs/index.js'
export { contentFor, detectKind, loadSpec, responseFor } from './specs/index.js'
export { lintSpec } from './specs/lint.js'
export * from './upkeep/init.js'
export * from './upkeep/sync.js'
export * from './verify/index.js'
