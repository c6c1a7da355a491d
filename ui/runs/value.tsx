import { useMutation, useQuery } from '@tanstack/react-query'
import { ChevronRight, Download, GitMerge } from 'lucide-react'
import { type ReactNode, useEffect, useState } from 'react'
import { Link } from 'wouter'
import type { Json, RunView, ValueRecord } from '#api'
import { contentKindOf, extensionOf, MIME, mimeTypeOfFile, normalizeMimeType } from '../../src/define/config/mime'
import { path, request } from '../api/client'
import { download } from '../api/download'
import { useGet } from '../api/queries'
import { bytes, count, score } from '../format'
import { own, textOf } from '../json'
import { links } from '../links'
import { Code, JsonCode } from '../parts/code'
import { Few } from '../parts/few'
import { Loaded, Refusal } from '../parts/states'
import { Chip, type Tone } from '../parts/status'
import { TypeLink } from '../parts/type'

const READABLE_BYTES = 1024 * 1024
const IMAGE_BYTES = 16 * READABLE_BYTES
/** No SVG, which is a document. */
const IMAGES: string[] = [MIME.png, MIME.jpeg, 'image/gif', 'image/webp']

interface Named {
  name: string
  record: ValueRecord
}

const valuePath = (runId: string, { id }: ValueRecord): string => path`/v1/runs/${runId}/values/${id}`

export const isReadable = ({ size, type }: ValueRecord): boolean =>
  size <= READABLE_BYTES && contentKindOf(type.mimeType) !== 'binary'

const toneOfScore = (value: number): Tone => (value >= 0.8 ? 'good' : value >= 0.5 ? 'warn' : 'bad')

export function Confidence({ quality }: Pick<ValueRecord, 'quality'>): ReactNode {
  if (quality?.unscored) return <Chip tone="warn">unscored</Chip>
  if (quality?.confidence === undefined) return null
  return (
    <Chip tone={toneOfScore(quality.confidence)}>
      <span className="unseen">confidence </span>
      <span title="Confidence">{score(quality.confidence)}</span>
    </Chip>
  )
}

export function Values({
  run,
  values,
  isOpen = false,
}: {
  run: RunView
  values: Named[]
  isOpen?: boolean
}): ReactNode {
  return (
    <Few items={values} limit={10}>
      {(value) => <Value key={`${value.name} ${value.record.id}`} run={run} {...value} startsOpen={isOpen} />}
    </Few>
  )
}

function Value({ run, name, record, startsOpen }: Named & { run: RunView; startsOpen: boolean }): ReactNode {
  const [isOpen, setOpen] = useState(startsOpen)
  const { runId } = run
  const saving = useMutation({
    mutationFn() {
      const extension = extensionOf(record.type.mimeType)
      const hasExtension = normalizeMimeType(mimeTypeOfFile(name) ?? '') === normalizeMimeType(record.type.mimeType)
      return download(valuePath(runId, record), hasExtension ? name : `${name}.${extension}`)
    },
  })
  return (
    <div className="card value">
      <div className="row nowrap">
        <div className="row tight grow">
          <button type="button" className="disclosure" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
            <ChevronRight />
            <strong>{name}</strong>
          </button>
          <TypeLink id={record.type.id} />
          <Confidence quality={record.quality} />
        </div>
        <span className="muted small size">
          {record.items ? count(record.items.length, 'item') : bytes(record.size)}
        </span>
        <Link
          href={links.lineage(runId, { of: record.id })}
          className="button quiet icon"
          aria-label={`Lineage of ${name}`}
          title="Lineage"
        >
          <GitMerge />
        </Link>
        {record.checksum && (
          <button
            type="button"
            className="button quiet icon"
            aria-label={`Download ${name}`}
            title="Download"
            onClick={() => saving.mutate()}
          >
            <Download />
          </button>
        )}
      </div>
      <Refusal error={saving.error} />
      {isOpen && <Content run={run} name={name} record={record} />}
    </div>
  )
}

function Content({ run, name, record }: Named & { run: RunView }): ReactNode {
  const { items, fault, checksum, size, type } = record
  if (items) {
    const values = items
      .flatMap((id) => own(run.provenance, id) ?? [])
      .map((item) => ({ name: textOf(item.metadata?.file) ?? item.id, record: item }))
    return (
      <div className="stack tight inner">
        {values.length > 0 ? <Values run={run} values={values} /> : <p className="muted">The list is empty.</p>}
      </div>
    )
  }
  if (fault || !checksum)
    return <p className="muted inner">{fault?.message ?? 'It was made in another run, which holds its content.'}</p>
  if (isReadable(record)) return <Readable runId={run.runId} name={name} record={record} />
  const isImage = IMAGES.includes(normalizeMimeType(type.mimeType)) && size <= IMAGE_BYTES
  if (isImage) return <Picture runId={run.runId} name={name} record={record} />
  return (
    <p className="muted inner">
      {bytes(size)} of {extensionOf(type.mimeType).toUpperCase()}. Download it to look inside.
    </p>
  )
}

function Readable({ runId, name, record }: Named & { runId: string }): ReactNode {
  const isText = contentKindOf(record.type.mimeType) === 'text'
  return (
    <Loaded query={useGet<Json>(`${valuePath(runId, record)}?as=json`, { staleTime: 'static' })}>
      {(content) =>
        isText ? <Code text={String(content)} label={name} syntax="prose" /> : <JsonCode value={content} label={name} />
      }
    </Loaded>
  )
}

function Picture({ runId, name, record }: Named & { runId: string }): ReactNode {
  const source = valuePath(runId, record)
  const query = useQuery({
    queryKey: [source],
    queryFn: async () => (await request(source)).blob(),
    staleTime: 'static',
  })
  const [url, setUrl] = useState<string>()
  useEffect(() => {
    if (!query.data) return
    const own = URL.createObjectURL(query.data)
    setUrl(own)
    return () => URL.revokeObjectURL(own)
  }, [query.data])
  return <Loaded query={query}>{() => <img className="inner" src={url} alt={name} />}</Loaded>
}
