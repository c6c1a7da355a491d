// The compiler's view of a pipeline. It refuses only wires that are sure to be wrong; `check` has the last word.
import type { OptionalSlots, TypeDefinition, TypesOf } from '../define/index.js'
import type { Misfits } from './wiring-fit.js'
import type { Narrowed } from './wiring-narrowing.js'
import type {
  Carried,
  CarriedBy,
  CarriedList,
  Dangling,
  DanglingIn,
  ItemOf,
  OnWire,
  Opaque,
  ReferencesIn,
  SlotsOf,
} from './wiring-values.js'

/** What is on a wire inside a step with a condition. Of several types, the condition may leave any. */
type Under<When, Wire, On> = [Wire] extends [string]
  ? On extends Carried
    ? Narrowed<On['value'], Wire, When> extends infer Left
      ? [Left] extends [never]
        ? never
        : [On['value']] extends [Left]
          ? On
          : Omit<On, 'value'> & { value: Left }
      : never
    : On
  : On

type NameOf<On> =
  On extends CarriedList<infer Item>
    ? `${NameOf<Item>}[]`
    : On extends Carried
      ? On['id'] extends '#'
        ? 'this field'
        : On['id']
      : '*'

/** The wire itself where it fits, else a sentence for the compiler to show. */
type Verdict<Unknown, From, To, Slot, IsNarrowed = false> = Dangling extends From
  ? Refusal<`${Unknown & string} names no input, output or field`>
  : [Misfits<From, To, IsNarrowed>] extends [never]
    ? unknown
    : [IsNarrowed, [From] extends [Misfits<From, To, IsNarrowed>] ? 'none fits' : 'some fit'] extends [true, 'some fit']
      ? unknown
      : Refusal<`${NameOf<Misfits<From, To, IsNarrowed>>} does not fit the slot ${Slot & string}, which takes ${NameOf<To>}`>

interface Refusal<Sentence> {
  readonly wrongWire: Sentence
}

type ItemIn<Inputs, Steps, Step> = Step extends { each: infer List }
  ? ItemOf<OnWire<Inputs, Steps, Dangling, List>>
  : Dangling
type WiresOf<Step> = Step extends { in: infer Wires } ? Wires : Record<never, never>

/** A step is narrowed by its own condition, and by those of the steps that it reads from. */
type HasConditions<Steps> = [Extract<Steps[keyof Steps], { when: unknown }>] extends [never] ? false : true

type InputVerdict<Inputs, Steps, Step, Wire, To, Slot, Item = ItemIn<Inputs, Steps, Step>> = Verdict<
  DanglingIn<Inputs, Steps, Item, ReferencesIn<Wire>>,
  Step extends { when: infer When }
    ? Under<When, Wire, OnWire<Inputs, Steps, Item, Wire>>
    : OnWire<Inputs, Steps, Item, Wire>,
  To,
  Slot,
  HasConditions<Steps>
>

/** The slots of each further agent that its step wires. One that is named by its id has none that the compiler knows. */
type EscalatedSlots<Step> = Step extends { escalate: readonly (infer Next)[] }
  ? Next extends string | { agent: string }
    ? never
    : SlotsOf<Next extends { agent: unknown } ? Next : { agent: Next }>['inputs']
  : never

type Refusals<Inputs, Steps, Step, Slot extends keyof WiresOf<Step>, Slots> = Slots extends unknown
  ? Slot extends keyof Slots
    ? Extract<
        InputVerdict<Inputs, Steps, Step, WiresOf<Step>[Slot], CarriedBy<TypesOf<Slots[Slot]>>, Slot>,
        Refusal<unknown>
      >
    : Refusal<`an agent in escalate has no input ${Slot & string}`>
  : never
type OrAccepted<Found> = [Found] extends [never] ? unknown : Found

type CheckedStep<Inputs, Steps, Step, Slots = SlotsOf<Step>['inputs']> = unknown extends Slots
  ? unknown
  : {
      params?: SlotsOf<Step>['params']
      in?: {
        [Slot in keyof WiresOf<Step>]: Slot extends keyof Slots
          ? InputVerdict<Inputs, Steps, Step, WiresOf<Step>[Slot], CarriedBy<TypesOf<Slots[Slot]>>, Slot> &
              (Step extends { escalate: unknown }
                ? OrAccepted<Refusals<Inputs, Steps, Step, Slot, EscalatedSlots<Step>>>
                : unknown)
          : Refusal<`the agent has no input ${Slot & string}`>
      }
    } & (Exclude<keyof Slots, OptionalSlots<Slots> | keyof WiresOf<Step>> extends infer Missing
      ? [Missing] extends [never]
        ? unknown
        : { in: Record<Missing & string, unknown> }
      : never)

export type CheckedSteps<Inputs, Steps> = { [Id in keyof Steps]: CheckedStep<Inputs, Steps, Steps[Id]> }

export type CheckedOutputs<Inputs, Steps, Outputs> = {
  [Name in keyof Outputs]: Verdict<
    DanglingIn<Inputs, Steps, Dangling, ReferencesIn<Outputs[Name]>>,
    OnWire<Inputs, Steps, Dangling, Outputs[Name]>,
    Outputs[Name] extends { type: infer Type } ? CarriedBy<Type> : Opaque,
    Name
  >
}

type AsType<On> =
  On extends CarriedList<infer Item> ? { listOf: AsType<Item> } : On extends Carried ? TypeDefinition<On> : string

/** A pipeline's outputs as slots, so that it can be a step of another. */
export type OutputSlotsOf<Inputs, Steps, Outputs> = {
  [Name in keyof Outputs]: {
    type: Outputs[Name] extends { type: infer Type } ? Type : AsType<OnWire<Inputs, Steps, Dangling, Outputs[Name]>>
    required: Outputs[Name] extends { required: false } ? false : true
  }
}
