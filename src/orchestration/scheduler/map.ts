import type { FlowStep } from '../../pipeline/index.js'
import { Fiber, type Routine } from './fibers.js'
import { Lanes, Seat } from './lanes.js'
import { type Names, outcomeOf, pointToAll, pointToAny } from './place.js'
import type { ItemFault, Outcome, Reply, Request, Tally, ValueIds } from './protocol.js'
import { isOneCall, outcomeOfCall, runTask, type Task, testWhen } from './task.js'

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
  const end = (index: number, outcome: Outcome): void => {
    running--
    if (outcome.status === 'completed') items[index] = outcome.values
    else if (outcome.status === 'failed') faults.push({ index, failure: outcome.failure })
    fibers.tell({ kind: 'itemEnded', task: key, step: path, index, total: list.length, outcome })
  }
  const calls = isPlain && isOneCall(step) ? { lanes, tally, end } : undefined
  const forkItem = (index: number, key: string, names: Names): void => {
    const seat = new Seat(lanes, frame.seat)
    const item: Task = { key, path, step, frame: { ...frame, seat }, names, tally }
    fibers.fork(isPlain ? runTask(item) : runItem(item, each.collect), (outcome) => {
      seat.release()
      end(index, outcome)
    })
  }

  for (let index = 0; index < list.length; index++) {
    while (!lanes.tryToTake()) yield undefined
    // Items at work are left to finish, since they are paid for and a resume keeps them.
    if (faults.length > 0 && !each.collect) {
      lanes.give()
      break
    }
    running++
    const itemKey = `${key}[${index}]`
    const itemNames = { values: names.values, item: { value: list.value, path: [String(index)] } }
    if (calls) {
      const inputs = pointToAll(step.inputs, itemNames)
      fibers.adopt(new ItemCall({ kind: 'call', key: itemKey, step: path, inputs, attempt: 1 }, index, calls))
    } else forkItem(index, itemKey, itemNames)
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

/** An item that is one call. It takes half the memory of a routine, and a map may have all of its items at work. */
class ItemCall extends Fiber {
  #hasAsked = false

  constructor(
    private readonly call: Request,
    private readonly index: number,
    private readonly map: { lanes: Lanes; tally: Tally; end(index: number, outcome: Outcome): void },
  ) {
    super()
  }

  advance(reply: Reply): Request | 'ended' {
    const { lanes, tally, end } = this.map
    if (!this.#hasAsked) {
      this.#hasAsked = true
      tally.calls++
      return this.call
    }
    lanes.give()
    end(this.index, outcomeOfCall(reply, this.call.key, tally))
    return 'ended'
  }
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
