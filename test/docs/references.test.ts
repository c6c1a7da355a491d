// The manual's links lead somewhere, its functions exist, and its list of codes is whole.
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { exportedNames } from '../../scripts/surface.mjs'
import { anchorsOf, BLOCKS, linksOf, PAGES, SESSION_PAGES } from './pages.js'

test('every code that the source spells out is in the reference', () => {
  const listed = new Set(readFileSync('docs/errors.md', 'utf8').match(/(?<=`)[a-z-]+\/[a-z0-9-]+(?=`)/g))
  const families = [...new Set([...listed].map((code) => code.split('/')[0]))]
  const code = new RegExp(
    `(?<=(?:Error|Diagnostic)\\(\\s*')[a-z-]+/[a-z0-9-]+|(?<=')(?:${families.join('|')})/[a-z0-9-]+(?=')`,
    'g',
  )
  const spelled = readdirSync('src', { recursive: true })
    .filter((name) => /(?<!\.test|\.fixture)\.ts$/.test(name) && !name.startsWith('testing'))
    .flatMap((name) => readFileSync(join('src', name), 'utf8').match(code) ?? [])
  expect(spelled).toContain('hand-off/broken')
  expect([...new Set(spelled)].filter((each) => !listed.has(each))).toEqual([])
})

test('every name in a table of functions is exported', () => {
  const tables = PAGES.flatMap((page) => readFileSync(page, 'utf8').match(/^\| function .*\n(\|.*\n)+/gim) ?? [])
  const firstCells = tables.flatMap((table) => table.match(/^\|[^|]*/gm))
  const names = firstCells.flatMap((cell) => cell.match(/(?<=`)\w+/g) ?? [])
  expect(names).toContain('isSubschema')
  expect([...exportedNames().values()].flat()).toEqual(expect.arrayContaining(names))
})

test.each(PAGES)('%s has no dead link', (page) => {
  const isDead = (link) => {
    const [path, anchor] = link.split('#')
    const target = path ? join(dirname(page), path) : page
    return !existsSync(target) || (anchor !== undefined && !anchorsOf(target).includes(anchor))
  }
  expect(linksOf(page).filter((link) => !/^https?:/.test(link) && isDead(link))).toEqual([])
})

test('no block escapes these tests, but for pictures and plain text', () => {
  const known = ['ts', 'python', 'sh', 'console', 'yaml', 'json', 'md', 'mermaid', 'text', '']
  const unread = BLOCKS.filter(({ language, title, page }) =>
    title ? !SESSION_PAGES.includes(page) : !known.includes(language),
  )
  expect(unread.map(({ where }) => where)).toEqual([])
})
