import type { Command } from 'commander'
import type { GnapMessage } from '../../../gnap/index.js'
import { printable } from '../../render.js'
import type { Terminal } from '../../terminal.js'
import { acting, type BoardFlags, change, commaList, library, oneOf, open, read, reading } from './shared.js'

interface SendFlags extends BoardFlags {
  to?: string[]
  type?: string
  channel?: string
  thread?: string
}

interface InboxFlags extends BoardFlags {
  as: string
  all?: boolean
  channel?: string
  markRead?: boolean
}

const DEEPEST_INDENT = 8

export function registerMessages(gnap: Command, terminal: Terminal): void {
  const message = gnap.command('message').description('send and read messages')

  acting(message, 'send')
    .description('send a message')
    .argument('<text>')
    .option('--to <agents>', 'the recipients; * for everyone', commaList)
    .option('--type <type>', 'directive, status, request, info or alert')
    .option('--channel <name>', 'a topic')
    .option('--thread <message>', 'the message that it answers, whose people it goes to unless --to is set')
    .action(async (text: string, flags: SendFlags) => {
      const { to, channel, thread } = flags
      const type = flags.type === undefined ? undefined : oneOf((await library()).MESSAGE_TYPES, flags.type, 'type')
      await change(terminal, flags, (board) => board.send({ text, to, type, channel, thread }))
    })

  reading(acting(message, 'inbox'))
    .description('show your unread messages, oldest first')
    .option('--all', 'those that you have read too')
    .option('--channel <name>', 'only this topic')
    .option('--mark-read', 'mark what is shown as read')
    .action(async (flags: InboxFlags) => {
      const messages = (await library()).inboxOf(await read(terminal, flags), flags.as, flags)
      if (flags.markRead && messages.length > 0)
        await (await open(terminal, flags)).markRead(messages.map(({ id }) => id))
      terminal.result({ messages }, () => messages.map((each) => renderMessage(each)).join('\n\n') || 'No messages.')
    })

  reading(message.command('thread'))
    .description('show the conversation that a message is part of')
    .argument('<message>')
    .action(async (id: string, flags: BoardFlags) => {
      const thread = (await library()).threadOf(await read(terminal, flags), id)
      terminal.result({ thread }, () => thread.map(({ message, depth }) => renderMessage(message, depth)).join('\n\n'))
    })

  acting(message, 'read')
    .description('mark messages as read')
    .argument('<messages...>')
    .action((ids: string[], flags: BoardFlags) => change(terminal, flags, (board) => board.markRead(ids)))
}

export function renderMessage({ id, from, to, at, type, channel, text }: GnapMessage, depth = 0): string {
  const heading = [`#${id}`, `${from} → ${to.join(', ')}`, at, type, channel && `[${channel}]`]
    .filter(Boolean)
    .join('  ')
  const lines = [heading, ...text.split(/\r?\n/).map((line) => `  ${line}`)]
  return printable(lines.map((line) => '  '.repeat(Math.min(depth, DEEPEST_INDENT)) + line).join('\n'))
}
