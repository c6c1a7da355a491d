import { appendTo, type Diagnostic, SlotwiseError } from '../../base/index.js'
import type { Budget, Spending } from '../progress/ledger.js'
import type { PendingDecision, RunReport, RunStatus } from '../progress/report.js'
import type { Reply, ValueIds } from '../scheduler/index.js'
import type { ValueRecord } from '../values/record.js'
import type { JournalEntry, RunHeader } from './entries.js'
import { inStepOrder } from './questions.js'
import type { StoredRun } from './stored-run.js'
import { isWithin, keyOfQuestion, kindOfKey, stepOfKey } from './task-keys.js'

/** One definition of the pipeline that a run has been under. */
export interface RunVersion {
  /** The content key of its wiring and types. */
  signature: string
  /** The pipeline's own `version`. */
  version?: string
  since: string
  /** The steps whose agents finished work under it. */
  steps: Set<string>
}

/** A call that was finished when the step before it was reopened. It stands where its inputs come out the same. */
export interface EarlierCall {
  key: string
  values: ValueIds
  /** Of those values and their items. */
  records: ValueRecord[]
}

/** A journal, folded into where the run stands. */
export interface RecordedRun {
  header: RunHeader
  /** Undefined where the run died while its inputs were being read. */
  inputs?: ValueIds
  settled: Map<string, Reply>
  records: Map<string, ValueRecord>
  notices: Diagnostic[]
  spendings: Spending[]
  secretNames: Set<string>
  /** The one that it was last given. */
  budget?: Budget
  /** Those that are open, by key. */
  questions: Map<string, PendingDecision>
  /** The present one, which is the last of `versions`. */
  version: RunVersion
  versions: RunVersion[]
  /** Finished steps whose nested pipeline has changed since, and is not entered again. */
  frozen: Set<string>
  /** A task is here once for each time that it was begun anew, with inputs that may differ. */
  redone: string[]
  /** By the fingerprint of their inputs. */
  earlierCalls: Map<string, EarlierCall[]>
  /** The steps as the last report had them. */
  steps?: RunReport['steps']
  /** Set unless it is under way or was interrupted. `requested` tells a cancellation from a shutdown. */
  stop?: { status: RunStatus; at: string; report: RunReport; requested?: boolean }
}

export function foldJournal(runId: string, { entries, faults }: StoredRun): RecordedRun {
  const [header] = entries
  if (header?.kind !== 'run') {
    throw new SlotwiseError('run/not-started', `The run ${runId} died before its first record was written.`, {
      hint: 'Start it again.',
    })
  }
  const run = newRecordedRun(header)
  run.notices.push(...faults)
  foldMore(run, entries, entries.length)
  return run
}

/** Brings a run up to date with the last `count` of its entries. */
export function foldMore(run: RecordedRun, entries: readonly JournalEntry[], count: number): void {
  for (const entry of entries.slice(entries.length - count)) applyEntry(run, entry)
  const [last, stop] = entries.slice(-2)
  run.stop = undefined
  if (last?.kind !== 'report' || stop?.kind !== 'stopped') return
  const waiting = last.report.waiting ?? inStepOrder([...run.questions.values()])
  run.stop = { status: stop.status, at: stop.at, requested: stop.requested, report: { ...last.report, waiting } }
}

export function newRecordedRun(header: RunHeader): RecordedRun {
  const { signature, startedAt: since, budget } = header
  const version: RunVersion = { signature, version: header.version, since, steps: new Set() }
  return {
    header,
    settled: new Map(),
    records: new Map(),
    notices: [],
    spendings: [],
    secretNames: new Set(),
    budget,
    questions: new Map(),
    version,
    versions: [version],
    frozen: new Set(),
    redone: [],
    earlierCalls: new Map(),
  }
}

export function applyEntry(run: RecordedRun, entry: JournalEntry): void {
  switch (entry.kind) {
    case 'inputs':
      run.inputs = entry.inputs
      break
    case 'settled':
      run.settled.set(entry.key, entry.reply)
      run.questions.delete(entry.key)
      if (!kindOfKey(entry.key) && !/(^|\/)outputs$/.test(entry.key)) run.version.steps.add(stepOfKey(entry.key))
      break
    case 'asked':
      for (const key of entry.withdrawn ?? []) run.questions.delete(key)
      for (const question of entry.questions) run.questions.set(keyOfQuestion(question), question)
      break
    case 'spent':
      run.spendings.push(entry)
      break
    case 'resumed':
      run.budget = entry.budget
      break
    case 'report':
      run.steps = entry.report.steps
      if (entry.report.waiting) run.questions = new Map(entry.report.waiting.map((each) => [keyOfQuestion(each), each]))
      break
    case 'upgraded':
      run.version = { signature: entry.signature, version: entry.version, since: entry.at, steps: new Set() }
      run.versions.push(run.version)
      for (const key of entry.forgotten) run.settled.delete(key)
      for (const path of entry.frozen) run.frozen.add(path)
      break
    case 'reopened':
      reopen(run, entry)
  }
  for (const record of 'values' in entry ? (entry.values ?? []) : []) run.records.set(record.id, record)
  for (const name of 'secretNames' in entry ? (entry.secretNames ?? []) : []) run.secretNames.add(name)
  for (const notice of 'notices' in entry ? (entry.notices ?? []) : []) run.notices.push(notice)
}

function reopen(run: RecordedRun, entry: Extract<JournalEntry, { kind: 'reopened' }>): void {
  const withItems = (id: string): ValueRecord[] =>
    [run.records.get(id) ?? []].flat().flatMap((record) => [...(record.items ?? []).flatMap(withItems), record])
  // A call that was reused since the last reopening is listed again, and must not be here twice.
  for (const [, fingerprint] of entry.reusable) run.earlierCalls.delete(fingerprint)
  for (const [key, fingerprint] of entry.reusable) {
    const reply = run.settled.get(key)
    if (reply?.kind !== 'values') continue
    const records = Object.values(reply.values).flatMap(withItems)
    appendTo(run.earlierCalls, fingerprint, { key, values: reply.values, records })
  }
  for (const key of entry.forgotten) run.settled.delete(key)
  for (const id of entry.dropped) run.records.delete(id)
  for (const path of run.frozen) if (entry.redone.some((task) => isWithin(path, task))) run.frozen.delete(path)
  run.redone = run.redone.concat(entry.redone)
}
