import type { GraphQLArgument, GraphQLEnumType, GraphQLInputField, GraphQLNamedType, GraphQLType } from 'graphql'
import type { Json, Severity, SourceLocation } from '../../../base/index.js'
import type { GraphQlSpec } from '../../specs/index.js'
import type { Direction } from '../change.js'
import { pairUp } from '../pairs.js'
import type { Report } from '../report.js'
import type { Difference } from '../writing.js'
import { Examples, type Field } from './examples.js'
import { Users } from './users.js'

type Input = GraphQLArgument | GraphQLInputField
interface Written {
  astNode?: { loc?: { startToken: { line: number; column: number } }; name?: Written['astNode'] } | null | undefined
}

/** Where findings are made: a type, or one of its fields. */
interface Subject {
  type?: GraphQLNamedType
  name: string
  part?: string
  direction?: Direction
}

const CODES = { error: 'compat/breaking', warning: 'compat/dangerous', info: 'compat/safe' } as const
const byName = ({ name }: { name: string }): string => name

export function compareGraphQl(older: GraphQlSpec, newer: GraphQlSpec, report: Report): void {
  new SchemaWalk(older, newer, report).run()
}

/** For schemas in which no change was found. Directives on their parts are not compared, so any change to one counts. */
export function graphQlDifference(one: GraphQlSpec, other: GraphQlSpec): Difference {
  const { printSchema, lexicographicSortSchema, print, visit } = one.graphql
  const directivesIn = ({ schema }: GraphQlSpec): string => {
    const found: string[] = []
    for (const type of Object.values(schema.getTypeMap())) {
      for (const node of [type.astNode ?? [], type.extensionASTNodes].flat()) {
        visit(node, {
          Directive(directive, _key, _parent, _path, ancestors) {
            const owners = ancestors.flatMap((owner) => ('name' in owner ? (owner.name?.value ?? []) : []))
            if (directive.name.value !== 'deprecated') found.push(`${owners.join('.')} ${print(directive)}`)
          },
        })
      }
    }
    return found.sort().join()
  }
  if (directivesIn(one) !== directivesIn(other)) return 'meaning'
  const [first, second] = [one, other].map(({ schema }) => printSchema(lexicographicSortSchema(schema)))
  return first === second ? 'layout' : 'wording'
}

class SchemaWalk {
  readonly #graphql: GraphQlSpec['graphql']
  readonly #examples: Examples
  readonly #users: Users

  constructor(
    private readonly older: GraphQlSpec,
    private readonly newer: GraphQlSpec,
    private readonly report: Report,
  ) {
    this.#graphql = older.graphql
    this.#examples = new Examples(older)
    this.#users = new Users(older)
  }

