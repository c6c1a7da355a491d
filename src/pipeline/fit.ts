import { type Json, once } from '../base/index.js'
import type { ConversionRoute, FormatConverter } from '../convert/index.js'
import {
  extensionOf,
  fitSchemas,
  isShapedByCode,
  MIME,
  type Misnamed,
  misnamedBetween,
  type Pruned,
  schemaFromJson,
  type TypeSchema,
} from '../define/index.js'
import { ResolvedType } from './resolved-type.js'
import { isNeverATable, keepsAColumn, tableSchema } from './table.js'

export type FitStatus = 'proved' | 'checked' | 'broken'

/** How values of one type get into another, and how sure that is. */
export interface Fit {
  status: FitStatus
  rule: 'same' | 'any' | 'general' | 'structural' | 'asserted' | 'list' | 'none'
  target: ResolvedType
  route?: ConversionRoute
  /** Why it is not proved. */
  reason?: string
  /** Set where a proof was called for and not found, as opposed to a conversion that can fail by nature. */
  undecided?: boolean
  path?: string
  counterexample?: Json
  prune?: (value: Json) => Pruned
  /** Set where the shapes may fit, but a field would be dropped while a like-named one goes without. */
  misnamed?: Misnamed
  /** Set where a table is wanted, and some value is not a list of flat records. */
  notFlat?: boolean
  /** What to do instead where the conversion fails: take the value as it is. */
  fallback?: Fit
  /** For a list: how each of its item types fits. */
  items?: readonly Fit[]
}

const RANK: Record<FitStatus, number> = { proved: 0, checked: 1, broken: 3 }
const rankOf = (fit: Fit): number => RANK[fit.status] + (fit.undecided ? 1 : 0)

export function worstOf(fits: readonly Fit[]): Fit | undefined {
  return fits.reduce<Fit | undefined>((worst, fit) => (worst && rankOf(worst) >= rankOf(fit) ? worst : fit), undefined)
}

export function isTakenAsItIs({ rule, route, status }: Fit): boolean {
  return status === 'proved' && (rule === 'any' || (rule === 'same' && !route))
}

/** What one slot takes. The checker and the engine ask the same object, so a run follows the routes that were checked. */
export class Acceptor {
  /** Best first. List types are merged into one list, whose items may be any of theirs. */
  readonly types: readonly ResolvedType[]
  readonly #converter: FormatConverter
  readonly #options: { convert?: boolean; asserted?: boolean }
  readonly #fits = new Map<ResolvedType, Fit>()
  #items: Acceptor | undefined

  /** `asserted` is for `as:`, where the author vouches for the meaning and only the format and shape must agree. */
  constructor(
    types: readonly ResolvedType[],
    converter: FormatConverter,
    options: { convert?: boolean; asserted?: boolean } = {},
  ) {
    const merged = ResolvedType.listOf(types.flatMap(({ items }) => items ?? []))
    this.types = [...new Set(types.map((type) => (type.items ? merged : type)))]
    this.#converter = converter
    this.#options = options
  }

  /** What the items of this slot's list type take. */
  get items(): Acceptor {
    this.#items ??= new Acceptor(this.types.find(({ items }) => items)?.items ?? [], this.#converter, this.#options)
    return this.#items
  }

  fit(source: ResolvedType): Fit {
    let fit = this.#fits.get(source)
    if (!fit) {
      fit = this.#choose(source)
      this.#fits.set(source, fit)
    }
    return fit
  }

  #choose(source: ResolvedType): Fit {
    const fits = this.types.map((target) => this.#fitOne(source, target))
    const [first] = fits
    if (!first) return broken(source, 'the slot lists no type')
    const listed = fits.find(({ rule, status }) => (rule === 'same' || rule === 'any') && status === 'proved')
    if (!listed) return fits.reduce((best, fit) => (rankOf(fit) < rankOf(best) ? fit : best))
    // Only a change of format is worth making to a listed type: a structural fit could drop its fields.
    const prefersFirst = this.#options.convert !== false && first.rule === 'general' && first.route !== undefined
    if (!prefersFirst || first.status === 'broken') return listed
    return first.status === 'proved' ? first : { ...first, status: 'proved', reason: undefined, fallback: listed }
  }

