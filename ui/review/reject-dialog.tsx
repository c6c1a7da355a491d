import { type ReactNode, useEffect, useId, useRef } from 'react'

interface Props {
  title: string
  about: 'approval' | 'review'
  note: string
  onNote(note: string): void
  onClose(isConfirmed: boolean): void
}

export function RejectDialog({ title, about, note, onNote, onClose }: Props): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null)
  const heading = useId()
  useEffect(() => dialog.current?.showModal(), [])
  return (
    <dialog
      ref={dialog}
      className="card confirm"
      aria-labelledby={heading}
      onClose={({ currentTarget }) => onClose(currentTarget.returnValue === 'reject')}
    >
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault()
          dialog.current?.close('reject')
        }}
      >
        <div className="stack snug">
          <h2 id={heading}>Reject {title}?</h2>
          <p className="muted">
            {about === 'approval' ? 'The step will not run.' : 'The run will not use this result.'} A rejection cannot
            be taken back.
          </p>
        </div>
        <label className="field">
          <span className="label">
            Reason <span className="muted small">optional</span>
          </span>
          <input value={note} onChange={({ target }) => onNote(target.value)} />
        </label>
        <div className="row ending">
          <button type="button" className="button" onClick={() => dialog.current?.close()}>
            Keep it
          </button>
          <button type="submit" className="button primary grave">
            Reject it
          </button>
        </div>
      </form>
    </dialog>
  )
}
