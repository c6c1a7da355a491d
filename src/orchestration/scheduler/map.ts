import type { FlowStep } from '../../pipeline/index.js'
import type { Routine } from './fibers.js'
import { Lanes, Seat } from './lanes.js'
import { outcomeOf, pointToAny } from './place.js'
import type { ItemFault, Outcome, ValueIds } from './protocol.js'
import { runTask, type Task, testWhen } from './task.js'

/** Runs a step once for each item of a list, and gathers the outputs in the list's order. */
export function* runMap(task: Task, each: NonNullable<FlowStep['each']>): Routine<Outcome> {
  const { key, path, step, frame, names, tally } = task
  const { fibers } = frame
  const list = yield { kind: 'spread', key: `${key}:each`, step: path, list: pointToAny(each.references, names) }
  if (list.kind !== 'list') return outcomeOf(list, key)
  tally.total = list.length

  const lanes = new Lanes(fibers, each.concurrency)
  const items = new Array<ValueIds | null>(list.length).fill(null)
  const faults: ItemFault[] = []
  const isPlain = !each.collect && !isFiltered(step)
  let running = 0
  for (let index = 0; index < list.length; index++) {
    while (!lanes.tryToTake()) yield undefined
    // Items at work are left to finish, since they are paid for and a resume keeps them.
    if (faults.length > 0 && !each.collect) {
      lanes.give()
      break
    }
    const seat = new Seat(lanes, frame.seat)
    const item = { value: list.value, path: [String(index)] }
    const itemTask: Task = {
      key: `${key}[${index}]`,
      path,
      step,
      frame: { fibers, scope: frame.scope, step: frame.step, seat, runFlow: frame.runFlow },
      names: { values: names.values, item },
      tally,
    }
    running++
    fibers.fork(isPlain ? runTask(itemTask) : runItem(itemTask, each.collect), (outcome) => {
      running--
      seat.release()
      if (outcome.status === 'completed') items[index] = outcome.values
      else if (outcome.status === 'failed') faults.push({ index, failure: outcome.failure })
      fibers.tell({ kind: 'itemEnded', task: key, step: path, index, total: list.length, outcome })
    })
  }
  while (running > 0) yield undefined

  faults.sort((a, b) => a.index - b.index)
  if (faults[0] && !each.collect) return { status: 'failed', failure: faults[0].failure }
  const collected = each.collect ? faults : undefined
  return outcomeOf(
    yield { kind: 'gather', key: `${key}:gather`, step: path, list: list.value, items, faults: collected },
    key,
  )
}

const isFiltered = ({ when }: FlowStep): boolean => when?.subject.name === 'item'

function* runItem(task: Task, collect: boolean): Routine<Outcome> {
  // A collected failure is part of the result, so unlike other failures it is kept and not tried again.
  const givenUp = `${task.key}:failed`
  const earlier = collect ? task.frame.fibers.recall(givenUp) : undefined
  if (earlier) return outcomeOf(earlier, task.key)

  const outcome = (isFiltered(task.step) ? yield* testWhen(task) : undefined) ?? (yield* runTask(task))
  if (outcome.status !== 'failed' || !collect) return outcome
  return outcomeOf(yield { kind: 'giveUp', key: givenUp, step: task.path, failure: outcome.failure }, task.key)
}
