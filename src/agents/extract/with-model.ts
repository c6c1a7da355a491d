// Asks a model about each part of a document, checks its quotes, and joins the answers.

import { type JsonObject, messageOf, SlotwiseError, toBase64 } from '../../base/index.js'
import { numbered, pagePicture, renderLayout, splitLayout } from '../../convert/index.js'
import { type DocumentLayout, MIME, type RunContext, type TypeSchema } from '../../define/index.js'
import { confidenceOf, ground, rounded, Source } from '../../evidence/index.js'
import { failure, type Host } from '../common/adapter.js'
import { AnswerFormat } from '../llm/answer.js'
import { converse } from '../llm/converse.js'
import { paragraphs } from '../llm/prompt.js'
import { ModelSession } from '../llm/session.js'
import type { LlmSettings } from '../llm/settings.js'
import { estimateTokens } from '../llm/tokens.js'
import { Toolbox } from '../llm/toolbox.js'
import type { Extraction } from './adapter.js'
import type { ReadDocument } from './documents.js'
import { layoutOfFile } from './documents.js'
import { withDoubts } from './doubts.js'
import type { Example } from './examples.js'
import { type Answer, merge } from './merge.js'
import { fieldsOf, INSTRUCTION, PART_INSTRUCTION, quoted, verify } from './question.js'
import type { ExtractSettings } from './settings.js'

interface Request {
  document: ReadDocument
  schema: TypeSchema
  description: string | undefined
  settings: ExtractSettings & Pick<LlmSettings, 'model'>
  examples: readonly Example[]
  context: RunContext
  host: Host
}

const AT_ONCE = 4
const MOST_EXAMPLES = 3
/** In characters. A part that is too long at this size fails for another reason than its size. */
const SMALLEST_PART = 400
const POOR_OCR = 0.8
const MOST_PICTURES = 4
const PICTURE_PROVIDERS = /^(openai|azure|anthropic|google)\b/
/** The request or its answer did not fit, so half as much may. */
const TOO_LONG = ['llm/prompt-too-long', 'llm/cut-off']
/** Failures that come from what a part holds. Any other would strike every part, and so ends the step. */
const OF_THE_PART = [...TOO_LONG, 'llm/invalid-answer', 'llm/refused']

export const extractWithModel = (request: Request): Promise<Extraction> => new Reading(request).run()

class Reading {
  readonly #settings: LlmSettings
  readonly #session: ModelSession
  readonly #formats = new Map<boolean, AnswerFormat>()
  readonly #unread: { layout: DocumentLayout; error: SlotwiseError }[] = []
  #shots: JsonObject[] = []
  #partCount = 0
  /** In characters. It shrinks as the model refuses, so that later parts are not refused too. */
  #size: number

