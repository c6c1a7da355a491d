// A run has a report on each step. What is known of an item, a turn or a tool's call is gathered from elsewhere.
import type { RunState, RunView, StepReport, ValueRecord } from '#api'
import { own, textOf } from '../json'
import { stepOf } from './activity'

export const isWithin = (name: string, task: string): boolean =>
  name.startsWith(task) && '[#~/:.'.includes(name.charAt(task.length))

export function reportOn(task: string, run: RunView, recorded: RunState | undefined): StepReport | undefined {
  const known = own(run.steps, task)
  const step = own(run.steps, stepOf(task))
  if (known || !step) return known
  const call = recorded?.calls.find(({ id }) => id === task)
  const error =
    own(recorded?.failures, task) ?? (step.error && isWithin(step.error.step, task) ? step.error : undefined)
  const reason = call?.reason ?? step.leftOut?.find(({ index }) => task === `${stepOf(task)}[${index}]`)?.reason
  const hasGiven = Object.values(run.provenance).some((record) => record.task === task && !record.details?.refused)
  if (!call && !error && reason === undefined && !hasGiven) return undefined
  return {
    agent: call?.kind === 'tool' ? call.name : step.agent,
    status: error ? 'failed' : (call?.status ?? (reason === undefined ? 'completed' : 'skipped')),
    error,
    reason: error ? undefined : reason,
    tries: step.tries?.filter((each) => each.task === task),
  }
}

/** The value that an item of a map was handed. */
export function itemOf(task: string, run: RunView, recorded: RunState | undefined): ValueRecord | undefined {
  const [, step = '', index] = /^(.*)\[(\d+)\]/.exec(task) ?? []
  const list = own(run.provenance, own(recorded?.lists, step) ?? '')
  return own(run.provenance, list?.items?.[Number(index)] ?? '')
}

/** The input file that a value came from, where it came from just one: as it was given, and not as it was converted. */
export function fileOf(
  value: ValueRecord | undefined,
  run: RunView,
): { name: string; record: ValueRecord } | undefined {
  const behind = new Set(value ? [value] : [])
  const files = new Map<string, ValueRecord>()
  for (const record of behind) {
    const { metadata, derivedFrom, sources = [], items = [] } = record
    const name = textOf(metadata?.file)
    if (name !== undefined) files.set(name, record)
    if (files.size > 1) return undefined
    for (const ref of [derivedFrom ?? '', ...sources.map((source) => source.ref), ...items]) {
      const earlier = own(run.provenance, ref)
      if (earlier) behind.add(earlier)
    }
  }
  return [...files].map(([name, record]) => ({ name, record }))[0]
}
