import { LiteParse, type ParseBatch, type ParsedPage, type TextItem, type WordBox } from '@llamaindex/liteparse'
import { infoDiagnostic, warningDiagnostic } from '../../base/index.js'
import type { LayoutBlock, LayoutPage } from '../../define/index.js'
import type { JobContext } from '../documents/jobs.js'
import { numbered, refusal } from '../findings.js'
import { boxOf, type Rect } from '../layout/geometry.js'
import { FORMAT_LIMITS } from '../limits.js'
import { blocksOf } from './blocks.js'
import { type Hyphenation, hyphenationOf } from './hyphens.js'
import { pdfBytesOf, withFormDeclared, withPdf } from './open.js'
import type { PlacedWord } from './page-words.js'

export interface PdfText {
  /** The pages that need OCR, each with the fault that it has if OCR finds nothing either. */
  forOcr: { number: number; fault: string | undefined }[]
}

const BATCH_PAGES = 50
const MOST_BATCHES = 30
const LIGATURE = /[\uFB00-\uFB06]/g
/** A scan may carry a stamp or a page number as real text. */
const STAMP_LENGTH = 60
/** A letterhead may be real text above a scan, which then covers at least `LARGE_PICTURE` of the page. */
const LETTERHEAD_LENGTH = 400
const LARGE_PICTURE = 0.2
/** In square points: less is a rule or a bullet. */
const SMALLEST_DRAWING = 200
/** In points. */
const [THICKEST_RULE, SHORTEST_RULE] = [6, 100]
const WHITE = 'ffffffff'

export const PARSER_OPTIONS = {
  ocrEnabled: false,
  quiet: true,
  maxPages: FORMAT_LIMITS.pdfPages + 1,
  continueOnPageError: true,
  keepHeadersFooters: true,
  preserveVerySmallText: true,
  extractLinks: false,
}

const parser = new LiteParse({
  ...PARSER_OPTIONS,
  extractBlocks: true,
  emitWordBoxes: true,
  extractFormFields: true,
  extractAnnotations: true,
})

/** Delivers every page with the text that the file holds for it, and says which need OCR. */
export function readPdfText(job: JobContext): Promise<PdfText> {
  const { file } = job
  return withPdf(job, async () => {
    const garbled: number[] = []
    const pictured: number[] = []
    const withLostFields: number[] = []
    const sparse = new Map<number, number>()
    let wordCount = 0
    const batches = batchesOf(withFormDeclared(pdfBytesOf(job)))
    for await (const { startPage, endPage, totalPages, result } of batches) {
      if (totalPages > FORMAT_LIMITS.pdfPages)
        throw refusal('input/too-large', `has ${totalPages} pages; the limit is ${FORMAT_LIMITS.pdfPages}`, { file })
      const hyphenation = hyphenationOf(
        result.pages.flatMap(({ textItems }) => textItems.map(({ text }) => text)).join('\n'),
      )
      const pages: LayoutPage[] = []
      for (let number = startPage; number <= endPage; number++) {
        const page = result.pages.find(({ pageNum }) => pageNum === number)
        if (!page) {
          pages.push({ number, unread: 'input/damaged', blocks: [] })
          continue
        }
        const words = wordsOf(page)
        const text = words.map((word) => word.text).join('')
        wordCount += words.length
        if ((text.match(/[\uFFFD\p{Co}\p{Cc}]/gu)?.length ?? 0) * 3 > text.length) garbled.push(number)
        else if (text.length < LETTERHEAD_LENGTH) sparse.set(number, text.length)
        else if (hasLargePicture(page)) pictured.push(number)
        if (!page.formFields?.length && page.annotations?.some(({ subtype }) => subtype === 'widget'))
          withLostFields.push(number)
        pages.push(pageOf(page, words, hyphenation))
      }
      if (wordCount > FORMAT_LIMITS.pdfWords)
        throw refusal('input/too-large', `has over ${FORMAT_LIMITS.pdfWords} words`, { file })
      job.deliver(pages, totalPages)
    }
    if (pictured.length > 0)
      job.report(infoDiagnostic('input/left-out', `Pictures among text are not read: ${numbered('page', pictured)}.`))
    if (withLostFields.length > 0) {
      const message = `Left out: the fields of a form that the file does not declare (${numbered('page', withLostFields)}).`
      job.report(warningDiagnostic('input/left-out', message, { hint: 'Print it to a new PDF.' }))
    }
    const forOcr = [
      ...garbled.map((number) => ({ number, fault: 'input/unreadable-font' })),
      ...(await scansAmong(sparse, job)),
    ]
    return { forOcr }
  })
}

/** Each batch costs the library time for every page of the file, so a long file is begun again in larger batches. */
async function* batchesOf(pdf: Buffer, batchSize = BATCH_PAGES): AsyncGenerator<ParseBatch> {
  for await (const batch of parser.parseBatches(pdf, { batchSize })) {
    const wanted = Math.ceil(batch.totalPages / MOST_BATCHES)
    if (wanted > batchSize && batch.totalPages <= FORMAT_LIMITS.pdfPages) return yield* batchesOf(pdf, wanted)
    yield batch
  }
}

