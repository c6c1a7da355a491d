import type { ConsumerReport, ContractReport, RegistryReport } from '#api'
import type { Status } from '../parts/status'

/** The worst first. */
export const STANDINGS = [
  'breaking',
  'removed',
  'faulty',
  'drifted',
  'changed',
  'unchecked',
  'sound',
] as const satisfies Status[]
export type Standing = (typeof STANDINGS)[number]

export const GROUPS = ['Registry', 'Types', 'Agents'] as const
export type Group = (typeof GROUPS)[number]

export const contractsIn = ({ contracts, removed }: RegistryReport): ContractReport[] => [...contracts, ...removed]

export const groupOf = ({ origin, id }: ContractReport): Group =>
  origin !== 'project' ? 'Registry' : id.startsWith('type:') ? 'Types' : 'Agents'

export const nameOf = ({ origin, id }: ContractReport): string =>
  origin === 'project' ? id.slice(id.indexOf(':') + 1) : id

const isRead = (specs: ContractReport['specs']): boolean =>
  specs.length > 0 && specs.every(({ state }) => state === 'ok')

export function standingOfConsumer({ change, specs }: ContractReport, consumer: ConsumerReport): Standing {
  const { name, copies, isBroken, cannotRun } = consumer
  if (change?.affected.includes(name)) return 'breaking'
  if (copies.some(({ state }) => state !== 'in-sync' && state !== 'unknown')) return 'drifted'
  if (isBroken) return 'breaking'
  const isChecked = isRead(specs) && !cannotRun && change?.state !== 'not-compared'
  return isChecked && copies.every(({ state }) => state === 'in-sync') ? 'sound' : 'unchecked'
}

export function standingOf(contract: ContractReport, { diagnostics, removed }: RegistryReport): Standing {
  const { id, change, consumers, specs } = contract
  const reached = consumers.map((consumer) => standingOfConsumer(contract, consumer))
  if (removed.includes(contract)) return 'removed'
  if (change?.state === 'breaking' || reached.includes('breaking')) return 'breaking'
  if (reached.includes('drifted')) return 'drifted'
  if (diagnostics.some((found) => found.contract === id && found.severity === 'error')) return 'faulty'
  if (!isRead(specs) || change?.state === 'not-compared') return 'unchecked'
  return change?.state === 'compatible' || change?.state === 'new' ? 'changed' : 'sound'
}
