import {
  didYouMean,
  fromPointer,
  isRecord,
  type Json,
  type PathSegment,
  parseDuration,
  SlotwiseError,
  suggestFrom,
  toJson,
  valueAt,
} from '../base/index.js'
import { isScoreName, type QualityThresholds, SCORE_NAMES } from '../define/index.js'
import type { AgentEntry } from './agent-entry.js'
import { natureOf } from './agent-entry.js'
import type { Catalog } from './catalog.js'
import type { StepData } from './definition.js'
import type { Findings } from './findings.js'
import { ignoredKeys } from './ignored-keys.js'
import type { PlannedStep } from './plan.js'

const COMPANIONS = [
  ['concurrency', 'each'],
  ['until', 'max'],
  ['max', 'until'],
  ['carry', 'until'],
  ['backoff', 'retry'],
] as const

/** A setting that would do nothing on its own is a mistake worth naming. */
export function checkCompanions(step: StepData, at: readonly PathSegment[], findings: Findings): void {
  for (const [key, companion] of COMPANIONS) {
    if (step[key] === undefined || step[companion] !== undefined || step[key] === 'fail') continue
    findings.errorAtKey([...at, key], 'step/incomplete', `"${key}" needs "${companion}" beside it.`)
  }
  if (step.onReject === 'skip' && !step.approve && step.gate?.onFail !== 'review') {
    const message = '"onReject" needs "approve: true" beside it, or a gate with "onFail: review".'
    findings.errorAtKey([...at, 'onReject'], 'step/incomplete', message)
  }
}

export function checkGate(
  step: StepData,
  at: readonly PathSegment[],
  findings: Findings,
): QualityThresholds | undefined {
  if (!step.gate) return undefined
  const { onFail: _, risk, level, fields, audit, ...thresholds } = step.gate
  for (const [key, value] of Object.entries({ level, fields, audit }))
    if (value !== undefined && risk === undefined)
      findings.errorAtKey([...at, 'gate', key], 'step/incomplete', `"${key}" needs "risk" beside it.`)
  if (risk !== undefined && step.until) {
    const hint = 'Put the loop in a pipeline of its own, and gate the step that calls that.'
    findings.errorAtKey(
      [...at, 'gate', 'risk'],
      'step/loop',
      'A certificate measures one round, and this step loops.',
      hint,
    )
  }
  if (Object.keys(thresholds).length === 0 && risk === undefined) {
    findings.errorAtKey([...at, 'gate'], 'step/incomplete', 'The gate names no score.', 'Write { confidence: 0.8 }.')
  }
  checkThresholds(thresholds, [...at, 'gate'], findings)
  if (step.each && step.gate.onFail === 'review' && step.onError === undefined && step.onReject === undefined) {
    const message = 'Rejecting one item at its review will fail the whole step, and the other reviews with it.'
    const hint =
      'Add "onReject: skip" or "onError: collect" to go on without it, or "onError: fail" if that is what you want.'
    findings.add('info', [...at, 'gate', 'onFail'], 'step/review-fails-all', message, { hint })
  }
  return thresholds
}

export function checkThresholds(thresholds: QualityThresholds, at: readonly PathSegment[], findings: Findings): void {
  for (const [name, least] of Object.entries(thresholds)) {
    checkScoreName(name, [...at, name], findings)
    if (least > 1 && SCORE_NAMES.some((standard) => standard === name)) {
      findings.add(
        'error',
        [...at, name],
        'quality/unreachable',
        `${name} is at most 1, so nothing can reach ${least}.`,
      )
    }
  }
}

export function checkScoreName(name: string, at: readonly PathSegment[], findings: Findings): void {
  if (isScoreName(name)) return
  const hint = didYouMean(name, SCORE_NAMES) ?? `A score of your own is named dimensions.${name}.`
  findings.errorAtKey(at, 'quality/unknown-score', `There is no score "${name}".`, hint)
}

export function checkCache(
  step: StepData,
  agent: AgentEntry | undefined,
  at: readonly PathSegment[],
  findings: Findings,
): PlannedStep['cache'] {
  if (!step.cache) return undefined
  const refuse = (message: string, hint: string): void =>
    findings.errorAtKey([...at, 'cache'], 'step/cache', message, hint)
  if (!agent) refuse('A nested pipeline is not cached as a whole.', 'Set "cache" on its steps.')
  else if (step.cache === true && natureOf(agent) === 'remote') {
    refuse(`${step.agent} is remote, so we cannot see when it changes.`, 'Give a time to live: cache: { ttl: 1h }.')
  }
  return step.cache === true ? {} : { ttlMs: parseDuration(step.cache.ttl) }
}

const keysOf = (value: unknown): string[] => (isRecord(value) ? Object.keys(value) : [])

/** The step's constants in stored form. An agent that declares no schema for them takes any. */
export function checkParams(
  step: StepData,
  agent: AgentEntry | undefined,
  { catalog, findings }: { catalog: Catalog; findings: Findings },
  at: readonly PathSegment[],
): Json | undefined {
  const uri = agent?.config.params?.schemaUri
  const schema = agent?.params ?? (uri === undefined ? undefined : catalog.schemaAt(uri))
  if (!agent && step.params !== undefined)
    throw new SlotwiseError('step/params', `The pipeline ${step.agent} takes no params.`)
  if (!schema) return step.params === undefined ? undefined : toJson(step.params)
  const admission = schema.admit(step.params ?? {})
  if (admission.ok) {
    for (const path of admission.replaced ?? []) {
      const message = `The param ${path || 'value'} of ${step.agent} is not valid, so a catch replaces it.`
      findings.add('warning', [...at, ...fromPointer(path)], 'value/replaced', message)
    }
    const declared = keysOf(valueAt(schema.accepts, ['properties']))
    const heeded = new Set([...declared, ...keysOf(admission.value)])
    for (const name of keysOf(step.params)) {
      if (heeded.has(name) || declared.length === 0) continue
      findings.add('error', [...at, name], 'step/unknown-param', `${step.agent} has no param "${name}".`, {
        hint: suggestFrom(name, declared, 'params'),
      })
    }
    for (const path of ignoredKeys(schema, step.params, admission.value).filter(({ length }) => length > 1)) {
      const message = `${step.agent} has no param "${path.join('.')}".`
      findings.add('error', [...at, ...path], 'step/unknown-param', message)
    }
    return admission.value
  }
  const faults = admission.violations.map(({ path, message }) => `${path || 'the value'}: ${message}`)
  throw new SlotwiseError('step/params', `The params for ${step.agent} are not valid. ${faults.join('; ')}.`, {
    path: admission.violations[0]?.path,
  })
}
