import type { ReactNode } from 'react'
import type { BrokenAgent } from '#api'
import { place } from '../format'
import { Diagnostics } from '../parts/diagnostics'

/** No search or plan can find them, so each view that looks for agents names them. */
export function BrokenAgents({ broken }: { broken: BrokenAgent[] }): ReactNode {
  return (
    <Diagnostics
      diagnostics={broken.map(({ id, diagnostics: [cause] }) => ({
        severity: 'warning',
        code: 'project/load-failed',
        message: `${id} is left out, since it does not load.`,
        hint: cause?.message.replace('This file does not load. ', ''),
        file: place(cause),
      }))}
    />
  )
}
