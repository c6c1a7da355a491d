import { expect, test } from 'vitest'
import { loadProject as loadWithBuiltCopy } from '../../dist/index.js'
import { scratch, writeFiles } from '../../test/support/scratch.js'
import { loadProject } from './index.js'

test('an edit to an imported ES module is seen, whichever of two copies of Slotwise loads the project', async () => {
  const root = scratch({
    'agents/idle.mjs': `import { defineAgent } from 'slotwise'
      import { about } from '../lib/words.mjs'
      export default defineAgent({ id: 'idle', description: about, run: () => ({}) })`,
  })
  const seen = []
  for (const load of [loadProject, loadProject, loadWithBuiltCopy, loadWithBuiltCopy, loadProject]) {
    writeFiles(root, { 'lib/words.mjs': `export const about = 'edit ${seen.length}'` })
    seen.push((await load(root)).catalog.agent('idle').config.description)
  }
  expect(seen).toEqual(['edit 0', 'edit 1', 'edit 2', 'edit 3', 'edit 4'])
})
