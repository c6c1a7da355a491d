// A value as a form made from its type, with what is doubtful first.
import { Plus, X } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { Json, JsonObject } from '#api'
import { count } from '../format'
import { entriesOf, isObject, listOf, own, pointerTo, textOf } from '../json'
import { branchesOf, resolved } from '../schema'
import { blankOf } from '../start/blank'
import { Faults, isUnder } from '../start/faults'
import { SchemaField } from '../start/schema-field'
import { unreadIn } from '../start/typed'
import { labelOfName } from './doubts'
import { valueAt } from './draft'
import { type FieldProps, Leaf } from './leaf'

const DRAWN_ITEMS = 20
const LEAVES: Json[] = ['string', 'number', 'integer', 'boolean']

/** The schema less its `null`. One that says nothing is made from the value. */
function shapeOf(
  given: Json | undefined,
  root: Json,
  example: Json | undefined,
): { schema: JsonObject; isNullable: boolean } {
  const whole = resolved(given, root)
  const branches = branchesOf(whole).map((branch) => resolved(branch, root))
  const others = branches.filter(({ type }) => type !== 'null')
  const { anyOf: _any, oneOf: _one, ...rest } = whole
  const schema = others.length === 1 ? { ...others[0], ...rest } : whole
  const types = [schema.type ?? []].flat()
  const [only, another] = types.filter((type) => type !== 'null')
  const isNullable = others.length < branches.length || types.includes('null')
  if (only !== undefined && another === undefined) return { schema: { ...schema, type: only }, isNullable }
  const isSilent = types.length === 0 && branches.length === 0 && example !== undefined && example !== null
  return {
    schema: isSilent ? { ...schema, type: Array.isArray(example) ? 'array' : typeof example } : schema,
    isNullable,
  }
}

export function Field(given: Omit<FieldProps, 'schema' | 'isNullable'> & { schema: Json | undefined }): ReactNode {
  const { form, path, origin, label, isRequired } = given
  const { value, draft, faults } = form
  const root = value.schema ?? {}
  const content = valueAt(draft.contentOf(value), path)
  const example = valueAt(value.content, origin) ?? (unreadIn(content) ? undefined : content)
  const shape = shapeOf(given.schema, root, example)
  const props = {
    ...given,
    ...shape,
    label: textOf(shape.schema.title) && path !== '' && !given.isItem ? String(shape.schema.title) : label,
  }
  const { type, prefixItems } = shape.schema
  if (type === 'object' && isObject(content)) return <Members {...props} content={content} />
  if (type === 'array' && !prefixItems && Array.isArray(content)) return <Items {...props} content={content} />
  if (LEAVES.includes(type ?? null) || shape.schema.enum) return <Leaf {...props} />
  return (
    <div className="entry">
      <SchemaField
        {...{ label, root, path, isRequired }}
        schema={given.schema ?? {}}
        faults={faults.filter((fault) => isUnder(fault.path, path))}
        value={content}
        onChange={(next) => draft.set(value, path, next)}
      />
    </div>
  )
}

function Members({ content, ...props }: FieldProps & { content: JsonObject }): ReactNode {
  const { form, schema, path, origin, label, isItem } = props
  const declared = entriesOf(schema.properties).map(([name]) => name)
  const given = entriesOf(valueAt(form.value.content, origin)).map(([name]) => name)
  const names = [...new Set([...declared, ...given, ...Object.keys(content)])]
  const doubtOf = (name: string): number => form.doubts.get(pointerTo(origin, name)) ?? 2
  // The rows of a table keep their columns in one order.
  if (!isItem) names.sort((a, b) => doubtOf(a) - doubtOf(b))
  const isElsewhere = ({ path: at }: { path: string }): boolean =>
    names.some((name) => isUnder(at, pointerTo(path, name)))
  const members = (
    <>
      {names.map((name) => (
        <Field
          key={name}
          form={form}
          label={labelOfName(name)}
          path={pointerTo(path, name)}
          origin={pointerTo(origin, name)}
          schema={
            (isObject(schema.properties) ? own(schema.properties, name) : undefined) ?? schema.additionalProperties
          }
          isRequired={listOf(schema.required).includes(name)}
        />
      ))}
      <Faults
        label={label}
        path={path}
        faults={form.faults.filter((fault) => isUnder(fault.path, path) && !isElsewhere(fault))}
      />
    </>
  )
  if (path === '' || isItem) return <div className={isItem ? 'entries columns' : 'entries'}>{members}</div>
  return (
    <fieldset className="nest">
      <legend className="label">{label}</legend>
      <div className="entries">
        {members}
        {(!props.isRequired || props.isNullable) && (
          <button
            type="button"
            className="button quiet small add"
            onClick={() => form.draft.set(form.value, path, props.isRequired ? null : undefined)}
          >
            <X /> Leave out {label}
          </button>
        )}
      </div>
    </fieldset>
  )
}

