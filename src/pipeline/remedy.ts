import { fromPointer, SlotwiseError } from '../base/index.js'
import { ANY_TYPE } from '../define/index.js'
import type { Catalog } from './catalog.js'
import { Acceptor, excludes, type Fit } from './fit.js'
import { guessFields, wireAsText } from './guess-fields.js'
import type { ResolvedType } from './resolved-type.js'

/** The most direct way to mend a hand-off that does not fit. */
export function remedyFor(reference: string, source: ResolvedType, slot: Acceptor, fit: Fit, catalog: Catalog): string {
  const renaming = slot.types
    .map(({ schema, items }) => source.schema && schema && !items && guessFields(reference, source.schema, schema))
    .find(Boolean)
  const rename = renaming && `If only the names differ, write ${wireAsText(renaming)}.`
  if (fit.misnamed) {
    const field = fromPointer(fit.misnamed.given)
      .filter((segment, index) => index > 0 || segment !== '*')
      .join('.')
    return `${rename || 'Give both fields one name.'} If they differ in meaning, write { from: ${reference}, drop: [${field}] }.`
  }
  if (rename) return rename
  if (fit.notFlat) {
    const [, field] = fromPointer(fit.path ?? '')
    if (field !== undefined)
      return `A cell holds one plain value. Leave the field out with { from: ${reference}, drop: [${field}] }, or keep the records as JSON.`
    if (!excludes(source, 'object')) return `To make one record a table of one row, write { list: [${reference}] }.`
  }
  const itemTypes = source.items ?? (source.schema && source.itemTypes())
  if (itemTypes?.every((item) => slot.fit(item).status !== 'broken')) {
    return `Run the step once for each item with "each: ${reference}" and wire "item", or pick one with "${reference}.0".`
  }
  const bridge = bridgeBetween(source, slot, catalog)
  if (bridge) return `Put the agent "${bridge}" between them: it takes ${source.id} and gives what is needed.`

  const { target } = fit
  const assertion = `{ ref: ${reference}, as: ${target.id} }`
  if (fit.counterexample !== undefined) {
    const widen = `Narrow ${(source.wide ?? source).id} or widen ${target.id}${fit.path ? ` at ${fit.path}` : ''}`
    return `${widen}. If such a value never occurs, write ${assertion} to check each one at run time.`
  }
  const canAssert = new Acceptor([target], catalog.converter, { asserted: true }).fit(source).status !== 'broken'
  return canAssert ? `If you mean it, write ${assertion}.` : `Add a step that turns ${source.id} into ${target.id}.`
}

function bridgeBetween(source: ResolvedType, slot: Acceptor, catalog: Catalog): string | undefined {
  return catalog.agentEntries().find(({ config }) => {
    const needed = (config.inputs ?? []).filter(({ required }) => required !== false)
    const [input] = needed
    if (!input || needed.length > 1) return false
    try {
      const gives = config.outputs?.some(
        ({ type }) => type !== ANY_TYPE && slot.fit(catalog.resolveType(type)).status === 'proved',
      )
      const takes = (): Acceptor =>
        new Acceptor(
          input.types.map((type) => catalog.resolveType(type)),
          catalog.converter,
        )
      return gives && takes().fit(source).status !== 'broken'
    } catch (thrown) {
      // An agent with a dangling type is reported on its own account.
      if (thrown instanceof SlotwiseError) return false
      throw thrown
    }
  })?.config.id
}
