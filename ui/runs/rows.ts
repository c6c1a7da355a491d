// The rows of a timeline, as a tree: steps, and below them nested steps, items, turns and the calls of tools.
import type { CallView, RunView, StepReport } from '#api'
import { own } from '../json'
import { stepOf } from './activity'

export interface Row {
  id: string
  name: string
  status: StepReport['status']
  report?: StepReport
  call?: CallView
}

const parentOf = (id: string): string => id.slice(0, Math.max(0, id.lastIndexOf('/')))

/** By the id of the row that they are under, which is empty at the top. */
export function rowsOf({ steps, error }: RunView, calls: readonly CallView[]): Map<string, Row[]> {
  // `desk/refund#1` is a tool's call, right below a step. The steps in a round of a loop are below none.
  const hasRow = (id: string): boolean =>
    id === stepOf(id) || (!id.includes('[') && own(steps, parentOf(id)) !== undefined && hasRow(parentOf(id)))
  const called = new Set(calls.map(({ id }) => id))
  const statusOf = ({ id, status }: CallView): Row['status'] => {
    if (status !== 'pending') return status
    if (error?.step === id) return 'failed'
    return own(steps, stepOf(id))?.status === 'running' ? 'running' : 'pending'
  }
  const rows = [
    ...calls.map((call) => {
      const report = own(steps, call.id)
      return {
        parent: call.parent,
        id: call.id,
        name: call.name,
        status: report?.status ?? statusOf(call),
        report,
        call,
      }
    }),
    ...Object.entries(steps)
      .filter(([id]) => hasRow(id) && !called.has(id))
      .map(([id, report]) => {
        const parent = own(steps, parentOf(id)) ? parentOf(id) : ''
        return { parent, id, name: id.replace(/.*\//, ''), status: report.status, report }
      }),
  ]
  return Map.groupBy(rows, ({ parent }) => parent)
}
