import type { Command } from 'commander'
import { counted, hasErrors } from '../../base/index.js'
import { loadProject } from '../load.js'
import type { Terminal } from '../terminal.js'

export function registerProject(program: Command, terminal: Terminal): void {
  program
    .command('init')
    .summary('add a small working project to a folder')
    .description('add a small working project to a folder, and overwrite nothing')
    .argument('[dir]', 'the folder', '.')
    .option('--template <name>', 'tasks, or invoices: from a folder of documents to a workbook', 'tasks')
    .action(async (directory: string, { template }: { template: string }) => {
      const { initProject } = await import('../../project/index.js')
      const result = initProject(directory, template)
      const steps = [...(directory === '.' ? [] : [`cd ${directory}`]), 'npx slotwise check', `npx ${result.example}`]
      const files = [
        ...result.created.map((name) => `created ${name}`),
        ...result.updated.map((name) => `updated ${name}`),
        ...result.kept.map((name) => `kept    ${name}`),
      ]
      terminal.result({ ok: true, ...result }, () =>
        [...files, '', 'Next:', ...steps.map((step) => `  ${step}`)].join('\n'),
      )
    })

  program
    .command('build')
    .summary('write each type as a JSON Schema file')
    .description(
      'write each type as a JSON Schema file, with a list of those files, and an agent.yaml for agents in code',
    )
    .option('--check', 'write nothing, and fail where a generated file is stale or was edited')
    .action(async (options: { check?: boolean }) => {
      const result = (await loadProject()).build(options)
      const changes = [
        ...result.written.map((name) => `wrote   ${name}`),
        ...result.removed.map((name) => `removed ${name}`),
      ]
      const current = counted(result.unchanged.length + result.written.length, 'file')
      terminal.verdict(result, () => [...changes, `${current} up to date.`].join('\n'))
    })

  program
    .command('check')
    .summary('prove that each step gets the data that it needs')
    .description(
      'prove that each step gets the data that it needs, and that every name and file exists; no agent is run',
    )
    .argument('[pipeline]', 'only this pipeline')
    .option('--strict', 'treat an undecided proof as an error')
    .option('--runs', 'also judge every unfinished run against the project as it is now')
    .action(async (pipeline: string | undefined, { strict, runs }: { strict?: boolean; runs?: boolean }) => {
      const project = await loadProject()
      const own = await project.check({ pipeline, strict })
      const stored = runs ? await project.checkRuns({ pipeline }) : undefined
      const diagnostics = [...own.diagnostics, ...(stored?.diagnostics ?? [])]
      const result = { ...own, ...stored, diagnostics, ok: own.ok && !hasErrors(stored?.diagnostics ?? []) }
      const tally = ['unchanged', 'upgraded', 'stranded'].map(
        (name) => `${stored?.runs.filter(({ verdict }) => verdict === name).length} ${name}`,
      )
      const ofRuns = stored ? ` ${counted(stored.runs.length, 'unfinished run')}: ${tally.join(', ')}.` : ''
      const { proved, checked, broken } = result.summary
      const errors = result.diagnostics.filter(({ severity }) => severity === 'error').length
      const mark = result.ok ? terminal.paint('green', '✓') : terminal.paint('red', `✗ ${counted(errors, 'error')}.`)
      const handOffs = `${counted(proved + checked + broken, 'hand-off')} in ${counted(result.pipelines.length, 'pipeline')}`
      terminal.verdict(
        result,
        () => `${mark} ${handOffs}: ${proved} proved, ${checked} checked at run time, ${broken} broken.${ofRuns}`,
      )
    })

  program
    .command('graph')
    .description('draw a pipeline as a Mermaid flowchart')
    .argument('<pipeline>')
    .action(async (id: string) => {
      const project = await loadProject()
      const { ok, handOffs, diagnostics } = project.plan(id)
      const mermaid = project.graph(id)
      terminal.report(diagnostics.filter(({ severity }) => severity === 'error'))
      terminal.result({ id, ok, mermaid, handOffs, diagnostics }, () => mermaid)
    })
}
