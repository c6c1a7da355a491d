// What evals and certifying have left behind, for those who only look.

import { existsSync } from 'node:fs'
import { basename, join, resolve } from 'node:path'
import type { Diagnostic, Json } from '../base/index.js'
import { parseShape, readText, SlotwiseError } from '../base/index.js'
import { isRunId, parseLine } from '../engine/index.js'
import type { Plan } from '../pipeline/index.js'
import type { RunStore } from '../stores/index.js'
import { filesIn, identityOf, readCases } from './cases/read.js'
import { readEval } from './definition.js'
import type { CaseVerdict, Certificate, EvalRun } from './formats.js'
import { CertificateSchema, EvalRunSchema } from './formats.js'
import { certificateFileOf, riskGatesOf } from './gates/gate.js'
import { standingOf } from './gates/state.js'
import type { EvalHost } from './host.js'

export interface GateState {
  pipeline: string
  step: string
  agents: string[]
  risk: number
  level: number
  /** Also where it no longer holds. */
  certificate?: Certificate
  /** Why nothing passes. */
  closed?: Diagnostic
}

/** Newest first. */
export async function evalRunIdsIn(store: RunStore): Promise<string[]> {
  const ids = (await store.list('evals/runs')).flatMap((file) => /^([\w-]+)\.json$/.exec(file)?.[1] ?? [])
  return ids.sort().reverse()
}

export async function readEvalRun(store: RunStore, id: string): Promise<EvalRun> {
  const data = isRunId(id) ? await store.get(`evals/runs/${id}.json`) : undefined
  if (!data) throw new SlotwiseError('usage/unknown-run', `There is no eval run "${id}".`)
  const value = parseLine(Buffer.from(data).toString())
  return parseShape(EvalRunSchema, { value }, 'storage/damaged', `The eval run ${id}.json`)
}

export async function gateStatesOf(host: EvalHost, plans: readonly Plan[]): Promise<GateState[]> {
  const states: GateState[] = []
  for (const gate of plans.filter(({ ok }) => ok).flatMap(riskGatesOf)) {
    const { plan, step, chain, risk, level } = gate
    const { certificate = certificateAt(join(host.root, certificateFileOf(gate))), closed } = await standingOf(
      host,
      gate,
    )
    const agents = chain.map(({ agentId }) => agentId)
    states.push({ pipeline: plan.id, step: step.id, agents, risk, level, certificate, closed })
  }
  return states
}

/** The gate's standing says why a file cannot be read. */
function certificateAt(path: string): Certificate | undefined {
  return existsSync(path) ? CertificateSchema.safeParse(parseLine(readText(path))).data : undefined
}

/**
 * The input of a case that evidence calls `file`, or else its first. Undefined where the case has been changed or
 * removed since, so that a box is never drawn on another document.
 */
export function caseDocumentOf(
  root: string,
  evalId: string,
  { id, name }: Pick<CaseVerdict, 'id' | 'name'>,
  file: string | undefined,
): { name: string; path?: string; content?: Json } | undefined {
  const cases = readCases(readEval(root, evalId).casesPath, root)
  // Its identity takes reading its files, so its namesakes are tried first.
  const found = [...cases.filter((each) => each.name === name), ...cases].find((each) => identityOf(each) === id)
  const inputs = Object.entries(found?.inputs ?? {}).flatMap(
    ([slot, content]): { name: string; path?: string; content?: Json }[] => {
      const files = filesIn(content).map((each) => ({
        name: basename(each),
        path: resolve(found?.directory ?? '', each),
      }))
      return files.length > 0 ? files : [{ name: slot, content }]
    },
  )
  return inputs.find((input) => `${file}/`.startsWith(`${input.name}/`)) ?? inputs[0]
}
