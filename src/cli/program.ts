import { Command } from 'commander'
import { isDirectory, SlotwiseError, VERSION } from '../base/index.js'
import { COMMAND_GROUPS } from './commands/index.js'
import type { Terminal } from './terminal.js'

export function createProgram(terminal: Terminal): Command {
  const program = new Command('slotwise')
    .description('A type system and runtime for AI agents')
    .version(terminal.json ? JSON.stringify({ version: VERSION }) : VERSION)
    .option('--json', 'print one JSON document on stdout')
    .option('-C <dir>', 'run as if started in this folder')
    .option('--store <store>', 'where runs are kept: a folder, postgres://… or s3://… (default: SLOTWISE_STORE)')
    // A command's arguments are in its own help, which leaves a line for each here.
    .configureHelp({ showGlobalOptions: true, subcommandTerm: (command) => command.name() })
    .addHelpText('after', '\nNew here? Run "slotwise init", or read docs/guides/ in this package.')
    .configureOutput({ writeOut: (text) => terminal.output.write(text) })
    .exitOverride()
    .hook('preAction', () => {
      const { C: directory = '.', store } = program.opts<{ C?: string; store?: string }>()
      if (!isDirectory(directory)) throw new SlotwiseError('usage/no-project', `${directory} is not a folder.`)
      process.chdir(directory)
      if (store === '') throw new SlotwiseError('usage/store', '--store is empty.')
      if (store !== undefined) process.env.SLOTWISE_STORE = store
    })
  for (const [job, registers] of Object.entries(COMMAND_GROUPS)) {
    program.commandsGroup(`${job}:`)
    for (const register of registers) register(program, terminal)
  }
  return program.commandsGroup('Get help:').helpCommand('help [command]', "show a command's arguments and options")
}
