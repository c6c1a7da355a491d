import { type PathSegment, toJson } from '../base/index.js'
import { mayHoldPath } from '../define/schemas/index.js'
import { allOf, anyOf, type Claim, implies, TRUE } from '../json-schema/index.js'
import { type Absence, absenceOfAll, absenceOfAny, presenceOf } from './absence.js'
import { BuiltWireChecker } from './built-wire.js'
import type { Catalog } from './catalog.js'
import { type Constant, constantOf, ignoredIn } from './constant.js'
import { referencesOf, type WireData } from './definition.js'
import { isThere, knownPartOf, narrowedTypes } from './facts.js'
import type { Findings } from './findings.js'
import { Acceptor, type Fit } from './fit.js'
import type { FlowBinding } from './flow.js'
import { judge, reportHandOff, standingOf } from './hand-off.js'
import type { HandOff, PlannedSlot } from './plan.js'
import { remedyFor } from './remedy.js'
import { describeTypes, ResolvedType } from './resolved-type.js'
import { type Known, parseReference, type Resolved, type Scope } from './scope.js'
import { isBuilt, longForm, needsOf } from './wire-needs.js'

export interface WireRequest {
  wire: WireData
  /** Where it was written. */
  at: readonly PathSegment[]
  /** `<step>.<slot>` or `outputs.<name>`. */
  to: string
  /** Who takes it, for messages. */
  taker: string
  acceptor: Acceptor
  item?: Known
  /** What holds whenever the wire is used. */
  facts?: Claim
  /** Set for the list of an `each`, whose items are narrowed although it takes any. */
  isMapped?: boolean
  /** What its hand-offs say beside their standing. */
  labels?: Pick<HandOff, 'part' | 'agent'>
}

export interface CheckedWire {
  /** What the engine needs to carry it. */
  slot: Pick<PlannedSlot, 'drop' | 'assertion' | 'built' | 'narrowed' | 'constant'>
  /** The types that arrive, after any conversion. */
  types: ResolvedType[]
  /** A field that its schema calls optional, and without which nothing arrives although the step runs. */
  optionalField?: Resolved
  /** That it arrives. */
  arrives: Claim
  /** Why it may have another type than `types`. */
  doubt?: string
}

/** A reference of a wire, with the place where it was written. */
export interface Source extends Resolved {
  at: readonly PathSegment[]
}

/** Judges the wires of one pipeline, and keeps the record of them. */
export class WireChecker {
  readonly handOffs: HandOff[] = []

  constructor(
    readonly catalog: Catalog,
    readonly scope: Scope,
    readonly findings: Findings,
  ) {}

  /** Undefined where one of the types does not exist. */
  acceptor(
    types: readonly string[],
    at: readonly PathSegment[],
    options?: { convert?: boolean; asserted?: boolean },
  ): Acceptor | undefined {
    return this.findings.attempt(at, () => {
      const resolvedTypes = types.map((type) => this.catalog.resolveType(type))
      return new Acceptor(resolvedTypes, this.catalog.converter, options)
    })
  }

  assertionOf(wire: WireData, at: readonly PathSegment[]): Acceptor | undefined {
    const { as } = longForm(wire)
    return as === undefined ? undefined : this.acceptor([as], [...at, 'as'], { asserted: true })
  }

  /** Why a wire may give nothing because a value that it needs was never made. That skips a step, where a missing field fails it. */
  absenceOf(wire: WireData, { types }: Acceptor): Absence | undefined {
    const groups = needsOf(wire, types, this.catalog)
    return absenceOfAll(groups.map((names) => absenceOfAny(names.map((name) => this.scope.absenceOf(name)))))
  }

  /** A wire as the scheduler follows it. */
  bindingOf(wire: WireData, { slot }: CheckedWire, { types }: Acceptor): Pick<FlowBinding, 'references' | 'needs'> {
    const isNamed = slot.built ?? slot.narrowed
    const references = [...new Set(referencesOf(wire))].map((part) => ({
      ...parseReference(part),
      ...(isNamed && { part }),
    }))
    return slot.built ? { references, needs: needsOf(wire, types, this.catalog) } : { references }
  }

  check(request: WireRequest): CheckedWire {
    const { wire, at, item, facts = TRUE } = request
    const { value, drop } = longForm(wire)
    if (value !== undefined) {
      const constant = this.#checkConstant(value, request)
      return { slot: { constant }, types: constant ? [constant.resolvedType] : [], arrives: TRUE }
    }
    if (isBuilt(wire)) return new BuiltWireChecker(this, request).check()

    const assertion = this.assertionOf(wire, at)
    const sources = this.sourcesOf(wire, at, item)
    const { arrives, optionalField, unsure } = presenceAmong(sources, facts)
    const narrowed = new Map<string, ResolvedType[]>()
    const types = sources.flatMap((source) => {
      const judged = this.#judge(source, request, assertion, unsure.includes(source))
      if (judged.narrowed.length > 0) narrowed.set(source.text, judged.narrowed)
      return judged.arriving
    })
    return {
      slot: { drop, assertion, narrowed: narrowed.size > 0 ? narrowed : undefined },
      types: [...new Set(types)],
      optionalField,
      arrives,
      doubt: assertion ? undefined : sources.find(({ doubt }) => doubt)?.doubt,
    }
  }

  /** The references that a wire picks from, less any that name nothing. Its `fields` and `list` are wires of their own. */
  sourcesOf(wire: WireData, at: readonly PathSegment[], item: Known | undefined): Source[] {
    const { ref, from, firstOf, drop = [] } = longForm(wire)
    return (firstOf ?? [ref ?? from ?? []].flat()).flatMap((text, index) => {
      const place = typeof wire === 'string' ? at : firstOf ? [...at, 'firstOf', index] : [...at, ref ? 'ref' : 'from']
      const source = this.findings.attempt(place, () => this.scope.resolve(text, item))
      if (source) this.#checkDrop(source, drop, [...at, 'drop'])
      return source ? [{ ...source, at: place }] : []
    })
  }

