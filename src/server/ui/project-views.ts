import { basename } from 'node:path'
import type { Diagnostic } from '../../base/index.js'
import { warningDiagnostic } from '../../base/index.js'
import type { Project } from '../../project/index.js'
import type { Exposure } from '../exposure.js'
import { Callable } from '../tools/callable.js'
import type { FormView, PipelineListing, PipelineView, ProjectView } from './api.js'
import type { LiveProject } from './live-project.js'
import { pipelineViewOf } from './pipeline-view.js'
import { countMarks, shapeOf } from './shapes.js'
import type { Sight } from './sight.js'
import { paramsSchemaOf } from './value-check.js'

/** What a project's check found. It is worked out with each load, so that no page waits for it. */
export interface Checked {
  pipelines: Map<string, PipelineView>
  /** Errors and warnings. */
  findings: Diagnostic[]
}

export async function checkedOf(project: Project): Promise<Checked> {
  const { catalog, workspace } = project
  const { diagnostics } = await project.check()
  const viewOf = (id: string): PipelineView =>
    pipelineViewOf(new Callable(catalog, project.plan(id)), workspace.pipelineOrigins.get(id)?.file)
  return {
    pipelines: new Map(catalog.pipelineIds().map((id) => [id, viewOf(id)])),
    findings: diagnostics.filter(({ severity }) => severity !== 'info'),
  }
}

export function projectViewOf({ project, checked, faults }: LiveProject, sight: Sight): ProjectView {
  const pipelines = [...checked.pipelines.values()]
    .filter(({ id }) => sight.exposure.allows(id))
    .map(
      ({ id, description, file, ok, steps, marks }): PipelineListing => ({ id, description, file, ok, steps, marks }),
    )
  const stale = warningDiagnostic('ui/watch', "What is shown may be older than the project's files.")
  const told = sight.isNarrowed && faults.length > 0 ? [stale] : faults
  return { name: basename(project.root), pipelines, diagnostics: [...told, ...sight.findings(checked.findings)] }
}

/** A file that does not load is a pipeline with no steps and its errors, since it is most likely being edited. */
export function pipelineOf({ project, checked }: LiveProject, exposure: Exposure, id: string): PipelineView {
  const [view, causes] = exposure.allows(id) ? [checked.pipelines.get(id), project.catalog.whyBroken(id)] : []
  if (view || !causes) return view ?? pipelineViewOf(exposure.get(id))
  const nothing = { steps: 0, inputs: [], outputs: [], stepViews: [], handOffs: [], emits: {}, accepts: {} }
  return { id, file: causes[0]?.file, ok: false, marks: countMarks([]), ...nothing, diagnostics: [...causes] }
}

export function formOf({ id, kind, catalog, plan, inputs }: Callable): FormView {
  const agent = kind === 'agent' ? catalog.agent(id) : undefined
  const params = paramsSchemaOf(catalog, id)?.accepts
  return {
    id,
    kind,
    description: (agent?.config ?? plan.data).description,
    inputs: inputs.map((slot) => ({ ...slot, types: slot.types.map((type) => shapeOf(type, 'accepts')) })),
    params,
    // An agent's plan was made without the params that the form asks for.
    errors: params === undefined ? plan.diagnostics.filter(({ severity }) => severity === 'error') : [],
  }
}
