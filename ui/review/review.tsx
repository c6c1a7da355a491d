import { ArrowRight, Check, X } from 'lucide-react'
import { type ReactNode, useEffect, useLayoutEffect, useMemo, useRef, useState } from 'react'
import { Link } from 'wouter'
import type { QueueFilter, ReviewItem, Standing } from '#api'
import { count, sentence } from '../format'
import { Refusal } from '../parts/states'
import { useOnce } from '../parts/use-once'
import { focusFirstFault } from '../start/faults'
import { DocumentViewer, type Mark } from './document/viewer'
import { isDoubtful, toneOfSupport } from './doubts'
import { useDraft } from './draft'
import { COMMAND, enterFirst, onEnter, useShortcuts } from './keys'
import { Company, LeftOut } from './notices'
import { RejectDialog } from './reject-dialog'
import { reviewer } from './reviewer'
import { useAnswer } from './use-answer'
import { useTargeting } from './use-targeting'
import { ValueForm } from './value-form'

const MOST_MARKS = 500

interface Props {
  item: ReviewItem
  filter: QueueFilter
  /** Unset until the server has said. */
  standing: Standing | undefined
  nextHref: string
  onAnswered(standing: Standing, approved: boolean): void
  onRefused(): void
  onNameless(): void
}

/** One item: its document beside its form. */
export function Review({
  item,
  filter,
  standing: told,
  nextHref,
  onAnswered,
  onRefused,
  onNameless,
}: Props): ReactNode {
  const { runId, about, threshold, values, documents } = item
  const draft = useDraft(item)
  const targeting = useTargeting(draft, threshold)
  const { send, isPending, error, refused, faultsIn } = useAnswer(item, draft, filter, { onAnswered, onRefused })
  const [isAsking, setAsking] = useState(false)
  const { isResting, once } = useOnce()
  const [pane, stage, approve] = [
    useRef<HTMLElement>(null),
    useRef<HTMLDivElement>(null),
    useRef<HTMLButtonElement>(null),
  ]
  // While an answer is on its way, the server may already tell of it.
  const standing = isPending ? undefined : told
  const isOver = standing !== undefined && standing.version === undefined

  const hasLeftOut = item.leftOut.length > 0
  useLayoutEffect(() => {
    enterFirst(pane.current)
    // What was left out must be seen, even where that puts the first field below the fold.
    if (hasLeftOut) pane.current?.querySelector('.pane-body')?.scrollTo(0, 0)
  }, [pane, hasLeftOut])
  useEffect(() => refused && focusFirstFault(pane.current), [refused, pane])
  const asReviewer = (act: () => void) => () => (reviewer() ? act() : onNameless())
  const reject = asReviewer(() => setAsking(true))
  useShortcuts({
    approve: () => approve.current?.click(),
    reject: isOver || isPending ? undefined : reject,
    pick: () => stage.current?.focus(),
  })

  const marks = useMemo(
    () =>
      values
        .flatMap(({ name, evidence }) =>
          Object.entries(evidence).flatMap(([pointer, support]): Mark[] =>
            support.sources
              .slice(0, 1)
              .map((place) => ({ key: name + pointer, tone: toneOfSupport(support, threshold), place })),
          ),
        )
        .slice(0, MOST_MARKS),
    [values, threshold],
  )
  const doubts = values
    .flatMap(({ evidence }) => Object.values(evidence))
    .filter((each) => isDoubtful(each, threshold)).length

  return (
    <>
      {documents.length > 0 && (
        <DocumentViewer
          {...{ documents, marks, stage }}
          lit={targeting.lit}
          onPick={targeting.pick}
          onLeave={targeting.refocus}
          hint={
            targeting.target ? (
              <>
                <span className="clip">
                  Click or drag over words to fill <strong>{targeting.target.label}</strong>
                </span>
                <span className="keyed">
                  or press <kbd>Alt P</kbd>
                </span>
              </>
            ) : (
              'Choose a field to see where it stands'
            )
          }
        />
      )}
      <section className="pane" aria-label={`The ${about} of ${item.step}`} ref={pane} onKeyDown={onEnter}>
        <Company standing={standing} hasWork={draft.hasWork} />
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
        <div className="pane-body" tabIndex={0}>
          <div>
            <h2>
              {about === 'approval'
                ? `${item.step} runs once you approve`
                : doubts > 0
                  ? `${count(doubts, 'field needs', 'fields need')} a look`
                  : 'Check this result'}
            </h2>
            <p className="muted small">{reasonOf(item)}</p>
          </div>
          <LeftOut leftOut={item.leftOut} />
          {values.map((value) => (
            <ValueForm
              key={value.name}
              {...{ runId, value, draft, threshold, targeting }}
              hasHeading={values.length > 1 || about === 'approval'}
              faults={faultsIn(value)}
              verdict={standing?.verdict}
            />
          ))}
        </div>
        <div className="pane-foot">
          {!isOver && <Refusal error={error} />}
          <input
            aria-label="Note"
            placeholder="A note for the record"
            value={draft.note}
            onChange={({ target }) => draft.setNote(target.value)}
          />
          <div className="row nowrap verdicts">
            {isOver ? (
              <Link href={nextHref} className="button primary grow">
                Go on <ArrowRight /> <kbd aria-hidden>Alt ↓</kbd>
              </Link>
            ) : (
              <>
                <button
                  type="button"
                  className="button danger"
                  disabled={isPending}
                  aria-keyshortcuts="Alt+R"
                  onClick={reject}
                >
                  <X /> Reject <kbd aria-hidden>Alt R</kbd>
                </button>
                <button
                  type="button"
                  className="button primary grow"
                  ref={approve}
                  disabled={isPending || isResting}
                  aria-keyshortcuts="Control+Enter Meta+Enter"
                  onClick={(event) => asReviewer(() => once(() => send(true))(event))()}
                >
                  <Check /> Approve <kbd aria-hidden>{COMMAND} ↵</kbd>
                </button>
              </>
            )}
          </div>
        </div>
      </section>
      {isAsking && (
        <RejectDialog
          title={item.title}
          about={about}
          note={draft.note}
          onNote={draft.setNote}
          onClose={(isConfirmed) => {
            setAsking(false)
            if (isConfirmed) send(false)
          }}
        />
      )}
    </>
  )
}

function reasonOf({ about, reason, step, values }: ReviewItem): string {
  if (about === 'approval')
    return values.length > 0 ? 'It will be given these values, which you may correct first.' : 'It takes no values.'
  const own = reason?.startsWith(`${step}.`) ? `The ${reason.slice(step.length + 1)}` : reason
  return own ? sentence(own) : ''
}
