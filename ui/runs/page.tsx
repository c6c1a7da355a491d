import { useMutation } from '@tanstack/react-query'
import { CircleStop, Play, RotateCw } from 'lucide-react'
import type { ReactNode } from 'react'
import { Link } from 'wouter'
import type { RunView } from '#api'
import { path, post } from '../api/client'
import { useProject } from '../api/queries'
import { own } from '../json'
import { LineageTab } from '../lineage/tab'
import { links, useParams } from '../links'
import { NotFound } from '../parts/not-found'
import { Page } from '../parts/page'
import { Loaded, Refusal } from '../parts/states'
import { Badge } from '../parts/status'
import { Time } from '../parts/time'
import { useOnce } from '../parts/use-once'
import { PipelineGraph } from '../pipelines/graph'
import { usePipeline } from '../pipelines/page'
import type { Activity } from './activity'
import { Overview } from './overview'
import { useRecorded } from './recorded'
import { RunStepPanel } from './step-panel'
import { reportOn } from './tasks'
import { showRun, useRun } from './use-run'

const CAN_CANCEL = ['running', 'waiting']
const TABS = [undefined, 'graph', 'lineage']

export function RunPage({ runId, tab }: { runId: string; tab: string | undefined }): ReactNode {
  const { query, activity } = useRun(runId)
  const run = query.data
  const recorded = useRecorded(run)
  const { offer } = recorded?.resumption ?? {}
  const { isResting, once } = useOnce()
  const steering = useMutation({
    mutationFn: (verb: 'cancel' | 'resume') =>
      post<RunView>(path`/v1/runs/${runId}/${verb}`, offer === 'retry' ? { retryFailed: true } : {}),
    onSuccess: showRun,
  })
  const isPipeline = useProject().data?.pipelines.some(({ id }) => id === run?.pipeline)
  const button = (verb: 'cancel' | 'resume', className: string, content: ReactNode): ReactNode => (
    <button
      type="button"
      className={className}
      disabled={steering.isPending || isResting}
      onClick={once(() => steering.mutate(verb))}
    >
      {content}
    </button>
  )
  if (!TABS.includes(tab)) return <NotFound />
  return (
    <Page
      title={run?.pipeline ?? 'Run'}
      trail={[{ href: '/runs', label: 'Runs' }]}
      status={<span role="status">{run && <Badge status={run.status} />}</span>}
      about={
        <>
          <code>{runId}</code>
          {run && (
            <>
              {' · started '}
              <Time at={run.startedAt} />
            </>
          )}
          <Refusal error={steering.error} />
        </>
      }
      actions={
        run && (
          <>
            {CAN_CANCEL.includes(run.status) ? (
              button(
                'cancel',
                'button',
                <>
                  <CircleStop /> Cancel
                </>,
              )
            ) : (
              <Link href={links.start(run.pipeline)} className="button">
                <Play /> New run
              </Link>
            )}
            {offer &&
              button(
                'resume',
                offer === 'retry' ? 'button' : 'button primary',
                <>
                  <RotateCw /> {offer === 'retry' ? 'Retry what failed' : 'Resume'}
                </>,
              )}
          </>
        )
      }
      tabs={[
        { href: links.run(runId), label: 'Timeline' },
        ...(isPipeline ? [{ href: links.runGraph(runId), label: 'Graph' }] : []),
        { href: links.lineage(runId), label: 'Lineage' },
      ]}
    >
      <Loaded query={query}>
        {(loaded) =>
          tab === 'lineage' ? (
            <LineageTab run={loaded} />
          ) : (
            <Steps
              run={{ ...loaded, steps: recorded?.steps ?? loaded.steps }}
              activity={activity}
              isGraph={tab === 'graph'}
            />
          )
        }
      </Loaded>
    </Page>
  )
}

function Steps({ run, activity, isGraph }: { run: RunView; activity: Activity; isGraph: boolean }): ReactNode {
  const params = useParams()
  const selected = params.get('step')
  const recorded = useRecorded(run)
  const report = selected && reportOn(selected, run, recorded)
  return (
    <>
      {isGraph ? (
        <RunGraph run={run} selected={selected} />
      ) : (
        <Overview run={run} activity={activity} selected={selected} />
      )}
      {selected && report && (
        <RunStepPanel
          key={selected}
          run={run}
          activity={activity}
          step={selected}
          report={report}
          closeHref={params.href({ step: undefined })}
        />
      )}
    </>
  )
}

/** The pipeline as it is now, which may have been edited since. */
function RunGraph({ run, selected }: { run: RunView; selected: string | undefined }): ReactNode {
  const hrefOf = (id: string): string =>
    own(run.steps, id) ? links.runGraph(run.runId, { step: id }) : links.pipeline(run.pipeline, { select: id })
  return (
    <Loaded query={usePipeline(run.pipeline)}>
      {(pipeline) => <PipelineGraph pipeline={pipeline} selected={selected} hrefOf={hrefOf} reports={run.steps} />}
    </Loaded>
  )
}
