import type { z } from 'zod'
import { type Diagnostic, errorDiagnostic } from './diagnostic.js'
import type { Locator } from './document.js'
import { SlotwiseError } from './error.js'
import { isRecord, type PathSegment, preview, toPointer, valueAt } from './json.js'
import { didYouMean } from './suggest.js'

export type ShapeResult<T> = { ok: true; value: T } | { ok: false; diagnostics: Diagnostic[] }

export interface ShapeSource {
  value: unknown
  locate?: Locator
  /** Set where the schema is used too seldom to repay being compiled. */
  jitless?: boolean
}

/** Checks a document against one of our own formats, and reports every fault at its line. */
export function checkShape<T>(schema: z.ZodType<T>, source: ShapeSource, code: string): ShapeResult<T> {
  const result = schema.safeParse(source.value, { error: explainUnknownKey, jitless: source.jitless })
  if (result.success) return { ok: true, value: result.data }
  return { ok: false, diagnostics: result.error.issues.flatMap((issue) => findingsOf(issue, [], source, code)) }
}

/** As `checkShape`, but throws. `what` names the thing, as in "The agent config". */
export function parseShape<T>(schema: z.ZodType<T>, source: ShapeSource, code: string, what: string): T {
  const result = checkShape(schema, source, code)
  if (result.ok) return result.value
  throw SlotwiseError.fromDiagnostics(code, `${what} is not valid.`, result.diagnostics)
}

/** Only here is the object's schema at hand, so the message carries a hint for each unknown key, a line each. */
function explainUnknownKey(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code !== 'unrecognized_keys') return undefined
  const shape = shapeOf(issue.inst)
  // `$schema` is for editors, and is never what a misplaced key was meant to be.
  const known = Object.keys(shape).filter((name) => name !== '$schema')
  const hintFor = (key: string): string => {
    const home = known.find((name) => Object.hasOwn(shapeOf(shape[name]), key))
    return didYouMean(key, known) ?? (home ? `It belongs under "${home}".` : `The keys here are: ${known.join(', ')}.`)
  }
  return issue.keys.map(hintFor).join('\n')
}

/** The keys of an object's schema, also where it is optional or has a default. */
function shapeOf(schema: unknown): Record<string, unknown> {
  const def = isRecord(schema) && isRecord(schema._zod) ? schema._zod.def : undefined
  if (!isRecord(def)) return {}
  return isRecord(def.shape) ? def.shape : shapeOf(def.innerType)
}

function findingsOf(issue: z.core.$ZodIssue, parent: PathSegment[], source: ShapeSource, code: string): Diagnostic[] {
  const path = [...parent, ...issue.path.map((segment) => (typeof segment === 'number' ? segment : String(segment)))]
  const finding = (message: string, at: PathSegment[], part: 'key' | 'value', hint?: string): Diagnostic =>
    errorDiagnostic(code, message, { ...source.locate?.(at, part), path: toPointer(at), hint })
  const name = path.join('.') || 'The document'

  if (issue.code === 'unrecognized_keys') {
    const hints = issue.message.split('\n')
    return issue.keys.map((key, index) => {
      const hint = hints[index]
      return finding(`Unknown key "${key}"${path.length > 0 ? ` in ${name}` : ''}.`, [...path, key], 'key', hint)
    })
  }
  if (issue.code === 'invalid_key') return [finding(`${name}: ${issue.issues[0]?.message}.`, path, 'key')]
  const found = valueAt(source.value, path)
  if (found === undefined && path.length > 0) return [finding(`${name} is missing.`, path, 'key')]
  if (found === null && path.length === 0) return [finding('The document is empty.', path, 'value')]
  if (found === null && issue.code === 'invalid_type')
    return [finding(`${name} has no value: expected ${issue.expected}.`, path, 'key')]
  if (issue.code === 'invalid_union') {
    // The branch of the right kind, with the fewest faults, is the one that the author meant.
    const [meant] = issue.errors
      .filter((branch) => !branch.some((fault) => fault.code === 'invalid_type' && fault.path.length === 0))
      .sort((a, b) => a.length - b.length)
    if (meant) return meant.flatMap((fault) => findingsOf(fault, path, source, code))
  }
  const allowed = issue.code === 'invalid_value' ? issue.values.map(String) : []
  const problem = issue.message.replace(/^Invalid (input|option): /, '')
  const hint = typeof found === 'string' ? didYouMean(found, allowed) : undefined
  return [finding(`${name} is ${preview(found, 40)}: ${problem}.`, path, 'value', hint)]
}
