// Whether a contract still has the fields that a consumer says it uses.
import type { CompiledSchema } from '../../json-schema/index.js'
import type { Spec } from '../specs/index.js'
import type { Slice } from './change.js'
import { asFields, entryOf, keyOf, segmentsOf } from './slice.js'

type Node = CompiledSchema['node']
type Side = 'reads' | 'sends'

/** A value with fields, or with `name`, a parameter or a header, which is itself a field. */
interface Carrier {
  name?: string
  schema: { compiled: CompiledSchema } | undefined
}

interface Subject extends Record<Side, Carrier[]> {
  names: string[]
}

/** Each as `total of GET /payments`. A value whose fields are not declared may have any. */
export function unknownFieldsIn(spec: Spec, slice: Slice): string[] {
  const subjects = subjectsOf(spec)
  const entries = slice.map(entryOf).map((entry) => (spec.kind === 'json-schema' ? asFields(entry) : entry))
  return entries.flatMap((entry) => {
    const name = spec.kind === 'json-schema' ? undefined : entry.name
    const meant = subjects.filter(({ names }) => !name || names.some((each) => keyOf(each) === keyOf(name)))
    const lacking = (side: Side): string[] => {
      const carriers = meant.flatMap((subject) => subject[side])
      const isHeld = (field: string): boolean => carriers.some((carrier) => carries(carrier, segmentsOf(field)))
      return carriers.length === 0 ? [] : (entry[side] ?? []).filter((field) => !isHeld(field))
    }
    return [...lacking('reads'), ...lacking('sends')].map((field) => (name ? `${field} of ${name}` : field))
  })
}

function subjectsOf(spec: Spec): Subject[] {
  const both = (names: string[], carriers: Carrier[]): Subject => ({ names, reads: carriers, sends: carriers })
  switch (spec.kind) {
    case 'json-schema':
      return [both([], [{ schema: { compiled: spec.compile() } }])]
    case 'mcp':
      return spec.tools.map(({ name, input, output }) => ({
        names: [name],
        reads: [{ schema: output }],
        sends: [{ schema: input }],
      }))
    case 'asyncapi':
      return spec.flows.map(({ id, address, aliases, messages, parameters }) => {
        const parts = messages.flatMap(({ payload, headers }) => (headers ? [payload, headers] : [payload]))
        return both([id, address, ...aliases], [...parameters, ...parts.map((schema) => ({ schema }))])
      })
    case 'openapi':
      return [...spec.operations, ...spec.webhooks].map((operation) => {
        const { id, path, operationId = id, parameters, body, responses, callbacks } = operation
        const names = [id, path, operationId]
        const sends = [...parameters, ...(body?.content ?? [])]
        // An error that declares no fields would hide the loss of any.
        const reads = responses.flatMap(({ status, headers, content }) => [
          ...headers,
          ...content.filter(({ schema }) => status.startsWith('2') || schema?.properties().length),
        ])
        if (callbacks.length > 0) return both(names, [{ schema: undefined }])
        return spec.webhooks.includes(operation) ? both(names, [...sends, ...reads]) : { names, reads, sends }
      })
    default:
      return []
  }
}

function carries({ name, schema }: Carrier, segments: string[]): boolean {
  if (name !== undefined && name.toLowerCase() === segments.join('.')) return true
  if (name !== undefined && segmentsOf(name)[0] !== segments[0]) return false
  return !schema || holds([schema.compiled.node], name === undefined ? segments : segments.slice(1))
}

function holds(nodes: readonly Node[], [first, ...rest]: string[]): boolean {
  if (first === undefined) return true
  const records = partsOf(nodes).flatMap(({ object }) => object ?? [])
  const declared = records.flatMap(({ properties }) => [...properties])
  const named = declared.filter(([name]) => name.toLowerCase() === first).map(([, node]) => node)
  if (named.length > 0) return holds(named, rest)
  const isOpen = records.some((rules) => rules.additionalProperties?.kinds || rules.patternProperties?.length)
  // A name may hold a dot, which a field's path cannot tell from a step.
  return isOpen || declared.length === 0 || declared.some(([name]) => name.toLowerCase().startsWith(`${first}.`))
}

/** With their alternatives and their items, which a field's path passes over. */
function partsOf(nodes: readonly Node[]): Node[] {
  const parts = new Set(nodes)
  for (const { logic, array } of parts) {
    const { allOf = [], anyOf = [], oneOf = [], condition, dependentSchemas = [] } = logic ?? {}
    const dependent = [...dependentSchemas].map(([, node]) => node)
    const inner = [...allOf, ...anyOf, ...oneOf, ...dependent, condition?.whenTrue, condition?.whenFalse]
    for (const node of [...inner, array?.items, ...(array?.prefixItems ?? [])]) if (node) parts.add(node)
  }
  return [...parts]
}
