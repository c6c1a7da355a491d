import { type ReactNode, useId } from 'react'
import { contentKindOf } from '../../src/define/config/mime'
import { TypeLinks } from '../parts/type'
import { chosenType, type Draft, modesOf, type Slot, schemaOf, typesFor, valueIn } from './draft'
import { type Fault, Faults } from './faults'
import { FilePicker } from './file-picker'
import { SchemaField } from './schema-field'

export function SlotField({
  slot,
  draft,
  faults,
  onChange,
}: {
  slot: Slot
  draft: Draft
  faults: readonly Fault[]
  onChange(draft: Draft): void
}): ReactNode {
  const { name, description, required } = slot
  const id = useId()
  const faultsId = faults.length > 0 ? id : undefined
  const modes = modesOf(slot)
  const choices = draft.mode === 'File' ? [] : typesFor(draft.mode, slot)
  const type = chosenType(slot, draft)
  const form = draft.mode === 'Fields' && type ? schemaOf(type) : undefined
  return (
    <fieldset className="card padded stack" aria-label={name}>
      <div className="row between nowrap top">
        <div className="row">
          <h2>{name}</h2>
          {!required && <span className="muted small">optional</span>}
          <TypeLinks ids={slot.types.map(({ id }) => id)} />
        </div>
        {modes.length > 1 && (
          <div className="segmented">
            {modes.map((mode) => (
              <button
                key={mode}
                type="button"
                aria-pressed={mode === draft.mode}
                onClick={() => onChange({ ...draft, mode })}
              >
                {mode}
              </button>
            ))}
          </div>
        )}
      </div>
      {description && <p className="muted">{description}</p>}
      {choices.length > 1 && (
        <select
          aria-label={`The type of ${name}`}
          value={type?.id}
          onChange={({ target }) => onChange({ ...draft, type: target.value, value: undefined })}
        >
          {choices.map(({ id }) => (
            <option key={id}>{id}</option>
          ))}
        </select>
      )}
      {form && (
        <SchemaField
          key={type?.id}
          {...form}
          label={name}
          isBare
          faults={faults}
          isRequired={required}
          value={valueIn(slot, draft)}
          onChange={(value) => onChange({ ...draft, value })}
        />
      )}
      {draft.mode === 'Text' && (
        <textarea
          aria-label={`${name} as text`}
          className={type && contentKindOf(type.mimeType) === 'structured' ? 'mono' : undefined}
          placeholder={type && type.id !== '*' ? type.mimeType : undefined}
          rows={6}
          aria-required={required}
          aria-invalid={!!faultsId}
          aria-describedby={faultsId}
          value={draft.text}
          onChange={({ target }) => onChange({ ...draft, text: target.value })}
        />
      )}
      {draft.mode === 'File' && (
        <FilePicker
          slot={slot}
          files={draft.files}
          faultsId={faultsId}
          onChange={(files) => onChange({ ...draft, files })}
        />
      )}
      {!form && <Faults id={id} label={name} faults={faults} />}
    </fieldset>
  )
}
