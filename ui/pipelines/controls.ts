import {
  ChevronsUp,
  GitBranch,
  Layers,
  LifeBuoy,
  type LucideIcon,
  Repeat,
  RotateCw,
  ShieldCheck,
  Timer,
  UserCheck,
  UserX,
  Zap,
} from 'lucide-react'
import type { StepView } from '#api'
import { count } from '../format'

interface Control {
  name: string
  text: string
  Icon: LucideIcon
}

/** A step's settings, in words. */
export function controlsOf(step: StepView): Control[] {
  const { each, concurrency, onError, when, until, max, retry, timeout, gate, approve, cache, escalate, onReject } =
    step
  const { onFail = 'fail', risk, level = 0.9, audit, fields, ...scores } = gate ?? {}
  const percent = (share: number): string => `${Number((share * 100).toFixed(2))}%`
  const floors = Object.entries(scores).map(([name, floor]) => `${name} ≥ ${floor}`)
  const judged = fields ? ` in ${fields.join(', ')}` : ''
  if (risk !== undefined) floors.push(`at most ${percent(risk)} wrong${judged}, with ${percent(level)} certainty`)
  const audited = audit ? `; a person audits ${percent(audit)} of what passes` : ''
  const mapping = [
    'once for each item',
    concurrency && `${concurrency} at a time`,
    onError === 'collect' && 'collecting failures',
  ]
  const all: [string, LucideIcon, string | 0 | false | undefined][] = [
    ['Each', Layers, each && mapping.filter(Boolean).join(', ')],
    ['When', GitBranch, when?.text],
    ['Until', Repeat, until && `${until.text}${max ? `, in at most ${count(max, 'round')}` : ''}`],
    ['Retry', RotateCw, retry && count(retry, 'more try', 'more tries')],
    ['Timeout', Timer, timeout],
    ['Gate', ShieldCheck, gate && `${floors.join(', ')}, or else ${onFail}${audited}`],
    ['Escalation', ChevronsUp, escalate && `goes on to ${escalate.join(', then ')}`],
    ['Failure', LifeBuoy, !each && onError === 'collect' && `becomes ${step.id}.failure`],
    ['Rejection', UserX, onReject === 'skip' && 'skips it, and the run goes on'],
    ['Approval', UserCheck, approve && 'waits for a person'],
    ['Cache', Zap, cache && (cache === true ? 'reuses its results' : `reuses its results for ${cache.ttl}`)],
  ]
  return all.flatMap(([name, Icon, text]) => (text ? [{ name, Icon, text }] : []))
}
