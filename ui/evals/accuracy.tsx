import type { ReactNode } from 'react'
import type { EvalRunView, Share } from '#api'
import { dollars, duration } from '../format'
import { own } from '../json'
import { Section } from '../parts/page'
import { IntervalBar, percent, ShareText } from './parts'

/** Each field's share of right answers, the weakest first, beside another run's. */
export function Accuracy({ run, against }: { run: EvalRunView; against: EvalRunView | undefined }): ReactNode {
  const names = [...new Set([run, against].flatMap((each) => Object.keys(each?.fields ?? {})))]
  const shareOf = (name: string): number => own(run.fields, name)?.share ?? 2
  const rows: [string, Share | undefined, Share | undefined][] = [
    ['Whole cases', run.correct, against?.correct],
    ...names
      .sort((a, b) => shareOf(a) - shareOf(b))
      .map((name): (typeof rows)[number] => [name, own(run.fields, name), own(against?.fields, name)]),
  ]
  const lowest = Math.min(...rows.flatMap(([, mine, theirs]) => [mine?.low ?? 1, theirs?.low ?? 1]))
  const from = Math.min(0.9, Math.floor(lowest * 10) / 10)
  const cell = (share: Share | undefined): ReactNode =>
    share ? <ShareText share={share} /> : <span className="muted">Not labelled</span>
  return (
    <Section title="Accuracy by field" aside={<span className="muted small">With exact 95% intervals</span>}>
      <div className="card">
        <table className="measures" aria-label="Accuracy by field">
          <thead>
            <tr>
              <th>Field</th>
              {against && (
                <th>
                  <span className="swatch other" /> Other run
                </th>
              )}
              <th>
                <span className="swatch" /> This run
              </th>
              <td className="scale wide">
                <span className="row between muted small" aria-hidden>
                  <span>{percent(from)}</span>
                  <span>{percent((1 + from) / 2)}</span>
                  <span>100%</span>
                </span>
              </td>
              {against && <th className="right wide">Points</th>}
            </tr>
          </thead>
          <tbody>
            {rows.map(([name, mine, theirs], index) => (
              <tr key={name}>
                <th scope="row">{index === 0 ? <strong>{name}</strong> : name}</th>
                {against && <td>{cell(theirs)}</td>}
                <td>{cell(mine)}</td>
                <td className="scale wide">
                  {theirs && <IntervalBar share={theirs} isOther from={from} />}
                  {mine && <IntervalBar share={mine} from={from} />}
                </td>
                {against && (
                  <td className="right wide">{mine && theirs && <Change by={mine.share - theirs.share} />}</td>
                )}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Section>
  )
}

function Change({ by }: { by: number }): ReactNode {
  const points = Number((by * 100).toFixed(1))
  if (points === 0) return <span className="muted">0</span>
  return <span className={`toned ${points > 0 ? 'good' : 'bad'}`}>{points > 0 ? `+${points}` : `−${-points}`}</span>
}

export function Variants({ run }: { run: EvalRunView }): ReactNode {
  const variants = Object.entries(run.variants)
  if (variants.length === 0) return null
  return (
    <Section title="Variants">
      <div className="card">
        <table className="measures" aria-label="Variants">
          <thead>
            <tr>
              <th>Variant</th>
              <th>Cases right</th>
              <td className="scale wide" />
              <th className="right">Cost</th>
              <th className="right wide">A case takes</th>
            </tr>
          </thead>
          <tbody>
            {[[`${run.target}, as it is`, run] as const, ...variants].map(
              ([name, { correct, costUsd, milliseconds }], index) => (
                <tr key={name}>
                  <th scope="row">{name}</th>
                  <td>
                    <ShareText share={correct} />
                  </td>
                  <td className="scale wide">
                    <IntervalBar share={correct} isOther={index > 0} />
                  </td>
                  <td className="right">{dollars(costUsd)}</td>
                  <td className="right wide muted">{duration(milliseconds)}</td>
                </tr>
              ),
            )}
          </tbody>
        </table>
      </div>
    </Section>
  )
}
