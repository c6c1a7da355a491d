import { FileSearch, Stamp, UserRound } from 'lucide-react'
import type { ReactNode } from 'react'
import type { QueueEntry } from '#api'
import { labelOfPointer } from './doubts'

export function EntryIcon({ entry: { about, takenBy } }: { entry: QueueEntry }): ReactNode {
  const Icon = takenBy !== undefined ? UserRound : about === 'approval' ? Stamp : FileSearch
  return <Icon className="muted" />
}

export const takenText = (name: string): string => `${name || 'Somebody'} has it open`

export function EntryNote({ entry: { about, takenBy, doubts, pipeline } }: { entry: QueueEntry }): ReactNode {
  const own =
    about === 'approval' ? `Approval in ${pipeline}` : doubts.slice(0, 3).map(labelOfPointer).join(', ') || pipeline
  return <span className="clip muted small">{takenBy === undefined ? own : takenText(takenBy)}</span>
}
