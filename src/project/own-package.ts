import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { ancestorsOf, isJsonObject, type JsonObject, readDocument } from '../base/index.js'

/** The package.json in a folder; empty where there is none. */
export function readManifest(directory: string): JsonObject {
  const path = join(directory, 'package.json')
  const value = existsSync(path) ? readDocument(path).value : undefined
  return isJsonObject(value) ? value : {}
}

/** Where Node would find a package from a folder. */
export function findPackage(name: string, from: string): string | undefined {
  return ancestorsOf(from)
    .map((directory) => join(directory, 'node_modules', name))
    .find((directory) => existsSync(join(directory, 'package.json')))
}

/** The folder of this copy of Slotwise; undefined inside a bundled application. */
export function ownRoot(): string | undefined {
  const nearest = ancestorsOf(dirname(fileURLToPath(import.meta.url))).find((directory) =>
    existsSync(join(directory, 'package.json')),
  )
  return nearest && readManifest(nearest).name === 'slotwise' ? nearest : undefined
}

/** The file behind each of this copy's entry points, by the name that imports it. */
export function ownEntryPoints(): Record<string, string> {
  const root = ownRoot()
  const exports = root && readManifest(root).exports
  if (!root || !isJsonObject(exports)) return {}
  return Object.fromEntries(
    Object.entries(exports).flatMap(([path, target]) =>
      isJsonObject(target) && typeof target.default === 'string'
        ? [[`slotwise${path.slice(1)}`, join(root, target.default)]]
        : [],
    ),
  )
}
