import { resolve } from 'node:path'
import { SlotwiseError, suggestFrom } from '../base/index.js'
import {
  type FilesystemOptions,
  FilesystemOrchestrator,
  HttpOrchestrator,
  InMemoryOrchestrator,
  type Orchestrator,
  STATE_DIR,
} from '../orchestration/index.js'
import { TemporalOrchestrator, type TemporalSettings } from '../orchestration/temporal/index.js'

const BACKENDS = ['memory', 'filesystem', 'http', 'temporal'] as const
export type Backend = (typeof BACKENDS)[number]

/** Where the `http` and `temporal` backends find their servers. */
export interface ServerAddress {
  /** `SLOTWISE_URL` unless set. */
  url?: string
  /** `SLOTWISE_TOKEN` unless set. */
  token?: string
  /** What is not set here is read from the environment. */
  temporal?: TemporalSettings
}

/** `directory` and `stateDir` say where runs are stored, on the filesystem and by default on Temporal. */
export function createOrchestrator(
  on: string,
  directory: string,
  { stateDir, url, token, temporal, ...options }: FilesystemOptions & ServerAddress,
): Orchestrator {
  if (temporal && on !== 'temporal')
    throw new SlotwiseError(
      'usage/option',
      `A queue and other Temporal settings are for that backend, and this is ${on}.`,
    )
  if (on === 'http') return new HttpOrchestrator(url ?? process.env.SLOTWISE_URL ?? missingUrl(), { ...options, token })
  if (url !== undefined) throw new SlotwiseError('usage/url', `A URL is for the http backend, and this is ${on}.`)
  if (on === 'memory') return new InMemoryOrchestrator(options)
  if (on === 'filesystem') return new FilesystemOrchestrator(directory, { ...options, stateDir })
  if (on === 'temporal')
    return new TemporalOrchestrator({ ...options, ...temporal, stateDir: resolve(directory, stateDir ?? STATE_DIR) })
  throw new SlotwiseError('usage/backend', `There is no backend "${on}".`, {
    hint: suggestFrom(on, BACKENDS, 'backends'),
  })
}

function missingUrl(): never {
  throw new SlotwiseError('usage/url', 'The http backend needs the URL of a server.', {
    hint: 'Give it with --url, or in SLOTWISE_URL.',
  })
}
