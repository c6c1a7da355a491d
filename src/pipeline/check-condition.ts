import { type Json, type PathSegment, preview } from '../base/index.js'
import type { TypeSchema } from '../define/index.js'
import { fitSchemas, schemaFromJson } from '../define/schemas/index.js'
import { allOf, anyOf, type Claim, findExample, not } from '../json-schema/index.js'
import { type Condition, describeCondition, isOrdering, type JoinedCondition, readCondition } from './condition.js'
import type { ComparisonData, ConditionData } from './definition.js'
import { claimOf, narrowedTypes } from './facts.js'
import type { Findings } from './findings.js'
import { excludes } from './fit.js'
import type { FlowCondition } from './flow.js'
import { ResolvedType } from './resolved-type.js'
import { ITEM, type Resolved } from './scope.js'
import { checkScoreName } from './step-control.js'

export interface CheckedCondition {
  condition: JoinedCondition
  claim: Claim
  flow: FlowCondition
}

interface Context {
  findings: Findings
  resolve(reference: string, at: readonly PathSegment[]): Resolved | undefined
}

interface Checked {
  condition: JoinedCondition
  claim: Claim
  subjects: Resolved[]
}

/** `facts` hold wherever the condition is tested. */
export function checkCondition(
  data: ConditionData,
  at: readonly PathSegment[],
  facts: Claim,
  context: Context,
): CheckedCondition | undefined {
  const { findings } = context
  const before = findings.diagnostics.length
  const checked = checkPart(data, at, facts, context)
  const first = checked?.subjects.find(({ reference }) => reference.name === ITEM) ?? checked?.subjects[0]
  if (!checked || !first) return undefined
  const { condition, claim, subjects } = checked
  const text = describeCondition(condition)
  if (findings.diagnostics.length === before && findExample(claim, facts) === 'none') {
    const where = findExample(claim) === 'none' ? 'for values of these types' : 'where the step has its required inputs'
    findings.add('error', at, 'condition/never', `${text} can never hold ${where}.`)
  }
  const named = new Map(subjects.map(({ reference, text: part }) => [part, { ...reference, part }]))
  return {
    condition,
    claim,
    flow: { subject: first.reference, text, ...(!('ref' in condition) && { subjects: [...named.values()] }) },
  }
}

function checkPart(
  data: ConditionData,
  at: readonly PathSegment[],
  facts: Claim,
  context: Context,
): Checked | undefined {
  if ('ref' in data) return checkComparison(data, at, facts, context)
  if ('not' in data) {
    const inner = checkPart(data.not, [...at, 'not'], facts, context)
    return inner && { ...inner, condition: { not: inner.condition }, claim: not(inner.claim) }
  }
  const [key, written] = 'all' in data ? ['all', data.all] : ['any', data.any]
  const parts: Checked[] = []
  let known = facts
  for (const [index, each] of written.entries()) {
    const part = checkPart(each, [...at, key, index], known, context)
    if (!part) continue
    parts.push(part)
    // A part is tested only where those before it have not settled the matter.
    known = allOf([known, key === 'all' ? part.claim : not(part.claim)])
  }
  if (parts.length < written.length) return undefined
  const [conditions, claims] = [parts.map(({ condition }) => condition), parts.map(({ claim }) => claim)]
  const subjects = parts.flatMap((part) => part.subjects)
  return key === 'all'
    ? { condition: { all: conditions }, claim: allOf(claims), subjects }
    : { condition: { any: conditions }, claim: anyOf(claims), subjects }
}

function checkComparison(
  data: ComparisonData,
  at: readonly PathSegment[],
  facts: Claim,
  { findings, resolve }: Context,
): Checked | undefined {
  const read = findings.attempt([...at, 'value'], () => readCondition(data))
  const subject = resolve(data.ref, [...at, 'ref'])
  if (!read || !subject) return undefined
  const condition = { ...read, ref: subject.text }
  const { score, op, value } = condition
  if (score !== undefined) checkScoreName(score, [...at, 'score'], findings)
  else if (op !== 'exists' && subject.types.length > 0) {
    const needsKind = isOrdering(op) || op === 'contains'
    const left = needsKind
      ? [...narrowedTypes(subject, facts).values()].filter((type) => type !== undefined)
      : subject.types
    const cannot = (type: ResolvedType): boolean => type !== ResolvedType.ANY && !canCompare(type, condition)
    if (isOrdering(op) ? left.some(cannot) : subject.types.every(cannot)) {
      const message = `${describeCondition(condition)} makes no sense: ${subject.text} is never anything like ${preview(value)}.`
      findings.add('error', [...at, 'value'], 'condition/mismatch', message)
    } else if (needsKind) checkComparable(condition, left, at, findings)
    const doubt = needsKind ? (subject.doubt ?? doubtAbout(condition, left)) : undefined
    if (doubt) {
      const message = `Only the run can tell whether ${describeCondition(condition)} can be tested: ${doubt}.`
      findings.add('info', [...at, 'ref'], 'condition/checked', message)
    }
  }
  return { condition, claim: claimOf(condition, subject), subjects: [subject] }
}

function kindNeededBy({ op, value }: Condition): TypeSchema {
  const kind = typeof value
  return schemaFromJson({ type: op !== 'contains' ? kind : kind === 'string' ? ['array', kind] : 'array' })
}

/** Why no proof shows that data is of the kind that a condition needs. */
function doubtAbout(condition: Condition, types: readonly ResolvedType[]): string | undefined {
  const isOpen = ({ kind, items, schema }: ResolvedType): boolean =>
    kind === 'structured' && !items && (!schema || fitSchemas(schema, kindNeededBy(condition)).verdict === 'undecided')
  return types.some((type) => type === ResolvedType.ANY || isOpen(type))
    ? `no schema says what kind of value ${condition.ref} is`
    : undefined
}

/** These operators fail the run on a value of another kind, such as a null where a number is ordered. */
function checkComparable(
  condition: Condition,
  types: readonly ResolvedType[],
  at: readonly PathSegment[],
  findings: Findings,
): void {
  const { ref, op, value } = condition
  const needed = kindNeededBy(condition)
  for (const { schema, kind: content } of types) {
    const fit = schema && content === 'structured' ? fitSchemas(schema, needed) : undefined
    if (fit?.verdict !== 'broken') continue
    const { counterexample } = fit
    const message = `${describeCondition(condition)} cannot be tested where ${ref} is ${preview(counterexample, 40)}.`
    const hint =
      counterexample === null
        ? `Rule out null first: { all: [{ ref: ${ref}, op: ne, value: null }, { ref: ${ref}, op: ${op}, value: ${preview(value)} }] }.`
        : 'Narrow its type, or join it with "all" to a condition before it that rules such values out.'
    findings.add('error', [...at, 'ref'], 'condition/mismatch', message, { counterexample, hint })
    return
  }
}

function canCompare(type: ResolvedType, { op, value }: Condition): boolean {
  if (type.kind === 'binary') return false
  if (op === 'empty' || op === 'contains') return true
  const couldBe = (candidate: Json): boolean => {
    if (type.kind === 'text') return typeof candidate === 'string'
    if (isOrdering(op)) return !type.items && !excludes(type, typeof candidate)
    // A schema with transforms admits other values than it emits, so only a field's own can be asked.
    return !type.isField || (type.schema?.admit(candidate).ok ?? true)
  }
  return op === 'in' || op === 'notIn' ? [value].flat().some(couldBe) : couldBe(value)
}