function Items({ content, form, schema, path, origin, label }: FieldProps & { content: Json[] }): ReactNode {
  const { value, draft, doubts } = form
  const [limit, setLimit] = useState(DRAWN_ITEMS)
  const key = value.name + origin
  const firstLength = listOf(valueAt(value.content, origin)).length
  const origins = draft.originsOf(key) ?? [...content.keys()]
  const originOf = (index: number): string => pointerTo(origin, origins[index] ?? index)
  const order = [...content.keys()].sort((a, b) => (doubts.get(originOf(a)) ?? 2) - (doubts.get(originOf(b)) ?? 2))
  const drawn = order.filter((index, at) => at < limit || (origins[index] ?? 0) >= firstLength)
  const isElsewhere = ({ path: at }: { path: string }): boolean =>
    drawn.some((index) => isUnder(at, pointerTo(path, index)))
  // In a list that a map has gathered, each item has a file of its own.
  const fileOf = (index: number): string | undefined =>
    path === '' ? value.files?.[origins[index] ?? index] : undefined
  const add = (): void => {
    const blank =
      blankOf(schema.items ?? {}, value.schema ?? {}) ??
      (isObject(content[0]) ? Object.fromEntries(Object.keys(content[0]).map((name) => [name, null])) : null)
    draft.set(value, path, [...content, blank], {
      [key]: [...origins, Math.max(firstLength - 1, origins.at(-1) ?? 0) + 1],
    })
  }
  return (
    <fieldset className="nest">
      <legend className="label">
        {label} <span className="muted small">{count(content.length, 'item')}</span>
      </legend>
      <div className="entries">
        {drawn.map((index) => (
          <fieldset key={originOf(index)} className="list-item" aria-label={`${label} ${index + 1}`}>
            <span className="muted small clip">{[index + 1, fileOf(index)].filter(Boolean).join(' · ')}</span>
            <Field
              form={form}
              label={`${label} ${index + 1}`}
              path={pointerTo(path, index)}
              origin={originOf(index)}
              schema={schema.items}
              isRequired
              isItem
            />
            <button
              type="button"
              className="button quiet icon"
              aria-label={`Remove ${label} ${index + 1}`}
              onClick={({ currentTarget }) => {
                currentTarget.closest('.nest')?.querySelector<HTMLElement>(':scope > .entries > .row > .add')?.focus()
                draft.set(value, path, content.toSpliced(index, 1), { [key]: origins.toSpliced(index, 1) })
              }}
            >
              <X />
            </button>
          </fieldset>
        ))}
        <Faults
          label={label}
          path={path}
          faults={form.faults.filter((fault) => isUnder(fault.path, path) && !isElsewhere(fault))}
        />
        <div className="row">
          <button type="button" className="button small add" onClick={add}>
            <Plus /> Add to {label}
          </button>
          {drawn.length < content.length && (
            <button type="button" className="button quiet small" onClick={() => setLimit(limit * 4)}>
              Show more ({count(content.length - drawn.length, 'item')} left)
            </button>
          )}
        </div>
      </div>
    </fieldset>
  )
}
