import { errorDiagnostic, preview } from '../../base/index.js'
import { compareSpecs, type Slice, sliceOf, unknownInSlice, withinSlice } from '../changes/index.js'
import { unknownFieldsIn } from '../changes/used-fields.js'
import type { Consumer, FileRef, RegisteredContract } from '../registry/index.js'
import type { Spec } from '../specs/index.js'
import type { Findings } from './findings.js'
import { isMissing } from './references.js'
import type { Specs } from './specs.js'

/** What a consumer says that it uses, held against the contract. Undefined where it may use anything. */
export async function checkConsumerSlice(
  { name, uses, slice, at }: Consumer,
  { specs: refs }: RegisteredContract,
  sources: readonly Spec[],
  specs: Specs,
  findings: Findings,
): Promise<Slice | undefined> {
  // With a spec unread, a name may well be in that one.
  const unknown = sources.length === refs.length ? sources.map((source) => unknownInSlice(source, uses)) : []
  for (const use of sources.length === refs.length ? uses : []) {
    const holders = sources.filter((source) => unknownInSlice(source, [use]).length === 0)
    const [lacking = [], ...others] = holders.map((source) => unknownFieldsIn(source, [use]))
    for (const field of lacking.filter((each) => others.every((list) => list.includes(each)))) {
      const message = `${name} uses the field ${field}, which the contract does not have.`
      findings.add({ ...errorDiagnostic('contracts/unknown-use', message, at), consumers: [name] })
    }
  }
  for (const used of unknown[0]?.filter((each) => unknown.every((list) => list.includes(each))) ?? []) {
    const message = `${name} uses ${preview(used)}, which the contract does not have.`
    findings.add({ ...errorDiagnostic('contracts/unknown-use', message, at), consumers: [name] })
  }
  if (!slice) return uses.length > 0 ? uses : undefined

  if (isMissing(slice)) findings.rule('missing-copy', `${name}'s slice, ${slice.file}, is missing.`, slice.at)
  const cut = await specs.load(slice, findings)
  if (!cut) return undefined
  const names = sliceOf(cut)
  const [source] = sources.toSorted((a, b) => unknownInSlice(a, names).length - unknownInSlice(b, names).length)
  if (source) reportMisfits(cut, source, slice, 'slice-drift', [name], findings)
  return [...uses, ...names]
}

/** Holds the slice that we keep of a vendor's API against the vendor's whole spec. */
export async function checkUpstream(
  { source, specs: [ref], consumers }: RegisteredContract,
  [cut]: readonly Spec[],
  specs: Specs,
  findings: Findings,
): Promise<void> {
  if (!source || !ref) return
  if (source instanceof URL && !specs.allowRemote) {
    findings.rule('not-run', `It was not compared with its source at ${source.host}.`, {
      ...ref.at,
      hint: 'Pass --allow-remote.',
    })
    return
  }
  if (!(source instanceof URL) && isMissing(source))
    findings.rule('missing-spec', `Its source, ${source.file}, is missing.`, source.at)
  const whole = await specs.load(source, findings, { kind: cut?.kind })
  const names = consumers.map(({ name }) => name)
  if (cut && whole) reportMisfits(cut, whole, ref, 'upstream-drift', names, findings)
}

/** A slice may leave out any part. It has drifted where one who goes by it would be broken by the real thing. */
function reportMisfits(
  cut: Spec,
  whole: Spec,
  { at, file }: FileRef,
  code: string,
  consumers: string[],
  findings: Findings,
): void {
  const breaks = withinSlice(compareSpecs(cut, whole).diagnostics, sliceOf(cut)).filter(
    ({ severity }) => severity === 'error',
  )
  for (const { message, counterexample } of breaks) {
    const text = `${whole.file} no longer fits ${file}: ${message}`
    findings.add({ ...errorDiagnostic(`contracts/${code}`, text, { ...at, counterexample }), consumers })
  }
}
