/** `pay` takes what `extract` gives, which may have no currency. */
export const PAY_INVOICE = `id: pay-invoice
description: Reads an invoice, checks it against its order, and pays it once a person agrees
inputs:
  scan: [document/markdown, document/html]
  order: billing/order
steps:
  extract:
    agent: invoice-reader
    in: { text: inputs.scan }
    gate: { confidence: 0.7, onFail: review }
  supplier:
    agent: supplier-lookup
    in: { order: inputs.order }
    retry: 2
    backoff: 10ms
    cache: true
  match:
    agent: order-matcher
    in: { invoice: extract.invoice, supplier: supplier.supplier }
  pay:
    agent: payer
    in: { payment: extract.invoice, supplier: supplier.supplier }
    approve: true
outputs:
  receipt: pay.receipt
`

export const MENDED = PAY_INVOICE.replace('payment: extract.invoice', 'payment: match.payment')

export const SCAN = '# Invoice 2041\n\nFernhill Nurseries\n\n40 apple trees, bare root\n\nTotal due: 1280.50'
export const ORDER = { number: 'PO-77', supplier: 'Fernhill Nurseries', limit: 1500, currency: 'EUR' }

const agent = (imports, body) => `import { setTimeout as sleep } from 'node:timers/promises'
import { defineAgent, PlainText } from 'slotwise'
import { ${imports} } from '../types/billing.mjs'
const pause = (share) => sleep(share * Number(process.env.INVOICES_PACE_MS ?? 0))
export default defineAgent({${body}})
`

/** A project that streams, retries, caches, loses confidence and waits for a person. */
export const INVOICES = {
  'pipelines/pay-invoice.yaml': MENDED,
  'pipelines/read-invoices.yaml': `description: Reads a batch of invoices, and sets aside those that it cannot
inputs: { scans: 'document/plain-text[]' }
steps:
  read: { agent: invoice-reader, each: inputs.scans, in: { text: item }, onError: collect }
outputs: { invoices: read.invoice, unread: read.failures }
`,
  'types/billing.mjs': `import { defineType, z } from 'slotwise'
const currency = z.enum(['EUR', 'GBP', 'USD'])
const type = (name, description, shape) => defineType({ id: 'billing/' + name, description, schema: z.object(shape) })
export const Invoice = type('invoice', 'An invoice, as it was read', {
  number: z.string(), total: z.number().min(0), currency: currency.optional(),
})
export const Order = type('order', 'The purchase order that an invoice answers', {
  number: z.string().min(1), supplier: z.string().describe('Its name in the register'), limit: z.number().min(0), currency,
  urgent: z.boolean().optional(), lines: z.array(z.object({ item: z.string(), quantity: z.int().min(1) })).optional(),
})
export const Supplier = type('supplier', 'A supplier from the register', { name: z.string(), account: z.string(), currency })
export const Payment = type('payment', 'A sum that is ready to be paid', { number: z.string(), total: z.number().min(0), currency })
export const Receipt = defineType({ id: 'billing/receipt', description: 'Proof of a payment', mimeType: 'text/markdown' })
`,
  'agents/invoice-reader.mjs': agent(
    'Invoice',
    `id: 'invoice-reader', description: 'Reads the number and the total from the text of an invoice',
  inputs: { text: PlainText }, outputs: { invoice: Invoice },
  async run({ text }, context) {
    const [number, total] = [/Invoice (.+)/.exec(text)?.[1], /Total due: ([\\d.]+)/.exec(text)?.[1]]
    if (!number) throw new Error('This is no invoice.')
    for (const word of ('The heading gives the number ' + number + ', and the last line a total of ' + total + '. No currency is named.').split(/(?<= )/)) {
      context.emit('llm.text', word)
      await pause(0.1)
    }
    context.spend({ inputTokens: 812, outputTokens: 96, costUsd: 0.0039 })
    context.quality({ confidence: total ? 0.92 : 0.4 })
    return { invoice: { number, total: Number(total ?? 0) } }
  }`,
  ),
  'agents/supplier-lookup.mjs': agent(
    'Order, Supplier',
    `id: 'supplier-lookup', description: 'Finds the bank account of a supplier in the register',
  inputs: { order: Order }, outputs: { supplier: Supplier },
  async run({ order }, context) {
    context.progress('Asking the register')
    await pause(0.5)
    if (order.supplier === 'slow') await sleep(60_000, undefined, { signal: context.signal })
    if (context.attempt === 1) throw new Error('The register is busy.')
    return { supplier: { name: order.supplier, account: 'XX00 0000 0000', currency: order.currency } }
  }`,
  ),
  'agents/order-matcher.mjs': agent(
    'Invoice, Payment, Supplier',
    `id: 'order-matcher', description: 'Matches an invoice with its supplier, and settles the currency',
  inputs: { invoice: Invoice, supplier: Supplier }, outputs: { payment: Payment },
  async run({ invoice, supplier }, context) {
    await pause(0.8)
    context.spend({ inputTokens: 340, outputTokens: 41, costUsd: 0.0016 })
    context.quality({ confidence: invoice.currency ? 1 : 0.75 })
    return { payment: { currency: supplier.currency, ...invoice } }
  }`,
  ),
  'agents/payer.mjs': agent(
    'Payment, Receipt, Supplier',
    `id: 'payer', description: 'Transfers money to a supplier',
  inputs: { payment: Payment, supplier: Supplier }, outputs: { receipt: Receipt },
  async run({ payment, supplier }) {
    await pause(0.4)
    return { receipt: 'Paid ' + payment.total + ' ' + payment.currency + ' to ' + supplier.name + ' for invoice ' + payment.number + '.' }
  }`,
  ),
}

