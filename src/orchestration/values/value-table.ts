import { type Diagnostic, SlotwiseError } from '../../base/index.js'
import type { Content } from '../../formats/index.js'
import { type Catalog, Contract } from '../../pipeline/index.js'
import { contentKindOf } from '../../schema/index.js'
import type { ContentStore } from '../storage/store.js'
import { type Awaitable, isPending } from './awaitable.js'
import { type Admitted, measure, measureList } from './content.js'
import type { Sealed, ValueRecord } from './record.js'

export type Report = (notice: Diagnostic) => void

interface Member {
  readonly origin: ValueRecord
  readonly contract: Contract
}

/** The values of one run, and the store that holds their content. */
export class ValueTable {
  readonly records = new Map<string, ValueRecord>()
  /** A list's items are looked up once, since a map goes over them several times. */
  #lists: Map<ValueRecord, { contract: Contract; members: readonly Member[] }> | undefined
  /** Values that follow each other, as the items of a list do, mostly have one type, and then share its object. */
  #lastSealed: ValueRecord['type'] | undefined
  #lastRead: { type: ValueRecord['type']; contract: Contract } | undefined

  constructor(
    readonly catalog: Catalog,
    readonly store: ContentStore,
  ) {}

  add(records: readonly ValueRecord[]): void {
    for (const record of records) this.records.set(record.id, record)
  }

  get(id: string): ValueRecord {
    const record = this.records.get(id)
    if (record) return record
    throw new SlotwiseError('storage/damaged', `The record of this run has lost the value ${id}.`)
  }

  /** For a list, made from the types that its items really have. */
  contractOf(record: ValueRecord): Contract {
    const { type, items } = record
    if (items) return this.#listOf(record).contract
    if (this.#lastRead?.type !== type)
      this.#lastRead = { type, contract: this.catalog.contract(type.id).inFormat(type.mimeType) }
    return this.#lastRead.contract
  }

  /** Does not look up the others, which a Temporal worker has not loaded. */
  itemOf(list: ValueRecord, index: number): ValueRecord | undefined {
    const known = this.#lists?.get(list)?.members[index]
    const id = list.items?.[index]
    return known ? known.origin : id === undefined ? undefined : this.get(id)
  }

  /** None for a value that is not a list. */
  membersOf(list: ValueRecord): readonly Member[] {
    return list.items ? this.#listOf(list).members : []
  }

  /** The stored content of a value that is not a list. Callers must not change it, unless it is bytes. */
  read({ id, content, type, fault }: ValueRecord): Awaitable<Content> {
    if (content !== undefined) return this.store.get(content, contentKindOf(type.mimeType))
    if (fault) throw new SlotwiseError(fault.code, fault.message, fault)
    throw new SlotwiseError('storage/damaged', `The value ${id} has no stored content.`)
  }

  seal({ id, mimeType, kind }: Contract, { content, operations }: Admitted): Awaitable<Sealed> {
    const { checksum, size } = measure(content, kind)
    if (this.#lastSealed?.id !== id || this.#lastSealed.mimeType !== mimeType) this.#lastSealed = { id, mimeType }
    const type = this.#lastSealed
    const key = this.store.put(content, kind, checksum)
    if (isPending(key)) return key.then((stored) => ({ type, checksum, size, content: stored, operations }))
    return { type, checksum, size, content: key, operations }
  }

  #listOf(record: ValueRecord): { contract: Contract; members: readonly Member[] } {
    this.#lists ??= new Map()
    let list = this.#lists.get(record)
    if (!list) {
      const members = (record.items ?? []).map((id) => {
        const origin = this.get(id)
        return { origin, contract: this.contractOf(origin) }
      })
      list = { contract: Contract.listOf(members.map(({ contract }) => contract)), members }
      this.#lists.set(record, list)
    }
    return list
  }
}

export function sealList(contract: Contract, items: Sealed[]): Sealed {
  return { type: { id: contract.id, mimeType: contract.mimeType }, ...measureList(items), items }
}
