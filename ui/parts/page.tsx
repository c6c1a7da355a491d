import { ChevronRight, X } from 'lucide-react'
import { Fragment, type ReactNode, useEffect, useRef } from 'react'
import { Link, useLocation } from 'wouter'

interface Place {
  href: string
  label: string
}

interface PageProps {
  title: string
  trail?: Place[]
  status?: ReactNode
  about?: ReactNode
  actions?: ReactNode
  tabs?: Place[]
  children: ReactNode
}

export function Page({ title, trail = [], status, about, actions, tabs, children }: PageProps): ReactNode {
  const [location] = useLocation()
  useEffect(() => {
    document.title = `${title} · Slotwise`
  }, [title])
  return (
    <>
      <div className="page-head">
        <div className="headline">
          <div className="grow">
            <div className="row">
              {trail.map(({ href, label }) => (
                <span key={href} className="crumb">
                  <Link href={href}>{label}</Link>
                  <ChevronRight />
                </span>
              ))}
              <h1>{title}</h1>
              {status}
            </div>
            {about && <div className="about muted">{about}</div>}
          </div>
          <div className="row">{actions}</div>
        </div>
        {tabs && (
          <nav className="tabs" aria-label={`Views of ${title}`}>
            {tabs.map(({ href, label }) => (
              <Link key={href} href={href} aria-current={href.split('?')[0] === location ? 'page' : undefined}>
                {label}
              </Link>
            ))}
          </nav>
        )}
      </div>
      <div className="page-body">{children}</div>
    </>
  )
}

/** Focusable, so that the keyboard can scroll it. */
export function Scroll({ isNarrow, children }: { isNarrow?: boolean; children: ReactNode }): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
    <div className="scroll" tabIndex={0}>
      <div className={`sheet ${isNarrow ? 'narrow' : ''}`}>{children}</div>
    </div>
  )
}

interface PanelProps {
  kind: string
  title: ReactNode
  /** The view without it. Set for a panel that shows a selection, which takes the focus and closes on Escape. */
  closeHref?: string
  children: ReactNode
}

export function Panel({ kind, title, closeHref, children }: PanelProps): ReactNode {
  const [, navigate] = useLocation()
  const panel = useRef<HTMLElement>(null)
  const isSelection = closeHref !== undefined
  useEffect(() => {
    const opener = document.activeElement
    // Not on a page that was just loaded, where nobody has chosen it.
    if (!isSelection || !navigator.userActivation.hasBeenActive) return
    panel.current?.focus({ preventScroll: true })
    return () => {
      if (document.activeElement !== document.body) return
      const next =
        opener instanceof HTMLElement && opener !== document.body && opener.isConnected
          ? opener
          : document.querySelector('main')
      next?.focus({ preventScroll: true })
    }
  }, [isSelection])
  return (
    <section
      className={isSelection ? 'panel chosen' : 'panel'}
      aria-label={kind}
      ref={panel}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
      tabIndex={0}
      onKeyDown={({ key }) => key === 'Escape' && closeHref && navigate(closeHref)}
    >
      <div className="panel-head">
        <div className="grow">
          <span className="caption">{kind}</span>
          <h2>{title}</h2>
        </div>
        {closeHref && (
          <Link href={closeHref} className="button quiet icon" aria-label="Close">
            <X />
          </Link>
        )}
      </div>
      {children}
    </section>
  )
}

export function Section({
  title,
  aside,
  children,
}: {
  title: string
  aside?: ReactNode
  children: ReactNode
}): ReactNode {
  return (
    <div className="section">
      <div className="row between">
        <h2>{title}</h2>
        {aside}
      </div>
      {children}
    </div>
  )
}

/** Those without a value are left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }): ReactNode {
  const known = Object.entries(facts).filter(([, value]) => value || value === 0)
  if (known.length === 0) return null
  return (
    <dl className="facts">
      {known.map(([name, value]) => (
        <Fragment key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </Fragment>
      ))}
    </dl>
  )
}

export function Stats({ stats }: { stats: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className="stats card">
      {Object.entries(stats).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  )
}
