// Scores the outputs of a plain LLM agent against its inputs.

import type { Json } from '../../base/index.js'
import { toPointer } from '../../base/index.js'
import type { AgentConfig, AgentData, Evidence, OutputMetadata, RunContext } from '../../define/index.js'
import { confidenceOf, ground, Source } from '../../evidence/index.js'
import type { Host } from '../common/adapter.js'
import type { Reply } from '../llm/turn.js'
import { documentOf } from './documents.js'
import { withDoubts } from './doubts.js'

/** Reads the agent's inputs, and gives a function that finds an output's fields in whichever shows each best. */
export async function grounderOf(
  config: AgentConfig,
  { catalog }: Host,
  context: RunContext,
): Promise<(slot: string, value: Json, reply: Reply) => OutputMetadata> {
  const sources: Source[] = []
  const add = async (data: AgentData, name: string): Promise<void> => {
    for (const [index, item] of (data.items ?? []).entries()) await add(item, `${name}[${index}]`)
    if (data.items) return
    const { layout, file } = await documentOf(data, name, context)
    sources.push(new Source(layout, file))
  }
  for (const { name } of config.inputs ?? [])
    if (context.hasInput(name)) await add(await context.readInput(name, { stored: true, original: true }), name)

  return (slot, value, reply) => {
    const type = config.outputs?.find(({ name }) => name === slot)?.type
    const schema = type === undefined ? undefined : catalog.resolveType(type).schema
    const admission = schema?.admit(value)
    const found: Evidence = {}
    for (const source of sources)
      for (const [pointer, field] of Object.entries(
        ground(source, admission?.ok ? admission.value : value, { schema: schema?.emits }),
      ))
        if (field.confidence > (found[pointer]?.confidence ?? -1)) found[pointer] = field
    const evidence = withDoubts(found, value, reply, config.outputs?.length === 1 ? '' : toPointer([slot]))
    return { evidence, quality: { confidence: confidenceOf(evidence) } }
  }
}
