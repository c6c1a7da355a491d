// What is on a wire, as far as the compiler knows.
import type { AgentDefinition, OptionalSlots, TypeDefinition, TypesOf } from '../define/index.js'

/** What travels on a wire, as far as the compiler knows. */
export interface Carried {
  id: string
  value: unknown
  draft: unknown
  mimeType: string
}
export interface CarriedList<Item> {
  item: Item
}
/** Anything that the compiler cannot follow. It fits everywhere. */
export interface Opaque {
  opaque: true
}
/** A reference that names nothing. */
export interface Dangling {
  dangling: true
}

export type CarriedBy<Type> = Type extends { listOf: infer Item }
  ? CarriedList<CarriedBy<Item>>
  : Type extends TypeDefinition<infer Traits>
    ? Traits
    : Opaque

export type ContentOf<On> =
  On extends CarriedList<infer Item> ? ContentOf<Item>[] : On extends Carried ? On['value'] : unknown

export type SlotsOf<Step> = Step extends {
  agent: Pick<AgentDefinition<infer Inputs, infer Outputs, infer Params>, '~slots' | 'id'>
}
  ? { inputs: Inputs; outputs: Outputs; params: Params }
  : { inputs: unknown; outputs: unknown; params: unknown }

export interface Field<Value> extends Carried {
  id: '#'
  value: Value
  draft: Value
  mimeType: 'application/json'
}

type FieldAt<On, Path extends string> = Path extends `${infer Head}.${infer Rest}`
  ? FieldAt<FieldAt<On, Head>, Rest>
  : On extends CarriedList<infer Item>
    ? Path extends `${number}`
      ? Item
      : Dangling
    : On extends Carried
      ? unknown extends On['value']
        ? Opaque
        : MemberOf<NonNullable<On['value']>, Path>
      : On

type MemberOf<Value, Key extends string> = [Value] extends [readonly (infer Item)[]]
  ? Field<Item>
  : Key extends (Value extends unknown ? keyof Value : never)
    ? Field<Exclude<Value extends unknown ? Value[Key & keyof Value] : never, undefined>>
    : Dangling

export type ItemOf<On> =
  On extends CarriedList<infer Item> ? Item : On extends { value: readonly (infer Item)[] } ? Field<Item> : Opaque

type Failure = { index: number; file?: string; step: string; code: string; message: string }

/** What the further agents of a step give at an output. */
type EscalatedOutput<Step, Slot> = Step extends { escalate: readonly (infer Next)[] }
  ? OutputOf<SlotsOf<Next extends { agent: unknown } ? Next : { agent: Next }>['outputs'], Slot>
  : never
type OutputOf<Outputs, Slot> = Slot extends keyof Outputs ? CarriedBy<TypesOf<Outputs[Slot]>> : never

type StepOutput<Step, Slot extends string> = unknown extends SlotsOf<Step>['outputs']
  ? Opaque
  : Slot extends keyof SlotsOf<Step>['outputs']
    ? Step extends { each: unknown }
      ? CarriedList<CarriedBy<TypesOf<SlotsOf<Step>['outputs'][Slot]>> | EscalatedOutput<Step, Slot>>
      : CarriedBy<TypesOf<SlotsOf<Step>['outputs'][Slot]>> | EscalatedOutput<Step, Slot>
    : [Slot, Step] extends ['failures', { onError: 'collect'; each: unknown }]
      ? CarriedList<Field<Failure>>
      : [Slot, Step] extends ['failure', { onError: 'collect'; each?: undefined }]
        ? Field<Failure>
        : [Slot, Step] extends ['rejection', { onReject: 'skip' }]
          ? Field<{ by: string; note?: string }>
          : Dangling

type Named<Inputs, Steps, Group extends string, Name extends string> = Group extends 'inputs'
  ? Name extends keyof Inputs
    ? CarriedBy<TypesOf<Inputs[Name]>>
    : Dangling
  : string extends keyof Steps
    ? Opaque
    : Group extends keyof Steps
      ? StepOutput<Steps[Group], Name>
      : Dangling

