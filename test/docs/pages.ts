import { readdirSync, readFileSync } from 'node:fs'
import MarkdownIt from 'markdown-it'

export const PAGES = [
  'README.md',
  'CONTRIBUTING.md',
  ...['docs', 'examples'].flatMap((folder) =>
    readdirSync(folder, { recursive: true })
      .filter((name) => (folder === 'docs' ? /\.md$/ : /^[^/]+\/README\.md$/).test(name))
      .map((name) => `${folder}/${name}`),
  ),
]

const tokensOf = (page: string) => new MarkdownIt().parse(readFileSync(page, 'utf8'), {})

/** The fenced blocks of a page, with the `name="value"` marks that follow their language. */
export const blocksOf = (page: string) =>
  tokensOf(page)
    .filter(({ type }) => type === 'fence')
    .map(({ info, content, map }) => ({
      ...Object.fromEntries([...info.matchAll(/(\w+)="(.+?)"/g)].map(([, name, value]) => [name, value])),
      language: info.split(' ')[0],
      content,
      page,
      line: map[0] + 1,
      where: `${page}:${map[0] + 1}`,
    }))

export const BLOCKS = PAGES.flatMap(blocksOf)

/** The pages with `console` blocks. */
export const SESSION_PAGES = [
  ...new Set(BLOCKS.filter(({ language }) => language === 'console').map(({ page }) => page)),
]

const inlineOf = (page: string) => tokensOf(page).flatMap(({ children }) => children ?? [])

export const codeSpansOf = (page: string) =>
  inlineOf(page)
    .filter(({ type }) => type === 'code_inline')
    .map(({ content }) => content)

export const linksOf = (page: string) =>
  inlineOf(page).flatMap((token) => token.attrGet('href') ?? token.attrGet('src') ?? [])

/** The anchors that GitHub gives a page's headings. */
export const anchorsOf = (page: string) =>
  tokensOf(page)
    .filter((_, index, tokens) => tokens[index - 1]?.type === 'heading_open')
    .map(({ content }) =>
      content
        .toLowerCase()
        .replace(/[^\p{L}\p{N} _-]/gu, '')
        .replaceAll(' ', '-'),
    )

/** Matches text that a page shows, in which "…" stands for anything. */
export const patternOf = (shown: string) =>
  new RegExp(shown.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replaceAll('…', '.*'))