  #fitOne(source: ResolvedType, target: ResolvedType): Fit {
    if (target === ResolvedType.ANY) return { status: 'proved', rule: 'any', target: source }
    if (source === ResolvedType.ANY) {
      const { asserted } = this.#options
      return {
        status: 'checked',
        rule: 'any',
        target,
        undecided: !asserted,
        reason: 'its type is not known until the run',
      }
    }
    if (target.items) return this.#fitList(source, target)
    if (
      source.items &&
      !((target.format === MIME.xlsx || (target.kind === 'structured' && canBeArray(target))) && isData(source))
    ) {
      return broken(target, 'a list cannot go where one value is expected')
    }
    const fit = this.#fitValue(source, target)
    const chosen = fit.status !== 'proved' && this.#options.asserted ? this.#assert(source, fit) : fit
    return chosen.status === 'broken' ? chosen : (misnamedFit(source, target) ?? chosen)
  }

  #fitList(source: ResolvedType, target: ResolvedType): Fit {
    const itemTypes = source.itemTypes()
    if (!itemTypes) return broken(target, 'one value cannot go where a list is expected')
    const items = itemTypes.map((item) => this.items.fit(item))
    const worst = worstOf(items)
    if (!source.items && (!source.schema || isShapedByCode(source.schema)) && worst?.status !== 'broken') {
      return {
        status: 'checked',
        rule: 'list',
        target,
        items,
        reason: `${source.id} has no schema that makes it a list`,
      }
    }
    const { status = 'proved', reason, undecided, path, counterexample, misnamed } = worst ?? {}
    const rule = source.items && items.every(isTakenAsItIs) ? 'same' : 'list'
    return { status, rule, target, items, reason, undecided, path, counterexample, misnamed }
  }

  #fitValue(source: ResolvedType, target: ResolvedType): Fit {
    if (source.id === target.id) return this.#viaRoute({ status: 'proved', rule: 'same', target }, source.format)
    if (target.general && !target.schema) return this.#fitGeneral(source, target)
    if (source.schema && target.schema) return this.#fitStructure(source, source.schema, target, target.schema)
    const isLooseData = (source.kind === 'structured' || source.format === MIME.xlsx) && holdsGeneral(source)
    if (target.schema && (target.general || isLooseData)) {
      const reason = `${source.id} has no schema, so each value is validated as it arrives`
      return this.#viaRoute({ status: 'checked', rule: 'general', target, reason }, source.format)
    }
    return broken(target, 'they are different types, and no pair of schemas shows that one fits the other')
  }

  #fitGeneral(source: ResolvedType, target: ResolvedType): Fit {
    const fit: Fit = { status: 'proved', rule: 'general', target }
    if (source.kind === 'structured' && target.kind === 'text' && source.isField) {
      // A string field is text already.
      const reason = `${source.id} has no schema that makes it text`
      const asText = source.schema
        ? fromSchemas(fit, source.schema, textSchema())
        : { ...fit, status: 'checked' as const, reason }
      return asText.status === 'broken' ? asText : this.#viaRoute(asText, MIME.text)
    }
    if ((target.format === MIME.csv || target.format === MIME.xlsx) && source.format !== MIME.csv && source.schema) {
      const asTable = fromSchemas(fit, source.schema, tableSchema())
      if (asTable.counterexample !== undefined) {
        const reason = `${extensionOf(target.format).toUpperCase()} holds only a list of flat records`
        return { ...asTable, reason, notFlat: true }
      }
    }
    return this.#viaRoute(fit, source.format)
  }

  #fitStructure(source: ResolvedType, emitted: TypeSchema, target: ResolvedType, accepted: TypeSchema): Fit {
    const fit = fromSchemas({ status: 'proved', rule: 'structural', target }, emitted, accepted)
    if (fit.status === 'broken') return fit
    if (source.isField && source.wide?.kind !== 'text' && target.kind === 'text') {
      // A text type's schema need not say that it takes only strings.
      const isText = fit.status !== 'proved' || fitSchemas(emitted, textSchema()).verdict === 'proved'
      return isText ? fit : { ...fit, status: 'checked', undecided: true, reason: `${source.id} may not be a string` }
    }
    const routed = this.#viaRoute(fit, source.format)
    if (routed.status === 'proved' && target.format === MIME.csv && !keepsAColumn(emitted, accepted))
      return { ...routed, status: 'checked', reason: `its rows may have none of the columns of ${target.id}` }
    // The proof is about the text before a conversion rewrites it.
    const isRewritten = routed.route !== undefined && (source.kind !== 'structured' || target.kind !== 'structured')
    return isRewritten && routed.status === 'proved'
      ? { ...routed, status: 'checked', reason: 'it is converted first' }
      : routed
  }

  #assert(source: ResolvedType, unasserted: Fit): Fit {
    const { target, notFlat, reason } = unasserted
    const fit: Fit = { status: 'checked', rule: 'asserted', target, reason: `"as" says that it is ${target.id}` }
    const isString = source.isField && target.kind === 'text' && !excludes(source, 'string')
    const routed = this.#viaRoute(fit, isString ? target.format : source.format)
    // The author's word can settle what a value means. It cannot make a cell hold a list.
    const isData = source.format === MIME.json || source.format === MIME.yaml
    if (!notFlat || !isData || !routed.route?.builtIn || !source.schema) return routed
    return isNeverATable(source.schema) ? unasserted : { ...routed, undecided: true, reason }
  }

  #viaRoute(fit: Fit, from: string): Fit {
    const to = fit.target.format
    if (from === to) return fit
    const route = routeOf(this.#converter, from, to)
    const names = `${extensionOf(from).toUpperCase()} to ${extensionOf(to).toUpperCase()}`
    if (!route) return broken(fit.target, `nothing converts ${from} to ${to}`)
    if (route.explicit && fit.rule !== 'asserted') {
      return broken(
        fit.target,
        `going from ${names} changes what the data is, so it happens only where "as" asks for it`,
      )
    }
    if (!route.canFail || fit.status !== 'proved') return { ...fit, route }
    return { ...fit, route, status: 'checked', reason: `converting ${names} can fail` }
  }
}

