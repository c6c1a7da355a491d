import { FileText, Upload, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { extensionOf } from '../../src/define/config/mime'
import { bytes } from '../format'
import { Few } from '../parts/few'
import { leavesOf, type Slot } from './draft'

export function FilePicker({
  slot,
  files,
  faultsId,
  onChange,
}: {
  slot: Slot
  files: File[]
  faultsId: string | undefined
  onChange(files: File[]): void
}): ReactNode {
  const isList = slot.types.some(({ items }) => items)
  const formats = slot.types
    .flatMap(leavesOf)
    .map(({ id, mimeType }) => (id === '*' ? 'any format' : extensionOf(mimeType).toUpperCase()))
  return (
    <>
      <label className="drop">
        <Upload />
        <span>{isList ? 'Drop files here, or choose some' : 'Drop a file here, or choose one'}</span>
        <span className="muted small">{[...new Set(formats)].join(' · ')}</span>
        <input
          type="file"
          aria-label={`${slot.name} as a file`}
          multiple={isList}
          aria-invalid={!!faultsId}
          aria-describedby={faultsId}
          onChange={({ target }) => {
            onChange([...(isList ? files : []), ...(target.files ?? [])])
            target.value = ''
          }}
        />
      </label>
      {files.length > 0 && (
        <div className="card rows">
          <Few items={files} limit={20}>
            {(file, index) => (
              <div key={`${index} ${file.name}`} className="row nowrap">
                <FileText />
                <span className="grow clip">{file.name}</span>
                <span className="muted small">{bytes(file.size)}</span>
                <button
                  type="button"
                  className="button quiet icon"
                  aria-label={`Remove ${file.name}`}
                  onClick={() => onChange(files.toSpliced(index, 1))}
                >
                  <X />
                </button>
              </div>
            )}
          </Few>
        </div>
      )}
    </>
  )
}
