// The documents that evidence points into: their words with their places, and their pages as pictures.

import { layoutFrom } from '../../../agents/index.js'
import { SlotwiseError } from '../../../base/index.js'
import { attachmentOf, pagePicture } from '../../../convert/index.js'
import { type DocumentLayout, type LayoutPage, MIME, normalizeMimeType } from '../../../define/index.js'
import { RunContent } from '../../../engine/index.js'
import { Recent } from '../../runs/recent.js'
import { Turns } from '../../runs/turns.js'
import type { Service } from '../../service.js'
import type { DocumentView } from './api.js'

const KEPT_BYTES = 32 * 1024 * 1024
const DRAWN: readonly string[] = [MIME.pdf, MIME.png, MIME.jpeg, MIME.tiff, MIME.webp]

export interface StoredDocument {
  name: string
  mimeType: string
  checksum: string
  read(): Promise<unknown>
}

export class Documents {
  readonly #layouts = new Recent<DocumentLayout>(KEPT_BYTES)
  readonly #pictures = new Recent<Uint8Array>(KEPT_BYTES)
  readonly #turns = new Turns()

  constructor(private readonly service: Service) {}

  async outline(document: StoredDocument): Promise<DocumentView> {
    const isDrawn = DRAWN.includes(normalizeMimeType(document.mimeType))
    const { pages } = await this.layout(document)
    return {
      name: document.name,
      pages: pages.map(({ blocks, ...page }) => ({ ...page, hasPicture: isDrawn || blocks.some(hasWords) })),
    }
  }

  async page(document: StoredDocument, index: number): Promise<LayoutPage> {
    const page = (await this.layout(document)).pages[index]
    if (page) return page
    throw new SlotwiseError('usage/unknown-output', `${document.name} has no page ${index + 1}.`)
  }

  picture(document: StoredDocument, index: number): Promise<Uint8Array> {
    const key = `${document.checksum} ${index}`
    return this.#turns.take(key, async () => {
      const known = this.#pictures.get(key)
      if (known) return known
      const [{ number, part }, whole] = [await this.page(document, index), await document.read()]
      const format = normalizeMimeType(document.mimeType)
      const bytes = whole instanceof Uint8Array && part !== undefined ? await attachmentOf(whole, format, part) : whole
      if (!(bytes instanceof Uint8Array))
        throw new SlotwiseError('input/wrong-format', `${document.name} is neither a PDF nor a picture.`)
      const { png } = await pagePicture(bytes, number, { file: document.name })
      this.#pictures.set(key, png, png.length)
      return png
    })
  }

  layout(document: StoredDocument): Promise<DocumentLayout> {
    const key = `${document.checksum} ${document.mimeType}`
    return this.#turns.take(key, async () => {
      const known = this.#layouts.get(key)
      if (known) return known
      const layout = await this.#read(document)
      this.#layouts.set(key, layout, Math.min(JSON.stringify(layout).length, KEPT_BYTES / 2))
      return layout
    })
  }

  async #read({ name, mimeType, read }: StoredDocument): Promise<DocumentLayout> {
    const { exposure, source } = this.service
    const cache = new RunContent(source.archive.store).documents
    try {
      return await layoutFrom(await read(), mimeType, name, (content, from, to, file) =>
        exposure.catalog.converter.convert(content, from, to, { file, cache }),
      )
    } catch (thrown) {
      // A person can read what OCR cannot, such as handwriting.
      if (!(thrown instanceof SlotwiseError) || !/^input\/(scanned|no-text|unreadable-font)$/.test(thrown.code))
        throw thrown
      return { formatVersion: 1, pages: [{ number: 1, unread: thrown.code, blocks: [] }] }
    }
  }
}

const hasWords = (block: LayoutPage['blocks'][number]): boolean =>
  block.kind === 'table' ? block.rows.some((row) => row.some(({ words }) => words)) : block.words !== undefined
