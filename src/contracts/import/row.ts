import { shorten } from '../../base/index.js'
import { isPlannedTest, isWebAddress } from '../registry/entries.js'
import type { BacklogData, ConsumerData, ContractData, TestData } from '../registry/format.js'
import { oneOrList } from '../registry/write.js'
import { after, beyond, type Cell, headOf, pathsIn } from './cell.js'
import type { Fields } from './columns.js'
import type { Finder } from './finder.js'
import { ARROW, partiesOf, partyOf } from './parties.js'

const RUNNER = /^(?:npm|npx|pnpm|yarn|bun|deno|node|python3?|pytest|uv|make|go|cargo|dotnet|mvn|gradle|bash|sh) \S/
const ADR_LABEL = /\b(?:[A-Z]+-)?ADR[- ]?\d+\b/g
const UNREAD_LENGTH = 80

export const quoted = (text: string): string => `"${shorten(text, UNREAD_LENGTH)}"`

/** Reads one row. What has no field of its own goes into its notes, so that no word is lost. */
export class RowReader {
  /** What it could not read, or had to guess. */
  readonly doubts: string[] = []
  readonly danglingAdrs: string[] = []
  readonly title: string
  readonly #cells: Fields['cells']
  readonly #notes: (string | undefined)[]
  readonly #producer: string | undefined

  constructor(
    { cells, others }: Fields,
    private readonly finder: Finder,
    private readonly known: ReadonlySet<string>,
  ) {
    const name = cells.title ?? cells.id
    const producer = cells.producer && partyOf(cells.producer.text, known)
    this.title = name?.lead ?? headOf(name?.text ?? '')
    this.#cells = cells
    this.#producer = producer?.name
    this.#notes = [cells.notes?.text, labelled('Producer', producer?.notes), ...others]
    for (const [column, { links }] of Object.entries(cells)) {
      if (column === 'adr' || column === 'spec') continue
      for (const { label, target } of links) if (isWebAddress(target)) this.#notes.push(`${label}: ${target}`)
    }
  }

