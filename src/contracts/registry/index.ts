export { ContractRegistrySchema, type RegistryData } from './format.js'
export { findContract, loadRegistry, pathsOf, type RegistryOptions, registryFrom, registryPath } from './load.js'
export type * from './model.js'
