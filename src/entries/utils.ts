export { bundleAgent } from '../api.js'
export {
  type AgentValidationOptions,
  type AnySchema,
  computeSchemaChecksum,
  type GeneratedSchema,
  generateAgentYaml,
  generateJsonSchema,
  generateSchemaWithChecksum,
  loadSchemaResource,
  planSchemaFiles,
  readSchemaManifest,
  resolveSchemaUri,
  type SchemaFileOptions,
  type SchemaManifest,
  type SchemaManifestEntry,
  SchemaManifestSchema,
  type TypeValidationOptions,
  type VATResourceMeta,
  type ValidationResult,
  validateAgentConfig,
  validateDataType,
  withVATResource,
} from '../authoring/index.js'
export { type Compatibility, checkCompatibility } from '../orchestration/index.js'
export { PipelineSchema } from '../pipeline/index.js'
export { ProjectConfigSchema, TestCaseSchema } from '../project/index.js'
