import { LiteParse, type TextItem } from '@llamaindex/liteparse'
import { infoDiagnostic } from '../../base/index.js'
import type { Box, LayoutBlock, LayoutPage } from '../../define/index.js'
import type { JobContext } from '../documents/jobs.js'
import { type Rect, shareOf } from '../layout/geometry.js'
import { blocksOf } from '../pdf/blocks.js'
import { hyphenationOf } from '../pdf/hyphens.js'
import type { PlacedWord } from '../pdf/page-words.js'
import { PARSER_OPTIONS } from '../pdf/read.js'
import { evenlyLit, type Grey, greyOf, greyOfPage, imageOf } from './picture.js'
import { measurePrint } from './print.js'
import { confidenceOf, type OcrLanguage, type OcrLine, type OcrWord, recognize } from './recognize.js'
import { withSecondLook } from './second-look.js'

/** The size of letter, in pixels, that the engine reads best. */
const LETTER_SIZE = 26
/** Joins the dots of worn print, and smooths the steps of a picture that was enlarged. */
const BLUR = 1
const MOST_PIXELS = 14_000_000
/** Below this, the page may be lying on its side or upside down. */
const UPRIGHT_CONFIDENCE = 0.6
const SCAN_CONFIDENCE = 0.7
const WORN_CONFIDENCE = 0.72
/** The side of a page, in dots of a till's printer. */
const PIXELS_FOR_A_DOT = 1200
const PROBE_PIXELS = 900
const FONT_POINTS = 10

const arranger = new LiteParse({ ...PARSER_OPTIONS, extractBlocks: true })

/** A picture as the engine is shown it: scaled, and then turned clockwise about its middle. */
interface View extends Grey {
  rotation: number
  unturned: { width: number; height: number }
}

const wordsIn = (lines: readonly OcrLine[]): OcrWord[] => lines.flatMap(({ words }) => words)
const legibleIn = (lines: readonly OcrLine[]): number =>
  wordsIn(lines).filter(({ text, confidence }) => confidence >= 0.7 && /[\p{L}\p{N}]{3}|\p{Lo}/u.test(text)).length

/** Adds what OCR finds to a page. Text that the file holds for it stays, and is not read a second time. */
export async function readByOcr(
  job: JobContext,
  known: LayoutPage,
  languages: readonly OcrLanguage[],
): Promise<LayoutPage> {
  const size = known.width && known.height ? { width: known.width, height: known.height } : undefined
  const { grey: picture, width, height } = await greyOfPage(job, known.number, size)
  const { unread, ...page } = { ...known, width, height }
  const grey = await evenlyLit(withoutKnownText(picture, known.blocks))

  const isBlank = grey.pixels.every((value) => value > 200) && unread === 'input/no-text'
  const failed = unread && !isBlank ? { ...page, unread } : page
  const read = (view: Grey, isOneLine = false): Promise<OcrLine[]> => {
    job.renew()
    return recognize(view, languages, isOneLine)
  }

  let reading = await readLevel(grey, read)
  if (!reading) return failed
  // A page that has text of its own needs no more, and its picture is as likely a chart or a photo as a scan.
  if (!unread && confidenceOf(wordsIn(reading.lines)) < SCAN_CONFIDENCE) {
    job.report(
      infoDiagnostic('input/left-out', `A picture in which OCR finds no clear text is left out: page ${page.number}.`),
    )
    return page
  }
  // Print that has worn into dots misleads the measuring of its size and direction. Blurring joins them.
  if (confidenceOf(wordsIn(reading.lines)) < WORN_CONFIDENCE) {
    const radius = Math.max(1, Math.sqrt(grey.width * grey.height) / PIXELS_FOR_A_DOT)
    const joined = await readLevel(await greyOf(imageOf(grey).blur(radius)), read)
    if (joined && legibleIn(joined.lines) > legibleIn(reading.lines)) reading = joined
  }
  let { view, lines } = reading
  if (confidenceOf(wordsIn(lines)) < UPRIGHT_CONFIDENCE) {
    const probe = await viewOf(busiestPart(view, lines), 0)
    const counts: number[] = []
    for (const turn of [0, 180, 90, 270]) counts.push(legibleIn(await read(await viewOf(probe, turn))))
    const turn = [0, 180, 90, 270][counts.indexOf(Math.max(...counts))]
    if (turn) {
      view = await viewOf(reading.scaled, view.rotation + turn)
      lines = await read(view)
    }
  }
  if (legibleIn(lines) === 0) return failed
  lines = await withSecondLook(lines, view, (strip) => read(strip, true))
  const confidence = Math.round(confidenceOf(wordsIn(lines)) * 1000) / 1000
  const rotation = Math.round(((view.rotation + 360) % 360) * 10) / 10
  return { ...page, ocr: { confidence, rotation }, blocks: [...known.blocks, ...arrange(lines, view)] }
}

