import { existsSync } from 'node:fs'
import { join } from 'node:path'
import {
  counted,
  type Diagnostic,
  formatJson,
  getOwn,
  inCodeOrder,
  type Json,
  type JsonObject,
  SlotwiseError,
  toJson,
  valueAt,
  warningDiagnostic,
  writeFileAtomic,
} from '../base/index.js'
import type { StepData } from '../pipeline/index.js'
import { Comparer } from './cases/compare.js'
import { assertCasesFit, labelsAll, labelsOf } from './cases/labels.js'
import { type EvalCase, identityOf, readCases } from './cases/read.js'
import { rulesOf } from './cases/rules.js'
import { type EvalDefinition, readEval } from './definition.js'
import type { Certificate } from './formats.js'
import {
  basisOfGate,
  certificateFileOf,
  fieldsOfGate,
  type RiskGate,
  riskGatesOf,
  scoreOfItem,
  slotsOf,
} from './gates/gate.js'
import { learnedBy } from './gates/learned.js'
import { standingOf } from './gates/state.js'
import type { EvalHost } from './host.js'
import { checksumOfFacts } from './running/basis.js'
import type { RunnerOptions } from './running/meter.js'
import { Meter } from './running/meter.js'
import { contentsOf, costOf, Runner } from './running/runner.js'
import { certifyChain } from './statistics/chain.js'
import type { Trial } from './statistics/policies.js'

const OTHER_RISKS = [0.01, 0.02, 0.05, 0.1, 0.2]

export type CertifyOptions = Omit<RunnerOptions, 'fresh'>

export interface CertifiedGate extends Omit<Certificate, 'formatVersion' | 'basis'> {
  file: string
  /** How many cases did not count, by the reason. */
  leftOut: Record<string, number>
  /** What the same cases would certify at other risks. */
  tradeOffs: { risk: number; passShare: number; costUsd: number }[]
}

export interface CertifyResult {
  /** Whether every gate now passes something. */
  ok: boolean
  gates: CertifiedGate[]
  spentUsd: number
  diagnostics: Diagnostic[]
}

/** Certifies each risk gate whose step begins with the eval's target, and writes its certificate. */
export async function certify(host: EvalHost, id: string, options: CertifyOptions = {}): Promise<CertifyResult> {
  const definition = readEval(host.root, id)
  const runner = new Runner(host, new Meter({ ...options, fresh: false }))
  const isOwn = ({ agent, gate }: StepData): boolean => agent === definition.target && gate?.risk !== undefined
  const gates = host.catalog
    .pipelineIds()
    .filter((pipeline) => Object.values(host.catalog.pipeline(pipeline)?.data.steps ?? {}).some(isOwn))
    .flatMap((pipeline) => riskGatesOf(runner.plan(pipeline)))
    .filter(({ data }) => isOwn(data))
  if (gates.length === 0) {
    const hint = 'Add "gate: { risk: 0.05, onFail: review }" to a step with that agent.'
    throw new SlotwiseError('eval/no-gate', `No step with the agent ${definition.target} has a risk gate.`, { hint })
  }
  const cases = existsSync(definition.casesPath) ? readCases(definition.casesPath, host.root) : []
  const certified: CertifiedGate[] = []
  const diagnostics: Diagnostic[] = []
  for (const gate of gates) {
    certified.push(await certifyGate(host, gate, definition, cases, runner, diagnostics))
    const { closed } = await standingOf(host, gate)
    if (closed) diagnostics.push(closed)
  }
  const ok = !diagnostics.some(({ code }) => code.startsWith('gate/'))
  return { ok, gates: certified, spentUsd: runner.meter.spent.costUsd, diagnostics }
}

