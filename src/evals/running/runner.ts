import {
  getOwn,
  isRecord,
  type Json,
  type JsonObject,
  Secrets,
  SlotwiseError,
  setOwn,
  sha256Hex,
  valueAt,
} from '../../base/index.js'
import type { DocumentCache } from '../../convert/index.js'
import {
  documentCacheOf,
  Engine,
  MemoryStorage,
  parseLine,
  ResourceLoader,
  ResultCache,
  type RunEvent,
  type RunResult,
  storedJsonOf,
  totalOf,
  valuesBehind,
} from '../../engine/index.js'
import {
  type AgentEntry,
  type Catalog,
  natureOf,
  type Plan,
  stepsWithEscalations,
  withNested,
} from '../../pipeline/index.js'
import type { RunStore } from '../../stores/index.js'
import { checksumOfInputs, type EvalCase, inputsOf } from '../cases/read.js'
import { type Answer, EvalAnswersSchema } from '../formats.js'
import type { EvalHost } from '../host.js'
import { basisOfPlan, basisOfReaders, checksumOfFacts } from './basis.js'
import { CaseStore } from './case-store.js'
import type { Meter } from './meter.js'

const KEPT_ANSWERS = 8
/** We cannot see when a remote service changes. */
const REMOTE_TTL_MS = 3_600_000

/** Runs cases, and keeps their answers. It gives no `decide`, so a run stops at its first approval or review. */
export class Runner {
  readonly #engine: Engine
  readonly #store: RunStore
  readonly #targets = new Map<string, Promise<{ basis: string | undefined; ttlMs: number }>>()

  /** `agents` take the place of the project's own. */
  constructor(
    private readonly host: EvalHost,
    readonly meter: Meter,
    agents: readonly AgentEntry[] = [],
  ) {
    const catalog = host.catalog.copy()
    for (const agent of agents) catalog.replaceAgent(agent)
    const gates = catalog.riskGates
    // An audit would hold back a right answer.
    catalog.riskGates = gates && { ...gates, test: (item) => gates.test({ ...item, isMeasuring: true }) }
    this.#store = host.store()
    const storage = Object.assign(new MemoryStorage(0), {
      cache: new ResultCache(this.#store),
      storeForNew: () => new CaseStore(this.#store),
    })
    this.#engine = new Engine(catalog, storage, new ResourceLoader(host.resources, host.root).resourceOf)
  }

  get catalog(): Catalog {
    return this.#engine.catalog
  }

  get documents(): DocumentCache {
    return documentCacheOf(this.#store)
  }

  plan(id: string, params?: unknown): Plan {
    return this.#engine.runnablePlan(id, params)
  }

  /** `explain` is given a new run while its values can still be read. */
  async answer(
    id: string,
    given: EvalCase,
    explain?: (answer: Answer, result: RunResult) => Promise<Answer['causes']>,
  ): Promise<Answer> {
    const { meter } = this
    const { basis, ttlMs } = await this.#prepare(id, given.params)
    const key = `evals/answers/${sha256Hex(`${id} ${checksumOfInputs(given)}`).slice(0, 40)}.json`
    const data = await this.#store.get(key)
    const earlier = EvalAnswersSchema.safeParse(data && parseLine(Buffer.from(data).toString())).data?.answers ?? []
    const known = earlier.find((answer) => answer.basis === basis && Date.now() - answer.at <= ttlMs)
    // A failure may have been the network's, so it is tried again.
    if (known && known.status !== 'failed' && !meter.options.fresh) return known

    const { answer, result } = await this.#run(id, given, earlier)
    if (result && explain) answer.causes = await explain(answer, result)
    if (basis !== undefined) {
      const answers = [{ ...answer, basis }, ...earlier.filter((other) => other.basis !== basis)].slice(0, KEPT_ANSWERS)
      await this.#store.put(key, Buffer.from(JSON.stringify({ formatVersion: 1, answers })), { mayLag: true })
    }
    return answer
  }

  async #run(id: string, given: EvalCase, earlier: readonly Answer[]): Promise<{ answer: Answer; result?: RunResult }> {
    const { meter } = this
    const budget = await meter.admit()
    const costs: Answer['costs'] = {}
    const onEvent = (event: RunEvent): void => {
      if (event.type !== 'step.spent') return
      meter.spent = totalOf([meter.spent, event])
      setOwn(costs, event.step, (getOwn(costs, event.step) ?? 0) + (event.costUsd ?? 0))
    }
    const began = Date.now()
    const blank = { runId: '', basis: '', at: began, outputs: {}, costs, milliseconds: 0, causes: {} }
    let result: RunResult
    try {
      result = await this.#engine.start(id, inputsOf(given), {
        params: given.params,
        signal: meter.options.signal,
        budget,
        onEvent,
      })
    } catch (thrown) {
      if (!(thrown instanceof SlotwiseError) || thrown.code.startsWith('storage/')) throw thrown
      const { code, message } = Secrets.ofProcess().redactFinding({ code: thrown.code, message: thrown.message })
      return { answer: { ...blank, status: 'failed', problem: { step: 'inputs', code, message } } }
    }
    const { runId, status, error, waiting, diagnostics } = result
    const unpriced = diagnostics.find(({ code }) => code === 'run/unpriced')
    if (unpriced) meter.halt(unpriced.message)
    if (status === 'cancelled') throw meter.halt('It was cancelled.')
    if (error?.code === 'run/over-budget' || error?.code === 'run/unpriced') throw meter.halt('Its budget is spent.')
    for (const { task = '', transformations = [] } of valuesBehind(result)?.records.values() ?? []) {
      const source = earlier.find((other) =>
        transformations.some(({ operation }) => operation.endsWith(` run ${other.runId}`)),
      )
      const cost = source && getOwn(source.costs, task)
      if (cost !== undefined) setOwn(costs, task, cost)
    }
    const [question] = waiting
    const problem =
      error ??
      (question && { step: question.step, code: 'eval/waiting', message: `${question.step} waits for a person.` })
    const answer = { ...blank, runId, status, milliseconds: Date.now() - began, outputs: await outputsOf(result) }
    return {
      answer: { ...answer, problem: problem && { step: problem.step, code: problem.code, message: problem.message } },
      result,
    }
  }

