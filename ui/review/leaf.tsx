import { Pencil, Undo2 } from 'lucide-react'
import { type ReactNode, useId } from 'react'
import type { FieldSupport, ItemValue, Json, JsonObject, Place, Verdict } from '#api'
import { own, textOf } from '../json'
import { Chip } from '../parts/status'
import { Control } from '../start/control'
import { type Fault, Faults, isUnder } from '../start/faults'
import { toneOfSupport } from './doubts'
import { type Draft, isSame, valueAt } from './draft'
import { shown, spokenDate } from './fill'
import { Quote, SupportChip } from './support'
import type { Targeting } from './use-targeting'

/** What all the fields of one value share. */
export interface Form {
  value: ItemValue
  draft: Draft
  doubts: ReadonlyMap<string, number>
  threshold: number
  faults: readonly Fault[]
  targeting: Targeting
  /** Somebody else's answer. */
  verdict?: Verdict
}

export interface FieldProps {
  form: Form
  label: string
  schema: JsonObject
  /** Where it is now, and where it was before any item of a list was removed. */
  path: string
  origin: string
  isRequired: boolean
  isNullable: boolean
  isItem?: boolean
}

/** One field, with where it stands in the document. */
export function Leaf({ form, label, schema, path, origin, isRequired, isNullable, isItem }: FieldProps): ReactNode {
  const id = useId()
  const { value, draft, threshold, targeting, verdict } = form
  const key = value.name + origin
  const [content, original] = [valueAt(draft.contentOf(value), path), valueAt(value.content, origin)]
  const support: FieldSupport | undefined = own(value.evidence, origin)
  const faults = form.faults.filter((fault) => isUnder(fault.path, path))
  const isChanged = !isSame(content, original)
  const isActive = targeting.target?.key === key
  const picked = isChanged ? targeting.pickedFor(key, content) : undefined
  const places: Place[] = picked ? [picked] : (support?.sources ?? [])
  const place = places[isActive ? targeting.turn % places.length : 0]
  const offer = isActive ? targeting.offer : undefined
  const tone = isChanged ? 'accent' : toneOfSupport(support, threshold)
  const theirs = verdict?.approved ? valueAt(own(verdict.values, value.name) ?? value.content, origin) : content
  const set = (next: Json | undefined): void =>
    draft.set(value, path, next ?? (isNullable && (isRequired || original === null) ? null : undefined))
  const target = (): void => targeting.choose({ key, id, label, schema, value, path, origin })
  const description = textOf(schema.description)

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it hears the focus of the controls within
    <div
      className={`entry leaf-entry ${tone} ${isActive ? 'active' : ''}`}
      data-doubtful={form.doubts.has(origin) || undefined}
      onFocus={target}
    >
      <div className="row nowrap between">
        <label htmlFor={id} className={isItem ? 'unseen' : 'label'} title={description}>
          {label}
        </label>
        {isChanged ? (
          <Chip Icon={Pencil} tone="accent">
            Changed
          </Chip>
        ) : support ? (
          <SupportChip support={support} threshold={threshold} />
        ) : (
          !isRequired && <span className="muted small">optional</span>
        )}
      </div>
      <Control
        {...{ id, schema }}
        isRequired={isRequired && !isNullable}
        faultsId={faults.length > 0 ? `${id}-faults` : undefined}
        value={content ?? undefined}
        onChange={set}
      />
      <Faults id={`${id}-faults`} {...{ label, path, faults }} />
      {offer && (
        <div className="row tight small offer" role="status">
          {offer.text}
          {offer.readings.map((reading) => (
            <button
              key={shown(reading)}
              type="button"
              className="button small"
              onClick={() => targeting.accept(reading)}
            >
              {spokenDate(reading) ?? shown(reading)}
            </button>
          ))}
        </div>
      )}
      <div className="row tight muted small backing">
        {spokenDate(content) && <strong className="spoken">{spokenDate(content)}</strong>}
        {(!isChanged || picked) && <Quote status={picked ? 'found' : support?.status} place={place} />}
        {isActive && places.length > 1 && (
          <button type="button" className="text-button" onClick={targeting.nextPlace}>
            Place {(targeting.turn % places.length) + 1} of {places.length}
          </button>
        )}
        {isChanged && (
          <button
            type="button"
            className="text-button"
            aria-label={`Undo: ${label} was ${shown(original)}`}
            onClick={() => {
              document.getElementById(id)?.focus()
              draft.set(value, path, original)
            }}
          >
            <Undo2 /> <span className="clip">was {shown(original)}</span>
          </button>
        )}
      </div>
      {description && isActive && <p className="muted small">{description}</p>}
      {!isSame(theirs, content) && (
        <p className="small toned info">
          {verdict?.by ?? 'The other reviewer'} saved <strong>{shown(theirs)}</strong>
        </p>
      )}
    </div>
  )
}
