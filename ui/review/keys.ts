import { type KeyboardEvent as ReactKeyboardEvent, useEffect, useRef } from 'react'

export const COMMAND = /Mac|iPhone|iPad/.test(navigator.userAgent) ? '⌘' : 'Ctrl'
const CONTROLS = '.entry :is(input, textarea, select)'

type Shortcut = 'approve' | 'reject' | 'pick' | 'next' | 'previous'

/** By the key's place, since Alt changes its letter on a Mac. AltGr, which also counts as Ctrl, is left alone. */
function shortcutOf({ key, code, altKey, ctrlKey, metaKey, shiftKey }: KeyboardEvent): Shortcut | undefined {
  if (shiftKey) return undefined
  if (ctrlKey || metaKey) return key === 'Enter' && !altKey ? 'approve' : undefined
  const withAlt: Record<string, Shortcut> = { KeyR: 'reject', KeyP: 'pick', ArrowDown: 'next', ArrowUp: 'previous' }
  return altKey ? withAlt[code] : undefined
}

export function useShortcuts(actions: Partial<Record<Shortcut, () => void>>): void {
  const latest = useRef(actions)
  useEffect(() => {
    latest.current = actions
  })
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => {
      const shortcut = shortcutOf(event)
      const act = shortcut && latest.current[shortcut]
      if (!act || document.querySelector('dialog[open]')) return
      event.preventDefault()
      // A key that is held down must not answer items that nobody has seen.
      if (!event.repeat) act()
    }
    document.addEventListener('keydown', listener)
    return () => document.removeEventListener('keydown', listener)
  }, [])
}

/** With its text selected, so that typing replaces it. */
export function enter(control: Element | null | undefined): void {
  if (control instanceof HTMLElement) control.focus()
  const isText = control instanceof HTMLInputElement || control instanceof HTMLTextAreaElement
  if (isText && !control.value.includes('\n')) control.select()
}

export function enterFirst(within: Element | null): void {
  const find = (selector: string): Element | null | undefined => within?.querySelector(selector)
  enter(find(`[data-doubtful]${CONTROLS}`) ?? find(CONTROLS) ?? find('.pane-body'))
}

/** Enter goes to the next field, and after the last to the button. In text of several lines it starts a line. */
export function onEnter(event: ReactKeyboardEvent<HTMLElement>): void {
  const { key, target, currentTarget, shiftKey, ctrlKey, metaKey, nativeEvent } = event
  if (key !== 'Enter' || shiftKey || ctrlKey || metaKey || nativeEvent.isComposing) return
  // Enter that is held down runs through the fields, and must not press the button after them.
  if (target instanceof HTMLElement && event.repeat && target.matches('button')) event.preventDefault()
  if (target instanceof HTMLTextAreaElement && (target.value.includes('\n') || target.matches('.mono'))) return
  const controls = [...currentTarget.querySelectorAll(CONTROLS)]
  const at = target instanceof Element ? controls.indexOf(target) : -1
  if (at < 0) return
  event.preventDefault()
  enter(controls[at + 1] ?? currentTarget.querySelector('.verdicts .primary'))
}