export function routeOf(converter: FormatConverter, from: string, to: string): ConversionRoute | undefined {
  if (converter.route) return converter.route(from, to)
  if (!converter.canConvert(from, to)) return undefined
  return { formats: [from, to], canFail: true, explicit: false, version: String(converter.convert) }
}

function broken(target: ResolvedType, reason: string): Fit {
  return { status: 'broken', rule: 'none', target, reason }
}

function misnamedFit(source: ResolvedType, target: ResolvedType): Fit | undefined {
  const misnamed =
    source.id !== target.id && source.schema && target.schema && misnamedBetween(source.schema, target.schema)
  if (!misnamed) return undefined
  const reason = `${misnamed.given} would be dropped, while ${misnamed.taken} stays empty or takes its default`
  return { ...broken(target, reason), path: misnamed.taken, misnamed }
}

function fromSchemas(fit: Fit, emitted: TypeSchema, accepted: TypeSchema): Fit {
  const found = fitSchemas(emitted, accepted)
  if (found.verdict === 'proved') return { ...fit, prune: found.prune }
  if (found.verdict === 'undecided')
    return { ...fit, status: 'checked', undecided: true, reason: found.reason, prune: found.prune }
  return { ...fit, status: 'broken', reason: found.reason, path: found.path, counterexample: found.counterexample }
}

/** Whether a type's schema plainly rules out values of a JSON type. */
export function excludes(resolvedType: ResolvedType, jsonType: string): boolean {
  const emits = resolvedType.schema?.emits
  const declared = typeof emits === 'object' && emits !== null && 'type' in emits ? [emits.type].flat() : undefined
  return (
    declared !== undefined &&
    !declared.some((type) => type === jsonType || (type === 'integer' && jsonType === 'number'))
  )
}

const canBeArray = (resolvedType: ResolvedType): boolean => !excludes(resolvedType, 'array')
const holdsGeneral = ({ general, items }: ResolvedType): boolean => general || (items?.some(holdsGeneral) ?? false)
const isData = (list: ResolvedType): boolean =>
  list.items?.every((item) => (item.items ? isData(item) : item.kind !== 'binary')) ?? false

const textSchema = once(() => schemaFromJson({ type: 'string' }, { name: 'text' }))
