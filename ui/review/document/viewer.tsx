import { useQuery } from '@tanstack/react-query'
import { ChevronLeft, ChevronRight, FileText, ZoomIn, ZoomOut } from 'lucide-react'
import { type ReactNode, type Ref, useEffect, useMemo, useRef, useState } from 'react'
import type { Box, DocumentLink, PageOutline, Place } from '#api'
import { Loaded } from '../../parts/states'
import type { Tone } from '../../parts/status'
import { PagePicture } from './picture'
import { outlineQuery, pageQuery } from './queries'
import { PageText } from './text'
import { usePicker } from './use-picker'
import { boxAround, pageIndexOf, textOfWords, type Word, wordingOf, wordsAt } from './words'

const ZOOMS = [1, 1.5, 2, 3]

export interface Mark {
  key: string
  tone: Tone
  place: Place
}

interface Props {
  /** It opens at the first, unless `lit` stands in another. */
  documents: readonly DocumentLink[]
  lit?: Mark
  marks?: readonly Mark[]
  /** With it, words can be chosen. */
  onPick?(place: Place): void
  onLeave?(): void
  /** What choosing words would do. */
  hint?: ReactNode
  stage?: Ref<HTMLDivElement>
}

interface Opened {
  document: DocumentLink
  index?: number
}

/** A document, open at the place that is lit. The reader may turn its pages until another is lit. */
export function DocumentViewer({ documents, lit, marks = [], onPick, onLeave, hint, stage }: Props): ReactNode {
  const litKey = lit?.place.document && JSON.stringify([lit.key, lit.place])
  const [turned, setTurned] = useState<Opened & { litKey?: string }>()
  const last = useRef<Opened>(undefined)
  const [zoom, setZoom] = useState(0)
  // A field that stands nowhere leaves the page as it is.
  const own = turned && turned.litKey === litKey ? turned : litKey ? undefined : last.current
  const document = own?.document ?? lit?.place.document ?? documents[0] ?? { name: '', query: '' }
  const outline = useQuery(outlineQuery(document))
  const pages = outline.data?.pages ?? []
  const index = own?.index ?? Math.max(0, lit?.place.document ? pageIndexOf(lit.place, pages) : 0)
  const page = pages[index]
  useEffect(() => {
    if (page) last.current = { document, index }
  })
  const open = (opened: Opened): void => setTurned({ ...opened, litKey })

  const content = useQuery({ ...pageQuery(document, index), enabled: page !== undefined })
  const wording = useMemo(() => content.data && wordingOf(content.data), [content.data])
  const isHere = ({ place }: Mark): boolean =>
    place.document?.query === document.query && pageIndexOf(place, pages) === index
  const litHere = lit && isHere(lit) ? lit : undefined
  const { chosen, handlers } = usePicker({
    wording,
    home() {
      const { box } = litHere?.place ?? {}
      if (!wording || !litHere) return 0
      return (
        (box && page?.hasPicture
          ? wording.words.find((word) => isWithin(word.box, box))
          : wordsAt(wording, litHere.place)[0]
        )?.index ?? 0
      )
    },
    onPick: onPick && page && ((words) => onPick(placeOf(words, document, page))),
    onLeave,
  })

  const frame = useRef<HTMLElement>(null)
  const sight = [litKey, chosen[0]?.index, chosen.at(-1)?.index, zoom, index, wording !== undefined].join()
  useEffect(() => void (sight && reveal(frame.current)), [sight])

  const others = documents.some(({ query }) => query === document.query) ? documents : [document, ...documents]
  const indexes = new Set(chosen.map((word) => word.index))
  const role = onPick ? 'application' : 'group'
  return (
    <section className="viewer" aria-label="Document" ref={frame}>
      <div className="viewer-bar">
        <FileText className="muted" />
        {others.length > 1 ? (
          <select
            className="fitted"
            aria-label="Document to show"
            value={document.query}
            onChange={({ target }) => open({ document: others[target.selectedIndex] ?? document, index: 0 })}
          >
            {others.map(({ name, query }) => (
              <option key={query} value={query}>
                {name}
              </option>
            ))}
          </select>
        ) : (
          <strong className="clip">{outline.data?.name ?? document.name}</strong>
        )}
        <span className="muted small clip grow">{[page?.part, page?.sheet].filter(Boolean).join(' · ')}</span>
        {pages.length > 1 && (
          <>
            <Tool label="Previous page" isOff={index === 0} onClick={() => open({ document, index: index - 1 })}>
              <ChevronLeft />
            </Tool>
            <span className="muted small count">
              {index + 1} / {pages.length}
            </span>
            <Tool
              label="Next page"
              isOff={index === pages.length - 1}
              onClick={() => open({ document, index: index + 1 })}
            >
              <ChevronRight />
            </Tool>
          </>
        )}
        {page?.hasPicture && (
          <>
            <Tool label="Zoom out" isOff={zoom === 0} onClick={() => setZoom(zoom - 1)}>
              <ZoomOut />
            </Tool>
            <Tool label="Zoom in" isOff={zoom === ZOOMS.length - 1} onClick={() => setZoom(zoom + 1)}>
              <ZoomIn />
            </Tool>
          </>
        )}
      </div>
      <div
        className={`stage ${onPick ? 'picking' : ''}`}
        {...{ role, 'aria-label': 'Page', tabIndex: 0 }}
        ref={stage}
        {...handlers}
        onKeyDownCapture={(event) => {
          const to = index + (event.key === 'PageDown' ? 1 : event.key === 'PageUp' ? -1 : 0)
          if (to === index || !pages[to]) return
          event.preventDefault()
          open({ document, index: to })
        }}
      >
        <Loaded query={outline}>
          {() =>
            page?.hasPicture ? (
              <div className="zoom" style={{ width: `${(ZOOMS[zoom] ?? 1) * 100}%` }}>
                <PagePicture
                  key={`${document.query} ${index}`}
                  {...{ document, index, page }}
                  words={onPick ? (wording?.words ?? []) : []}
                  chosen={indexes}
                  marks={marks.filter(isHere)}
                  lit={litHere}
                />
              </div>
            ) : (
              <Loaded query={content}>
                {() => wording && <PageText wording={wording} chosen={indexes} lit={litHere} />}
              </Loaded>
            )
          }
        </Loaded>
      </div>
      {hint && (
        <p className="viewer-hint muted small" role="status">
          {chosen.length > 0 ? (
            <>
              <q className="clip">{textOfWords(chosen)}</q> <kbd>←↑↓→</kbd> move <kbd>Shift</kbd> more <kbd>Enter</kbd>{' '}
              fill <kbd>Esc</kbd> back
            </>
          ) : (
            hint
          )}
        </p>
      )}
    </section>
  )
}

