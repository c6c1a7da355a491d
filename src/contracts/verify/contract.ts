import { type Diagnostic, hasErrors, type JsonObject, SlotwiseError, warningDiagnostic } from '../../base/index.js'
import { type BrokerSettings, checkPact, fetchPacts } from '../pact/index.js'
import { openTarget, pactsAt, type Target, type TargetOptions } from '../traffic/target.js'
import type { VerifyOptions } from './options.js'
import type { Verification } from './report.js'
import { verifyProvider } from './verify.js'

export interface VerifyContractOptions extends TargetOptions, Omit<VerifyOptions, 'url' | 'specs' | 'pacts'> {
  /** `true` takes the contract's own `url`. Without one, pacts are only held against the spec. */
  url?: string | true | undefined
  /** Pact files or folders of them, beside those that the registry names. */
  pactFiles?: readonly string[] | undefined
  broker?: BrokerSettings | undefined
  /** The provider's name at the broker. The contract's producer unless set. */
  provider?: string | undefined
  /** These two replace the broker's own. */
  selectors?: readonly JsonObject[] | undefined
  providerBranch?: string | undefined
}

export interface ContractVerification extends Omit<Verification, 'url'> {
  url?: string
  /** Those that were held against the spec. */
  pacts: { file: string; consumer: string; interactions: number }[]
}

/** All that `slotwise contracts verify` does, for a contract's id, a spec file or a Pact file. */
export async function verifyContract(
  name: string | undefined,
  options: VerifyContractOptions = {},
): Promise<ContractVerification> {
  const { pactFiles = [], broker, strict } = options
  const { selectors = broker?.selectors, providerBranch = broker?.providerBranch } = options
  const isOnlyPacts = name === undefined && (pactFiles.length > 0 || options.provider !== undefined)
  const target = isOnlyPacts ? undefined : await openTarget(name, options)
  const { specs = [], contract } = target ?? {}
  const url = urlOf(options, target)
  const diagnostics: Diagnostic[] = []
  const local = [...(target?.pacts() ?? []), ...pactFiles.flatMap(pactsAt)]

  const provider = options.provider ?? (contract?.origin === 'own' ? contract.producer : undefined)
  if (options.provider !== undefined && !broker)
    throw new SlotwiseError('usage/arguments', 'A provider is named, but PACT_BROKER_URL is not set.')
  const fetched =
    broker && provider !== undefined ? await fetchPacts({ ...broker, selectors, providerBranch }, provider) : undefined
  if (fetched?.length === 0)
    diagnostics.push(warningDiagnostic('pact/none', `The broker has no pact for the provider "${provider}".`))
  if (broker && !fetched && local.length === 0 && contract?.origin !== 'upstream') {
    const hint = 'Name it with --provider, or pass --no-broker.'
    diagnostics.push(
      warningDiagnostic('pact/none', "The broker was not asked, since the provider's name is not known.", { hint }),
    )
  }

  const pacts = [...local, ...(fetched ?? [])]
  const held = specs.some(({ kind }) => kind === 'openapi') ? pacts : []
  const wider = fetched?.length ? [...specs, ...((await target?.siblings()) ?? [])] : specs
  for (const pact of held) diagnostics.push(...(await checkPact(local.includes(pact) ? specs : wider, pact)))
  if (url === undefined && held.length === 0) {
    const lack =
      pacts.length > 0
        ? 'no OpenAPI document to hold the pacts against'
        : fetched
          ? `the broker has no pact for "${provider}"`
          : 'no pact to hold against the spec'
    throw new SlotwiseError('usage/arguments', `There is nothing to verify: no provider to try, and ${lack}.`, {
      hint: 'Give the address of a running provider with --url.',
    })
  }
  const warnedOnce = pacts.map((pact) => (held.includes(pact) ? { ...pact, warnings: [] } : pact))
  const live = url === undefined ? undefined : await verifyProvider({ ...options, url, specs, pacts: warnedOnce })
  diagnostics.push(...(live?.diagnostics ?? []))
  return {
    ok: strict ? diagnostics.every(({ severity }) => severity === 'info') : !hasErrors(diagnostics),
    url: live?.url,
    diagnostics,
    checks: live?.checks ?? [],
    counts: live?.counts ?? { passed: 0, failed: 0, inconclusive: 0, skipped: 0 },
    pacts: held.map(({ file, consumer, interactions }) => ({ file, consumer, interactions: interactions.length })),
  }
}

function urlOf({ url }: VerifyContractOptions, target: Target | undefined): string | undefined {
  if (url !== true) return url
  if (target?.contract?.url !== undefined) return target.contract.url
  throw new SlotwiseError('usage/url', 'The registry gives no "url" for this contract.', {
    hint: 'Give one with --url.',
  })
}
