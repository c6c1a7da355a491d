import {
  type Diagnostic,
  diagnosticsOf,
  getOwn,
  isJsonObject,
  mapBounded,
  parseShape,
  type Secrets,
  SlotwiseError,
  suggestFrom,
  toJson,
  VERSION,
} from '../../base/index.js'
import { isDocumentFormat } from '../../convert/index.js'
import {
  type AgentData,
  contentKindOf,
  type Evidence,
  EvidenceSchema,
  MIME,
  mimeTypeOfFile,
  propagateQuality,
  type QualityMetadata,
  QualityMetadataSchema,
  refuseUnknownKeys,
  schemaFromJson,
} from '../../define/index.js'
import { Acceptor, describeTypes, type Plan, ResolvedType } from '../../pipeline/index.js'
import type { ValueIds } from '../scheduler/index.js'
import { isAgentData } from './agent-data.js'
import { checksumIfStored, measureList, withoutSchema } from './content.js'
import { Delivery } from './deliver.js'
import { joinEvidence, splitEvidence } from './evidence.js'
import { importHistory } from './import-history.js'
import { type InputFile, isInputFile } from './input-file.js'
import { type ReadOptions, readFile, readUnchecked, readValue, type TypedContent } from './read-content.js'
import { scoredByReading } from './reading.js'
import { CALLER, timestamp, transformationsOf, type ValueRecord } from './record.js'
import type { Report, ValueTable } from './value-table.js'

/** Turns what a caller hands to a run into its first values. */
export class InputReader {
  readonly records: ValueRecord[] = []
  readonly #producer = { agentId: CALLER, version: VERSION, timestamp: timestamp() }

  constructor(
    private readonly values: ValueTable,
    private readonly report: Report,
    private readonly secrets: Pick<Secrets, 'refuseIn' | 'redact'>,
    private readonly signal?: AbortSignal,
  ) {}

