import { readFileSync } from 'node:fs'
import { file } from '../../../../dist/index.js'

const template = (path) => readFileSync(new URL(`../../../../templates/invoices/${path}`, import.meta.url))
export const sample = (name, as = name) => file(template(`inbox/${name}`), { name: as })
export const note = (name, text) => file(Buffer.from(text), { name })

const INBOX = String(template('pipelines/inbox.yaml'))

/** The invoices template, with a gate that passes nothing, and approvals after a map. */
export const DESK = {
  'types/billing.ts': template('types/billing.ts'),
  'agents/invoice-reader/agent.yaml': template('agents/invoice-reader/agent.yaml'),
  'pipelines/inbox.yaml': INBOX,
  'pipelines/strict.yaml': INBOX.replace('confidence: 0.7', 'confidence: 0.99'),
  'agents/book.mjs': `import { defineAgent, JsonData, listOf } from 'slotwise'
import { Invoice } from '../types/billing.ts'
export default defineAgent({ id: 'book', inputs: { invoices: listOf(Invoice) }, outputs: { booked: JsonData }, run: ({ invoices }) => ({ booked: invoices }) })`,
  'agents/transfer.mjs': `import { defineAgent, JsonData, PlainText } from 'slotwise'
export default defineAgent({ id: 'transfer', inputs: { to: PlainText, amount: JsonData }, outputs: { receipt: PlainText }, run: ({ to, amount }) => ({ receipt: amount + ' to ' + to }) })`,
  'pipelines/books.yaml': `inputs: { documents: ['document/pdf[]', 'document/text[]'] }
steps:
  read: { agent: invoice-reader, each: inputs.documents, in: { document: item }, onError: collect, gate: { confidence: 0.7, onFail: review } }
  book: { agent: book, in: { invoices: read.invoice }, approve: true }
outputs: { booked: book.booked }
`,
  'pipelines/pay.yaml': `inputs: { document: [document/pdf, document/text] }
steps:
  read: { agent: invoice-reader, in: { document: inputs.document } }
  pay: { agent: transfer, in: { to: read.invoice.supplier, amount: read.invoice.total }, approve: true }
outputs: { receipt: pay.receipt }
`,
}

export const letter = (number, date = '09/10/2026') =>
  `Fernhill Nurseries Ltd\n\nInvoice number: FN-${number}\nDate: ${date}\n\n40 apple trees, bare root\n\nTotal: 1,280.50 GBP\n`

/** It takes the last amount for the total. Once `careful`, it prefers the one beside that word. */
export const till = (isCareful) => `import { defineAgent, defineType, Text, z } from 'slotwise'
const Sale = defineType({ id: 'shop/sale', schema: z.object({ shop: z.string(), total: z.number() }) })
export default defineAgent({ id: 'till', inputs: { text: Text }, outputs: { sale: Sale }, run({ text }, context) {
  const amounts = [...text.matchAll(/(\\w+) (\\d+)/g)]
  const found = (${isCareful} && amounts.find(([, word]) => word === 'total')) || amounts.at(-1)
  const [, word, quote] = found
  const start = found.index + word.length + 1
  const confidence = (word === 'total' ? 0.7 : 0.3) + (Number(quote) % 29) / 100
  context.quality({ confidence })
  context.evidence({ '/total': { status: 'found', confidence, sources: [{ file: 'text', quote, range: [start, start + quote.length] }] } })
  context.spend({ costUsd: ${isCareful ? 0.002 : 0.001} })
  return { sale: { shop: text.split('\\n')[0], total: Number(quote) } }
} })`

/** Of each ten, two end with the cash that was given. Of each forty, one has a total that is only a part's. */
function sale(n) {
  const [shop, total] = [`Kiosk ${'ABCDEFG'[n % 7]}`, 10 + n]
  const lines = n % 40 === 7 ? `total 4\ndue ${total}` : n % 5 === 0 ? `total ${total}\ncash 500` : `total ${total}`
  return { name: `sale-${n}`, inputs: { text: `${shop}\ntea 3\n${lines}` }, outputs: { sale: { shop, total } } }
}

export const SALES = {
  'agents/till.mjs': till(false),
  'evals/sales.yaml': 'description: Receipts from the kiosks\ntarget: till\ncases: sales.jsonl\n',
  'evals/sales.jsonl': Array.from({ length: 120 }, (_, n) => JSON.stringify(sale(n))).join('\n'),
  'pipelines/takings.yaml': `inputs: { texts: 'document/text[]' }
steps:
  read: { agent: till, each: inputs.texts, in: { text: item }, gate: { risk: 0.1, onFail: review } }
outputs: { sales: read.sale }
`,
}

/** An agent that gets two things wrong, and a grounder that finds them nowhere. */
export const ORDERS = {
  'agents/guess.mjs': `import { defineAgent, defineType, z } from 'slotwise'
const Order = defineType({ id: 'shop/order', schema: z.object({
  reference: z.string().nullable(), paid: z.boolean().optional(), seller: z.object({ name: z.string(), town: z.string() }),
  lines: z.array(z.object({ item: z.string(), amount: z.number() })),
}) })
export default defineAgent({ id: 'guess', outputs: { order: Order }, run: () => ({ order: {
  reference: '7741', seller: { name: 'Larkfield Bakery Inc', town: 'Zzyzx' },
  lines: [{ item: 'Lunch boxes', amount: 412.8 }, { item: 'Wedding cake', amount: 9999 }],
} }) })`,
  'pipelines/orders.yaml': `inputs: { document: image/jpeg }
steps:
  guess: { agent: guess }
  ground: { agent: grounder, in: { data: guess.order, source: inputs.document }, gate: { confidence: 0.3, onFail: review } }
outputs: { order: ground.groundedData }
`,
}
