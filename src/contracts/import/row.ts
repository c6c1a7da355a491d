import { shorten } from '../../base/index.js'
import { isDelivered } from '../planning/stage.js'
import { isPlannedTest } from '../registry/entries.js'
import type { BacklogData, ConsumerData, ContractData, TestData } from '../registry/format.js'
import { oneOrList } from '../registry/write.js'
import { after, beyond, type Cell, headOf, linkAsNote, pathsIn } from './cell.js'
import type { Fields } from './columns.js'
import type { Finder } from './finder.js'
import { ARROW, partiesOf, partyOf } from './parties.js'

const RUNNER =
  /^(?:(?:npm|npx|pnpm|yarn|bun|deno|node|python3?|uv|make|go|cargo|dotnet|mvn|gradle|bash|sh|\.\/\S+) \S|pytest(?: |$))/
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
      if (column === 'adr') continue
      const isEntered = ({ target }: Cell['links'][number]): boolean =>
        column === 'test' ? isFileLink(target) : isSpecLink(target, column)
      for (const link of links) if (!isEntered(link)) this.#notes.push(linkAsNote(link))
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
    // A backlog row has no status: it is its horizon that says when it is done.
    const isDone = isDelivered(status?.text)
    this.#notes.push(isDone ? labelled('Horizon', horizon?.text) : labelled('Status', status?.text))
    this.#notes.push(
      labelled('Test', test?.text),
      ...(test?.links.filter(({ target }) => isFileLink(target)).map(linkAsNote) ?? []),
    )
    return {
      ...shared,
      type: type?.text,
      horizon: (isDone ? status : horizon)?.text,
      group,
      adr: this.#adrs(),
      notes: this.#joinedNotes(),
    }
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
      const links = cell.links.filter(({ target }) => isSpecLink(target, cell === spec ? 'spec' : 'title'))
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
      const linked = links.map(({ target }) => this.finder.linked(target))
      for (const { path, anchor, exists } of linked) {
        if (anchor) this.#notes.push(`Spec: ${path}${anchor}`)
        if (!exists && mustExist) this.doubts.push(`${path} was not found`)
      }
      return [...linked.map(({ path }) => path), ...placed]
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
      const { path, anchor, exists } = this.finder.linked(target)
      if (!exists) this.danglingAdrs.push(path)
      return path + anchor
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
    const links = test.links.filter(({ target }) => isFileLink(target))
    if (isPlannedTest(test.text)) return [{ todo: [test.text, ...links.map(linkAsNote)].join('; ') }]
    const commands = commandsIn(test)
    const taken = [...commands, ...links.map(({ label }) => label)]
    const files = [
      ...links.map(({ label, target }) => ({ path: label, file: this.finder.linked(target).path })),
      ...pathsIn(test).flatMap((path) => {
        const file = taken.some((text) => text.includes(path)) ? undefined : this.finder.find(path, this.#producer)
        return file ? [{ path, file }] : []
      }),
    ]
    const note = beyond(test.text, [...commands, ...files.map(({ path }) => path)])
    const tests: TestData[] = [...commands.map((run) => ({ run })), ...files.map(({ file }) => ({ file }))]
    if (tests.length === 0)
      this.doubts.push(`its test, ${quoted(test.text)}, is neither a command nor a file that is here`)
    return note ? [...tests, { note }] : tests
  }

  #joinedNotes(): string | undefined {
    return [...new Set(this.#notes)].filter(Boolean).join('\n') || undefined
  }
}

const labelled = (label: string, text: string | undefined): string | undefined =>
  text ? `${label}: ${text}` : undefined
const isFileLink = (target: string): boolean => !/^(?:[a-z][a-z\d+.-]*:|#|\/\/)/i.test(target)
/** A name that links to a page of Markdown leads to words about the contract. */
const isSpecLink = (target: string, column: string): boolean =>
  isFileLink(target) && (column === 'spec' || (column === 'title' && !/\.md(?:[?#]|$)/.test(target)))
const commandsIn = ({ code }: Cell): string[] => code.filter((span) => RUNNER.test(span))