  constructor(private readonly request: Request) {
    const { settings, context, host, document } = request
    this.#settings = { ...settings, tools: [], maxToolRounds: 1, evidence: true }
    this.#session = new ModelSession(this.#settings, context, host)
    const { text } = renderLayout(document.layout, 'markdown')
    this.#size = Math.max(
      SMALLEST_PART,
      Math.floor((settings.partTokens * text.length) / Math.max(1, estimateTokens(text))),
    )
  }

  async run(): Promise<Extraction> {
    const { document, schema, context } = this.request
    this.#shots = await this.#fewShots()
    const answers = await this.#readAll(document.layout, false)
    const [failed] = this.#unread
    if (failed && answers.length === 0) throw failed.error
    const { value, evidence } = merge(answers, 'parts')
    const admission = schema.admit(value)
    if (!admission.ok) {
      const faults = admission.violations.map(({ path, message }) => `${path || 'The value'} ${message}`).join('; ')
      throw (
        failed?.error ??
        failure('extract/not-found', `No part of ${document.file} fills the type: ${faults}.`, { retryable: false })
      )
    }
    for (const { layout, error } of this.#unread) {
      const pages = numbered(
        'page',
        layout.pages.map(({ number }) => number),
      )
      context.warn(`Part of ${document.file} was not read (${pages}): ${messageOf(error)}`)
    }
    // What was not read may hold another value for any field.
    const completeness = failed && rounded(answers.length / (answers.length + this.#unread.length))
    const confidence = rounded(confidenceOf(evidence) * (completeness === undefined ? 1 : completeness / 2))
    return {
      record: value,
      evidence,
      confidence,
      completeness,
      details: { ...this.#session.details(), parts: this.#partCount },
    }
  }

  async #readAll(layout: DocumentLayout, isPart: boolean): Promise<Answer[]> {
    const { length } = renderLayout(layout, 'markdown').text
    const pieces =
      length > this.#size ? splitLayout(layout, { size: this.#size, overlap: Math.floor(this.#size / 20) }) : []
    if (pieces.length < 2) return this.#read(layout, length, isPart)
    const answers: Answer[][] = []
    const rest = pieces.entries()
    let hasFailed = false
    const work = async (): Promise<void> => {
      for (const [index, piece] of rest) {
        if (hasFailed) return
        answers[index] = await this.#readAll(piece.layout, true).catch((thrown: unknown) => {
          hasFailed = true
          throw thrown
        })
      }
    }
    // Parts of a part go one by one, so that no more than AT_ONCE requests are ever out.
    const outcomes = await Promise.allSettled(Array.from({ length: isPart ? 1 : AT_ONCE }, work))
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason
    return answers.flat()
  }

  async #read(layout: DocumentLayout, length: number, isPart: boolean, isRetry = false): Promise<Answer[]> {
    try {
      const samples: Answer[] = []
      for (let count = 0; count < this.request.settings.samples; count++)
        samples.push(await this.#ask(layout, isPart, count))
      this.#partCount++
      return samples.length > 1 ? [merge(samples, 'samples')] : samples
    } catch (thrown) {
      if (!(thrown instanceof SlotwiseError)) throw thrown
      if (TOO_LONG.includes(thrown.code) && length > SMALLEST_PART && !isRetry) {
        this.#size = Math.min(this.#size, Math.max(SMALLEST_PART, Math.ceil(length / 2)))
        if (splitLayout(layout, { size: this.#size }).length > 1) return this.#readAll(layout, isPart)
      }
      if (thrown.code === 'llm/prompt-too-long' && this.#shots.length > 0) {
        this.request.context.warn('The examples leave the model no room for the document, and are left out.')
        this.#shots = []
        return this.#read(layout, length, isPart)
      }
      if (isPart && !isRetry && 'retryable' in thrown && thrown.retryable)
        return this.#read(layout, length, isPart, true)
      if (!OF_THE_PART.includes(thrown.code)) throw thrown
      this.#unread.push({ layout, error: thrown })
      return []
    }
  }

  async #ask(layout: DocumentLayout, isPart: boolean, sample: number): Promise<Answer> {
    const { document, schema, description, context, host } = this.request
    const session = this.#session
    const format = this.#formats.get(isPart) ?? new AnswerFormat(fieldsOf(schema, isPart), session.model)
    this.#formats.set(isPart, format)
    const text = quoted(renderLayout(layout, 'markdown').text)
    // Each sample is a request of its own, also to a server that caches or is seeded.
    const round = sample > 0 ? `This is reading ${sample + 1}. Read the document afresh.` : undefined
    let answer: Answer = { value: null, pointer: '', evidence: {} }
    await converse({
      session,
      context,
      format,
      settings: this.#settings,
      toolbox: new Toolbox([], host),
      system: paragraphs([
        description,
        this.#settings.system,
        INSTRUCTION,
        isPart ? PART_INSTRUCTION : undefined,
        format.instruction,
      ]),
      opening: [
        ...this.#shots,
        {
          role: 'user',
          content: [...(await this.#picturesOf(layout)), { type: 'text', text: paragraphs([text, round]) }],
        },
      ],
      async accept(values, _details, reply) {
        // Rules that JSON Schema cannot carry are sent back for repair too.
        const admission = isPart ? undefined : schema.admit(values.data)
        const [fault] = admission?.ok === false ? admission.violations : []
        if (fault) throw new SlotwiseError('value/invalid', `/data${fault.path} ${fault.message}`)
        const value = values.data ?? null
        const found = verify(new Source(layout, document.file), value, values.quotes, schema.accepts)
        answer = { value, pointer: '', evidence: withDoubts(found, value, reply, '/data') }
      },
    })
    return answer
  }

  async #picturesOf({ pages }: DocumentLayout): Promise<JsonObject[]> {
    const { document, settings, context } = this.request
    const { content, file } = document
    if (
      !(content instanceof Uint8Array) ||
      !(settings.pictures ?? PICTURE_PROVIDERS.test(this.#session.model.provider))
    )
      return []
    const poor = pages.filter(
      ({ ocr, unread, part }) => part === undefined && (ocr ? ocr.confidence < POOR_OCR : unread === 'input/scanned'),
    )
    const parts: JsonObject[] = []
    for (const { number } of poor.slice(0, MOST_PICTURES)) {
      const { png } = await pagePicture(content, number, { file, signal: context.signal })
      parts.push(
        { type: 'text', text: `Page ${number}, which OCR read poorly:` },
        { type: 'file', mediaType: MIME.png, data: toBase64(png) },
      )
    }
    return parts
  }

  /** The first examples that fit into a third of a part, as turns of a conversation, with quotes found for them. */
  async #fewShots(): Promise<JsonObject[]> {
    const { examples, host, schema } = this.request
    const turns: JsonObject[] = []
    let room = this.#size / 3
    for (const example of examples.slice(0, MOST_EXAMPLES)) {
      const layout = await layoutOfFile(example.document, host.catalog.converter, this.request.context.documentCache)
      const { text } = renderLayout(layout, 'markdown')
      if (text.length > room) continue
      room -= text.length
      const evidence = ground(new Source(layout, ''), example.record, { schema: schema.accepts })
      const quotes = Object.entries(evidence).flatMap(
        ([
          field,
          {
            sources: [best],
          },
        ]) => (best ? [{ field, quote: best.quote }] : []),
      )
      turns.push(
        { role: 'user', content: quoted(text) },
        { role: 'assistant', content: JSON.stringify({ data: example.record, quotes }) },
      )
    }
    if (examples.length > 0 && turns.length === 0)
      this.request.context.warn('The examples are too long to be shown to the model.')
    return turns
  }
}
