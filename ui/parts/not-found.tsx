import { MapPinOff } from 'lucide-react'
import type { ReactNode } from 'react'
import { Link } from 'wouter'
import { Page } from './page'
import { Empty } from './states'

export function NotFound(): ReactNode {
  return (
    <Page title="Not found">
      <Empty Icon={MapPinOff} title="There is no view at this address">
        <Link href="/">See the pipelines</Link>
      </Empty>
    </Page>
  )
}
