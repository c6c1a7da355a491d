// Choosing words on a page, with a pointer or with the keyboard.
import { type HTMLAttributes, type KeyboardEvent, type PointerEvent, useRef, useState } from 'react'
import { type Range, type Word, type Wording, wordsIn } from './words'

/** Letters that are typed within this time spell one word. */
const SPELLING_MS = 900

interface Options {
  wording: Wording | undefined
  /** Where the keyboard starts. */
  home(): number
  onPick?(words: Word[]): void
  onLeave?(): void
}

function indexAt(target: EventTarget): number | undefined {
  const index = target instanceof HTMLElement ? target.dataset.word : undefined
  return index === undefined ? undefined : Number(index)
}

/** The nearest word on the next line above or below, as they are drawn. */
function neighbourOf(within: Element, index: number, direction: 1 | -1): number {
  const from = within.querySelector(`[data-word="${index}"]`)?.getBoundingClientRect()
  let best = { index, distance: Number.POSITIVE_INFINITY }
  for (const element of from ? within.querySelectorAll('[data-word]') : []) {
    if (!from) break
    const to = element.getBoundingClientRect()
    const down = ((to.top + to.bottom - from.top - from.bottom) / 2) * direction
    const aside = Math.max(0, to.left - from.right, from.left - to.right)
    const distance = down + aside / 4 + Math.abs(to.left - from.left) / 100
    if (down > from.height / 2 && distance < best.distance) best = { index: indexAt(element) ?? index, distance }
  }
  return best.index
}

export function usePicker({ wording, home, onPick, onLeave }: Options): {
  chosen: Word[]
  handlers: HTMLAttributes<HTMLElement>
} {
  const [state, setState] = useState<{ wording: Wording; range: Range }>()
  const spelling = useRef({ text: '', at: 0 })
  const pointer = useRef({ isDown: false, anchor: -1 })
  if (!wording || !onPick) return { chosen: [], handlers: {} }

  const range = state?.wording === wording ? state.range : undefined
  const choose = (next: Range | undefined): void => setState(next && { wording, range: next })
  const pick = (picked: Range): void => {
    choose(undefined)
    onPick(wordsIn(wording, picked))
  }
  const spell = (letter: string, from: number): number => {
    const isGoingOn = Date.now() - spelling.current.at < SPELLING_MS
    const text = (isGoingOn ? spelling.current.text : '') + letter.toLowerCase()
    spelling.current = { text, at: Date.now() }
    const matches = wording.words.filter((word) =>
      word.text
        .toLowerCase()
        .replace(/^[^\p{L}\p{N}]+(?=.)/u, '')
        .startsWith(text),
    )
    return (matches.find(({ index }) => index >= from + (isGoingOn ? 0 : 1)) ?? matches[0])?.index ?? from
  }

  const onKeyDown = (event: KeyboardEvent<HTMLElement>): void => {
    const { key, shiftKey, currentTarget } = event
    if (event.altKey || event.ctrlKey || event.metaKey || event.target !== currentTarget) return
    const [anchor, focus] = range ?? [home(), home()]
    const moves: Record<string, () => number> = {
      ArrowLeft: () => Math.max(0, focus - 1),
      ArrowRight: () => Math.min(wording.words.length - 1, focus + 1),
      ArrowUp: () => neighbourOf(currentTarget, focus, -1),
      ArrowDown: () => neighbourOf(currentTarget, focus, 1),
    }
    const moved = moves[key]?.()
    if (key === 'Escape') onLeave?.()
    else if (wording.words.length === 0) return
    else if (moved !== undefined) choose([shiftKey ? anchor : moved, moved])
    else if (key === 'Enter') pick([anchor, focus])
    else if (/^\S$/u.test(key)) {
      const found = spell(key, focus)
      choose([found, found])
    } else return
    event.preventDefault()
  }
  const onPointerDown = ({ target, button, shiftKey }: PointerEvent): void => {
    const index = indexAt(target)
    if (index === undefined || button !== 0) return
    const anchor = shiftKey && pointer.current.anchor >= 0 ? pointer.current.anchor : index
    pointer.current = { isDown: true, anchor }
    choose([anchor, index])
  }
  const drop = (): void => {
    if (pointer.current.isDown) choose(undefined)
    pointer.current.isDown = false
  }
  return {
    chosen: range ? wordsIn(wording, range) : [],
    handlers: {
      onKeyDown,
      onPointerDown,
      onPointerCancel: drop,
      onPointerLeave: drop,
      // The field that is to be filled keeps the focus.
      onMouseDown: (event) => event.target !== event.currentTarget && event.preventDefault(),
      onPointerOver({ target }) {
        const index = indexAt(target)
        if (pointer.current.isDown && index !== undefined) choose([pointer.current.anchor, index])
      },
      onPointerUp() {
        if (pointer.current.isDown && range) pick(range)
        pointer.current.isDown = false
      },
      onFocus: ({ target, currentTarget }) =>
        target === currentTarget && wording.words.length > 0 && choose([home(), home()]),
      onBlur: () => choose(undefined),
    },
  }
}
