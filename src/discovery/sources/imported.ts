import { groupBy } from '../../base/index.js'
import type { Catalog } from '../../pipeline/index.js'
import type { Manifest } from '../capability.js'
import { splitExamples } from './markdown.js'
import { instructionsOf } from './project.js'

/**
 * The project's agents, then those of the sources. A subagent or a skill that was imported is listed only as the agent,
 * which can run, and which takes over what the import had no place for.
 */
export async function withImportsOnce(
  catalog: Catalog,
  own: readonly Manifest[],
  scanned: readonly Manifest[],
): Promise<Manifest[]> {
  const importable = scanned.filter(({ kind }) => kind === 'subagent' || kind === 'skill')
  const byName = groupBy(importable, ({ agent_name }) => agent_name)
  const imported = new Set<Manifest>()
  const merged = own.map(async (agent): Promise<Manifest> => {
    const namesakes = byName.get(agent.display_name ?? agent.agent_name) ?? []
    const instructions = namesakes.length > 0 && (await instructionsOf(catalog, agent.agent_name))?.trim()
    if (!instructions) return agent
    // An import leaves no record, and either side may have been edited since.
    const { summary } = splitExamples(agent.description ?? '')
    const source =
      namesakes.find(({ body }) => body?.endsWith(instructions)) ??
      namesakes.find(({ description }) => summary !== '' && description === summary)
    if (!source) return agent
    imported.add(source)
    const { domains, operations, examples, quality_metrics } = source
    const tags = [...new Set([...(agent.tags ?? []), ...(source.tags ?? [])])]
    return {
      ...agent,
      description: summary || source.description,
      domains,
      operations,
      examples,
      quality_metrics,
      tags,
    }
  })
  return [...(await Promise.all(merged)), ...scanned.filter((manifest) => !imported.has(manifest))]
}
