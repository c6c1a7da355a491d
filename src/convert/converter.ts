import type { Diagnostic, Json, JsonObject } from '../base/index.js'
import type { QualityMetadata } from '../define/index.js'

/** The parsed value for JSON, YAML and CSV, a string for text, and bytes for anything else. */
export type Content = Json | Uint8Array

export interface ConvertOptions {
  /** The JSON Schema that the result is meant to fit. CSV cells take the types that it asks for. */
  schema?: Json
  /** How the source file was written (a CSV delimiter, for one), as `decodeContent` found it. */
  dialect?: JsonObject
  /** The name to use in messages. */
  file?: string
  /** Says that a string given for JSON, YAML or CSV is the value itself, and not source text to parse. */
  parsed?: boolean
  /** Told of anything that was skipped, assumed or changed. */
  report?: (notice: Diagnostic) => void
  /** Told how far the result can be trusted, where OCR made it or pages could not be read. */
  score?: (quality: QualityMetadata) => void
  /** Told as the pages of a document are read. */
  progress?: (pagesRead: number, pages: number) => void
  /** Ends the reading of a document. */
  signal?: AbortSignal
  /** Keeps read documents for other processes. */
  cache?: DocumentCache
}

export interface DocumentCache {
  get(key: string): Promise<string | undefined>
  set(key: string, entry: string): Promise<void>
}

/** How documents are read. */
export interface DocumentSettings {
  /** For OCR, by Tesseract's codes. Each but `eng` needs its package, such as `@tesseract.js-data/deu`. */
  languages?: readonly string[]
  /** The folder whose `node_modules` has those packages; by default the current one. */
  dir?: string
  /** How long a reader may go without finishing pages. */
  timeoutMs?: number
  /** The most memory that one reader may take. */
  memoryMb?: number
}

/** What is known of a conversion before it runs. */
export interface ConversionRoute {
  /** The formats passed through, both ends included. */
  formats: readonly string[]
  /** Whether some valid source can fail to convert. Such a hand-off is checked at run time, never proved. */
  canFail: boolean
  /** Whether it changes what the data is (records into prose, or back), and so happens only where `as:` asks. */
  explicit: boolean
  /** Set where none of its steps is the project's own, so that what the built-in ones refuse is known. */
  builtIn?: boolean
  /** Changes whenever the result could, so that cached results are not reused across it. */
  version: string
}

export interface FormatConverter {
  canConvert(fromMimeType: string, toMimeType: string): boolean
  convert(content: unknown, fromMimeType: string, toMimeType: string, options?: ConvertOptions): Promise<unknown>
  /** Without this, every conversion is taken to be one that can fail. */
  route?(fromMimeType: string, toMimeType: string): ConversionRoute | undefined
}

/** One step that a converter can take. Routes are chains of these. */
export interface Conversion {
  from: string
  to: string
  convert(content: unknown, options: ConvertOptions): unknown
  /** True unless set. */
  canFail?: boolean
  /** False unless set. */
  explicit?: boolean
  /** Raise it when the output changes. By default, a checksum of the function's source. */
  version?: string
}

export interface DecodeOptions {
  /** The name to use in messages. */
  file?: string
  /** The JSON Schema that the content is meant to fit. It helps to find a CSV header under a title. */
  schema?: Json
}

export interface DecodedContent {
  content: Content
  dialect?: JsonObject
  /** What was skipped or assumed while reading: a title above a header, a guessed encoding. */
  notices: Diagnostic[]
}
