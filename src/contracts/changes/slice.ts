// Narrows changes to those that reach the part of a contract which one consumer uses.
import { fromPointer, groupBy } from '../../base/index.js'
import type { Spec } from '../specs/index.js'
import type { Affected, Change, Slice, SliceEntry } from './change.js'
import { withoutVariableNames } from './pairs.js'
import { toldFor } from './report.js'
import { ANY_MEMBER } from './schemas/positions.js'

/**
 * The changes that reach a slice. The removal of a deprecated operation or an optional field, which is otherwise a
 * warning, breaks a consumer that says it uses it.
 *
 * @example
 * withinSlice(diagnostics, ['POST /orders', { name: 'GET /pets', reads: ['id', 'owner.name'] }])
 */
export function withinSlice(changes: readonly Change[], slice: Slice): Change[] {
  const entries = slice.map(entryOf)
  const byName = groupBy(entries, ({ name }) => keyOf(name))
  const detailedTypes = new Set(entries.flatMap(({ name = '' }) => (name.includes('.') ? name.split('.', 1) : [])))
  const entriesFor = ({ subject, aliases, path, through }: Affected): SliceEntry[] => {
    if (through !== undefined && detailedTypes.has(through)) return []
    // A JSON Schema has no subjects, so there a name is a field. What concerns a whole contract reaches everyone.
    if (subject === '') return path === undefined ? entries : entries.map(asFields)
    return [subject, ...aliases, ''].flatMap((name) => byName.get(keyOf(name)) ?? [])
  }
  return changes.flatMap((change) => {
    const affects = change.affects.filter((one) => entriesFor(one).some((entry) => reaches(one, entry)))
    if (affects.length === 0) return []
    const isNamed = (one: Affected) => entriesFor(one).some((entry) => fieldsOf(one, entry)?.some(isAt(one, 'within')))
    const isRelied = change.code === 'compat/retired' || (change.code === 'compat/removed' && affects.some(isNamed))
    return { ...toldFor(change, affects), ...(isRelied && { severity: 'error' }) }
  })
}

/** The names in a slice that the contract does not have. Such a name would shield its consumer from every change. */
export function unknownInSlice(spec: Spec, slice: Slice): string[] {
  if (spec.kind === 'json-schema' || spec.kind === 'file') return []
  const known = new Set(namesIn(spec).flat().map(keyOf))
  return slice.flatMap((entry) => entryOf(entry).name ?? []).filter((name) => !known.has(keyOf(name)))
}

/** All that a contract holds, as a slice: for a consumer that keeps a cut-down copy. */
export function sliceOf(spec: Spec): Slice {
  const names = namesIn(spec).flatMap((aliases) => aliases.slice(0, 1))
  return names.length > 0 ? names : [{}]
}

function namesIn(spec: Spec): string[][] {
  switch (spec.kind) {
    case 'openapi':
      return [
        ...[...spec.operations, ...spec.webhooks].map(({ id, path, operationId = id }) => [id, path, operationId]),
        ...Object.entries(spec.components).flatMap(([section, items]) =>
          items.map(({ key }: { key: string }) => [`${section}/${key}`, key, `#/components/${section}/${key}`]),
        ),
      ]
    case 'asyncapi':
      return spec.flows.map(({ id, address, aliases }) => [id, address, ...aliases])
    case 'mcp':
      return spec.tools.map(({ name }) => [name])
    case 'graphql':
      return Object.values(spec.schema.getTypeMap()).flatMap((type) =>
        'getFields' in type ? Object.keys(type.getFields()).map((key) => [`${type}.${key}`, type.name]) : [[type.name]],
      )
    default:
      return []
  }
}

export const entryOf = (entry: Slice[number]): SliceEntry => (typeof entry === 'string' ? { name: entry } : entry)

export const asFields = (entry: SliceEntry): SliceEntry =>
  entry.name !== undefined && !entry.reads && !entry.sends ? { reads: [entry.name] } : entry

export const keyOf = (name = ''): string =>
  withoutVariableNames(name.trim()).replace(/^\w+\s+(?=\/)/, (verb) => `${verb.trim().toUpperCase()} `)

function fieldsOf({ direction }: Affected, { reads, sends }: SliceEntry): readonly string[] | undefined {
  if (direction !== undefined) return direction === 'input' ? sends : reads
  return reads || sends ? [...(reads ?? []), ...(sends ?? [])] : undefined
}

function reaches(affected: Affected, entry: SliceEntry): boolean {
  const fields = fieldsOf(affected, entry)
  if (fields === undefined || !affected.path) return true
  // A field that cannot be left out matters to whoever sends what holds it.
  const holder = { ...affected, path: affected.path.replace(/\/[^/]*$/, '') }
  const isAvoidable = !affected.unavoidable || (affected.direction === undefined && !entry.sends)
  if (isAvoidable) return fields.some(isAt(affected, 'overlapping'))
  return segmentsOf(holder.path).length === 0 || fields.some(isAt(holder, 'overlapping'))
}

/** Items of lists are passed over, so that `pets.name` is the name of each pet. */
export function segmentsOf(field: string): string[] {
  const segments = field.startsWith('/') ? fromPointer(field) : field.split(/\.|\[[\d*]*\]/)
  return segments
    .filter((one) => one !== '' && one !== ANY_MEMBER && !/^\d+$/.test(one))
    .map((one) => one.toLowerCase())
}

function isAt({ path = '' }: Affected, how: 'within' | 'overlapping'): (field: string) => boolean {
  const changed = segmentsOf(path)
  return (field) => {
    const used = segmentsOf(field)
    const agrees = changed.every((segment, index) => (used[index] ?? segment) === segment)
    return agrees && (how === 'overlapping' || (changed.length > 0 && used.length >= changed.length))
  }
}
