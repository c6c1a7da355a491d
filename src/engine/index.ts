export { TurnSchema } from './effects/conversation.js'
export { type Decision, DecisionSchema, performDecision, verdictOf } from './effects/decide.js'
export { Cancellation, type Environment, type Performed } from './effects/environment.js'
export { fingerprintOf } from './effects/fingerprint.js'
export type { Work } from './effects/perform.js'
export { perform } from './effects/perform.js'
export { storedJsonOf } from './effects/risk-gate.js'
export { ResultCache } from './journal/cache.js'
export { deserialize, RunContent, readHashed } from './journal/content.js'
export { documentCacheOf } from './journal/document-cache.js'
export type { JournalEntry, RunHeader, RunSummary, TemporalMark } from './journal/entries.js'
export { parseLine, withoutRepeats, withShortLists } from './journal/lines.js'
export { RunPartSchema } from './journal/part-format.js'
export { Parts, settledIn } from './journal/parts.js'
export { findQuestion, inStepOrder } from './journal/questions.js'
export { JournalReader, type ReadRun } from './journal/reader.js'
export { foldJournal, type RecordedRun } from './journal/recorded.js'
export { CacheEntrySchema, type JournalLine, JournalLineSchema, ValueRecordSchema } from './journal/schemas.js'
export {
  assembleRun,
  assertSound,
  hasStarted,
  isRunId,
  readLatest,
  readRun,
  replaceJournal,
  runIdPages,
  type StoredRun,
  servingKeyOf,
  summaryOf,
} from './journal/stored-run.js'
export {
  type AgentEvent,
  type RunEvent,
  type RunEventBody,
  type RunStream,
  redactEvent,
  streamOf,
} from './progress/events.js'
export { type Budget, BudgetSchema, Ledger, type Spending, UsageSchema } from './progress/ledger.js'
export type { PendingDecision, StepReport } from './progress/report.js'
export { questionOf, type RunStatus } from './progress/report.js'
export { totalOf } from './progress/usage.js'
export { itemAt } from './records/field-lineage.js'
export type { RunDetails } from './records/inspect.js'
export { detailsOf } from './records/inspect.js'
export { type LeftOut, leftOutBefore } from './records/left-out.js'
export { behindOf, type Lineage, type LineageNode, lineageOf } from './records/lineage.js'
export { lineageToMermaid, lineageToProv, lineageToTree } from './records/lineage-formats.js'
export { META, OutputMetaSchema } from './records/output-files.js'
export type { PruneOptions, PruneResult } from './records/prune.js'
export { readOutput } from './records/read-output.js'
export { RunArchive, resolveRunId } from './records/run-archive.js'
export type { Verification } from './records/verify.js'
export { writeOutputs } from './records/write-outputs.js'
export { Engine, type RunHooks } from './run/engine.js'
export { followJournal } from './run/follow.js'
export { type Answer, hereOrByDriver, RunMessageSchema } from './run/inbox.js'
export { openRun } from './run/open-run.js'
export { assertOptions } from './run/options.js'
export { performGuarded } from './run/perform-job.js'
export { prepareRerun, prepareResume } from './run/prepare.js'
export { loadResource, ResourceLoader } from './run/resources.js'
export {
  INLINE_JSON_BYTES,
  type OutputsOf,
  outputOf,
  type RunJson,
  type RunResult,
  recordedResult,
  resultOf,
  valuesBehind,
} from './run/result.js'
export { newRunId } from './run/run-id.js'
export { MemoryStorage, type RunStorage, storageIn } from './run/run-storage.js'
export type { DriveOptions, ResumeOptions, RunOptions } from './run/session.js'
export { changesSince, differencesBetween, flowOf, signatureOf } from './run/signature.js'
export { cancellationOf } from './run/stop-stored.js'
export { isTracing } from './run/telemetry.js'
export { judgeUpgrade } from './run/upgrade/judge.js'
export * from './scheduler/index.js'
export { isAgentData } from './values/agent-data.js'
export { measure } from './values/content.js'
export { evidenceUnder } from './values/evidence.js'
export { mayHaveExtension } from './values/file-format.js'
export { file, type InputFile, isInputFile } from './values/input-file.js'
export { typesForFormat } from './values/read-content.js'
export type { ValueRecord } from './values/record.js'
export { type ProvenanceGraph, timestamp } from './values/record.js'
export { type ContentStore, ValueTable } from './values/value-table.js'
