import { Activity, ClipboardCheck, FlaskConical, Handshake, Library, SquareKanban, Workflow } from 'lucide-react'
import type { ReactNode } from 'react'
import { Link, useLocation } from 'wouter'
import { useProject } from '../api/queries'
import { number } from '../format'
import { links } from '../links'
import { StatusIcon } from '../parts/status'
import { useWaiting } from '../review/queries'
import { ThemeSwitch } from './theme'

const SECTIONS = [
  { href: '/', label: 'Pipelines', Icon: Workflow, covers: /^\/(pipelines|start|$)/ },
  { href: '/runs', label: 'Runs', Icon: Activity, covers: /^\/runs/ },
  { href: '/review', label: 'Review', Icon: ClipboardCheck, covers: /^\/review/ },
  { href: '/evals', label: 'Evals', Icon: FlaskConical, covers: /^\/evals/ },
  { href: '/catalogue', label: 'Catalogue', Icon: Library, covers: /^\/catalogue/ },
  { href: '/contracts', label: 'Contracts', Icon: Handshake, covers: /^\/contracts/ },
  { href: '/board', label: 'Board', Icon: SquareKanban, covers: /^\/board/ },
]
const LISTED_PIPELINES = 12

/** On a phone the views scroll sideways. `scrollIntoView` would also move where the Tab key starts. */
function centre(link: HTMLAnchorElement | null): void {
  const views = link?.parentElement
  if (link && views) views.scrollLeft = link.offsetLeft - (views.clientWidth - link.offsetWidth) / 2
}

export function Sidebar({ isConnected }: { isConnected: boolean }): ReactNode {
  const [location] = useLocation()
  const { data: project } = useProject()
  const waiting = useWaiting()
  const pipelines = project?.pipelines.toSorted((a, b) => Number(a.ok) - Number(b.ok)).slice(0, LISTED_PIPELINES) ?? []
  return (
    <header className="sidebar">
      <div className="brand">
        <span className="logo" />
        <div>
          <strong>Slotwise</strong>
          <span className="muted clip">{project?.name ?? '\u00a0'}</span>
        </div>
      </div>
      <nav aria-label="Views">
        {SECTIONS.map(({ href, label, Icon, covers }) => (
          <Link key={href} href={href} {...(covers.test(location) && { 'aria-current': 'page', ref: centre })}>
            <Icon />
            {label}
            {href === '/review' && !!waiting && (
              <span className="waiting">
                {number(waiting)}
                <span className="unseen"> waiting</span>
              </span>
            )}
          </Link>
        ))}
      </nav>
      {pipelines.length > 0 && (
        <nav aria-label="Pipelines" className="shortcuts">
          <span className="caption">Pipelines</span>
          {pipelines
            .toSorted((a, b) => a.id.localeCompare(b.id))
            .map(({ id, ok }) => (
              <Link
                key={id}
                href={links.pipeline(id)}
                aria-current={location === links.pipeline(id) ? 'page' : undefined}
              >
                <StatusIcon status={ok ? 'fits' : 'broken'} />
                <span className="clip">{id}</span>
              </Link>
            ))}
        </nav>
      )}
      <div className="foot">
        <span role="status" className={`connection ${isConnected ? 'good' : 'bad'}`}>
          {isConnected ? 'Live' : 'Offline'}
        </span>
        <ThemeSwitch />
      </div>
    </header>
  )
}