/** Reads a picture at the size and the angle that its print asks for. Undefined for a blank one. */
async function readLevel(
  grey: Grey,
  read: (view: Grey) => Promise<OcrLine[]>,
): Promise<{ scaled: Grey; view: View; lines: OcrLine[] } | undefined> {
  const print = measurePrint(grey)
  if (!print) return undefined
  const scale = Math.min(LETTER_SIZE / print.letterSize, 4, Math.sqrt(MOST_PIXELS / (grey.width * grey.height)))
  const scaled = await greyOf(
    imageOf(grey)
      .resize(Math.ceil(grey.width * scale))
      .blur(BLUR),
  )
  const view = await viewOf(scaled, print.rotation)
  return { scaled, view, lines: await read(view) }
}

function withoutKnownText(grey: Grey, blocks: readonly LayoutBlock[]): Grey {
  const { pixels, width, height } = grey
  const words = blocks
    .flatMap((block) => (block.kind === 'table' ? block.rows.flat() : block))
    .flatMap((text) => text.words ?? [])
  for (const [, , left, top, right, bottom] of words) {
    const [from, to] = [Math.max(0, Math.floor(left * width) - 2), Math.min(width, Math.ceil(right * width) + 2)]
    for (let y = Math.floor(top * height); y < bottom * height; y++) pixels.fill(255, y * width + from, y * width + to)
  }
  return grey
}

async function viewOf(grey: Grey, rotation: number): Promise<View> {
  const turned = await greyOf(imageOf(grey).rotate(rotation, { background: 'white' }))
  return { ...turned, rotation, unturned: { width: grey.width, height: grey.height } }
}

/** A square round the middle one of the words, which is enough to tell which way is up. */
function busiestPart(grey: Grey, lines: readonly OcrLine[]): Grey {
  const words = wordsIn(lines)
  const middle = (side: 'x' | 'y', whole: number): number =>
    words.map((word) => word[side]).sort((a, b) => a - b)[words.length >> 1] ?? whole / 2
  const [width, height] = [Math.min(PROBE_PIXELS, grey.width), Math.min(PROBE_PIXELS, grey.height)]
  const left = Math.round(Math.max(0, Math.min(middle('x', grey.width) - width / 2, grey.width - width)))
  const top = Math.round(Math.max(0, Math.min(middle('y', grey.height) - height / 2, grey.height - height)))
  const pixels = new Uint8Array(width * height)
  for (let y = 0; y < height; y++) {
    const start = (top + y) * grey.width + left
    pixels.set(grey.pixels.subarray(start, start + width), y * width)
  }
  return { pixels, width, height }
}

/** Finds columns, paragraphs and tables, as for a PDF's own text. */
function arrange(lines: readonly OcrLine[], view: View): LayoutBlock[] {
  const heights = lines.map(({ height }) => height).sort((a, b) => a - b)
  const usual = heights[heights.length >> 1] ?? LETTER_SIZE
  const points = FONT_POINTS / usual
  const words: PlacedWord[] = []
  const textItems: TextItem[] = []
  for (const line of lines) {
    // Lines are given one height, since specks and rules stretch them. Only much larger print is a heading.
    const tallest = line.words.map(({ height }) => height).sort((a, b) => a - b)[line.words.length >> 1] ?? 0
    const height = tallest > usual * 1.4 && confidenceOf(line.words) > 0.8 ? FONT_POINTS * 1.5 : FONT_POINTS
    const y = (line.y + line.height / 2) * points - height / 2
    let item: TextItem | undefined
    for (const word of line.words) {
      const { text, confidence } = word
      const [x, width] = [word.x * points, word.width * points]
      if (item && x - item.x - item.width < height * 1.2) {
        item.text += ` ${text}`
        item.width = x + width - item.x
      } else {
        item = { text, x, y, width, height, fontSize: height, words: [] }
        textItems.push(item)
      }
      words.push({ text, confidence, x, y, width, height, box: boxOnPage(word, view), run: textItems.length })
    }
  }
  const [page] = arranger.parsePages([
    { pageNumber: 1, pageWidth: view.width * points, pageHeight: view.height * points, textItems },
  ]).pages
  return blocksOf(page?.blocks ?? [], words, hyphenationOf(textItems.map(({ text }) => text).join('\n')))
}

/** Turns a rectangle of the view back onto the page as it was given. */
function boxOnPage({ x, y, width, height }: Rect, view: View): Box {
  const [sine, cosine] = [Math.sin((view.rotation * Math.PI) / 180), Math.cos((view.rotation * Math.PI) / 180)]
  const [across, down] = [x + (width - view.width) / 2, y + (height - view.height) / 2]
  const page = view.unturned
  const [middleX, middleY] = [
    page.width / 2 + across * cosine + down * sine,
    page.height / 2 - across * sine + down * cosine,
  ]
  const halfWidth = (Math.abs(width * cosine) + Math.abs(height * sine)) / 2
  const halfHeight = (Math.abs(width * sine) + Math.abs(height * cosine)) / 2
  return [
    shareOf(middleX - halfWidth, page.width),
    shareOf(middleY - halfHeight, page.height),
    shareOf(middleX + halfWidth, page.width),
    shareOf(middleY + halfHeight, page.height),
  ]
}
