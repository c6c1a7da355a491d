import { useQuery } from '@tanstack/react-query'
import { GitCompareArrows, Handshake } from 'lucide-react'
import { type ReactNode, useMemo, useState } from 'react'
import { Link, useLocation } from 'wouter'
import type { ContractsView, RegistryReport } from '#api'
import { post } from '../api/client'
import { useParams } from '../links'
import { Diagnostics } from '../parts/diagnostics'
import { Page, Scroll } from '../parts/page'
import { Empty, Loaded } from '../parts/states'
import { useKept } from '../parts/use-kept'
import { ContractGraph } from './graph'
import { ContractPanel, RegistryPanel } from './panels'
import { contractsIn, GROUPS, groupOf, STANDINGS, standingOf } from './standing'

export function ContractsPage(): ReactNode {
  const [, navigate] = useLocation()
  const params = useParams()
  const [typed, setTyped] = useState<string>()
  // Comparing loads that revision's code, so a link may ask for it, but only the reader's own press does it.
  const [agreed = [], setAgreed] = useKept<string[]>('revisions')
  const asked = params.get('against')
  const against = asked !== undefined && agreed.includes(asked) ? asked : undefined
  const query = useQuery({
    queryKey: ['contracts', against],
    queryFn: () => post<ContractsView>('/ui/contracts', { against }),
  })
  const compared = query.data?.report?.against
  const compare = (revision: string | undefined): void => {
    if (revision) setAgreed([...new Set([...agreed, revision])])
    setTyped(undefined)
    navigate(params.href({ against: revision }))
    if (revision === against) query.refetch()
  }
  const shown = against ?? compared ?? ''
  const pending = typed?.trim() ?? (asked === against ? shown : asked)
  return (
    <Page
      title="Contracts"
      about={
        <>
          {`Who depends on whom, and whose copy has drifted${compared ? `, with what has changed since ${compared}` : ''}.`}
          {typed === undefined && pending !== shown && (
            <p className="row toned warn">
              This link asks for {pending}. Comparing loads the code of that revision.
              <button type="button" className="button small" onClick={() => compare(pending)}>
                Compare with {pending}
              </button>
            </p>
          )}
        </>
      }
      actions={
        <form
          className="row nowrap"
          onSubmit={(event) => {
            event.preventDefault()
            compare((typed ?? shown).trim() || undefined)
          }}
          // The box goes back to the revision that is compared. Safari gives a pressed button no focus, so this waits.
          onBlur={({ currentTarget: form }) =>
            setTimeout(() => form.matches(':focus-within, :hover') || setTyped(undefined), 300)
          }
        >
          <input
            className="mono"
            aria-label="Git revision"
            placeholder="origin/main"
            value={typed ?? shown}
            onChange={({ target }) => setTyped(target.value)}
          />
          <button type="submit" className={`button ${typed !== undefined && pending !== shown ? 'primary' : ''}`}>
            <GitCompareArrows /> Compare
          </button>
        </form>
      }
    >
      <Loaded query={query}>
        {({ report }) =>
          report && contractsIn(report).length > 0 ? (
            <Registry report={report} />
          ) : (
            <Scroll isNarrow>
              <Empty Icon={Handshake} title="No contracts are registered" command="slotwise contracts init">
                A registry says who produces each spec and who consumes it. To start one from the specs here, run:
              </Empty>
              <Diagnostics diagnostics={report?.diagnostics ?? []} />
            </Scroll>
          )
        }
      </Loaded>
    </Page>
  )
}

function Registry({ report }: { report: RegistryReport }): ReactNode {
  const params = useParams()
  const { groups, standings } = useMemo(
    () => ({
      groups: Map.groupBy(contractsIn(report), groupOf),
      standings: new Map(contractsIn(report).map((contract) => [contract, standingOf(contract, report)])),
    }),
    [report],
  )
  const selected = contractsIn(report).find(({ id }) => id === params.get('contract'))
  const known = GROUPS.filter((name) => groups.has(name))
  const group =
    (selected && groupOf(selected)) ?? known.find((name) => name === params.get('group')) ?? known[0] ?? 'Registry'
  const hrefOf = (contract: string): string => params.href({ contract })
  const ranked = STANDINGS.flatMap((standing) => [...standings].filter(([, each]) => each === standing))
  return (
    <>
      <div className="column">
        {known.length > 1 && (
          <div className="toolbar">
            <nav className="segmented" aria-label="Kinds of contract">
              {known.map((name) => (
                <Link key={name} href={params.href({ group: name, contract: undefined })} aria-current={name === group}>
                  {name}
                </Link>
              ))}
            </nav>
          </div>
        )}
        <ContractGraph
          key={group}
          contracts={groups.get(group) ?? []}
          standings={standings}
          selected={selected}
          hrefOf={hrefOf}
        />
      </div>
      {selected ? (
        <ContractPanel
          key={selected.id}
          report={report}
          contract={selected}
          closeHref={params.href({ contract: undefined, group })}
        />
      ) : (
        <RegistryPanel report={report} ranked={ranked} hrefOf={hrefOf} />
      )}
    </>
  )
}
