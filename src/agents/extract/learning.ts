// What the finder learns from examples is kept, since learning it again takes seconds.

import { z } from 'zod'
import { type Json, mapBounded, messageOf, SlotwiseError, sha256Hex, VERSION } from '../../base/index.js'
import type { RunContext } from '../../define/index.js'
import { MIME } from '../../define/index.js'
import { parseLine } from '../../engine/index.js'
import { type Learned, LearnedSchema, learn, Source } from '../../evidence/index.js'
import type { Catalog } from '../../pipeline/index.js'
import type { Host } from '../common/adapter.js'
import { layoutOfFile } from './documents.js'
import { checksumOfExamples, type Example } from './examples.js'

const LessonsSchema = z.object({ formatVersion: z.literal(1), learned: LearnedSchema, skipped: z.array(z.string()) })

export async function learnFrom(
  examples: readonly Example[],
  schema: Json,
  { catalog }: Host,
  context: RunContext,
): Promise<{ learned: Learned; skipped: string[] }> {
  if (examples.length === 0) return { learned: {}, skipped: [] }
  const key = sha256Hex(JSON.stringify([VERSION, schema, checksumOfExamples(examples), readersOf(catalog)]))
  const kept = LessonsSchema.safeParse(parseLine((await context.documentCache?.get(key)) ?? '')).data
  if (kept) return kept

  const skipped: string[] = []
  const read = await mapBounded(examples, async (example) => {
    try {
      const source = new Source(
        await layoutOfFile(example.document, catalog.converter, context.documentCache),
        example.document.name,
      )
      return [{ source, record: example.record }]
    } catch (thrown) {
      if (!(thrown instanceof SlotwiseError) || !/^input\/(scanned|no-text|unreadable-font)$/.test(thrown.code))
        throw thrown
      skipped.push(messageOf(thrown))
      return []
    }
  })
  const lessons = { formatVersion: 1, learned: learn(schema, read.flat()), skipped: skipped.sort() }
  await context.documentCache?.set(key, JSON.stringify(lessons))
  return lessons
}

/** Another language of OCR, or a converter of the user's, gives other text to learn from. */
const readersOf = ({ converter }: Catalog): unknown[] =>
  [MIME.pdf, MIME.jpeg, MIME.png].map((format) => converter.route?.(format, MIME.layout)?.version)
