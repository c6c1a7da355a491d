// Each `console` block is run, and must print the lines that it shows.
import { readFileSync, symlinkSync } from 'node:fs'
import { createServer } from 'node:net'
import { delimiter, dirname, join, resolve } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { linkPackage } from '../support/linked.js'
import { needs } from '../support/needs.js'
import { startPostgres } from '../support/postgres.mjs'
import { scratch, writeFiles } from '../support/scratch.js'
import { blocksOf, codeSpansOf, PAGES, patternOf, SESSION_PAGES } from './pages.js'
import { exampleProject } from './project.js'
import { openShell } from './shell.js'

const pydantic = needs('pydantic', 'bin/python3')
const postgres = needs('postgres', 'bin/initdb')

/** What a page has its reader install or start, in `sh` blocks, which are not run. Each gives variables for its shell. */
const SET_UP = {
  'docs/guides/python-agent.md': {
    missing: pydantic.missing,
    start: () => ({ PATH: [dirname(pydantic.path), process.env.PATH].join(delimiter) }),
  },
  'docs/guides/web-application.md': {
    missing: postgres.missing,
    async start(dir) {
      symlinkSync(resolve('node_modules/express'), join(dir, 'node_modules/express'))
      const database = await startPostgres()
      onTestFinished(database.stop)
      return { DATABASE_URL: database.url, PORT: await freePort() }
    },
  },
}

const freePort = () =>
  new Promise((done) => {
    const probe = createServer().listen(0, '127.0.0.1', () => {
      const { port } = probe.address()
      probe.close(() => done(String(port)))
    })
  })

function patched(text, diff) {
  const lines = diff.trimEnd().split('\n')
  const [before, after] = ['+', '-'].map((other) =>
    lines.flatMap((line) => (line.startsWith(other) ? [] : line.slice(1))).join('\n'),
  )
  expect(text).toContain(before)
  return text.replace(before, () => after)
}

test.for(SESSION_PAGES)('%s can be followed to its end', async (page, { skip }) => {
  skip(SET_UP[page]?.missing === true, 'A program that it needs is missing: see .ci/setup.')
  const blocks = blocksOf(page)
  // A page that gives its own files starts from nothing, as its reader does.
  const dir = blocks.some(({ title }) => title) ? linkPackage(scratch()) : exampleProject()
  const env = (await SET_UP[page]?.start(dir)) ?? {}
  const run = openShell(dir, env)
  for (const { language, title, content: written } of blocks) {
    const content = written.replaceAll('localhost:3000', `localhost:${env.PORT ?? 3000}`)
    if (title && language === 'diff')
      writeFiles(dir, { [title]: patched(readFileSync(join(dir, title), 'utf8'), content) })
    else if (title) writeFiles(dir, { [title]: content })
    for (const session of language === 'console' ? content.split(/^\$ /m).slice(1) : []) {
      const [command, ...shown] = session.trimEnd().split(/(?<!\\)\n/)
      const { code, output } = await run(command)
      if (shown.length === 0) expect(code, `${command}\n${output}`).toBe(0)
      for (const line of shown) expect(output, command).toMatch(patternOf(line))
    }
  }
})

const LESSONS = SESSION_PAGES.filter((page) => /^docs\/(tutorial|guides\/)/.test(page))

test('the tutorial and every guide are run', () => {
  expect(LESSONS).toEqual(
    expect.arrayContaining(PAGES.filter((page) => /^docs\/(tutorial|guides\/(?!README))/.test(page))),
  )
  expect(LESSONS).toEqual(expect.arrayContaining(Object.keys(SET_UP)))
})

test.each(LESSONS)('%s names each of its files in its text, since a title is not rendered', (page) => {
  expect(codeSpansOf(page)).toEqual(expect.arrayContaining(blocksOf(page).flatMap(({ title }) => title ?? [])))
})
