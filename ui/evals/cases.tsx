import { type ReactNode, useState } from 'react'
import { Link } from 'wouter'
import type { EvalComparison, WrongCase } from '#api'
import { number, score, sentence } from '../format'
import { useParams } from '../links'
import { Few } from '../parts/few'
import { Facts, Panel, Section } from '../parts/page'
import { Chip } from '../parts/status'
import { DocumentViewer } from '../review/document/viewer'
import { shown } from '../review/fill'
import { Quote, SupportChip } from '../review/support'

export interface ListedCase extends WrongCase {
  change?: 'Broken' | 'Mended'
}

/** What this run got wrong, what it newly broke first, and then what only the other got wrong. */
export function casesOf({ run, against, comparison }: EvalComparison): ListedCase[] {
  const [broken, mended] = [new Set(comparison?.broken), new Set(comparison?.mended)]
  const isBroken = ({ id }: WrongCase): boolean => broken.has(id)
  const cases: ListedCase[] = [
    ...run.wrong.filter(isBroken).map((each) => ({ ...each, change: 'Broken' as const })),
    ...run.wrong.filter((each) => !isBroken(each)),
    ...(against?.wrong ?? [])
      .filter(({ id }) => mended.has(id))
      .map((each) => ({ ...each, change: 'Mended' as const })),
  ]
  return [...new Map(cases.map((each) => [each.id, each])).values()]
}

export function WrongCases({ cases, isCompared }: { cases: ListedCase[]; isCompared: boolean }): ReactNode {
  const params = useParams()
  return (
    <Section
      title={isCompared ? 'Cases that either run got wrong' : 'Wrong cases'}
      aside={<span className="muted small">{number(cases.length)}</span>}
    >
      <div className="card rows">
        {cases.length === 0 && <p className="muted">Every case is right.</p>}
        <Few items={cases} limit={8}>
          {({ id, name, change, fields: [first, ...more], problem, confidence }) => (
            <Link
              key={id}
              href={params.href({ case: id })}
              aria-current={params.get('case') === id}
              className="row case"
            >
              <strong className="clip">{name}</strong>
              <span className="grow clip muted">
                {first && !problem ? (
                  <>
                    {first.field}: got <span className="plainly">{shown(first.got)}</span>, expected{' '}
                    <span className="plainly">{shown(first.expected)}</span>
                    {more.length > 0 && `, and ${more.length} more`}
                  </>
                ) : (
                  problem
                )}
              </span>
              {change && <Chip tone={change === 'Mended' ? 'good' : 'bad'}>{change}</Chip>}
              {confidence !== undefined && (
                <span className="muted small count" title="Confidence">
                  {score(confidence)}
                </span>
              )}
            </Link>
          )}
        </Few>
      </div>
    </Section>
  )
}

/** A wrong case, with its document open where the wrong value was found. */
export function CasePanel({ wrong, closeHref }: { wrong: ListedCase; closeHref: string }): ReactNode {
  const { name, change, fields, problem, document } = wrong
  const [chosen, setChosen] = useState(() => fields.find(({ evidence }) => evidence?.sources.length)?.field)
  const [place] = fields.find(({ field }) => field === chosen)?.evidence?.sources ?? []
  return (
    <Panel kind="Wrong case" title={name} closeHref={closeHref}>
      {change === 'Mended' && <p className="notice good">This run has it right. Below is what the other run gave.</p>}
      {problem && <p className="notice bad">{problem}</p>}
      <div className="framed">
        <DocumentViewer
          documents={[place?.document ?? document]}
          lit={place && chosen ? { key: chosen, tone: 'bad', place } : undefined}
        />
      </div>
      {fields.map(({ field, expected, got, evidence, step, cause }) => {
        const [source] = evidence?.sources ?? []
        return (
          <div key={field} className="card padded stack tight">
            <div className="row between">
              <h3>{field}</h3>
              {evidence && <SupportChip support={evidence} />}
            </div>
            <Facts
              facts={{
                Expected: <span className="toned good">{shown(expected)}</span>,
                Got: <span className="toned bad">{shown(got)}</span>,
                Evidence: evidence && <Quote status={evidence.status} place={source} />,
                Cause: cause ? sentence(cause) : step && `It came from ${step}.`,
              }}
            />
            {source && field !== chosen && (
              <button type="button" className="button small add" onClick={() => setChosen(field)}>
                Show {field} in the document
              </button>
            )}
          </div>
        )
      })}
    </Panel>
  )
}
