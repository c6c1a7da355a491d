import type { Command } from 'commander'
import { loadProject } from '../load.js'
import { printable, renderTable } from '../render.js'
import type { Terminal } from '../terminal.js'

/** The `agent` command, for other groups to add to. */
export function agentCommand(program: Command): Command {
  return (
    program.commands.find((command) => command.name() === 'agent') ??
    program.command('agent').description('list, find, test, import and package agents')
  )
}

export function registerAgent(program: Command, terminal: Terminal): void {
  const agent = agentCommand(program)

  agent
    .command('list')
    .description("list the project's agents, those of installed packages, and the ready-made ones")
    .action(async () => {
      const project = await loadProject()
      const agents = project.listAgents()
      const rows = agents.map(({ id, inputs = [], outputs = [], source }) => [
        id,
        inputs
          .map(({ name, types, required }) => `${name}${required === false ? '?' : ''}: ${types.join(' | ')}`)
          .join(', '),
        outputs.map(({ name, type, required }) => `${name}${required === false ? '?' : ''}: ${type}`).join(', '),
        source,
      ])
      terminal.report(project.diagnostics)
      terminal.result({ agents, diagnostics: project.diagnostics }, () =>
        renderTable([['AGENT', 'TAKES', 'GIVES', 'FROM'], ...rows]),
      )
    })

  agent
    .command('test')
    .description("run agents' test cases and examples")
    .argument('[agent]', "every one of the project's own, unless named")
    .option('--generate <count>', 'also try it on this many inputs made from its schemas')
    .option('--seed <number>', 'for the generated inputs', '1')
    .action(async (id: string | undefined, flags: { generate?: string; seed: string }) => {
      const { testAgents } = await import('../../project/index.js')
      const result = await testAgents((await loadProject()).workspace, {
        agent: id,
        generate: Number(flags.generate ?? 0),
        seed: Number(flags.seed),
      })
      const marks = { passed: terminal.paint('green', '✓'), failed: terminal.paint('red', '✗') }
      const lines = result.cases.map(({ agent, name, status }) => `${marks[status]} ${printable(`${agent}: ${name}`)}`)
      terminal.verdict(result, () => [...lines, `${result.passed} passed, ${result.failed} failed`].join('\n'))
    })

  agent
    .command('bundle')
    .description('write an agent as an npm package, with its types')
    .argument('<agent>')
    .option('--out <dir>', 'where to write it (default: bundles/<agent>)')
    .option('--name <package>', "the package's name (default: the agent's id)")
    .action(async (id: string, options: { out?: string; name?: string }) => {
      const { bundleAgent } = await import('../../project/index.js')
      const result = await bundleAgent((await loadProject()).workspace, id, options)
      const { name, version, directory } = result
      terminal.result(
        { ok: true, ...result },
        () => `Wrote ${name}@${version} to ${directory}.\nPublish it from there, or make a tarball with "npm pack".`,
      )
    })
}
