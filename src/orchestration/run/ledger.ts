import { z } from 'zod'
import { type Diagnostic, parseShape, SlotwiseError, warningDiagnostic } from '../../base/index.js'
import type { Usage } from '../../runtime/index.js'
import { totalOf } from './usage.js'

const Amount = z.number().min(0).optional()

export const UsageSchema = z.strictObject({ inputTokens: Amount, outputTokens: Amount, costUsd: Amount })
export const BudgetSchema = z.strictObject({ tokens: Amount, costUsd: Amount })

/** The most that a run may spend. Requests that are under way when it is reached still finish. */
export type Budget = z.infer<typeof BudgetSchema>

export interface Spending extends Usage {
  /** The task that spent it. */
  task: string
  agentId: string
}

/** What a run has spent, over all of its resumes, and whether it may spend more. */
export class Ledger {
  #total: Required<Usage> | undefined
  readonly #unpriced = new Set<string>()

  constructor(
    earlier: readonly Spending[],
    private readonly budget: Budget | undefined,
    private readonly record: (spending: Spending) => void,
  ) {
    if (earlier.length > 0) this.#total = totalOf(earlier)
  }

  /** Undefined where no agent has reported any. */
  get total(): Required<Usage> | undefined {
    return this.#total
  }

  /** Gives a warning, once for each agent, where a budget in money cannot count what was spent. */
  add(task: string, agentId: string, given: Usage): Diagnostic | undefined {
    const usage = parseShape(UsageSchema, { value: given }, 'agent/usage', `The usage that ${agentId} gave`)
    this.#total = totalOf([this.#total ?? {}, usage])
    this.record({ task, agentId, ...usage })
    if (this.budget?.costUsd === undefined || usage.costUsd !== undefined || this.#unpriced.has(agentId))
      return undefined
    this.#unpriced.add(agentId)
    return warningDiagnostic('run/unpriced', `${agentId} reports no cost, so the budget does not limit it.`, {
      hint: 'Give it prices, or set a budget in tokens.',
    })
  }

  assertFundsLeft(): void {
    const { inputTokens, outputTokens, costUsd } = this.#total ?? totalOf([])
    const { tokens = Number.POSITIVE_INFINITY, costUsd: dollars = Number.POSITIVE_INFINITY } = this.budget ?? {}
    if (inputTokens + outputTokens < tokens && costUsd < dollars) return
    const spent =
      costUsd >= dollars ? `$${costUsd} of its $${dollars}` : `${inputTokens + outputTokens} of its ${tokens} tokens`
    const error = new SlotwiseError('run/over-budget', `The run has spent ${spent}.`, {
      hint: 'Resume it with a larger budget.',
    })
    throw Object.assign(error, { retryable: false })
  }
}
