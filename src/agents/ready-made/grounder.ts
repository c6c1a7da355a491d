import { toJson } from '../../base/index.js'
import { AnyDocument, defineAgent } from '../../define/index.js'
import { readDocument } from '../extract/documents.js'

const VERSION = '1.0.0'

export const grounder = defineAgent({
  id: 'grounder',
  name: 'Grounder',
  description:
    'Finds each field of a record in its source document, and gives the record with evidence and a confidence',
  version: VERSION,
  tags: ['meta-agent', 'evidence', 'quality'],
  inputs: { data: '*', source: AnyDocument },
  outputs: { groundedData: { type: '*', sameAs: 'data' } },
  async run({ data }, context) {
    const { confidenceOf, ground, Source } = await import('../../evidence/index.js')
    const { layout, file } = await readDocument(context, 'source')
    const record = toJson((await context.readInput('data', { stored: true })).content)
    const evidence = ground(new Source(layout, file), record, { schema: context.inputSchema('data') })
    const score = confidenceOf(evidence)
    const missing = Object.keys(evidence).filter((pointer) => evidence[pointer]?.status === 'missing')
    const feedback = missing.length > 0 ? `Not in ${file}: ${missing.slice(0, 20).join(', ')}` : undefined
    // As a judge's verdict, so that a model's output is no longer unscored.
    const assessment = {
      score,
      feedback,
      judgeId: 'grounder',
      judgeVersion: VERSION,
      timestamp: new Date().toISOString(),
    }
    context.quality({ confidence: score, assessment })
    context.evidence(evidence)
    return { groundedData: data }
  },
})
