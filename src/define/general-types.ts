import { MIME } from './config/index.js'
import { defineType, type TypeDefinition } from './define-type.js'

export type * from './layout.js'

const general = <const Id extends string, const Mime extends string>(id: Id, name: string, mimeType: Mime) =>
  defineType({ id, name, description: `Any ${name}, whatever it is about`, mimeType, tags: ['general'] })

export const Text = general('document/text', 'text', MIME.text)
export const PlainText = general('document/plain-text', 'plain text', MIME.text)
export const Markdown = general('document/markdown', 'Markdown', MIME.markdown)
export const Html = general('document/html', 'HTML', MIME.html)
export const Pdf = general('document/pdf', 'PDF', MIME.pdf)
export const Docx = general('document/docx', 'Word document', MIME.docx)
export const Xlsx = general('document/xlsx', 'Excel workbook', MIME.xlsx)
export const Pptx = general('document/pptx', 'PowerPoint file', MIME.pptx)
export const Email = general('document/email', 'mail', MIME.email)
export const Msg = general('document/msg', 'Outlook mail', MIME.msg)
export const Layout = general('document/layout', 'read document', MIME.layout)
export const JsonData = general('data/json', 'JSON', MIME.json)
export const Yaml = general('data/yaml', 'YAML', MIME.yaml)
export const Csv = general('data/csv', 'CSV', MIME.csv)
export const Png = general('image/png', 'PNG image', MIME.png)
export const Jpeg = general('image/jpeg', 'JPEG image', MIME.jpeg)
export const Tiff = general('image/tiff', 'TIFF image', MIME.tiff)
export const Webp = general('image/webp', 'WebP image', MIME.webp)
export const Bytes = general('data/bytes', 'file', MIME.bytes)

/**
 * Every type that can be read as a document, for an input: `document/any` in YAML.
 * Each is taken as it is, since a conversion on the wire would lose its pictures or its offsets.
 */
export const AnyDocument = [
  Pdf,
  Docx,
  Xlsx,
  Pptx,
  Email,
  Msg,
  Png,
  Jpeg,
  Tiff,
  Webp,
  Layout,
  PlainText,
  Markdown,
  Html,
  Csv,
] as const

/** Types that promise a format and nothing more, so that anything that converts to the format fits them. */
export const GENERAL_TYPES: readonly TypeDefinition[] = [
  Text,
  PlainText,
  Markdown,
  Html,
  Pdf,
  Docx,
  Xlsx,
  Pptx,
  Email,
  Msg,
  Layout,
  JsonData,
  Yaml,
  Csv,
  Png,
  Jpeg,
  Tiff,
  Webp,
  Bytes,
]
