import { type ReactNode, useState } from 'react'
import { Link } from 'wouter'
import type { TypeShape } from '#api'
import { segmentsOf } from '../json'
import { links } from '../links'
import { JsonCode } from './code'
import { Outline } from './outline'

/** A list, or a field, leads to the type that it is of. */
export function TypeLink({ id }: { id: string }): ReactNode {
  const [declared] = /[^()[\]#|* ]+/.exec(id) ?? []
  if (!declared) return <code className="type">{id}</code>
  return (
    <Link href={links.type(declared)} className="type">
      {id}
    </Link>
  )
}

export function TypeLinks({ ids }: { ids: readonly string[] }): ReactNode {
  return (
    <span className="row tight">
      {[...new Set(ids)].map((id) => (
        <TypeLink key={id} id={id} />
      ))}
    </span>
  )
}

/** `fault` is a JSON Pointer into a value of the type. */
export function TypeCard({ shape, fault }: { shape: TypeShape; fault?: string }): ReactNode {
  const [isRaw, setRaw] = useState(false)
  const [item, another] = shape.items ?? []
  const { schema, mimeType } = item && !another ? item : shape
  const path = fault ? segmentsOf(fault).filter((segment) => !/^\d+$/.test(segment)) : undefined
  return (
    <div className="card type-card">
      <div className="row between">
        <TypeLink id={shape.id} />
        {schema === undefined ? (
          <span className="muted small clip">{shape.id.startsWith('*') ? 'any type' : mimeType}</span>
        ) : (
          <button type="button" className="button quiet small" aria-pressed={isRaw} onClick={() => setRaw(!isRaw)}>
            JSON Schema
          </button>
        )}
      </div>
      {schema !== undefined &&
        (isRaw ? (
          <JsonCode value={schema} label={`The schema of ${shape.id}`} />
        ) : (
          <Outline root={schema} fault={path} />
        ))}
    </div>
  )
}
