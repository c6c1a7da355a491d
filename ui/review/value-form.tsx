import { useMutation } from '@tanstack/react-query'
import { Download } from 'lucide-react'
import { type ReactNode, useMemo } from 'react'
import { path } from '../api/client'
import { download } from '../api/download'
import { bytes, count } from '../format'
import { Few } from '../parts/few'
import { Refusal } from '../parts/states'
import { doubtsOf, labelOfName } from './doubts'
import { Field } from './fields'
import type { Form } from './leaf'

/** One value of a question. */
export function ValueForm({
  runId,
  hasHeading,
  ...given
}: Omit<Form, 'doubts'> & { runId: string; hasHeading: boolean }): ReactNode {
  const { value, threshold } = given
  const { name, field, content, schema, files, size } = value
  const doubts = useMemo(() => doubtsOf(value, threshold), [value, threshold])
  const saving = useMutation({
    mutationFn: () => download(path`/v1/runs/${runId}/values/${value.ref}`, `${name}.${value.extension}`),
  })
  const label = labelOfName(name)
  const isRecord = typeof content === 'object' && content !== null && !Array.isArray(content)
  return (
    <section className="stack snug" aria-label={label}>
      {((hasHeading && isRecord) || content === undefined) && <h3 className="caption">{label}</h3>}
      {content !== undefined ? (
        <Field form={{ ...given, doubts }} label={label} path="" origin="" schema={schema} isRequired />
      ) : (
        <div className="card rows">
          <div className="row nowrap between">
            <span className="muted">
              {files ? count(files.length, 'item') : `${bytes(size)} of ${value.extension.toUpperCase()}`}
            </span>
            <button type="button" className="button small" onClick={() => saving.mutate()}>
              <Download /> Download {name}
            </button>
          </div>
          <Few items={files?.filter(Boolean) ?? []} limit={10}>
            {(file, index) => <p key={index}>{file}</p>}
          </Few>
        </div>
      )}
      {field && (
        <p className="muted small">
          The step gets only <code>{field}</code> of <code>{value.ref}</code>.
        </p>
      )}
      <Refusal error={saving.error} />
    </section>
  )
}
