import { existsSync } from 'node:fs'
import { basename, resolve } from 'node:path'
import type { Command } from 'commander'
import { SlotwiseError, writeFileAtomic } from '../../base/index.js'
import { collect } from '../flags.js'
import { loadProject } from '../load.js'
import { EXIT, type Terminal } from '../terminal.js'
import { progressOn } from './discovery/describe.js'
import { toNumber } from './discovery/flags.js'

interface PlanFlags {
  from: string[]
  to: string
  goal?: string
  id?: string
  top?: number
  out?: string
  force?: boolean
}

export function registerPlan(program: Command, terminal: Terminal): void {
  program
    .command('plan')
    .summary('suggest a pipeline that turns some types into another')
    .description('find the best chains of agents and conversions from some types to another')
    .argument('[goal...]', 'in words, what should happen on the way')
    .requiredOption('--from <types>', 'the types at hand, with commas between; may repeat', collect)
    .requiredOption('--to <type>', 'the type that is wanted')
    .option('--goal <words>', 'the goal, as an option')
    .option('--top <count>', 'how many plans to list (default: 3)', toNumber)
    .option('--out <file>', 'write the best as a pipeline')
    .option('--id <id>', "the pipeline's id (default: the file's name)")
    .option('--force', 'replace the file if it exists')
    .action(async (words: string[], { from, to, goal = words.join(' '), top, out, id, force }: PlanFlags) => {
      if (out && existsSync(out) && !force)
        throw new SlotwiseError('usage/exists', `${out} exists already.`, { hint: 'Add --force to replace it.' })
      if (out && !/\.(ya?ml|json)$/i.test(out))
        throw new SlotwiseError('usage/arguments', `A plan is written as YAML or JSON, and ${out} is named as neither.`)
      const [project, { CapabilityIndex, planPipeline }] = await Promise.all([
        loadProject(),
        import('../../discovery/index.js'),
      ])
      const { enabled } = project.workspace.config.discovery
      const embeddings = goal ? undefined : 'none'
      const options = { project, embeddings, refresh_strategy: 'on_startup', onProgress: progressOn(terminal) } as const
      const name =
        id ??
        (out &&
          basename(out)
            .replace(/\.[^.]+$/, '')
            .replace(/[^\p{L}\p{N}_-]+/gu, '-'))
      const holder = name && project.workspace.pipelineOrigins.get(name)?.file
      if (out && holder && holder !== project.workspace.relative(resolve(out)))
        throw new SlotwiseError('usage/exists', `${holder} has the id "${name}" already.`, {
          hint: 'Choose another with --id.',
        })
      const result = await planPipeline(project, {
        from: from.flatMap((types) => types.split(',').flatMap((type) => type.trim() || [])),
        to,
        goal,
        top,
        id: name,
        index: enabled ? await CapabilityIndex.build(options) : undefined,
      })

      const [best] = result.plans
      const { formatPlan, renderPlans } = await import('./discovery/describe-plans.js')
      if (out && best) writeFileAtomic(out, formatPlan(best, out))
      const unloaded = project.diagnostics.filter(({ severity }) => severity === 'error')
      terminal.report([...unloaded, ...result.diagnostics, ...(best?.diagnostics ?? [])])
      terminal.result({ ...result, pipeline: best?.pipeline, written: best && out }, () =>
        renderPlans(result.plans, out),
      )
      if (!result.ok) process.exitCode = EXIT.failed
    })
}
