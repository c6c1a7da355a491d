import { hostname } from 'node:os'
import { SlotwiseError, tryLock } from '../../base/index.js'

/** Takes the sole right to drive a run, and gives the function that hands it back. */
export function lockRun(directory: string, runId: string, isNew = false): () => void {
  const { release, holder } = tryLock(directory, isNew)
  if (release) return release
  const { pid, host, path } = holder
  const isHere = host === hostname()
  const driver = pid === 0 ? 'another process' : isHere ? `process ${pid}` : `process ${pid} on ${host}`
  throw new SlotwiseError('run/locked', `The run ${runId} is being driven by ${driver}.`, {
    hint: isHere ? 'Wait for it to stop, or stop it.' : `If that process is gone, delete ${path}.`,
  })
}
