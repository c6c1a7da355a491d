import { type Command, Option } from 'commander'
import { counted, formatJson, SlotwiseError, writeFileAtomic } from '../../base/index.js'
import type { CheckRegistryOptions, RegistryReport, SyncOptions } from '../../contracts/index.js'
import { list } from '../flags.js'
import { printable } from '../render.js'
import { EXIT, type Terminal } from '../terminal.js'
import { contractsLibrary, openRegistry, REMOTE_FLAG } from './contracts-registry.js'

interface CheckFlags extends Omit<CheckRegistryOptions, 'broker'> {
  broker: boolean
  format: 'text' | 'github' | 'sarif'
  sarif?: string
  verbose?: boolean
}

export function registerContractsCheck(contracts: Command, terminal: Terminal): void {
  const onCommand = (command: string): void => terminal.note(`$ ${command}`)

  contracts
    .command('check')
    .description('find what is missing, unregistered or has drifted, and with --against, what breaks a consumer')
    .option('--against <ref>', 'compare each contract with what it was at this git revision')
    .option('--strict', 'with --against: want a matching version bump, and fail where a change cannot be decided')
    .option('--allow-breaking <ids>', 'report the breaking changes of these contracts as warnings', list)
    .option('--run', "run the registry's commands: its generators and its tests")
    .option(...REMOTE_FLAG)
    .option('--no-broker', 'do not ask PACT_BROKER_URL for pacts')
    .option('--verbose', 'also list the changes that are safe')
    .addOption(new Option('--format <format>', 'what to print').choices(['text', 'github', 'sarif']).default('text'))
    .option('--sarif <file>', 'also write the findings there, as SARIF')
    .action(async ({ format, sarif, verbose, ...options }: CheckFlags, command: Command) => {
      if (terminal.json && format === 'github')
        throw new SlotwiseError('usage/arguments', 'Annotations are not JSON: leave out --json or --format.')
      const { brokerFromEnvironment, checkRegistry, placedInRepository, toGitHubAnnotations, toSarif } =
        await contractsLibrary()
      const registry = await openRegistry(command)
      const broker = options.broker ? brokerFromEnvironment() : undefined
      const whole = await checkRegistry(registry, { ...options, broker, onCommand })
      const notable = whole.diagnostics.filter(({ severity, affects }) => severity !== 'info' || !affects)
      const report = verbose || terminal.json ? whole : { ...whole, diagnostics: notable }
      const isForHost = format !== 'text' || sarif !== undefined
      const placed = isForHost ? await placedInRepository(report.diagnostics, registry.directory, registry.path) : []
      if (sarif !== undefined) writeFileAtomic(sarif, formatJson(toSarif(placed)))
      if (format === 'text') return terminal.verdict(report, () => summaryOf(report, terminal))
      terminal.output.write(format === 'sarif' ? formatJson(toSarif(placed)) : toGitHubAnnotations(placed))
      if (!report.ok) process.exitCode = EXIT.failed
    })

  contracts
    .command('sync')
    .description('pull each copy from its source again, and cut each upstream slice anew')
    .argument('[ids...]', 'only these contracts')
    .option('--run', 'also regenerate the generated artifacts, by their commands')
    .option('--dry-run', 'write nothing')
    .option(...REMOTE_FLAG)
    .action(async (ids: string[], options: SyncOptions, command: Command) => {
      const { syncRegistry } = await contractsLibrary()
      const result = await syncRegistry(await openRegistry(command), { ...options, ids, onCommand })
      const lines = result.written.map((file) => `${options.dryRun ? 'would write' : 'wrote'} ${printable(file)}`)
      terminal.verdict(result, () => [...lines, `${counted(result.unchanged.length, 'file')} up to date.`].join('\n'))
    })
}

function summaryOf({ ok, diagnostics, contracts, removed, against }: RegistryReport, { paint }: Terminal): string {
  const count = (severity: string): string =>
    counted(diagnostics.filter((found) => found.severity === severity).length, severity)
  const lines = contracts.flatMap(({ id, change }) => {
    if (change?.state !== 'breaking' && change?.state !== 'compatible') return []
    const reach = change.affected.length > 0 ? `; it affects ${change.affected.join(', ')}` : ''
    return [printable(`${id}: a ${change.state} change since ${against}${reach}.`)]
  })
  for (const { id } of removed) lines.push(printable(`${id}: removed since ${against}.`))
  const mark = ok ? paint('green', '✓') : paint('red', '✗')
  const own = contracts.filter(({ origin }) => origin === 'project').length
  const checked = `${counted(contracts.length, 'contract')}${own > 0 ? ` (${own} of them the project's types and agents)` : ''}`
  return [...lines, `${mark} ${checked}: ${count('error')}, ${count('warning')}.`].join('\n')
}
