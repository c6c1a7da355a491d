// How a field's evidence is told, wherever it is shown.
import { Check, SearchX, TriangleAlert, UserCheck } from 'lucide-react'
import type { ReactNode } from 'react'
import type { FieldSupport, Place } from '#api'
import { score } from '../format'
import { Chip } from '../parts/status'
import { describePlace } from './document/words'
import { toneOfSupport } from './doubts'

export function SupportChip({ support, threshold }: { support: FieldSupport; threshold?: number }): ReactNode {
  const { status, confidence } = support
  const tone = toneOfSupport(support, threshold)
  if (status === 'missing' || status === 'reviewed') {
    return (
      <Chip Icon={status === 'missing' ? SearchX : UserCheck} tone={tone}>
        {status === 'missing' ? 'Not found' : 'Reviewed'}
      </Chip>
    )
  }
  return (
    <Chip Icon={tone === 'good' ? Check : TriangleAlert} tone={tone}>
      <span className="unseen">{tone === 'good' ? 'confidence' : 'doubtful, confidence'} </span>
      <span title="Confidence">{score(confidence)}</span>
    </Chip>
  )
}

export function Quote({
  status,
  place,
}: {
  status: FieldSupport['status'] | undefined
  place: Place | undefined
}): ReactNode {
  if (!place)
    return status && <span>{status === 'reviewed' ? 'Set by a person' : 'Nothing in the document supports this'}</span>
  const where = describePlace(place)
  return (
    <span className="clamp">
      {status === 'inferred' && 'Inferred from '}
      <q>{place.quote}</q>
      {where && ` · ${where}`}
    </span>
  )
}
