// A schema as a list of its fields.
import { Fragment, type ReactNode, useState } from 'react'
import type { Json, JsonObject } from '#api'
import { entriesOf, isObject, listOf, textOf } from '../json'
import { branchesOf, resolved, rulesOf } from '../schema'
import { Few } from './few'

const OPEN_DEPTH = 2

export function Outline({ root, fault }: { root: Json; fault: string[] | undefined }): ReactNode {
  const schema = resolved(root, root)
  return (
    <div className="outline">
      {schema.type !== 'object' && <Line schema={schema} root={root} />}
      <Members schema={schema} root={root} depth={0} fault={fault} />
    </div>
  )
}

interface Member {
  name: string
  schema: JsonObject
  isOptional?: boolean
  isBranch?: boolean
}

function membersOf(schema: JsonObject, root: Json, depth = 0): Member[] {
  if (depth > OPEN_DEPTH) return []
  if (isObject(schema.items)) return membersOf(resolved(schema.items, root), root, depth + 1)
  const required = listOf(schema.required)
  const fields = entriesOf(schema.properties).map(([name, each]) => ({
    name,
    schema: resolved(each, root),
    isOptional: !required.includes(name),
  }))
  const records = branchesOf(schema)
    .map((each) => resolved(each, root))
    .filter(({ properties }) => properties)
  const merged = [...listOf(schema.allOf), ...(records.length === 1 ? records : [])]
  return [
    ...fields,
    ...merged.flatMap((each) => membersOf(resolved(each, root), root, depth + 1)),
    ...(records.length > 1
      ? records.map((each, at) => ({ name: `case ${at + 1}`, schema: each, isBranch: true }))
      : []),
  ]
}

interface MembersProps {
  schema: JsonObject
  root: Json
  depth: number
  fault: string[] | undefined
}

function Members({ schema, root, depth, fault }: MembersProps): ReactNode {
  const [isOpened, setOpened] = useState(false)
  const members = membersOf(schema, root)
  if (members.length === 0) return null
  if (depth > OPEN_DEPTH && !fault?.length && !isOpened) {
    return (
      <button type="button" className="button quiet small" onClick={() => setOpened(true)}>
        Show its fields
      </button>
    )
  }
  return (
    <div className={depth > 0 ? 'nested' : undefined}>
      <Few items={members} limit={40}>
        {(member) => {
          const rest = member.isBranch ? fault : fault?.[0] === member.name ? fault.slice(1) : undefined
          return (
            <Fragment key={member.name}>
              <Line {...member} root={root} isAtFault={!member.isBranch && rest?.length === 0} />
              <Members schema={member.schema} root={root} depth={depth + 1} fault={rest} />
            </Fragment>
          )
        }}
      </Few>
    </div>
  )
}

function Line(props: Partial<Member> & { schema: JsonObject; root: Json; isAtFault?: boolean }): ReactNode {
  const { name, schema, root, isOptional, isAtFault } = props
  const Row = isAtFault ? 'mark' : 'div'
  return (
    <Row className="line">
      {name !== undefined && (
        <code>
          {name}
          {isOptional && '?'}
        </code>
      )}
      <code className="kind">{kindOf(schema, root)}</code>
      <span className="muted small">{[...rulesOf(schema), textOf(schema.description) ?? []].flat().join(' · ')}</span>
    </Row>
  )
}

function kindOf(schema: JsonObject, root: Json, depth = 0): string {
  if (depth > OPEN_DEPTH) return '…'
  const inner = (each: Json): string => kindOf(resolved(each, root), root, depth + 1)
  const values = 'const' in schema ? [schema.const] : listOf(schema.enum)
  if (values.length > 0) return values.map((value) => JSON.stringify(value)).join(' | ')
  const branches = branchesOf(schema)
  if (branches.length > 0) return [...new Set(branches.map(inner))].join(' | ')
  if (schema.prefixItems) return `[${listOf(schema.prefixItems).map(inner).join(', ')}]`
  if (isObject(schema.items)) return `${inner(schema.items).replace(/.* \| .*/, '($&)')}[]`
  if (!schema.properties && isObject(schema.additionalProperties))
    return `{ [key]: ${inner(schema.additionalProperties)} }`
  return [schema.type ?? (schema.properties || schema.allOf ? 'object' : 'any')].flat().join(' | ')
}