  async take(plan: Plan, given: Readonly<Record<string, unknown>>): Promise<ValueIds> {
    const unknown = Object.keys(given).find((name) => !plan.inputs.has(name))
    if (unknown !== undefined) {
      const hint = suggestFrom(unknown, plan.inputs.keys(), 'inputs')
      throw new SlotwiseError('usage/unknown-input', `${plan.id} has no input "${unknown}".`, { hint })
    }
    const ids: ValueIds = {}
    const faults: SlotwiseError[] = []
    for (const { name, required, acceptor } of plan.inputs.values()) {
      const value = getOwn(given, name)
      if (value === undefined && required) {
        const message = `${plan.id} needs the input "${name}" (${describeTypes(acceptor.types)}).`
        faults.push(new SlotwiseError('usage/missing-input', message))
      }
      // A refusal must not wait for a folder of documents to be read.
      if (value === undefined || (faults.length > 0 && Array.isArray(value) && value.some(isInputFile))) continue
      try {
        ids[name] = (await this.#read(value, acceptor.types, `inputs.${name}`, () => collectsFailures(plan, name))).id
      } catch (thrown) {
        if (!(thrown instanceof SlotwiseError) || !/^(input|value|usage)\//.test(thrown.code)) throw thrown
        faults.push(thrown)
      }
    }
    const [first, second] = faults
    if (!first) return ids
    const diagnostics = faults.flatMap((fault) => fault.diagnostics)
    const summary = `${faults.length} inputs of ${plan.id} are at fault.`
    throw second ? SlotwiseError.fromDiagnostics(first.code, summary, diagnostics) : first
  }

  async #read(
    value: unknown,
    types: readonly ResolvedType[],
    id: string,
    isTolerant?: () => boolean,
  ): Promise<ValueRecord> {
    const data = isAgentData(value) ? value : undefined
    const content = data ? data.content : value
    const list = types.find(({ items }) => items)
    const isFileList = Array.isArray(content) && content.some(isInputFile)
    const isList = list ? Array.isArray(content) || types.length === 1 : isFileList || data?.items !== undefined
    if (isList && (list || types.includes(ResolvedType.ANY))) {
      return this.#readList(
        data?.items ?? content,
        list ?? ResolvedType.listOf([ResolvedType.ANY]),
        id,
        isTolerant?.() ?? false,
        data,
      )
    }
    if (isFileList)
      throw new SlotwiseError(
        'usage/too-many-files',
        `${id} takes one ${describeTypes(types)}, and was given a list of files.`,
      )

    const options = this.#optionsFor(id)
    const singles = types.filter(({ items }) => !items)
    if (isInputFile(content))
      return this.#record(id, await readFile(content, singles, options), undefined, content.name)
    return this.#record(
      id,
      data ? await this.#readTyped(data, singles, id) : await readValue(content, singles, options),
      data,
    )
  }

  #optionsFor(subject: string): ReadOptions {
    const { values, report, signal } = this
    return { catalog: values.catalog, subject, report, signal, cache: values.content.documents }
  }

  /** A value that says what it is, as an output of another run does. */
  async #readTyped(
    { content, type, checksum }: AgentData,
    types: readonly ResolvedType[],
    id: string,
  ): Promise<TypedContent> {
    const { catalog } = this.values
    const options = this.#optionsFor(id)
    const declared = catalog.resolveType(type.id).inFormat(type.mimeType)
    const listed = types.find((each) => each.id === type.id || each === ResolvedType.ANY)
    // An earlier run's output has had its transforms, and must not get them twice.
    const isStored =
      checksum !== undefined && checksumIfStored(declared, content) === checksum && isEmittedBy(declared, content)
    const reading = {
      ...(await readValue(content, [isStored ? withoutSchema(declared) : declared], options)),
      resolvedType: declared,
    }
    return listed ? reading : this.#convert(reading, types, id)
  }

  async #convert(reading: TypedContent, types: readonly ResolvedType[], id: string): Promise<TypedContent> {
    const origin = await this.#record(`${id}:given`, reading, undefined)
    this.values.add([origin])
    const slot = { name: id, required: true, acceptor: new Acceptor(types, this.values.catalog.converter) }
    const wireValue = await new Delivery(this.values, id, this.report).into(slot, [{ value: origin.id, path: [] }])
    if (wireValue?.content === undefined) return reading
    return {
      resolvedType: wireValue.resolvedType,
      content: wireValue.content,
      operations: [...(wireValue.operations ?? [])],
      convertedFrom: wireValue.convertedFrom,
      quality: wireValue.origin.quality,
      document: isDocumentFormat(reading.resolvedType.format) ? reading : undefined,
    }
  }

  async #readList(
    given: unknown,
    list: ResolvedType,
    id: string,
    isTolerant: boolean,
    data?: AgentData,
  ): Promise<ValueRecord> {
    const itemTypes = list.items ?? []
    const entries = isInputFile(given) ? await this.#entriesOf(given, list, id) : given
    if (!Array.isArray(entries))
      throw new SlotwiseError('value/invalid', `${id} must be a list of ${describeTypes(itemTypes)}.`)
    const items: ValueRecord[] = []
    const readers = entries.some(isInputFile) ? await this.#readTogether(entries, itemTypes, id, isTolerant) : undefined
    for (let index = 0; index < entries.length; index++) {
      const entry: unknown = entries[index]
      try {
        items.push(readers?.[index]?.() ?? (await this.#read(entry, itemTypes, `${id}[${index}]`)))
      } catch (thrown) {
        if (
          !isTolerant ||
          !isInputFile(entry) ||
          !(thrown instanceof SlotwiseError) ||
          // A path that does not exist is the caller's slip, and no fault of one item.
          /^(storage\/|input\/not-found)/.test(thrown.code)
        )
          throw thrown
        items.push(this.#unreadable(`${id}[${index}]`, entry, itemTypes[0] ?? ResolvedType.ANY, thrown))
      }
    }
    // Items that came without scores of their own have their list's, which a map over them must not lose.
    const shared = data?.quality && propagateQuality(undefined, [this.#qualityOf(data.quality, id)])
    if (shared && !data?.items) for (const item of items) item.quality ??= shared
    if (data?.evidence && !data.items) {
      const given = splitEvidence(this.#evidenceOf(data.evidence, id))
      for (const [index, item] of items.entries()) item.evidence ??= given.get(`${index}`)
    }
    const evidence = joinEvidence(items.map((item) => item.evidence).entries())
    const quality = propagateQuality(undefined, [shared, ...items.map((item) => item.quality)])
    const type = { id: list.id, mimeType: list.mimeType }
    return this.#add({
      id,
      type,
      ...measureList(items),
      items: items.map((item) => item.id),
      producer: this.#producer,
      quality,
      ...(evidence && { evidence }),
    })
  }

  /** Reads files at once, so that documents use every core. Each result, when called, takes effect as if read just then. */
  #readTogether(
    entries: readonly unknown[],
    types: readonly ResolvedType[],
    id: string,
    isTolerant: boolean,
  ): Promise<((() => ValueRecord) | undefined)[]> {
    let hasFailed = false
    return mapBounded([...entries.entries()], async ([index, entry]) => {
      if (hasFailed) return undefined
      const notices: Diagnostic[] = []
      const reader = new InputReader(this.values, (notice) => notices.push(notice), this.secrets, this.signal)
      try {
        const record = await reader.#read(entry, types, `${id}[${index}]`)
        return () => {
          for (const notice of notices) this.report(notice)
          for (const each of reader.records) this.#add(each)
          return record
        }
      } catch (thrown) {
        hasFailed = !isTolerant
        return () => {
          throw thrown
        }
      }
    })
  }

  /** One file for a list: the rows of a table or an array where the items are records, else the only item. */
  async #entriesOf(input: InputFile, list: ResolvedType, id: string): Promise<unknown[]> {
    const format = input.mimeType ?? mimeTypeOfFile(input.name) ?? MIME.json
    const holdsRecords = list.items?.every(
      (item) => item.kind === 'structured' && item.format !== MIME.csv && item.format !== MIME.layout,
    )
    if (!holdsRecords || (contentKindOf(format) !== 'structured' && format !== MIME.xlsx)) return [input]
    const content = await readUnchecked(input, list, this.#optionsFor(id))
    if (input.isTyped && list.schema) refuseUnknownKeys(list.schema, [content].flat(), id)
    return Array.isArray(content) ? content : [content]
  }

  #unreadable(id: string, input: InputFile, type: ResolvedType, thrown: SlotwiseError): ValueRecord {
    const [fault] = diagnosticsOf(thrown, thrown.code)
    const { id: typeId, mimeType } = type
    return this.#add({
      id,
      type: { id: typeId, mimeType },
      checksum: '',
      size: 0,
      producer: this.#producer,
      metadata: { file: input.name },
      fault,
    })
  }

  async #record(id: string, reading: TypedContent, data: AgentData | undefined, file?: string): Promise<ValueRecord> {
    this.secrets.refuseIn(data ? [reading.content, data.metadata] : reading.content, id)
    const { type, checksum, size, content, operations } = await this.values.store(reading.resolvedType, reading)
    const record: ValueRecord = { id, type, checksum, size, content, producer: this.#producer }
    if (operations) record.transformations = transformationsOf('slotwise', operations)
    if (reading.dialect) record.dialect = reading.dialect
    if (data?.quality) record.quality = this.#qualityOf(data.quality, id)
    // Evidence is about the content as it was recorded, and says nothing of an edited one.
    if (data?.evidence && (data.checksum ?? checksum) === checksum)
      record.evidence = this.#evidenceOf(data.evidence, id)
    if (data?.metadata || file || reading.convertedFrom) {
      const conversion = reading.convertedFrom && { converted: true, originalMimeType: reading.convertedFrom }
      const given = toJson({ ...data?.metadata, ...(file && { file }), ...conversion })
      const metadata = data?.metadata ? this.secrets.redact(given) : given
      if (isJsonObject(metadata)) record.metadata = metadata
    }
    if (data?.provenance) for (const earlier of importHistory(record, data.provenance)) this.#add(earlier)
    if (reading.document)
      record.derivedFrom = (await this.#record(`${id}:document`, reading.document, undefined, file)).id
    return this.#add(scoredByReading(record, reading.quality))
  }

  #evidenceOf(given: Evidence, id: string): Evidence {
    return parseShape(
      EvidenceSchema,
      { value: this.secrets.redact(toJson(given)) },
      'value/invalid',
      `The evidence of ${id}`,
    )
  }

  #qualityOf(given: QualityMetadata, id: string): QualityMetadata {
    const parse = (value: unknown): QualityMetadata =>
      parseShape(QualityMetadataSchema, { value }, 'value/invalid', `The quality of ${id}`)
    // Checked before it is cleaned too, so that a fault is told as one of the input's.
    return parse(this.secrets.redact(toJson(parse(given))))
  }

  #add(record: ValueRecord): ValueRecord {
    this.records.push(record)
    return record
  }
}

function isEmittedBy({ schema, id }: ResolvedType, content: unknown): boolean {
  return schema !== undefined && schemaFromJson(schema.emits, { name: id }).admit(content).ok
}

/** Whether an input goes only to steps that collect their failures, so that one unreadable file need not stop the run. */
function collectsFailures({ handOffs, data }: Plan, name: string): boolean {
  const uses = handOffs.filter(({ from }) => `${from}.`.startsWith(`inputs.${name}.`))
  return uses.every(
    ({ to }) => to.endsWith('.each') && getOwn(data.steps, to.slice(0, -'.each'.length))?.onError === 'collect',
  )
}
