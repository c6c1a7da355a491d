import type { ReactNode } from 'react'
import { Link } from 'wouter'
import type { BoardView } from '#api'
import { dollars, number } from '../format'
import { links, useParams } from '../links'
import { JsonCode } from '../parts/code'
import { Facts, Panel, Section } from '../parts/page'
import { Badge } from '../parts/status'
import { Time } from '../parts/time'
import { TypeLink } from '../parts/type'
import { Attempts, Delivered } from './attempts'

export type Board = NonNullable<BoardView['board']>
export type Task = Board['tasks'][number]

/** A task may be flagged in any state, and a reason may outlast its block. */
export const isBlocked = ({ state, blocked }: Task): boolean => state === 'blocked' || blocked === true

export function TaskPanel({ task, board, closeHref }: { task: Task; board: Board; closeHref: string }): ReactNode {
  const params = useParams()
  const { id, title, desc, state, assigned_to, reviewer, parent, due, tags, claim, spent, slotwise, comments } = task
  const nameOf = (member: string): string => board.agents.find((each) => each.id === member)?.name ?? member
  const inputs = Object.entries(slotwise?.inputs ?? {})
  return (
    <Panel kind="Task" title={title} closeHref={closeHref}>
      {desc && <p className="written">{desc}</p>}
      <Facts
        facts={{
          Id: <code>{id}</code>,
          State: <Badge status={state} />,
          Blocked: isBlocked(task) && <span className="toned warn">{task.blocked_reason || 'No reason is given'}</span>,
          'Assigned to': assigned_to.map(nameOf).join(', ') || 'nobody',
          'Claimed by': claim && nameOf(claim.agent),
          Reviewer: reviewer && nameOf(reviewer),
          'Created by': nameOf(task.created_by),
          'Part of': parent && <Link href={params.href({ task: parent })}>{parent}</Link>,
          Due: due,
          Tags: tags?.join(', '),
          Runs: slotwise?.run && <Link href={links.agent(slotwise.run)}>{slotwise.run}</Link>,
          Deliverable: slotwise?.deliverable && <TypeLink id={slotwise.deliverable} />,
          Spent:
            spent.cost_usd + spent.tokens.input + spent.tokens.output > 0 &&
            `${number(spent.tokens.input + spent.tokens.output)} tokens, ${dollars(spent.cost_usd)}`,
        }}
      />
      {inputs.length > 0 && (
        <Section title="Inputs">
          <div className="card rows">
            {inputs.map(([name, paths]) => (
              <div key={name} className="row">
                <strong>{name}</strong>
                <code className="muted">{[paths].flat().join(', ')}</code>
              </div>
            ))}
          </div>
        </Section>
      )}
      {slotwise?.params !== undefined && (
        <Section title="Params">
          <JsonCode value={slotwise.params} label="Params" />
        </Section>
      )}
      <Delivered task={task} />
      <Attempts task={task} who={nameOf} />
      {!!comments?.length && (
        <Section title="Comments">
          <div className="card rows">
            {[...comments.entries()].map(([place, { by, at, text }]) => (
              <div key={place} className="stack snug">
                <span className="row between">
                  <strong>{nameOf(by)}</strong>
                  <span className="muted small">
                    <Time at={at} />
                  </span>
                </span>
                <p className="written">{text}</p>
              </div>
            ))}
          </div>
        </Section>
      )}
    </Panel>
  )
}
