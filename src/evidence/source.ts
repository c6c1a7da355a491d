import { firstIndex } from '../base/index.js'
import { type LayoutSource, type RenderedLayout, renderLayout } from '../convert/index.js'
import type { Box, DocumentLayout, EvidenceSource, LayoutPage } from '../define/index.js'

/** A half-open range of a source's text. */
export interface Span {
  start: number
  end: number
}

export interface SourcePage extends Span {
  layout: LayoutPage
  locate: RenderedLayout['locate']
}

const PAGE_BREAK = '\n\n'

/** A read document as one text, with the way back to its pages. */
export class Source {
  readonly text: string
  readonly pages: SourcePage[] = []

  constructor(
    layout: Pick<DocumentLayout, 'pages'>,
    readonly file: string,
  ) {
    let text = ''
    for (const page of layout.pages) {
      // The name of a sheet or an attachment is not written on its page.
      const blocks = page.blocks.filter(({ kind }) => kind !== 'name')
      const rendered = renderLayout({ pages: [{ ...page, blocks }] })
      const start = text.length
      this.pages.push({
        start,
        end: start + rendered.text.length,
        layout: page,
        locate: (from, to) => rendered.locate(from - start, to - start),
      })
      text += rendered.text + PAGE_BREAK
    }
    this.text = text
  }

  pageAt(offset: number): SourcePage | undefined {
    return this.pages[firstIndex(this.pages, ({ end }) => end >= offset)]
  }

  textOf({ start, end }: Span): string {
    return this.text.slice(start, end)
  }

  /** What OCR thought of the least sure word of a span; undefined where the text is the file's own. */
  ocrConfidenceOf(span: Span): number | undefined {
    const scores = this.#partsOf(span).flatMap(({ confidence }) => confidence ?? [])
    return scores.length > 0 ? Math.min(...scores) : undefined
  }

  /** Where a span stands. One that runs over a page's end has the page and the box of its start. */
  placeOf(span: Span): EvidenceSource {
    const parts = this.#partsOf(span)
    const [first] = parts
    const place: EvidenceSource = {
      file: first?.part === undefined ? this.file : `${this.file}/${first.part}`,
      quote: this.textOf(span),
    }
    const boxes = parts.flatMap(({ box }) => (box ? [box] : []))
    if (first && boxes.length > 0) Object.assign(place, { page: first.page, box: boxAround(boxes) })
    if (first?.cell) place.cell = first.cell
    const [start, end] = [first?.range?.[0], parts.at(-1)?.range?.[1]]
    if (start !== undefined && end !== undefined) place.range = [start, end]
    return place
  }

  #partsOf({ start, end }: Span): LayoutSource[] {
    return this.pageAt(start)?.locate(start, end) ?? []
  }
}

export function boxAround(boxes: readonly Box[]): Box {
  return boxes.reduce((a, b) => [
    Math.min(a[0], b[0]),
    Math.min(a[1], b[1]),
    Math.max(a[2], b[2]),
    Math.max(a[3], b[3]),
  ])
}

/** Makes `make` run once for each key, and keeps its result no longer than the key. */
export function oncePer<Key extends object, Rest extends unknown[], Result extends object>(
  make: (key: Key, ...rest: Rest) => Result,
): (key: Key, ...rest: Rest) => Result {
  const made = new WeakMap<Key, Result>()
  return (key, ...rest) => {
    const result = made.get(key) ?? make(key, ...rest)
    made.set(key, result)
    return result
  }
}
