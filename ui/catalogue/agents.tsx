import { ArrowRight, Play, SearchX, Workflow } from 'lucide-react'
import type { ReactNode } from 'react'
import { Link, useLocation } from 'wouter'
import type { AgentListing, AgentSearch, AgentView } from '#api'
import { path, withQuery } from '../api/client'
import { useGet } from '../api/queries'
import { count, number } from '../format'
import { links, useParams } from '../links'
import { Diagnostics } from '../parts/diagnostics'
import { KindIcon } from '../parts/kind'
import { Facts, Panel, Scroll, Section } from '../parts/page'
import { Empty, Loaded } from '../parts/states'
import { Chip } from '../parts/status'
import { TypeLinks } from '../parts/type'
import { BrokenAgents } from './broken'
import { SearchBox, TypeSelect } from './inputs'

const NAMED_TYPES = 3

export function AgentsTab(): ReactNode {
  const [, navigate] = useLocation()
  const params = useParams()
  const [q, takes, gives, selected] = ['q', 'takes', 'gives', 'agent'].map(params.get)
  const query = useGet<AgentSearch>(withQuery('/ui/agents', { q, takes, gives }), { isSmooth: true })
  return (
    <>
      <Scroll>
        <search className="row">
          <SearchBox label="Search the agents" placeholder="What needs doing?" />
          <TypeSelect
            label="Takes"
            blank="Takes anything"
            value={takes}
            onChange={(id) => navigate(params.href({ takes: id }))}
          />
          <TypeSelect
            label="Gives"
            blank="Gives anything"
            value={gives}
            onChange={(id) => navigate(params.href({ gives: id }))}
          />
        </search>
        <Loaded query={query}>
          {({ agents, broken, total, model, diagnostics }) => (
            <div className="stack tight">
              <BrokenAgents broken={broken} />
              <p className="muted small" role="status">
                {agents.length < total && `The first ${number(agents.length)} of `}
                {count(total, 'agent')}
                {q &&
                  (model
                    ? `, ranked by meaning with ${model}`
                    : ', ranked by words. To add meaning, run "slotwise agent index --embeddings local" and start again')}
              </p>
              {agents.length > 0 ? (
                <div className="card rows">
                  {agents.map((agent) => (
                    <AgentRow
                      key={agent.id}
                      agent={agent}
                      href={params.href({ agent: agent.id })}
                      isCurrent={agent.id === selected}
                    />
                  ))}
                </div>
              ) : (
                <Empty Icon={SearchX} title="No agent matches">
                  No single agent does this, but a chain of them might.{' '}
                  <Link href={links.plan({ from: takes, to: gives, q })}>Ask for a plan</Link>.
                </Empty>
              )}
              <Diagnostics diagnostics={diagnostics} />
            </div>
          )}
        </Loaded>
      </Scroll>
      {selected && <AgentPanel key={selected} id={selected} closeHref={params.href({ agent: undefined })} />}
    </>
  )
}

function AgentRow({ agent, href, isCurrent }: { agent: AgentListing; href: string; isCurrent?: boolean }): ReactNode {
  const { id, kind, description, inputs, outputs, match } = agent
  const names = (types: string[]): ReactNode => (
    <>
      {types.slice(0, NAMED_TYPES).map((type) => (
        <code key={type} className="type">
          {type}
        </code>
      ))}
      {types.length > NAMED_TYPES && <span className="muted small">+{types.length - NAMED_TYPES}</span>}
    </>
  )
  return (
    <Link href={href} className="row nowrap top listing" aria-current={isCurrent}>
      <span className="glyph">
        <KindIcon kind={kind} />
      </span>
      <span className="grow stack snug">
        <span className="row">
          <strong>{id}</strong>
          {kind !== 'agent' && <Chip>{kind}</Chip>}
        </span>
        <span className="muted clamp">{description}</span>
        {inputs.length + outputs.length > 0 && (
          <span className="row tight">
            {names(inputs)} <ArrowRight className="muted" role="img" aria-label="gives" /> {names(outputs)}
          </span>
        )}
        {match && <span className="muted small">{match.explanation}</span>}
      </span>
      {match && <Chip tone="accent">{Math.round(match.relevance * 100)}% match</Chip>}
    </Link>
  )
}

function AgentPanel({ id, closeHref }: { id: string; closeHref: string }): ReactNode {
  return (
    <Panel kind="Agent" title={id} closeHref={closeHref}>
      <Loaded query={useGet<AgentView>(path`/ui/agents/${id}`)}>{(agent) => <AgentDetails {...agent} />}</Loaded>
    </Panel>
  )
}

function AgentDetails(agent: AgentView): ReactNode {
  const { agent_name, kind, description, manifest_path, tags, domains, track_record, canRun, usedBy } = agent
  return (
    <>
      <p>{description}</p>
      {canRun && (
        <div className="row">
          <Link href={links.start(agent_name)} className="button primary">
            <Play /> Run
          </Link>
          {kind === 'pipeline' && (
            <Link href={links.pipeline(agent_name)} className="button">
              <Workflow /> Its graph
            </Link>
          )}
        </div>
      )}
      {Object.entries({ Takes: agent.inputs, Gives: agent.outputs }).map(
        ([title, types]) =>
          types.length > 0 && (
            <Section key={title} title={title}>
              <div className="card rows">
                {[...Map.groupBy(types, ({ slot }) => slot ?? '')].map(([slot, own]) => (
                  <div key={slot} className="row">
                    <strong>{slot}</strong>
                    <TypeLinks ids={own.map(({ type }) => type)} />
                  </div>
                ))}
              </div>
            </Section>
          ),
      )}
      <Facts
        facts={{
          Kind: kind,
          Source: <code>{manifest_path}</code>,
          Domains: domains.join(', '),
          Tags: tags.join(', '),
          Record:
            track_record.runs > 0
              ? `${number(track_record.successes)} of ${count(track_record.runs, 'run')} succeeded`
              : 'No runs yet',
          'Used in': usedBy.length > 0 && (
            <span className="row">
              {usedBy.map((pipeline) => (
                <Link key={pipeline} href={links.pipeline(pipeline)}>
                  {pipeline}
                </Link>
              ))}
            </span>
          ),
        }}
      />
    </>
  )
}