  /** Marks the wire just checked as broken: it needs a field that may be missing. */
  refuseOptional({ text: field }: Resolved, at: readonly PathSegment[], hint: string): void {
    const reason = `${field} is optional, and a value is required here`
    const handOff = this.handOffs.findLast(({ from }) => from === field)
    if (handOff) Object.assign(handOff, { status: 'broken', reason })
    this.findings.add('error', at, 'hand-off/optional', `${reason}.`, { hint })
  }

  #checkConstant(value: unknown, { at, to, acceptor }: WireRequest): Constant | undefined {
    const { findings, catalog } = this
    const constant = findings.attempt([...at, 'value'], () => constantOf(toJson(value), acceptor.types, to, catalog))
    for (const path of constant ? ignoredIn(constant, value) : [])
      findings.add('error', [...at, 'value', ...path], 'step/constant', `${to} has no field "${path.join('.')}".`)
    return constant
  }

  #checkDrop(source: Resolved, drop: readonly string[], at: readonly PathSegment[]): void {
    const mayHold = (type: ResolvedType, path: string): boolean =>
      type.items?.some((item) => mayHold(item, path)) ??
      (type.schema ? mayHoldPath(type.schema, path) : type.kind === 'structured' || type === ResolvedType.ANY)
    for (const [index, path] of drop.entries()) {
      if (source.types.length === 0 || source.types.some((type) => mayHold(type, path))) continue
      this.findings.add(
        'error',
        [...at, index],
        'reference/unknown-field',
        `${source.text} has no field "${path}" to drop.`,
      )
    }
  }

  #judge(
    source: Source,
    { wire, to, taker, acceptor, facts = TRUE, isMapped, labels }: WireRequest,
    assertion: Acceptor | undefined,
    isUnsure: boolean,
  ): { arriving: ResolvedType[]; narrowed: ResolvedType[] } {
    const { drop } = longForm(wire)
    const carried = (type: ResolvedType): ResolvedType => (drop ? type.without(drop) : type)
    const fitOf = (type: ResolvedType): Fit | undefined => judge([carried(type)], acceptor, assertion)?.worst
    // A type that fits as it is keeps its name.
    const fitsAsItIs = (type: ResolvedType): boolean => {
      const isListed = (assertion ?? acceptor).types.some(({ id }) => id === type.id)
      const part = isListed || type.kind !== 'structured' ? undefined : knownPartOf(type)
      return !isMapped && (!part || fitOf(part)?.counterexample === undefined) && fitOf(type)?.status === 'proved'
    }
    const left = source.types.every(fitsAsItIs) ? undefined : narrowedTypes(source, facts)
    const kept = source.types.flatMap((type) => (!left || fitsAsItIs(type) ? type : (left.get(type) ?? [])))
    // Where the facts leave nothing, the value is never there, and that is reported as such.
    const types = kept.length > 0 ? kept : source.types
    const narrowed = types.filter((type) => !source.types.includes(type))
    const judgement = judge(types.map(carried), acceptor, assertion)
    if (!judgement) return { arriving: [], narrowed }

    const isNarrowed = narrowed.length > 0 || types.length < source.types.length
    const nameOf = (type: ResolvedType): string => {
      const own = narrowed.find((each) => carried(each) === type)?.wide
      return own ? `${carried(own).id} as the conditions leave it` : type.id
    }
    const mayDiffer = (assertion ?? acceptor).types.includes(ResolvedType.ANY) ? undefined : source.doubt
    const doubt = isUnsure ? `only the run can tell whether ${source.text} is there` : mayDiffer
    const fromType = describeTypes(source.types.map(carried))
    this.handOffs.push({
      from: source.text,
      to,
      fromType,
      ...standingOf(judgement, doubt),
      ...(isNarrowed && { narrowed: true }),
      ...labels,
    })
    const ends = {
      at: source.at,
      from: source.text,
      about: `${nameOf(judgement.culprit)}, from ${source.maker}`,
      to,
      taker,
    }
    reportHandOff(this.findings, ends, judgement, doubt, () =>
      remedyFor(source.text, judgement.culprit, acceptor, judgement.worst, this.catalog),
    )
    return { arriving: judgement.arriving, narrowed }
  }
}

/**
 * Whether one of a wire's sources has a value, wherever the facts hold and one of their steps has run.
 * `unsure` are those of which only the run can tell.
 */
export function presenceAmong(
  sources: readonly Source[],
  facts: Claim,
): { arrives: Claim; optionalField?: Resolved; unsure: Source[] } {
  if (sources.length === 0) return { arrives: TRUE, unsure: [] }
  const arrives = anyOf(sources.map((source) => isThere(source)))
  if (sources.every(({ presence }) => presence === 'always')) return { arrives, unsure: [] }
  const given = allOf([facts, anyOf(sources.map(({ absence }) => presenceOf(absence)))])
  if (implies(given, arrives)) return { arrives, unsure: [] }
  const unsure = sources.filter(({ presence }) => presence === 'unknown')
  const hoped = anyOf(sources.map((source) => (unsure.includes(source) ? presenceOf(source.absence) : isThere(source))))
  const isLeftToRun = unsure.length > 0 && implies(given, hoped)
  return {
    arrives,
    unsure,
    optionalField: isLeftToRun ? undefined : sources.find(({ presence }) => presence === 'optional'),
  }
}
