import type { CouldFit } from './wiring-narrowing.js'

import type { Carried, CarriedList, ContentOf, Field, ItemOf, Opaque } from './wiring-values.js'

type DataFormat = `${string}json` | `${string}yaml` | 'text/csv'
type GeneralData = 'data/json' | 'data/yaml' | 'data/csv'
type GeneralText = `document/${'text' | 'plain-text' | 'markdown' | 'html'}`
type GeneralBinary = `document/${'pdf' | 'docx'}` | `image/${'png' | 'jpeg'}`

type ValueFits<From extends Carried, To extends Carried> = string extends From['id'] | To['id']
  ? true
  : From['id'] extends To['id']
    ? true
    : To['id'] extends GeneralText
      ? From['mimeType'] extends Exclude<DataFormat, 'text/csv'>
        ? [From['value']] extends [string]
          ? true
          : From['id'] extends '#'
            ? unknown extends From['value']
              ? true
              : false
            : false
        : true
      : To['id'] extends GeneralData
        ? From['mimeType'] extends DataFormat
          ? true
          : false
        : To['id'] extends GeneralBinary
          ? From['mimeType'] extends To['mimeType']
            ? true
            : false
          : From['id'] extends GeneralData
            ? true
            : From['id'] extends GeneralText | GeneralBinary
              ? false
              : unknown extends From['value']
                ? true
                : [From['value']] extends [To['draft'] | To['value']]
                  ? true
                  : false

/** Distributes over `To`: the result holds `true` if any of the slot's types takes the value. */
type FitsAny<From, To> = To extends Opaque
  ? true
  : From extends Opaque
    ? true
    : To extends CarriedList<infer ToItem>
      ? From extends CarriedList<unknown> | { value: readonly unknown[] } | { id: GeneralData }
        ? FitsAny<ItemOf<From>, ToItem>
        : false
      : To extends Carried
        ? From extends Carried
          ? ValueFits<From, To>
          : ValueFits<Field<ContentOf<From>>, To>
        : false

/** The types on a wire that the slot does not take. Where conditions are at work, those that none could make it take. */
export type Misfits<From, To, IsNarrowed> = From extends unknown
  ? true extends FitsAny<From, To>
    ? never
    : true extends (From extends { built: true } ? true : IsNarrowed)
      ? true extends MayFit<From, To>
        ? never
        : From
      : From
  : never

type MayFit<From, To> = From extends { id: GeneralText | GeneralBinary }
  ? false
  : To extends { id: GeneralText }
    ? From extends { id: '#' }
      ? CouldFit<ContentOf<From>, string>
      : false
    : To extends { id: GeneralBinary }
      ? false
      : To extends CarriedList<infer Item>
        ? From extends CarriedList<infer Own>
          ? [Misfits<Own, Item, true>] extends [never]
            ? true
            : false
          : CouldFit<ContentOf<From>, unknown[]>
        : CouldFit<ContentOf<From>, To extends Carried ? To['draft'] | To['value'] : unknown>
