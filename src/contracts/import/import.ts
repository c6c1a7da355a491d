import { existsSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import {
  type Diagnostic,
  infoDiagnostic,
  portablePath,
  readText,
  SlotwiseError,
  warningDiagnostic,
  writeFileAtomic,
} from '../../base/index.js'
import type { BacklogData, ContractData, RegistryData, WaitData } from '../registry/format.js'
import { type RegistryOptions, registryPath } from '../registry/load.js'
import { formatRegistry, Ids } from '../registry/write.js'
import { readCell } from './cell.js'
import { Columns } from './columns.js'
import { Finder } from './finder.js'
import { type Block, type Page, readPage } from './page.js'
import { isLayerName, partyOf } from './parties.js'
import { quoted, RowReader } from './row.js'

export interface ImportOptions extends RegistryOptions {
  directory?: string
  /** Replaces a registry that is already there. */
  force?: boolean
  /** Writes nothing. */
  dryRun?: boolean
}

export interface ImportResult {
  ok: true
  file: string
  registry: RegistryData
  yaml: string
  /** All that could not be read, or was guessed, at its line of the page. */
  diagnostics: Diagnostic[]
}

type Table = Extract<Block, { kind: 'table' }>

/** Turns a hand-kept Markdown page into `contracts.yaml`. The page is left as it is. */
export function importPage(page: string, options: ImportOptions = {}): ImportResult {
  const { directory = '.', force, dryRun } = options
  const target = registryPath(directory, options)
  const file = portablePath(resolve(directory), target)
  const path = resolve(directory, page)
  const content = readPage(readText(path))
  if (existsSync(target) && !dryRun && (!force || target === path)) {
    throw new SlotwiseError('usage/exists', `${file} is already there.`, { hint: 'Pass --force to replace it.' })
  }
  const importer = new Importer(content, path, dirname(target), portablePath(resolve(directory), path))
  const registry = importer.registry()
  const yaml = formatRegistry(registry)
  if (!dryRun) writeFileAtomic(target, yaml)
  return { ok: true, file, registry, yaml, diagnostics: importer.diagnostics }
}

class Importer {
  readonly diagnostics: Diagnostic[] = []
  readonly #own: ContractData[] = []
  readonly #upstream: ContractData[] = []
  readonly #backlog: BacklogData[] = []
  readonly #waiting: WaitData[] = []
  readonly #danglingAdrs = new Set<string>()
  readonly #sectionsWithProse = new Set<string>()
  readonly #ids = new Ids()
  readonly #known: Set<string>
  readonly #finder: Finder
  /** The heading that all else stands under. */
  readonly #title: string | undefined

  constructor(
    private readonly page: Page,
    path: string,
    root: string,
    private readonly file: string,
  ) {
    this.#known = layerNamesIn(page)
    this.#finder = new Finder(root, path, this.#known)
    const outermost = new Set(page.blocks.flatMap(({ headings }) => headings.slice(0, 1)))
    this.#title = outermost.size === 1 ? [...outermost][0] : undefined
  }

  registry(): RegistryData {
    for (const block of this.page.blocks) {
      if (block.kind === 'table') this.#table(block)
      else if (block.kind === 'item' && /\bwait/i.test(block.headings.at(-1) ?? '')) this.#wait(block.text, block.line)
      else this.#prose(block)
    }
    if (this.#own.length + this.#upstream.length + this.#backlog.length === 0) {
      throw new SlotwiseError('input/no-contracts', `${this.file} has no table of contracts.`, {
        hint: 'One needs a Contract column, and a Producer, Consumers or Spec column.',
      })
    }
    const dangling = this.#danglingAdrs.size
    if (dangling > 0) {
      const message = `Of the ADRs that the page links to, ${dangling} cannot be found, so the rule "missing-adr" starts as a warning.`
      const hint = 'Remove it from "rules" once they are all there.'
      this.diagnostics.push(warningDiagnostic('contracts/unread', message, { file: this.file, hint }))
    }
    const filled = <Item>(items: Item[]): Item[] | undefined => (items.length > 0 ? items : undefined)
    const { layers } = this.#finder
    return {
      title: readCell(this.#title ?? this.page.blocks[0]?.headings[0]).text || undefined,
      layers: layers.size > 0 ? Object.fromEntries(layers) : undefined,
      rules: dangling > 0 ? { 'missing-adr': 'warning' } : undefined,
      contracts: this.#own,
      upstream: filled(this.#upstream),
      backlog: filled(this.#backlog),
      waiting: filled(this.#waiting),
    }
  }

  #table({ header, rows, headings, line }: Table): void {
    const columns = new Columns(header)
    if (!columns.listsContracts) {
      this.#doubt(line, `The table of ${quoted(columns.headings.join(', '))} does not list contracts, and is left out.`)
      return
    }
    for (const heading of columns.unknown) this.#doubt(line, `The column "${heading}" is kept in each row's notes.`)
    const sections = (this.#title !== undefined && headings.length > 1 ? headings.slice(1) : headings).map(
      (heading) => readCell(heading).text,
    )
    const isBacklog = columns.has('horizon') || sections.some((heading) => /\bbacklog\b/i.test(heading))
    const isUpstream = sections.some((heading) => /^(?:upstream|vendor|external|third.party)/i.test(heading))
    const group = sections.findLast((heading) => !/\bbacklog\b/i.test(heading))

    for (const { cells, line: at } of rows) {
      if (cells.every((cell) => cell === '')) continue
      const fields = columns.read(cells, this.page.definitions)
      const given = fields.cells.id?.text
      const cause =
        (cells.length > header.length && `has ${cells.length} cells for ${header.length} columns`) ||
        (fields.isStruck && 'is struck out') ||
        (!fields.cells.title && !given && 'has no name')
      if (cause) {
        this.#doubt(at, `This row ${cause}, and is left out.`)
        continue
      }
      const row = new RowReader(fields, this.#finder, this.#known)
      const id = given && !/^\d+$/.test(given) ? this.#ids.like(given) : this.#ids.from(row.title)
      if (given && !/^\d+$/.test(given) && id !== given) row.doubts.push(`an earlier row is called ${given} too`)
      if (isBacklog) this.#backlog.push(row.backlog(id, group))
      else (isUpstream ? this.#upstream : this.#own).push(row.contract(id))
      if (cells.length < header.length) row.doubts.unshift(`it has only ${cells.length} of ${header.length} cells`)
      if (row.doubts.length > 0) this.#doubt(at, `${id}: ${row.doubts.join('; ')}.`)
      for (const path of row.danglingAdrs) this.#danglingAdrs.add(path)
    }
  }

  #wait(source: string, line: number): void {
    const { text, lead = text.split(':')[0] ?? '' } = readCell(source)
    const [who, on, more] = lead
      .replace(/:$/, '')
      .split(/\s*(?:←|<-|\b(?:waits|is waiting|is blocked) (?:on|for|by)\b)\s*/)
    if (!who || !on || more) this.#doubt(line, `${quoted(lead)} does not say who waits on whom, and is left out.`)
    else this.#waiting.push({ who: partyOf(who, this.#known).name, on: partyOf(on, this.#known).name, notes: text })
  }

  #prose({ headings, line, ...block }: Block): void {
    const section = readCell(headings.at(-1)).text
    const text = block.kind === 'table' ? '' : block.text
    if (/^<table\b/i.test(text) || (text.startsWith('>') && /\|\s*:?--+:?\s*\|/.test(text))) {
      this.#doubt(
        line,
        `This table is ${text.startsWith('>') ? 'inside a quote' : 'written in HTML'}, and is left out.`,
      )
    } else if (/^\|.*\|.*\|/.test(text)) {
      this.#doubt(line, 'These rows are cut off from the head of their table, and are left out.')
    } else if (!this.#sectionsWithProse.has(section)) {
      this.#sectionsWithProse.add(section)
      const message = `The prose ${section ? `under "${section}"` : 'at the top'} is not imported.`
      this.diagnostics.push(infoDiagnostic('contracts/prose', message, { file: this.file, line }))
    }
  }

  #doubt(line: number, message: string): void {
    this.diagnostics.push(warningDiagnostic('contracts/unread', message, { file: this.file, line }))
  }
}

/** The producers whose names are those of repositories. */
function layerNamesIn({ blocks, definitions }: Page): Set<string> {
  const names = blocks.flatMap((block) => {
    if (block.kind !== 'table') return []
    const columns = new Columns(block.header)
    return block.rows.map(
      ({ cells }) => partyOf(columns.read(cells, definitions).cells.producer?.text ?? '', new Set()).name,
    )
  })
  return new Set(names.filter(isLayerName))
}
