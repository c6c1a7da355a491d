const FENCED = /^---[ \t]*\n((?:.*?\n)??)(?:---|\.\.\.)[ \t]*(?:\n|$)/s
const FIRST_KEY = /^\s*(?:[\p{L}\p{N}_$.-]+|"[^"]*"|'[^']*')[ \t]*:|^\s*\{/u

/**
 * The two parts of a Markdown text with LF endings, or nothing where it has no front matter: dashes around prose are
 * horizontal rules. The header starts on line 2, and is empty or ends in a newline.
 */
export function splitFrontMatter(text: string): { header: string; body: string } | undefined {
  const [whole, header = ''] = FENCED.exec(text) ?? []
  if (whole === undefined) return undefined
  const first = header.split('\n').find((line) => !/^\s*(#|$)/.test(line))
  const isFields = first === undefined ? header.trim() === '' : FIRST_KEY.test(first)
  return isFields ? { header, body: text.slice(whole.length) } : undefined
}
