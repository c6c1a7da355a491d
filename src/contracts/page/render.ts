import { existsSync } from 'node:fs'
import { basename, resolve } from 'node:path'
import type { BlockContent } from 'mdast'
import { isInside, portablePath } from '../../base/index.js'
import { waitsOf } from '../planning/waiting.js'
import type { ProjectContract } from '../project/contracts.js'
import { isWebAddress } from '../registry/entries.js'
import type {
  Adr,
  BacklogRow,
  Consumer,
  ContractTest,
  FileRef,
  RegisteredContract,
  Registry,
} from '../registry/index.js'
import { dependenciesOf, dependenciesToMermaid } from './graph.js'
import { code, emphasis, heading, type Inline, joined, link, strong, table, writeBlocks } from './markdown.js'

/** The page depends on the registry alone, and so is the same whichever sibling repositories are checked out. */
export class PageWriter {
  constructor(
    private readonly registry: Registry,
    private readonly project: readonly ProjectContract[],
    /** Links are relative to it. */
    private readonly folder: string,
  ) {}

  write(): string {
    const { registry, project } = this
    const graph = dependenciesToMermaid(registry, dependenciesOf(registry, project))
    const of = (origin: string): RegisteredContract[] => registry.contracts.filter((each) => each.origin === origin)
    const columns = ['Contract', 'Spec', 'Producer', 'Consumers', 'Status', 'Governing ADR', 'Test', 'Notes']
    const drawing: BlockContent[] = graph.includes('\n') ? [{ type: 'code', lang: 'mermaid', value: graph }] : []
    return writeBlocks([
      ...drawing,
      ...section(
        'Registry',
        columns,
        of('own').map((each) => this.#contract(each)),
      ),
      ...section(
        'Upstream contracts',
        columns,
        of('upstream').map((each) => this.#contract(each)),
      ),
      ...section(
        "The project's types and agents",
        ['Type or agent', 'Defined in', 'Given by', 'Used by'],
        project.map(({ id, kind, file, producers, consumers }) => [
          code(id),
          link(this.#href(resolve(registry.directory, file)), code(basename(file))),
          kind === 'type' ? producers.join(', ') : '',
          consumers.join(', '),
        ]),
      ),
      ...section(
        'Generated artifacts',
        ['Artifact', 'Made from', 'Command'],
        registry.generated.map(({ target, from, command }) => [this.#file(target), from, code(command)]),
      ),
      ...this.#backlog(),
      ...section(
        'Who waits on whom',
        ['Who', 'Waits on', 'For', 'Why'],
        waitsOf(registry).map((wait) => [wait.who, wait.on, wait.for, wait.reason]),
      ),
    ])
  }

  #contract(contract: RegisteredContract): Inline[] {
    const { id, title, producer, consumers, status, adrs, tests, notes } = contract
    return [
      title ? [strong(title), ' (', code(id), ')'] : strong(id),
      this.#specs(contract),
      producer,
      joined(
        consumers.map((consumer) => this.#consumer(consumer)),
        '; ',
      ),
      status,
      joined(
        adrs.map((adr) => this.#adr(adr)),
        ', ',
      ),
      joined(
        tests.map((test) => this.#test(test)),
        '; ',
      ),
      notes,
    ]
  }

  #backlog(): BlockContent[] {
    const { backlog } = this.registry
    if (backlog.length === 0) return []
    const columns = ['#', 'Contract', 'Spec', 'Producer', 'Consumers', 'Type', 'Horizon', 'After', 'ADR', 'Notes']
    const cells = (row: BacklogRow): Inline[] => [
      row.id,
      row.title,
      joined(row.specPatterns.map(code), ', '),
      row.producer,
      joined(
        row.consumers.map((consumer) => this.#consumer(consumer)),
        '; ',
      ),
      row.type,
      row.horizon,
      row.after.join(', '),
      joined(
        row.adrs.map((adr) => this.#adr(adr)),
        ', ',
      ),
      row.notes,
    ]
    const groups = [...new Set([undefined, ...backlog.map(({ group }) => group)])].flatMap((group) => {
      const rows = backlog.filter((row) => row.group === group).map(cells)
      return rows.length === 0 ? [] : [...(group ? [heading(3, group)] : []), table(columns, rows)]
    })
    return [heading(2, 'Backlog'), ...groups]
  }

  #specs({ specs, specPatterns }: RegisteredContract): Inline {
    const byName = new Map(specs.map((ref) => [ref.written, ref]))
    const shown = specPatterns.map((pattern) => {
      const ref = byName.get(pattern)
      return ref ? this.#file(ref) : code(pattern)
    })
    return joined(shown, ', ')
  }

  #consumer({ name, copies, uses, slice, notes }: Consumer): Inline {
    const used = uses.map((use) => (typeof use === 'string' ? use : (use.name ?? use.reads?.join(', ') ?? 'fields')))
    const remarks = [
      ...copies.map((copy) => ['copy in ', this.#file(copy)]),
      ...(slice ? [['uses ', this.#file(slice)]] : []),
      ...(used.length > 0 ? [['uses ', joined(used.map(code), ', ')]] : []),
      ...(notes ? [notes] : []),
    ]
    return remarks.length > 0 ? [name, ' (', joined(remarks, '; '), ')'] : name
  }

  #adr({ written, ref }: Adr): Inline {
    if (isWebAddress(written)) return link(new URL(written).href, written)
    if (!ref) return written
    const label = /ADR[-_ ]?\d+/i.exec(basename(ref.path))?.[0] ?? basename(ref.path)
    return this.#isLinkable(ref) ? link(this.#href(ref.path), label) : code(written)
  }

  #test(test: ContractTest): Inline {
    if (test.kind === 'run') return code(test.command)
    if (test.kind === 'file') return this.#file(test.ref)
    return test.kind === 'todo' ? emphasis(test.text) : test.text
  }

  #file(ref: FileRef): Inline {
    return this.#isLinkable(ref) && (ref.absentLayer !== undefined || existsSync(ref.path))
      ? link(this.#href(ref.path), code(ref.written))
      : code(ref.written)
  }

  #isLinkable({ path }: FileRef): boolean {
    return isInside(this.registry.root, path)
  }

  #href(path: string): string {
    return portablePath(this.folder, path).split('/').map(encodeURIComponent).join('/')
  }
}

function section(title: string, header: string[], rows: Inline[][]): BlockContent[] {
  return rows.length > 0 ? [heading(2, title), table(header, rows)] : []
}
