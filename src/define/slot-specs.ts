import { isRecord, SlotwiseError } from '../base/index.js'
import type { InputSlot, OutputSlot } from './config/index.js'
import { expandTypes } from './config/names.js'
import type { TypeDefinition, TypeSpec } from './define-type.js'

type OneOrMore = TypeSpec | readonly TypeSpec[]
type InputOptions = Omit<InputSlot, 'name' | 'types'>

/** One type, several with the best first, or either with the slot's options. */
export type InputSpec = OneOrMore | (InputOptions & { type: OneOrMore }) | (InputOptions & { types: OneOrMore })
/** Exactly one type, with or without the slot's options. */
export type OutputSpec = TypeSpec | (Omit<OutputSlot, 'name' | 'type'> & { type: TypeSpec })

export type InputSpecs = Readonly<Record<string, InputSpec>>
export type OutputSpecs = Readonly<Record<string, OutputSpec>>

/** The types that a slot lists, as a union. */
export type TypesOf<Spec> = Spec extends readonly (infer Each)[]
  ? Each
  : Spec extends { type: infer Inner } | { types: infer Inner }
    ? TypesOf<Inner>
    : Spec

type Side<Type, Key extends 'value' | 'draft'> = Type extends { listOf: infer Item }
  ? Side<Item, Key>[]
  : Type extends TypeDefinition<infer Traits>
    ? Traits[Key]
    : unknown

/** The TypeScript type of a Slotwise type's values. */
export type ValueOf<Spec> = Side<TypesOf<Spec>, 'value'>
/** What may be written as a value: the input side, or, where the type has a codec, the decoded one. */
export type DraftOf<Spec> = Side<TypesOf<Spec>, 'draft'> | DecodedOf<TypesOf<Spec>>
type DecodedOf<Type> = Side<Type, 'value'> extends Side<Type, 'draft'> ? never : Side<Type, 'value'>

export type OptionalSlots<Specs> = {
  [Name in keyof Specs]: Specs[Name] extends { required: false } ? Name : never
}[keyof Specs]

export type ValuesOf<Specs> = {
  -readonly [Name in Exclude<keyof Specs, OptionalSlots<Specs>>]: ValueOf<Specs[Name]>
} & {
  -readonly [Name in OptionalSlots<Specs>]?: ValueOf<Specs[Name]>
}
export type DraftsOf<Specs> = { [Name in Exclude<keyof Specs, OptionalSlots<Specs>>]: DraftOf<Specs[Name]> } & {
  [Name in OptionalSlots<Specs>]?: DraftOf<Specs[Name]>
}

/** Turns specs into plain slots, and collects the definitions that they mention. */
export class SlotReader {
  readonly types = new Set<TypeDefinition>()

  reference(spec: TypeSpec): string {
    if (typeof spec === 'string') return spec
    if (isRecord(spec) && 'listOf' in spec) return `${this.reference(spec.listOf)}[]`
    // A Zod string has a `format` too.
    if (!isRecord(spec) || !('format' in spec) || '~standard' in spec) {
      throw new SlotwiseError('type/invalid', 'A slot was given something that is not a type.', {
        hint: 'Wrap a schema in defineType({ id, schema }), and check that the import is not undefined.',
      })
    }
    this.types.add(spec)
    return spec.id
  }

  input(spec: InputSpec): Omit<InputSlot, 'name'> {
    if (!hasOptions(spec)) return { types: this.#references(spec) }
    if ('types' in spec) return { ...spec, types: this.#references(spec.types) }
    const { type, ...options } = spec
    return { ...options, types: this.#references(type) }
  }

  output(spec: OutputSpec): Omit<OutputSlot, 'name'> {
    return hasOptions(spec) ? { ...spec, type: this.reference(spec.type) } : { type: this.reference(spec) }
  }

  #references(specs: OneOrMore): string[] {
    return expandTypes([specs].flat().map((spec) => this.reference(spec)))
  }
}

function hasOptions<Spec>(spec: Spec): spec is Extract<Spec, { type: unknown } | { types: unknown }> {
  return isRecord(spec) && !('~standard' in spec) && ('type' in spec || 'types' in spec)
}
