// The schemas of Slotwise's own files, from which `scripts/formats` writes `schemas/`. This is no public entry point.

export { AgentfileSchema, FragmentSchema, ManifestSchema } from '../agentfile/index.js'
export {
  A2aExtensionParamsSchema,
  AgentDescriptionSchema,
  CredentialsSchema,
  InvocationResultSchema,
  InvocationSchema,
  KindAgentFileSchema,
  LockSchema,
  ProcessMessageSchema,
  RecordingSchema,
} from '../agents/index.js'
export { RunPartSchema } from '../backends/temporal/index.js'
export { ContractRegistrySchema } from '../contracts/index.js'
export { LayoutSchema } from '../convert/index.js'
export { AgentFileSchema, DataTypeFileSchema } from '../define/index.js'
export { EmbeddingChoiceSchema, IndexFileSchema, OutcomeLineSchema, QueryLogLineSchema } from '../discovery/index.js'
export { CacheEntrySchema, JournalLineSchema, OutputMetaSchema, RunMessageSchema, TurnSchema } from '../engine/index.js'
export { CertificateSchema, EvalAnswersSchema, EvalCaseSchema, EvalFileSchema, EvalRunSchema } from '../evals/index.js'
export { OutboxEntrySchema, WorkerNoteSchema } from '../gnap/index.js'
export { PipelineSchema } from '../pipeline/index.js'
export { ProjectConfigSchema, TestCaseSchema } from '../project/index.js'
export { RequestNoteSchema, RunClaimSchema, TaskRecordSchema } from '../server/index.js'
