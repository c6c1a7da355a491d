import sharp from 'sharp'
import { expect, it } from 'vitest'
import { MIME } from '../../define/config/index.js'
import { convert, converted, refused } from '../convert.fixture.js'
import { BuiltInFormatConverter, pagePicture, renderLayout } from '../index.js'
import { line, pdfOf } from '../pdf/pdf.fixture.js'
import { INVOICE, pdfWithScan, SCAN, scanOf } from './scan.fixture.js'

const { layout, text } = MIME
const scan = await scanOf()

function placeOf(document, words) {
  const rendered = renderLayout(document)
  const start = rendered.text.indexOf(words)
  return rendered.locate(start, start + words.length)[0]
}
const middleOf = ({ box: [left, top, right, bottom] }) => [(left + right) / 2, (top + bottom) / 2]
const near = (...numbers) => numbers.map((number) => expect.closeTo(number, 1))

it.each([
  ['upright', MIME.png, (image) => image.png(), [0.31, 0.78]],
  ['on its side', MIME.webp, (image) => image.rotate(90).webp(), [0.22, 0.31]],
  ['upside down', MIME.tiff, (image) => image.rotate(180).tiff(), [0.69, 0.22]],
  ['skewed', MIME.jpeg, (image) => image.rotate(8, { background: 'white' }).jpeg(), [0.31, 0.67]],
  [
    'turned by its camera',
    MIME.jpeg,
    (image) => image.rotate(270).withMetadata({ orientation: 6 }).jpeg(),
    [0.31, 0.78],
  ],
  ['light on dark', MIME.png, (image) => image.negate({ alpha: false }).png(), [0.31, 0.78]],
])('reads a picture that is %s, and places its words as it is seen', async (_, format, change, middle) => {
  const document = await converted(await change(sharp(scan)).toBuffer(), format, layout)
  expect(renderLayout(document).text.split(/\n+/)).toEqual(INVOICE)
  const word = placeOf(document, 'payable')
  expect(middleOf(word)).toEqual(near(...middle))
  expect(word.confidence).toBeGreaterThan(0.8)
})

it('reads by OCR only the pages that need it, and keeps the text that they have', async () => {
  const scores = []
  const bytes = await pdfWithScan([line('Letter', 700), SCAN + line('Received', 100), ''])
  const { value, notices } = await convert(bytes, MIME.pdf, layout, { score: (quality) => scores.push(quality) })
  expect(value.pages.map(({ ocr }) => ocr !== undefined)).toEqual([false, true, false])
  expect(renderLayout(value).text.split(/\n+/)).toEqual(['Letter', 'Received', ...INVOICE])
  expect(placeOf(value, '1250.50').page).toBe(2)
  expect([scores, notices]).toEqual([[{ confidence: value.pages[1].ocr.confidence }], []])
})

it('reads every page of a TIFF', async () => {
  const bytes = await sharp([scan, await scanOf(['Second sheet'])], { join: { animated: true } })
    .tiff()
    .toBuffer()
  expect(placeOf(await converted(bytes, MIME.tiff, layout), 'Second sheet').page).toBe(2)
})

it('draws a page on demand', async () => {
  const bytes = pdfOf(['', line('Two', 700)])
  expect(await pagePicture(bytes, 2, { pixels: 421 })).toMatchObject({ height: 421 })
  await expect(pagePicture(bytes, 3)).rejects.toMatchObject(refused('usage/arguments', 'no page 3'))
})

const blank = (side) =>
  sharp({ create: { width: side, height: side, channels: 3, background: 'white' } })
    .png()
    .toBuffer()
it.each([
  ['input/scanned', 'no legible text', () => blank(50)],
  ['input/damaged', 'damaged PNG', () => scan.subarray(0, 900)],
  ['input/wrong-format', 'not a PNG', () => Buffer.from('<svg xmlns="http://www.w3.org/2000/svg"/>')],
])('refuses with %s', async (code, words, bytes) => {
  await expect(converted(await bytes(), MIME.png, text)).rejects.toMatchObject(refused(code, words))
})

it('names the package of a language that is not installed', async () => {
  const reading = new BuiltInFormatConverter([], { languages: ['deu'] }).convert(scan, MIME.png, text)
  await expect(reading).rejects.toMatchObject({
    code: 'usage/no-reader',
    hint: 'Run npm install @tesseract.js-data/deu',
  })
})

it('reads print that has worn into dots', async () => {
  const { data, info } = await sharp(scan).toColourspace('b-w').raw().toBuffer({ resolveWithObject: true })
  const dotted = data.map((value, at) => (at % 4 < 1 || Math.floor(at / info.width) % 7 < 1 ? 255 : value))
  const picture = await sharp(dotted, { raw: { ...info, channels: 1 } })
    .png()
    .toBuffer()
  expect(await converted(picture, MIME.png, text)).toContain('Invoice number 4711')
})
