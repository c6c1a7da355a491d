const HEAD = `import { existsSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { defineAgent, defineType, PlainText, Rejection, z } from 'slotwise'
import { Payment, Ticket } from '../types/support.ts'
`
const agent = (body) => `${HEAD}export default defineAgent({ ${body} })\n`

/** A project with every kind of wire and step, and with agents that fail, escalate, call tools and wait for a file. */
export const SUPPORT = {
  'types/support.ts': `import { defineType, z } from 'slotwise'
export const Ticket = defineType({ id: 'support/ticket', description: 'What a customer wants',
  schema: z.object({ kind: z.enum(['refund', 'fault']), order: z.string(), amount: z.number().min(0) }) })
export const Payment = defineType({ id: 'support/payment',
  schema: z.object({ reference: z.string(), total: z.number(), currency: z.enum(['EUR', 'USD']) }) })`,
  'agents/sorter.ts':
    agent(`id: 'sorter', description: 'Sorts a message cheaply', inputs: { message: PlainText }, outputs: { ticket: Ticket },
  run({ message }, context) {
    context.spend({ inputTokens: 90, outputTokens: 10, costUsd: 0.0002 })
    if (message.includes('garbled')) throw new Error('The message cannot be read.')
    context.quality({ confidence: message.includes('perhaps') ? 0.4 : 0.95 })
    return { ticket: { kind: 'refund', order: 'A-17', amount: message.includes('minus') ? -40 : 40 } }
  }`),
  'agents/expert.ts':
    agent(`id: 'expert', description: 'Sorts a message with care', inputs: { message: PlainText }, outputs: { ticket: Ticket },
  run(_, context) {
    context.spend({ inputTokens: 900, outputTokens: 100, costUsd: 0.012 })
    context.quality({ confidence: 0.97 })
    return { ticket: { kind: 'refund', order: 'A-17', amount: 40 } }
  }`),
  'agents/refunder.ts': agent(`id: 'refunder', inputs: { payment: Payment }, outputs: { reply: PlainText },
  run: ({ payment }) => ({ reply: 'Refunded ' + payment.total })`),
  'agents/refuser.ts': agent(
    `id: 'refuser', inputs: { rejection: Rejection }, outputs: { reply: PlainText }, run: () => ({ reply: 'We are sorry.' })`,
  ),
  'agents/joiner.ts': agent(`id: 'joiner', inputs: { lines: 'document/plain-text[]' }, outputs: { note: PlainText },
  run() { throw new Error('The log is full.') }`),
  'agents/alarm.ts': agent(`id: 'alarm', inputs: { failure: 'meta/failure' }, outputs: { note: PlainText },
  run: ({ failure }) => ({ note: failure.message })`),
  'agents/waiter.ts': agent(`id: 'waiter', inputs: { flag: PlainText }, outputs: { flag: PlainText },
  async run({ flag }, { signal }) {
    while (!existsSync(flag)) await sleep(30, undefined, { signal })
    return { flag }
  }`),
  'agents/orders.ts':
    agent(`id: 'orders', description: 'Looks an order up', inputs: { order: PlainText }, outputs: { state: PlainText },
  async run({ order }) {
    await sleep(40)
    if (order === 'lost') throw new Error('No such order.')
    return { state: 'shipped' }
  }`),
  'agents/helper.ts': `import { PlainText } from 'slotwise'
import { defineLlmAgent } from 'slotwise/agents'
import { mockModel } from 'slotwise/testing'
import orders from './orders.ts'
const model = mockModel(({ text }) => /shipped|No such/.test(text) ? 'Here is your answer.'
  : { calls: [{ tool: 'orders', input: { order: text.includes('lost') ? 'lost' : 'A-17' } }] })
export default defineLlmAgent({ id: 'helper', model, tools: [orders], prompt: '{{message}}', inputs: { message: PlainText }, outputs: { reply: PlainText } })`,
  'pipelines/triage.yaml': `description: Sorts a message, and refunds once a person agrees
inputs: { message: document/plain-text }
steps:
  sort:
    agent: sorter
    escalate: [expert]
    in: { message: inputs.message }
    gate: { confidence: 0.8 }
  refund:
    agent: refunder
    when:
      all:
        - { ref: sort.ticket.kind, op: eq, value: refund }
        - not: { any: [{ ref: sort.ticket.amount, op: gt, value: 500 }, { ref: inputs.message, op: contains, value: lawyer }] }
    in:
      payment: { fields: { reference: sort.ticket.order, total: sort.ticket.amount, currency: { value: EUR } } }
    approve: true
    onReject: skip
  refuse: { agent: refuser, in: { rejection: refund.rejection } }
  log:
    agent: joiner
    in: { lines: { list: [inputs.message, sort.ticket.order] } }
    onError: collect
  warn: { agent: alarm, in: { failure: log.failure } }
outputs:
  reply: { firstOf: [refund.reply, refuse.reply] }
`,
  'pipelines/one.yaml': `inputs: { message: document/plain-text }
steps: { sort: { agent: sorter, in: { message: inputs.message }, gate: { confidence: 0.8 } } }`,
  'pipelines/batch.yaml': `inputs: { messages: 'document/plain-text[]' }
steps: { sort: { agent: sorter, each: inputs.messages, in: { message: item }, onError: collect } }
outputs: { tickets: sort.ticket, unread: sort.failures }`,
  'pipelines/answer.yaml': `inputs: { messages: 'document/plain-text[]' }
steps:
  first: { agent: helper, in: { message: inputs.messages.0 } }
  help: { agent: helper, each: inputs.messages, in: { message: item } }`,
  'pipelines/three.yaml': `inputs: { open: document/plain-text, flags: 'document/plain-text[]' }
steps:
  a: { agent: waiter, in: { flag: inputs.open } }
  b: { agent: waiter, each: inputs.flags, in: { flag: item }, concurrency: 1 }
  c: { agent: waiter, in: { flag: b.flag.0 } }`,
}
