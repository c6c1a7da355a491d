import { useState } from 'react'
import type { FormView, Json } from '#api'
import { own } from '../json'
import { useKept } from '../parts/use-kept'
import { blankOf, shownOf } from './blank'
import { type Draft, firstDraftOf, modesOf, type Slot } from './draft'

interface Entered {
  drafts?: Record<string, Omit<Draft, 'files'>>
  params?: Json
}

interface Drafts {
  slots: { slot: Slot; draft: Draft }[]
  params: Json | undefined
  isTouched: boolean
  setDraft(name: string, draft: Draft): void
  setParams(params: Json | undefined): void
  clear(): void
}

/** Files are no JSON, so they last until the page is reloaded. */
const filesByForm = new Map<string, Record<string, File[]>>()

/** What has been entered in a form. It outlasts the view, and edits to the project. */
export function useDrafts(form: FormView): Drafts {
  const [entered, setEntered] = useKept<Entered>(`form.${form.id}`)
  const [files, setFiles] = useState(filesByForm.get(form.id))
  const keepFiles = (next: Record<string, File[]>): void => {
    filesByForm.set(form.id, next)
    setFiles(next)
  }
  const slots = form.inputs.map((slot) => {
    const first = firstDraftOf(slot)
    const draft = { ...first, ...own(entered?.drafts, slot.name), files: own(files, slot.name) ?? [] }
    return { slot, draft: modesOf(slot).includes(draft.mode) ? draft : { ...draft, mode: first.mode } }
  })
  const paramsFor = (schema: Json): Json | undefined =>
    entered?.params === undefined ? blankOf(schema, schema) : shownOf(entered.params, schema, schema)
  return {
    slots,
    params: form.params === undefined ? undefined : paramsFor(form.params),
    isTouched: entered !== undefined,
    setDraft(name, { files: chosen, ...draft }) {
      keepFiles({ ...files, [name]: chosen })
      setEntered({ ...entered, drafts: { ...entered?.drafts, [name]: draft } })
    },
    setParams: (params) => setEntered({ ...entered, params }),
    clear() {
      keepFiles({})
      setEntered(undefined)
    },
  }
}
