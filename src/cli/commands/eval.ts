import { resolve } from 'node:path'
import type { Command } from 'commander'
import { InvalidArgumentError } from 'commander'
import { counted, writeFileAtomic } from '../../base/index.js'
import type { CertifyOptions } from '../../evals/index.js'
import { count } from '../flags.js'
import { loadProject } from '../load.js'
import type { Terminal } from '../terminal.js'

interface LimitFlags {
  concurrency?: number
  rate?: number
  maxCost?: number
  maxTokens?: number
}

interface EvalFlags extends LimitFlags {
  against?: string
  min?: number
  fresh?: boolean
  junit?: string
  markdown?: string
}

function amount(text: string): number {
  if (/^(\d+\.?\d*|\.\d+)$/.test(text)) return Number(text)
  throw new InvalidArgumentError('It must be a number, such as 0.9.')
}

function withLimits(command: Command): Command {
  return command
    .option('--concurrency <count>', 'how many cases run at once (default: 8)', count)
    .option('--rate <count>', 'the most cases to start in a minute', amount)
    .option('--max-cost <usd>', 'start no more cases once this is spent', amount)
    .option('--max-tokens <count>', 'the same, in tokens', count)
}

function limitsOf({ concurrency, rate, maxCost: costUsd, maxTokens: tokens }: LimitFlags): CertifyOptions {
  const controller = new AbortController()
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => controller.abort())
  return {
    concurrency,
    rate,
    signal: controller.signal,
    budget: (costUsd ?? tokens) === undefined ? undefined : { costUsd, tokens },
  }
}

export function registerEval(program: Command, terminal: Terminal): void {
  const command = program
    .command('eval')
    .description('measure an agent or a pipeline on cases with known answers')
    .argument('<eval>', 'the name of a file in evals/')
    .option('--against <run|ref>', 'compare case by case with an eval run, "last", or a git revision')
    .option('--min <share>', 'fail if a smaller share of the cases is right', amount)
    .option('--fresh', 'reuse no stored answer')
    .option('--junit <file>', 'also write a JUnit report')
    .option('--markdown <file>', 'also write a Markdown report')
  withLimits(command).action(async (id: string, flags: EvalFlags) => {
    const { against, min, fresh, junit, markdown } = flags
    const result = await (await loadProject()).evaluate(id, { ...limitsOf(flags), against, min, fresh })
    const reports = await import('./eval-reports.js')
    if (junit) writeFileAtomic(resolve(junit), reports.toJUnit(result))
    if (markdown) writeFileAtomic(resolve(markdown), reports.toMarkdown(result))
    terminal.verdict(result, () => reports.describeEval(result))
  })

  command
    .command('harvest')
    .description("add the answered reviews of an eval's target to its cases")
    .argument('<eval>')
    .action(async (id: string) => {
      const result = await (await loadProject()).harvest(id)
      const biased = (result.sampled.doubtful ?? 0) + (result.sampled.passed ?? 0)
      const note = biased > 0 ? ` ${biased} of them are no random sample, and will not certify a gate.` : ''
      terminal.verdict(result, () => `Added ${counted(result.added, 'case')} to ${result.file}.${note}`)
    })

  withLimits(program.command('certify'))
    .summary('find which answers may skip review at a given error rate')
    .description(
      "find the confidence above which an eval's target may skip review, at the error rate that its gates allow",
    )
    .argument('<eval>', 'the name of a file in evals/')
    .action(async (id: string, flags: LimitFlags) => {
      const result = await (await loadProject()).certify(id, limitsOf(flags))
      const { describeGate } = await import('./eval-reports.js')
      terminal.verdict(result, () => result.gates.map(describeGate).join('\n\n'))
    })
}
