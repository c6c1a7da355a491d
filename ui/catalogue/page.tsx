import type { ReactNode } from 'react'
import { NotFound } from '../parts/not-found'
import { Page } from '../parts/page'
import { AgentsTab } from './agents'
import { PlanTab } from './plan'
import { TypesTab } from './types'

const TABS = [
  { href: '/catalogue', label: 'Agents' },
  { href: '/catalogue/types', label: 'Types' },
  { href: '/catalogue/plan', label: 'Plan' },
]

export function CataloguePage({ tab }: { tab: string | undefined }): ReactNode {
  if (tab !== undefined && tab !== 'types' && tab !== 'plan') return <NotFound />
  return (
    <Page title="Catalogue" about="Find an agent by what it does, or by what it takes and gives." tabs={TABS}>
      {tab === 'types' ? <TypesTab /> : tab === 'plan' ? <PlanTab /> : <AgentsTab />}
    </Page>
  )
}
