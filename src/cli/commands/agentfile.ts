import { type Command, Option } from 'commander'
import type { DoctorOptions, InitOptions, MigrateOptions, UpdateOptions } from '../../agentfile/index.js'
import { count, list } from '../flags.js'
import type { Terminal } from '../terminal.js'
import { describeDoctor, describeMigration, describeStatus, describeUpdate } from './agentfile/describe.js'

interface InitFlags extends InitOptions {
  agentsMdPath?: string
  claudeMdPath?: string
  ontologyFile?: string
}

const ALLOW_EXEC = ['--allow-exec-adapters', 'also write hooks, commands, skills, subagents and MCP settings'] as const

export function registerAgentfile(program: Command, terminal: Terminal): void {
  const group = program.command('agentfile').description('set up Claude Code, Codex and Cursor from one file')
  const load = (): Promise<typeof import('../../agentfile/index.js')> => import('../../agentfile/index.js')
  const command = (name: string, description: string): Command =>
    group
      .command(name)
      .description(description)
      .addOption(
        new Option('--library <dir>', "a fragment library, searched before Slotwise's own").env('SLOTWISE_LIBRARY'),
      )
      .option('--project-root <dir>', 'the same as -C')
      .hook('preAction', (self) => void self.setOptionValue('root', self.getOptionValue('projectRoot')))

  command('init', 'write an Agentfile with the fragments that suit this project, and render it')
    .option('--tools <list>', 'claude-code (the default), codex, cursor, or all', (text) => list(text))
    .option('--project-name <name>', "the folder's name by default")
    .option('--monorepo', 'give each workspace package a scope')
    .option('--agents-md-path <path>', 'in place of AGENTS.md')
    .option('--claude-md-path <path>', 'in place of CLAUDE.md')
    .option('--ontology-file <path>', 'in place of system_graph.yaml')
    .option('--no-ontology', 'draft no ontology file')
    .option(...ALLOW_EXEC)
    .option('--dry-run', 'show the diff, and write nothing')
    .action(async ({ agentsMdPath, claudeMdPath, ontologyFile, ...options }: InitFlags) => {
      const settings = { ontology_file: ontologyFile, agents_md_path: agentsMdPath, claude_md_path: claudeMdPath }
      const result = await (await load()).initAgentfile({ ...options, settings })
      terminal.verdict(result, () => describeUpdate(result, 'Run again without --dry-run', terminal.paint))
    })

  command('status', 'show which fragments are behind, and which outputs are clean, edited or missing').action(
    async (options: UpdateOptions) => {
      const result = (await load()).agentfileStatus(options)
      if (!terminal.json) terminal.report(result.diagnostics)
      terminal.result(result, () => describeStatus(result))
    },
  )

  command('doctor', "check the Agentfile, the library, the manifest and the tools' settings")
    .option('--repair', 'remove untouched outputs that nothing renders any more')
    .action(async (options: DoctorOptions) => {
      const result = await (await load()).doctorAgentfile(options)
      terminal.verdict(result, () => describeDoctor(result, terminal.paint))
    })

  command('update', 'show the diff that brings every output up to date')
    .option('--apply', 'write it')
    .addOption(new Option('--check', 'fail where anything is out of date or edited').conflicts('apply'))
    .option('--bump-pinned', 'move pinned fragments too')
    .option('--restore <output...>', 'replace an edited or deleted output: <path> or <path>#<region>')
    .option(...ALLOW_EXEC)
    .action(async (options: UpdateOptions) => {
      const result = await (await load()).updateAgentfile(options)
      terminal.verdict(result, () => describeUpdate(result, 'Run with --apply', terminal.paint))
    })

  command('migrate', 'show the diff that moves the Agentfile to a later schema version')
    .addArgument(group.createArgument('[what]').choices(['agentfile']))
    .option('--to <version>', 'the schema version', count)
    .option('--apply', 'write it')
    .action(async (_: string | undefined, options: MigrateOptions) => {
      const result = (await load()).migrateAgentfile(options)
      terminal.result(result, () => describeMigration(result, terminal.paint))
    })
}
