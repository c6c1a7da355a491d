import { SearchX } from 'lucide-react'
import type { ReactNode } from 'react'
import { Link } from 'wouter'
import type { TypeView } from '#api'
import { extensionOf } from '../../src/define/config/mime'
import { path } from '../api/client'
import { useGet } from '../api/queries'
import { links, useParams } from '../links'
import { Few } from '../parts/few'
import { KindIcon } from '../parts/kind'
import { Facts, Panel, Scroll, Section } from '../parts/page'
import { Empty, Loaded } from '../parts/states'
import { Chip } from '../parts/status'
import { TypeCard } from '../parts/type'
import { SearchBox, useTypes } from './inputs'

export function TypesTab(): ReactNode {
  const params = useParams()
  const selected = params.get('type')
  const words = params.get('q')?.toLowerCase().trim() ?? ''
  return (
    <>
      <Scroll>
        <search className="row">
          <SearchBox label="Filter the types" placeholder="Filter by id or description" />
        </search>
        <Loaded query={useTypes()}>
          {(all) => {
            const types = all.filter(({ id, name = '', description = '' }) =>
              `${id} ${name} ${description}`.toLowerCase().includes(words),
            )
            if (types.length === 0) return <Empty Icon={SearchX} title="No type matches" />
            return [...Map.groupBy(types, ({ isBuiltIn }) => (isBuiltIn ? 'Built in' : 'This project'))].map(
              ([title, group]) => (
                <Section key={title} title={title}>
                  <div className="card rows">
                    <Few items={group} limit={100}>
                      {({ id, description, mimeType }) => (
                        <Link
                          key={id}
                          href={params.href({ type: id })}
                          className="type-row"
                          aria-current={id === selected}
                        >
                          <code className="clip">{id}</code>
                          <span className="muted clip">{description}</span>
                          <Chip>{extensionOf(mimeType).toUpperCase()}</Chip>
                        </Link>
                      )}
                    </Few>
                  </div>
                </Section>
              ),
            )
          }}
        </Loaded>
      </Scroll>
      {selected && <TypePanel key={selected} id={selected} closeHref={params.href({ type: undefined })} />}
    </>
  )
}

function TypePanel({ id, closeHref }: { id: string; closeHref: string }): ReactNode {
  return (
    <Panel kind="Type" title={id} closeHref={closeHref}>
      <Loaded query={useGet<TypeView>(path`/ui/types/${id}`)}>
        {(type) => (
          <>
            {type.description && <p>{type.description}</p>}
            {type.schema !== undefined && <TypeCard shape={type} />}
            <Facts
              facts={{ Format: <code>{type.mimeType}</code>, 'Written in': type.file && <code>{type.file}</code> }}
            />
            {Object.entries({ Producers: type.producers, Consumers: type.consumers }).map(([title, agents]) => (
              <Section key={title} title={title}>
                {agents.length === 0 ? (
                  <p className="muted">No agent names this type.</p>
                ) : (
                  <div className="card rows">
                    <Few items={agents} limit={20}>
                      {(agent) => (
                        <Link key={agent.id} href={links.agent(agent.id)} className="row nowrap">
                          <KindIcon kind={agent.kind} /> {agent.id}
                        </Link>
                      )}
                    </Few>
                  </div>
                )}
              </Section>
            ))}
            <div className="row">
              <Link href={links.plan({ from: id })} className="button">
                Plan from it
              </Link>
              <Link href={links.plan({ to: id })} className="button">
                Plan towards it
              </Link>
            </div>
          </>
        )}
      </Loaded>
    </Panel>
  )
}
