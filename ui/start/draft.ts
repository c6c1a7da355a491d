// What has been entered for an input, and how that is sent.
import type { FormView, Json, TypeShape } from '#api'
import { contentKindOf, extensionOf } from '../../src/define/config/mime'
import { blankOf, shownOf } from './blank'
import { type Fault, faultsOf } from './faults'

export type Slot = FormView['inputs'][number]
type Mode = 'Fields' | 'Text' | 'File'

/** What has been entered for one input. Each mode keeps its own, so that a look at another loses nothing. */
export interface Draft {
  mode: Mode
  /** The id of the type, where the mode offers several. */
  type?: string
  value?: Json
  text: string
  files: File[]
}

export const leavesOf = (type: TypeShape): TypeShape[] => type.items?.flatMap(leavesOf) ?? [type]

/** The types that a mode can give. */
export function typesFor(mode: Mode, { types }: Slot): TypeShape[] {
  const kindOf = ({ mimeType }: TypeShape): string => contentKindOf(mimeType)
  if (mode === 'Fields') return types.filter((type) => schemaOf(type) !== undefined)
  return mode === 'Text' ? types.filter((type) => !type.items && (type.id === '*' || kindOf(type) !== 'binary')) : types
}

export function schemaOf({ items, mimeType, schema }: TypeShape): { schema: Json; root: Json } | undefined {
  if (!items)
    return schema !== undefined && contentKindOf(mimeType) === 'structured' ? { schema, root: schema } : undefined
  const [item, another] = items
  if (!item || another) return undefined
  const inner = contentKindOf(item.mimeType) === 'text' ? { schema: { type: 'string' }, root: {} } : schemaOf(item)
  return inner && { schema: { type: 'array', items: inner.schema }, root: inner.root }
}

export const modesOf = (slot: Slot): Mode[] =>
  (['Fields', 'Text', 'File'] as const).filter((mode) => typesFor(mode, slot).length > 0)

export function chosenType(slot: Slot, { mode, type }: Draft): TypeShape | undefined {
  const types = typesFor(mode, slot)
  return types.find(({ id }) => id === type) ?? types[0]
}

/** The mode is the one that suits the type that the slot prefers. */
export function firstDraftOf(slot: Slot): Draft {
  const [preferred] = slot.types
  const isFiles = preferred?.items && leavesOf(preferred).every(({ schema }) => schema === undefined)
  const [mode = 'File'] = isFiles ? [] : modesOf({ ...slot, types: slot.types.slice(0, 1) })
  return { mode, text: '', files: [] }
}

export function valueIn(slot: Slot, draft: Draft): Json | undefined {
  const type = chosenType(slot, draft)
  const form = type && schemaOf(type)
  if (!form) return undefined
  if (draft.value !== undefined) return shownOf(draft.value, form.schema, form.root)
  return slot.required ? blankOf(form.schema, form.root) : undefined
}

/** A file is judged once it has been sent, since reading a document takes long. */
export async function faultsIn(slot: Slot, draft: Draft): Promise<Fault[]> {
  const { mode, text, files } = draft
  const type = chosenType(slot, draft)
  const value = mode === 'Fields' ? valueIn(slot, draft) : undefined
  if (mode === 'File' ? files.length === 0 : mode === 'Text' ? text === '' : value === undefined)
    return slot.required ? [{ path: '', text: `needs a ${mode === 'File' ? 'file' : 'value'}`, isClause: true }] : []
  if (mode === 'File' || !type || (mode === 'Text' && type.schema === undefined)) return []
  return faultsOf({ type: type.id, ...(mode === 'Text' ? { text, mimeType: type.mimeType } : { value }) })
}

/** Text goes under a name with an extension, so that the server reads it as it would read such a file. */
export function sendingOf(
  slot: Slot,
  draft: Draft,
): { value?: Json; files?: File[]; text?: [name: string, text: string] } {
  if (draft.mode === 'File') return { files: draft.files }
  const type = chosenType(slot, draft)
  // Where the format does not tell the slot's types apart, the value says which it is.
  const hasRival = type && !type.items && slot.types.some((other) => other !== type && other.mimeType === type.mimeType)
  const typed = (content: Json | undefined): Json | undefined =>
    hasRival && content !== undefined ? { content, type: { id: type.id, mimeType: type.mimeType } } : content
  if (draft.mode === 'Fields') return { value: typed(valueIn(slot, draft)) }
  if (hasRival && contentKindOf(type.mimeType) === 'text') return { value: typed(draft.text || undefined) }
  const extension = !type || type.id === '*' ? 'txt' : extensionOf(type.mimeType)
  return draft.text === '' ? {} : { text: [`${slot.name}.${extension}`, draft.text] }
}
