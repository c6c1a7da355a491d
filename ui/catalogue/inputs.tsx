import { Search } from 'lucide-react'
import { type ReactNode, useEffect, useState } from 'react'
import { useLocation } from 'wouter'
import type { TypeListing } from '#api'
import { type Fetched, UNTIL_EDITED, useGet } from '../api/queries'
import { useParams } from '../links'

const TYPING_MS = 200

export const useTypes = (): Fetched<TypeListing[]> => useGet('/ui/types', UNTIL_EDITED)

/** What is typed becomes the URL's `q`, once the typing pauses. */
export function SearchBox({ label, placeholder }: { label: string; placeholder: string }): ReactNode {
  const [, navigate] = useLocation()
  const params = useParams()
  const [typed, setTyped] = useState<string>()
  const href = typed === undefined ? undefined : params.href({ q: typed })
  useEffect(() => {
    if (href === undefined) return
    const timer = setTimeout(() => {
      navigate(href, { replace: true })
      setTyped(undefined)
    }, TYPING_MS)
    return () => clearTimeout(timer)
  }, [href, navigate])
  return (
    <div className="search grow">
      <Search />
      <input
        type="search"
        aria-label={label}
        placeholder={placeholder}
        value={typed ?? params.get('q') ?? ''}
        onChange={({ target }) => setTyped(target.value)}
      />
    </div>
  )
}

interface TypeSelectProps {
  label: string
  /** The text for no choice. */
  blank: string
  value: string | undefined
  onChange(id: string): void
}

export function TypeSelect({ label, blank, value = '', onChange }: TypeSelectProps): ReactNode {
  const ids = Map.groupBy(useTypes().data ?? [], ({ isBuiltIn }) => isBuiltIn)
  const [mine = [], builtIn = []] = [false, true].map((key) => ids.get(key)?.map(({ id }) => id) ?? [])
  const lists = (types: string[]): string[] => types.map((id) => `${id}[]`)
  const known = {
    'This project': mine,
    'Lists of them': lists(mine),
    'Built in': builtIn,
    'Lists of built-in types': lists(builtIn),
  }
  // A link may name any type, such as a list of lists.
  const isOther = value !== '' && !Object.values(known).flat().includes(value)
  const groups = Object.entries(known).filter(([, types]) => types.length > 0)
  return (
    <select className="fitted" aria-label={label} value={value} onChange={({ target }) => onChange(target.value)}>
      <option value="">{blank}</option>
      {isOther && <option>{value}</option>}
      {groups.map(([group, types]) => (
        <optgroup key={group} label={group}>
          {types.map((id) => (
            <option key={id}>{id}</option>
          ))}
        </optgroup>
      ))}
    </select>
  )
}
