import { UserRound } from 'lucide-react'
import { type ReactNode, useSyncExternalStore } from 'react'

const NAME_KEY = 'slotwise.name'
export const NAME_ID = 'reviewer'
const listeners = new Set<() => void>()
let name = localStorage.getItem(NAME_KEY) ?? ''

/** Tells this tab from others, those of the same person too. It outlasts a reload. */
export const TAB = sessionStorage.getItem('slotwise.tab') ?? crypto.getRandomValues(new Uint32Array(2)).join('-')
sessionStorage.setItem('slotwise.tab', TAB)

export const reviewer = (): string | undefined => name.trim() || undefined

function subscribe(listener: () => void): () => void {
  listeners.add(listener)
  return () => listeners.delete(listener)
}

export function ReviewerName({ isMissed }: { isMissed?: boolean }): ReactNode {
  const value = useSyncExternalStore(subscribe, () => name)
  return (
    <label className="reviewer">
      <UserRound />
      <input
        id={NAME_ID}
        aria-label="Your name"
        aria-invalid={isMissed && !reviewer()}
        placeholder="Your name"
        autoComplete="name"
        maxLength={200}
        value={value}
        onChange={({ target }) => {
          name = target.value
          localStorage.setItem(NAME_KEY, name)
          for (const listener of listeners) listener()
        }}
      />
    </label>
  )
}
