// Each `console` block is run, and must print the lines that it shows.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { COMMAND, execute } from '../support/cli.js'
import { linkPackage } from '../support/linked.js'
import { scratch, writeFiles } from '../support/scratch.js'
import { blocksOf, codeSpansOf, patternOf, SESSION_PAGES } from './pages.js'
import { exampleProject } from './project.js'

const PROGRAM = [process.execPath, ...COMMAND].map((word) => `"${word}"`).join(' ')

test.each(SESSION_PAGES)('%s can be followed to its end', async (page) => {
  const blocks = blocksOf(page)
  // A page that gives its own files starts from nothing, as its reader does.
  const dir = blocks.some(({ title }) => title) ? linkPackage(scratch()) : exampleProject()
  for (const { language, title, content } of blocks) {
    if (title && language === 'diff') {
      const [before, after] = content.split('\n').map((line) => line.slice(1))
      writeFiles(dir, { [title]: readFileSync(join(dir, title), 'utf8').replace(before, after) })
    } else if (title) writeFiles(dir, { [title]: content })
    for (const session of language === 'console' ? content.split(/^\$ /m).slice(1) : []) {
      const [command, ...shown] = session.trimEnd().split('\n')
      const { stdout, stderr } = await execute('sh', ['-c', command.replace(/^(npx )?slotwise/, PROGRAM)], { cwd: dir })
      expect(shown, command).not.toEqual([])
      for (const line of shown) expect(stdout + stderr, command).toMatch(patternOf(line))
    }
  }
})

test('the tutorial names each of its files in its text, since a title is not rendered', () => {
  const page = 'docs/tutorial.md'
  expect(SESSION_PAGES).toContain(page)
  expect(codeSpansOf(page)).toEqual(expect.arrayContaining(blocksOf(page).flatMap(({ title }) => title ?? [])))
})
