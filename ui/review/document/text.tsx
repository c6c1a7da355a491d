import { Fragment, type ReactNode, useMemo, useState } from 'react'
import { number } from '../../format'
import type { Mark } from './viewer'
import { type Row, type Word, type Wording, wordsAt } from './words'

const DRAWN_ROWS = 200

const indentOf = ({ gap }: Word): string => (gap.includes('\n') ? gap.slice(gap.lastIndexOf('\n') + 1) : '')

interface Props {
  wording: Wording
  chosen: ReadonlySet<number>
  lit: Mark | undefined
}

/** A page that has no picture: a sheet as its grid, and anything else as its text. */
export function PageText({ wording, chosen, lit }: Props): ReactNode {
  const { rows } = wording
  const place = lit?.place
  const litWords = useMemo(() => new Set(place ? wordsAt(wording, place) : []), [wording, place])
  const [moved, setMoved] = useState<{ from: Set<Word>; start: number }>()
  const [cursor] = chosen
  const isShown = (word: Word): boolean => (cursor === undefined ? litWords.has(word) : word.index === cursor)
  const focus = rows.findIndex(({ cells }) => cells.some(({ words }) => words.some(isShown)))
  const own = Math.max(0, Math.floor(focus / DRAWN_ROWS) * DRAWN_ROWS)
  const start = moved?.from === litWords && cursor === undefined ? moved.start : own
  const end = Math.min(rows.length, start + DRAWN_ROWS)

  const draw = (words: Word[]): ReactNode =>
    words.map((word, at) => {
      const isLit = litWords.has(word)
      const className = `word ${chosen.has(word.index) ? 'chosen' : ''} ${isLit ? `lit ${lit?.tone}` : ''}`
      return (
        <Fragment key={word.index}>
          {at > 0 ? word.gap : indentOf(word)}
          <span className={className} data-word={word.index}>
            {word.text}
          </span>
        </Fragment>
      )
    })
  const mover = (to: number, label: string): ReactNode => (
    <button type="button" className="button small" onClick={() => setMoved({ from: litWords, start: to })}>
      {label}
    </button>
  )
  return (
    <div className="leaf prose">
      {start > 0 && mover(start - DRAWN_ROWS, `Earlier lines (${number(start)})`)}
      {[...Map.groupBy(rows.slice(start, end), ({ block }) => block)].map(([block, own]) =>
        own[0]?.kind === 'table' ? (
          <Grid key={block} rows={own} draw={draw} />
        ) : (
          <div key={block} className={`as-${own[0]?.kind}`}>
            {own.map(({ cells: [line] }) => (
              <p key={line?.words[0]?.index}>{draw(line?.words ?? [])}</p>
            ))}
          </div>
        ),
      )}
      {end < rows.length && mover(end, `Later lines (${number(rows.length - end)})`)}
      {rows.length === 0 && <p className="muted">This page has no text.</p>}
    </div>
  )
}

function Grid({ rows, draw }: { rows: Row[]; draw(words: Word[]): ReactNode }): ReactNode {
  const letters = (rows[0]?.cells ?? []).map((_, column) =>
    rows.find(({ cells }) => cells[column]?.name)?.cells[column]?.name?.replace(/\d+/, ''),
  )
  const isSheet = letters.some(Boolean)
  return (
    <table>
      {isSheet && (
        <thead>
          <tr>
            <td />
            {[...letters.entries()].map(([column, letter]) =>
              letter ? <th key={column}>{letter}</th> : <td key={column} />,
            )}
          </tr>
        </thead>
      )}
      <tbody>
        {[...rows.entries()].map(([at, { cells }]) => {
          const line = cells.find(({ name }) => name)?.name?.replace(/\D+/, '')
          return (
            <tr key={at}>
              {isSheet && (line ? <th scope="row">{line}</th> : <td />)}
              {[...cells.entries()].map(([column, { words }]) => (
                <td key={column}>{draw(words)}</td>
              ))}
            </tr>
          )
        })}
      </tbody>
    </table>
  )
}
