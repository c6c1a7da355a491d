import { expect, test } from 'vitest'
import { z } from 'zod'
import { find, learn } from '../index.js'
import { textSource } from '../source.fixture.js'

const Invoice = z.toJSONSchema(
  z.object({
    supplier: z.string(),
    customer: z.string().optional(),
    invoiceNumber: z.string(),
    issueDate: z.iso.date(),
    dueDate: z.iso.date().optional(),
    orderNumber: z.string().optional(),
    subtotal: z.number(),
    tax: z.number(),
    total: z.number(),
    currency: z.enum(['EUR', 'USD']),
    lines: z.array(z.object({ description: z.string(), quantity: z.int(), unitPrice: z.number(), amount: z.number() })),
  }),
)

test.each([
  ['Bill to|Invoice No.|Invoice date|Payment due|VAT number|Item|Qty|Unit price|Amount|Subtotal|VAT|Amount due', '.'],
  [
    'Kunde|Rechnungs-Nr.|Datum|Fällig am|USt-IdNr.|Bezeichnung|Menge|Einzelpreis|Gesamt|Nettobetrag|zzgl. USt.|Rechnungsbetrag',
    ',',
  ],
  [
    "Client|Facture n°|Date d'émission|Échéance|N° TVA|Désignation|Qté|Prix unitaire|Total HT|Total HT|TVA|Net à payer",
    ',',
  ],
  [
    'Cliente|Nº de factura|Fecha|Fecha de vencimiento|NIF|Concepto|Cantidad|Precio|Importe|Base imponible|IVA|Total factura',
    ',',
  ],
])('with no examples, it reads an invoice labelled %s', (labels, mark) => {
  const [to, number, date, due, taxId, item, count, price, amount, net, tax, total] = labels.split('|')
  const money = (value) => `${value.toFixed(2).replace('.', mark)} €`
  const text = `Almenara Tools Ltd\n${taxId}: GB123456789\n${to}: Mossbank Nursery\n${due}: 14.10.2026\n${date}: 14.09.2026
${number}: A-0937\n${item}\t${count}\t${price}\t${amount}\nSaw\t4\t${money(23)}\t${money(92)}\nRake\t2\t${money(4)}\t${money(8)}
${net}\t${money(100)}\n${tax} 20%\t${money(20)}\n${total}\t${money(120)}`
  const { record, confidence, evidence } = find(textSource(text), Invoice)
  expect(record).toEqual({
    ...{ supplier: 'Almenara Tools Ltd', customer: 'Mossbank Nursery', invoiceNumber: 'A-0937', currency: 'EUR' },
    ...{ issueDate: '2026-09-14', dueDate: '2026-10-14', subtotal: 100, tax: 20, total: 120 },
    lines: [
      { description: 'Saw', quantity: 4, unitPrice: 23, amount: 92 },
      { description: 'Rake', quantity: 2, unitPrice: 4, amount: 8 },
    ],
  })
  expect(evidence['/lines/1/description'].sources[0].quote).toBe('Rake')
  expect(confidence).toBeGreaterThan(0.6)
})

test('it doubts a date that can be read two ways, and names what a document lacks', () => {
  const schema = z.toJSONSchema(z.object({ date: z.iso.date(), total: z.number(), note: z.string().nullable() }))
  const found = find(textSource('Date: 03/04/2026'), schema)
  expect(found.evidence['/date'].confidence).toBeLessThan(0.55)
  expect(found.lacking).toEqual(['/total'])
  expect(found.record.note).toBeNull()
})

test('examples teach it a label that the name of the field does not give', () => {
  const schema = z.toJSONSchema(z.object({ weight: z.number() }))
  const slip = (n) => textSource(`Ticket ${n}\nTare ${n + 70}\nLaden ${n * 3 + 200}\nAxles ${n + 1}`)
  const examples = [1, 2, 3, 4, 5].map((n) => ({ source: slip(n), record: { weight: n * 3 + 200 } }))
  expect(find(slip(9), schema).confidence).toBeLessThan(0.3)
  const found = find(slip(9), schema, learn(schema, examples))
  expect(found.record).toEqual({ weight: 227 })
  expect(found.confidence).toBeGreaterThan(0.7)
})

test.each(['# Almenara Tools Ltd', '__Almenara Tools Ltd__', '- Supplier: **Almenara Tools Ltd**'])(
  'the marks of Markdown are part of no value: %s',
  (head) => {
    const text = `${head}

| Invoice number | Invoice date |
| :-- | --- |
| A/2026/114 | 15 June 2026 |

| Item | Qty | Unit price | Amount |
| --- | ---: | ---: | ---: |
| **Saw** | 4 | 25.00 | 100.00 |

Subtotal: 100.00

VAT: 20.00

**Total: 120.00 EUR**`
    const { record, evidence } = find(textSource(text), Invoice)
    expect(record).toMatchObject({
      ...{ supplier: 'Almenara Tools Ltd', invoiceNumber: 'A/2026/114', issueDate: '2026-06-15', total: 120 },
      lines: [{ description: 'Saw', quantity: 4, unitPrice: 25, amount: 100 }],
    })
    expect(text.slice(...evidence['/supplier'].sources[0].range)).toBe('Almenara Tools Ltd')
  },
)
