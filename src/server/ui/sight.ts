import { type Diagnostic, SlotwiseError } from '../../base/index.js'
import { stepsWithEscalations } from '../../pipeline/index.js'
import type { Exposure } from '../exposure.js'
import type { LiveProject } from './live-project.js'

/** What of a project the page may tell of. A server that was told what to expose names nothing else. */
export class Sight {
  #types: Set<string> | undefined

  constructor(
    private readonly live: LiveProject,
    readonly exposure: Exposure,
    readonly isNarrowed: boolean,
  ) {}

  shows(id: string): boolean {
    return !this.isNarrowed || this.exposure.allows(id)
  }

  /** The built-in ones, and those that pass through what is exposed. */
  showsType(id: string): boolean {
    const { catalog } = this.live.project
    const type = catalog.types.get(id)
    if (!this.isNarrowed || (type && catalog.isDefault(type)) || catalog.isGeneral(id)) return true
    this.#types ??= new Set(
      this.exposure.all().flatMap(({ plan, inputs, outputs }) => {
        const made = stepsWithEscalations(plan).flatMap((step) => [...step.outputs.values()])
        const slots = [...inputs, ...outputs, ...made].flatMap(({ types }) => types.map((each) => each.id))
        return [...slots, ...plan.handOffs.map(({ toType }) => toType)].flatMap(typeIdsIn)
      }),
    )
    return this.#types.has(id)
  }

  /** Throws as for a type that does not exist, but suggests no other. */
  requireType(reference: string): void {
    const { catalog } = this.live.project
    const isShown = (id: string): boolean =>
      this.showsType(id) || (!catalog.types.has(id) && catalog.allTypes().some((type) => type.id === id))
    if (this.isNarrowed && !typeIdsIn(reference).every(isShown))
      throw new SlotwiseError('usage/unknown-type', `There is no type "${reference}".`)
  }

  /** Those in the files of what is shown. Any other may name what is not. */
  findings(all: readonly Diagnostic[]): Diagnostic[] {
    if (!this.isNarrowed) return [...all]
    const { catalog, workspace } = this.live.project
    const broken = catalog
      .brokenIds()
      .flatMap((id) => catalog.whyBroken(id)?.map((found) => [id, found] as const) ?? [])
    const owners = [...workspace.pipelineOrigins, ...workspace.agentOrigins, ...broken]
    const filesOf = (isShown: boolean): Set<string | undefined> =>
      new Set(owners.filter(([id]) => this.shows(id) === isShown).map(([, { file }]) => file))
    const [shown, hidden] = [filesOf(true), filesOf(false)]
    return all.filter(({ file }) => shown.has(file) && !hidden.has(file))
  }
}

const typeIdsIn = (text: string): string[] =>
  text
    .replace(/#[^ ()|]*/g, '')
    .split(/[ ()|[\]*]+/)
    .filter(Boolean)
