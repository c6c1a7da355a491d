// How a run that has stopped is told to a person.

import { errorDiagnostic, formatBytes, formatLocation, getOwn, isRecord, preview } from '../base/index.js'
import type { PendingDecision, RunDetails, RunJson, RunResult } from '../engine/index.js'
import { sourceFileOf } from '../project/index.js'
import { printable, renderTable, withStep } from './render.js'
import type { Terminal } from './terminal.js'

const SHOWN_LINES = 40
const SHOWN_QUESTIONS = 20

export function showOutputs({ outputs, provenance }: RunJson, terminal: Terminal): string {
  const sections = Object.entries(outputs).map(([name, { content, type, quality, checksum, provenanceRef = '' }]) => {
    const score = quality?.unscored
      ? ', unscored'
      : quality?.confidence === undefined
        ? ''
        : `, confidence ${quality.confidence}`
    const heading = `${terminal.paint('bold', name)} ${terminal.paint('dim', `(${type.id}${score})`)}`
    if (isRecord(content) && content.checksum === checksum) {
      return `${heading}\n${formatBytes(getOwn(provenance, provenanceRef)?.size ?? 0)} in ${content.path}`
    }
    const lines = printable(typeof content === 'string' ? content.trimEnd() : JSON.stringify(content, null, 2)).split(
      '\n',
    )
    if (lines.length <= SHOWN_LINES || !process.stdout.isTTY) return [heading, ...lines].join('\n')
    return [
      heading,
      ...lines.slice(0, SHOWN_LINES),
      terminal.paint('dim', `… ${lines.length - SHOWN_LINES} more lines; --out or --json gives all.`),
    ].join('\n')
  })
  return sections.join('\n\n')
}

/** What was spent, what went wrong or is asked, and the command that goes on from here. */
export function explain(
  { status, runId, error, waiting, usage, cause, steps }: RunResult,
  { provenance }: RunJson,
  terminal: Terminal,
  isStored: boolean,
  serverFlag: string,
): void {
  if (usage)
    terminal.note(
      `Spent ${usage.inputTokens} tokens in, ${usage.outputTokens} out${usage.costUsd > 0 ? `, $${usage.costUsd}` : ''}.`,
    )
  if (error)
    terminal.report([
      errorDiagnostic(error.code, withStep(error.step, ' failed: ', error.message), {
        hint: error.hint,
        file: error.file,
        line: error.line,
      }),
    ])
  if (cause && process.env.SLOTWISE_DEBUG) console.error(cause)
  for (const question of waiting.slice(0, SHOWN_QUESTIONS)) {
    const { step } = question
    terminal.note(describeQuestion(question, provenance))
    if (isStored)
      terminal.note(`  slotwise approve ${runId} ${/^[\w/-]+$/.test(step) ? step : `'${step}'`}${serverFlag}`)
  }
  if (waiting.length > SHOWN_QUESTIONS)
    terminal.note(`… and ${waiting.length - SHOWN_QUESTIONS} more. "slotwise ui" has a desk to review them at.`)
  if (status === 'waiting' && !isStored)
    terminal.note('A run in memory ends with its process. Run it on the filesystem to answer later.')
  if (status === 'cancelled') terminal.note('Cancelled.')
  // A rejection is final, so a resume could only fail again.
  if (!isStored || !(status === 'cancelled' || (error && error.code !== 'approval/rejected'))) return
  const isBegun = Object.values(steps).some((step) => step.status === 'completed' || step.items?.completed)
  terminal.note(`${isBegun ? 'Finished steps are kept' : 'To try again'}: slotwise resume ${runId}${serverFlag}`)
}

function describeQuestion(question: PendingDecision, provenance: RunJson['provenance']): string {
  const { step, about, reason } = question
  const file = sourceFileOf(question, provenance)
  const picks = Object.entries(question.fields ?? {}).map(([slot, field]) => `\n  ${slot} gets only the field ${field}`)
  return `${step} waits for ${about}${reason ? `: ${reason}` : ''}.${file ? `\n  from ${file}` : ''}${picks.join('')}`
}

export function showRun({
  runId,
  pipeline,
  status,
  steps,
  waiting,
  outputs,
  diagnostics,
  provenance,
}: RunDetails): string {
  const rows = Object.entries(steps).flatMap(([id, step]) => [
    [id, step.agent, step.status, step.error?.message ?? step.reason ?? (step.cached ? 'from the cache' : '')],
    ...(step.tries ?? []).map(({ task, agent, status, reason, usage }) => {
      const cost =
        usage &&
        (usage.costUsd ? `$${usage.costUsd}` : `${(usage.inputTokens ?? 0) + (usage.outputTokens ?? 0)} tokens`)
      return [`  ${task}`, agent, status, [cost, reason].filter(Boolean).join(', ')]
    }),
  ])
  const questions = waiting.flatMap(({ content, ...question }) => [
    describeQuestion(question, provenance),
    ...Object.entries(content).map(([name, value]) => `  ${name}: ${preview(value, 2000)}`),
  ])
  const sections = [
    `${runId}  ${pipeline}  ${status}`,
    renderTable([['STEP', 'AGENT', 'STATUS', ''], ...rows]),
    questions.join('\n'),
    Object.entries(outputs)
      .map(([name, { type, content }]) => `${name} (${type.id}): ${preview(content, 200)}`)
      .join('\n'),
    diagnostics
      .map((found) => [found.severity, formatLocation(found), found.message].filter(Boolean).join(': '))
      .join('\n'),
  ]
  return printable(sections.filter(Boolean).join('\n\n'))
}