  run(): void {
    const { isIntrospectionType, isSpecifiedScalarType, OperationTypeNode } = this.#graphql
    const [before, after] = [this.older.schema, this.newer.schema]
    const typesOf = (schema: typeof before) =>
      Object.values(schema.getTypeMap()).filter((type) => !isIntrospectionType(type) && !isSpecifiedScalarType(type))
    for (const [was, now] of pairUp(typesOf(before), typesOf(after), byName)) {
      if (was === undefined) this.#add('info', { name: now.name }, this.#now(now), 'is new')
      else if (now?.constructor === was.constructor) this.#type(was, now)
      else {
        const [at, text] = now ? [this.#now(now), 'is now another kind of type'] : [this.#was(was), 'is gone']
        this.#add('error', { type: was, name: was.name }, at, text, this.#using(was))
      }
    }
    for (const operation of Object.values(OperationTypeNode)) {
      const [was, now] = [before.getRootType(operation), after.getRootType(operation)]
      if (!was || was.name === now?.name || !after.getType(was.name)) continue
      const text = `is no longer the root of each ${operation}`
      this.#add('error', { type: was, name: was.name }, this.#now(after), text, this.#using(was))
    }
    this.#directives()
  }

  #type(was: GraphQLNamedType, now: GraphQLNamedType): void {
    const graphql = this.#graphql
    const subject = { type: was, name: was.name }
    if (graphql.isEnumType(was) && graphql.isEnumType(now)) this.#values(was, now)
    else if (graphql.isUnionType(was) && graphql.isUnionType(now)) {
      this.#relatives(subject, now, was.getTypes(), now.getTypes(), 'holds')
    } else if (graphql.isInputObjectType(was) && graphql.isInputObjectType(now)) {
      const example = (field?: Input, value: Json = null) =>
        this.#examples.passing(
          was,
          field ? this.#examples.valueWith(was, field.name, value) : this.#examples.valueOf(was),
        )
      const about = ({ name }: Input): Subject => ({ type: was, name: `${was.name}.${name}` })
      this.#inputs(Object.values(was.getFields()), Object.values(now.getFields()), about, example, subject)
      if (was.isOneOf !== now.isOneOf) {
        const text = now.isOneOf ? 'now takes exactly one field' : 'now takes any of its fields'
        this.#add(now.isOneOf ? 'error' : 'info', subject, this.#now(now), text, now.isOneOf ? example() : undefined)
      }
    } else if ('getInterfaces' in was && 'getInterfaces' in now) {
      this.#relatives(subject, now, was.getInterfaces(), now.getInterfaces(), 'implements')
      for (const [before, after] of pairUp<Field>(
        Object.values(was.getFields()),
        Object.values(now.getFields()),
        byName,
      )) {
        const { name } = before === undefined ? after : before
        const about: Subject = { type: was, name: `${was.name}.${name}`, direction: 'output' }
        if (before === undefined) this.#add('info', about, this.#now(after), 'is new')
        else if (after) this.#field(about, was, before, after)
        else this.#add('error', about, this.#was(before), 'is gone', this.#examples.asking(was, before))
      }
    }
  }

  #field(subject: Subject, owner: GraphQLNamedType, was: Field, now: Field): void {
    const at = this.#now(now)
    if (String(was.type) !== String(now.type)) {
      const text = `was ${was.type}, and is now ${now.type}`
      if (this.#isWithin(now.type, was.type)) this.#add('info', subject, at, text)
      else this.#add('error', subject, at, text, this.#examples.asking(owner, was))
    }
    if (now.deprecationReason && !was.deprecationReason) this.#add('info', subject, at, 'is deprecated')
    const example = (argument?: GraphQLArgument, value: Json = null) =>
      this.#examples.asking(owner, was, new Map(argument ? [[argument, value]] : []))
    this.#inputs(was.args, now.args, ({ name }) => ({ ...subject, part: `argument ${name}` }), example)
  }

  /** `example` gives an operation with a value for one input, or with only those that are required. */
  #inputs<T extends Input>(
    older: readonly T[],
    newer: readonly T[],
    about: (input: T) => Subject,
    example: (input?: T, value?: Json) => Json | undefined,
    whole?: Subject,
  ): void {
    const isRequired = ({ type, defaultValue }: T) => this.#graphql.isNonNullType(type) && defaultValue === undefined
    const defaultOf = ({ defaultValue }: T) => JSON.stringify(defaultValue) ?? 'none'
    for (const [was, now] of pairUp(older, newer, byName)) {
      const input = was ?? now
      if (input === undefined) continue
      const subject: Subject = { ...about(input), direction: 'input' }
      const using = () => example(input, this.#examples.valueOf(input.type))
      if (now === undefined) this.#add('error', subject, this.#was(input), 'is gone', using())
      else if (isRequired(now) && !(was && isRequired(was))) {
        // It breaks those who do not name it.
        const text = was ? 'is now required' : 'is new, and required'
        const owner: Subject = whole ? { ...whole, part: `field ${now.name}`, direction: 'input' } : subject
        this.#add('error', owner, this.#now(now), text, example())
      } else if (was === undefined) this.#add('info', subject, this.#now(now), 'is new')
      else if (String(was.type) !== String(now.type)) {
        const text = `was ${was.type}, and is now ${now.type}`
        const isNullGone = this.#graphql.isNonNullType(now.type) && !this.#graphql.isNonNullType(was.type)
        if (this.#isWithin(was.type, now.type)) this.#add('info', subject, this.#now(now), text)
        else this.#add('error', subject, this.#now(now), text, isNullGone ? example(was, null) : using())
      }
      if (was && now && defaultOf(was) !== defaultOf(now) && !isRequired(now)) {
        const text = `had the default ${defaultOf(was)}, and now has ${defaultOf(now)}`
        this.#add(isRequired(was) ? 'info' : 'warning', subject, this.#now(now), text)
      }
      if (was && now?.deprecationReason && !was.deprecationReason)
        this.#add('info', subject, this.#now(now), 'is deprecated')
    }
  }

  #values(was: GraphQLEnumType, now: GraphQLEnumType): void {
    const [isGiven, isTaken] = [this.#examples.isGiven(was), this.#examples.isTaken(was)]
    for (const [before, after] of pairUp(was.getValues(), now.getValues(), byName)) {
      const { name } = before === undefined ? after : before
      const subject = { type: was, name: was.name, part: `value ${name}` }
      if (before === undefined) {
        const text = isGiven ? 'is new, and consumers may not expect it' : 'is new'
        this.#add(isGiven ? 'warning' : 'info', subject, this.#now(after), text)
      } else if (after === undefined) {
        const severity = isGiven && !isTaken ? 'warning' : 'error'
        this.#add(severity, subject, this.#was(before), 'is gone', this.#examples.passing(was, name))
      } else if (after.deprecationReason && !before.deprecationReason) {
        this.#add('info', subject, this.#now(after), 'is deprecated')
      }
    }
  }

  /** The members of a union, or the interfaces of a type. A fragment on one that is lost is no longer valid. */
  #relatives(
    subject: Subject & { type: GraphQLNamedType },
    now: GraphQLNamedType,
    older: readonly GraphQLNamedType[],
    newer: readonly GraphQLNamedType[],
    verb: 'holds' | 'implements',
  ): void {
    for (const [before, after] of pairUp(older, newer, byName)) {
      if (before === undefined) this.#add('warning', subject, this.#now(now), `now ${verb} ${after.name}`)
      else if (after === undefined) {
        const example = this.#examples.selecting(subject.type, `... on ${before.name} { __typename }`)
        this.#add('error', subject, this.#now(now), `no longer ${verb} ${before.name}`, example)
      }
    }
  }

  /** Only a directive that operations can carry is a consumer's concern. */
  #directives(): void {
    const inOperations = /^(QUERY|MUTATION|SUBSCRIPTION|FIELD|FRAGMENT_\w+|INLINE_FRAGMENT|VARIABLE_DEFINITION)$/
    for (const [was, now] of pairUp(this.older.schema.getDirectives(), this.newer.schema.getDirectives(), byName)) {
      const subject = { name: '', part: `@${(was === undefined ? now : was).name}` }
      const places = was?.locations.filter((place) => inOperations.test(place)) ?? []
      const example = (place = places[0] ?? '') => ({ directive: subject.part, on: place })
      if (was === undefined) this.#add('info', subject, this.#now(now), 'is new')
      else if (now === undefined) this.#add(places[0] ? 'error' : 'info', subject, this.#was(was), 'is gone', example())
      else if (places.length > 0) {
        for (const place of places.filter((one) => !now.locations.includes(one))) {
          this.#add('error', subject, this.#now(now), `is no longer allowed on ${place}`, example(place))
        }
        if (was.isRepeatable && !now.isRepeatable) {
          this.#add('error', subject, this.#now(now), 'is no longer repeatable', example())
        }
        const about = ({ name }: Input) => ({ ...subject, part: `${subject.part}, argument ${name}` })
        this.#inputs(was.args, now.args, about, () => example())
      }
    }
  }

  /** Whether one type is the other with, at most, more of it marked as never null. */
  #isWithin(narrow: GraphQLType, wide: GraphQLType): boolean {
    const { isNonNullType, isListType } = this.#graphql
    if (isNonNullType(narrow)) return this.#isWithin(narrow.ofType, isNonNullType(wide) ? wide.ofType : wide)
    if (isListType(narrow) && isListType(wide)) return this.#isWithin(narrow.ofType, wide.ofType)
    return String(narrow) === String(wide)
  }

  #using(type: GraphQLNamedType): Json | undefined {
    const passed = this.#graphql.isInputType(type) && this.#examples.passing(type, this.#examples.valueOf(type))
    return passed || this.#examples.selecting(type, `... on ${type.name} { __typename }`)
  }

  #was(written: Written): SourceLocation | undefined {
    return this.#locate(written, this.older)
  }

  #now(written: Written): SourceLocation | undefined {
    return this.#locate(written, this.newer)
  }

  /** Undefined in an earlier revision of today's file, whose lines mean nothing there. */
  #locate(written: Written, spec: GraphQlSpec): SourceLocation | undefined {
    const { current } = this.report
    return spec !== current && spec.file === current.file ? undefined : locationOf(written, spec.file)
  }

  #add(
    severity: Severity,
    subject: Subject,
    place: SourceLocation | undefined,
    text: string,
    counterexample?: Json,
  ): void {
    const { type, name, part = '', direction } = subject
    const { schema, file } = this.report.current === this.older ? this.older : this.newer
    const at = place ?? { line: 1, column: 1, ...locationOf(schema.getType(type?.name ?? '') ?? {}, file) }
    const isWhole = type !== undefined && name === type.name
    const fields = isWhole && 'getFields' in type ? Object.keys(type.getFields()).map((key) => `${name}.${key}`) : []
    const users = type && severity !== 'info' ? this.#users.of(type) : []
    const finding = { severity, code: CODES[severity], at, text, cause: `${name} ${part} ${text}` }
    this.report
      .about(name, isWhole ? fields : [type?.name])
      .in(part, direction)
      .add({ ...finding, ...(severity === 'error' && { counterexample }) }, users)
  }
}

function locationOf({ astNode }: Written, file: string): SourceLocation {
  const token = (astNode?.name ?? astNode)?.loc?.startToken
  return token ? { file, line: token.line, column: token.column } : { file }
}
