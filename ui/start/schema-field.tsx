// A form for any JSON Schema. What it has no control for is typed as JSON, and the server validates the whole.
import { Plus, X } from 'lucide-react'
import { type ReactNode, useId, useState } from 'react'
import type { Json, JsonObject } from '#api'
import { entriesOf, isObject, listOf, own, pointerTo, textOf } from '../json'
import { branchesOf, resolved, rulesOf } from '../schema'
import { blankOf, isList, isRecord, MAX_DEPTH } from './blank'
import { Control } from './control'
import { type Fault, Faults, isUnder } from './faults'
import { unreadIn } from './typed'

interface Props {
  label: string
  schema: Json
  root: Json
  isRequired: boolean
  /** Its label is already on the page. */
  isBare?: boolean
  depth?: number
  /** Its JSON Pointer in the whole value, which its element has as `data-path`. */
  path?: string
  /** Those at or below its path. Each is shown at the nearest field that is drawn. */
  faults?: readonly Fault[]
  value: Json | undefined
  onChange(value: Json | undefined): void
}

type Resolved = Omit<Props, 'schema'> & { schema: JsonObject; path: string; faults: readonly Fault[] }

const GROUPS: [(schema: JsonObject) => boolean, (props: Resolved) => ReactNode][] = [
  [(schema) => branchesOf(schema).length > 0 && !schema.properties && schema.type !== 'string', UnionFields],
  [isRecord, RecordFields],
  [isList, ListFields],
]

export function SchemaField(given: Props): ReactNode {
  const id = useId()
  const { path = '', faults = [] } = given
  const props = { ...given, path, faults, schema: resolved(given.schema, given.root) }
  const { label, schema, isRequired, isBare, depth = 0 } = props
  const help = [textOf(schema.description) ?? [], ...rulesOf(schema)].flat().join(' · ')
  const caption = (
    <>
      {label} {!isRequired && <span className="muted small">optional</span>}
    </>
  )
  const Group = depth < MAX_DEPTH && GROUPS.find(([suits]) => suits(schema))?.[1]
  if (Group) {
    return (
      <fieldset className={isBare ? undefined : 'group'} data-path={path}>
        <legend className={isBare ? 'unseen' : 'label'}>{caption}</legend>
        {help && !isBare && <p className="muted small">{help}</p>}
        <Group {...props} depth={depth + 1} />
      </fieldset>
    )
  }
  return (
    <div className="field" data-path={path}>
      <label htmlFor={id} className={isBare ? 'unseen' : 'label'}>
        {caption}
      </label>
      <Control {...props} id={id} faultsId={faults.length > 0 ? `${id}-faults` : undefined} />
      <Faults {...props} id={`${id}-faults`} />
      {help && <p className="muted small">{help}</p>}
    </div>
  )
}

/** What a member of a group is given, and the faults that are left to the group itself. */
function membersOf({ path, faults }: Resolved, keys: readonly (string | number)[]) {
  const at = (key: string | number): Pick<Resolved, 'path' | 'faults'> => {
    const inner = pointerTo(path, key)
    return { path: inner, faults: faults.filter((fault) => isUnder(fault.path, inner)) }
  }
  const taken = new Set(keys.flatMap((key) => at(key).faults))
  return { at, rest: faults.filter((fault) => !taken.has(fault)) }
}

function RecordFields(props: Resolved): ReactNode {
  const { label, schema, root, isRequired, depth, value, onChange } = props
  if (!isObject(value)) {
    return (
      <div className="stack tight">
        <AddButton label={`Add ${label}`} onClick={() => onChange(blankOf(schema, root) ?? {})} />
        <Faults {...props} />
      </div>
    )
  }
  const names = entriesOf(schema.properties).map(([name]) => name)
  const { at, rest } = membersOf(props, names)
  const set = (name: string, next: Json | undefined): void => {
    const { [name]: _, ...others } = value
    onChange(next === undefined ? others : { ...value, [name]: next })
  }
  return (
    <div className="fields">
      {entriesOf(schema.properties).map(([name, each]) => (
        <SchemaField
          key={name}
          label={name}
          {...at(name)}
          schema={each}
          root={root}
          depth={depth}
          isRequired={listOf(schema.required).includes(name)}
          value={own(value, name)}
          onChange={(next) => set(name, next)}
        />
      ))}
      <Faults {...props} faults={rest} />
      {!isRequired && (
        <button type="button" className="button quiet small" onClick={() => onChange(undefined)}>
          <X /> Leave out {label}
        </button>
      )}
    </div>
  )
}

