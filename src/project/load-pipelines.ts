import { basename } from 'node:path'
import { parseShape, SlotwiseError, warningDiagnostic } from '../base/index.js'
import { isPipelineDefinition, MEMBERS, type PipelineDefinition, PipelineSchema } from '../pipeline/index.js'
import { addType } from './load-types.js'
import { MODULE_FILE } from './modules.js'
import type { Origin, Workspace } from './workspace.js'

export async function loadPipelines(workspace: Workspace): Promise<void> {
  const paths = workspace.filesIn(workspace.folder('pipelines'))
  await workspace.modules.prepare(paths)
  for (const path of paths) {
    const stem = basename(path).replace(/\.\w+$/, '')
    const load = MODULE_FILE.test(path) ? loadModule : /\.(ya?ml|json)$/i.test(path) ? loadFile : undefined
    const causes = load && (await workspace.attempt(path, () => load(workspace, path, stem)))
    if (causes && !workspace.pipelineOrigins.has(stem)) workspace.catalog.markBroken(stem, causes)
  }
}

function loadFile(workspace: Workspace, path: string, stem: string): void {
  const document = workspace.document(path, () => ({ id: stem }))
  const { locate } = document
  const data = parseShape(PipelineSchema, document, 'pipeline/invalid', 'The pipeline')
  claim(workspace, data.id, { file: workspace.relative(path), locate })
  workspace.catalog.addPipeline(data, locate)
}

async function loadModule(workspace: Workspace, path: string): Promise<void> {
  const file = workspace.relative(path)
  const exports = await workspace.modules.load(path)
  const pipelines: PipelineDefinition[] = isPipelineDefinition(exports.default)
    ? [exports.default]
    : Object.values(exports).filter(isPipelineDefinition)
  if (pipelines.length === 0) {
    const hint = 'Export definePipeline(...) as its default, or begin its name with "_".'
    workspace.diagnostics.push(
      warningDiagnostic('project/skipped-file', 'No pipeline is defined here.', { file, hint }),
    )
  }
  for (const pipeline of pipelines) {
    const { types, agents } = pipeline[MEMBERS]
    for (const type of [...types, ...agents.flatMap((agent) => agent.types)]) addType(workspace, type, { file })
    claim(workspace, pipeline.id, { file })
    workspace.catalog.addPipeline(pipeline, () => ({ file }))
  }
}

function claim(workspace: Workspace, id: string, origin: Origin): void {
  const rival = workspace.pipelineOrigins.get(id)
  if (rival)
    throw new SlotwiseError(
      'agent/conflict',
      `The id "${id}" is already taken by ${rival.package ?? rival.file}.`,
      origin.locate?.(['id']),
    )
  workspace.pipelineOrigins.set(id, origin)
}
