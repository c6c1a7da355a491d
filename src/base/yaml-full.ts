// Parses any YAML, and words what is wrong with it. It takes several times as long as `yaml-quick.ts`.
import { isAlias, isMap, isNode, isScalar, isSeq, parseDocument } from 'yaml'
import type { SourceText } from './document.js'
import { LIMITS } from './limits.js'
import { offsetOfExcessDepth } from './yaml-depth.js'
import type { YamlNode, YamlTree } from './yaml-tree.js'

export const QUOTE_STARS = 'Put text that starts with * in quotes.'

export function fullTree(text: string, source: SourceText): YamlTree {
  const excess = offsetOfExcessDepth(text)
  if (excess !== undefined) source.failTooDeep(excess)
  // The library's own check for repeated keys is quadratic, so the reader does that.
  const { contents, errors, warnings } = parseDocument(text, { uniqueKeys: false, prettyErrors: false, schema: 'core' })
  for (const { code, message, pos } of errors) {
    if (code === 'RESOURCE_EXHAUSTION') source.failTooDeep(pos[0])
    if (code === 'MULTIPLE_DOCS') {
      source.fail('input/syntax', 'A second YAML document starts here.', pos[0], 'Keep one document in a file.')
    }
    source.fail('input/syntax', `Not valid YAML: ${message}.`, pos[0], code === 'BAD_ALIAS' ? QUOTE_STARS : undefined)
  }
  return { root: nodeOf(contents, 0), warnings: warnings.map(({ message, pos }) => ({ message, offset: pos[0] })) }
}

function nodeOf(node: unknown, depth: number): YamlNode | undefined {
  if (!isNode(node)) return undefined
  const start = node.range?.[0] ?? 0
  if (isAlias(node)) return { kind: 'alias', start, name: node.source }
  const { anchor } = node
  if (isScalar(node)) {
    const { value, source: text = String(value), type } = node
    const isJson =
      value === null || typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean'
    return { kind: 'scalar', start, anchor, text, value: isJson ? value : text, isPlain: type === 'PLAIN' }
  }
  // The reader stops at the limit.
  const held: unknown[] =
    depth > LIMITS.nesting ? [] : isMap(node) ? node.items.flatMap(({ key, value }) => [key, value]) : node.items
  return { kind: isSeq(node) ? 'list' : 'map', start, anchor, items: held.map((item) => nodeOf(item, depth + 1)) }
}
