import { keepPreviousData, useMutation, useQuery } from '@tanstack/react-query'
import { Play } from 'lucide-react'
import { type ReactNode, useEffect, useRef, useState } from 'react'
import { Link, useLocation } from 'wouter'
import type { FormView, Json, RunRequest, RunView } from '#api'
import { path, post } from '../api/client'
import { queryClient, useGet } from '../api/queries'
import { count } from '../format'
import { links } from '../links'
import { Diagnostics } from '../parts/diagnostics'
import { Page, Scroll } from '../parts/page'
import { Loaded, Refusal } from '../parts/states'
import { faultsIn, sendingOf } from './draft'
import { type Fault, faultsOf, focusFirstFault } from './faults'
import { SchemaField } from './schema-field'
import { SlotField } from './slot-field'
import { useDrafts } from './use-drafts'

export function StartPage({ id }: { id: string }): ReactNode {
  const query = useGet<FormView>(path`/ui/forms/${id}`)
  const isAgent = query.data?.kind === 'agent'
  const home = isAgent ? links.agent(id) : links.pipeline(id)
  const section = isAgent ? { href: '/catalogue', label: 'Catalogue' } : { href: '/', label: 'Pipelines' }
  return (
    <Page title="New run" trail={[section, { href: home, label: id }]} about={query.data?.description}>
      <Loaded query={query}>
        {(form) => (
          <Scroll isNarrow>
            {form.errors.length > 0 ? <Diagnostics diagnostics={form.errors} /> : <Form form={form} home={home} />}
          </Scroll>
        )}
      </Loaded>
    </Page>
  )
}

function Form({ form, home }: { form: FormView; home: string }): ReactNode {
  const [, navigate] = useLocation()
  const { slots, params, isTouched, setDraft, setParams, clear } = useDrafts(form)
  const element = useRef<HTMLFormElement>(null)
  const [refusals, setRefusals] = useState(0)
  const [clearings, setClearings] = useState(0)
  // A list for each slot, and then one for the params.
  const checking = {
    queryKey: ['faults', form.id, slots.map(({ draft }) => ({ ...draft, files: draft.files.length })), params],
    queryFn: (): Promise<Fault[][]> =>
      Promise.all([
        ...slots.map(({ slot, draft }) => faultsIn(slot, draft)),
        form.params === undefined ? [] : faultsOf({ paramsOf: form.id, value: params ?? {} }),
      ]),
    gcTime: 0,
  }
  // Nobody is told off before they have tried. From then on, a fault goes as soon as it is mended.
  const checked = useQuery({ ...checking, enabled: refusals > 0, placeholderData: keepPreviousData })
  const faults = (refusals > 0 && checked.data) || []
  const wrong = faults.reduce((sum, own) => sum + new Set(own.map(({ path }) => path)).size, 0)
  useEffect(() => {
    if (refusals > 0) focusFirstFault(element.current)
  }, [refusals])

  const start = useMutation({
    async mutationFn() {
      if ((await queryClient.fetchQuery(checking)).flat().length > 0) return undefined
      const body = new FormData()
      const inputs: [string, Json][] = []
      for (const { slot, draft } of slots) {
        const { value, files = [], text } = sendingOf(slot, draft)
        if (text) body.append(...text)
        if (value !== undefined) inputs.push([slot.name, value])
        for (const file of files) body.append(slot.name, file)
      }
      body.set('$request', JSON.stringify({ inputs: Object.fromEntries(inputs), params } satisfies RunRequest))
      return post<RunView>(path`/v1/agents/${form.id}/runs`, body)
    },
    onSuccess: (run) => (run ? navigate(links.run(run.runId)) : setRefusals(refusals + 1)),
  })
  return (
    <form
      key={clearings}
      ref={element}
      className="stack"
      onSubmit={(event) => {
        event.preventDefault()
        start.mutate()
      }}
    >
      {slots.length === 0 && <p className="muted">It takes no inputs.</p>}
      {slots.map(({ slot, draft }, index) => (
        <SlotField
          key={slot.name}
          slot={slot}
          draft={draft}
          faults={faults[index] ?? []}
          onChange={(next) => setDraft(slot.name, next)}
        />
      ))}
      {form.params !== undefined && (
        <div className="card padded">
          <SchemaField
            label="Params"
            schema={form.params}
            root={form.params}
            isRequired
            faults={faults[slots.length]}
            value={params}
            onChange={setParams}
          />
        </div>
      )}
      <Refusal error={start.error} />
      <div className="row">
        <button type="submit" className="button primary" disabled={start.isPending}>
          <Play /> Start the run
        </button>
        <Link href={home} className="button quiet">
          Back
        </Link>
        <span className="grow toned bad" role="alert">
          {wrong > 0 && `${count(wrong, 'field needs', 'fields need')} another look.`}
        </span>
        {isTouched && (
          <button
            type="button"
            className="button quiet"
            onClick={() => {
              clear()
              start.reset()
              setRefusals(0)
              setClearings(clearings + 1)
            }}
          >
            Clear the form
          </button>
        )}
      </div>
    </form>
  )
}
