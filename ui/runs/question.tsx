import { ArrowRight, UserCheck } from 'lucide-react'
import type { ReactNode } from 'react'
import { Link } from 'wouter'
import type { RunView } from '#api'
import { sentence } from '../format'
import { own } from '../json'
import { links } from '../links'
import { Few } from '../parts/few'
import { Values } from './value'

/** What a run asks. It is answered at the review desk. */
export function Questions({ run }: { run: RunView }): ReactNode {
  if (run.status !== 'waiting' && run.status !== 'running') return null
  return (
    <Few items={run.waiting} limit={3}>
      {(question) => <Question key={question.step} run={run} question={question} />}
    </Few>
  )
}

function Question({ run, question }: { run: RunView; question: RunView['waiting'][number] }): ReactNode {
  const { runId } = run
  const { step, about, reason, file } = question
  const values = Object.entries(question.values).flatMap(([name, ref]) => {
    const record = own(run.provenance, ref)
    return record ? [{ name, record }] : []
  })
  return (
    <section className="card padded stack question" aria-label={`The ${about} of ${step}`}>
      <div className="row top">
        <span className="glyph warn">
          <UserCheck />
        </span>
        <div className="grow wording">
          <h2>{about === 'review' ? `The result of ${step} needs your review` : `${step} needs your approval`}</h2>
          <p className="muted">{reason ? sentence(reason) : 'It will run with these inputs.'}</p>
          {file && <p className="muted">From {file}</p>}
          {Object.entries(question.fields ?? {}).map(([name, field]) => (
            <p key={name} className="muted">
              <code>{name}</code> gets only the field <code>{field}</code>.
            </p>
          ))}
        </div>
        <Link href={links.review({ runId, step }, { run: runId })} className="button primary">
          Answer <ArrowRight />
        </Link>
      </div>
      <Values run={run} values={values} isOpen />
    </section>
  )
}
