import type { ReactNode } from 'react'

export interface Series {
  name: string
  isOther?: boolean
  points: { x: number; y: number; isMarked?: boolean }[]
}

interface Axis {
  title: string
  format(value: number): string
  max?: number
}

const TICKS = [0, 0.25, 0.5, 0.75, 1]
const DOTTED = 12

/** The least of 1, 2, 4, 6 and 8 times a power of ten that holds the value, so that its quarters are round too. */
function roundUp(value: number): number {
  const unit = 10 ** Math.floor(Math.log10(value || 0.01))
  return unit * ([1, 2, 4, 6, 8].find((times) => unit * times >= value - 1e-12) ?? 10)
}

/** Lines on two axes that start at 0. The labels are HTML, so they keep their size at any width. */
export function Chart({ series, x, y }: { series: Series[]; x: Axis; y: Axis }): ReactNode {
  const all = series.flatMap(({ points }) => points)
  const maxX = x.max ?? roundUp(Math.max(0, ...all.map((point) => point.x)))
  const maxY = y.max ?? roundUp(Math.max(0, ...all.map((point) => point.y)))
  const told = series.map(({ name, points }) => {
    const some = points.filter((_, index) => (points.length - 1 - index) % Math.ceil(points.length / 6) === 0)
    return `${name}: ${some.map((point) => `${y.format(point.y)} at ${x.format(point.x)}`).join(', ')}`
  })
  return (
    <figure className="chart">
      <figcaption className="muted small">{y.title}</figcaption>
      <div className="axes" role="img" aria-label={`${y.title} against ${x.title.toLowerCase()}. ${told.join('. ')}`}>
        {TICKS.map((share) => (
          <span key={share} className="level" style={{ bottom: `${share * 100}%` }}>
            <span>{y.format(share * maxY)}</span>
          </span>
        ))}
        {TICKS.map((share) => (
          <span key={share} className="tick" style={{ left: `${share * 100}%` }}>
            {x.format(share * maxX)}
          </span>
        ))}
        <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden>
          {series.toReversed().map(({ name, isOther, points }) => (
            <polyline
              key={name}
              className={isOther ? 'other' : ''}
              points={points.map((point) => `${(point.x / maxX) * 100},${100 - (point.y / maxY) * 100}`).join(' ')}
            />
          ))}
        </svg>
        {series
          .toReversed()
          .flatMap(({ name, isOther, points }) =>
            (points.length > DOTTED ? [] : points).map((point) => (
              <span
                key={`${name} ${point.x}`}
                className={`dot ${isOther ? 'other' : ''} ${point.isMarked ? 'marked' : ''}`}
                title={`${y.format(point.y)} at ${x.format(point.x)}`}
                style={{ left: `${(point.x / maxX) * 100}%`, top: `${100 - (point.y / maxY) * 100}%` }}
              />
            )),
          )}
      </div>
      <p className="muted small under">{x.title}</p>
    </figure>
  )
}
