import type { Json } from '../../base/index.js'
import { fromPointer, valueAt } from '../../base/index.js'
import type { Evidence } from '../../define/index.js'
import { rounded } from '../../evidence/index.js'
import { likelihoodsIn } from '../llm/logprobs.js'
import type { Reply } from '../llm/turn.js'

/**
 * Lowers the confidence of each field that the model hesitated over. `at` is the record's pointer in the answer.
 * A model also hesitates between spellings of one value, so the probability counts by its square root.
 */
export function withDoubts(evidence: Evidence, record: Json, reply: Reply, at: string): Evidence {
  if (!reply.doubts) return evidence
  const likelihoodOf = likelihoodsIn(reply)
  return Object.fromEntries(
    Object.entries(evidence).map(([pointer, field]) => {
      const likelihood = likelihoodOf(at + pointer, valueAt(record, fromPointer(pointer)))
      return [pointer, { ...field, confidence: rounded(field.confidence * Math.sqrt(likelihood)) }]
    }),
  )
}
