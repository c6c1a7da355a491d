import { MemoryStore, type RunStore } from '../../stores/index.js'

const isCached = (key: string): boolean => key.startsWith('cache/')

/** A case's run is not kept, but it shares the project's cache, so that no document is read again for an eval. */
export class CaseStore extends MemoryStore {
  constructor(private readonly project: RunStore) {
    super()
  }

  override get(key: string, bytes?: number): Promise<Uint8Array | undefined> {
    return isCached(key) ? this.project.get(key, bytes) : super.get(key, bytes)
  }

  override put(key: string, data: Uint8Array): Promise<void> {
    return isCached(key) ? this.project.put(key, data, { mayLag: true }) : super.put(key, data)
  }
}