const at = '2026-03-19T09:30:00Z'
export const task = (id, title, state, assignee, more = {}) =>
  JSON.stringify({ id, title, state, assigned_to: [assignee], created_by: 'lead', created_at: at, ...more })

export const BOARD = {
  '.gnap/version': '4\n',
  '.gnap/agents.json': JSON.stringify({
    agents: [
      { id: 'lead', name: 'Accounts lead', role: 'lead', type: 'human', status: 'active' },
      { id: 'reader', name: 'Reader', role: 'worker', type: 'ai', status: 'active' },
    ],
  }),
  '.gnap/tasks/AP-1.json': task('AP-1', 'Pay Fernhill Nurseries', 'review', 'reader', {
    priority: 0,
    comments: [{ by: 'lead', at, text: 'Check the currency first.' }],
  }),
  '.gnap/tasks/AP-2.json': task('AP-2', 'Chase the credit note', 'blocked', 'lead', {
    blocked_reason: 'No answer yet',
  }),
}

const specOf = (title, paths) => {
  const operationOf = (properties) => {
    const schema = { type: 'object', properties, required: Object.keys(properties) }
    return { get: { responses: { 200: { description: 'Found', content: { 'application/json': { schema } } } } } }
  }
  const entries = Object.entries(paths).map(([path, properties]) => [path, operationOf(properties)])
  return JSON.stringify(
    { openapi: '3.1.0', info: { title, version: '1.4.0' }, paths: Object.fromEntries(entries) },
    null,
    2,
  )
}
const ledgerOf = (total) => specOf('Ledger', { '/payments': { total }, '/suppliers': { name: { type: 'string' } } })

/** The portal's copy of the rates has drifted. */
export const CONTRACTS = {
  'contracts.yaml': `contracts:
  - id: ledger-api
    spec: ledger/openapi.json
    producer: ledger
    consumers: [{ name: reports, uses: [GET /payments] }, { name: portal, uses: [GET /suppliers] }]
  - id: rates-api
    spec: rates/openapi.json
    producer: treasury
    consumers: [{ name: portal, copy: portal/rates.json }, ledger]
  - { id: payroll-feed, producer: ledger }
rules: { no-test: 'off' }
`,
  'ledger/openapi.json': ledgerOf({ type: 'number' }),
  'rates/openapi.json': specOf('Rates', { '/rates': { rate: { type: 'number' } } }),
  'portal/rates.json': specOf('Rates', { '/rates': { rate: { type: 'integer' } } }),
}

/** It breaks the reports, and not the portal. */
export const LEDGER_CHANGE = { 'ledger/openapi.json': ledgerOf({ type: 'string' }) }
