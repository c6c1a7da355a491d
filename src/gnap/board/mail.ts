import { inNaturalOrder } from '../../base/index.js'
import { EVERYONE, type GnapMessage, timeOf } from '../schema.js'
import type { Board } from './board.js'

const byTime = (a: GnapMessage, b: GnapMessage): number => timeOf(a.at) - timeOf(b.at) || inNaturalOrder(a.id, b.id)

/** The messages to an agent, oldest first: the unread ones, or `all`. */
export function inboxOf(
  board: Board,
  agentId: string,
  options: { all?: boolean; channel?: string } = {},
): GnapMessage[] {
  board.agents.require(agentId)
  return board.messages
    .list()
    .filter(({ to, from }) => to.includes(agentId) || (to.includes(EVERYONE) && from !== agentId))
    .filter(({ read_by }) => options.all || !read_by?.includes(agentId))
    .filter(({ channel }) => options.channel === undefined || channel === options.channel)
    .sort(byTime)
}

/** The whole conversation that a message is part of, each answer below what it answers. */
export function threadOf(board: Board, messageId: string): { message: GnapMessage; depth: number }[] {
  let root = board.messages.require(messageId).value
  for (const passed = new Set<GnapMessage>(); !passed.has(root); root = board.messages.get(root.thread ?? '') ?? root)
    passed.add(root)

  const messages = board.messages.list().sort(byTime).reverse()
  const answers = new Map<string, GnapMessage[]>(messages.map(({ id }) => [id, []]))
  for (const message of messages) if (message !== root) answers.get(message.thread ?? '')?.push(message)
  const thread = []
  const open = [{ message: root, depth: 0 }]
  for (let next = open.pop(); next; next = open.pop()) {
    thread.push(next)
    for (const message of answers.get(next.message.id) ?? []) open.push({ message, depth: next.depth + 1 })
  }
  return thread
}
