import { parseDocument, visit } from 'yaml'
import { getOwn, type PathSegment, preview, SlotwiseError, splitFrontMatter, suggestFrom } from '../../base/index.js'
import type { FragmentEntry } from '../definition/schema.js'
import type { FindingDetails, Findings } from '../finding.js'
import type { FragmentDefinition, Param, ParamValue } from './fragment.js'

/** Undefined for a fragment that declares none, whose sources are then never touched. */
export type Params = Record<string, ParamValue> | undefined
export type Syntax = 'text' | 'markdown' | 'yaml' | 'script'

const PLACEHOLDER = /\{\{ *params\.([\w-]+) *\}\}/g
/** Characters that mean nothing to a shell or a script, inside quotes or out. */
const INERT = /^[\p{L}\p{N}_@%+=:,./-]*$/u

/** The values for a fragment's params, with defaults filled in. */
export function checkParams(
  entry: FragmentEntry,
  fragment: FragmentDefinition,
  findings: Findings,
  at: (...path: PathSegment[]) => FindingDetails,
): Params {
  const declared = fragment.params ?? {}
  const given = entry.params ?? {}
  for (const name of Object.keys(given).filter((key) => !Object.hasOwn(declared, key))) {
    findings.add('warning', 'fragment-param-undeclared', `"${entry.id}" has no param "${name}", so it has no effect.`, {
      ...at('params', name),
      hint: suggestFrom(name, Object.keys(declared), 'params'),
    })
  }
  const values = Object.entries(declared).map(([name, param]): [string, ParamValue] => {
    const value = getOwn(given, name) ?? param.default
    if (value !== undefined && fits(value, param)) return [name, value]
    if (value !== undefined) {
      const wanted = param.enum ? `one of ${param.enum.join(', ')}` : `of type ${param.type}`
      const message = `The param "${name}" of "${entry.id}" must be ${wanted}, not ${preview(value)}.`
      findings.add('error', 'fragment-param-invalid', message, at('params', name))
    } else if (param.required) {
      const details = { ...at('id'), hint: param.description }
      findings.add('error', 'fragment-param-missing', `"${entry.id}" needs the param "${name}".`, details)
    }
    return [name, '']
  })
  return fragment.params && Object.fromEntries(values)
}

function fits(value: unknown, { type, enum: choices }: Param): value is ParamValue {
  const hasType = type === 'integer' ? Number.isInteger(value) : typeof value === type
  return hasType && (choices?.some((choice) => choice === value) ?? true)
}

/** Fills in `{{ params.name }}`, so that a value stays a value whatever characters it holds. */
export function substitute(text: string, params: Params, syntax: Syntax, file: string): string {
  if (!params || text.search(PLACEHOLDER) < 0) return text
  const valueFor = (name: string): ParamValue => {
    const value = getOwn(params, name)
    if (value === undefined) {
      throw new SlotwiseError('agentfile/fragment-invalid', `${file} uses the undeclared param "${name}".`, {
        hint: suggestFrom(name, Object.keys(params), 'params'),
      })
    }
    if (syntax !== 'script' || INERT.test(String(value))) return value
    throw new SlotwiseError('agentfile/fragment-param-invalid', `The param "${name}" could run as code in ${file}.`, {
      hint: 'A value that goes into a script may hold only letters, digits and _ @ % + = : , . / -',
    })
  }
  const plainly = (part: string): string => part.replace(PLACEHOLDER, (_, name: string) => String(valueFor(name)))
  if (syntax === 'yaml') return intoYaml(text, valueFor, file)
  const parts = syntax === 'markdown' ? splitFrontMatter(text) : undefined
  if (!parts) return plainly(text)
  const start = text.indexOf('\n') + 1
  return (
    text.slice(0, start) + intoYaml(parts.header, valueFor, file) + plainly(text.slice(start + parts.header.length))
  )
}

/** Placeholders become plain words, the YAML is parsed, and the writer then quotes each value as it needs. */
function intoYaml(text: string, valueFor: (name: string) => ParamValue, file: string): string {
  const values: ParamValue[] = []
  const marked = text.replace(PLACEHOLDER, (_, name: string) => `slotwiseParam${values.push(valueFor(name)) - 1}x`)
  if (values.length === 0) return text
  const document = parseDocument(marked)
  if (document.errors.length > 0) {
    throw new SlotwiseError('agentfile/fragment-invalid', `${file} takes params, but is not valid YAML.`)
  }
  const fill = (part: string, clean = (value: string): string => value): string =>
    part.replace(/slotwiseParam(\d+)x/g, (_, index: string) => clean(String(values[Number(index)])))
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value !== 'string') return
      const alone = node.type === 'PLAIN' ? /^slotwiseParam(\d+)x$/.exec(node.value)?.[1] : undefined
      node.value = alone === undefined ? fill(node.value) : values[Number(alone)]
    },
  })
  // Those that are left stand in comments.
  return fill(document.toString({ lineWidth: 0 }), (value) => value.replace(/\s+/g, ' '))
}