type AtReference<Inputs, Steps, Item, Text> = string extends Text
  ? Opaque
  : Text extends 'item'
    ? Item
    : Text extends `item.${infer Path}`
      ? FieldAt<Item, Path>
      : Text extends `${infer Group}.${infer Name}.${infer Path}`
        ? FieldAt<Named<Inputs, Steps, Group, Name>, Path>
        : Text extends `${infer Group}.${infer Name}`
          ? Named<Inputs, Steps, Group, Name>
          : Dangling

export type ReferencesIn<Wire> = Wire extends string
  ? Wire
  : Wire extends { firstOf: readonly (infer Text)[] }
    ? Text
    :
        | (Wire extends { ref: infer Text } | { from: infer Text } ? Text : never)
        | (Wire extends { fields: infer Fields } ? ReferencesIn<Fields[keyof Fields]> : never)
        | (Wire extends { list: readonly (infer Item)[] } ? ReferencesIn<Item> : never)

export type DanglingIn<Inputs, Steps, Item, Text> = Text extends unknown
  ? Dangling extends AtReference<Inputs, Steps, Item, Text>
    ? Text
    : never
  : never

export type OnWire<Inputs, Steps, Item, Wire> = Wire extends string
  ? AtReference<Inputs, Steps, Item, Wire>
  : Wire extends { value: unknown }
    ? Opaque
    : [DanglingIn<Inputs, Steps, Item, ReferencesIn<Wire>>] extends [never]
      ? Wire extends { as: infer Type }
        ? CarriedBy<Type>
        : Wire extends { list: readonly (infer Each)[] }
          ? Built<CarriedList<OnWire<Inputs, Steps, Item, Each>>>
          : Wire extends { fields: unknown }
            ? Built<Field<RecordOn<Inputs, Steps, Item, Wire>>>
            : Wire extends { drop: unknown }
              ? Opaque
              : AtReference<Inputs, Steps, Item, ReferencesIn<Wire>>
      : Dangling

/** Marks what a wire builds. Its parts may be missing or narrowed in ways that only `check` can see. */
type Built<On> = On & { built: true }
type Writable<Value> = { -readonly [Key in keyof Value]: Writable<Value[Key]> }
type PartOn<Inputs, Steps, Item, Wire> = Wire extends { value: infer Value }
  ? Writable<Value>
  : ContentOf<OnWire<Inputs, Steps, Item, Wire>> | (Wire extends string ? GapAt<Inputs, Steps, Wire> : never)

/** `undefined` where a reference may give nothing. One step that may be skipped may skip any other. */
type GapAt<Inputs, Steps, Text> = Text extends `${infer Group}.${infer Rest}`
  ? Rest extends `${infer Name}.${infer Path}`
    ? GapAt<Inputs, Steps, `${Group}.${Name}`> | GapIn<ContentOf<Named<Inputs, Steps, Group, Name>>, Path>
    : Group extends 'inputs'
      ? Rest extends OptionalSlots<Inputs>
        ? undefined
        : never
      : [Extract<Steps[keyof Steps], Skippable>] extends [never]
        ? Rest extends OptionalSlots<SlotsOf<Steps[Group & keyof Steps]>['outputs']>
          ? undefined
          : never
        : undefined
  : never
type Skippable =
  { when: unknown } | { onError: 'collect'; each?: undefined } | { onReject: 'skip' } | { gate: { onFail: 'skip' } }
type GapIn<Value, Path> = Value extends unknown
  ? Path extends `${infer Head}.${infer Rest}`
    ? Head extends keyof Value
      ? GapIn<Value[Head], Rest>
      : undefined
    : Path extends keyof Value
      ? Extract<Value[Path], undefined>
      : undefined
  : never
type Without<Value, Key extends PropertyKey> = Value extends unknown ? Omit<Value, Key> : never
type Flat<Value> = { [Key in keyof Value]: Value[Key] } & unknown

type RecordOn<Inputs, Steps, Item, Wire> = Wire extends { fields: infer Fields }
  ? { -readonly [Key in keyof Fields]: PartOn<Inputs, Steps, Item, Fields[Key]> } extends infer Own
    ? Wire extends { from: infer Text }
      ? ContentOf<AtReference<Inputs, Steps, Item, Text>> extends infer Base
        ? unknown extends Base
          ? unknown
          : Flat<
              Without<
                NonNullable<Base>,
                keyof Fields | (Wire extends { drop: readonly (infer Name extends string)[] } ? Name : never)
              > &
                Own
            >
        : never
      : Own
    : never
  : never
