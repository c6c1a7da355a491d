import { existsSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import {
  type Diagnostic,
  errorDiagnostic,
  normalizeNewlines,
  readText,
  SlotwiseError,
  writeFileAtomic,
} from '../../base/index.js'
import { projectContracts, projectOf } from '../project/contracts.js'
import type { Registry } from '../registry/index.js'
import { heading, writeBlocks } from './markdown.js'
import { PageWriter } from './render.js'

const START = '<!-- slotwise contracts: start -->'
const END = '<!-- slotwise contracts: end -->'
/** The page's own prose may name the markers too, so one in code does not count, and the end begins a line. */
const REGION = new RegExp(`(?<!\`)${START}(?:\\s*|.*?^[ \\t]*)${END}`, 'ms')

export interface RenderOptions {
  /** The page to write. In one that exists, only the part between the two markers changes. */
  out?: string
  /** Writes nothing, and fails where the page is out of date. */
  check?: boolean
  /** Replaces a page that has no markers. */
  force?: boolean
}

export interface RenderResult {
  ok: boolean
  markdown: string
  status: 'printed' | 'written' | 'unchanged' | 'stale'
  diagnostics: Diagnostic[]
}

/** The registry as a Markdown page, with a Mermaid graph of who depends on whom. */
export async function renderRegistry(registry: Registry, options: RenderOptions = {}): Promise<RenderResult> {
  const { out, check, force } = options
  if (check && out === undefined) throw new SlotwiseError('usage/arguments', 'Name the page to check with --out.')
  const path = out === undefined ? undefined : resolve(registry.directory, out)
  const project = projectContracts(await projectOf(registry), registry)
  const body = new PageWriter(registry, project, path ? dirname(path) : registry.directory).write()
  const region = `${START}\n\n${body}\n${END}`
  const fresh = `${writeBlocks([heading(1, registry.title ?? 'Contracts')])}\n${region}\n`
  if (path === undefined) return { ok: true, markdown: fresh, status: 'printed', diagnostics: [] }

  const saved = existsSync(path) ? readText(path) : ''
  const hasRegion = REGION.test(saved)
  if (!hasRegion && saved.trim() && !force && !check) {
    throw new SlotwiseError('usage/exists', `${out} was not written by Slotwise.`, {
      hint: `Put the lines ${START} and ${END} where its tables belong, or pass --force to replace all of it.`,
    })
  }
  const inItsEndings = saved.includes('\r\n') ? region.replaceAll('\n', '\r\n') : region
  const markdown = hasRegion ? saved.replace(REGION, () => inItsEndings) : fresh
  if (normalizeNewlines(markdown) === normalizeNewlines(saved))
    return { ok: true, markdown, status: 'unchanged', diagnostics: [] }
  if (check) {
    const details = { file: out, hint: 'Run this command without --check.' }
    const finding = errorDiagnostic('contracts/stale-page', `${out} does not show the registry as it is.`, details)
    return { ok: false, markdown, status: 'stale', diagnostics: [finding] }
  }
  writeFileAtomic(path, markdown)
  return { ok: true, markdown, status: 'written', diagnostics: [] }
}