  contract(id: string): ContractData {
    const { status, type, horizon } = this.#cells
    const shared = this.#shared(id, true)
    const stage = status && (status.lead ?? headOf(status.text))
    this.#notes.push(labelled('Status', status && after(status.text, stage ?? '')))
    this.#notes.push(labelled('Type', type?.text), labelled('Horizon', horizon?.text))
    return { ...shared, status: stage, adr: this.#adrs(), test: oneOrList(this.#tests()), notes: this.#joinedNotes() }
  }

  backlog(id: string, group: string | undefined): BacklogData {
    const { status, type, horizon, test } = this.#cells
    const shared = this.#shared(id, false)
    this.#notes.push(labelled('Status', status?.text), labelled('Test', test?.text))
    return { ...shared, type: type?.text, horizon: horizon?.text, group, adr: this.#adrs(), notes: this.#joinedNotes() }
  }

  #shared(id: string, mustExist: boolean): Pick<ContractData, 'id' | 'title' | 'spec' | 'producer' | 'consumers'> {
    const specs = this.#specs(mustExist)
    const consumers = this.#consumers(specs)
    return {
      id,
      title: this.title === id ? undefined : this.title,
      spec: oneOrList(specs),
      producer: this.#producer,
      consumers: consumers.length > 0 ? consumers : undefined,
    }
  }

  #specs(mustExist: boolean): string[] {
    const { title, spec, producer } = this.#cells
    const folder = producer && pathsIn(producer).find((path) => path.endsWith('/'))
    const specs = [title, spec].flatMap((cell) => {
      if (!cell) return []
      const links = cell.links.filter(({ target }) => isFileLink(target) && (cell === spec || !target.endsWith('.md')))
      const paths = pathsIn(cell).filter((path) => !links.some(({ label }) => label.includes(path)))
      const rest = cell === title ? after(cell.text, this.title) : cell.text
      this.#notes.unshift(beyond(rest, [...paths, ...links.map(({ label }) => label)]))
      const placed = paths.map((path) => {
        const found = this.finder.find(path, this.#producer)
        // A file that is only planned is no reason to think that its producer has a repository.
        const hasHome = mustExist || this.finder.layers.has(this.#producer ?? '')
        const guess = found ?? this.finder.guess(path, hasHome ? this.#producer : undefined, folder)
        if (!found && mustExist)
          this.doubts.push(`${path} was not found${guess === path ? '' : `, and is entered as ${guess}`}`)
        return guess
      })
      return [...links.map(({ target }) => this.finder.linked(target).path), ...placed]
    })
    if (specs.length === 0 && mustExist) this.doubts.push('it names no spec file')
    return [...new Set(specs)]
  }

  #consumers(specs: readonly string[]): ConsumerData[] {
    const { parties, prose } = partiesOf(this.#cells.consumers?.text ?? '', this.known)
    for (const text of prose) {
      this.doubts.push(`${quoted(text)} names no consumer, and is kept in the notes`)
      this.#notes.push(labelled('Consumers', text))
    }
    return parties.map(({ name, notes }) => {
      if (notes === undefined) return name
      if (ARROW.exec(notes)?.index === 0)
        this.doubts.push(`its consumers are a flow, of which only "${name}" is entered`)
      if (!/\b(?:copy|vendored)\b/i.test(notes)) return { name, notes }
      const copies = specs.flatMap((spec) => this.finder.copyIn(name, spec) ?? []).filter((f) => !specs.includes(f))
      if (copies.length === 0) this.doubts.push(`${name} is said to hold a copy, but none was found`)
      return { name, copy: oneOrList(copies), notes }
    })
  }

  #adrs(): string | string[] | undefined {
    const { adr } = this.#cells
    if (!adr) return undefined
    const linked = adr.links.map(({ target }) => {
      if (!isFileLink(target)) return target
      const { path, exists } = this.finder.linked(target)
      if (!exists) this.danglingAdrs.push(path)
      return path
    })
    const labels = adr.links.map(({ label }) => label)
    const isUnlinked = (text: string): boolean => !labels.some((label) => label.includes(text))
    const paths = pathsIn(adr).filter(isUnlinked)
    const bare = [...new Set(adr.text.replace(/\([^()]*\)/g, '').match(ADR_LABEL))].filter(
      (label) => isUnlinked(label) && !paths.some((path) => path.includes(label)),
    )
    this.#notes.push(labelled('ADR', beyond(adr.text, [...labels, ...paths, ...bare])))
    return oneOrList([...linked, ...paths.map((path) => this.finder.find(path) ?? path), ...bare])
  }

  #tests(): TestData[] {
    const { test } = this.#cells
    if (!test) return []
    if (isPlannedTest(test.text)) return [{ todo: test.text }]
    const commands = commandsIn(test)
    const named = pathsIn(test).filter((path) => !commands.some((command) => command.includes(path)))
    const files = named.flatMap((path) => {
      const file = this.finder.find(path, this.#producer)
      return file ? [{ path, file }] : []
    })
    const note = beyond(test.text, [...commands, ...files.map(({ path }) => path)])
    const tests: TestData[] = [...commands.map((run) => ({ run })), ...files.map(({ file }) => ({ file }))]
    if (tests.length === 0)
      this.doubts.push(`its test, ${quoted(test.text)}, is neither a command nor a file that is here`)
    return note ? [...tests, { note }] : tests
  }

  #joinedNotes(): string | undefined {
    return this.#notes.filter(Boolean).join('\n') || undefined
  }
}

const labelled = (label: string, text: string | undefined): string | undefined =>
  text ? `${label}: ${text}` : undefined
const isFileLink = (target: string): boolean => !/^(?:[a-z][a-z\d+.-]*:|#|\/\/)/i.test(target)
const commandsIn = ({ code }: Cell): string[] => code.filter((span) => RUNNER.test(span))
