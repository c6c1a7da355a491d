// What a reply to a valid request says about an operation.
import { toPointer } from '../../base/index.js'
import { type Operation, responseFor } from '../specs/index.js'
import { checkReply } from '../traffic/check.js'
import { type Fault, type HttpReply, targetOf } from '../traffic/message.js'
import { basesOf } from '../traffic/router.js'
import type { Finding } from './report.js'
import type { Probe } from './requests.js'

const MAX_FAULTS = 10
const CREDENTIALS_HINT = 'Set SLOTWISE_PROVIDER_TOKEN, or pass --header.'

type Verdict = Pick<Finding, 'outcome' | 'message' | 'hint'>

export async function judge(
  operation: Operation,
  probe: Probe,
  reply: HttpReply,
  basePath: string,
): Promise<Finding[]> {
  const { method } = probe.request
  const counterexample = { request: `${method} ${targetOf(probe.request)}`, status: reply.status }
  const verdict = verdictOn(operation, probe, reply, basePath)
  const all = await checkReply(operation, reply)
  // These two come from a gateway as often as from the provider, so a contract need not list them.
  const isExcused = verdict?.outcome === 'inconclusive' && [401, 403, 429].includes(reply.status)
  const faults = all.filter(({ kind }) => !(kind === 'status' && isExcused))
  const findings = limited(faults).map(
    (fault): Finding => ({
      ...findingOf(fault),
      ...fault.node?.location(),
      counterexample,
      ...(fault.kind === 'status' && { hint: verdict?.hint }),
    }),
  )
  if (!verdict || faults.some(({ kind }) => kind === 'status')) return findings
  const code = verdict.outcome === 'failed' ? 'verify/status' : 'verify/inconclusive'
  return [{ ...verdict, code, ...operation.node.location(), counterexample }, ...findings]
}

export function findingOf({ kind, message, place: [part, ...rest] }: Fault): Finding {
  if (kind === 'unchecked') return { outcome: 'inconclusive', code: 'verify/not-checked', message }
  const code = `verify/${kind === 'media-type' ? kind : part}`
  return { outcome: 'failed', code, message, ...(part === 'body' && { path: toPointer(rest) }) }
}

/** The items of a list mostly share their faults, so each is told once. */
export function limited(faults: readonly Fault[]): Fault[] {
  const distinct = new Map<string, Fault>()
  for (const fault of faults) {
    const key = `${fault.keyword ?? fault.message.replace(/^The body at \S+|, but .*/g, '')} ${fault.place.join('/').replace(/\/\d+(?=\/|$)/g, '/*')}`
    if (!distinct.has(key)) distinct.set(key, fault)
  }
  const told = [...distinct.values()]
    .sort((a, b) => Number(a.kind === 'unchecked') - Number(b.kind === 'unchecked'))
    .slice(0, MAX_FAULTS)
  const [last, more] = [told.at(-1), faults.length - told.length]
  return last && more > 0 ? told.with(-1, { ...last, message: `${last.message} And ${more} more.` }) : told
}

export function redirectHint({ status, headers }: HttpReply): string | undefined {
  const location = headers.get('location')?.replace(/[?#].*/s, '')
  return status >= 300 && status < 400 && location ? `The redirect to ${location} was not followed.` : undefined
}

/** Undefined where the status is one of success. */
function verdictOn(operation: Operation, { guessed }: Probe, reply: HttpReply, basePath: string): Verdict | undefined {
  const { status } = reply
  const declared = responseFor(operation, status)?.status
  const isListed = declared === String(status)
  const unsure = (message: string, hint?: string): Verdict => ({ outcome: 'inconclusive', message, hint })
  const failed = (message: string, hint?: string): Verdict => ({ outcome: 'failed', message, hint })
  if (status < 300) return undefined
  if (status < 400) {
    if (declared === undefined || declared === 'default')
      return failed(`The reply is a redirect, ${status}.`, redirectHint(reply))
    const hasSuccess = operation.responses.some((response) => response.status.startsWith('2'))
    return hasSuccess ? unsure(`Only a redirect, ${status}, was seen.`, redirectHint(reply)) : undefined
  }
  if (isListed && operation.responses.every((response) => /^[45]/.test(response.status))) return undefined
  if (status === 401 || status === 403)
    return unsure(`The provider refused the credentials with ${status}.`, CREDENTIALS_HINT)
  if (status === 429 || (status === 503 && isListed)) return unsure(`The provider is busy or not ready: ${status}.`)
  if (status >= 500) return failed(`A valid request got the status ${status}.`)
  if (guessed.length > 0 && ![405, 406, 415].includes(status)) {
    const names = guessed.filter((name) => name !== 'the body')
    const hint =
      names.length > 0
        ? `Give real values: ${names.map((name) => `--param ${name}=…`).join(' ')}`
        : 'Give the body an example that works.'
    return unsure(`Only the status ${status} was seen, with a guess for ${guessed.join(', ')}.`, hint)
  }
  const bases = basesOf(operation)
  const base = bases.some((one) => basePath.endsWith(one)) ? undefined : bases[0]
  const hint =
    status === 404 && base ? `The contract's server has the path ${base}. Should the URL end with it?` : undefined
  const dependsOnData = isListed && ![400, 405, 406, 415, 422].includes(status)
  return dependsOnData
    ? unsure(`Only the status ${status} was seen.`, hint)
    : failed(`A valid request got the status ${status}.`, hint)
}
