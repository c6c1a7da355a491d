import { type ReactNode, useState } from 'react'
import { Link } from 'wouter'
import type { FieldSupport, Json, Lineage, LineageNode } from '#api'
import { path, withQuery } from '../api/client'
import { useGet } from '../api/queries'
import { own } from '../json'
import { useParams } from '../links'
import { Few } from '../parts/few'
import { Section } from '../parts/page'
import { Empty, Loaded } from '../parts/states'
import { DocumentViewer } from '../review/document/viewer'
import { labelOfPointer, toneOfSupport } from '../review/doubts'
import { valueAt } from '../review/draft'
import { shown } from '../review/fill'
import { Quote, SupportChip } from '../review/support'
import { isReadable } from '../runs/value'

/** The fields of a value that have evidence. Each leads to its place. */
export function FieldList({ runId, node }: { runId: string; node: LineageNode }): ReactNode {
  const params = useParams()
  const [search, setSearch] = useState('')
  const fields = Object.entries(node.evidence ?? {})
  const { data: content } = useGet<Json>(`${path`/v1/runs/${runId}/values/${node.id}`}?as=json`, {
    staleTime: 'static',
    enabled: fields.length > 0 && isReadable(node),
  })
  if (fields.length === 0) return null
  const wanted = search.trim().toLowerCase()
  const matching = fields.filter(
    ([pointer, { sources }]) =>
      !wanted ||
      `${pointer} ${labelOfPointer(pointer)} ${sources[0]?.quote} ${sources[0]?.file}`.toLowerCase().includes(wanted),
  )
  return (
    <Section title="Fields, and where they stand">
      {fields.length > 10 && (
        <input
          type="search"
          aria-label="Find a field"
          placeholder="Find a field, a quote or a file"
          value={search}
          onChange={({ target }) => setSearch(target.value)}
        />
      )}
      <div className="card rows">
        <Few items={matching} limit={10}>
          {([pointer, support]) => {
            const value = valueAt(content, pointer)
            return (
              <Link
                key={pointer}
                href={params.href({ value: node.id, field: pointer || '/' })}
                aria-current={params.get('field') === (pointer || '/')}
                className="row nowrap"
              >
                <span className="muted small field-name">{labelOfPointer(pointer) || 'The value'}</span>
                <span className="grow clip">{value === undefined ? support.sources[0]?.quote : shown(value)}</span>
                <SupportChip support={support} />
              </Link>
            )
          }}
        </Few>
        {matching.length === 0 && <p className="muted">No field matches.</p>}
      </div>
    </Section>
  )
}

/** For a value that has no evidence, though something that it was made from has. */
export function LostEvidence({ runId, node }: { runId: string; node: LineageNode }): ReactNode {
  const { data } = useGet<Lineage>(withQuery(path`/v1/runs/${runId}/lineage`, { output: `${node.id}/` }), {
    staleTime: 'static',
  })
  return data?.field?.reason && <p className="notice plain">Its fields lead nowhere. {data.field.reason}</p>
}

/** The source of one field, open at its place. */
export function FieldPlace({ runId, node, field }: { runId: string; node: LineageNode; field: string }): ReactNode {
  const pointer = field === '/' ? '' : field
  const query = useGet<Record<string, FieldSupport>>(
    withQuery('/ui/evidence', { run: runId, value: node.id, pointer }),
    { staleTime: 'static' },
  )
  const label = labelOfPointer(pointer) || node.id
  return (
    <Loaded query={query}>
      {(found) => {
        const support = own(found, '')
        const [place] = support?.sources ?? []
        if (place?.document)
          return (
            <DocumentViewer
              documents={[place.document]}
              lit={{ key: field, tone: toneOfSupport(support), place }}
              hint={<Quote status={support?.status} place={place} />}
            />
          )
        return (
          <Empty title={place ? `${place.file} is not part of this run` : `${label} stands nowhere in the source`}>
            <Quote status={support?.status} place={place} />
          </Empty>
        )
      }}
    </Loaded>
  )
}
