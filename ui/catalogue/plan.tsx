import { ArrowRight, Route } from 'lucide-react'
import type { ReactNode } from 'react'
import { Link, useLocation } from 'wouter'
import type { PlanView } from '#api'
import { withQuery } from '../api/client'
import { useGet } from '../api/queries'
import { links, useParams } from '../links'
import { Code } from '../parts/code'
import { Diagnostics } from '../parts/diagnostics'
import { Scroll } from '../parts/page'
import { Empty, Loaded } from '../parts/states'
import { TypeLink, TypeLinks } from '../parts/type'
import { MarkCounts } from '../pipelines/marks'
import { BrokenAgents } from './broken'
import { SearchBox, TypeSelect } from './inputs'

export function PlanTab(): ReactNode {
  const [, navigate] = useLocation()
  const params = useParams()
  const [from, to, goal] = [params.all('from'), params.get('to'), params.get('q')]
  const isAsked = from.length > 0 && to !== undefined
  const query = useGet<PlanView>(withQuery('/ui/plan', { from, to, goal }), { enabled: isAsked })
  return (
    <Scroll>
      <search className="row">
        {[...Array(from.length + 1).keys()].map((index) => (
          <TypeSelect
            key={index}
            label={index === 0 ? 'From' : `And from (${index + 1})`}
            blank={index === 0 ? 'From a type…' : 'and…'}
            value={from[index]}
            onChange={(id) => navigate(params.href({ from: from.toSpliced(index, 1, id) }))}
          />
        ))}
        <ArrowRight className="muted" />
        <TypeSelect label="To" blank="To a type…" value={to} onChange={(id) => navigate(params.href({ to: id }))} />
        <SearchBox label="Goal" placeholder="What should happen on the way? (optional)" />
      </search>
      {isAsked ? (
        <Loaded query={query}>
          {({ plans, broken, diagnostics }) => (
            <>
              {plans.length === 0 && <Empty Icon={Route} title="No chain of agents leads there" />}
              <Diagnostics diagnostics={diagnostics} />
              <BrokenAgents broken={broken} />
              {plans.map((plan, index) => (
                <Plan key={plan.yaml} plan={plan} from={from} to={to} rank={index} />
              ))}
            </>
          )}
        </Loaded>
      ) : (
        <Empty Icon={Route} title="Say what you have and what you need">
          Slotwise looks for chains of agents between the two types, and checks each before it offers it.
        </Empty>
      )}
    </Scroll>
  )
}

function Plan({
  plan,
  from,
  to,
  rank,
}: {
  plan: PlanView['plans'][number]
  from: string[]
  to: string
  rank: number
}): ReactNode {
  const title = rank === 0 ? 'Best plan' : `Alternative ${rank}`
  return (
    <section className="card padded stack" aria-label={title}>
      <div className="row between">
        <h2>{title}</h2>
        <MarkCounts marks={plan.marks} />
      </div>
      <div className="row">
        <TypeLinks ids={from} />
        <ArrowRight className="muted" />
        {[...new Set(plan.agents)].map((agent) => (
          <Link key={agent} href={links.agent(agent)} className="button">
            {agent}
          </Link>
        ))}
        {plan.agents.length > 0 && <ArrowRight className="muted" />}
        <TypeLink id={to} />
      </div>
      <Diagnostics diagnostics={plan.diagnostics} />
      <details open={rank === 0}>
        <summary className="muted">
          Save it among your pipelines as <code>{plan.id}.yaml</code>
        </summary>
        <Code text={plan.yaml} label={`${title} as YAML`} />
      </details>
    </section>
  )
}
