// Texts for comparing the two YAML parsers: well-formed ones in every style, and the same with slips.
import { Document, visit } from 'yaml'

const WORDS = [
  ...[
    'a',
    'key',
    'two words',
    '',
    ' ',
    'null',
    '~',
    'True',
    'no',
    '007',
    '1.10',
    '-0',
    '1e3',
    '0x1F',
    '0o7',
    '.5',
    '5.',
  ],
  ...['12345678901234567890', '<<', '__proto__', 'é', '😀', 'a: b', 'a #b', '- a', '? a', "it's", '"q"', 'a\\b', '[a]'],
  ...['{a}', 'a,b', '*a', '&a', '!a', '%a', '@a', '|', '>', '---', '...', 'a\tb', 'http://a/b?c#d', 'a:b', '\u00a0'],
  ...[
    'one\ntwo',
    'one\n\ntwo\n',
    '\n one\n  two\n\n',
    'one \n two',
    'a long line that has to be folded more than once',
  ],
]
const SLIPS = [
  ...[
    ' ',
    '  ',
    '\n',
    '\n\n',
    '\n ',
    '\n  ',
    ' \n',
    '\t',
    '\r\n',
    ':',
    ': ',
    '-',
    '- ',
    '? ',
    '#',
    ' # c',
    '\n# c\n',
    ',',
  ],
  ...[
    '[',
    ']',
    '{',
    '}',
    '[]',
    '{}',
    '"',
    "'",
    '\\',
    '\\\n',
    '|',
    '>',
    '|\n',
    '>-\n',
    '|+\n',
    '|2\n',
    '>1\n',
    '&a ',
    '*a',
  ],
  ...[
    '&b',
    '*a ',
    '<<: ',
    '!!str ',
    '! ',
    '\n---\n',
    '\n...\n',
    '---',
    '%',
    '@',
    '`',
    'x',
    'k: ',
    '1',
    '.inf',
    '\ufeff',
  ],
  ...['\u0085', '\u2028', '\x7f', '\x02', '\\u00e9', '\\x', '\ud83d', 'k'.repeat(1030)],
]
const WRITTEN = [
  'base: &a { x: 1, y: [2, 3] }\nother:\n  <<: *a\n  y: 4\nlist: &b\n- *a\n- &c x\n- *c : 1\n',
  '# head\n---\na:\nb:   # none\n"c" :\nd: |\n  text\n    more\n\n  # kept\n# gone\ne: >-\n  one\n  two\n\n   three\n',
  '- a: 1\n  b:\n  - c\n  -\n  - - d\n    - |+\n      e\n\n- [a: 1, { b, c: }, "d":e]\n- ? k\n  : v\n',
  'a: "one\n  two \\\n  three\n\n  four"\nb: \'one\n  two\'\nc: one\n  two\n\n  three\nd: [\n  1,\n  2, # c\n]\n',
  '{\n  "a": [1, 2, { "b": null }],\n  "c": {\n    "d": "e"\n  }\n}\n',
]

export function* yamlTexts(seed, count) {
  let state = seed
  const below = (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0
    return Math.floor((state / 2 ** 32) * limit)
  }
  const pick = (list) => list[below(list.length)]
  const some = (make) => Array.from({ length: below(4) }, make)
  const anyValue = (depth) => {
    const kind = below(depth === 0 ? 2 : depth < 3 ? 5 : 3) + (depth < 3 ? 0 : 2)
    if (kind === 0) return Object.fromEntries(some(() => [pick(WORDS), anyValue(depth + 1)]))
    return kind === 1 ? some(() => anyValue(depth + 1)) : pick([...WORDS, null, true, 7, -1.5])
  }
  const generated = () => {
    const document = new Document(anyValue(0))
    visit(document, {
      Collection: (_, node) => void Object.assign(node, { flow: below(4) === 0 }),
      Scalar(key, node) {
        if (key !== 'key') node.type = pick(['PLAIN', 'QUOTE_SINGLE', 'QUOTE_DOUBLE', 'BLOCK_LITERAL', 'BLOCK_FOLDED'])
        if (key !== 'key' && below(10) === 0) node.comment = ' note'
      },
    })
    const style = { indent: 1 + below(4), indentSeq: below(2) === 0, nullStr: pick(['', 'null']) }
    return document.toString({ ...style, lineWidth: pick([0, 20]), minContentWidth: 0 })
  }
  for (let made = 0; made < count; ) {
    const whole = below(3) === 0 ? pick(WRITTEN) : generated()
    for (let slips = 0, text = whole; slips < 5; slips++, made++) {
      yield below(8) === 0 ? text.replaceAll('\n', '\r\n') : text
      const from = below(2) === 0 ? whole : text
      const at = below(from.length + 1)
      text = from.slice(0, at) + (below(5) === 0 ? '' : pick(SLIPS)) + from.slice(at + pick([0, 0, 1, 2, 9]))
    }
  }
}
