import { type ReactNode, useEffect, useRef } from 'react'
import { Route, Switch, useLocation } from 'wouter'
import { statusOf } from '../api/client'
import { useProject } from '../api/queries'
import { useRevisions } from '../api/revisions'
import { BoardPage } from '../board/page'
import { CataloguePage } from '../catalogue/page'
import { ContractsPage } from '../contracts/page'
import { EvalList } from '../evals/list-page'
import { EvalRunPage } from '../evals/run-page'
import { NotFound } from '../parts/not-found'
import { PipelineList } from '../pipelines/list'
import { PipelinePage } from '../pipelines/page'
import { ItemPage } from '../review/item-page'
import { QueuePage } from '../review/queue-page'
import { RunList } from '../runs/list'
import { RunPage } from '../runs/page'
import { StartPage } from '../start/page'
import { Boundary } from './boundary'
import { Sidebar } from './sidebar'
import { SignIn } from './sign-in'

export function App(): ReactNode {
  return statusOf(useProject().error) === 401 ? <SignIn /> : <Shell />
}

function Shell(): ReactNode {
  const isConnected = useRevisions()
  const [location] = useLocation()
  const main = useRef<HTMLElement>(null)
  const shown = useRef(location)
  useEffect(() => {
    // As after a page load, the keyboard starts at the new view.
    if (shown.current !== location && !main.current?.contains(document.activeElement)) main.current?.focus()
    shown.current = location
  }, [location])

  return (
    <div className="shell">
      <a className="skip" href="#main">
        Skip to the view
      </a>
      <Sidebar isConnected={isConnected} />
      <main id="main" ref={main} tabIndex={-1}>
        <Boundary location={location}>
          <Switch>
            <Route path="/" component={PipelineList} />
            <Route path="/pipelines" component={PipelineList} />
            <Route path="/pipelines/:id">{({ id }) => <PipelinePage key={id} id={id} />}</Route>
            <Route path="/start/:id">{({ id }) => <StartPage key={id} id={id} />}</Route>
            <Route path="/runs" component={RunList} />
            <Route path="/runs/:id/:tab?">{({ id, tab }) => <RunPage key={id} runId={id} tab={tab} />}</Route>
            <Route path="/review" component={QueuePage} />
            <Route path="/review/:id">{({ id }) => <ItemPage runId={id} />}</Route>
            <Route path="/evals" component={EvalList} />
            <Route path="/evals/:id">{({ id }) => <EvalRunPage key={id} id={id} />}</Route>
            <Route path="/catalogue/:tab?">{({ tab }) => <CataloguePage tab={tab} />}</Route>
            <Route path="/contracts" component={ContractsPage} />
            <Route path="/board" component={BoardPage} />
            <Route component={NotFound} />
          </Switch>
        </Boundary>
      </main>
    </div>
  )
}
