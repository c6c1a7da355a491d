// What the review desk reads and sends.
import type { Json } from '../../../base/index.js'
import type { EvidenceSource, FieldEvidence, LayoutPage } from '../../../define/index.js'
import type { LeftOut, RunSummary } from '../../../engine/index.js'

export type { Box, LayoutPage, LayoutText } from '../../../define/index.js'

export interface ItemKey {
  runId: string
  step: string
}

export interface QueueFilter {
  pipeline?: string
  run?: string
}

export interface QueueEntry extends ItemKey {
  pipeline: string
  about: 'approval' | 'review'
  /** Its file where it has just one, and else its step. */
  title: string
  startedAt: string
  confidence?: number
  /** The pointers of its doubtful fields, the weakest first. */
  doubts: string[]
  /** Set where another tab has it open. Empty for somebody who has given no name. */
  takenBy?: string
}

export interface QueueView {
  total: number
  entries: QueueEntry[]
  /** Of the whole queue, whatever the filter. */
  pipelines: { id: string; waiting: number }[]
  /** The oldest item that nobody has open. */
  first?: ItemKey
}

/** A document is named by the query of its routes. */
export interface DocumentLink {
  name: string
  query: string
  /** False for text that was given with no name. */
  isFile?: boolean
}

export interface Place extends EvidenceSource {
  document?: DocumentLink
}

export interface FieldSupport extends Omit<FieldEvidence, 'sources'> {
  sources: Place[]
}

export interface ItemValue {
  name: string
  ref: string
  typeId: string
  extension: string
  /** Set where an input gets only this field of the value. All below is then about the field. */
  field?: string
  schema?: Json
  /** Unset for bytes and for what is too large for a form. */
  content?: Json
  size: number
  /** For a list: the file that each item is from, or else an empty text. */
  files?: string[]
  evidence: Record<string, FieldSupport>
}

export interface ReviewItem extends QueueEntry {
  reason?: string
  /** A field below this confidence is doubtful. */
  threshold: number
  /** Changes where the question is asked again about other values. */
  version: string
  values: ItemValue[]
  /** The first of those that its values were made from. */
  documents: DocumentLink[]
  leftOut: LeftOut[]
}

/** A tab's word that it has an item open. */
export interface Visit extends ItemKey, QueueFilter {
  tab: string
  by?: string
}

export interface Verdict {
  approved: boolean
  by?: string
  note?: string
  /** Those that the answer put in place of the question's. */
  values: Record<string, Json>
}

export interface Standing {
  /** Unset once it no longer waits. */
  version?: string
  verdict?: Verdict
  takenBy?: string
  total: number
  /** From 1. */
  position?: number
  nearby: QueueEntry[]
  previous?: ItemKey
  /** Those that nobody has open, in turn. */
  next: ItemKey[]
}

export interface DeskAnswer extends Visit {
  version: string
  approved: boolean
  note?: string
  values?: Record<string, Json>
}

export interface Outcome extends RunSummary {
  waiting: number
  error?: string
  outputs: { name: string; extension: string; size: number; items?: number }[]
}

export interface PageOutline extends Omit<LayoutPage, 'blocks'> {
  hasPicture: boolean
}

export interface DocumentView {
  name: string
  pages: PageOutline[]
}