  /** Turns on the cache of a pipeline's steps, in plans that only this runner has. */
  #prepare(id: string, params: Json | undefined): Promise<{ basis: string | undefined; ttlMs: number }> {
    const prepare = async (): Promise<{ basis: string | undefined; ttlMs: number }> => {
      const plan = this.plan(id, params)
      const host = { ...this.host, catalog: this.#engine.catalog }
      const steps = [...withNested(plan)].flatMap((each) =>
        stepsWithEscalations(each).map((step) => ({ step, data: each.data.steps[step.id] })),
      )
      let ttlMs = Number.POSITIVE_INFINITY
      for (const { step, data } of steps) {
        const own =
          data?.cache === false
            ? -1
            : (step.cache?.ttlMs ?? (step.agent && natureOf(step.agent) === 'remote' ? REMOTE_TTL_MS : undefined))
        ttlMs = Math.min(ttlMs, own ?? ttlMs)
        // The answer to a case stands for that of an agent on its own.
        if (step.agent)
          step.cache = own === -1 || this.meter.options.fresh || !host.catalog.pipeline(id) ? undefined : { ttlMs: own }
      }
      try {
        return { basis: checksumOfFacts([await basisOfPlan(host, plan), await basisOfReaders(host)]), ttlMs }
      } catch (thrown) {
        if (thrown instanceof SlotwiseError) return { basis: undefined, ttlMs }
        throw thrown
      }
    }
    const key = JSON.stringify([id, params])
    const known = this.#targets.get(key) ?? prepare()
    this.#targets.set(key, known)
    return known
  }
}

async function outputsOf(result: RunResult): Promise<Answer['outputs']> {
  const outputs: Answer['outputs'] = {}
  const values = valuesBehind(result)
  for (const [name, output] of Object.entries(result.outputs)) {
    if (!values || !output?.provenanceRef) continue
    const record = values.get(output.provenanceRef)
    const { quality, task: step } = record
    const evidence = valueAt(output, ['evidence'])
    const content = await storedJsonOf(values, record)
    setOwn(outputs, name, { content, step, quality, ...(isRecord(evidence) && { evidence }) })
  }
  return outputs
}

export const costOf = ({ costs }: Answer): number => Object.values(costs).reduce((a, b) => a + b, 0)

export const contentsOf = ({ outputs }: Answer): JsonObject =>
  Object.fromEntries(Object.entries(outputs).map(([name, { content }]) => [name, content]))
