export type { Board, Collection } from './board/board.js'
export { inboxOf, threadOf } from './board/mail.js'
export { type BoardSummary, type Spent, summarize } from './board/summary.js'
export type { NewAgent, NewMessage, NewTask } from './changes/change.js'
export { OutboxEntrySchema } from './git/outbox.js'
export type { Receipt } from './git/publisher.js'
export {
  AGENT_STATUSES,
  AGENT_TYPES,
  GNAP_VERSION,
  type GnapAgent,
  GnapAgentSchema,
  GnapAgentsSchema,
  type GnapComment,
  type GnapMessage,
  GnapMessageSchema,
  type GnapRun,
  GnapRunSchema,
  type GnapTask,
  GnapTaskSchema,
  MESSAGE_TYPES,
  RUN_STATES,
  TASK_STATES,
  type TaskState,
  type TaskWork,
  timeOf,
} from './schema.js'
export { type BoardOptions, type BoardSession, initBoard, openBoard } from './session.js'
export { canMove, TASK_MOVES } from './states.js'
export type { Suggestion, SuggestOptions } from './suggest.js'
export { type FileFix, type FixPlan, planFixes } from './validate/fix.js'
export { type BoardValidation, type ValidateOptions, validateBoard } from './validate/validate.js'
export type { Attempt, WorkEvent, WorkOptions, WorkReport } from './work/options.js'
export { WorkerNoteSchema } from './work/run-note.js'
