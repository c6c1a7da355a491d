import { hasErrors, SlotwiseError } from '../../base/index.js'
import { KIND_NAMES, type Spec } from '../specs/index.js'
import { compareAsyncApi } from './asyncapi.js'
import type { Bump, Change, CompareSpecsOptions, SpecComparison } from './change.js'
import { compareGraphQl, graphQlDifference } from './graphql/compare.js'
import { compareJsonSchemas } from './json-schema.js'
import { compareTools } from './mcp.js'
import { compareOpenApi } from './openapi/operations.js'
import { REVERSED, Report } from './report.js'
import { SchemaComparer } from './schemas/compare.js'
import { type Difference, differenceInWriting } from './writing.js'

const BUMPS: Readonly<Record<Difference, Bump>> = { none: 'none', layout: 'none', wording: 'patch', meaning: 'minor' }

/**
 * What has changed between two versions of a contract, for those who use it.
 *
 * @example
 * const { ok, diagnostics, bump } = compareSpecs(await loadSpec('v1.yaml'), await loadSpec('v2.yaml'))
 */
export function compareSpecs(older: Spec, newer: Spec, options: CompareSpecsOptions = {}): SpecComparison {
  const { mode = 'backward' } = options
  if (!['backward', 'forward', 'full'].includes(mode)) {
    throw new SlotwiseError('usage/unknown-mode', `There is no mode "${mode}".`, {
      hint: 'The modes are backward, forward and full.',
    })
  }
  const diagnostics = changesIn(older, newer, options)
  const ok = !hasErrors(diagnostics)
  if (!ok || diagnostics.some(({ code }) => code === 'compat/retired')) return { ok, diagnostics, bump: 'major' }
  if (diagnostics.length > 0) return { ok, diagnostics, bump: 'minor' }
  const isComplete = mode === 'full' || (mode === 'backward' && older.kind !== 'json-schema')
  return { ok, diagnostics, bump: BUMPS[isComplete ? remainingDifference(older, newer) : differenceOf(older, newer)] }
}

/** How far two contracts are apart, such as a copy and its source. */
export function differenceOf(one: Spec, other: Spec): Difference {
  const mode = one.kind === 'json-schema' ? 'full' : 'backward'
  return changesIn(one, other, { mode }).length > 0 ? 'meaning' : remainingDifference(one, other)
}

function changesIn(older: Spec, newer: Spec, options: CompareSpecsOptions): Change[] {
  if (older.checksum === newer.checksum) return []
  if (older.kind === 'json-schema' && newer.kind === 'json-schema') return compareJsonSchemas(older, newer, options)
  const { mode = 'backward' } = options
  const backward = mode === 'forward' ? [] : changesFrom(older, newer, new Report(newer), options)
  if (mode === 'backward' || (mode === 'full' && older.kind === 'file')) return backward
  const forward = changesFrom(newer, older, new Report(newer), options)
    .filter(({ severity }) => severity !== 'info')
    .map((change) => ({ ...change, message: REVERSED + change.message }))
  return [...backward, ...forward].sort((a, b) => Number(b.severity === 'error') - Number(a.severity === 'error'))
}

function changesFrom(older: Spec, newer: Spec, report: Report, options: CompareSpecsOptions): Change[] {
  const schemas = new SchemaComparer(options)
  const whole = { file: newer.file }
  if (older.kind === 'openapi' && newer.kind === 'openapi') compareOpenApi(older, newer, report, schemas)
  else if (older.kind === 'asyncapi' && newer.kind === 'asyncapi') compareAsyncApi(older, newer, report, schemas)
  else if (older.kind === 'mcp' && newer.kind === 'mcp') compareTools(older, newer, report, schemas)
  else if (older.kind === 'graphql' && newer.kind === 'graphql') compareGraphQl(older, newer, report)
  else if (older.kind !== 'file' || newer.kind !== 'file') {
    report
      .about('')
      .breaks(whole, `the ${KIND_NAMES[older.kind]} has been replaced by another kind: ${KIND_NAMES[newer.kind]}`, {})
  } else if (older.contentChecksum !== newer.contentChecksum) {
    report.about('').warns('compat/undecided', whole, 'the file has changed, and is of no kind that can be compared')
  }
  return report.changes
}

/** The difference between two contracts in which no change was found. */
function remainingDifference(one: Spec, other: Spec): Difference {
  if (one.checksum === other.checksum) return 'none'
  if (one.kind === 'graphql' && other.kind === 'graphql') return graphQlDifference(one, other)
  return 'root' in one && 'root' in other ? differenceInWriting(one.root, other.root, 'after comparison') : 'layout'
}
