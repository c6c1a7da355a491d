import { existsSync } from 'node:fs'
import type { z } from 'zod'
import { readBytes } from '../../base/index.js'

/** `damaged` are the numbers of the lines that could not be read. */
export function readLines<Line>(path: string, schema: z.ZodType<Line>): { lines: Line[]; damaged: number[] } {
  const lines: Line[] = []
  const damaged: number[] = []
  const texts = existsSync(path) ? readBytes(path).toString().split('\n') : []
  for (const [index, text] of texts.entries()) {
    const line = parseStored(text, schema)
    if (line !== undefined) lines.push(line)
    else if (text.trim() !== '') damaged.push(index + 1)
  }
  return { lines, damaged }
}

/** Undefined for text that is not JSON of this shape. */
export function parseStored<Value>(text: string, schema: z.ZodType<Value>): Value | undefined {
  try {
    return schema.safeParse(JSON.parse(text.trim())).data
  } catch {
    return undefined
  }
}
