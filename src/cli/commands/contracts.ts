import type { Command } from 'commander'
import type { Terminal } from '../terminal.js'
import { registerContractsCheck } from './contracts-check.js'
import { registerContractsCut } from './contracts-cut.js'
import { registerMock, registerVerify } from './contracts-live.js'
import { registerContractsPage } from './contracts-page.js'
import { registerContractsPlanning } from './contracts-planning.js'

/** In the order of the help text. */
const SUBCOMMANDS: readonly ((contracts: Command, terminal: Terminal) => void)[] = [
  registerContractsCheck,
  registerMock,
  registerVerify,
  registerContractsPage,
  registerContractsCut,
  registerContractsPlanning,
]

export function registerContracts(program: Command, terminal: Terminal): void {
  const contracts = program
    .command('contracts')
    .summary('track who uses which API, and stop what would break them')
    .description('keep a list of APIs and their consumers, and stop the changes that would break a consumer')
    .option('--registry <file>', 'the registry, where it is not contracts.yaml')
  for (const register of SUBCOMMANDS) register(contracts, terminal)
}
