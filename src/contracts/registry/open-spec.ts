import { existsSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { isInside, portablePath, SlotwiseError } from '../../base/index.js'
import { fetchRemote } from '../specs/files.js'
import { type LoadOptions, loadSpec, type Spec } from '../specs/index.js'
import type { FileRef } from './model.js'

export type OpenOptions = Pick<LoadOptions, 'allowRemote' | 'kind' | 'read'>

/** Loads a spec that the registry names, by path or by URL. */
export async function openSpec(source: FileRef | URL, directory: string, options: OpenOptions = {}): Promise<Spec> {
  if (source instanceof URL) return openRemote(source, options)
  if (source.absentLayer && !existsSync(source.path)) {
    const message = `${source.written} is in the layer "${source.absentLayer}", which is not checked out.`
    throw new SlotwiseError('input/not-found', message, source.at)
  }
  return loadSpec(source.path, { ...options, root: directory })
}

/** The site stands in for a folder, so that relative references lead to its other files, and none to this machine's. */
function openRemote(url: URL, options: OpenOptions): Promise<Spec> {
  if (!options.allowRemote) {
    throw new SlotwiseError('usage/remote', `${url.origin}${url.pathname} is remote, and is not fetched.`, {
      hint: 'Pass --allow-remote.',
    })
  }
  const root = resolve('/')
  const site = join(root, url.hostname)
  const first = join(site, url.pathname)
  const read = (path: string): Promise<Uint8Array> | undefined => {
    if (path === first) return fetchRemote(url.href)
    return isInside(site, path) ? fetchRemote(`${url.origin}/${portablePath(site, path)}`) : undefined
  }
  return loadSpec(first, { ...options, read, root })
}
