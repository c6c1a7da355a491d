// Loaded on use, since it writes YAML.
import { counted, formatJson, formatYaml } from '../../../base/index.js'
import type { PlannedPipeline } from '../../../discovery/index.js'
import { printable } from '../../render.js'

export function formatPlan({ pipeline }: PlannedPipeline, file: string): string {
  return /\.json$/i.test(file) ? formatJson(pipeline) : formatYaml(pipeline)
}

/** Without `--out` this is the best pipeline itself, with the ranking as comments, so that it can be piped to a file. */
export function renderPlans(plans: readonly PlannedPipeline[], out: string | undefined): string {
  const lines = plans.map(({ agents, handOffs, cost }, place) => {
    const proved = handOffs.filter(({ status }) => status === 'proved').length
    const converted = handOffs.filter(({ conversions }) => conversions).length
    const notes = [`cost ${cost}`, `${proved} of ${counted(handOffs.length, 'hand-off')} proved`]
    if (converted > 0) notes.push(`${converted} converted`)
    return `${place + 1}. ${agents.join(' → ') || 'no agent is needed'} (${notes.join(', ')})`
  })
  const [best] = plans
  if (!best) return ''
  if (out) return [...lines, `Wrote the first to ${printable(out)}.`].join('\n')
  return [...lines.map((line) => `# ${line}`), formatYaml(best.pipeline)].join('\n')
}