/** Looks again at the pages that have little text, by its length, for what else they hold. */
async function scansAmong(sparse: ReadonlyMap<number, number>, job: JobContext): Promise<PdfText['forOcr']> {
  if (sparse.size === 0) return []
  const inspector = new LiteParse({
    ...PARSER_OPTIONS,
    includeComplexity: true,
    extractVectorGraphics: true,
    extractAnnotations: true,
    targetPages: [...sparse.keys()].join(),
  })
  const { pages } = await inspector.parse(pdfBytesOf(job))
  return pages.flatMap((page): PdfText['forOcr'] => {
    const { pageNum: number, complexity } = page
    if (!complexity) return []
    const { fullPageImage, imageCoverage, uncoveredVectorArea = 0, layout } = complexity
    const length = sparse.get(number) ?? 0
    const isScan = fullPageImage || imageCoverage >= (length === 0 ? Number.MIN_VALUE : LARGE_PICTURE)
    if (isScan) return [{ number, fault: length < STAMP_LENGTH ? 'input/scanned' : undefined }]
    if (length === 0 && isBlank(page)) return []
    // Letters may have been turned into outlines.
    const isDrawn = uncoveredVectorArea > SMALLEST_DRAWING || (length === 0 && (layout?.figureCount ?? 0) > 0)
    return length === 0 || (isDrawn && length < STAMP_LENGTH)
      ? [{ number, fault: length === 0 ? 'input/no-text' : undefined }]
      : []
  })
}

/** For a page with no text or picture: whether it has nothing but rules and white ground either. */
function isBlank({ annotations = [], vectorGraphics }: ParsedPage): boolean {
  const shapes = vectorGraphics?.shapes ?? []
  const isInk = ({ bbox: { width, height }, stroke, fillColor, hasCurve }: (typeof shapes)[number]): boolean =>
    stroke ? hasCurve || Math.min(width, height) > THICKEST_RULE || width + height < SHORTEST_RULE : fillColor !== WHITE
  return annotations.length === 0 && !shapes.some(isInk)
}

function hasLargePicture({ blocks = [], width, height }: ParsedPage): boolean {
  return blocks.some(
    ({ kind, bbox }) => kind === 'figure' && bbox && bbox.width * bbox.height > width * height * LARGE_PICTURE,
  )
}

function pageOf(page: ParsedPage, words: readonly PlacedWord[], hyphenation: Hyphenation): LayoutPage {
  const blocks = [...blocksOf(page.blocks ?? [], words, hyphenation), ...filledFields(page)]
  return { number: page.pageNum, width: Math.round(page.width), height: Math.round(page.height), blocks }
}

function wordsOf(page: ParsedPage): PlacedWord[] {
  const words: PlacedWord[] = []
  for (const [run, item] of page.textItems.entries()) {
    const hasLigature = item.text.search(LIGATURE) >= 0
    for (const word of wordBoxesOf(item)) {
      const { x, y, width, height } = word
      const text = hasLigature ? word.text.replace(LIGATURE, (ligature) => ligature.normalize('NFKC')) : word.text
      words.push({ text, x, y, width, height, box: boxOf(word, page), run })
    }
  }
  return words
}

/** Where the library's words do not spell the whole of an item, its width is shared out by characters. */
function wordBoxesOf({ text, words = [], x, y, width, height }: TextItem): WordBox[] {
  if (words.length > 0 && words.map((word) => word.text).join(' ') === text.trim()) return words
  const found = [...text.matchAll(/\S+/g)]
  const unit = width / text.length
  return found.map(({ 0: word, index }, position) => ({
    ...((words.length === found.length && words[position]) || {
      x: x + index * unit,
      y,
      width: word.length * unit,
      height,
    }),
    text: word,
  }))
}

/** What was typed into a form, or onto the page, is no part of the page's own text. */
function filledFields(page: ParsedPage): LayoutBlock[] {
  const blockOf = (text: string, rect: Rect | undefined): LayoutBlock => ({
    kind: 'paragraph',
    text: text.replace(/\r\n?/g, '\n'),
    ...(rect && { box: boxOf(rect, page) }),
  })
  const fields = (page.formFields ?? []).flatMap(({ type, name, value, checked, selectedOptions, rect }) => {
    const filled = selectedOptions.length > 1 ? selectedOptions.join(', ') : (value ?? '')
    const isUnticked = /check|radio/.test(type) && checked === false
    return filled === '' || filled === 'Off' || isUnticked ? [] : [blockOf(name ? `${name}: ${filled}` : filled, rect)]
  })
  const typed = (page.annotations ?? []).flatMap(({ subtype, contents, rect }) =>
    /^free_?text$/i.test(subtype) && contents ? [blockOf(contents, rect)] : [],
  )
  return [...fields, ...typed]
}
