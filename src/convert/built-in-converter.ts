import { SlotwiseError, sha256Hex, toJson } from '../base/index.js'
import { contentKindOf, MIME, normalizeMimeType } from '../define/index.js'
import { decodeContent, parseContent } from './content.js'
import { BUILT_IN_CONVERSIONS, typeCells } from './conversions.js'
import type {
  Conversion,
  ConversionRoute,
  ConvertOptions,
  DecodedContent,
  DocumentSettings,
  FormatConverter,
} from './converter.js'
import { documentConversions } from './documents/conversions.js'
import { findSteps, isExplicit, type Step } from './routes.js'

interface Plan {
  steps: readonly Step[]
  route: ConversionRoute
}

interface Source {
  content: unknown
  dialect: ConvertOptions['dialect']
}

/**
 * Converts between JSON, YAML, CSV, Markdown, HTML and text, and reads documents, pictures and mail.
 *
 * @example
 * const converter = new BuiltInFormatConverter()
 * await converter.convert('name;age\nAda;36', 'text/csv', 'application/json') // [{ name: 'Ada', age: '36' }]
 */
export class BuiltInFormatConverter implements FormatConverter {
  #steps: Step[]
  readonly #plans = new Map<string, Plan | undefined>()

  constructor(extra: readonly Conversion[] = [], documents: DocumentSettings = {}) {
    // Of two chains of one length the earlier is taken, and prose keeps more by way of HTML than of a layout.
    this.#steps = [...BUILT_IN_CONVERSIONS, ...documentConversions(this, documents)].map((each) => stepOf(each, true))
    for (const conversion of extra) this.register(conversion)
  }

  /** Adds a conversion, in place of any between the same two formats. It chains with all the others. */
  register(conversion: Conversion): this {
    const step = stepOf(conversion, false)
    if (step.from === step.to) {
      throw new SlotwiseError('usage/conversion', `A conversion needs two formats, and both are ${step.from}.`)
    }
    this.#steps = [step, ...this.#steps.filter(({ from, to }) => from !== step.from || to !== step.to)]
    this.#plans.clear()
    return this
  }

  route(fromMimeType: string, toMimeType: string): ConversionRoute | undefined {
    return this.#plan(fromMimeType, toMimeType)?.route
  }

  canConvert(fromMimeType: string, toMimeType: string): boolean {
    return this.#plan(fromMimeType, toMimeType) !== undefined
  }

  /** Takes `content`, a file's bytes, or the source text of JSON, YAML or CSV. Gives `content`. */
  async convert(
    content: unknown,
    fromMimeType: string,
    toMimeType: string,
    options: ConvertOptions = {},
  ): Promise<unknown> {
    const [from, to] = [normalizeMimeType(fromMimeType), normalizeMimeType(toMimeType)]
    const steps = this.#plan(from, to)?.steps
    if (!steps) {
      const hint = 'Add one with converter.register({ from, to, convert }).'
      throw new SlotwiseError('usage/no-conversion', `There is no conversion from ${from} to ${to}.`, { hint })
    }
    // The schema describes the final result, and so means nothing to the steps before the last.
    const optionsAt = (index: number): ConvertOptions =>
      index >= steps.length - 1 ? options : { ...options, schema: undefined }

    let source = await readSource(content, from, optionsAt(0))
    if (steps.length === 0 && from === MIME.csv)
      return typeCells(source.content, { ...options, dialect: source.dialect })
    for (const [index, step] of steps.entries()) {
      const given = step.builtIn ? source.content : copyOf(source.content, step.from)
      const result = await step.convert(given, { ...optionsAt(index), dialect: source.dialect, parsed: true })
      // A user's conversion may give bytes or source text, as a caller may.
      const next = { ...optionsAt(index + 1), dialect: undefined, parsed: step.builtIn }
      source = await readSource(result, step.to, next)
      if (!step.builtIn && step.to === MIME.csv && index === steps.length - 1) {
        return typeCells(source.content, { ...options, dialect: source.dialect })
      }
    }
    return source.content
  }

  #plan(fromMimeType: string, toMimeType: string): Plan | undefined {
    const [from, to] = [normalizeMimeType(fromMimeType), normalizeMimeType(toMimeType)]
    const key = `${from};${to}`
    if (!this.#plans.has(key)) {
      const steps = findSteps(this.#steps, from, to)
      this.#plans.set(key, steps && { steps, route: routeOf(from, steps) })
    }
    return this.#plans.get(key)
  }
}

function stepOf(conversion: Conversion, builtIn: boolean): Step {
  return {
    from: normalizeMimeType(conversion.from),
    to: normalizeMimeType(conversion.to),
    convert: (content, options) => conversion.convert(content, options),
    canFail: conversion.canFail ?? true,
    explicit: conversion.explicit ?? false,
    version: conversion.version ?? sha256Hex(String(conversion.convert)).slice(0, 12),
    builtIn,
  }
}

function routeOf(from: string, steps: readonly Step[]): ConversionRoute {
  return Object.freeze({
    // A layout on the way is how a document is read, and no format that its reader asked for.
    formats: Object.freeze([
      from,
      ...steps.filter((step) => step.to !== MIME.layout || step === steps.at(-1)).map((step) => step.to),
    ]),
    canFail: steps.some((step) => step.canFail),
    explicit: isExplicit(steps),
    builtIn: steps.every((step) => step.builtIn),
    version: steps.map((step) => (step.builtIn ? step.version : `custom-${step.version}`)).join('+') || '1',
  })
}

async function readSource(content: unknown, format: string, options: ConvertOptions): Promise<Source> {
  let decoded: DecodedContent
  if (content instanceof Uint8Array) decoded = await decodeContent(content, format, options)
  else if (typeof content === 'string' && !options.parsed && contentKindOf(format) === 'structured') {
    decoded = await parseContent(content, format, options)
  } else return { content, dialect: options.dialect }
  for (const notice of decoded.notices) options.report?.(notice)
  return {
    content: decoded.content,
    dialect: decoded.dialect ? { ...decoded.dialect, ...options.dialect } : options.dialect,
  }
}

/** A user's conversion may change what it is given; the caller's value must not change. */
function copyOf(content: unknown, format: string): unknown {
  if (content instanceof Uint8Array) return Buffer.from(content)
  return contentKindOf(format) === 'structured' ? toJson(content) : content
}
