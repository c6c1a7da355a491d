import { type LoadedAgentfile, loadAgentfile } from '../definition/discover.js'
import { Draft } from '../disk/draft.js'
import { hasHash, Manifest, nameOf, type Target, type Tracked } from '../disk/manifest.js'
import { Tree } from '../disk/tree.js'
import { Findings } from '../finding.js'
import { Library } from '../library/library.js'

export interface AgentfileOptions {
  /** The project's folder; the working directory unless set. */
  root?: string
  /** A fragment library, searched before Slotwise's own. */
  library?: string
}

export type EntryState = 'clean' | 'user-modified' | 'missing' | 'unreadable'

/** A managed project, as one command sees it. */
export class ManagedProject {
  readonly tree: Tree
  readonly draft: Draft
  /** Undefined where it cannot be read, which is then among the findings. */
  readonly manifest: Manifest | undefined
  readonly #owned: Set<string>

  constructor(
    draft: Draft,
    readonly loaded: LoadedAgentfile,
    readonly library: Library,
    readonly findings: Findings,
  ) {
    this.draft = draft
    this.tree = draft.tree
    findings.include(loaded.warnings)
    this.manifest = findings.attempt('manifest-invalid', () => new Manifest(this.tree))
    const { regions = [], files = [] } = loaded.agentfile.overrides ?? {}
    this.#owned = new Set([...regions.map((it) => ({ path: it.file, regionId: it.region_id })), ...files].map(nameOf))
  }

  static open({ root = '.', library }: AgentfileOptions): ManagedProject {
    const tree = new Tree(root, 'project')
    const loaded = loadAgentfile(tree)
    const findings = new Findings()
    return new ManagedProject(new Draft(tree), loaded, new Library(library, findings), findings)
  }

  /** Whether `overrides` says that edits to this output are meant. */
  isUserOwned(target: Target): boolean {
    return this.#owned.has(nameOf(target)) || this.#owned.has(nameOf({ path: target.path }))
  }

  stateOf(entry: Tracked): EntryState {
    const look = (): EntryState => {
      const found = this.draft.found(entry)
      if (found === undefined) return 'missing'
      return hasHash(found, entry.hash) ? 'clean' : 'user-modified'
    }
    // Where git keeps its hooks elsewhere, this clone simply lacks ours.
    if (entry.path.startsWith('.git/') && !this.tree.contains(entry.path)) return 'missing'
    return this.findings.attempt('target-unreadable', look, { target: nameOf(entry) }) ?? 'unreadable'
  }
}
