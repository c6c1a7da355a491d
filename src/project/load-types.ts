import { join } from 'node:path'
import { formatJson, isRecord, parseShape, valueAt, warningDiagnostic } from '../base/index.js'
import {
  type AnySchema,
  computeSchemaChecksum,
  DataTypeFileSchema,
  DEFAULT_MIME_TYPES,
  generateJsonSchema,
  isStandardSchema,
  isTypeDefinition,
  type SchemaEntry,
  schemaFileName,
  schemaFromStandard,
  schemaNameOf,
  type TypeDefinition,
} from '../define/index.js'
import { MODULE_FILE } from './modules.js'
import type { Origin, Workspace } from './workspace.js'

const TYPE_FILE = /\.type\.(json|ya?ml)$/i

export async function loadTypes(workspace: Workspace): Promise<void> {
  const files = workspace.filesIn(workspace.folder('types'))
  await workspace.modules.prepare(files)
  for (const path of files.filter((name) => MODULE_FILE.test(name)))
    await workspace.attempt(path, () => loadModule(workspace, path))
  for (const path of files.filter((name) => TYPE_FILE.test(name)))
    await workspace.attempt(path, () => loadFile(workspace, path))
  for (const path of files.filter((name) => /\.(json|ya?ml)$/i.test(name) && !TYPE_FILE.test(name)))
    warnIfMisnamed(workspace, path)
}

async function loadModule(workspace: Workspace, path: string): Promise<void> {
  const file = workspace.relative(path)
  const exports = Object.entries(await workspace.modules.load(path))
  const types = exports.flatMap(([exportName, value]) => (isTypeDefinition(value) ? [{ exportName, type: value }] : []))
  for (const { exportName, type } of types) addType(workspace, type, { file, exportName })
  for (const [exportName, schema] of exports) {
    // A bare schema is built where `withVATResource` marks it, for a `.type.json` to point to.
    if (!isVATResource(schema) || types.some(({ type }) => type.schema === schema)) continue
    addSchema(workspace, { name: exportName.replace(/(?<=.)Schema$/, ''), source: file, schema })
  }
}

function isVATResource(value: unknown): value is AnySchema {
  if (!isRecord(value) || !('~standard' in value) || typeof value.meta !== 'function') return false
  return valueAt(value.meta(), ['x-vat-resource']) !== undefined
}

function loadFile(workspace: Workspace, path: string): void {
  const document = workspace.document(path, ({ id }) => ({ name: typeof id === 'string' ? id : '', description: '' }))
  const id = valueAt(document.value, ['id'])
  if (typeof id === 'string' && !DataTypeFileSchema.safeParse(document.value).success) workspace.brokenTypes.add(id)
  const { $schema: _, ...type } = parseShape(DataTypeFileSchema, document, 'type/invalid', 'The type')
  addType(workspace, type, { file: workspace.relative(path), locate: document.locate })
}

/** Registers a type. One that carries a schema gets it as a resource in memory, where `build` would write it. */
export function addType(workspace: Workspace, type: TypeDefinition, origin: Origin): void {
  const { catalog, typeOrigins } = workspace
  const { id, schema, name: title, description, tags } = type
  const isNew = !typeOrigins.has(id) && !catalog.isDefault(type)
  if (!isNew || origin.package || !schema || !isStandardSchema(schema))
    catalog.addType(type, origin.package !== undefined)
  else {
    const schemaUri = addSchema(workspace, {
      name: schemaNameOf(id),
      source: origin.file,
      schema,
      title,
      description: description || undefined,
      tags,
    })
    catalog.addType({ ...type, format: { ...type.format, schemaUri } })
  }
  if (isNew) typeOrigins.set(id, { ...origin, type })
}

function addSchema(workspace: Workspace, entry: SchemaEntry): string {
  const uri = workspace.relative(join(workspace.folder('schemas'), schemaFileName(entry.name)))
  if (workspace.schemaEntries.get(entry.name)?.schema === entry.schema) return uri
  const document = generateJsonSchema(entry.schema, entry)
  const metadata = {
    title: entry.title,
    description: entry.description,
    tags: [...(entry.tags ?? [])],
    checksum: computeSchemaChecksum(document),
  }
  workspace.resources.register({
    uri,
    resourceType: 'vat:schema',
    mimeType: DEFAULT_MIME_TYPES['vat:schema'],
    content: formatJson(document),
    metadata,
  })
  workspace.schemaEntries.set(entry.name, entry)
  workspace.sourceSchemas.set(uri, schemaFromStandard(entry.schema, entry.name))
  return uri
}

function warnIfMisnamed(workspace: Workspace, path: string): void {
  try {
    if (!isTypeDefinition(workspace.document(path).value)) return
  } catch {
    // Not a type file by its name, so its faults are not ours to report.
    return
  }
  const details = { file: workspace.relative(path), hint: 'End its name in .type.json or .type.yaml.' }
  workspace.diagnostics.push(
    warningDiagnostic('project/skipped-file', 'This looks like a type, and is not read as one.', details),
  )
}
