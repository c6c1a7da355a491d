// The control for one value that has no fields of its own.
import { type ReactNode, useState } from 'react'
import type { Json, JsonObject } from '#api'
import { listOf, textOf } from '../json'
import { readJson, readNumber, unreadIn } from './typed'

interface Props {
  id: string
  schema: JsonObject
  isRequired: boolean
  /** The id of what says why its value is wrong, where it is. */
  faultsId?: string
  value: Json | undefined
  onChange(value: Json | undefined): void
}

export function Control({ id, schema, isRequired, faultsId, value, onChange }: Props): ReactNode {
  const [typed, setTyped] = useState('')
  const { type } = schema
  const common = { id, 'aria-required': isRequired, 'aria-invalid': !!faultsId, 'aria-describedby': faultsId }
  const choices = 'const' in schema ? [schema.const ?? null] : type === 'boolean' ? [true, false] : listOf(schema.enum)
  if (choices.length > 0) {
    const texts = choices.map((choice) => JSON.stringify(choice))
    return (
      <select
        {...common}
        value={texts.find((text) => text === JSON.stringify(value)) ?? ''}
        onChange={({ target }) => onChange(choices[texts.indexOf(target.value)])}
      >
        <option value="">{isRequired ? 'Choose…' : 'Not set'}</option>
        {texts.map((text, index) => (
          <option key={text} value={text}>
            {textOf(choices[index]) ?? text}
          </option>
        ))}
      </select>
    )
  }
  if (type === 'string') {
    return (
      <textarea
        {...common}
        rows={1}
        value={textOf(value) ?? ''}
        onChange={({ target }) => onChange(target.value === '' && !isRequired ? undefined : target.value)}
      />
    )
  }
  const isNumber = type === 'number' || type === 'integer'
  const read = isNumber ? readNumber : readJson
  // What was typed stays as it was typed, such as 1.50, until the value is set from elsewhere.
  const isOwn = JSON.stringify(read(typed) ?? null) === JSON.stringify(value ?? null)
  const text = {
    value: isOwn ? typed : (unreadIn(value)?.text ?? JSON.stringify(value, null, 2) ?? ''),
    onChange({ target }: { target: { value: string } }): void {
      setTyped(target.value)
      onChange(read(target.value))
    },
  }
  // Not type="number", which drops a typed comma in silence, and so makes 125 of 12,5.
  if (isNumber) return <input {...common} {...text} autoComplete="off" />
  return <textarea {...common} {...text} className="mono" placeholder="JSON" spellCheck={false} />
}