function ListFields(props: Resolved): ReactNode {
  const { label, schema, root, isRequired, depth, value, onChange } = props
  const items = listOf(value)
  const { at, rest } = membersOf(props, [...items.keys()])
  const itemSchema = schema.items ?? true
  // Controls keep half-typed text and a union's case, so each item keeps its key when another is removed.
  const [removed, setRemoved] = useState<number[]>([])
  const keys = [...Array(items.length + removed.length).keys()].filter((key) => !removed.includes(key))
  const remove = (index: number): void => {
    setRemoved([...removed, keys[index] ?? 0])
    onChange(items.length === 1 && !isRequired ? undefined : items.toSpliced(index, 1))
  }
  return (
    <div className="stack tight">
      {[...items.keys()].map((index) => (
        <div key={keys[index]} className="row nowrap top item">
          <div className="grow">
            <SchemaField
              label={`${label} ${index + 1}`}
              {...at(index)}
              schema={itemSchema}
              root={root}
              depth={depth}
              isBare
              isRequired
              value={items[index] ?? undefined}
              onChange={(next) => onChange(items.with(index, next ?? null))}
            />
          </div>
          <button
            type="button"
            className="button quiet icon"
            aria-label={`Remove ${label} ${index + 1}`}
            onClick={() => remove(index)}
          >
            <X />
          </button>
        </div>
      ))}
      <AddButton label={`Add to ${label}`} onClick={() => onChange([...items, blankOf(itemSchema, root) ?? null])} />
      <Faults {...props} faults={rest} />
    </div>
  )
}

/** The case is the reader's choice and not the value's, since a half-filled value may fit none. */
function UnionFields(props: Resolved): ReactNode {
  const { label, schema, root, isRequired, value, onChange } = props
  const branches = branchesOf(schema).map((branch) => resolved(branch, root))
  const [chosen, setChosen] = useState(() => caseShowing(value, branches))
  const branch = branches[chosen]
  const choose = (index: number): void => {
    const next = branches[index]
    setChosen(index)
    onChange(next && blankOf(next, root))
  }
  return (
    <div className="stack tight">
      <select
        aria-label={`The case of ${label}`}
        aria-required={isRequired}
        aria-invalid={!branch && props.faults.length > 0}
        value={branch ? chosen : ''}
        onChange={({ target }) => choose(target.selectedIndex - 1)}
      >
        <option value="">{isRequired ? 'Choose…' : 'Not set'}</option>
        {[...branches.entries()].map(([index, each]) => (
          <option key={index} value={index}>
            {caseNameOf(each)}
          </option>
        ))}
      </select>
      {branch && branch.type !== 'null' && !('const' in branch) ? (
        <SchemaField key={chosen} {...props} schema={branch} isBare isRequired />
      ) : (
        <Faults {...props} />
      )}
    </div>
  )
}

const tagsOf = ({ properties }: JsonObject): [string, Json | undefined][] =>
  entriesOf(properties).flatMap(([name, each]) => (isObject(each) && 'const' in each ? [[name, each.const]] : []))

function caseNameOf(branch: JsonObject): string {
  const tags = 'const' in branch ? [branch.const] : tagsOf(branch).map(([, tag]) => tag)
  const fields = entriesOf(branch.properties).map(([name]) => name)
  return textOf(branch.title) ?? (tags.map(String).join(', ') || fields.join(', ') || String(branch.type ?? 'other'))
}

/** The case with a control for all that a value holds, so that nothing is sent unseen. */
function caseShowing(value: Json | undefined, branches: readonly JsonObject[]): number {
  const showsAll = ({ properties }: JsonObject): boolean =>
    !isObject(value) || !isObject(properties) || Object.keys(value).every((name) => Object.hasOwn(properties, name))
  const allows = (branch: JsonObject): boolean => !branch.enum || listOf(branch.enum).some((each) => each === value)
  const full = branches.findIndex((branch) => resembles(value, branch) && showsAll(branch) && allows(branch))
  return full >= 0 ? full : branches.findIndex((branch) => resembles(value, branch))
}

function resembles(value: Json | undefined, branch: JsonObject): boolean {
  if ('const' in branch) return branch.const === value
  if (unreadIn(value)) return !isRecord(branch) && !['string', 'boolean', 'null'].includes(String(branch.type))
  if (isObject(value))
    return branch.type === 'object' && tagsOf(branch).every(([name, tag]) => own(value, name) === tag)
  const type = value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value
  return type === (branch.type === 'integer' ? 'number' : branch.type)
}

function AddButton({ label, onClick }: { label: string; onClick(): void }): ReactNode {
  return (
    <button type="button" className="button small add" onClick={onClick}>
      <Plus /> {label}
    </button>
  )
}