async function certifyGate(
  host: EvalHost,
  gate: RiskGate,
  definition: EvalDefinition,
  all: EvalCase[],
  runner: Runner,
  diagnostics: Diagnostic[],
): Promise<CertifiedGate> {
  const { data, chain, risk, level } = gate
  const [slots, fields] = [slotsOf(gate.step), fieldsOfGate(gate)]
  await assertCasesFit(all, slots)
  const basis = await basisOfGate(host, gate, definition).catch((thrown: unknown) => {
    if (!(thrown instanceof SlotwiseError) || thrown.code !== 'cache/unknown-code') throw thrown
    throw new SlotwiseError(
      'eval/uncertifiable',
      `${gate.name} cannot be certified, since a change to it could not be seen. ${thrown.message}`,
    )
  })
  const { cases, leftOut } = await countingCases(host, gate, all)
  const comparer = new Comparer(slots, await rulesOf(host, definition, slots, runner), true)
  const params = [
    data.params,
    ...(data.escalate ?? []).map((next) => (typeof next === 'string' ? data.params : next.params)),
  ]
  const failures: string[] = []
  const trials = await runner.meter.map(cases, async ({ given, labels }) => {
    const own: Trial[] = []
    for (const [index, { agentId }] of chain.entries()) {
      const answer = await runner.answer(agentId, {
        ...given,
        params: params[index] === undefined ? undefined : toJson(params[index]),
      })
      if (answer.problem) failures.push(answer.problem.message)
      const score = answer.status === 'completed' ? scoreOfItem(gate, answer.outputs) : undefined
      const wrong =
        given.rejected ?? (await comparer.compare(labels, contentsOf(answer), fields)).some(({ correct }) => !correct)
      own.push({ score, wrong, costUsd: costOf(answer) })
    }
    return own
  })
  // The cases that finish first are no random sample.
  if (runner.meter.stop) throw runner.meter.stop
  if (failures.length > 0 && failures.length === cases.length * chain.length)
    throw new SlotwiseError(
      'eval/uncertifiable',
      `No case gave an answer, so ${gate.name} is left as it was. ${failures[0]}`,
    )
  if (failures.length > 0)
    diagnostics.push(
      warningDiagnostic(
        'eval/failed-runs',
        `${counted(failures.length, 'run')} for ${gate.name} gave no answer, and so passed nothing. The first: ${failures[0]}`,
      ),
    )

  const { thresholds, passShare, costUsd, passed, wrong, certifying, moreCases } = certifyChain(
    trials,
    chain.length,
    gate,
  )
  const checksum = checksumOfFacts(cases.map(({ id, labels }) => [id, labels]))
  const facts = {
    pipeline: gate.plan.id,
    step: gate.step.id,
    eval: definition.id,
    risk,
    level,
    agents: chain.map(({ agentId }) => agentId),
    thresholds,
    passShare,
    costUsd,
    cases: { counted: cases.length, certifying, passed, wrong, checksum },
    moreCases: moreCases?.(),
  }
  const file = certificateFileOf(gate)
  const tradeOffs = [...new Set([...OTHER_RISKS, risk])]
    .sort((a, b) => a - b)
    .map((other) => {
      const outcome = certifyChain(trials, chain.length, { risk: other, level })
      return { risk: other, passShare: outcome.passShare, costUsd: outcome.costUsd }
    })
  writeFileAtomic(
    join(host.root, file),
    formatJson({ formatVersion: 1, ...facts, tradeOffs, basis } satisfies Certificate),
  )
  return { ...facts, file, leftOut, tradeOffs }
}

interface CountingCase {
  id: string
  given: EvalCase
  labels: JsonObject
}

/** The cases that may certify, with the inputs that the step would give. No answer has a say in this. */
async function countingCases(
  host: EvalHost,
  gate: RiskGate,
  all: EvalCase[],
): Promise<{ cases: CountingCase[]; leftOut: Record<string, number> }> {
  const [slots, fields] = [slotsOf(gate.step), fieldsOfGate(gate)]
  const isLearned = await learnedBy(host, gate.chain)
  const cases = new Map<string, CountingCase>()
  const leftOut: Record<string, number> = {}
  for (const each of all) {
    const inputs = Object.entries(gate.data.in ?? {}).flatMap(([slot, wire]): [string, Json][] => {
      const constant = valueAt(wire, ['value'])
      const value = constant === undefined ? getOwn(each.inputs, slot) : toJson(constant)
      return value === undefined ? [] : [[slot, value]]
    })
    const given = { ...each, inputs: Object.fromEntries(inputs) }
    const [id, labels] = [identityOf(given), await labelsOf(each, slots)]
    const objections = {
      'learned from': isLearned(each),
      'not a random sample': each.sampled === 'doubtful' || each.sampled === 'passed',
      'not fully labelled': !each.rejected && (each.error !== undefined || !labelsAll(labels, fields, slots)),
      repeated: cases.has(id),
    }
    const [reason] = Object.entries(objections).find(([, holds]) => holds) ?? []
    if (reason) leftOut[reason] = (leftOut[reason] ?? 0) + 1
    else cases.set(id, { id, given, labels })
  }
  // Ids are hashes, so this order is random, whatever the order of the file.
  return { cases: [...cases.values()].sort((a, b) => inCodeOrder(a.id, b.id)), leftOut }
}