function Tool({
  label,
  isOff,
  onClick,
  children,
}: {
  label: string
  isOff: boolean
  onClick(): void
  children: ReactNode
}): ReactNode {
  return (
    <button
      type="button"
      className="button quiet icon"
      aria-label={label}
      title={label}
      aria-disabled={isOff}
      onClick={isOff ? undefined : onClick}
    >
      {children}
    </button>
  )
}

function isWithin(word: Box | undefined, [left, top, right, bottom]: Box): boolean {
  const [x, y] = word ? [(word[0] + word[2]) / 2, (word[1] + word[3]) / 2] : [-1, -1]
  return x >= left && x <= right && y >= top && y <= bottom
}

function placeOf(
  words: readonly Word[],
  document: DocumentLink,
  { part, sheet, number, hasPicture }: PageOutline,
): Place {
  const [first, last] = [words[0], words.at(-1)]
  return {
    document,
    file: part === undefined ? document.name : `${document.name}/${part}`,
    quote: textOfWords(words),
    page: first?.box || (number > 1 && sheet === undefined) ? number : undefined,
    box: hasPicture ? boxAround(words) : undefined,
    cell: first?.cell && (sheet === undefined ? first.cell : `${sheet}!${first.cell}`),
    range:
      first?.offset === undefined || last?.offset === undefined
        ? undefined
        : [first.offset, last.offset + last.text.length],
  }
}

/** Scrolls the page alone, since `scrollIntoView` would also move the form on a phone. */
function reveal(frame: Element | null): void {
  const stage = frame?.querySelector('.stage')
  const target = stage?.querySelector('.chosen') ?? stage?.querySelector('.lit')
  if (!stage || !target) return
  const [outer, inner] = [stage.getBoundingClientRect(), target.getBoundingClientRect()]
  const margin = 36
  if (inner.top < outer.top + margin || inner.bottom > outer.bottom - margin)
    stage.scrollTop += (inner.top + inner.bottom - outer.top - outer.bottom) / 2
  if (inner.left < outer.left || inner.right > outer.right)
    stage.scrollLeft += (inner.left + inner.right - outer.left - outer.right) / 2
}
