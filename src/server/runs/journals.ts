import { JournalReader, type ReadRun } from '../../engine/index.js'
import type { Service } from '../service.js'
import { Recent } from './recent.js'
import { Turns } from './turns.js'

const KEPT_BYTES = 64 * 1024 * 1024

/** The journals of runs with open questions, which are read again after every answer. */
export class Journals {
  readonly #readers = new Recent<JournalReader>(KEPT_BYTES)
  readonly #turns = new Turns()

  constructor(private readonly service: Service) {}

  /** Callers must not change what this gives. */
  read(runId: string): Promise<ReadRun> {
    return this.#turns.take(runId, async () => {
      const reader = this.#readers.get(runId) ?? new JournalReader(this.service.source.archive.store, runId)
      this.#readers.delete(runId)
      const read = await reader.latest()
      // One vast run must not push itself out.
      if (read.run.questions.size > 0) this.#readers.set(runId, reader, Math.min(read.size, KEPT_BYTES / 2))
      return read
    })
  }
}
