import { type ReactNode, useMemo } from 'react'
import { Link } from 'wouter'
import type { ContractReport } from '#api'
import { Canvas, type Drawing, labelWidth } from '../graph/canvas'
import { StatusIcon, toneOf } from '../parts/status'
import { groupOf, nameOf, type Standing, standingOfConsumer } from './standing'

interface Props {
  contracts: ContractReport[]
  standings: Map<ContractReport, Standing>
  selected: ContractReport | undefined
  hrefOf(id: string): string
}

type Thing = { party: string } | { contract: ContractReport; reach?: Standing }

const boxOf = ({ id }: ContractReport): string => `contract ${id}`

/** From each producer, through its contract, to the consumers. */
export function ContractGraph({ contracts, standings, selected, hrefOf }: Props): ReactNode {
  const { drawing, things } = useMemo(() => drawingOf(contracts), [contracts])
  return (
    <Canvas label="Who depends on whom" drawing={drawing} selected={selected && boxOf(selected)}>
      {(id) => {
        const thing = things.get(id)
        if (!thing) return null
        if ('party' in thing) {
          return (
            <span className="terminal">
              <span className="clip">{thing.party}</span>
            </span>
          )
        }
        const { contract, reach } = thing
        if (reach) {
          return (
            <span className={`pill ${toneOf(reach)}`}>
              <StatusIcon status={reach} isSilent /> {reach === 'breaking' ? 'breaks' : reach}
            </span>
          )
        }
        const standing = standings.get(contract) ?? 'sound'
        const { kind, version } = contract.specs[0] ?? {}
        return (
          <Link
            href={hrefOf(contract.id)}
            className={`node ${standing === 'sound' ? '' : toneOf(standing)}`}
            aria-current={contract === selected}
          >
            <span className={`glyph ${toneOf(standing)}`}>
              <StatusIcon status={standing} />
            </span>
            <span className="grow">
              <strong className="clip">{nameOf(contract)}</strong>
              <span className="muted small clip">
                {[
                  contract.origin === 'upstream' && 'upstream',
                  kind ?? (standing === 'removed' ? standing : 'no spec'),
                  version,
                ]
                  .filter(Boolean)
                  .join(' · ')}
              </span>
            </span>
          </Link>
        )
      }}
    </Canvas>
  )
}

function drawingOf(contracts: readonly ContractReport[]): { drawing: Drawing; things: Map<string, Thing> } {
  const things = new Map<string, Thing>()
  const drawing: Drawing = { boxes: [], arrows: [] }
  const partyOf = (party: string): string => {
    const id = `party ${party}`
    if (!things.has(id)) drawing.boxes.push({ id, width: labelWidth(party) + 10, height: 30 })
    things.set(id, { party })
    return id
  }
  for (const contract of contracts) {
    const box = boxOf(contract)
    things.set(box, { contract })
    drawing.boxes.push({ id: box, width: 204, height: 54 })
    // An agent is its own producer.
    for (const producer of groupOf(contract) === 'Agents' ? [] : new Set(contract.producers))
      drawing.arrows.push({ id: `${producer} > ${box}`, source: partyOf(producer), target: box, tone: 'plain' })
    for (const consumer of contract.consumers) {
      const id = `${box} > ${consumer.name}`
      if (things.has(id)) continue
      const reach = standingOfConsumer(contract, consumer)
      const look =
        reach === 'sound' || reach === 'unchecked'
          ? undefined
          : { tone: toneOf(reach), isDashed: true, label: { width: labelWidth('drifted'), height: 24 } }
      things.set(id, { contract, reach })
      drawing.arrows.push({ id, source: box, target: partyOf(consumer.name), tone: 'plain', ...look })
    }
  }
  return { drawing, things }
}
