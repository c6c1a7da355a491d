import { readFileSync } from 'node:fs'
import { availableParallelism } from 'node:os'
import { resolve } from 'node:path'
import { defineConfig } from 'vitest/config'
import { BaseSequencer } from 'vitest/node'

const startsPrograms = ({ moduleId }) =>
  /support\/cli\.js|child_process|team\.fixture/.test(readFileSync(moduleId, 'utf8'))

/** Files that start programs take longest whatever their size, and one that began last would leave a core idle. */
class ProgramsFirst extends BaseSequencer {
  async sort(files) {
    const sorted = await super.sort(files)
    const first = new Set(sorted.filter(startsPrograms))
    return [...first, ...sorted.filter((file) => !first.has(file))]
  }
}

export default defineConfig({
  test: {
    include: ['src/**/*.test.ts', 'test/**/*.test.ts'],
    // Loading the source again for every file would take longer than the tests. So a test must undo what it changes.
    isolate: false,
    unstubEnvs: true,
    unstubGlobals: true,
    restoreMocks: true,
    // Many tests wait for a server or a timer.
    maxWorkers: Math.min(availableParallelism() + 1, 8),
    sequence: { sequencer: ProgramsFirst },
    // The tests start Node hundreds of times.
    env: {
      // Read from Node 22 on.
      NODE_COMPILE_CACHE: resolve('node_modules/.cache/node'),
      // Node parses these at every start, which doubles its time. Only npm leaves this machine, and gets them back.
      NODE_EXTRA_CA_CERTS: '',
      REGISTRY_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS ?? '',
    },
    // Generous on purpose: a timeout catches a hang, and is never a speed check.
    testTimeout: 120_000,
    hookTimeout: 300_000,
  },
})
