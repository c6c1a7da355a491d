import { expect, it, vi } from 'vitest'
import { slotwise } from '../../../test/support/cli.js'
import { scratch } from '../../../test/support/scratch.js'
import { MIME } from '../../define/config/index.js'
import { convert, converted, refused } from '../convert.fixture.js'
import { BuiltInFormatConverter, renderLayout } from '../index.js'
import { JAPANESE, line, PICTURE, pdfOf } from './pdf.fixture.js'

const { pdf, text } = MIME
const hello = line('Hello', 700)

it('keeps lines and paragraphs, and mends ligatures and broken words', async () => {
  const page = [
    line('The \\256rst pack-', 700),
    line('age is a well-', 688),
    line('known package,', 676),
    line('well-known', 640),
    line('apart', 640, 200),
  ]
  expect(await converted(pdfOf([page.join(''), hello]), pdf, text)).toBe(
    'The first package\nis a well-known\npackage,\n\nwell-known apart\n\nHello',
  )
})

const ROWS = [
  ['Seed', 'Packets', 'Price'],
  ['Peas', '2', '3.50'],
  ['Kale', '2', '4.25'],
  ['Leek', '7', '3.50'],
]
const order = pdfOf([
  hello,
  [
    'BT /F 20 Tf 72 760 Td (Spring order) Tj ET\n',
    line('These seeds are to be sent to the walled garden before the end of March, please.', 730),
    line('\\267 Keep them dry', 700),
    line('\\267 Keep them cool', 686),
    ...ROWS.flatMap((row, index) => row.map((cell, column) => line(cell, 640 - 16 * index, 72 + 150 * column))),
  ].join(''),
])

it('finds headings, lists and tables', async () => {
  expect(await converted(order, pdf, MIME.markdown)).toMatch(
    /# Spring order\n\nThese seeds.*\n\n- Keep them dry\n- Keep them cool\n\n\| Seed \| Packets \| Price \|\n/,
  )
  expect(await converted(order, pdf, MIME.json)).toMatchObject([{ Seed: 'Peas' }, { Price: '4.25' }, { Packets: '7' }])
})

it.each(['text', 'markdown'])('its %s leads back to the page and the box of each word', async (format) => {
  const rendered = renderLayout(await converted(order, pdf, MIME.layout), format)
  expect(rendered.text).toBe(await converted(order, pdf, MIME[format]))
  const places = [...rendered.text.matchAll(/3\.50/g)].flatMap(({ index }) => rendered.locate(index, index + 4))
  const boxAt = (y) => [372 / 595, (833 - y) / 842, 392 / 595, (844 - y) / 842].map((share) => expect.closeTo(share, 2))
  expect(places).toEqual([624, 592].map((y) => ({ quote: '3.50', page: 2, box: boxAt(y) })))
})

it("gives way to a user's conversion", async () => {
  const converter = new BuiltInFormatConverter([{ from: pdf, to: text, convert: () => 'Mine' }])
  expect(await converter.convert(order, pdf, MIME.markdown)).toBe('Mine\n')
  expect(await converter.convert(order, pdf, MIME.html)).toBe('<p>Mine</p>\n')
})

it("prints nothing, and leaves the caller's bytes whole", async () => {
  const spies = ['log', 'info', 'warn'].map((name) => vi.spyOn(console, name))
  const bytes = pdfOf([`${hello} unknownOperator`])
  const copy = bytes.slice()
  expect(await converted(bytes, pdf, text)).toBe('Hello')
  expect(bytes).toEqual(copy)
  for (const spy of spies) expect(spy).not.toHaveBeenCalled()
})

it('reads what was typed into a form', async () => {
  const page = '/Annots [<< /Subtype /Widget /FT /Tx /T (Name) /V (Ada) /Rect [0 0 90 20] >>]'
  expect(await converted(pdfOf([hello], { page }), pdf, text)).toBe('Hello\n\nName: Ada')
})

it('reports scanned pages among others, and not blank ones', async () => {
  const { value, notices } = await convert(pdfOf([hello, PICTURE, PICTURE, '']), pdf, text)
  expect(value).toBe('Hello')
  expect(notices).toMatchObject([refused('input/scanned', 'pages 2-3.')])
})

it('reads a font that needs a Japanese character map', async () => {
  expect(await converted(pdfOf([hello + JAPANESE]), pdf, text)).toContain('日本')
})

const key = `<${'ab'.repeat(32)}>`
const trailer = `/ID [<01> <01>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O ${key} /U ${key} >>`
it.each([
  ['input/scanned', 'scanned', pdfOf([PICTURE])],
  ['input/no-text', 'blank', pdfOf([''])],
  ['input/encrypted', 'encrypted', pdfOf([hello], { trailer })],
  ['input/truncated', 'truncated', pdfOf([hello, hello]).slice(0, -300)],
  ['input/damaged', 'damaged', Buffer.from('%PDF-1.4\nnothing\n%%EOF\n')],
  ['input/wrong-format', 'not a PDF', Buffer.from('<html>')],
  ['input/empty', 'empty', new Uint8Array()],
])('refuses with %s', async (code, words, bytes) => {
  await expect(converted(bytes, pdf, text)).rejects.toMatchObject(refused(code, words))
})

it('reads a long flat list of pages whole', async () => {
  const numbers = Array.from({ length: 1000 }, (_, index) => `Page ${index} ${'of a long book '.repeat(4)}ends`)
  const long = Buffer.from(pdfOf(numbers.map((words) => line(words, 700))))

  expect((await converted(long, pdf, text)).split('\n\n')).toEqual(numbers)
})

it.each([3, 1000])('a damaged list of %i pages is told, and does not end the process', async (length) => {
  const bytes = Buffer.from(pdfOf(Array(length).fill(hello)))
  for (const page of [' 6 0 R', ' 8 0 R']) bytes.write(' 3 9 R', bytes.indexOf(page))
  const words = ['run', 'text-extractor', '-i', 'a.pdf', '--on', 'memory', '--json']
  const { code, json } = await slotwise(scratch({ 'a.pdf': bytes }), words)
  expect([code, json.diagnostics]).toMatchObject([0, [{ message: expect.stringContaining('pages 2-3') }]])
})

it('passes over a page that has only a rule, and reports one with a drawing, also inside a form', async () => {
  const drawing = '100 100 m 200 300 300 300 400 100 c f'
  const xObject = { content: drawing, entries: '/Subtype /Form /BBox [0 0 595 842]' }
  const pdf = pdfOf([line('Sow thinly.', 700), '72 700 m 500 700 l S', drawing, '/X Do'], { xObject })
  const messages = []
  await convert(pdf, MIME.pdf, MIME.text, { report: ({ message }) => messages.push(message) })
  expect(messages).toEqual(['Only a drawing, so text may be missing: pages 3-4.'])
})

it('gives each page of a long file once, in order', async () => {
  const numbers = Array.from({ length: 1600 }, (_, index) => `p${index}`)
  const read = await converted(pdfOf(numbers.map((name) => line(name, 700))), pdf, text)
  expect(read.split(/\s+/)).toEqual(numbers)
})
