import { counted, groupBy, hasErrors, SlotwiseError, suggestFrom, warningDiagnostic } from '../../base/index.js'
import type { BrokerSettings } from '../pact/index.js'
import { dependenciesOf } from '../page/graph.js'
import { waitsOf } from '../planning/waiting.js'
import { projectChanges, rebased } from '../project/changes.js'
import { type ProjectContract, projectContracts, projectOf } from '../project/contracts.js'
import type { Registry } from '../registry/index.js'
import { KIND_NAMES } from '../specs/index.js'
import {
  type AgainstOptions,
  type ContractChange,
  type LoadedContract,
  RevisionComparer,
  removedReport,
} from './against.js'
import { checkContract } from './contract.js'
import type { ContractDiagnostic } from './findings.js'
import { Findings } from './findings.js'
import { checkGenerated, type GeneratedReport } from './generated.js'
import { checkBrokerPacts } from './pacts.js'
import { runTests } from './references.js'
import type { ConsumerReport, ContractReport, RegistryReport } from './report.js'
import { Specs } from './specs.js'
import { findUnregistered } from './unregistered.js'

export interface CheckRegistryOptions extends AgainstOptions {
  /** A git revision to find breaking changes since. */
  against?: string
  /** Runs the registry's commands: its generators, and the contracts' tests. */
  run?: boolean
  /** A Pact Broker, whose pacts are held against their producers' specs. */
  broker?: BrokerSettings | undefined
  /** Told of each command before it starts. */
  onCommand?: (command: string) => void
}

const RANKS = { error: 0, warning: 1, info: 2 } as const
const UNCHANGED: ContractChange = { state: 'unchanged', bump: 'none', affected: [] }

/**
 * Checks a registry, and describes it: who depends on whom, which copies have drifted, and with `against`, what breaks.
 *
 * @example
 * const { ok, diagnostics } = await checkRegistry(loadRegistry('.'), { against: 'origin/main' })
 */
export async function checkRegistry(registry: Registry, options: CheckRegistryOptions = {}): Promise<RegistryReport> {
  const { against, run, onCommand, allowRemote } = options
  const { directory } = registry
  const findings = new Findings(registry.rules)
  const specs = new Specs(directory, allowRemote)
  findings.addAll(registry.diagnostics)
  checkLayers(registry, findings)
  if (options.strict && against === undefined)
    findings.rule('not-run', 'No version was checked, since there is no revision to compare with.', {
      hint: 'Pass --against <ref>.',
    })
  const comparison =
    against === undefined ? undefined : await RevisionComparer.open(registry, against, options, findings)
  requireKnown(options.allowBreaking, [...registry.contracts.map(({ id }) => id), ...(comparison?.earlierIds ?? [])])

  const contracts: ContractReport[] = []
  const everyLoaded: LoadedContract[] = []
  for (const contract of registry.contracts) {
    const { report, loaded } = await checkContract(contract, specs, findings.about(contract.id))
    everyLoaded.push(loaded)
    contracts.push({ ...report, change: await comparison?.compare(loaded) })
  }
  const removed = comparison?.finish() ?? []
  if (options.broker) await checkBrokerPacts(options.broker, everyLoaded, findings)

  const project = await projectOf(registry)
  const rows = projectContracts(project, registry)
  if (project) findings.addAll(project.diagnostics.map((found) => rebased(found, project, directory)))
  const changes =
    project && against !== undefined
      ? await projectChanges(project, rows, against, { ...options, directory }, findings)
      : undefined
  contracts.push(...rows.map((row) => projectReport(row, changes ? (changes.get(row.id) ?? UNCHANGED) : undefined)))
  const present = new Set(rows.map(({ id }) => id))
  for (const [id, { affected }] of changes ?? [])
    if (!present.has(id)) removed.push(removedReport(id, 'project', affected))
  for (const row of rows) reportBrokenPipelines(row, changes?.get(row.id)?.affected ?? [], findings)

  for (const { ref, kind } of await findUnregistered(registry, specs.files, project)) {
    findings.rule('unregistered', `The ${KIND_NAMES[kind]} ${ref.file} is not in the registry.`, {
      file: ref.file,
      hint: 'Run "slotwise contracts init" to add it, or list it under scan.exclude.',
    })
  }

  const generated: GeneratedReport[] = []
  for (const artifact of registry.generated) {
    if (run) onCommand?.(artifact.command)
    generated.push(await checkGenerated(artifact, run ? 'compare' : 'skip', registry, findings))
  }
  if (run) await runTests(registry.contracts, findings, onCommand)
  else noteCommands(registry, findings)

  return {
    ok: !hasErrors(findings.all),
    title: registry.title,
    against,
    diagnostics: findings.all.toSorted((a, b) => RANKS[a.severity] - RANKS[b.severity]),
    contracts: withBreaks(contracts, findings.all),
    removed,
    dependencies: dependenciesOf(registry, rows),
    generated,
    waiting: waitsOf(registry),
  }
}

