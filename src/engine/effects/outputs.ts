import { SlotwiseError } from '../../base/index.js'
import { describeTypes, type PlannedOutput, passedTypes, ResolvedType } from '../../pipeline/index.js'
import { admitContent, checksumIfStored, withoutSchema } from '../values/content.js'
import { readValue } from '../values/read-content.js'
import type { StoredValue } from '../values/record.js'
import { type Report, storedListOf, type ValueTable } from '../values/value-table.js'
import { contentOf, itemsOf, measureWireValue, type WireValue } from '../values/wire-value.js'

/** The values inside an input that a `*` output may hand on, by their checksums. */
export type Originals = ReadonlyMap<string, WireValue>

export async function originalsOf(
  values: ValueTable,
  wireValue: WireValue | undefined,
  found = new Map<string, WireValue>(),
): Promise<Originals> {
  if (!wireValue) return found
  found.set(measureWireValue(wireValue).checksum, wireValue)
  if (wireValue.resolvedType.items)
    for (const item of await itemsOf(values, wireValue, wireValue.origin.id)) await originalsOf(values, item, found)
  return found
}

/** Validates and stores what is written to one output. */
export class OutputWriter {
  constructor(
    private readonly values: ValueTable,
    private readonly subject: string,
    private readonly report: Report,
    private readonly originals?: Originals,
  ) {}

  static typesOf({ types, passes }: PlannedOutput, inputs: ReadonlyMap<string, WireValue>): readonly ResolvedType[] {
    return passes ? passedTypes([inputs.get(passes.input)?.resolvedType ?? ResolvedType.ANY], passes) : types
  }

  async store(types: readonly ResolvedType[], content: unknown, place = ''): Promise<StoredValue> {
    const subject = this.subject + place
    if (Array.isArray(content) && types.some(({ items }) => items)) {
      // The lists inside one list may differ in type, as an empty one does from the others.
      const list = ResolvedType.listOf(types.flatMap(({ items }) => items ?? []))
      const items: StoredValue[] = []
      const itemTypes = list.items?.length ? list.items : [ResolvedType.ANY]
      for (const [index, item] of content.entries()) items.push(await this.store(itemTypes, item, `${place}[${index}]`))
      return storedListOf(list, items)
    }
    const [type] = types
    if (!type || type.items)
      throw new SlotwiseError('value/invalid', `${subject} must be a list: ${describeTypes(types)}.`)
    const passed = this.originals && (await this.#passOn(types, content))
    if (passed) return passed
    const reading = await readValue(content, types, { catalog: this.values.catalog, subject, report: this.report })
    return this.values.store(reading.resolvedType, reading)
  }

  /** A value that is handed on unchanged has had its defaults and transforms, and must not get them again. */
  async #passOn(types: readonly ResolvedType[], content: unknown): Promise<StoredValue | undefined> {
    for (const type of types) {
      const original = this.originals?.get(checksumIfStored(type, content) ?? '')
      if (original?.resolvedType.id !== type.id) continue
      return this.values.store(
        type,
        admitContent(withoutSchema(type), await contentOf(this.values, original), this.subject),
      )
    }
    return undefined
  }
}
