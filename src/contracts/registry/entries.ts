import { type Locator, type PathSegment, parseDuration, type SourceLocation } from '../../base/index.js'
import type { BacklogData, ConsumerData, ContractData, RegistryData, TestData } from './format.js'
import type {
  BacklogRow,
  Consumer,
  ContractTest,
  Entry,
  GeneratedArtifact,
  RegisteredContract,
  ShellCommand,
} from './model.js'
import type { Paths } from './paths.js'

const DEFAULT_TIMEOUT = '10m'
const WEB_ADDRESS = /^https?:\/\//i
const PLANNED_TEST = /^(to ?wire|to ?do|tbd|pending|planned|none)\b/i

export const isWebAddress = (text: string): boolean => WEB_ADDRESS.test(text) && URL.canParse(text)
export const isPlannedTest = (text: string): boolean => PLANNED_TEST.test(text) && !looksLikeFile(text)
const looksLikeFile = (text: string): boolean => /^\S+\.[a-z][a-z\d]*$/i.test(text)

type OneOrMany<Item> = Item | Item[] | null | undefined

export function listOf<Item>(value: OneOrMany<Item>): Item[] {
  if (value === null || value === undefined) return []
  return Array.isArray(value) ? value : [value]
}

/** Spells out the short forms of a registry's rows. */
export class EntryReader {
  constructor(
    readonly paths: Paths,
    readonly locate: Locator,
  ) {}

  contract(data: ContractData, origin: RegisteredContract['origin'], path: PathSegment[]): RegisteredContract {
    const { kind, mode = 'full', status, url, source } = data
    return {
      ...this.#entry(data, path),
      origin,
      kind,
      version: data.version?.toString(),
      mode,
      status,
      tests: this.#each(data.test, [...path, 'test'], (test, at) => this.#test(test, at)),
      url,
      source: source === undefined ? undefined : this.#source(source, this.locate([...path, 'source'])),
      uses: listOf(data.uses),
    }
  }

  backlog(data: BacklogData, path: PathSegment[]): BacklogRow {
    const { type, horizon, group, after } = data
    return { ...this.#entry(data, path), type, horizon, group, after: listOf(after).map(String) }
  }

  generated(data: NonNullable<RegistryData['generated']>[number], path: PathSegment[]): GeneratedArtifact {
    const target = this.paths.ref(data.path, this.locate([...path, 'path']))
    return { ...this.#command(data.command, data, target.at), target, from: data.from?.toString() }
  }

  #entry(data: ContractData | BacklogData, path: PathSegment[]): Entry {
    const { title, producer, notes } = data
    return {
      id: String(data.id),
      title,
      specs: this.#each(data.spec, [...path, 'spec'], (spec, at) => this.paths.expand(spec, at)).flat(),
      specPatterns: listOf(data.spec),
      producer,
      consumers: this.#each(data.consumers, [...path, 'consumers'], (each, _, at) => this.#consumer(each, at)),
      adrs: this.#each(data.adr, [...path, 'adr'], (written, at) => {
        const file = written.replace(/#.*/, '')
        const isPath = !isWebAddress(written) && /[/\\]|\.[a-z]+$/i.test(file)
        return { written, ref: isPath ? this.paths.ref(file, at) : undefined }
      }),
      notes,
      at: this.locate([...path, 'id']),
    }
  }

  #consumer(data: ConsumerData, path: PathSegment[]): Consumer {
    const { name, copy, uses, slice, pact, ready, notes } = typeof data === 'string' ? consumerNamed(data) : data
    return {
      name,
      copies: this.#each(copy, [...path, 'copy'], (written, at) => this.paths.ref(written, at)),
      uses: listOf(uses),
      slice: slice === undefined ? undefined : this.paths.ref(slice, this.locate([...path, 'slice'])),
      pacts: this.#each(pact, [...path, 'pact'], (written, at) => this.paths.expand(written, at)).flat(),
      ready: ready?.toString(),
      notes,
      at: this.locate(path),
    }
  }

  #test(data: TestData, at: SourceLocation): ContractTest {
    if (typeof data === 'string') {
      if (isPlannedTest(data)) return { kind: 'todo', text: data, at }
      return this.#test(looksLikeFile(data) ? { file: data } : { run: data }, at)
    }
    if ('run' in data) return { kind: 'run', ...this.#command(data.run, data, at), at }
    if ('file' in data) return { kind: 'file', ref: this.paths.ref(data.file, at), at }
    return 'todo' in data ? { kind: 'todo', text: data.todo, at } : { kind: 'note', text: data.note, at }
  }

  #source(written: string, at: SourceLocation): RegisteredContract['source'] {
    return isWebAddress(written) ? new URL(written) : this.paths.ref(written, at)
  }

  #command(command: string, options: { cwd?: string; timeout?: string }, at: SourceLocation): ShellCommand {
    const { cwd = '.', timeout = DEFAULT_TIMEOUT } = options
    return { command, cwd: this.paths.ref(cwd, at), timeoutMs: parseDuration(timeout) }
  }

  #each<Item, Result>(
    value: OneOrMany<Item>,
    path: PathSegment[],
    read: (item: Item, at: SourceLocation, path: PathSegment[]) => Result,
  ): Result[] {
    return listOf(value).map((item, index) => {
      const own = Array.isArray(value) ? [...path, index] : path
      return read(item, this.locate(own), own)
    })
  }
}

const consumerNamed = (name: string): Exclude<ConsumerData, string> => ({ name })
