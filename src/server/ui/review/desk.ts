import { groupBy, inNaturalOrder, SlotwiseError } from '../../../base/index.js'
import type { ReadRun } from '../../../engine/index.js'
import { Turns } from '../../runs/turns.js'
import type { Service } from '../../service.js'
import type {
  DeskAnswer,
  ItemKey,
  Outcome,
  QueueEntry,
  QueueFilter,
  QueueView,
  ReviewItem,
  Standing,
  Visit,
} from './api.js'
import { Holds } from './holds.js'
import { entryOf, extensionOfValue, itemOf, questionAt, verdictOn, versionOf } from './item.js'
import { openQuestionsOf, Queue, type Waiting } from './queue.js'

const NEARBY = { before: 3, all: 20 }
const NEXT_ITEMS = 2
/** From this many open questions on, replaying a run takes long enough to do it ahead of the first answer. */
const MANY_QUESTIONS = 100

const keyOf = ({ runId, step }: ItemKey): ItemKey => ({ runId, step })

/** The queue of one server, and who is at which of its items. */
export class Desk {
  readonly holds = new Holds()
  readonly #queue: Queue
  readonly #turns = new Turns()

  constructor(private readonly service: Service) {
    this.#queue = new Queue(service)
  }

  async queue(filter: QueueFilter, tab: string | undefined, offset: number, limit: number): Promise<QueueView> {
    await this.#queue.sweep()
    if (filter.run) await this.#queue.refresh((await this.service.runs.summaryOf(filter.run)).runId)
    const all = this.#queue.list(filter)
    const first = all.find((each) => this.holds.takenBy(each, tab) === undefined) ?? all[0]
    return {
      total: all.length,
      entries: await this.#entriesOf(all.slice(offset, offset + limit), tab),
      pipelines: this.#queue.pipelines(),
      first: first && keyOf(first),
    }
  }

  async item({ runId, step }: ItemKey): Promise<ReviewItem> {
    return itemOf(await this.read(runId), step, this.service.exposure.catalog)
  }

  /** Throws for a run that is not served, as for one that does not exist. */
  async read(runId: string): Promise<ReadRun> {
    await this.service.runs.summaryOf(runId)
    return this.service.views.journals.read(runId)
  }

  async visit(visit: Visit): Promise<Standing> {
    await this.#queue.sweep()
    const standing = await this.#standingOf(visit)
    if (standing.version === undefined) return standing
    this.holds.take(visit.tab, visit, visit.by)
    return { ...standing, takenBy: this.holds.takenBy(visit, visit.tab) }
  }

  /** For a run that somebody is about to answer. */
  async prepare(runId: string): Promise<void> {
    if ((await this.read(runId)).run.questions.size >= MANY_QUESTIONS) await this.service.runs.prepare(runId)
  }

  /** Settles once the answer is on record. The tab is then given the next free item, so that no other gets it too. */
  answer(answer: DeskAnswer): Promise<Standing> {
    const { runId, step, tab, approved, by, note, values } = answer
    return this.#turns.take(runId, async () => {
      const read = await this.read(runId)
      const question = openQuestionsOf(read.run).find((each) => each.step === step)
      if (!question || versionOf(read.run, question) !== answer.version) {
        const why = question ? 'has been asked again, about other values' : 'no longer waits for an answer'
        throw new SlotwiseError('usage/not-waiting', `This item ${why}.`)
      }
      await this.service.runs.approve(runId, step, { approved, by, note, values }, { needsNoReplay: true })
      const standing = await this.#standingOf(answer, [])
      const [next] = standing.next
      if (next) this.holds.take(tab, next, by)
      else this.holds.release(tab, answer)
      return standing
    })
  }

  async outcome(runId: string): Promise<Outcome> {
    const summary = await this.service.runs.summaryOf(runId)
    const { run } = await this.read(runId)
    const outputs = Object.entries(run.stop?.report.outputs ?? {}).flatMap(([name, id]) => {
      const record = run.records.get(id)
      return record
        ? [{ name, extension: extensionOfValue(record), size: record.size, items: record.items?.length }]
        : []
    })
    return { ...summary, waiting: openQuestionsOf(run).length, error: run.stop?.report.error?.message, outputs }
  }

  async #standingOf(visit: Visit, nearby?: QueueEntry[]): Promise<Standing> {
    const { runId, step, tab } = visit
    const read = await this.read(runId)
    await this.#queue.refresh(runId)
    const question = questionAt(read, step)
    const isOpen = openQuestionsOf(read.run).some((each) => each.step === step)
    const all = this.#queue.list(visit)
    const own = all.findIndex((each) => each.runId === runId && each.step === step)
    const isLater = (each: Waiting): boolean =>
      each.runId === runId ? inNaturalOrder(each.step, step) > 0 : each.runId > runId
    const after = own >= 0 ? own + 1 : Math.max(0, all.findIndex(isLater))
    const next: ItemKey[] = []
    for (let turn = 0; turn < all.length && next.length < NEXT_ITEMS; turn++) {
      const each = all[(after + turn) % all.length]
      if (each && each !== all[own] && this.holds.takenBy(each, tab) === undefined) next.push(keyOf(each))
    }
    const at = own >= 0 ? own : after
    const from = Math.max(0, Math.min(at - NEARBY.before, all.length - NEARBY.all))
    const previous = all[at - 1]
    return {
      version: isOpen ? versionOf(read.run, question) : undefined,
      verdict: isOpen ? undefined : await verdictOn(read, question, this.service.exposure.catalog),
      total: all.length,
      position: own >= 0 ? own + 1 : undefined,
      nearby: nearby ?? (await this.#entriesOf(all.slice(from, from + NEARBY.all), tab)),
      previous: previous && keyOf(previous),
      next,
    }
  }

  async #entriesOf(items: readonly Waiting[], tab: string | undefined): Promise<QueueEntry[]> {
    const { views, exposure } = this.service
    const entries: QueueEntry[] = []
    for (const [runId, own] of groupBy(items, (each) => each.runId)) {
      const { run } = await views.journals.read(runId)
      for (const each of own)
        entries.push({ ...entryOf(run, each.question, exposure.catalog), takenBy: this.holds.takenBy(each, tab) })
    }
    return entries
  }
}
