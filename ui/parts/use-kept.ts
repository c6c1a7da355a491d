import { useState } from 'react'

const PREFIX = 'slotwise.kept.'
const kept = new Map<string, string>()

function read<Value>(key: string): Value | undefined {
  const text = kept.get(key) ?? sessionStorage.getItem(PREFIX + key)
  return text ? JSON.parse(text) : undefined
}

function write(key: string, value: unknown): void {
  const text = JSON.stringify(value) ?? ''
  kept.set(key, text)
  try {
    sessionStorage.setItem(PREFIX + key, text)
  } catch {
    // It is past the browser's quota, so it lasts until a reload. An older text must not come back then.
    sessionStorage.removeItem(PREFIX + key)
  }
}

/** State that is JSON and lasts until the tab is closed, for what a person has typed. `undefined` forgets it. */
export function useKept<Value>(key: string): [Value | undefined, (value: Value | undefined) => void] {
  const [state, setState] = useState(() => ({ key, value: read<Value>(key) }))
  const current = state.key === key ? state : { key, value: read<Value>(key) }
  if (current !== state) setState(current)
  return [
    current.value,
    (value) => {
      write(key, value)
      setState({ key, value })
    },
  ]
}
