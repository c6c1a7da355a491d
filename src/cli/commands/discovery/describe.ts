import { counted, formatBytes, shorten } from '../../../base/index.js'
import type { AgentCapabilities, ArtifactType, Match, Progress } from '../../../discovery/index.js'
import { printable, renderTable } from '../../render.js'
import type { Terminal } from '../../terminal.js'

const DESCRIPTION_WIDTH = 110

/** One line that is rewritten on a terminal; elsewhere a line for each quarter. */
export function progressOn(terminal: Terminal): (progress: Progress) => void {
  const verbs = { download: 'Downloading', embed: 'Embedding with', examples: 'Writing examples with' }
  let shown = ''
  return ({ task, subject, done, total }) => {
    const percent = total ? Math.floor((100 * done) / total) : undefined
    const { isTTY } = process.stderr
    const stage = `${task} ${subject} ${isTTY ? percent : Math.floor((percent ?? 0) / 25)}`
    if (stage === shown) return
    shown = stage
    const size = task === 'download' ? total && formatBytes(total) : total
    const line = `${verbs[task]} ${subject}${percent === undefined ? '' : `: ${percent}% of ${size}`}`
    if (isTTY) process.stderr.write(`\r\x1b[K${printable(line)}${done === total ? '\n' : ''}`)
    else terminal.note(line)
  }
}

export function renderMatch(match: Match, place: number, { paint }: Terminal): string {
  const { id, relevance_score, quality_score, description, match_explanation, manifest_path } = match
  const summary = description.replace(/\s+/g, ' ')
  const scores = `relevance ${relevance_score.toFixed(2)}, quality ${quality_score.toFixed(2)}, ${manifest_path}`
  return [
    `${place + 1}. ${paint('bold', printable(id))}  ${paint('dim', printable(scores))}`,
    printable(shorten(summary, DESCRIPTION_WIDTH)),
    paint('cyan', printable(match_explanation)),
  ]
    .filter(Boolean)
    .join('\n   ')
}

export function renderCapabilities(agent: AgentCapabilities): string {
  const { runs, successes, quality } = agent.track_record
  const listed = (field: 'domains' | 'operations', names: string[]): string =>
    names.join(', ') + (names.length > 0 && agent.inferred.includes(field) ? ' (inferred)' : '')
  const types = (list: ArtifactType[]): string =>
    list.map(({ slot, type }) => (slot ? `${slot}: ${type}` : type)).join(', ')
  const rows = [
    [agent.kind, agent.id],
    ['from', [agent.manifest_path, agent.server].filter(Boolean).join(', ')],
    ['description', agent.description],
    ['domains', listed('domains', agent.domains)],
    [
      'operations',
      listed(
        'operations',
        agent.operations.map(({ name }) => name),
      ),
    ],
    ['takes', types(agent.inputs)],
    ['gives', types(agent.outputs)],
    ['tags', agent.tags.join(', ')],
    [
      'quality',
      `${quality.toFixed(2)}, ${runs > 0 ? `${successes} of ${counted(runs, 'run')} succeeded` : 'with no runs yet'}`,
    ],
    ...[...agent.examples, ...agent.served_requests].slice(0, 5).map((example) => ['example', example]),
  ]
  return renderTable(rows.filter(([, value]) => value))
}
