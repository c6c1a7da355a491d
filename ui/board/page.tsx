import { Bot, Coins, MessageSquare, SquareKanban, User } from 'lucide-react'
import type { ReactNode } from 'react'
import { Link, useLocation } from 'wouter'
import type { BoardView, TaskState } from '#api'
import { useGet } from '../api/queries'
import { SearchBox } from '../catalogue/inputs'
import { count, dollars, number } from '../format'
import { useParams } from '../links'
import { Diagnostics } from '../parts/diagnostics'
import { Few } from '../parts/few'
import { Page } from '../parts/page'
import { Empty, Loaded } from '../parts/states'
import { Chip, labelOf, StatusIcon } from '../parts/status'
import { type Board, isBlocked, type Task, TaskPanel } from './task-panel'

const POLL_MS = 5000
/** Whether each has a column even while it is empty. */
const COLUMNS: [TaskState, boolean][] = [
  ['backlog', true],
  ['ready', true],
  ['in_progress', true],
  ['blocked', false],
  ['review', true],
  ['done', true],
  ['cancelled', false],
]

export function BoardPage(): ReactNode {
  const [, navigate] = useLocation()
  const params = useParams()
  const query = useGet<BoardView>('/ui/board', { refetchInterval: POLL_MS })
  const board = query.data?.board
  return (
    <Page
      title="Board"
      about={
        board
          ? `${count(board.tasks.length, 'task')}, ${count(board.runs, 'attempt')} and ${dollars(board.costUsd)} spent, as this clone last fetched it.`
          : 'Work that people and agents share through git.'
      }
      actions={
        board && (
          <search className="row nowrap">
            <SearchBox label="Search the board" placeholder="Search the tasks" />
            <select
              className="fitted"
              aria-label="Assigned to"
              value={params.get('agent') ?? ''}
              onChange={({ target }) => navigate(params.href({ agent: target.value }))}
            >
              <option value="">Everyone</option>
              {board.agents.map(({ id, name }) => (
                <option key={id} value={id}>
                  {name}
                </option>
              ))}
            </select>
          </search>
        )
      }
    >
      <Loaded query={query}>
        {({ board }) =>
          board ? (
            <Columns board={board} />
          ) : (
            <Empty Icon={SquareKanban} title="This repository has no board" command="slotwise gnap init">
              A GNAP board keeps tasks as files in git, where people and agents can claim them.
            </Empty>
          )
        }
      </Loaded>
    </Page>
  )
}

/** Its panel takes the room of the last columns. */
const reveal = (card: HTMLElement | null): void => card?.scrollIntoView({ block: 'nearest', inline: 'nearest' })

function Columns({ board }: { board: Board }): ReactNode {
  const params = useParams()
  const agent = params.get('agent')
  const selected = board.tasks.find(({ id }) => id === params.get('task'))
  const words = params.get('q')?.toLowerCase().split(/\s+/) ?? []
  const shown = board.tasks
    .filter(({ assigned_to }) => !agent || assigned_to.includes(agent) || assigned_to.includes('*'))
    .filter((task) => words.length === 0 || hasAll(wordsOf(task, board), words))
  const byState = Map.groupBy(shown, ({ state }) => state)
  // What is finished has no urgency left.
  for (const state of ['done', 'cancelled'] as const) byState.get(state)?.sort((a, b) => b.changedAt - a.changedAt)
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
      <div className="scroll board" tabIndex={0}>
        <Diagnostics diagnostics={board.diagnostics} />
        {shown.length === 0 && board.tasks.length > 0 && (
          <p className="muted" role="status">
            No task matches.
          </p>
        )}
        <div className="lanes">
          {COLUMNS.filter(([state, isAlways]) => isAlways || byState.has(state)).map(([state]) => (
            <section key={state} aria-label={labelOf(state)}>
              <h2 className="row">
                <StatusIcon status={state} isSilent /> {labelOf(state)}
                <span className="muted">{number(byState.get(state)?.length ?? 0)}</span>
              </h2>
              <Few items={byState.get(state) ?? []} limit={30}>
                {(task) => (
                  <Link
                    key={task.id}
                    href={params.href({ task: task.id })}
                    className="card task"
                    aria-current={task === selected}
                    ref={task === selected ? reveal : undefined}
                  >
                    <Card task={task} board={board} />
                  </Link>
                )}
              </Few>
            </section>
          ))}
        </div>
      </div>
      {selected && (
        <TaskPanel key={selected.id} task={selected} board={board} closeHref={params.href({ task: undefined })} />
      )}
    </>
  )
}

const hasAll = (text: string, words: string[]): boolean => words.every((word) => text.includes(word))

function wordsOf(task: Task, { agents }: Board): string {
  const { id, title, desc, tags, assigned_to, comments, slotwise } = task
  const names = agents.filter((agent) => assigned_to.includes(agent.id)).map(({ name }) => name)
  const work = [slotwise?.run, Object.values(slotwise?.inputs ?? {})]
  const block = isBlocked(task) ? ['blocked', task.blocked_reason] : []
  return [id, title, desc, tags, assigned_to, names, work, block, comments?.map(({ text }) => text)]
    .flat(3)
    .join(' ')
    .toLowerCase()
}

function Card({ task, board }: { task: Task; board: Board }): ReactNode {
  const { id, title, priority, assigned_to, blocked_reason, comments, spent } = task
  return (
    <>
      <span className="row between muted small">
        <code>{id}</code>
        {typeof priority === 'number' && <Chip tone={priority === 0 ? 'bad' : 'plain'}>P{priority}</Chip>}
      </span>
      <strong>{title}</strong>
      {isBlocked(task) && (
        <span className="toned warn small">{blocked_reason ? `Blocked: ${blocked_reason}` : 'Blocked'}</span>
      )}
      <span className="row tight">
        {[...new Set(assigned_to)].map((member) => {
          const { name = member, type } = board.agents.find((each) => each.id === member) ?? {}
          return (
            <Chip key={member} Icon={type === 'ai' ? Bot : User} tone={type === 'ai' ? 'accent' : 'plain'}>
              {member === '*' ? 'Everyone' : name}
            </Chip>
          )
        })}
        {!!comments?.length && (
          <Chip Icon={MessageSquare}>
            {comments.length}
            <span className="unseen"> comments</span>
          </Chip>
        )}
        {spent.cost_usd > 0 && <Chip Icon={Coins}>{dollars(spent.cost_usd)}</Chip>}
      </span>
    </>
  )
}
