// What is wrong with a value, found all at once and told at each field.
import { CircleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Json, SchemaViolation, ValueCheck } from '#api'
import { post } from '../api/client'
import { sentence } from '../format'
import { pointerTo, segmentsOf } from '../json'
import { unreadIn } from './typed'

export interface Fault {
  /** A JSON Pointer into the value. */
  path: string
  /** A whole sentence, or with `isClause`, what follows the field's name. */
  text: string
  isClause?: boolean
}

export const isUnder = (path: string, parent: string): boolean => `${path}/`.startsWith(`${parent}/`)

/** The server judges, so that a type's own code has its say too. */
export async function faultsOf(check: ValueCheck): Promise<Fault[]> {
  const unread = unreadUnder(check.value, '')
  const violations = await post<SchemaViolation[]>('/ui/checks', check)
  const others = violations.filter(({ path }) => !unread.some((fault) => isUnder(path, fault.path)))
  return [...unread, ...others.map(faultOf)]
}

function unreadUnder(value: Json | undefined, path: string): Fault[] {
  const unread = unreadIn(value)
  if (unread) return [{ path, text: unread.why }]
  if (typeof value !== 'object' || value === null) return []
  return Object.entries(value).flatMap(([key, member]) => unreadUnder(member, pointerTo(path, key)))
}

function faultOf({ path, keyword, message }: SchemaViolation): Fault {
  // An item that was added and left blank is null.
  const isBlank = keyword === 'required' || /, not null$|^must (not be empty|have at least 1 character)$/.test(message)
  if (isBlank) return { path, text: 'needs a value', isClause: true }
  const text = message.replace('an integer', 'a whole number').replace('the format', 'the form of')
  return { path, text, isClause: /^(must|is|has) /.test(text) }
}

interface Props {
  id?: string
  /** The name and the place of the field that they are shown at. */
  label: string
  path?: string
  faults: readonly Fault[]
}

export function Faults({ id, label, path = '', faults }: Props): ReactNode {
  if (faults.length === 0) return null
  const sentences = faults.map((fault) => {
    const inner = segmentsOf(fault.path.slice(path.length)).map((key) => (/^\d+$/.test(key) ? Number(key) + 1 : key))
    const name = inner.join(' › ')
    if (fault.isClause) return `${name || label} ${fault.text.replace(/\.$/, '')}.`
    return name ? `${name}: ${sentence(fault.text)}` : sentence(fault.text)
  })
  return (
    <div id={id} className="faults toned bad small">
      {[...new Set(sentences)].map((text) => (
        <p key={text} className="row nowrap top tight">
          <CircleAlert /> {text}
        </p>
      ))}
    </div>
  )
}

/** Takes the keyboard to the first field that has a fault. */
export function focusFirstFault(within: Element | null): void {
  const field = within?.querySelector('.faults')?.parentElement
  const find = (selector: string): HTMLElement | null | undefined => field?.querySelector<HTMLElement>(selector)
  const control = find('[aria-invalid=true]') ?? find('input, select, textarea, button')
  control?.focus()
}
