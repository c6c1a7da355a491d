import { realpathSync } from 'node:fs'
import { posix, resolve } from 'node:path'
import { READY_MADE_AGENTS } from '../agents/index.js'
import { isDirectory, isRecord, SlotwiseError } from '../base/index.js'
import { BuiltInFormatConverter, type Conversion } from '../convert/index.js'
import type { TypeSchema } from '../define/index.js'
import { ResourceRegistry } from '../define/index.js'
import { ResourceLoader } from '../engine/index.js'
import { Catalog } from '../pipeline/index.js'
import type { StoreOption } from '../stores/index.js'
import { readConfig } from './config.js'
import { loadKinds } from './kinds/entries.js'
import { loadAgents } from './load-agents.js'
import { loadPackages } from './load-packages.js'
import { loadPipelines } from './load-pipelines.js'
import { loadResources } from './load-resources.js'
import { loadTypes } from './load-types.js'
import { ModuleLoader } from './modules.js'
import { Project } from './project.js'
import { Workspace } from './workspace.js'

/** Reads a project folder. A file that does not load becomes one of the project's `diagnostics`, and the rest go on. */
export async function loadProject(directory = '.', { store }: { store?: StoreOption } = {}): Promise<Project> {
  if (!isDirectory(directory)) throw new SlotwiseError('usage/no-project', `${resolve(directory)} is not a folder.`)
  const root = realpathSync(directory)
  const config = readConfig(root)
  const resources = new ResourceRegistry()
  const loader = new ResourceLoader(resources, root)
  const sourceSchemas = new Map<string, TypeSchema>()
  const converter = new BuiltInFormatConverter([], { ...config.documents, dir: root })
  const catalog = new Catalog({
    loadedAt: Date.now(),
    root,
    converter,
    loadSchema: (uri) => sourceSchemas.get(posix.normalize(uri)) ?? loader.schemaAt(uri),
  })
  for (const agent of READY_MADE_AGENTS) catalog.addDefault(agent)

  const workspace = new Workspace(root, config, catalog, resources, new ModuleLoader(root), sourceSchemas)
  for (const path of config.converters.map((name) => resolve(root, name))) {
    await workspace.attempt(path, async () => {
      for (const conversion of [(await workspace.modules.load(path)).default].flat())
        converter.register(asConversion(conversion))
    })
  }
  for (const name of config.kinds) await workspace.attempt(resolve(root, name), () => loadKinds(workspace, name))
  await loadTypes(workspace)
  await loadAgents(workspace)
  await loadPackages(workspace)
  await loadPipelines(workspace)
  await loadResources(workspace)
  await workspace.modules.save()
  return new Project(workspace, store)
}

function asConversion(value: unknown): Conversion {
  if (isConversion(value)) return value
  throw new SlotwiseError('project/converter', 'The default export must be { from, to, convert }, or a list of those.')
}

function isConversion(value: unknown): value is Conversion {
  return (
    isRecord(value) &&
    typeof value.from === 'string' &&
    typeof value.to === 'string' &&
    typeof value.convert === 'function'
  )
}
