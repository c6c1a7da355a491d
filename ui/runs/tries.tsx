import type { ReactNode } from 'react'
import type { StepReport } from '#api'
import { count, dollars, sentence, tokensOf } from '../format'
import { Few } from '../parts/few'
import { Section } from '../parts/page'
import { StatusIcon } from '../parts/status'

const OUTCOMES = {
  passed: { status: 'completed', text: 'passed' },
  failed: { status: 'failed', text: 'failed' },
  'below-gate': { status: 'warning', text: 'missed the gate' },
} as const

/** Who tried in an escalation, how it went, and what it cost. */
export function Tries({ step, tries = [] }: { step: string; tries: StepReport['tries'] }): ReactNode {
  if (tries.length === 0) return null
  return (
    <Section title="Who tried">
      <div className="card rows">
        <Few items={tries.toSorted((a, b) => a.task.localeCompare(b.task, 'en', { numeric: true }))} limit={20}>
          {({ task, agent, status, reason, usage = {} }, index) => (
            <div key={index} className="row nowrap top">
              <StatusIcon status={OUTCOMES[status].status} isSilent />
              <span className="grow stack snug">
                <span className="row between">
                  <span>
                    {task !== step && <code className="muted">{task} </code>}
                    <strong>{agent}</strong> {OUTCOMES[status].text}
                  </span>
                  <span className="muted small">
                    {[
                      tokensOf(usage) > 0 && count(tokensOf(usage), 'token'),
                      usage.costUsd !== undefined && dollars(usage.costUsd),
                    ]
                      .filter(Boolean)
                      .join(' · ')}
                  </span>
                </span>
                {reason && <span className="muted small">{sentence(reason)}</span>}
              </span>
            </div>
          )}
        </Few>
      </div>
    </Section>
  )
}