function checkLayers({ layers }: Registry, findings: Findings): void {
  for (const { name, written, at } of layers.filter(({ isPresent }) => !isPresent))
    findings.rule('absent-layer', `The layer "${name}" is not checked out at ${written}, so its files are skipped.`, at)
}

function noteCommands({ contracts, generated }: Registry, findings: Findings): void {
  const tests = contracts.flatMap((contract) => contract.tests).filter(({ kind }) => kind === 'run')
  const counts = Object.entries({ test: tests.length, generator: generated.length })
    .filter(([, count]) => count > 0)
    .map(([noun, count]) => counted(count, noun))
  if (counts.length > 0) findings.rule('not-run', `${counts.join(' and ')} did not run.`, { hint: 'Pass --run.' })
}

function requireKnown(ids: readonly string[] = [], known: readonly string[]): void {
  const unknown = ids.find((id) => !known.includes(id) && !/^(?:type|agent):/.test(id))
  if (unknown === undefined) return
  throw new SlotwiseError('usage/unknown-contract', `The registry has no contract "${unknown}".`, {
    hint: suggestFrom(unknown, new Set(known), 'contracts'),
  })
}

function projectReport(row: ProjectContract, change: ContractChange | undefined): ContractReport {
  const { id, kind, file, version, producers, broken, unrunnable } = row
  const consumers = [...new Set([...row.consumers, ...broken])].map((name): ConsumerReport => {
    const state = broken.includes(name) ? { isBroken: true } : unrunnable.has(name) && { cannotRun: true }
    return { name, uses: [], copies: [], ...state }
  })
  return { id, origin: 'project', producers, consumers, specs: [{ file, state: 'ok', kind, version }], change }
}

/** A break that was committed is no change any more. The error is that of `slotwise check`. */
function reportBrokenPipelines({ id, file, broken }: ProjectContract, told: string[], findings: Findings): void {
  if (broken.length === 0 || broken.some((name) => told.includes(name))) return
  const message = `A hand-off of it does not fit, which breaks ${broken.join(', ')}.`
  const found = warningDiagnostic('contracts/broken-consumer', message, { file, hint: 'Run: slotwise check' })
  findings.about(id).add({ ...found, consumers: broken })
}

/** Marks the consumers that an error names, or that a change breaks, even where that is allowed. */
function withBreaks(contracts: ContractReport[], findings: readonly ContractDiagnostic[]): ContractReport[] {
  const errors = groupBy(
    findings.filter(({ severity }) => severity === 'error'),
    ({ contract }) => contract,
  )
  return contracts.map((contract) => {
    const named = errors.get(contract.id)?.flatMap(({ consumers = [] }) => consumers) ?? []
    const broken = new Set([...named, ...(contract.change?.affected ?? [])])
    const consumers = contract.consumers.map((each) => (broken.has(each.name) ? { ...each, isBroken: true } : each))
    return { ...contract, consumers }
  })
}
