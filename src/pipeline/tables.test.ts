// What goes into a workbook or a CSV file is judged by the check, also under `as`.
import { expect, test } from 'vitest'
import { BuiltInFormatConverter } from '../convert/index.js'
import { Csv, check, definePipeline, defineType, listOf, Markdown, Xlsx, z } from '../index.js'

const invoice = (lines) => defineType({ id: 'a/invoice', schema: z.object({ total: z.number(), lines }) })
const LINES = z.array(z.string())
async function findingsOf(type, table, options) {
  const pipeline = definePipeline({ id: 'p', inputs: { it: type }, steps: {}, outputs: { table } })
  return (await check(pipeline, options)).diagnostics.filter(({ severity }) => severity !== 'info')
}

test.each([
  ['as', Xlsx],
  ['as', Csv],
  ['type', Xlsx],
])('records that hold lists are no table under "%s", and the hint mends it', async (key, format) => {
  const invoices = listOf(invoice(LINES))
  expect(await findingsOf(invoices, { ref: 'inputs.it', [key]: format })).toMatchObject([
    { code: 'hand-off/broken', hint: expect.stringContaining('{ from: inputs.it, drop: [lines] }') },
  ])
  expect(await findingsOf(invoices, { from: 'inputs.it', drop: ['lines'], [key]: format })).toEqual([])
})

test('records that only may hold a list get a warning', async () => {
  expect(await findingsOf(listOf(invoice(LINES.optional())), { ref: 'inputs.it', as: Xlsx })).toMatchObject([
    { code: 'hand-off/unproved', message: expect.stringContaining('only a list of flat records') },
  ])
})

test('one record is no table until it is put in a list', async () => {
  const flat = invoice(z.int())
  expect(await findingsOf(flat, { ref: 'inputs.it', as: Xlsx })).toMatchObject([
    { code: 'hand-off/broken', hint: expect.stringContaining('{ list: [inputs.it] }') },
  ])
  expect(await findingsOf(flat, { list: ['inputs.it'], as: Xlsx })).toEqual([])
})

test('"as" still reads the table in a text, and trusts a conversion that the project brings', async () => {
  const Prices = defineType({ id: 'a/prices', mimeType: Markdown.format.mimeType, schema: z.string() })
  expect(await findingsOf(Prices, { ref: 'inputs.it', as: Csv })).toEqual([])
  const converter = new BuiltInFormatConverter([{ from: 'application/json', to: 'text/csv', convert: () => [] }])
  expect(await findingsOf(listOf(invoice(LINES)), { ref: 'inputs.it', as: Csv }, { converter })).toEqual([])
})
